"""Tokens are turned back into the text that xlsx would store."""

import io
from struct import pack

import pytest
import xlwt

from bench.xlsb import record, row_header, wide
from tests.binary_workbooks import xls, xlsb

MOVES = 0xC000
ONE = b"\x1e\1\0"

TYPED = [
    "1+2*3-4/5^6",
    "(1+2)*-A1%",
    '"say ""größe"""&B2',
    "A1<>$B$2",
    "A$1<=$B2",
    "0.125+70000",
    "SUM(A1:B2)",
    "SUM(A1,$B$2:C3,4)",
    "IF(A1>=0,TRUE,FALSE)",
    "PI()*ROUND(A1,2)",
    "VLOOKUP(A1,Other!A1:C9,2,FALSE)",
    "'It''s here'!$A$1",
    "SUM(Main:Other!A1)",
    "IV65536",
]


def test_formulas_that_xlwt_compiled_come_back_as_typed(read):
    workbook, file = xlwt.Workbook(), io.BytesIO()
    sheet, *_ = map(workbook.add_sheet, ["Main", "Other", "It's here"])
    for row, text in enumerate(TYPED):
        sheet.write(row, 0, xlwt.Formula(text))
    workbook.save(file)
    assert list(read.cells(file.getvalue(), "formula").values()) == TYPED


def external_book(path, sheets, names=()):
    listed = pack("<H", len(sheets)) + xls.text(path) + b"".join(map(xls.text, sheets))
    return xls.record(0x1AE, listed) + external_names(names)


def external_names(names):
    return b"".join(xls.record(0x23, bytes(6) + xls.text(name, "B") + bytes(2)) for name in names)


XLS_SCOPE = (
    xls.links(
        *[(0, 0, 0), (1, -2, -2), (2, 0, 0), (3, 1, 1), (3, -2, -2), (0, -1, -1)],
        books=xls.record(0x1AE, pack("<HH", 1, 0x3A01))
        + external_names(["EDATE"])
        + external_book("\1a.xls", ["Sheet1"])
        + external_book("\1b.xls", ["Sheet1", "Q 3"], ["Rate"]),
    )
    + xls.defined_name("Total", ONE)
    + xls.defined_name("_xlfn.IFERROR", b"", flags=3)
    + xls.defined_name("\6", ONE, flags=0x20, tab=1)
)
ARRAY = pack("<BHBd", 1, 1, 1, 1.5) + b"\2" + xls.text("a") + pack("<BQBQ", 4, 1, 0x10, 0x2A)


@pytest.mark.parametrize(
    ("expected", "code", "extra"),
    [
        ("[1]Sheet1!A1", pack("<B3H", 0x3A, 2, 0, MOVES), b""),
        ("'[2]Q 3'!$A$1:$B$2", pack("<B5H", 0x3B, 3, 0, 1, 0, 1), b""),
        ("[2]!Rate", pack("<BHI", 0x39, 4, 1), b""),
        ("EDATE(1,1)", pack("<BHI", 0x39, 1, 1) + 2 * ONE + b"\x42\3\xff\0", b""),
        ("_xlfn.IFERROR(1,1)", pack("<BI", 0x23, 2) + 2 * ONE + b"\x42\3\xff\0", b""),
        ("Total+_xlnm.Print_Area", pack("<BIBIB", 0x43, 1, 0x43, 3, 3), b""),
        ("#REF!A1", pack("<B3H", 0x3A, 5, 0, MOVES), b""),
        ("Sheet1!#REF!", pack("<B3H", 0x3C, 0, 0, 0), b""),
        ("B:C", pack("<B4H", 0x25, 0, 65_535, 0x4001, 0x4002), b""),
        ("$2:$3", pack("<B4H", 0x25, 1, 2, 0, 255), b""),
        ("A1 B2", pack("<BHHBHHB", 0x24, 0, MOVES, 0x24, 1, MOVES | 1, 0x0F), b""),
        ("1 +  1", ONE + b"\x19\x40\0\2" + ONE + b"\x19\x40\0\1\3", b""),
        ('{1.5,"a";TRUE,#N/A}', b"\x60" + bytes(7), ARRAY),
        ("IF(1,,1)", ONE + b"\x16" + ONE + b"\x42\3\1\0", b""),
        ("CHOOSE(1,1)", ONE + pack("<BB3H", 0x19, 4, 1, 4, 7) + ONE + b"\x42\2\x64\0", b""),
        ("1E+100", pack("<Bd", 0x1F, 1e100), b""),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_xls_tokens(read, expected, code, extra):
    content = xls.book(xls.formula(0, 0, code, extra=extra), XLS_SCOPE)
    assert read.cells(content, "formula") == {"A1": expected}


def test_xls_shared_and_array_formulas_and_data_tables_are_expanded(read):
    left_and_up = pack("<BHHBHHB", 0x4C, 0xFFFF, MOVES | 0xFF, 0x4C, 0, 0, 3)
    area = pack("<B4H", 0x65, 0, 1, MOVES, MOVES)
    content = xls.book(
        xls.member(1, 1, (1, 1))
        + xls.record(0x4BC, pack("<HHBBxBH", 1, 2, 1, 2, 3, len(left_and_up)) + left_and_up)
        + xls.member(1, 2, (1, 1))
        + xls.member(1, 3, (1, 3))
        + xls.record(0x221, pack("<HHBB6xH", 1, 2, 3, 3, len(area)) + area)
        + xls.member(2, 1, (1, 1))
        + xls.member(2, 3, (1, 3))
        + xls.member(4, 1, (4, 1), token=2)
        + xls.record(0x236, pack("<HHBB5H", 4, 4, 1, 1, 0x0C, 0, 5, 1, 5))
    )
    assert read.cells(content, "formula") == {
        "B2": "A1+$A$1",
        "C2": "B1+$A$1",
        "D2": "A1:A2",
        "B3": "A2+$A$1",
        "D3": "A1:A2",
        "B5": "TABLE(F1,F2)",
    }


def test_a_shared_formula_reaches_into_later_pieces(read):
    rows = range(1, 40_000)
    above = pack("<BHH", 0x4C, 0xFFFF, MOVES)
    cells = [xls.member(row, 0, (1, 0)) for row in rows]
    cells[0] += xls.record(0x4BC, pack("<HHBBxBH", 1, rows[-1], 0, 0, 0, len(above)) + above)
    formulas = read.cells(xls.book(b"".join(cells)), "formula")
    assert formulas == {f"A{row + 1}": f"A{row}" for row in rows}


def test_biff5_tokens(read):
    def elsewhere(link, tab):
        return pack("<Bh8xhhHB", 0x3A, link, tab, tab, MOVES | 1, 2)

    linked = b"\1[a.xls]Rates"
    codes = [
        pack("<BHB", 0x24, 0x8000 | 4, 1) + b"\x17\1\xe9\x08",
        elsewhere(-1, 1),
        elsewhere(1, 0),
    ]
    cells = b"".join(xls.formula(0, column, code) for column, code in enumerate(codes))
    sheets = {b"Main": xls.record(0x17, xls.text(linked, "B")) + cells, b"Other": b""}
    content = xls.book(sheets, xls.record(0x42, pack("<H", 1252)), xls.BIFF5)
    assert list(read.cells(content, "formula").values()) == ['$B5&"é"', "Other!C2", "[1]Rates!C2"]


@pytest.mark.parametrize(
    "code",
    [b"\3", ONE + ONE, b"\x1f\0", b"\x41\xfe\x7f", b"\x43\x09\0\0\0", b"\1\x09\0\0\0", b"\x7f"],
    ids=["no operands", "left over", "cut", "function", "name", "group", "token"],
)
def test_a_damaged_formula_keeps_its_value_and_is_reported(read, code):
    content = xls.book(xls.formula(1, 1, code, pack("<d", 2.5)))
    assert read.cells(content, "formula") == {}
    assert "cannot be shown as text" in read.said
    assert "B2" in read.said
    assert read.table(content, "--no-header") == {"B": [2.5]}
    assert "warning" not in read.said


def test_deep_nesting_needs_no_stack(read):
    content = xls.book(xls.formula(0, 0, ONE + b"\x15" * 8000))
    assert read.cells(content, "formula") == {"A1": "(" * 8000 + "1" + ")" * 8000}


def table_part(name, area, columns, totals=0):
    head = pack("<9I28x", *area, 0, 7, 1, totals, 0) + pack("<i", -1) + wide(name)
    listed = (record(347, bytes(24) + pack("<i", -1) + wide(column)) for column in columns)
    return record(343, head) + b"".join(listed) + record(344)


def table_cells(flags, first=0, last=0):
    return pack("<BBHHIHH", 0x18, 0x19, 0, flags, 7, first, last)


XLSB_SCOPE = {
    "links": xlsb.links((0, 0, 0), (1, 1, 1), (1, -2, -2), books=record(355, wide("rId4")))
    + xlsb.defined_name("Total", ONE)
    + xlsb.defined_name("_xlfn.CONCAT", b"", flags=3),
    "related": {
        "externalLink": record(359, pack("<I", 2) + wide("Sheet1") + wide("Rates"))
        + record(577, wide("Rate")),
        "table": table_part("Sales", (0, 5, 2, 3), ["Net", "Item #"]),
    },
}
XLSB_ARRAY = pack("<IIBdBH", 2, 2, 0, 1.5, 1, 1) + b"a\0" + pack("<BBBI", 2, 1, 4, 0x2A)


@pytest.mark.parametrize(
    ("expected", "code", "extra"),
    [
        ("XFD1048576", pack("<BIH", 0x44, 1_048_575, MOVES | 16_383), b""),
        ("SUM($B:$C)", pack("<BIIHH", 0x25, 0, 1_048_575, 1, 2) + b"\x19\x10\0\0", b""),
        ("Sheet1!$A$1", pack("<BHIH", 0x3A, 0, 0, 0), b""),
        ("[1]Rates!A1", pack("<BHIH", 0x3A, 1, 0, MOVES), b""),
        ("[1]!Rate", pack("<BHI", 0x39, 2, 1), b""),
        ('IFERROR(Total,"é")', pack("<BIBHHBH", 0x43, 1, 0x17, 1, 0xE9, 0x41, 480), b""),
        ("_xlfn.CONCAT(1)", pack("<BI", 0x23, 2) + ONE + b"\x42\2\xff\0", b""),
        ('{1.5,"a";TRUE,#N/A}', b"\x60" + bytes(14), XLSB_ARRAY),
        ("Sales[Net]", table_cells(0x01), b""),
        ("Sales[#All]", table_cells(0x04), b""),
        ("Sales[[#This Row],[Item '#]]", table_cells(0x41, 1, 1), b""),
        ("Sales[[Net]:[Item '#]]", table_cells(0x02, 0, 1), b""),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_xlsb_tokens(read, expected, code, extra):
    content = xlsb.book(row_header(0) + xlsb.formula(0, code, extra), **XLSB_SCOPE)
    assert read.cells(content, "formula") == {"A1": expected}


def test_xlsb_shared_and_array_formulas_are_expanded(read):
    left_and_up = pack("<BiH", 0x4C, -1, 0xFFFF)
    area = pack("<BIIHH", 0x65, 0, 1, MOVES, MOVES)
    content = xlsb.book(
        row_header(1)
        + xlsb.member(1, (1, 1))
        + record(427, pack("<4I", 1, 2, 1, 2) + xlsb.tokens(left_and_up))
        + xlsb.member(3, (1, 3))
        + record(426, pack("<4Ix", 1, 2, 3, 3) + xlsb.tokens(area))
        + row_header(2)
        + xlsb.member(2, (1, 1))
        + xlsb.member(3, (1, 3))
    )
    assert read.cells(content, "formula") == {"B2": "A1", "D2": "A1:A2", "C3": "B2", "D3": "A1:A2"}
