"""Columns that libparquet decodes wait in a temporary file if their pages do not fit."""

import uuid

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

ROWS = 20_000
TINY = ("--memory", "16MiB")


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)

    def gaps():
        return random.random(ROWS) < 0.1

    def numbers():
        return pa.array(random.random(ROWS), mask=gaps())

    def struct(members):
        names = [f"m{n}" for n in range(len(members))]
        return pa.StructArray.from_arrays(members, names, mask=pa.array(gaps()))

    offsets = np.sort(random.integers(0, ROWS, ROWS + 1, np.int32))

    def lists(items):
        return pa.ListArray.from_arrays(offsets, items, mask=pa.array(np.diff(offsets) == 0))

    texts = pa.array([f"text {n}" for n in range(ROWS)])
    ids = pa.array([uuid.UUID(int=n).bytes for n in range(ROWS)], pa.uuid())
    pairs = pa.MapArray.from_arrays(offsets, texts, numbers())
    inner = struct([numbers(), lists(struct([texts, numbers(), ids])), pairs])
    return pa.table(
        {
            "n": np.arange(ROWS),
            "wide": struct([inner, *(numbers() for _ in range(20))]),
            "items": lists(struct([numbers() for _ in range(20)])),
            "labels": struct([numbers(), pc.dictionary_encode(texts)]),
            **{f"list{n}": lists(numbers()) for n in range(20)},
        }
    )


@pytest.fixture(scope="module")
def file(table, tmp_path_factory):
    pq.write_table(table, path := tmp_path_factory.mktemp("parking") / "in.parquet")
    return path


def test_all_rows(rowferry, file):
    assert rowferry.read(file, *TINY).equals(pq.read_table(file))


def test_only_a_small_budget_needs_the_file(rowferry, file):
    copy = ("copy", file, "-", "--to=arrow", "--temp-dir=/proc")
    rowferry(*copy)
    assert "temporary file" in rowferry(*copy, *TINY, status=1).stderr


def test_some_rows(rowferry, file):
    whole = pq.read_table(file)
    assert rowferry.read(file, *TINY, "--limit", 3).equals(whole[:3])
    assert rowferry.read(file, *TINY, "--where", "n > 19000").equals(whole[19001:])


def test_the_batches_do_not_depend_on_the_threads(rowferry, file):
    one, many = (rowferry("copy", file, "-", "--to=arrow", *TINY, "--threads", n) for n in (1, 8))
    assert one.stdout == many.stdout
