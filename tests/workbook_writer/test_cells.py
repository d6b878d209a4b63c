import json
import random
import re
from datetime import date, datetime, time, timedelta

import openpyxl
import pytest
from openpyxl.utils import get_column_letter

from tests.workbook_writer import readers

# The type and value as the cells command prints them, and what a reader should find.
VALUES = [
    ("number", 1.5, 1.5),
    ("number", 403578123456789, 403578123456789),
    ("number", 1e300, 1e300),
    ("text", "007", "007"),
    ("text", " =1+1\n", " =1+1\n"),
    ("text", "2024-01-31", "2024-01-31"),
    ("text", "", ""),
    ("bool", False, False),
    ("error", "#N/A", "#N/A"),
    ("empty", None, None),
    ("datetime", "2024-01-31T00:00:00", datetime(2024, 1, 31)),
    ("datetime", "2024-01-31T08:30:00.250", datetime(2024, 1, 31, 8, 30, 0, 250000)),
    ("datetime", "1815-06-18T11:00:00", "1815-06-18T11:00:00"),
    ("time", "08:30:00", time(8, 30)),
    ("duration", 129600.5, timedelta(hours=36, milliseconds=500)),
]


@pytest.fixture
def write(rowferry, tmp_path):
    def run(cells, book, *options, **keywords):
        (tmp_path / "cells.jsonl").write_text("".join(json.dumps(cell) + "\n" for cell in cells))
        return rowferry("copy", "cells.jsonl", book, "--out-cells", *options, **keywords).stderr

    return run


def number(address, value=1, **more):
    return {"address": address, "type": "number", "value": value, **more}


def every_type():
    return [
        {"sheet": "Q3", "address": f"A{row}", "type": kind, "value": value, "text": "ignored"}
        for row, (kind, value, _) in enumerate(VALUES, start=1)
    ]


def test_every_type_in_any_order(write, book):
    write(every_type()[::-1], book)
    assert readers.sheets(book) == {"Q3": [[wanted] for _, _, wanted in VALUES]}
    look = readers.look(book)
    assert [look.formats[row, 0] for row in (1, 10, 11, 13, 14)] == [
        "0",
        "yyyy-mm-dd",
        "yyyy-mm-dd hh:mm:ss.000",
        "hh:mm:ss",
        "[h]:mm:ss.000",
    ]
    assert look.widths[0] > len("2024-01-31 08:30:00.250")


@pytest.mark.parametrize(("kind", "value", "wanted"), VALUES)
def test_a_column_of_values_may_have_any_type(write, book, kind, value, wanted):
    write([{"sheet": "2024", "address": "A1", "type": kind, "value": value}], book)
    assert readers.sheets(book) == {"2024": [[wanted]]}


def test_cells_from_a_typed_source(rowferry, source, book):
    cells = {"Address": ["$b$1"], "Type": ["Date"], "Value": [date(2024, 1, 31)]}
    rowferry("copy", source(cells), book, "--out-cells", "--out-sheet", "Days")
    assert readers.sheets(book) == {"Days": [[None, datetime(2024, 1, 31)]]}


def test_what_the_cells_command_prints_is_written_back(rowferry, write, book, tmp_path):
    write(every_type(), "first.xlsx")
    printed = rowferry("cells", "first.xlsx").stdout
    rowferry("copy", "-", book, "--out-cells", stdin=printed)
    assert readers.sheets(book) == {"Q3": [[wanted] for _, _, wanted in VALUES]}


def test_sheets_keep_the_order_of_their_first_cells(write, book):
    write(
        [number("A1", 1, sheet="z"), number("B1", 2, sheet="a"), number("B1", 3, sheet="z")], book
    )
    assert list(readers.sheets(book).items()) == [("z", [[1, 3]]), ("a", [[None, 2]])]


def test_no_cells_make_one_empty_sheet(write, book):
    write([], book)
    assert readers.sheets(book) == {"Sheet1": []}


def test_more_cells_than_memory_holds_in_any_order(rowferry, source, book):
    grid = [[f"{r}:{c}" * (c % 3) + "." for c in range(20)] for r in range(3000)]
    cells = [
        (f"{get_column_letter(c + 1)}{r + 1}", text)
        for r, row in enumerate(grid)
        for c, text in enumerate(row)
    ]
    random.Random(7).shuffle(cells)

    def copy(cells, **keywords):
        addresses, texts = zip(*cells, strict=True)
        path = source({"address": addresses, "type": ["text"] * len(cells), "value": texts})
        return rowferry("copy", path, book, "--out-cells", "--memory", "16MiB", **keywords).stderr

    assert "by rows 1 and 60001" in copy([*cells, cells[0]], status=1)
    copy(cells)
    assert readers.with_calamine(book) == {"Sheet1": grid}


def test_a_cell_given_twice_is_an_error(write, book):
    cells = [number("B2", sheet="Q3"), number("B2", sheet="Q4"), number("$B$2", sheet="Q3")]
    assert re.search(r'sheet "Q3", cell B2.*twice, by rows 1 and 3', write(cells, book, status=1))
    assert not book.exists()


def test_formulas_with_and_without_a_result(write, tmp_path):
    book = tmp_path / "out.xlsx"
    cells = [
        number("A1", 3, formula="=1+2"),
        {"address": "B1", "formula": "IF(A1<4,\"(\",'it''s'!A1)&T[a'](]"},
        {"address": "C1", "type": "text", "value": "a<", "formula": '"a"&"<"'},
        {"address": "D1", "type": "bool", "value": True, "formula": "A1>1"},
        {"address": "E1", "type": "error", "value": "#DIV/0!", "formula": "1/0"},
    ]
    write(cells, book)
    (formulas,) = openpyxl.load_workbook(book).active.values
    assert list(formulas) == ["=" + cell["formula"].lstrip("=") for cell in cells]
    assert readers.rows(book) == [[3, None, "a<", True, "#DIV/0!"]]
    assert 'fullCalcOnLoad="1"' in readers.part(book, "xl/workbook.xml")


def test_comments(write, book):
    long = "é東😀" * 3000
    cells = [
        number("A1", comment=" Check <this>\n", comment_author="Zoë", sheet="a"),
        {"address": "C4", "comment": long, "sheet": "a"},
        *(number(f"A{row + 1}", comment=str(row), sheet="b") for row in range(1100)),
    ]
    write(cells, book)
    assert readers.look(book).comments == {
        (0, 0): (" Check <this>\n", "Zoë"),
        (3, 2): (long, "rowferry"),
    }
    assert readers.look(book, 1).comments == {
        (row, 0): (str(row), "rowferry") for row in range(1100)
    }


def test_more_comments_than_memory_holds_name_the_memory_they_need(write, book):
    cells = [number(f"A{row}", comment="c") for row in range(1, 3000)]
    said = write(cells, book, "--memory", "16MiB", status=1)
    write(cells, book, "--memory", re.search(r"pass --memory (\d+MiB)", said)[1])


@pytest.mark.parametrize(
    ("cell", "column", "cause"),
    [
        (number("A0"), "address", "not the address"),
        (number("XFE1"), "address", "not the address"),
        (number("A2", "n/a"), "value", "not a number"),
        (number("A2", type="numbr"), "value", 'did you mean "number"'),
        (number("A2", type=None), "value", "no type"),
        (number("A2", "#OOPS", type="error"), "value", "not an error value"),
        (number("A2", "soon", type="datetime"), "value", '"soon" is not a'),
        (number("A2", "x" * 32768, type="text"), "value", "32,767"),
        (number("A2", sheet="a/b"), "sheet", "the sheet name"),
        (number("A2", sheet="SHEET1"), "sheet", "letter case"),
        (number("A2", formula="SUM(A1"), "formula", "cannot be read"),
        (number("A2", comment="c", comment_width=0), "comment_width", "from 1 to 255"),
        (number("A2", comment="c", comment_author="a" * 55), "comment_author", "54 characters"),
    ],
)
def test_a_bad_cell_is_named_or_set_aside(write, tmp_path, cell, column, cause):
    book = tmp_path / "out.xlsx"
    said = write([number("A1"), cell], book, status=1)
    assert re.search(rf'line 2.*"{column}"', said)
    assert cause in said
    write([number("A1"), cell], book, "--rejects", "bad.jsonl")
    assert readers.sheets(book) == {"Sheet1": [[1]]}


def test_xls_ends_at_iv65536(write):
    assert "A1 to IV65536" in write([number("IW1")], "out.xls", status=1)
    assert "A1 to IV65536" in write([number("A65537")], "out.xls", status=1)


def test_wrong_calls(write):
    assert '"address"' in write([{"id": 1}], "out.xlsx", status=2)
    assert "--out-table" in write([number("A1")], "out.xlsx", "--out-table", "T", status=2)
    assert 'did you mean "comment"' in write([number("A1", coment="c")], "out.xlsx")


def test_text_that_looks_like_a_date_keeps_its_spelling(rowferry, tmp_path):
    (tmp_path / "cells.jsonl").write_text(
        '{"address":"A1","type":"text","value":"2024-01-31 08:00"}'
    )
    assert "warning" not in rowferry("copy", "cells.jsonl", "out.xlsx", "--out-cells").stderr
    assert readers.with_calamine(tmp_path / "out.xlsx")["Sheet1"] == [["2024-01-31 08:00"]]
