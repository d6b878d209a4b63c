"""Spark against spark-excel and ES-Hadoop, its native memory, and 20,000 small workbooks."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from bench.entrant import BenchError, Entrant
from bench.session import MIB, Session
from tools.dev import jvm
from tools.environments import ROOT
from tools.servers import elasticsearch, jvm_hosts, maven

_SPARK_EXCEL = "com.crealytics:spark-excel_2.12:3.5.0_0.20.2"
_IN_SPARK = ["org.slf4j:*", "org.apache.logging.log4j:*", "org.scala-lang:*"]
_ES_HADOOP = "org.elasticsearch:elasticsearch-spark-30_2.12:8.19.24"
_MANY = 20_000


class _Programs:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.own = ":".join(map(str, jvm.classes("spark-3.5")))

    def command(
        self, task: str, classpath: str, source: str, **options: object
    ) -> list[str | Path]:
        request = {"task": task, "classpath": classpath, "format": source, "options": options}
        request["java"] = jvm_hosts.native_property(self.session.programs)
        return [sys.executable, "-m", "bench.peers.spark_read", json.dumps(request, default=str)]

    def reader(self, name: str, classpath: str, source: str, **options: object) -> Entrant:
        """Each must find the 300,000 rows and 20 columns of orders."""
        return Entrant(name, self.command("time", classpath, source, **options), self_timed=True)

    def facts(self, task: str, **options: object) -> dict[str, float]:
        command = self.command(task, self.own, "rowferry", **options)
        done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise BenchError(done.stderr[-4000:])
        return dict(json.loads(done.stdout.splitlines()[-1]))


def run(session: Session) -> None:
    programs = _Programs(session)
    _race_on_a_workbook(session, programs)
    _race_on_an_index(session, programs)
    growth = programs.facts("repeat", path=session.tables.small_workbooks())["growth_bytes"]
    session.target("Spark, MiB of growth over 1,000 tasks", growth / MIB, at_most=32)
    many = session.tables.kept("many", lambda folder: _copy_small_workbooks(session, folder))
    for name, value in programs.facts("scale", path=many).items():
        session.fact(f"Spark on {_MANY:,} workbooks, {name}", value)


def _race_on_a_workbook(session: Session, programs: _Programs) -> None:
    book = session.tables.workbook("orders")
    peers = []
    if session.wants("spark-excel"):
        jars = maven.classpath([_SPARK_EXCEL], _IN_SPARK)
        streaming: dict[str, object] = {
            "header": True,
            "inferSchema": True,
            "maxRowsInMemory": 1000,
        }
        # Without a range it tries all 16,384 columns of every row.
        streaming["dataAddress"] = "A1:T1048576"
        peers = [
            programs.reader(
                "spark-excel", jars, "excel", path=book, maxByteArraySize=2**31 - 1, **streaming
            )
        ]
    parquet = programs.reader(
        "Spark on Parquet", "", "parquet", path=session.tables.parquet("orders")
    )
    ours = programs.reader("rowferry", programs.own, "rowferry", path=book)
    race = session.race("orders.xlsx in Spark", ours, peers, [parquet])
    session.target("orders.xlsx in Spark, times spark-excel", race.speedup(), at_least=30)
    ratio = race.ours.seconds / race.limits[parquet.name].seconds
    session.target("orders.xlsx in Spark, over its time on Parquet", ratio, at_most=2)


def _race_on_an_index(session: Session, programs: _Programs) -> None:
    # ES-Hadoop asks for GET /, which the test distribution of later releases leaves out.
    with elasticsearch.start("8.7.1", quick=False) as node:
        url = f"es://127.0.0.1:{node.port}/orders"
        orders = session.tables.parquet("orders")
        subprocess.run([session.rowferry, "copy", orders, url, "--quiet"], check=True)
        peers = []
        if session.wants("ES-Hadoop"):
            keys = {"nodes": "127.0.0.1", "port": node.port, "nodes.wan.only": True}
            keys |= {"resource": "orders", "scroll.size": 10_000}
            options = {f"es.{key}": value for key, value in keys.items()}
            jars = maven.classpath([_ES_HADOOP], ["*:*"])
            peers = [programs.reader("ES-Hadoop", jars, "es", **options)]
        ours = programs.reader("rowferry", programs.own, "rowferry", path=url)
        race = session.race("an index in Spark", ours, peers)
    session.target("an index in Spark, times ES-Hadoop", race.speedup(), at_least=1)


def _copy_small_workbooks(session: Session, folder: Path) -> None:
    books = sorted(session.tables.small_workbooks().iterdir())
    folder.mkdir()
    for number in range(_MANY):
        shutil.copyfile(books[number % len(books)], folder / f"{number:05}.xlsx")
