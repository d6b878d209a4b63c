"""--where selects what SQLite selects."""

import sqlite3

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

COLUMNS = {
    "id": [0, 1, 2, 3, 4],
    "n": [1, 2, None, -3, 2**53 + 1],
    "x": [1.5, 2.0, 0.0, None, -1.0],
    "unit name": ["it's", "a%b", None, "", "axb"],
}


@pytest.fixture(autouse=True)
def source(tmp_path):
    pq.write_table(pa.table(COLUMNS), tmp_path / "in.parquet")


@pytest.mark.parametrize(
    "condition",
    [
        "n > 1.5",
        "2 >= n",
        "n = 9007199254740993",
        "n <> 2 AND x > 0 or id = 2",
        "not (n = 1 or x = 2)",
        "n not in (1, 2)",
        "x between 0 and 1.5",
        "n is not null",
        "id < x",
        "\"unit name\" = 'it''s'",
        "\"unit name\" like 'a_b'",
        "\"unit name\" not like '%s'",
    ],
)
def test_conditions(rowferry, condition):
    database = sqlite3.connect(":memory:")
    database.execute('create table t (id, n, x, "unit name")')
    database.executemany("insert into t values (?, ?, ?, ?)", zip(*COLUMNS.values(), strict=True))
    wanted = [row[0] for row in database.execute(f"select id from t where {condition}")]
    assert rowferry.read("in.parquet", "--where", condition)["id"].to_pylist() == wanted


@pytest.mark.parametrize("condition", ["n >", "n = 'one'", "(n = 1", "m = 1", "(" * 5000], ids=len)
def test_a_bad_condition_is_a_wrong_call(rowferry, condition):
    assert "--where" in rowferry("head", "in.parquet", "--where", condition, status=2).stderr
