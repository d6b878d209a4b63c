import json
import random
import subprocess
from collections import Counter

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.proof.places import orders

A = "id,name,amount\n9,Ada,1.5\n10,Bo,2\n11,Cy,3\n12,Di,4\n"
B = "amount,id,name\n4,12,Di\n2.25,10,Bob\n4,12,Di\n1.50,9,Ada\n5,13,Ed\n"


@pytest.fixture(autouse=True)
def _tables(tmp_path):
    (tmp_path / "a.csv").write_text(A)
    (tmp_path / "b.csv").write_text(B)


def test_equal_tables_print_nothing(rowferry):
    outcome = rowferry("diff", "a.csv", "-", stdin=A.encode())
    assert outcome.stdout == b""
    assert "equal; compared 4 rows" in outcome.stderr
    assert rowferry("diff", "a.csv", "a.csv", "--key", "id", "-q").stderr == ""


def test_differences_are_shown_in_the_order_of_their_keys(rowferry):
    assert rowferry("diff", "a.csv", "b.csv", "--key", "id", status=1).text == (
        "changed: id = 10\n"
        '  name: "Bo" in A, "Bob" in B\n'
        "  amount: 2 in A, 2.25 in B\n"
        "  A is a.csv, line 3\n"
        "  B is b.csv, line 3\n"
        'only in A: id = 11, name = "Cy", amount = 3\n'
        "  A is a.csv, line 4\n"
        'repeated in B: id = 12, name = "Di", amount = 4\n'
        "  B is b.csv, line 4\n"
        'only in B: id = 13, name = "Ed", amount = 5\n'
        "  B is b.csv, line 6\n"
        "\n"
        "A has 4 rows and B has 5: 2 equal, 1 changed, 1 only in A, 1 only in B, 1 repeated in B\n"
        "changes by column: name (1), amount (1)\n"
    )


def test_without_a_key_a_changed_row_is_on_each_side_alone(rowferry):
    text = rowferry("diff", "a.csv", "b.csv", status=1).text
    assert text.endswith("2 equal, 2 only in A, 2 only in B, 1 repeated in B\n")


def test_all_differences_make_a_table(rowferry, tmp_path):
    rowferry("diff", "a.csv", "b.csv", "--key", "id", "--differences", "d.parquet", status=1)
    rows = [tuple(row.values()) for row in pq.read_table(tmp_path / "d.parquet").to_pylist()]
    assert rows == [
        ("changed", "10", "name", "Bo", "Bob", "a.csv, line 3", "b.csv, line 3"),
        ("changed", "10", "amount", "2", "2.25", "a.csv, line 3", "b.csv, line 3"),
        ("only_in_a", "11", None, '{"name":"Cy","amount":"3"}', None, "a.csv, line 4", None),
        ("repeated_in_b", "12", None, None, '{"name":"Di","amount":"4"}', None, "b.csv, line 4"),
        ("only_in_b", "13", None, None, '{"name":"Ed","amount":"5"}', None, "b.csv, line 6"),
    ]
    rowferry("diff", "a.csv", "a.csv", "--differences", "d.parquet", status=2)
    rowferry("diff", "a.csv", "a.csv", "--differences", "d.parquet", "--overwrite")
    assert len(pq.read_table(tmp_path / "d.parquet")) == 0


def test_only_the_first_differences_are_printed(places, rowferry):
    a, b = places.saved(orders(100)), places.saved(orders(0))
    text = rowferry("diff", a, b, status=1).text
    assert text.count("only in A:") == 20
    assert "and 80 more rows; --differences" in text
    assert len(places.differences(a, b)) == 100


def test_long_text_is_shown_where_it_differs_and_cannot_steer_a_terminal(places, rowferry):
    a, b = (places.saved({"id": [1], "text": ["é" * 500 + end]}) for end in ["\x1b[2J", "\0end"])
    text = rowferry("diff", a, b, "--key", "id", status=1).text
    assert 'é\\x1B[2J" in A' in text
    assert 'é\\x00end" in B' in text


def test_a_key_has_several_columns_and_may_hold_nulls(places):
    a = places.saved({"x": ["ab", "a", None], "y": ["c", "bc", ""], "v": [1, 2, 3]})
    b = places.saved({"x": ["a", "ab", None], "y": ["bc", "c", ""], "v": [2, 1, 4]})
    (found,) = places.differences(a, b, "--key", "x,y")
    assert (json.loads(found["key"]), found["a"], found["b"]) == ({"x": None, "y": ""}, "3", "4")


def test_a_column_on_one_side_counts_only_if_it_holds_values(places, rowferry):
    a = places.saved({"id": [1], "Name ": ["x"], "note": pa.array([None], pa.string())})
    assert '"note"' in rowferry("diff", a, places.saved({"name": ["x"], "id": [1]})).stderr
    b = places.saved({"id": [1], "extra": [0]})
    found = [(row["difference"], row["column"]) for row in places.differences(a, b)]
    assert found == [("column_only_in_a", "Name "), ("column_only_in_b", "extra")]


def test_a_wide_table_is_matched_by_qualifier_and_row_key(places, rowferry, tmp_path):
    dump = places.copied("a.csv", "hbdump")
    for options in [(), ("--key", "id")]:
        assert "note:" not in rowferry("diff", "a.csv", dump, *options).stderr
        rowferry("diff", dump, "a.csv", *options)
    (tmp_path / "c.csv").write_text(A.replace("11,", "14,"))
    assert [row["key"] for row in places.differences(dump, "c.csv", "--key", "id")] == ["11", "14"]
    joined = places.copied("a.csv", "hbdump", "--key", "name")
    assert "row keys of B are not" in rowferry("diff", "a.csv", joined, "--key", "id,name").stderr


def test_each_side_has_its_own_options(rowferry, tmp_path):
    (tmp_path / "c.csv").write_text("9;Ada\n10;Bo\n")
    rowferry("copy", "b.csv", "a.csv", "two.xlsx", "--out-sheet", "Old", "--out-sheet", "New")
    rowferry("diff", "two.xlsx", "a.csv", "--sheet", "New")
    rowferry("diff", "two.xlsx", "two.xlsx", "--sheet", "New", "--b-option", "sheet=Old", status=1)
    own = ["no-header", "columns=A,B", "rename=A=id", "rename=B=name"]
    options = [word for entry in own for word in ["--b-option", entry]]
    rowferry("diff", "a.csv", "c.csv", "--columns", "id,name", "--limit", 2, *options)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["a.csv"], "two locations"),
        (["a.csv", "absent.csv"], "absent.csv"),
        (["-", "-"], "only one side"),
        (["a.csv", "b.csv", "--key", "ide"], 'did you mean "id"'),
        (["a.csv", "b.csv", "--sheet", "X"], "no meaning for comparing csv with csv"),
        (["a.csv", "b.csv", "--a-option", "sheet=X"], "no meaning for reading csv"),
        (["a.csv", "b.csv", "--b-option", "colums=id"], 'did you mean "columns"'),
        (["a.csv", "b.csv", "--b-option", "limit"], "needs a value"),
        (["a.csv", "b.csv", "--type", "name=int64"], "line 2"),
        (["a.csv", "b.csv", "--differences", "./b.csv", "--overwrite"], "one of the tables"),
        (["a.csv", "b.csv", "--overwrite"], "--differences"),
        (["a.csv", "b.csv", "--rejects", "r.jsonl"], "does not apply"),
    ],
)
def test_trouble_exits_with_2(rowferry, tmp_path, arguments, cause):
    assert cause in rowferry("diff", *arguments, status=2).stderr
    assert (tmp_path / "b.csv").read_text() == B


def test_a_closed_pipe_does_not_make_tables_equal(places, rowferry):
    a, b = places.saved(orders(5000)), places.saved(orders(0))
    arguments = ("diff", a, b, "--differences", "-", "--to", "csv")
    with rowferry.start(*arguments, stdout=subprocess.PIPE) as run:
        run.stdout.close()
    assert run.returncode == 1


@pytest.mark.parametrize("seed", range(3))
def test_counts_agree_with_a_model(places, seed):
    chance = random.Random(seed)
    words = [None, "", "\0", "\0\1", "a", "a\0", "b"]
    sides = [[(chance.randrange(-40, 40), chance.choice(words)) for _ in range(150)] for _ in "ab"]
    a, b = (places.saved({"k": [k for k, _ in rows], "v": [v for _, v in rows]}) for rows in sides)
    report = places.reported("diff", a, b, "--key", "k", status=1)

    equal = Counter(sides[0]) & Counter(sides[1])
    left = [Counter(key for key, _ in (Counter(rows) - equal).elements()) for rows in sides]
    changed = left[0] & left[1]
    assert (report["rows_equal"], report["rows_changed"]) == (equal.total(), changed.total())
    for name, own, other in [("a", left[0], sides[1]), ("b", left[1], sides[0])]:
        known = Counter(key in dict(other) for key in (own - changed).elements())
        assert report[name]["rows_only"] == known[False]
        assert report[name]["rows_repeated"] == known[True]


def test_rows_beyond_the_memory_go_to_the_temporary_folder(places, rowferry):
    table = orders(120_000)
    a, b = places.saved(table), places.saved(table.sort_by("city").slice(1))
    (found,) = places.differences(a, b, "--memory", "16MiB", "--key", "id")
    assert (found["difference"], found["key"]) == ("only_in_a", "0")
    failed = rowferry("diff", a, b, "--memory", "16MiB", "--temp-dir", "absent", status=2)
    assert "temporary file" in failed.stderr


def test_a_verdict_under_a_limit_says_so(rowferry):
    assert "equal within --limit" in rowferry("diff", "a.csv", "a.csv", "-n", "1").stderr


def test_names_match_whatever_their_spaces(rowferry, tmp_path):
    (tmp_path / "a.csv").write_text("Order  ID,n\n1,2\n")
    (tmp_path / "b.csv").write_text("order id,n\n1,2\n")
    assert "equal" in rowferry("diff", "a.csv", "b.csv").stderr
