"""The source and the runner agree on which column an option means."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

TABLE = pa.table({"id": [1, 2, 3], "ID": [4, 5, 6], "n": ["10", "9", "100"]})


@pytest.fixture(params=["parquet", "arrow", "csv", "jsonl", "xlsx"])
def source(request, rowferry, tmp_path):
    pq.write_table(TABLE, tmp_path / "table.parquet")
    rowferry("copy", "table.parquet", name := f"in.{request.param}")
    return name


@pytest.mark.parametrize(
    ("options", "left"),
    [
        (["--skip-columns=ID"], ["id", "n"]),
        (["--skip-columns=ID", "--where=id > 0"], ["id", "n"]),
        (["--skip-columns=N"], ["id", "ID"]),
        (["--skip-columns=id", "--columns=n,id"], ["n"]),
    ],
)
def test_only_the_skipped_column_goes(rowferry, source, options, left):
    assert rowferry.read(source, *options).column_names == left


def test_a_type_by_the_new_name_decides_a_filter(rowferry, source):
    table = rowferry.read(source, "--rename=n=m", "--type=M=int64", "--where=n < '10'")
    assert table["m"].to_pylist() == [9]


def test_a_type_follows_its_column_when_two_swap_names(rowferry, source):
    table = rowferry.read(source, "--rename=n=ID", "--rename=ID=n", "--type=n=float64")
    assert (table["ID"].type, table["n"].type) == (pa.float64(), pa.int64())


def test_names_in_a_wide_table(rowferry, tmp_path):
    (tmp_path / "in.hbdump").write_text('{"k": {"f": {"a": "secret", "b": "7"}}}')
    table = rowferry.read("in.hbdump", "--skip-columns=f:a", "--rename=f:b=g:c", "--type=g:c=int64")
    assert table.to_pylist() == [{"key": "k", "g:c": 7}]
    refused = rowferry("head", "in.hbdump", "--columns=key,f:*", "--skip-columns=f:a", status=2)
    assert 'out of the column "f:*"' in refused.stderr
