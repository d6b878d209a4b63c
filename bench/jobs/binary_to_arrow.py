"""Workbooks of 300,000 rows in xls and in xlsb to Arrow; calamine stops at its table in memory."""

import subprocess
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from bench.entrant import BenchError, Entrant
from bench.equality import require_equal
from bench.session import Session, python_peer
from bench.tables import NAMES
from bench.xlsb import write_xlsb

_PACKAGES = ("fastexcel==0.22.*", "pyarrow")


def run(session: Session) -> None:
    for extension, write in {"xls": _write_xls, "xlsb": _write_xlsb}.items():
        for name in NAMES:
            book = session.tables.kept(f"{name}.{extension}", partial(write, session, name))
            race_calamine(session, name, book)


def race_calamine(session: Session, name: str, book: Path) -> None:
    """`book` holds the table called `name`."""
    expected = session.tables.table(name)
    peers = [_calamine(session, book, expected)] if session.wants("fastexcel") else []
    title = f"{book.suffix[1:]} to Arrow, {name}"
    race = session.race(title, _rowferry(session, book, expected), peers)
    session.target(f"{title}, times calamine", race.speedup(), at_least=2)


def _write_xls(session: Session, name: str, path: Path) -> None:
    """It takes five sheets. The peer's check shows that they hold the table."""
    source = session.tables.parquet(name)
    done = subprocess.run(
        [session.rowferry, "copy", source, path, "--overwrite"], capture_output=True, check=False
    )
    if done.returncode != 0:
        raise BenchError(f"{path.name} could not be written: {done.stderr.decode()}")


def _write_xlsb(session: Session, name: str, path: Path) -> None:
    write_xlsb(session.tables.table(name), path)


def _rowferry(session: Session, book: Path, expected: pa.Table) -> Entrant:
    command: list[str | Path] = [session.rowferry, "copy", book, "-", "--to=arrow", "--all-sheets"]

    def check() -> None:
        stream = subprocess.run(command, capture_output=True, check=True).stdout
        require_equal(expected, pa.ipc.open_stream(stream).read_all())

    return Entrant("rowferry", command, check=check)


def _calamine(session: Session, book: Path, expected: pa.Table) -> Entrant:
    evidence = session.scratch / f"{book.name}.parquet"
    return Entrant(
        "fastexcel",
        [*python_peer("calamine", _PACKAGES, "read_binary"), book, evidence],
        self_timed=True,
        check=lambda: require_equal(expected, pq.ParquetFile(evidence).read(), tolerant=True),
    )
