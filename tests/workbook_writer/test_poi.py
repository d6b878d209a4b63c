"""Apache POI as a reader, and as the keeper of the OOXML schemas."""

import json
import subprocess
import zipfile
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from tests.workbook_writer import samples
from tools.servers import maven

pytestmark = pytest.mark.slow

PROPERTIES = {
    "title": "Q3 <Zoë> & 東京",
    "subject": "Sales",
    "creator": "Ada",
    "keywords": "a, b",
    "description": "Two\nlines",
    "lastmodifiedbyuser": "Bob",
    "revision": "7",
    "created": "2024-01-31T08:30:00Z",
    "modified": "2024-02-01T20:00:01Z",
    "lastprinted": "1999-12-31T23:59:59Z",
    "category": "Reports",
    "contentstatus": "Final",
    "contenttype": "Report",
    "identifier": "R-17",
    "applicationname": "Billing",
    "template": "Monthly",
    "company": "Example",
    "manager": "Cy",
    "edittime": 90,
    "pagecount": 3,
    "wordcount": 40,
    "charcount": 500,
    "security": 2,
    "custom.Kostenstelle ü": "4711 €",
    "custom.b": "odd",
}
XLS_NAMES = {
    "creator": "author",
    "description": "comments",
    "lastmodifiedbyuser": "lastauthor",
    "revision": "revnumber",
    "created": "createdatetime",
    "modified": "lastsavedatetime",
}


def read_with_poi(*paths):
    program = Path(__file__).parent / "poi/ReadWithPoi.java"
    classpath = maven.pom_classpath(program.with_name("pom.xml"))
    command = [maven.java(), *maven.QUICK_START, "-Dfile.encoding=UTF-8", "-cp", classpath]
    done = subprocess.run([*command, program, *paths], stdout=subprocess.PIPE, check=True)
    # Its logging library may speak too.
    return [json.loads(line) for line in done.stdout.splitlines() if line.startswith(b"{")]


@pytest.fixture(scope="module")
def poi():
    return lambda path: read_with_poi(path)[0]


def assert_valid(facts, book):
    """POI checks the other parts, which are those of the package, as it opens the file."""
    if book.suffix == ".xlsx":
        names = {f"/{name}" for name in zipfile.ZipFile(book).namelist() if name.endswith(".xml")}
        names -= {"/[Content_Types].xml", "/docProps/core.xml"}
        # The schemas forget xml:space, which Excel writes too and needs for outer spaces.
        faults = {
            name: [fault for fault in found if "allowed): space@" not in fault]
            for name, found in facts["schema_faults"].items()
        }
        assert faults == {name: [] for name in names}


def grid(cells):
    rows = [[None] * (1 + max(cell[1] for cell in cells)) for _ in range(cells[-1][0] + 1)]
    for row, column, value, code, moment in cells:
        if not moment:
            rows[row][column] = value
        elif code.startswith("[h]"):
            rows[row][column] = timedelta(milliseconds=round(value * 86_400_000))
        else:
            parsed = datetime.fromisoformat(moment)
            rows[row][column] = parsed if "y" in code else parsed.time()
    return rows


@pytest.mark.parametrize("options", [[], ["--out-table", "Samples", "--no-out-cell-addresses"]])
def test_every_type_and_edge_value(rowferry, source, book, poi, options):
    is_xls = book.suffix == ".xls"
    rowferry("copy", source(samples.table()), book, *options[: 2 if is_xls else 3])
    facts = poi(book)
    (sheet,) = facts["sheets"]
    samples.assert_columns(grid(sheet["cells"]), samples.expected())
    assert sheet["shapes"] == (len(samples.expected()) if is_xls else 0), "the filter's buttons"
    assert_valid(facts, book)


def test_every_property(rowferry, source, book, poi):
    names = XLS_NAMES if book.suffix == ".xls" else {}
    options = [f"--out-property={names.get(key, key)}={value}" for key, value in PROPERTIES.items()]
    rowferry("copy", source({"a": [1]}), book, *options)
    facts, wanted = poi(book), dict(PROPERTIES)
    if book.suffix == ".xls":
        wanted["custom.identifier"] = wanted.pop("identifier")
    assert facts["properties"] == wanted
    assert_valid(facts, book)


def test_comments_with_their_sizes_and_formulas(rowferry, source, book, poi):
    formula = "SUM(1,2)"
    corner = "XFD1048576" if book.suffix == ".xlsx" else "IV65536"
    many = [f"A{row}" for row in range(1, 1101)]
    cells = {
        "sheet": ["many"] * len(many) + ["few"] * 2,
        "address": [*many, "B2", corner],
        "formula": [None] * len(many) + [formula, None],
        "comment": [*many, "Zoë\n<東京>", "x" * 20_000],
        "comment_author": [None] * len(many) + ["Ada", "Bob"],
        "comment_width": [None] * len(many) + [5, 1],
        "comment_height": [None] * len(many) + [7, 3],
    }
    rowferry("copy", source(cells), book, "--out-cells")
    facts = poi(book)
    first, second = facts["sheets"]
    assert first["comments"] == {address: [address, "rowferry", 2, 4] for address in many}
    assert second["comments"] == {
        "B2": ["Zoë\n<東京>", "Ada", 5, 7],
        corner: ["x" * 20_000, "Bob", 1, 3],
    }
    assert second["formulas"] == {"B2": formula} and second["cells"][0][2] == 1 + 2
    assert_valid(facts, book)


def test_the_schemas_catch_a_fault(rowferry, source, tmp_path, poi):
    rowferry("copy", source({"a": [1]}), "good.xlsx")
    with (
        zipfile.ZipFile(tmp_path / "good.xlsx") as good,
        zipfile.ZipFile(tmp_path / "bad.xlsx", "w") as bad,
    ):
        for name in good.namelist():
            bad.writestr(name, good.read(name).replace(b"<sheetData>", b"<cols/><sheetData>"))
    assert poi(tmp_path / "bad.xlsx")["schema_faults"]["/xl/worksheets/sheet1.xml"]
