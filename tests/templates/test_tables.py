"""A table or a named range of an xlsx template grows and shrinks with its data."""

import re
from datetime import date, datetime

import openpyxl
import pytest
import xlsxwriter

from tests.support.xlsx import MAIN, number, pack, row, text
from tests.support.xlsx import parts as bare_parts
from tests.templates import samples
from tests.templates.samples import changed_parts, parts, sales
from tests.workbook_writer import readers


@pytest.mark.parametrize(("old", "count"), [(3, 8), (3, 3), (3, 1), (1, 4)])
def test_all_that_refers_to_a_table_follows_it(fill, tmp_path, old, count):
    report = samples.report(tmp_path / "report.xlsx", samples.OLD[:old])
    out = fill(report, sales(count), "--out-table", "Sales")
    last = 3 + count
    rows = [[f"R{n}", n, n + 0.5, n * (n + 0.5)] for n in range(1, count + 1)]
    total = sum(row[3] for row in rows)
    values = readers.sheets(out)
    assert [row[:4] for row in values["Data"][3:]] == [
        *rows,
        ["Total", None, None, total],
        [None] * 4,
        ["Footer", None, None, None],
    ]
    assert values["Data"][3][5] == "beside"
    assert values["Summary"] == [[total], [count * (count + 1) / 2], [count + 0.5], [total]]

    book = openpyxl.load_workbook(out)
    data = book["Data"]
    assert data.tables["Sales"].ref == f"A3:D{last + 1}"
    assert data.tables["Sales"].autoFilter.ref == f"A3:D{last}"
    assert [str(merged) for merged in data.merged_cells] == [f"A{last + 3}:E{last + 3}"]
    assert data[f"A{last + 3}"].comment.text == "A remark"
    assert data.data_validations.dataValidation[0].sqref == f"B4:B{last}"
    assert [each.sqref for each in data.conditional_formatting] == [f"C4:C{last}"]
    assert book.defined_names["Counts"].attr_text == f"Data!$B$4:$B${last}"
    assert data[f"C{last}"].number_format == "#,##0.00"
    assert data[f"C{last}"].fill.fgColor.rgb == "FFFFFF00"
    assert data.row_dimensions[last].height == 22 or count == old
    assert f"<c:f>Data!$D$4:$D${last}</c:f>" in readers.part(out, "xl/charts/chart1.xml")
    assert f"<xdr:row>{last + 4}</xdr:row>" in readers.part(out, "xl/drawings/drawing1.xml")


def test_untouched_parts_keep_their_bytes(fill, report):
    out = fill(report, sales(3), "--out-table", "Sales")
    assert changed_parts(report, out) == {
        "xl/charts/chart1.xml",
        "xl/sharedStrings.xml",
        "xl/worksheets/sheet1.xml",
        "xl/worksheets/sheet2.xml",
    }


def test_no_rows_leave_an_empty_one(fill, report):
    data = readers.sheets(fill(report, sales(0)))["Data"]
    assert [row[:4] for row in data[3:5]] == [[None, None, None, 0], ["Total", None, None, 0]]


def test_a_copy_is_a_template_again(fill, report):
    fill(report, sales(50), name="first.xlsx")
    again = fill(report.with_name("first.xlsx"), sales(2), name="first.xlsx")
    assert readers.sheets(again) == readers.sheets(fill(report, sales(2)))


def test_columns_go_by_name_or_else_in_order(fill, report):
    out = fill(report, {"a": ["x"], "b": [2], "c": [4]})
    assert readers.sheets(out)["Data"][3][:4] == ["x", 2, 4, 8] and "in their order" in fill.said
    fill(report, {"count": [2]})
    assert 'the column "Price" of "Sales" is left empty' in fill.said
    fill(report, {"count": [2], "colour": ["red"]}, status=1)
    assert 'no column for "colour"' in fill.said and "--rename" in fill.said
    fill(report, sales(1), "--out-table", "Sale", status=2)
    assert 'did you mean "Sales"' in fill.said


def test_a_formula_column_knows_where_the_template_has_its_columns(fill, report):
    out = fill(report, sales(2), "--out-formula", "Amount=price/SUM([count])")
    assert openpyxl.load_workbook(out)["Data"]["D5"].value == "=C5/SUM($B$4:$B$5)"
    assert readers.sheets(out)["Data"][4][3] == 2.5 / 3


@pytest.fixture
def ledger(tmp_path):
    """Two named ranges, one above the other. Only the first includes its header."""
    with xlsxwriter.Workbook(tmp_path / "ledger.xlsx") as book:
        sheet = book.add_worksheet("My ledger")
        sheet.write_row("A1", ["day", "sum", "balance", "share"])
        sheet.write_row("A2", [None, 1, "=B2", "=B2/SUM($B$2:$B$3)"])
        sheet.write_row("A3", [None, 2, "=C2+B3", "=B3/SUM($B$2:$B$3)"])
        sheet.write_column("A5", ["old", "older", "=COUNTA(A5:A6)", "=B3"])
        book.define_name("Entries", "='My ledger'!$A$1:$D$3")
        book.define_name("Tags", "='My ledger'!$A$5:$A$6")
    return tmp_path / "ledger.xlsx"


def test_two_named_ranges_on_one_sheet(rowferry, source, ledger, tmp_path):
    entries = source({"day": [date(2024, 1, n) for n in (1, 2, 3)], "sum": [1, 3, 4]}, "entries")
    tags = source({"tag": ["a", "b", "c"]}, "tags")
    targets = ["--out-table", "Entries", "--out-table", "Tags"]
    rowferry("copy", entries, tags, "out.xlsx", "--out-template", ledger, *targets)
    rows = readers.rows(tmp_path / "out.xlsx")
    assert rows[1:4] == [
        [datetime(2024, 1, 1), 1, 1, 1 / 8],
        [datetime(2024, 1, 2), 3, 4, 3 / 8],
        [datetime(2024, 1, 3), 4, 8, 4 / 8],
    ]
    assert [row[0] for row in rows[4:]] == [None, "a", "b", "c", 3, 3]


def test_a_reference_to_a_row_that_goes_is_an_error(fill, ledger):
    out = fill(ledger, {"sum": [5]}, "--out-table", "Entries")
    assert [row[0] for row in readers.rows(out)[2:]] == [None, "old", "older", 2, "#REF!"]


def test_markup_of_other_programs(fill, tmp_path):
    """Prefixes, cells without addresses, a shared formula that starts in a row that goes, 1904."""
    shared = '<c r="{}"><f t="shared" si="0" {}</f><v>0</v></c>'
    rows = row(1, text("A1", "day")) + "<row><c><v>1</v></c></row>"
    rows += row(3, number("A3", 2), shared.format("B3", 'ref="B3:C4">$A$2+1'))
    rows += row(4, shared.format("C4", ">"))
    made = bare_parts(rows, settings='<workbookPr date1904="1"/>')
    made["xl/workbook.xml"] = made["xl/workbook.xml"].replace(
        "</sheets>",
        '</sheets><definedNames><definedName name="Days">Data!$A$1:$B$3</definedName>'
        "</definedNames>",
    )
    for name in ("xl/worksheets/sheet1.xml", "xl/styles.xml"):
        prefixed = re.sub(r"<(/?)(\w)", r"<\1x:\2", made[name])
        made[name] = prefixed.replace(f'xmlns="{MAIN}"', f'xmlns:x="{MAIN}"')
    out = fill(pack(tmp_path / "odd.xlsx", made), {"day": [date(1904, 1, 11)]}, "--out-table=Days")
    assert readers.with_calamine(out)["Data"] == [
        ["day", None, None],
        [datetime(1904, 1, 11), None, None],
        [None, None, None],
        [None, None, 11],
    ]


def test_a_pivot_table_is_refreshed_on_opening(fill, report):
    made = parts(report)
    name = "xl/pivotCache/pivotCacheDefinition1.xml"
    made[name] = (
        f'<pivotCacheDefinition xmlns="{MAIN}"><cacheSource type="worksheet">'
        '<worksheetSource ref="A3:D6" sheet="Data"/></cacheSource></pivotCacheDefinition>'
    )
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.pivotCacheDefinition+xml"
    made["[Content_Types].xml"] = made["[Content_Types].xml"].replace(
        b"</Types>", f'<Override PartName="/{name}" ContentType="{kind}"/></Types>'.encode()
    )
    cache = readers.part(fill(pack(report, made), sales(9)), name)
    assert 'ref="A3:D12"' in cache and 'refreshOnLoad="1"' in cache


def test_more_rows_than_memory_holds(fill, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "plain.xlsx") as book:
        book.add_worksheet().add_table("A1:A2", {"columns": [{"header": "text"}]})
    texts = [f"{n:x<200}" for n in range(60_000)]
    out = fill(tmp_path / "plain.xlsx", {"text": texts}, "--memory=16MiB")
    assert [row[0] for row in readers.with_calamine(out)["Sheet1"]] == ["text", *texts]
