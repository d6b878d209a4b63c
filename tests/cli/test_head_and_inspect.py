import json
import unicodedata
from datetime import date

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.cli.terminal import on_terminal, without_colour

ESCAPES = "\x1b]0;title\x07\x1b[2J\x9b1m\r\n\u202e"


@pytest.fixture
def save(tmp_path):
    def save(columns):
        pq.write_table(pa.table(columns), tmp_path / "t.parquet")
        return "t.parquet"

    return save


def cells_wide(line):
    return sum(
        0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) == "W" else 1
        for c in line
    )


def test_head_aligns_values_under_names_and_types(rowferry, save):
    source = save(
        {
            "name": ["山川文具", "e\u0301", None],
            "n": [1, None, 1234567],
            "day": [date(2025, 1, 6), None, None],
        }
    )
    assert rowferry("head", source).text.splitlines() == [
        "name            n  day",
        "string      int64  date",
        "────────  ───────  ──────────",
        "山川文具        1  2025-01-06",
        "e\u0301            null  null",
        "null      1234567  null",
    ]


def test_head_tells_null_from_text_that_looks_like_it(rowferry, save):
    source = save({"text": [None, "null", "", " x", '"null"']})
    assert rowferry("head", source).text.splitlines()[3:] == [
        "null",
        '"null"',
        '""',
        '" x"',
        '""null""',
    ]


@pytest.mark.parametrize(("options", "rows"), [([], 10), (["-n", 0], 0), (["-n", 2500], 2500)])
def test_head_shows_as_many_rows_as_asked(rowferry, save, options, rows):
    lines = rowferry("head", save({"n": range(3000)}), *options).text.splitlines()
    assert [int(line) for line in lines[3:]] == list(range(rows))


def test_head_cuts_nothing_in_a_pipe(rowferry, save):
    text = rowferry("head", save({"a": ["x" * 500, "y"], "b": [1, 2]})).text
    assert "x" * 500 in text
    assert len(text.splitlines()[-1]) < 100


@pytest.mark.parametrize("width", [30, 80, 120])
def test_head_fits_a_terminal_and_names_what_it_leaves_out(rowferry, save, width):
    source = save({"text": ["表" * 200], **{f"n{i}": [10**17 + i] for i in range(9)}})
    lines = without_colour(on_terminal(rowferry, "head", source, columns=width)).splitlines()
    assert max(map(cells_wide, lines)) <= width
    text, *numbers = lines[3].split()
    assert text.endswith("表…")
    assert numbers == [str(10**17 + i) for i in range(len(numbers))]
    assert f"{9 - len(numbers)} more columns: n{len(numbers)} (int64)," in " ".join(lines[4:])


def test_colour_is_for_terminals_that_want_it(rowferry, save):
    source = save({"a": [1]})
    assert "\x1b[1m" in on_terminal(rowferry, "head", source)
    assert "\x1b[1m" not in on_terminal(rowferry, "head", source, env={"NO_COLOR": "1"})
    assert "\x1b" not in on_terminal(rowferry, "head", source, env={"TERM": "dumb"})
    assert "\x1b" not in rowferry("head", source).text


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["head", "t.parquet"], 0),
        (["inspect", "t.parquet"], 0),
        (["inspect", "t.parquet", "--json"], 0),
        (["head", "t.parquet", "--type", "*=int64"], 1),
        (["head", f"title{ESCAPES}.csv"], 1),
        (["copy", "t.parquet", f"title{ESCAPES}.csv"], 0),
        (["head", f"--title{ESCAPES}"], 2),
    ],
)
def test_escapes_in_data_do_not_reach_the_terminal(rowferry, save, arguments, status):
    save({ESCAPES: [ESCAPES]})
    shown = on_terminal(rowferry, *arguments, columns=200, status=status, env={"TERM": "dumb"})
    assert "title" in shown
    assert not set(shown) & set("\x1b\x07\x9b\r\u202e")


def test_inspect_agrees_with_another_reader(rowferry, tmp_path):
    book = openpyxl.load_workbook(tmp_path / "orders.xlsx")
    names = [cell.value for cell in book.active[1]]
    facts = json.loads(rowferry("inspect", "orders.xlsx", "--json").stdout)
    assert facts["rows"] == book.active.max_row - 1
    assert [column["name"] for column in facts["columns"]] == names
    assert facts["columns"][1]["type"] == "date"

    lines = [line.split() for line in rowferry("inspect", "orders.xlsx").text.splitlines()]
    assert ["rows:", str(facts["rows"])] in lines
    assert ["amount", "float64"] in lines
    assert set(book.sheetnames) <= {word for line in lines for word in line}


def test_inspect_counts_the_rows_that_meet_a_condition(rowferry, save):
    outcome = rowferry("inspect", save({"n": range(100)}), "--json", "--where", "n < 7")
    assert json.loads(outcome.stdout)["rows"] == 7


def test_cells_agrees_with_another_reader(rowferry, tmp_path):
    sheet = openpyxl.load_workbook(tmp_path / "orders.xlsx")["Products"]
    lines = rowferry("cells", "orders.xlsx", "--sheet", "Products").stdout.splitlines()
    got = {cell["address"]: cell["value"] for cell in map(json.loads, lines)}
    assert got == {cell.coordinate: cell.value for row in sheet for cell in row}
