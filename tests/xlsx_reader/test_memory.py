"""Less memory changes where data waits, never the result."""

import hashlib

import pyarrow.parquet as pq
import pytest

from tests.support.xlsx import column_of, parts

COUNT = 120_000
TEXTS = [hashlib.sha512(str(n).encode()).hexdigest() * 2 for n in range(COUNT)]


@pytest.mark.parametrize("options", [[], ["--type", "x=string"]], ids=["two passes", "one pass"])
def test_shared_strings_larger_than_the_budget(rowferry, book, tmp_path, options):
    order = [n * 7919 % COUNT for n in range(COUNT)]
    cells = (f' t="s"><v>{n}</v>' for n in order)
    path = book(parts(column_of(*cells), strings=(f"<t>{text}</t>" for text in TEXTS)))
    command = ["copy", path, "out.parquet", "--memory", "16MiB", *options, "--temp-dir"]

    assert "missing" in rowferry(*command, "missing", status=1).stderr
    (tmp_path / "spill").mkdir()
    rowferry(*command, "spill")
    assert pq.read_table(tmp_path / "out.parquet")["x"].to_pylist() == [TEXTS[n] for n in order]
    assert not list((tmp_path / "spill").iterdir())


def test_strings_of_other_columns_stay_out_of_the_output(rowferry, book, tmp_path):
    made = parts(column_of(*[' t="s"><v>0</v>'] * 500), strings=["<t>open</t>", "<t>salary</t>"])
    for name, options in [("out.parquet", ["--out-compression", "none"]), ("out.arrow", [])]:
        rowferry("copy", book(made), name, *options)
        written = (tmp_path / name).read_bytes()
        assert b"open" in written and b"salary" not in written
