"""What LibreOffice shows of a filled template, and what the schemas say of it."""

import subprocess

import pytest

from tests.formula.books import write_cells
from tests.templates.samples import sales
from tests.workbook_writer.test_libreoffice import installed

pytestmark = pytest.mark.slow


def page_texts(convert, book):
    command = [installed("pdftotext", "poppler-utils"), convert(book, "pdf"), "-"]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.split("\f")


def test_the_chart_shows_the_new_rows(fill, report, convert):
    (chart,) = [
        p for p in page_texts(convert, fill(report, sales(8))) if "R1" in p and "Region" not in p
    ]
    assert {"R8", "68"} <= set(chart.split()) and "North" not in chart


def test_the_chart_of_an_xls_template_survives(fill, report, convert):
    columns = {"region": ["X1", "X2", "X3"], "count": [1, 2, 3], "price": [7, 8, 9]}
    # LibreOffice loses a table's formulas when it makes an xls file.
    columns["amount"] = [7, 16, 27]
    options = ["--out-sheet=Data", "--out-start-cell=A4", "--no-out-header"]
    out = fill(convert(report, "xls"), columns, *options)
    (chart,) = [p for p in page_texts(convert, out) if "X1" in p and "Region" not in p]
    assert {"X3", "27"} <= set(chart.split())


def test_the_schemas_hold(rowferry, fill, report, poi):
    grown = fill(report, sales(8), name="grown.xlsx")
    added = fill(grown, sales(2), "--out-sheet=More", "--out-table=Extra", name="added.xlsx")
    out = added.with_stem("linked")
    write_cells(rowferry, out, {"More": {"F1": "=[b.xlsx]S!A1"}}, "--out-template", added)
    faults = poi(out)["schema_faults"]
    assert {"/xl/worksheets/sheet4.xml", "/xl/tables/table2.xml"} <= set(faults)
    before = poi(report)["schema_faults"]
    assert {
        name: found for name, found in faults.items() if len(found) > len(before.get(name, []))
    } == {}
