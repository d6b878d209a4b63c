"""Spark with executors in processes of their own, against real servers, from the packaged jar."""

import os
import signal
import sys
import time
from pathlib import Path

import pytest

from tests.elasticsearch.cluster import new_name
from tests.hbase.site import Site
from tests.hbase.test_security import ACCESS_CONTROL, TOKENS
from tests.jvm import sessions
from tests.jvm.files import parquet_rows
from tests.jvm.sessions import load, rows, save
from tests.support.xlsx import save_rows
from tools.servers import hbase, hbase_client
from tools.servers import kdc as kerberos

pytestmark = pytest.mark.slow

COUNT = 50_000


@pytest.fixture(scope="module")
def kdc():
    with kerberos.start() as started:
        yield started


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, native, jars, kdc):
    settings = {"spark.executor.memory": "1g", "spark.speculation": "true"}
    settings |= {"spark.speculation.quantile": "0.5", "spark.speculation.minTaskRuntime": "20s"}
    settings["spark.speculation.efficiency.enabled"] = "false"
    with pytest.MonkeyPatch.context() as variables:
        variables.setenv("ROWFERRY_JARS", str(jars))
        variables.setenv("KRB5_CONFIG", kdc.env["KRB5_CONFIG"])
        folder = tmp_path_factory.mktemp("cluster")
        with (
            sessions.standalone_cluster(folder) as master,
            sessions.start(folder, native, master, **settings) as session,
        ):
            yield session


def numbers(cluster, marker):
    """Two partitions. The executor of the second is killed once, after most of its rows."""
    count = COUNT

    def numbered(split, _):
        from pyspark import TaskContext

        for number in range(count):
            if (split, number, TaskContext.get().attemptNumber()) == (1, count - 1000, 0):
                marker.touch()
                daemon = Path(f"/proc/{os.getppid()}/stat").read_text()
                os.kill(int(daemon.rpartition(")")[2].split()[1]), signal.SIGKILL)
                sys.exit(1)
            yield (split * count + number,)

    return cluster.sparkContext.parallelize([], 2).mapPartitionsWithIndex(numbered).toDF("n long")


def test_a_speculated_task_counts_once(cluster, cluster_files, tmp_path):
    count = COUNT

    def numbered(split, _):
        from pyspark import TaskContext

        attempt = TaskContext.get().attemptNumber()
        yield from ((split * count + number,) for number in range(count - 1))
        (tmp_path / f"attempt-{split}-{attempt}").touch()
        # The first attempt ends just when its rival does.
        for _ in range(3000 if (split, attempt) == (1, 0) else 0):
            if (tmp_path / "attempt-1-1").exists():
                break
            time.sleep(0.1)
        yield (split * count + count - 1,)

    folder = f"{cluster_files.url}/speculated"
    rdd = cluster.sparkContext.parallelize([], 2).mapPartitionsWithIndex(numbered)
    save(rdd.toDF("n long"), folder)
    assert (tmp_path / "attempt-1-1").exists()
    cluster_files.run("fs.FsShell", "-get", folder, tmp_path / "got")
    assert sorted(row["n"] for row in parquet_rows(tmp_path / "got")) == list(range(2 * COUNT))


def test_hdfs_with_a_killed_executor(cluster, cluster_files, tmp_path):
    folder = f"{cluster_files.url}/killed"
    save(numbers(cluster, tmp_path / "met"), folder)
    assert (tmp_path / "met").exists()
    cluster_files.run("fs.FsShell", "-get", folder, tmp_path / "got")
    assert sorted(row["n"] for row in parquet_rows(tmp_path / "got")) == list(range(2 * COUNT))
    assert rows(load(cluster, folder).selectExpr("count(distinct n)")) == [(2 * COUNT,)]


def test_an_index_with_a_killed_executor(cluster, index, tmp_path):
    name = new_name()
    save(numbers(cluster, tmp_path / "met"), index.url(name))
    assert (tmp_path / "met").exists()
    assert index.count(name) == 2 * COUNT
    assert rows(load(cluster, index.url(name)).selectExpr("count(distinct n)")) == [(2 * COUNT,)]


def test_hbase_with_a_killed_executor(cluster, site, tmp_path):
    table = site.create(splits=[b"5"])
    frame = numbers(cluster, tmp_path / "met")
    save(frame.selectExpr("cast(n as string) key", "'x' `f:v`"), table.url)
    assert (tmp_path / "met").exists()
    assert set(table.content()) == {b"%d" % n for n in range(2 * COUNT)}
    assert load(cluster, table.url).count() == 2 * COUNT


def test_workbooks_on_hdfs(cluster, cluster_files, tmp_path):
    (tmp_path / "in").mkdir()
    for number in range(6):
        save_rows(tmp_path / f"in/a{number}.xlsx", [("n", "day"), (number, number % 2)])
    cluster_files.run("fs.FsShell", "-put", tmp_path / "in", "/books")
    read = load(cluster, f"{cluster_files.url}/books/*.xlsx")
    save(read, f"{cluster_files.url}/days", by=["day"], to="xlsx", out_password="secret")
    again = load(cluster, f"{cluster_files.url}/days", password="secret")
    assert rows(again) == [(number, number % 2) for number in range(6)]


def test_executors_without_a_keytab_reach_a_kerberized_hbase(cluster, kdc):
    settings = {
        "hbase.security.authorization": True,
        "hbase.coprocessor.master.classes": ACCESS_CONTROL,
        "hbase.coprocessor.region.classes": f"{TOKENS},{ACCESS_CONTROL}",
    }
    with hbase.start(settings=settings, kdc=kdc) as server, hbase_client.connect(server) as java:
        table = Site(server, java).create(splits=[b"5"])
        java.run("grant", table.name, "alice")
        login = {"conf": server.folder, "principal": "alice", "keytab": kdc.add("alice")}
        frame = cluster.range(0, 10, 1, 2).selectExpr("cast(id as string) key", "'x' `f:v`")
        with pytest.raises(Exception, match="kinit"):
            save(frame, table.url, "append", conf=server.folder)
        save(frame, table.url, "append", **login)
        assert len(table.content()) == 10
        planned = load(cluster, table.url, **login).rdd
        assert planned.getNumPartitions() == 2
        login["keytab"].unlink()
        assert planned.count() == 10
