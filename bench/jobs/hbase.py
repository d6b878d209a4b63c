"""hbdump and hbload against HBase's own Java client, on a real server."""

import filecmp
import json
import random
import subprocess
from pathlib import Path

from bench.entrant import BenchError, Entrant
from bench.session import MIB, Session
from tools.servers import hbase, hbase_client

ROWS = 300_000
WARM_UP_ROWS = 30_000
_LETTERS = "abcdefghijklmnopqrstuvwxyz ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"


def write_dump(path: Path, rows: int) -> Path:
    """Ten cells a row, in two families, laid out as hbdump would."""
    rng = random.Random(rows)
    values = ["".join(rng.choices(_LETTERS, k=rng.randint(4, 28))) for _ in range(50_000)]
    values[::100] = ["Z\\xC3\\xBCrich"] * len(values[::100])
    quoted = [json.dumps(value) for value in values]
    family = ", ".join(f'"column{number}": %s' for number in range(5))
    line = f'"row%08d": {{ "f": {{ {family} }}, "g": {{ {family} }} }}\n'
    with path.open("w") as out:
        out.write("{\n")
        for row in range(rows):
            out.write(("   ," if row else "    ") + line % (row, *rng.choices(quoted, k=10)))
        out.write("}\n")
    return path


class Arena:
    """A server with one table that is loaded and dumped again and again."""

    def __init__(self, session: Session, server: hbase.Server, java: hbase_client.Client) -> None:
        self._session = session
        self._server = server
        self._java = java
        self._tables: set[str] = set()
        self._warm_up = write_dump(session.scratch / "warm-up.json", WARM_UP_ROWS)
        self._out = session.scratch / "out.json"

    def recreate(self, *tables: str) -> None:
        for table in tables:
            if table in self._tables:
                self._java.run("drop", table)
            self._java.create(table, "f,g")
            self._tables.add(table)

    def ours(self, program: str, *arguments: str | Path) -> list[str | Path]:
        site = self._server.folder / "hbase-site.xml"
        flags: list[str | Path] = ["--configFile", site, "--table", "bench"]
        return [self._session.programs / program, *flags, "--clientRetries", "15", *arguments]

    def peer(self, *arguments: str | Path) -> list[str | Path]:
        return [*self._server.java(hbase_client.classes()), "Peer", *arguments]

    def loader(self, name: str, dump: Path, job: str | None = None) -> Entrant:
        def check() -> None:
            subprocess.run(self.ours("hbdump", "--outputFile", self._out), check=True)
            self._require_output(dump)

        if job is None:
            command = self.ours("hbload", "--inputFile", dump)
        else:
            command = self.peer(job, "bench", dump, "warm_up", self._warm_up)
        return Entrant(
            name,
            command,
            self_timed=job is not None,
            prepare=lambda: self.recreate("warm_up", "bench"),
            check=check,
        )

    def dumper(self, name: str, dump: Path, in_java: bool = False) -> Entrant:
        command = self.ours("hbdump", "--outputFile", self._out)
        if in_java:
            command = self.peer("dump", "bench", self._out, "bench", self._session.scratch / "warm")
        return Entrant(
            name,
            command,
            output=self._out,
            self_timed=in_java,
            check=lambda: self._require_output(dump),
        )

    def _require_output(self, dump: Path) -> None:
        if not filecmp.cmp(self._out, dump, shallow=False):
            raise BenchError("the table's dump is not the file that was loaded")


def run(session: Session) -> None:
    dump = write_dump(session.scratch / "table.json", ROWS)
    with hbase.start(quick=False) as server, hbase_client.connect(server) as java:
        arena = Arena(session, server, java)
        # The first to meet a cold server would pay for its compiler.
        arena.loader("warm-up", dump).run()
        by_gets = arena.loader("hbtools-method", dump, "get-then-put")
        mutator = arena.loader("BufferedMutator", dump, "put")
        load = session.race(
            f"HBase load, {ROWS:,} rows of 10 cells",
            arena.loader("hbload", dump),
            [by_gets, mutator],
        )
        java.run("flush", "bench")
        scan = session.race(
            "HBase dump of the same",
            arena.dumper("hbdump", dump),
            [arena.dumper("java-scan", dump, in_java=True)],
        )
        peaks = [load.ours.peak_bytes, scan.ours.peak_bytes]

        large = write_dump(dump, 10 * ROWS)
        for entrant in (arena.loader("hbload", large), arena.dumper("hbdump", large)):
            peaks.append(entrant.run().peak_bytes)
        assert entrant.check
        entrant.check()

    session.target("hbdump against a Java scan", scan.speedup(), at_least=1.5)
    session.target("hbdump's share of that scan's CPU", scan.cpu_share(), at_most=0.25)
    session.target("hbload against hbtools' method", load.speedup(by_gets.name), at_least=5)
    session.target(
        "hbload's share of that method's CPU", load.cpu_share(by_gets.name), at_most=0.25
    )
    session.target("hbload against a bare BufferedMutator", load.speedup(mutator.name), at_least=1)
    session.target(
        "hbload's share of that mutator's CPU", load.cpu_share(mutator.name), at_most=0.25
    )
    session.target("hbload and hbdump, peak MiB", max(peaks[:2]) / MIB, at_most=200)
    session.target("the same at ten times the size", max(peaks[2:]) / MIB, at_most=200)
