"""The benchmark's tables: generated from a seed when first needed, then kept."""

import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import xlsxwriter

NAMES = ("orders", "numbers", "texts")
ROWS = 300_000
SMALL_WORKBOOKS = 1000
SMALL_ROWS = 100

# Two in twenty have a letter outside ASCII, and the rare ones must be escaped in XML.
_SYLLABLES = "ar bel cu dor em fi gna ho ju ke né pü ra pli squ so tra ud vo wim"
_RARE_SYLLABLES = {"&": 0.02, "<b>": 0.01}


def _phrases(random: np.random.Generator, count: int, words: int) -> pa.Array:
    """Texts of `words` words, with three syllables in each."""
    weights = dict.fromkeys(_SYLLABLES.split(), 1.0) | _RARE_SYLLABLES
    syllables = pa.array(list(weights))
    chances = np.array(list(weights.values())) / sum(weights.values())

    def word() -> pa.Array:
        draws = random.choice(len(syllables), (3, count), p=chances)
        return pc.binary_join_element_wise(*map(syllables.take, draws), "")

    return pc.binary_join_element_wise(*(word() for _ in range(words)), " ")


def orders(random: np.random.Generator, rows: int) -> pa.Table:
    """A business export of 20 columns: ids, times, labels, counts, money and notes, with gaps."""

    def with_gaps(values: object, share: float) -> pa.Array:
        return pc.if_else(random.random(rows) < share, None, values)

    def moments() -> pa.Array:
        seconds = random.integers(150_000_000, size=rows).astype("timedelta64[s]")
        return pa.array(np.datetime64("2020-01-01", "ms") + seconds)

    columns = {"id": np.arange(rows) + 1, "created": moments(), "shipped": moments()}
    for index, kinds in enumerate([4, 12, 50, 200, 1000, 5000, 20_000]):
        columns[f"label{index}"] = _phrases(random, kinds, 2).take(
            random.integers(kinds, size=rows)
        )
    for index, bound in enumerate([100, 1000, 10_000]):
        columns[f"count{index}"] = random.integers(bound, size=rows)
    for index, share in enumerate([0, 0.05, 0.1, 0.15]):
        columns[f"amount{index}"] = with_gaps(random.lognormal(4, 1.5, rows).round(2), share)
    columns["ratio"] = random.random(rows).round(12)
    columns["paid"] = random.random(rows) < 0.8
    columns["note"] = with_gaps(_phrases(random, rows, 4), 0.5)
    return pa.table(columns)


def numbers(random: np.random.Generator, rows: int) -> pa.Table:
    """20 columns of doubles with about 15 digits."""
    values = random.normal(scale=1000, size=(20, rows)).round(11)
    return pa.table({f"x{index}": column for index, column in enumerate(values)})


def texts(random: np.random.Generator, rows: int) -> pa.Table:
    """8 columns of text that hardly ever repeats."""
    return pa.table({f"t{index}": _phrases(random, rows, 4) for index in range(8)})


_MAKERS = {"orders": orders, "numbers": numbers, "texts": texts}


def write_workbook(table: pa.Table, path: Path) -> None:
    """XlsxWriter arranges its XML like Excel, and is none of the readers' own writer."""
    book = xlsxwriter.Workbook(
        path, {"strings_to_urls": False, "default_date_format": "yyyy-mm-dd hh:mm:ss"}
    )
    sheet = book.add_worksheet("data")
    sheet.write_row(0, 0, table.column_names)
    # Row by row, since that decides the order of the shared strings.
    for number, row in enumerate(zip(*table.to_pydict().values(), strict=True), start=1):
        sheet.write_row(number, 0, row)
    book.close()


@dataclass(frozen=True)
class Tables:
    folder: Path

    def parquet(self, name: str) -> Path:
        """One of NAMES, as pyarrow writes it."""

        def write(path: Path) -> None:
            pq.write_table(_MAKERS[name](np.random.default_rng(NAMES.index(name)), ROWS), path)

        return self.kept(f"{name}.parquet", write)

    def table(self, name: str) -> pa.Table:
        return pq.ParquetFile(self.parquet(name)).read()

    def workbook(self, name: str) -> Path:
        """One of NAMES, as XlsxWriter writes it."""
        return self.kept(f"{name}.xlsx", lambda path: write_workbook(self.table(name), path))

    def small_workbooks(self) -> Path:
        """A folder of workbooks, each with a few rows of orders."""

        def write(folder: Path) -> None:
            folder.mkdir()
            table = orders(np.random.default_rng(len(NAMES)), SMALL_WORKBOOKS * SMALL_ROWS)
            for index in range(SMALL_WORKBOOKS):
                part = table.slice(index * SMALL_ROWS, SMALL_ROWS)
                write_workbook(part, folder / f"{index:04}.xlsx")

        return self.kept("small", write)

    def kept(self, name: str, write: Callable[[Path], None]) -> Path:
        """A file or folder that `write` makes if it is not there yet."""
        path = self.folder / name
        if not path.exists():
            print(f"Generating {path}", file=sys.stderr, flush=True)
            self.folder.mkdir(parents=True, exist_ok=True)
            unfinished = self.folder / f"unfinished-{name}"
            shutil.rmtree(unfinished, ignore_errors=True)
            write(unfinished)
            unfinished.rename(path)
        return path
