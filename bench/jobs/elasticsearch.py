"""Load and export of an index against the Python client's helpers and elasticdump."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

import pyarrow as pa
import pyarrow.json
import pyarrow.parquet as pq

from bench.entrant import Entrant
from bench.equality import require_equal
from bench.peers.search_limits import call
from bench.session import MIB, Race, Session, python_peer
from tools.environments import cached_folder, conda_environment
from tools.servers import opensearch
from tools.servers.search_node import Node

INDEX = "orders"
# A server compiles its code during about its first million documents, and takes up to four times
# as long for them. It counts as warm once a load is no longer faster than all before it.
WARM_UP_LOADS = range(4, 11)
WARM_UP_GAIN = 1.03
IDLE_CPU_SHARE = 0.1
PYTHON_PACKAGES = ["opensearch-py==3.2.*", "orjson==3.*", "pyarrow==25.*"]
ELASTICDUMP = "elasticdump@6.125.1"
# By default it moves 100 documents a request, and refreshes after each.
ELASTICDUMP_TUNING = ["--limit=10000", "--noRefresh", "--quiet"]


def elasticdump() -> list[str | Path]:
    programs = conda_environment("nodejs", ["nodejs=22"]) / "bin"

    def install(folder: Path) -> None:
        subprocess.run(
            [
                programs / "npm",
                "install",
                "--silent",
                "--ignore-scripts",
                "--prefix",
                folder,
                ELASTICDUMP,
            ],
            env={**os.environ, "PATH": f"{programs}:{os.environ['PATH']}"},
            check=True,
        )

    script = cached_folder("elasticdump", [ELASTICDUMP], install) / "node_modules/.bin/elasticdump"
    return [programs / "node", script, *ELASTICDUMP_TUNING]


def write_documents(table: pa.Table, actions: Path, hits: Path) -> None:
    """As the body of a bulk request, and as elasticdump saves an index."""
    encode = json.JSONEncoder(
        default=datetime.isoformat, ensure_ascii=False, separators=(",", ":")
    ).encode
    with actions.open("w") as for_bulk, hits.open("w") as for_elasticdump:
        for batch in table.to_batches(10_000):
            for row in batch.to_pylist():
                key = f'"_id":"{row["id"]}"'
                document = encode({name: value for name, value in row.items() if value is not None})
                for_bulk.write(f'{{"index":{{{key}}}}}\n{document}\n')
                for_elasticdump.write(f'{{{key},"_source":{document}}}\n')


class Arena:
    """A server with one index that is loaded and exported again and again."""

    def __init__(self, session: Session, node: Node) -> None:
        self._session = session
        self._node = node
        self._source = session.tables.parquet("orders")
        self._table = session.tables.table("orders")
        url = f"{node.url}/{INDEX}"
        self._parquet = session.scratch / "out.parquet"
        copy = [str(session.rowferry), "copy", "--quiet"]
        self._load = [*copy, str(self._source), url, "--key", "id"]
        self._export = [*copy, url, str(self._parquet), "--overwrite"]
        self._limit = [sys.executable, "-m", "bench.peers.search_limits", str(node.port), INDEX]

        # The first to meet a cold server would pay for its compiler.
        Entrant("warm-up", self._load).run()
        # Everyone loads into the mapping that rowferry has made.
        self._mappings = json.dumps(json.loads(self._call("GET", "/_mapping"))[INDEX]).encode()
        # A search makes the server compile some of its code anew, and each check searches.
        self._check_index()
        best = float("inf")
        for loads in range(2, WARM_UP_LOADS.stop):
            seconds = Entrant("warm-up", self._load, prepare=self._empty).run().seconds
            if loads in WARM_UP_LOADS and seconds * WARM_UP_GAIN > best:
                break
            best = min(best, seconds)

    def race_loads(self) -> Race:
        def loader(name: str, command: Sequence[str | Path], self_timed: bool = False) -> Entrant:
            return Entrant(
                name, command, self_timed=self_timed, prepare=self._empty, check=self._check_index
            )

        actions, hits = (self._session.scratch / name for name in ("bulk.json", "hits.json"))
        write_documents(self._table, actions, hits)
        peers = [
            loader(f"helpers.{helper}", self._helper(helper), self_timed=True)
            for helper in ("bulk", "parallel_bulk")
            if self._session.wants(f"helpers.{helper}")
        ]
        if self._session.wants("elasticdump"):
            ends = [f"--input={hits}", f"--output={self._node.http_url}/{INDEX}"]
            peers.append(loader("elasticdump", [*elasticdump(), *ends, "--concurrency=4"]))
        return self._session.race(
            f"OpenSearch load of {self._table.num_rows:,} orders",
            loader("rowferry", self._load),
            peers,
            [loader("limit: ready-made bulks", [*self._limit, str(actions)], self_timed=True)],
        )

    def race_exports(self) -> Race:
        self._call("POST", "/_flush")
        ours = Entrant("rowferry", self._export, self._parquet, check=self._check_parquet)
        limit = Entrant("limit: pages, not parsed", self._limit, self_timed=True)
        peers = []
        if self._session.wants("helpers.scan"):
            command = [*self._helper("scan"), self._parquet]
            peers.append(
                Entrant("helpers.scan", command, self._parquet, self_timed=True, check=ours.check)
            )
        if self._session.wants("elasticdump"):
            hits = self._session.scratch / "out.json"
            command = [*elasticdump(), f"--input={self._node.http_url}/{INDEX}", f"--output={hits}"]
            peers.append(
                Entrant("elasticdump", command, hits, check=lambda: self._check_hits(hits))
            )
        # The server must be warm both for a point in time and for the others' scroll.
        for entrant in (limit, ours, limit):
            entrant.run()
        return self._session.race("OpenSearch export of the same", ours, peers, [limit])

    def _helper(self, name: str) -> list[str | Path]:
        peer = python_peer("search-peers", PYTHON_PACKAGES, "search_helpers")
        return [*peer, name, self._node.http_url, INDEX, self._source]

    def _call(self, method: str, path: str = "", body: bytes | None = None) -> bytes:
        return call(self._node.port, method, f"/{INDEX}{path}", body)

    def _empty(self) -> None:
        self._call("DELETE")
        self._call("PUT", body=self._mappings)
        self._await_idle_server()

    def _await_idle_server(self) -> None:
        """It shares the cores, and goes on compiling and deleting after a run has ended."""
        period = 0.25
        for _ in range(40):
            before = self._server_cpu()
            time.sleep(period)
            if self._server_cpu() - before <= IDLE_CPU_SHARE * period:
                return

    def _server_cpu(self) -> float:
        # The server's own statistics are a second old.
        fields = Path(f"/proc/{self._node.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def _check_index(self) -> None:
        self._call("POST", "/_refresh")
        Entrant("the check's export", self._export).run()
        self._check_parquet()

    def _check_parquet(self) -> None:
        require_equal(self._table, pq.ParquetFile(self._parquet).read().sort_by("id"))

    def _check_hits(self, hits: Path) -> None:
        documents = pa.Table.from_struct_array(pyarrow.json.read_json(hits)["_source"])
        require_equal(self._table, documents.select(self._table.column_names).sort_by("id"))


def run(session: Session) -> None:
    with opensearch.start(quick=False) as node:
        arena = Arena(session, node)
        races = {"load": arena.race_loads(), "export": arena.race_exports()}

    # The server bounds a load, so its target is the limit and not a peer.
    session.target("index export against the fastest peer", races["export"].speedup(), at_least=3)
    for job, race in races.items():
        for name, peer in race.peers.items():
            session.fact(f"index {job} against {name}", peer.seconds / race.ours.seconds)
        (limit,) = race.limits.values()
        what, ratio = f"index {job}, time over that of the limit", race.ours.seconds / limit.seconds
        if job == "load":
            session.target(what, ratio, at_most=1.15)
        else:
            session.fact(what, ratio)
        session.target(f"index {job}, share of a peer's CPU", race.cpu_share(), at_most=0.2)
        session.target(f"index {job}, peak MiB", race.ours.peak_bytes / MIB, at_most=200)
