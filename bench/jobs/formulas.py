"""A million mixed formulas, and 100,000 exact lookups, beside Apache POI's evaluator."""

import json
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import xlsxwriter

from bench.entrant import BenchError, Entrant
from bench.formula_score import POI
from bench.session import Session
from tools.servers.maven import java, pom_classpath

SPEEDUP = 5
# "About linear" is taken as at most half again the time for each formula, at four times as many.
GROWTH = 1.5
# POI's lookups take quadratic time. Once it is stopped, its time is a lower bound.
POI_SECONDS = 30

#: A constant, or a formula and the result that plain Python gives for it.
Cell = int | str | tuple[str, float | str]


def mixed(rows: int) -> Iterator[list[Cell]]:
    """Ten formulas a row."""
    running = 0
    for n in range(1, rows + 1):
        a, b, word = n % 1000, n % 7 + 1, f"item{n % 97}"
        running += b
        yield [
            a,
            b,
            word,
            (f"A{n}*B{n}+1", a * b + 1),
            (f"IF(A{n}>500,D{n},-D{n})", a * b + 1 if a > 500 else -a * b - 1),
            (f"SUM(A{n}:B{n},D{n})", a + b + a * b + 1),
            (f"ROUND(A{n}/3,2)", round(a / 3, 2)),
            (f'UPPER(LEFT(C{n},2))&"-"&B{n}', f"IT-{b}"),
            (f"LEN(C{n})+MOD(A{n},B{n})", len(word) + a % b),
            (f"MAX(A{n},B{n}*100)", max(a, b * 100)),
            (f"IFERROR(A{n}/(B{n}-1),0)", a / (b - 1) if b > 1 else 0),
            (f"MONTH(DATE(2020,B{n},1))", b),
            (f"M{n - 1}+B{n}" if n > 1 else "B1", running),
        ]


def lookups(rows: int) -> Iterator[list[Cell]]:
    for n in range(rows):
        wanted = n * 7919 % rows
        formula = f"VLOOKUP(C{n + 1},$A$1:$B${rows},2,FALSE)"
        yield [f"key{n}", n * 3, f"key{wanted}", (formula, wanted * 3)]


@dataclass(frozen=True)
class Workload:
    path: Path
    columns: list[int]  #: Those with formulas.
    total: float  #: Of the numbers that they give.
    length: int  #: Of the texts.

    def verify(self, total: float, length: int) -> None:
        if not math.isclose(total, self.total, rel_tol=1e-9) or length != self.length:
            raise BenchError(f"its results add up to {total} and {length} characters")


def workload(session: Session, make: Callable[[int], Iterator[list[Cell]]], rows: int) -> Workload:
    def write(path: Path) -> None:
        with xlsxwriter.Workbook(path) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate(make(rows)):
                for column, cell in enumerate(row):
                    if isinstance(cell, tuple):
                        sheet.write_formula(number, column, cell[0])
                    else:
                        sheet.write(number, column, cell)

    results = [cell[1] for row in make(rows) for cell in row if isinstance(cell, tuple)]
    return Workload(
        session.tables.kept(f"formulas-{make.__name__}-{rows}.xlsx", write),
        [column for column, cell in enumerate(next(make(rows))) if isinstance(cell, tuple)],
        math.fsum(result for result in results if not isinstance(result, str)),
        sum(len(result) for result in results if isinstance(result, str)),
    )


def ours(session: Session, name: str, work: Workload) -> Entrant:
    output = session.scratch / f"{work.path.stem}.arrow"

    def check() -> None:
        columns = pa.ipc.open_file(output).read_all().select(work.columns).columns
        texts = [column for column in columns if column.type == pa.string()]
        work.verify(
            sum(pc.sum(column).as_py() for column in columns if column.type != pa.string()),
            sum(pc.sum(pc.utf8_length(column)).as_py() for column in texts),
        )

    options = ["--no-header", "--recalculate"]
    return Entrant(
        name, [session.rowferry, "copy", work.path, output, *options], output, check=check
    )


def poi(session: Session, work: Workload) -> Entrant:
    summary = session.scratch / "poi.json"

    def check() -> None:
        found = json.loads(summary.read_text())
        if found["stopped"]:
            raise BenchError(f"it was stopped after {found['formulas']:,} formulas")
        work.verify(found["sum"], found["length"])

    jvm: list[str | Path] = [java(), "-Xmx8g", "-cp", pom_classpath(POI / "pom.xml")]
    program: list[str | Path] = [POI / "Recalculate.java", work.path, summary, str(POI_SECONDS)]
    return Entrant("poi", [*jvm, *program], self_timed=True, check=check)


def run(session: Session) -> None:
    for title, make in (("a million mixed formulas", mixed), ("100,000 exact lookups", lookups)):
        whole, quarter = workload(session, make, 100_000), workload(session, make, 25_000)
        race = session.race(
            f"Reading and calculating {title}",
            ours(session, "rowferry", whole),
            [poi(session, whole)] if session.wants("poi") else [],
            [ours(session, "rowferry, a quarter of them", quarter)],
        )
        session.target(f"{title}, speed over POI", race.speedup(), at_least=SPEEDUP)
        (smaller,) = race.limits.values()
        growth = race.ours.seconds / smaller.seconds / 4
        session.target(f"{title}, time of each over a quarter as many", growth, at_most=GROWTH)
