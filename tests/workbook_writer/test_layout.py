import re
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import openpyxl
import pyarrow as pa
import pytest

from tests.workbook_writer import readers

ORDERS = {"id": [1, 2], "customer": ["Ada", "A customer with a rather long name"]}
ORDER_ROWS = [["id", "customer"], [1, "Ada"], [2, "A customer with a rather long name"]]


def test_the_header_is_bold_frozen_and_filtered(rowferry, source, book):
    rowferry("copy", source(ORDERS), book)
    look = readers.look(book)
    assert readers.sheets(book) == {"Sheet1": ORDER_ROWS}
    assert (look.bold, look.frozen_rows, look.filter) == ({(0, 0), (0, 1)}, 1, "A1:B3")
    assert 34 < look.widths[1] < 45


def test_plain_output_only_makes_room_for_numbers(rowferry, source, book):
    rowferry("copy", source(ORDERS | {"on": [date(2024, 1, 31)] * 2}), book, "--out-plain")
    look = readers.look(book)
    assert (look.bold, look.frozen_rows, look.filter) == (set(), 0, None)
    assert list(look.widths) == [2]


def test_without_a_header(rowferry, source, book):
    rowferry("copy", source(ORDERS), book, "--no-out-header")
    look = readers.look(book)
    assert readers.rows(book) == ORDER_ROWS[1:]
    assert (look.bold, look.frozen_rows, look.filter) == (set(), 0, None)


def test_start_cell_and_sheet_name(rowferry, source, book):
    rowferry("copy", source(ORDERS), book, "--out-start-cell", "c3", "--out-sheet", "Q3 <&> it's")
    look = readers.look(book)
    shifted = [[None] * 4] * 2 + [[None, None, *row] for row in ORDER_ROWS]
    assert readers.sheets(book) == readers.with_calamine(book) == {"Q3 <&> it's": shifted}
    assert (look.frozen_rows, look.filter, list(look.widths)) == (3, "C3:D5", [3])


def test_each_type_has_a_fitting_format(rowferry, source, book):
    cases = [
        (1.5, "General"),
        (123, "General"),
        (123_456_789_012, "0"),
        (Decimal("1.500"), "0.000"),
        (date(2024, 1, 31), "yyyy-mm-dd"),
        (datetime(2024, 1, 31), "yyyy-mm-dd hh:mm:ss"),
        (datetime(2024, 1, 31, microsecond=5000), "yyyy-mm-dd hh:mm:ss.000"),
        (time(8), "hh:mm:ss"),
        (timedelta(days=2), "[h]:mm:ss"),
    ]
    rowferry("copy", source({f"c{i}": [value] for i, (value, _) in enumerate(cases)}), book)
    formats = readers.look(book).formats
    assert [formats[1, i] for i in range(len(cases))] == [code for _, code in cases]


def test_widths_and_formats_fit_the_last_row_too(rowferry, source, book):
    def late(usual, last):
        return [usual] * 12_000 + [last]

    columns = {
        "n": late(1, -123_456_789_012_345),
        "t": late(datetime(2024, 1, 1), datetime(2024, 1, 1, microsecond=1000)),
        "d": late(timedelta(0), timedelta(hours=1_000_000)),
        "s": late("a", "b" * 500),
    }
    rowferry("copy", source(columns, batch_rows=1000), book)
    look = readers.look(book)
    shown = ["-123456789012345", "2024-01-01 00:00:00.001", "1000000:00:00", "b" * 60]
    for column, text in enumerate(shown):
        assert len(text) < look.widths[column] <= len(text) + 3
    assert look.formats[1, 1] == "yyyy-mm-dd hh:mm:ss.000"


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (-1234567.891, "#,##0.00", "-1,234,567.89"),
        (-1234567.891, '#,##0.00 "€ & co";[Red](#,##0.000)', "1,234,567.89 € & co"),
        (123456.5, "[>=100]0.0%;0", "12345650.0%"),
        (7, "000000000000", "000000000007"),
        (date(2024, 9, 25), "dddd, d mmmm yyyy", "Wednesday, 25 September 2024"),
    ],
)
def test_a_number_format_is_applied_and_has_room(rowferry, source, book, value, code, shown):
    rowferry("copy", source({"a": [1], "V": [value]}), book, "--out-number-format", f"v={code}")
    look = readers.look(book)
    assert (look.formats[1, 0], look.formats[1, 1]) == ("General", code)
    assert len(shown) < look.widths[1] <= len(shown) + 8


def test_an_excel_table(rowferry, source, tmp_path):
    rowferry("copy", source(ORDERS), "out.xlsx", "--out-table", "Orders", "--out-start-cell", "B2")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    table = sheet.tables["Orders"]
    assert (table.ref, table.autoFilter.ref, table.column_names) == ("B2:C4", "B2:C4", list(ORDERS))
    assert sheet.auto_filter.ref is None, "a second filter on a table makes Excel repair the file"


def test_an_excel_table_without_a_header(rowferry, source, tmp_path):
    rowferry("copy", source(ORDERS), "out.xlsx", "--out-table", "Orders", "--no-out-header")
    table = openpyxl.load_workbook(tmp_path / "out.xlsx").active.tables["Orders"]
    assert (table.ref, table.headerRowCount, table.autoFilter) == ("A1:B2", 0, None)


def test_in_xls_a_table_is_a_named_range_with_a_filter(rowferry, source, tmp_path):
    said = rowferry("copy", source(ORDERS), "out.xls", "--out-table", "Orders").stderr
    (name,) = readers.open_xls(tmp_path / "out.xls").name_map["orders"]
    assert readers.range_of(name) == readers.look(tmp_path / "out.xls").filter == "A1:B3"
    assert "named range" in said


def test_a_table_without_rows_keeps_its_header(rowferry, source, book):
    rowferry("copy", source(pa.table(ORDERS).slice(0, 0)), book, "--out-table", "Orders")
    assert readers.rows(book) == ORDER_ROWS[:1]
    if book.suffix == ".xlsx":
        assert openpyxl.load_workbook(book).active.tables["Orders"].ref == "A1:B2"


def test_sources_go_to_the_sheets_that_are_named(rowferry, source, book):
    paths = [source(ORDERS, "orders"), source({"rate": [0.5]}, "rates")]
    names = ["--out-sheet", "Orders", "--out-sheet", "Rates"]
    rowferry("copy", *paths, book, *names, "--out-number-format", "rate=0%", "--out-table", "Data")
    assert readers.sheets(book) == {"Orders": ORDER_ROWS, "Rates": [["rate"], [0.5]]}
    assert readers.look(book, 1).formats[1, 0] == "0%"
    if book.suffix == ".xlsx":
        assert [list(sheet.tables) for sheet in openpyxl.load_workbook(book)] == [
            ["Data"],
            ["Data_2"],
        ]


def test_one_sheet_name_joins_the_sources(rowferry, source, book):
    rowferry("copy", source({"a": [1]}, "x"), source({"a": [2]}, "y"), book, "--out-sheet", "All")
    assert readers.sheets(book) == {"All": [["a"], [1], [2]]}


def test_sheets_named_after_sources_are_valid_and_distinct(rowferry, source, book):
    names = ["Ärger", "ärger", "a:b", "History", "n" * 40, "n" * 41]
    paths = [source({"a": [i]}, name) for i, name in enumerate(names)]
    said = rowferry("copy", *paths, book, "--out-sheet-per-source").stderr
    titles = ["Ärger", "ärger (2)", "a_b", "History_", "n" * 31, "n" * 27 + " (2)"]
    assert readers.sheets(book) == {title: [["a"], [i]] for i, title in enumerate(titles)}
    assert '"a:b" goes to the sheet "a_b"' in said


@pytest.mark.parametrize(("sources", "names"), [(3, 2), (2, 3)])
def test_sheet_names_must_match_the_sources(rowferry, source, book, sources, names):
    paths = [source(ORDERS, f"in{i}") for i in range(sources)]
    said = rowferry("copy", *paths, book, *(f"--out-sheet=S{i}" for i in range(names)), status=2)
    assert "once for each source" in said.stderr
    assert not book.exists()


@pytest.mark.parametrize(
    ("name", "room", "extra"),
    [("a.xls", 65_535, 0), ("a.xls", 65_535, 1), ("a.xlsx", 1_048_575, 1)],
)
def test_rows_continue_on_a_new_sheet(rowferry, source, tmp_path, name, room, extra):
    book = tmp_path / name
    said = rowferry("copy", source({"n": np.arange(room + extra)}), book).stderr
    sheets = readers.with_calamine(book)
    assert [cell for (cell,) in sheets.pop("Sheet1")] == ["n", *range(room)]
    assert sheets == ({"Sheet1 (2)": [["n"], [room]]} if extra else {})
    assert ("continues on further sheets" in said) == bool(extra)


def test_every_further_sheet_has_the_layout(rowferry, source, tmp_path):
    options = ["--out-start-cell", "A65534", "--out-sheet", "Data"]
    rowferry("copy", source({"n": range(5)}), "out.xls", *options)
    path = tmp_path / "out.xls"
    assert {name: rows[65533:] for name, rows in readers.sheets(path).items()} == {
        "Data": [["n"], [0], [1]],
        "Data (2)": [["n"], [2], [3]],
        "Data (3)": [["n"], [4]],
    }
    look = readers.look(path, 2)
    assert (look.filter, look.bold, look.frozen_rows) == ("A65534:A65535", {(65533, 0)}, 0)


def test_the_last_column_is_usable_and_the_next_is_named(rowferry, source, book):
    room = 256 if book.suffix == ".xls" else 16_384
    table = pa.table({f"c{i}": [datetime(2024, 1, 1, 8)] for i in range(room + 1)})
    said = rowferry("copy", source(table), book, status=1).stderr
    assert re.search(rf'"c{room}".*room for {room:,} columns', said)
    assert not book.exists()
    table = table.remove_column(room)
    rowferry("copy", source(table), book)
    assert readers.rows(book) == [table.column_names, [datetime(2024, 1, 1, 8)] * room]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--out-sheet", "a/b"], 'such as "a_b"'),
        (["--out-sheet", "x" * 32], "longer than 31"),
        (["--out-sheet", "'a"], "apostrophe"),
        (["--out-sheet", "history"], "reserved"),
        (["--out-sheet", "É", "--out-sheet", "é"], "twice"),
        (["--out-sheet", "a", "--out-sheet-per-source"], "only one"),
        (["--out-table", "my table"], "does not accept"),
        (["--out-table", "Q3"], "address of a cell"),
        (["--out-table", "R1C1"], "address of a cell"),
        (["--out-start-cell", "7"], "not a cell"),
        (["--out-start-cell", "A1048576"], "not a cell"),
        (["--out-number-format", "0.00"], "NAME=CODE"),
        (["--out-number-format", "custmer=0"], 'did you mean "customer"'),
        (["--out-number-format", 'id=0 "m'], "does not close"),
    ],
)
def test_a_wrong_option_is_explained(rowferry, source, book, options, cause):
    assert cause in rowferry("copy", source(ORDERS), book, *options, status=2).stderr
    assert not book.exists()


def test_an_excel_table_needs_distinct_column_names(rowferry, source):
    path = source({"id": [1], "ID": [2]})
    assert "--rename" in rowferry("copy", path, "out.xlsx", "--out-table", "T", status=1).stderr
