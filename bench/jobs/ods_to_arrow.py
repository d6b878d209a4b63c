"""An ods workbook of 300,000 rows to Arrow; calamine stops at its table in memory."""

from functools import partial
from pathlib import Path

from bench.jobs.binary_to_arrow import race_calamine
from bench.ods import write_ods
from bench.session import Session
from bench.tables import NAMES


def run(session: Session) -> None:
    for name in NAMES:
        book = session.tables.kept(f"{name}.ods", partial(_write, session, name))
        race_calamine(session, name, book)


def _write(session: Session, name: str, path: Path) -> None:
    write_ods(session.tables.table(name), path)
