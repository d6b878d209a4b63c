"""What refers to a resized table keeps its meaning, and the old rows leave nothing behind."""

import re

import openpyxl
import pytest
import xlsxwriter
import xlwt

from tests.templates.samples import parts
from tests.workbook_writer import readers


@pytest.fixture
def sales(tmp_path):
    """The table Sales in Data has its rows from 2 on, and totals. `add` puts in the rest."""

    def make(add=None, share=None, rows=3):
        with xlsxwriter.Workbook(tmp_path / "sales.xlsx") as book:
            data = book.add_worksheet("Data")
            columns = [
                {"header": "name", "total_string": "Total"},
                {"header": "n", "total_function": "sum"},
                *([{"header": "share"}] if share else []),
            ]
            old = [[f"secret{n}", n] for n in range(1, rows + 1)]
            settings = {"name": "Sales", "columns": columns, "data": old, "total_row": True}
            data.add_table(0, 0, rows + 1, len(columns) - 1, settings)
            for row in range(2, rows + 2) if share else []:
                data.write_formula(f"C{row}", share.format(r=row, last=rows + 1, total=rows + 2))
            if add:
                add(book, data)
        return tmp_path / "sales.xlsx"

    return make


def new(count):
    return {"name": [f"new{n}" for n in range(count)], "n": list(range(1, count + 1))}


@pytest.mark.parametrize("share", ["=B{r}/B{total}", "=B{r}/SUM(B2:B{last})"])
@pytest.mark.parametrize(("old", "count"), [(3, 6), (3, 2), (3, 1), (2, 4), (1, 4)])
def test_a_calculated_column_keeps_reading_the_whole(fill, sales, share, old, count):
    rows = readers.rows(fill(sales(share=share, rows=old), new(count)))
    numbers = new(count)["n"]
    assert [row[2] for row in rows[1:-1]] == pytest.approx([n / sum(numbers) for n in numbers])


@pytest.mark.parametrize(
    ("formula", "wanted"),
    [("=B{r}*F1", [10, 20, 30, 40, 50]), ("=SUM(B2:B{r})", [1, 3, 6, 10, 15])],
)
def test_a_row_that_all_formulas_share_is_not_copied_down(fill, sales, formula, wanted):
    template = sales(lambda _, data: data.write("F1", 10), share=formula)
    assert [row[2] for row in readers.rows(fill(template, new(5)))[1:-1]] == wanted


def test_a_sheet_without_formulas_follows(fill, sales):
    def add(book, _):
        form = book.add_worksheet("Form")
        form.data_validation("A1", {"validate": "list", "source": "=Data!$A$2:$A$4"})
        rule = {"type": "formula", "criteria": "=B1>Data!$B$5", "format": book.add_format()}
        form.conditional_format("B1", rule)
        form.add_sparkline("C1", {"range": "Data!B2:B4"})
        form.write_url("D1", "internal:Data!A5")
        book.add_worksheet("Other").data_validation("A2:A4", {"validate": "list", "source": [1]})

    template = sales(add)
    out = fill(template, new(6))
    form = readers.part(out, "xl/worksheets/sheet2.xml")
    for wanted in (">Data!$A$2:$A$7<", "Data!$B$8<", ">Data!B2:B7<", 'location="Data!A8"'):
        assert wanted in form
    assert parts(out)["xl/worksheets/sheet3.xml"] == parts(template)["xl/worksheets/sheet3.xml"]


@pytest.mark.parametrize("options", [[], ["--out-start-cell=A3", "--no-out-header"]])
def test_nothing_keeps_replaced_text(fill, sales, options):
    def add(book, data):
        other = book.add_worksheet("Other")
        other.write_column("A1", ["secret1", "kept", 5])
        for sheet, cells in ((data, "Data!$B$2:$B$4"), (other, "Other!$A$3:$A$3")):
            chart = book.add_chart({"type": "column"})
            chart.add_series({"values": cells, "categories": cells.replace("B", "A")})
            sheet.insert_chart("H1", chart)

    template = sales(add)
    assert b"secret2" in parts(template)["xl/charts/chart1.xml"]
    out = fill(template, new(2 if options else 3), *options)
    assert not [name for name, part in parts(out).items() if re.search(b"secret[23]", part)]
    assert b"numCache" not in parts(out)["xl/charts/chart1.xml"]
    assert parts(out)["xl/charts/chart2.xml"] == parts(template)["xl/charts/chart2.xml"]
    assert readers.sheets(out)["Other"] == [["secret1"], ["kept"], [5]]


@pytest.mark.parametrize("suffix", ["xlsx", "xls"])
def test_replaced_text_goes_from_a_long_table_of_strings(fill, tmp_path, suffix):
    """Its strings lie across records of xls, and across the pieces in which xlsx is read."""
    path = tmp_path / f"long.{suffix}"
    book = xlwt.Workbook() if suffix == "xls" else xlsxwriter.Workbook(path)
    add_sheet = book.add_sheet if suffix == "xls" else book.add_worksheet
    data, other = add_sheet("Data"), add_sheet("Other")
    kept = [f"{'kept' if n % 2 else 'κept'}{n}" * 20 for n in range(2000)]
    for row, text in enumerate(kept):
        data.write(row, 0, f"{'secret' if row % 3 else 'secretΩ'}{row}" * 20)
        other.write(row, 0, text)
    book.save(path) if suffix == "xls" else book.close()
    out = fill(path, {"name": ["new"]}, "--out-sheet=Data")
    assert readers.sheets(out) == {"Data": [["name"], ["new"]], "Other": [[t] for t in kept]}
    stored = out.read_bytes() if suffix == "xls" else b"".join(parts(out).values())
    assert b"secret" not in stored.replace(b"\0", b"")


def test_a_running_total_beside_the_table_ends_in_its_own_row(fill, sales):
    def add(_, data):
        data.write_column("D2", [f"=SUM($B$2:B{row})" for row in (2, 3, 4)])
        data.write_column("E3", ["=SUM(B2:B3)", "=SUM(B3:B4)"])
        data.write("F4", "=SUM(B2:B4)")

    rows = readers.rows(fill(sales(add), new(6)))
    assert [row[3:] for row in rows[1:4]] == [[1, None, None], [3, 3, None], [6, 5, 21]]


@pytest.mark.parametrize("count", [1, 9])
@pytest.mark.parametrize(
    ("formula", "wanted"), [('=VLOOKUP("y",A7:C8,3,FALSE)', 40), ("=SUM(7:8)", 100)]
)
def test_a_range_wider_than_the_table_moves_whole(fill, sales, formula, wanted, count):
    def add(_, data):
        data.write_row("A7", ["x", 10, 20])
        data.write_row("A8", ["y", 30, 40])
        data.write("F1", formula)

    assert readers.rows(fill(sales(add), new(count)))[0][5] == wanted


def test_a_range_that_is_torn_is_named(fill, sales):
    rule = {"validate": "list", "source": "=$A$7:$D$7"}
    fill(sales(lambda _, data: data.data_validation("F1", rule)), new(5))
    assert "only some cells of A7:D7" in fill.said


def test_a_name_for_one_cell_stays_one(fill, sales):
    def add(book, _):
        book.define_name("First", "=Data!$B$2")
        book.define_name("Every", "=Data!$B$2:$B$2")

    names = openpyxl.load_workbook(fill(sales(add, rows=1), new(4))).defined_names
    assert (names["First"].attr_text, names["Every"].attr_text) == ("Data!$B$2", "Data!$B$2:$B$5")


@pytest.mark.parametrize("count", [2, 9])
@pytest.mark.parametrize("cells", [[], ["A7"], ["A7", "F7"]])
def test_a_hidden_row_below_stays_hidden(fill, sales, cells, count):
    def add(_, data):
        data.set_row(6, options={"hidden": True})
        for cell in cells:
            data.write(cell, "hidden")

    sheet = openpyxl.load_workbook(fill(sales(add), new(count))).active
    hidden = {number for number, row in sheet.row_dimensions.items() if row.hidden}
    assert hidden == {4 + count} | ({7} if "F7" in cells and count == 2 else set())
    assert ("are shown" in fill.said) == ("F7" in cells and count == 9)


def test_a_start_cell_does_not_overwrite_totals(fill, sales):
    fill(sales(), new(4), "--out-start-cell=A3", "--no-out-header", status=1)
    assert "cell A5" in fill.said and 'totals row of the table "Sales"' in fill.said


@pytest.mark.parametrize(("count", "breaks"), [(6, [1, 3, 9]), (1, [1, 4])])
def test_page_breaks_and_links_follow(fill, sales, count, breaks):
    def add(_, data):
        data.set_h_pagebreaks([1, 3, 6])
        data.write_url("F1", "internal:A7")
        data.write_url("G1", "external:other.xlsx#Data!A7")

    sheet = openpyxl.load_workbook(fill(sales(add), new(count))).active
    assert [each.id for each in sheet.row_breaks.brk] == breaks
    assert sheet["F1"].hyperlink.location == f"A{4 + count}"
    assert sheet["G1"].hyperlink.location == "Data!A7"
