"""Very long, very wide, very many, and on far more threads than cores."""

import os
import resource
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from bench import tables
from tests.conformance.samples import ORDER_TYPES, orders
from tests.conformance.subject import assert_same

pytestmark = pytest.mark.slow

MEMORY_MIB = 128
PROGRAM_MIB = 100  # As the page on limits gives it.


@pytest.fixture(scope="module")
def long_table(tmp_path_factory):
    """Ten times the benchmark's orders, with an `id` that is unique."""
    path = tmp_path_factory.mktemp("long") / "long.parquet"
    part = tables.orders(np.random.default_rng(0), tables.ROWS // 4)
    part = part.rename_columns(["id", *part.column_names[1:]])
    with pq.ParquetWriter(path, part.schema) as writer:
        for first in range(0, 10 * tables.ROWS, len(part)):
            writer.write_table(part.set_column(0, "id", [np.arange(first, first + len(part))]))
    yield path
    path.unlink()


def test_ten_times_the_usual_size_stays_within_the_memory(subject, long_table):
    memory, location = ("--memory", f"{MEMORY_MIB}MiB"), subject.new_location()
    # A server's share of two cores would make it take minutes.
    rows = (2 if subject.adapter.is_store else 10) * tables.ROWS
    options = [*subject.adapter.write_options, "--limit", rows]
    written = subject.rowferry.peak_mib("copy", long_table, location, *options, *memory)

    options = ["--all-sheets"] if "--all-sheets" in help_on(subject) else []
    options += subject.adapter.read_options
    read = subject.rowferry.peak_mib("copy", location, "back.parquet", *options, *memory)
    assert max(written, read) < MEMORY_MIB + PROGRAM_MIB
    ids = pq.read_table(subject.folder / "back.parquet", columns=[subject.adapter.column("id")])
    assert np.array_equal(np.sort(pc.cast(ids[0], pa.int64())), np.arange(rows))


def help_on(subject):
    return subject.rowferry("help", subject.adapter.connectors[0]).text


def test_as_many_columns_as_a_sheet_has(subject):
    names = ["id", *(f"c{column}" for column in range(1, 16_384))]
    table = pa.table({name: np.arange(3) + 3 * column for column, name in enumerate(names)})
    location = subject.new_location()
    outcome = subject.write(table, location, status=None)
    if subject.adapter.most_columns < len(names):
        assert outcome.status == 1
        assert str(subject.adapter.most_columns) in outcome.stderr.replace(",", "")
        return
    assert outcome.status == 0, outcome.stderr
    options = ["--type", "*=int64"] if subject.adapter.needs_types else []
    assert_same(subject.as_written(subject.rowferry.read(location, *options), names), table)


def test_64_threads(subject):
    table = orders(subject.adapter.many_rows)
    one, many = (subject.stored(table, "--threads", threads) for threads in (1, 64))
    assert subject.adapter.count_rows(many) == len(table)
    assert_same(subject.read(many, ORDER_TYPES, "--threads", 64), table)
    assert subject.adapter.is_store or Path(one).read_bytes() == Path(many).read_bytes()


def save_one_row(path, value):
    if path.suffix == ".xlsx":
        with xlsxwriter.Workbook(path) as book:
            book.add_worksheet().write_column("A1", ["x", value])
    elif path.suffix == ".parquet":
        pq.write_table(pa.table({"x": [value]}), path)
    else:
        path.write_text(f"x\n{value}\n" if path.suffix == ".csv" else f'{{"x": {value}}}\n')


def few_descriptors():
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))


@pytest.mark.parametrize("extension", ["xlsx", "parquet", "csv", "jsonl"])
def test_100_000_files_are_read(rowferry, tmp_path, extension):
    for value in range(100):
        save_one_row(tmp_path / f"{value}.{extension}", value)
    for folder in range(1000):
        (below := tmp_path / f"in/{folder:03}").mkdir(parents=True)
        for value in range(100):
            os.link(tmp_path / f"{value}.{extension}", below / f"{value:02}.{extension}")
    assert rowferry.peak_mib("copy", "in", "out.parquet", "--memory=256MiB") < 256 + PROGRAM_MIB
    assert pq.read_table(tmp_path / "out.parquet")["x"].to_pylist() == list(range(100)) * 1000
    assert len(rowferry.read("in", "--threads", 64, preexec_fn=few_descriptors)) == 100_000


@pytest.mark.parametrize("layout", ["--max-rows-per-file=1", "--partition-by=id"])
def test_100_000_files_are_written(rowferry, tmp_path, layout):
    pq.write_table(pa.table({"id": range(100_000), "x": range(100_000)}), tmp_path / "in.parquet")
    rowferry("copy", "in.parquet", "out/", "--to=csv", layout, preexec_fn=few_descriptors)
    files = list((tmp_path / "out").rglob("*.csv"))
    values = (int(path.read_text().split()[1].rpartition(",")[2]) for path in files)
    assert sorted(values) == list(range(100_000))
