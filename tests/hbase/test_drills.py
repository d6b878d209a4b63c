"""Scans and loads stay exact while the cluster changes and fails under them."""

import subprocess
import time
from contextlib import nullcontext

import pytest

from tests.hbase.site import Site, dump_text, numbered
from tools.servers import hbase, hbase_client, hdfs
from tools.servers import kdc as kerberos
from tools.servers.process import ServerError

pytestmark = pytest.mark.slow

ROWS = 24_000
CONTENT = numbered(ROWS, columns=4, width=100)
# Small replies, so that most of them end within a row.
SMALL_STEPS = ["--memory", "16MiB", "-D", "hbase.client.scanner.max.result.size=20000"]


@pytest.fixture(scope="module")
def files():
    # On a local file system, a killed server may lose writes that it has acknowledged.
    with hdfs.start() as started:
        yield started


@pytest.fixture(scope="module", params=["plain", "kerberized"])
def kdc(request):
    with kerberos.start() if request.param == "kerberized" else nullcontext() as started:
        yield started


@pytest.fixture(scope="module")
def cluster(files, kdc):
    settings = {
        "hbase.rootdir": f"{files.url}/hbase-{'kerberized' if kdc else 'plain'}",
        "hbase.regionservers": 2,
        "hbase.hregion.memstore.flush.size": 2 << 20,
        "hbase.rpc.protection": "privacy",
        "dfs.replication": 1,
        "ipc.client.fallback-to-simple-auth-allowed": True,  # HDFS stays without security.
    }
    with hbase.start(settings=settings, kdc=kdc) as server:
        yield server


@pytest.fixture
def access(cluster, kdc, monkeypatch):
    """The options of a patient client."""
    options = ["--conf", cluster.folder, "-D", "hbase.client.retries.number=60"]
    if not kdc:
        return options
    for name, value in kdc.env.items():
        monkeypatch.setenv(name, value)
    return [*options, "--principal", "alice", "--keytab", kdc.add("alice")]


@pytest.fixture
def spread(cluster):
    with hbase_client.connect(cluster) as java:
        yield Site(cluster, java).create(splits=[b"0008000", b"0016000"])


def split_and_move(table, row):
    regions = len(table.java.region_starts(table.name))
    table.java.run("flush", table.name)

    def has_split():
        if len(table.java.region_starts(table.name)) > regions:
            return True
        try:
            table.java.run("split", table.name, (b"%07d" % row).hex())
        except ServerError as busy:
            print(busy)
        return False

    table.server.process.wait_until(has_split)
    table.java.run("move", table.name)


def crash_and_restart(server):
    server.process.kill()
    time.sleep(1)
    server.process.start()
    server.wait_until_ready()


def test_a_scan(rowferry, spread, access, tmp_path):
    spread.put(CONTENT)
    spread.java.run("dump", spread.name, tmp_path / "java.json")
    expected = (tmp_path / "java.json").read_bytes()
    command = ["copy", spread.url, "-", "--to", "hbdump", *access, *SMALL_STEPS, "--threads", 1]
    with rowferry.start(*command, stdout=subprocess.PIPE) as scan:
        # Between reads the pipe is full, so the scan waits with its scanner open.
        got = scan.stdout.read(100_000)
        split_and_move(spread, 7000)
        got += scan.stdout.read(len(expected) // 4)
        split_and_move(spread, 15_000)
        spread.server.process.kill()
        spread.server.process.start()
        got += scan.stdout.read()
    spread.server.wait_until_ready()
    assert scan.returncode == 0
    same = got == expected
    assert same


def test_a_load(rowferry, spread, access, tmp_path):
    stale = {key + b" is stale": row for key, row in list(CONTENT.items())[::100]}
    spread.put(stale)
    (tmp_path / "in.hbdump").write_text(dump_text(CONTENT))
    command = ["copy", "in.hbdump", spread.url, "--overwrite", "--max-rate", 500, *access]
    with rowferry.start(*command, stderr=subprocess.PIPE, text=True) as load:
        spread.server.process.wait_until(lambda: len(spread.content()) > len(stale))
        split_and_move(spread, 4000)
        assert load.poll() is None
        crash_and_restart(spread.server)
        said = load.stderr.read()
    assert load.returncode == 0, said
    assert "waiting for HBase" in said
    assert f"{ROWS:,} rows added, {len(stale)} deleted" in said
    with hbase_client.connect(spread.server) as spread.java:
        same = spread.content() == CONTENT
    assert same


def test_a_load_into_busy_regions(rowferry, spread, access, tmp_path):
    """The regions block writes at 8 MiB in memory, which this load fills faster than they flush."""
    content = numbered(4000, columns=1, width=20_000)
    (tmp_path / "in.hbdump").write_text(dump_text(content))
    rowferry("copy", "in.hbdump", spread.url, *access, timeout=600)
    assert "RegionTooBusyException" in spread.server.process.output()
    same = spread.content() == content
    assert same
