"""Sheets, hidden rows, merged cells, names, tables and comments."""

import io
import json
from struct import pack

import pytest
import xlrd
import xlwt

from bench.xlsb import record, row_header, wide
from tests.binary_workbooks import xls, xlsb

GRID = [["region", "n"], ["North", 1], [None, 2], [None, 3], ["South", 4]]
HIDDEN_ROW = 2


def filled(row):
    return [(column, value) for column, value in enumerate(GRID[row]) if value is not None]


def xls_grid():
    return b"".join(
        (xls.label if isinstance(value, str) else xls.number)(row, column, value)
        for row in range(len(GRID))
        for column, value in filled(row)
    )


def xlsb_grid():
    return b"".join(
        row_header(row, hidden=row == HIDDEN_ROW)
        + b"".join(
            (xlsb.label if isinstance(value, str) else xlsb.number)(column, value)
            for column, value in filled(row)
        )
        for row in range(len(GRID))
    )


@pytest.fixture(params=["xls", "xlsb"])
def merged_and_hidden(request):
    if request.param == "xlsb":
        return xlsb.book({"s": xlsb.sheet(xlsb_grid(), record(176, pack("<4I", 1, 3, 0, 0)))})
    workbook, file = xlwt.Workbook(), io.BytesIO()
    sheet = workbook.add_sheet("s")
    sheet.merge(1, 3, 0, 0)
    sheet._cell_overwrite_ok = True
    for row in range(len(GRID)):
        for column, value in filled(row):
            sheet.write(row, column, value)
    sheet.row(HIDDEN_ROW).hidden = True
    workbook.save(file)
    return file.getvalue()


def test_hidden_rows_are_skipped_only_on_request_r11(read, merged_and_hidden):
    assert read.table(merged_and_hidden)["n"] == [1, 2, 3, 4]
    assert read.table(merged_and_hidden, "--skip-hidden-rows")["n"] == [1, 3, 4]


def test_merged_cells_are_filled_on_request_r14(read, merged_and_hidden):
    assert read.table(merged_and_hidden)["region"] == ["North", None, None, "South"]
    assert read.table(merged_and_hidden, "--fill-merged")["region"] == [*["North"] * 3, "South"]


@pytest.mark.parametrize("kind", ["xls", "xlsb"])
def test_hidden_rows_in_later_pieces(read, kind):
    rows = range(60_000)
    if kind == "xls":
        hidden = b"".join(xls.record(0x208, pack("<H10xI", row, 0x20)) for row in rows[::3])
        content = xls.book(hidden + b"".join(xls.number(row, 0, row) for row in rows))
    else:
        content = xlsb.book(
            b"".join(row_header(row, hidden=row % 3 == 0) + xlsb.number(0, row) for row in rows)
        )
    table = read.table(content, "--no-header", "--skip-hidden-rows")
    assert table == {"A": [row for row in rows if row % 3]}


def xls_with_names():
    area = pack("<B5H", 0x3B, 0, 0, 2, 1, 1)
    return xls.book(
        {"Chart": b"", "Secret": xls.number(0, 0, 1), "Deep": b"", "Größen": xls_grid()},
        xls.links((0, 3, 3))
        + xls.defined_name("Counts", area)
        + xls.defined_name("\6", area, flags=0x20, tab=4)
        + xls.defined_name("Unseen", area, flags=1)
        + xls.defined_name("Constant", b"\x1e\1\0"),
        options={"Chart": (0, 2), "Secret": (1, 0), "Deep": (2, 0)},
    )


def xlsb_with_names():
    area = pack("<BHIIHH", 0x3B, 0, 0, 2, 1, 1)
    return xlsb.book(
        {
            "Chart": None,
            "Secret": xlsb.sheet(row_header(0) + xlsb.number(0, 1)),
            "Deep": xlsb.sheet(b""),
            "Größen": xlsb.sheet(xlsb_grid()),
        },
        states={"Secret": 1, "Deep": 2},
        links=xlsb.links((0, 3, 3))
        + xlsb.defined_name("Counts", area)
        + xlsb.defined_name("Print_Area", area, flags=0x20, tab=3)
        + xlsb.defined_name("Unseen", area, flags=1)
        + xlsb.defined_name("Constant", b"\x1e\1\0"),
    )


@pytest.mark.parametrize(("kind", "make"), [("xls", xls_with_names), ("xlsb", xlsb_with_names)])
def test_sheets_and_names(read, kind, make):
    facts = read.inspect(make())
    assert facts["format"] == kind
    sheets = [(sheet["name"], sheet["hidden"]) for sheet in facts["sheets"]]
    assert sheets == [("Secret", True), ("Deep", True), ("Größen", False)]
    listed = json.dumps(facts)
    assert '"Print_Area"' in listed
    assert "Unseen" not in listed
    assert "Constant" not in listed
    assert read.table(make())["n"] == [1, 2, 3, 4]
    assert read.table(make(), "--table=Counts") == {"n": [1, 2]}


def test_an_xls_table_ends_above_its_totals_and_has_its_display_name(read):
    area = pack("<4H", 0, 4, 1, 1)
    head = pack("<HH", 0x872, 1) + area + pack("<H5xH6x", 5, 1) + area
    table = xls.record(0x872, head + pack("<4I48x", 0, 7, 1, 1) + xls.text("List1"))
    name = xls.record(0x877, pack("<H10xHI", 0x877, 2, 7) + xls.text("Counts") + xls.text(""))
    assert read.table(xls.book(xls_grid() + table + name), "--table=Counts") == {"n": [1, 2, 3]}


def test_an_xlsb_table_ends_above_its_totals(read):
    table = record(343, pack("<9I28xi", 0, 4, 1, 1, 0, 7, 1, 1, 0, -1) + wide("Counts"))
    content = xlsb.book(xlsb_grid(), related={"table": table})
    assert read.table(content, "--table=Counts") == {"n": [1, 2, 3]}


def xls_text_object(kind, number, *pieces):
    length = sum((len(piece) - 1) // (piece[0] + 1) for piece in pieces)
    return (
        xls.record(0x5D, pack("<4H14x4x", 0x15, 18, kind, number))
        + xls.record(0x1B6, pack("<10xHH4x", length, 16))
        + b"".join(xls.record(0x3C, piece) for piece in pieces)
        + xls.record(0x3C, pack("<H6xH6x", 0, length))
    )


def test_xls_comments_find_their_texts(read):
    def note(row, column, number):
        return xls.record(0x1C, pack("<4H", row, column, 0, number) + xls.text("Ada") + b"\0")

    content = xls.book(
        xls.number(0, 0, 1)
        + xls_text_object(6, 1, b"\0a text box")
        + xls_text_object(0x19, 2, b"\0caf\xe9\n", b"\1" + "東京".encode("utf-16-le"))
        + xls_text_object(0x19, 3, b"\0first")
        + note(0, 0, 3)
        + note(4, 2, 2),
        xls.styles(0),
    )
    assert read.cells(content, "comment") == {"A1": "first", "C5": "café\n東京"}
    notes = xlrd.open_workbook(file_contents=content, formatting_info=True)[0].cell_note_map
    assert {at: each.text for at, each in notes.items()} == {(0, 0): "first", (4, 2): "café\n東京"}


def test_a_biff5_comment_may_be_cut_inside_a_character(read):
    stored = "a東京".encode("cp932")
    notes = xls.record(0x1C, pack("<3H", 1, 1, 5) + stored[:2])
    notes += xls.record(0x1C, pack("<3H", 0xFFFF, 0, 3) + stored[2:])
    content = xls.book(notes, xls.record(0x42, pack("<H", 932)), xls.BIFF5)
    assert read.cells(content, "comment") == {"B2": "a東京"}


def test_xlsb_comments(read):
    comment = record(635, pack("<5I16x", 0, 4, 4, 2, 2)) + record(
        637, b"\1" + wide("café") + bytes(4)
    )
    content = xlsb.book(b"", related={"comments": comment + record(636)})
    assert read.cells(content, "comment") == {"C5": "café"}
