"""The values of xls cells, however they are stored."""

import datetime
import io
import random
from struct import pack

import pytest
import xlrd
import xlwt

from tests.binary_workbooks import xls
from tests.binary_workbooks.xls import BIFF5, book, cell, label, number, record, shared


def by_xlrd(content):
    return xlrd.open_workbook(file_contents=content, logfile=io.StringIO())[0]


def saved(workbook):
    file = io.BytesIO()
    workbook.save(file)
    return file.getvalue()


@pytest.fixture(scope="module")
def orders():
    """Several pieces of records, and 2.6 MB of strings in both widths."""
    draw = random.Random(7)
    rows = range(20_000)
    columns = {
        "id": [row - 500 for row in rows],
        "cents": [draw.randrange(-(10**6), 10**6) / 100 for _ in rows],
        "ratio": [draw.random() if row % 7 else None for row in rows],
        "paid": [row % 3 == 0 for row in rows],
        "day": [datetime.date(2000, 1, 1) + datetime.timedelta(row) for row in rows],
        "note": [f"{row} " + draw.choice(["plain", "größe", "東京"]) * (row % 40) for row in rows],
    }
    workbook = xlwt.Workbook()
    sheet = workbook.add_sheet("orders")
    plain, day = xlwt.XFStyle(), xlwt.easyxf(num_format_str="yyyy-mm-dd")
    for column, (name, values) in enumerate(columns.items()):
        for row, value in enumerate([name, *values]):
            sheet.write(row, column, value, day if name == "day" else plain)
    return saved(workbook), columns


@pytest.mark.parametrize("options", [["--threads=1"], ["--threads=4"], ["--memory=16MiB"]])
def test_a_table_from_xlwt_is_read_exactly(read, orders, options):
    content, columns = orders
    assert read.table(content, *options) == columns


def test_it_is_read_from_a_pipe(rowferry, orders):
    assert rowferry.read("-", stdin=orders[0]).to_pydict() == orders[1]


def test_strings_beyond_the_memory_budget_are_read(read):
    workbook = xlwt.Workbook()
    sheet = workbook.add_sheet("long")
    texts = [f"{row:04}" + "é" * 4000 for row in range(2500)]
    for row, value in enumerate(["text", *texts]):
        sheet.write(row, 0, value)
    assert read.table(saved(workbook), "--memory=16MiB") == {"text": texts}


RK_NUMBERS = {
    -5 << 2 | 2: -5,
    -2022270 << 2 | 3: -20222.7,
    0x3FF80000: 1.5,
    0x405EC001: 1.23,
}


def test_rk_numbers_in_all_four_forms(read):
    packed = [pack("<I", rk & 0xFFFFFFFF) for rk in RK_NUMBERS]
    content = book(
        b"".join(cell(0x27E, 0, column, rk) for column, rk in enumerate(packed))
        + record(0xBD, pack("<HH", 1, 0) + b"".join(bytes(2) + rk for rk in packed) + b"\3\0"),
        xls.styles(0),
    )
    assert by_xlrd(content).row_values(1) == list(RK_NUMBERS.values())
    assert list(read.values(content).values()) == 2 * list(RK_NUMBERS.values())


def strings(count, first, *continued):
    rest = b"".join(record(0x3C, piece) for piece in continued)
    return record(0xFC, pack("<II", count, count) + first) + rest


def utf16(text):
    return text.encode("utf-16-le", "surrogatepass")


LAST = b"\4\0\0last"


@pytest.mark.parametrize(
    ("pieces", "expected"),
    [
        pytest.param([b"\4\0\0ab", b"\0cd" + LAST], "abcd", id="R18 same width"),
        pytest.param([b"\4\0\0a\xe9", b"\1" + utf16("東京") + LAST], "aé東京", id="R18 wider"),
        pytest.param([b"\4\0\1" + utf16("東京"), b"\0ab" + LAST], "東京ab", id="R18 narrower"),
        pytest.param([b"\2\0\0", b"\0ab" + LAST], "ab", id="after the header"),
        pytest.param([b"\2\0\0ab", LAST], "ab", id="between strings"),
        pytest.param([b"\2\0\x08\2\0ab" + bytes(4), bytes(4) + LAST], "ab", id="in the runs"),
        pytest.param([b"\2\0\4\6\0\0\0abxyz", b"xyz" + LAST], "ab", id="R7 in the phonetics"),
    ],
)
def test_a_shared_string_may_be_cut_by_a_continue_record(read, pieces, expected):
    content = book(shared(0, 0, 0) + shared(0, 1, 1), xls.styles(0) + strings(2, *pieces))
    assert by_xlrd(content).row_values(0) == [expected, "last"]
    assert read.values(content) == {"A1": expected, "B1": "last"}


def test_a_surrogate_pair_is_joined_across_records_and_half_of_one_is_replaced(read):
    table = strings(2, b"\2\0\1" + utf16("\ud83d"), b"\1" + utf16("\ude00") + xls.text("a\ud83d"))
    content = book(shared(0, 0, 0) + shared(0, 1, 1), table)
    assert read.values(content) == {"A1": "😀", "B1": "a\ufffd"}


@pytest.mark.parametrize("count", [0, 0xFFFFFFFF])
def test_the_declared_count_of_strings_is_only_a_hint(read, count):
    assert read.values(book(shared(0, 0, 0), strings(count, LAST))) == {"A1": "last"}


def result(kind, value=0):
    return pack("<BxB3xH", kind, value, 0xFFFF)


def test_stored_results_of_formulas_r20(read):
    code = b"\x44\0\0\0\xc0"
    content = book(
        label(0, 0, "abc")
        + xls.formula(0, 1, code, xls.TEXT_RESULT)
        + record(0x207, xls.text("abc"))
        + xls.formula(0, 2, code, pack("<d", 2.5))
        + xls.formula(0, 3, code, result(1, 1))
        + xls.formula(0, 4, b"\1\0\0\4\0", xls.TEXT_RESULT)
        + record(0x4BC, pack("<HHBBxBH", 0, 0, 4, 4, 1, len(code)) + code)
        + record(0x207, b"\4\0\0ab")
        + record(0x3C, b"\1" + utf16("東京"))
        + xls.formula(0, 5, code, result(3)),
        xls.styles(0),
    )
    expected = ["abc", "abc", 2.5, True, "ab東京", ""]
    assert by_xlrd(content).row_values(0) == expected
    assert list(read.values(content).values()) == expected


def test_errors_and_missing_results_are_reported_and_never_zero(read):
    content = book(
        label(0, 0, "n")
        + number(1, 0, 1)
        + cell(0x205, 2, 0, b"\x2a\1")
        + xls.formula(3, 0, b"\x1e\1\0", result(2, 7))
        + xls.formula(4, 0, b"\x1e\1\0", xls.TEXT_RESULT)
        + number(5, 0, float("inf"))
    )
    assert list(read.values(content).values()) == ["n", 1, "#N/A", "#DIV/0!", 1, "#NUM!"]
    assert read.table(content) == {"n": [1, None, None, 1, None]}
    assert "A3" in read.said


def test_a_sheet_that_was_saved_uncalculated_is_pointed_out(read):
    read.values(book(record(0x5E, bytes(2)) + xls.formula(0, 0, b"\x1e\1\0")))
    assert "may be out of date" in read.said


@pytest.mark.parametrize(
    ("setting", "format_id", "serial", "expected"),
    [
        pytest.param(b"", 55, 45292, "2024-01-01T00:00:00", id="T9 Japanese format"),
        pytest.param(record(0x22, b"\1\0"), 14, 43830, "2024-01-01T00:00:00", id="R13 1904"),
        pytest.param(record(0x41E, b"\xa4\0" + xls.text('0.0" days"')), 164, 2.5, 2.5, id="T8"),
        pytest.param(record(0x41E, b"\x0e\0" + xls.text("0.0")), 14, 2.5, 2.5, id="redefined"),
    ],
)
def test_the_format_says_what_is_a_date(read, setting, format_id, serial, expected):
    content = book(number(0, 0, serial, style=1), setting + xls.styles(0, format_id))
    assert read.values(content) == {"A1": expected}


def test_padded_numbers_keep_their_zeros_as_display_text_t4(read):
    formats = record(0x41E, b"\xa4\0" + xls.text("0000000")) + xls.styles(0, 164)
    content = book(label(0, 0, "id") + number(1, 0, 123, style=1), formats)
    assert read.table(content) == {"id": [123]}
    assert read.table(content, "--display-text") == {"id": ["0000123"]}


def old_book(stored, code_page=None):
    declared = record(0x42, pack("<H", code_page)) if code_page else b""
    return book({stored: label(0, 0, stored)}, declared + xls.styles(0, version=BIFF5), BIFF5)


@pytest.mark.parametrize(
    ("code_page", "codec", "text"),
    [
        (1253, "cp1253", "Καλημέρα"),
        (1251, "cp1251", "Привет"),
        (1252, "cp1252", "€ größe"),
        (850, "cp850", "größe"),
        (932, "cp932", "表示ｶﾅ"),
        (936, "gbk", "北京"),
        (949, "cp949", "서울"),
        (950, "cp950", "臺北"),
        (10000, "mac_roman", "größe"),
        (32768, "mac_roman", "größe"),
    ],
)
def test_biff5_follows_its_code_page_r19(read, code_page, codec, text):
    content = old_book(text.encode(codec), code_page)
    assert by_xlrd(content).cell_value(0, 0) == text
    assert read.values(content) == read.cells(content, "sheet") == {"A1": text}
    assert read.said == ""


def test_without_a_code_page_the_guess_is_said_and_can_be_corrected_r19(read):
    content = old_book("Привет".encode("cp1251"))
    assert read.values(content) == {"A1": "Ïðèâåò"}
    assert "pass --encoding" in read.said
    assert read.table(content, "--no-header", "--encoding=windows-1251") == {"A": ["Привет"]}
    assert "warning" not in read.said
    assert read.values(old_book(b"plain")) == {"A1": "plain"}
    assert read.said == ""


def test_a_wrong_code_page_can_be_overruled(read):
    content = old_book("Привет".encode("cp1251"), 1252)
    assert read.values(content, "--encoding=windows-1251") == {"A1": "Привет"}
    assert "says that it is in windows-1252" in read.said


def test_bytes_outside_the_code_page_are_reported(read):
    assert read.values(old_book(b"a\x81", 932)) == {"A1": "a\ufffd"}
    assert "not valid" in read.said


def test_the_bare_sheet_of_a_web_exporter(read):
    cells = label(0, 0, b"name") + label(1, 0, b"Ada") + label(0, 1, b"n") + number(1, 1, 2.5)
    content = pack("<6H", 0x809, 8, 0, 0x10, 0, 0) + cells + record(0x0A)
    assert read.table(content) == {"name": ["Ada"], "n": [2.5]}


def test_biff2(read):
    def old(kind, column, rest, format_index=0):
        return record(kind, pack("<HHxBx", 0, column, format_index) + rest)

    content = (
        record(9, pack("<HH", 2, 0x10))
        + record(0x1E, b"\7General")
        + record(0x1E, b"\6d.m.yy")
        + old(2, 0, pack("<H", 40_000))
        + old(3, 1, pack("<d", 45292), format_index=1)
        + old(4, 2, b"\2ab")
        + old(5, 3, b"\1\0")
        + record(0x0A)
    )
    assert by_xlrd(content).row_values(0) == [40_000, 45292, "ab", True]
    assert list(read.values(content).values()) == [40_000, "2024-01-01T00:00:00", "ab", True]


@pytest.mark.parametrize(
    ("bof", "format_record", "style_kind"),
    [(0x209, record(0x1E, b"\6d.m.yy"), 0x243), (0x409, record(0x41E, b"\0\0\6d.m.yy"), 0x443)],
    ids=["BIFF3", "BIFF4"],
)
def test_formats_are_numbered_by_their_order_before_biff5(read, bof, format_record, style_kind):
    head = record(bof, pack("<3H", 0, 0x10, 0)) + format_record + record(style_kind, bytes(12))
    assert read.values(head + number(0, 0, 45292) + record(0x0A)) == {"A1": "2024-01-01T00:00:00"}


@pytest.mark.parametrize("order", ["by column", "backwards", "shuffled"])
def test_cells_may_be_stored_in_any_order(read, order):
    rows = range(30_000)
    cells = [number(row, 0, row + 0.5) for row in rows]
    cells += [record(0xBD, pack("<3HIHIH", row, 1, 0, row << 2 | 2, 0, 6, 2)) for row in rows]
    cells += [label(row, 3, f"t{row}") for row in rows]
    if order == "backwards":
        cells.reverse()
    if order == "shuffled":
        random.Random(3).shuffle(cells)
    assert read.table(book(b"".join(cells)), "--no-header", "--memory=16MiB") == {
        "A": [row + 0.5 for row in rows],
        "B": list(rows),
        "C": [1] * len(rows),
        "D": [f"t{row}" for row in rows],
    }


def test_the_last_value_of_a_cell_counts_and_the_loss_is_said(read):
    content = book(number(1, 1, 1) + number(1, 1, 2), xls.styles(0))
    assert read.values(content) == {"B2": by_xlrd(content).cell_value(1, 1)} == {"B2": 2}
    assert "cell B2: this cell, and perhaps others, is stored twice" in read.said


def test_the_cells_of_an_embedded_chart_are_not_the_sheet_s(read):
    chart = xls.substream(0x20, number(0, 0, 99) + number(5, 0, 99))
    assert read.values(book(number(0, 0, 1) + chart + number(0, 1, 2))) == {"A1": 1, "B1": 2}


def test_dimensions_are_ignored_and_distant_cells_are_cheap_r1_r12(read):
    dimensions = record(0x200, pack("<IIHHH", 0, 1, 0, 1, 0))
    content = book(dimensions + number(0, 0, 1) + number(65_535, 255, 2))
    assert read.values(content) == {"A1": 1, "IV65536": 2}
