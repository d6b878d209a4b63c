import json
import zipfile
from datetime import date, datetime, time, timedelta
from xml.etree import ElementTree

import pyarrow as pa
import pytest

from tests.markup_workbooks.fixtures import MEDIA_TYPE, cells_of, facts_of, inspected
from tests.workbook_writer import readers, samples


def save(folder, columns, name="in"):
    with pa.ipc.new_file(folder / f"{name}.arrow", pa.table(columns).schema) as writer:
        writer.write_table(pa.table(columns))
    return f"{name}.arrow"


def save_cells(folder, cells):
    (folder / "cells.jsonl").write_text("".join(f"{json.dumps(one)}\n" for one in cells))
    return "cells.jsonl"


def attributes(book, name, part="content.xml"):
    """Of that local name, from a part that has to be well formed."""
    root = ElementTree.fromstring(zipfile.ZipFile(book).read(part))
    return [v for node in root.iter() for k, v in node.attrib.items() if k.endswith(f"}}{name}")]


def sample_table():
    return samples.table().drop_columns("controls")


def expected_samples():
    wanted = samples.expected()
    del wanted["controls"]
    return wanted


@pytest.fixture
def book(tmp_path):
    return tmp_path / "out.ods"


def test_every_type_and_edge_value(rowferry, tmp_path, book):
    rowferry("copy", save(tmp_path, sample_table()), book)
    wanted = expected_samples()
    # calamine takes every duration for a time of day, or else leaves it as it is stored.
    wanted["duration"][:2] = ["PT36H00M01S", time(0, 0, 1, 500000)]
    samples.assert_columns(readers.with_calamine(book)["Sheet1"], wanted)


def test_a_table_comes_back_with_its_types(rowferry, tmp_path, book):
    columns = {
        "day": [date(1900, 1, 1), date(1900, 2, 28), None],
        "midnight": [datetime(2024, 1, 31), None, datetime(2024, 2, 1)],
        "time": [time(0), None, time(23, 59, 59, 999000)],
        "duration": [timedelta(hours=1), timedelta(0), None],
        "text": ["", " a\r\n\tb  c\n", "_x000D_"],
    }
    rowferry("copy", save(tmp_path, columns), book)
    assert rowferry.read(book).equals(pa.table(columns))
    assert attributes(book, "date-value")[::2] == ["1900-01-01", "1900-02-28"]
    assert readers.with_calamine(book)["Sheet1"][2][4] == columns["text"][1]


def test_the_package_starts_as_the_standard_says(rowferry, tmp_path, book):
    rowferry("copy", save(tmp_path, {"a": [1]}), book)
    assert book.read_bytes()[30:].startswith(f"mimetype{MEDIA_TYPE}".encode())
    package = zipfile.ZipFile(book)
    assert package.testzip() is None
    listed = attributes(book, "full-path", "META-INF/manifest.xml")
    assert {*listed, "mimetype", "META-INF/manifest.xml"} == {*package.namelist(), "/"}
    for part in listed[1:]:
        assert attributes(book, "version", part) == ["1.3"]


def test_a_control_character_is_refused_with_its_place(rowferry, tmp_path, book):
    """W5"""
    source = save(tmp_path, {"a": [1, 2], "b": ["fine", "a\x14b"]})
    outcome = rowferry("copy", source, book, status=1)
    assert 'row 2 (column "b")' in outcome.stderr
    assert "control character" in outcome.stderr
    assert not book.exists()
    rowferry("copy", source, book, "--rejects", "rejects.jsonl")
    assert readers.with_calamine(book)["Sheet1"] == [["a", "b"], [1, "fine"]]


@pytest.mark.parametrize("option", ["--out-password=secret", "--out-sign-key=key.pem"])
def test_encryption_and_signing_are_refused(rowferry, tmp_path, book, option):
    outcome = rowferry("copy", save(tmp_path, {"a": [1]}), book, option, status=2)
    assert "neither encrypts nor signs" in outcome.stderr
    assert not book.exists()


def test_sheets_tables_and_the_start_cell(rowferry, tmp_path, book):
    sources = save(tmp_path, {"a": [1, None, 3]}, "x"), save(tmp_path, {"b": ["y"]}, "y")
    names = ["--out-sheet=It's <1>", "--out-sheet=Two", "--out-table=First", "--out-table=Second"]
    rowferry("copy", *sources, book, *names, "--out-start-cell=C3")
    assert facts_of(rowferry, book, "value") == {
        "C3": "a",
        "C4": 1,
        "C6": 3,
        "Two!C3": "b",
        "Two!C4": "y",
    }
    assert list(readers.with_calamine(book)) == ["It's <1>", "Two"]
    assert attributes(book, "target-range-address") == [
        "'It''s <1>'.C3:'It''s <1>'.C6",
        "'Two'.C3:'Two'.C4",
    ]


def test_rows_past_the_limit_go_on_and_threads_change_no_byte(rowferry, tmp_path, book):
    """W1"""
    source = save(tmp_path, {"n": pa.array(range(60_000))})
    rowferry("copy", source, book, "--out-start-cell=A1000000", "--threads=4")
    rowferry("copy", source, "one.ods", "--out-start-cell=A1000000", "--threads=1")
    assert book.read_bytes() == (tmp_path / "one.ods").read_bytes()
    assert [one["name"] for one in inspected(rowferry, book)["sheets"]] == ["Sheet1", "Sheet1 (2)"]
    assert rowferry.read(book, "--all-sheets")["n"].to_pylist() == list(range(60_000))


FORMATS = [
    (-1234567.891, "#,##0.00 €", "-1,234,567.89 €"),
    (-5, "0.00;[Red](0.00)", "(5.00)"),
    (0, '0;-0;"none"', "none"),
    (150, '[>100]"many";0', "many"),
    (0.125, "0.0%", "12.5%"),
    (12345, "0.00E+00", "1.23E+04"),
    (1.5, "# ?/?", "1 1/2"),
    (12_500_000, '0.0,," M"', "12.5 M"),
    (123, "0000000", "0000123"),
    (date(2024, 9, 25), "dddd, d mmmm yyyy", "Wednesday, 25 September 2024"),
    (datetime(2024, 9, 25, 20, 8), "m/d/yy h:mm AM/PM", "9/25/24 8:08 PM"),
    (datetime(2024, 9, 25, 20, 8, 8, 888000), None, "2024-09-25 20:08:08.888"),
    (timedelta(hours=1000), None, "1000:00:00"),
    (-123_456_789_012_345, None, "-123456789012345"),
    (False, None, "FALSE"),
]


def write_formats(rowferry, folder, book):
    source = save(folder, {f"c{i}": [value] for i, (value, _, _) in enumerate(FORMATS)})
    codes = [f"--out-number-format=c{i}={code}" for i, (_, code, _) in enumerate(FORMATS) if code]
    rowferry("copy", source, book, *codes)


def test_number_formats(rowferry, tmp_path, book):
    write_formats(rowferry, tmp_path, book)
    shown = rowferry.read(book, "--display-text").to_pylist()[0].values()
    assert list(shown) == [text for _, _, text in FORMATS]
    assert attributes(book, "color") == ["#ff0000"]


def test_single_cells(rowferry, tmp_path, book):
    cells = [
        {"address": "C7", "type": "error", "value": "#N/A"},
        {"address": "A1", "type": "number", "value": "1.5", "comment": "two\n lines"},
        {"address": "B1", "comment": "alone"},
        {"address": "D1", "formula": "A1*2"},
        {"sheet": "Next", "address": "B2", "type": "text", "value": "=1+1"},
    ]
    rowferry("copy", save_cells(tmp_path, cells), book, "--out-cells")
    found = cells_of(rowferry, book)
    assert {at: (one["type"], one["value"], one.get("comment")) for at, one in found.items()} == {
        "A1": ("number", 1.5, "two\n lines"),
        "B1": ("empty", None, "alone"),
        "D1": ("number", 3, None),
        "C7": ("error", "#N/A", None),
        "Next!B2": ("text", "=1+1", None),
    }
    assert readers.with_calamine(book)["Sheet1"][0][0] == 1.5


def test_formulas_become_open_formula(rowferry, tmp_path, book):
    cases = {
        "SUM(A1:$B$2,C:C,3:4)+LOG10(1E+3)": "SUM([.A1:.$B$2];[.C:.C];[.3:.4])+LOG10(1E+3)",
        "'It''s'!A1+Jan:Dec!B2": "[$'It''s'.A1]+[$'Jan'.B2:$'Dec'.B2]",
        'IF(TRUE,"A1,[",{1,2;3,4})&#N/A': 'IF(TRUE();"A1,[";{1;2|3;4})&#N/A',
        "SUM((A1,B1),A1:B2 B2:C3)": "SUM(([.A1]~[.B1]);[.A1:.B2]![.B2:.C3])",
        "_xlfn.CONCAT(_xlfn.XOR(Rate))": "COM.MICROSOFT.CONCAT(XOR(Rate))",
    }
    cells = [{"address": f"Z{n}", "formula": one} for n, one in enumerate(cases, start=1)]
    rowferry("copy", save_cells(tmp_path, cells), book, "--out-cells")
    assert attributes(book, "formula") == [f"of:={one}" for one in cases.values()]
    source = save_cells(tmp_path, [{"address": "A1", "formula": "SUM(Orders[n])"}])
    assert "write xlsx" in rowferry("copy", source, "other.ods", "--out-cells", status=1).stderr


def test_properties(rowferry, tmp_path, book):
    given = ["author=Zoë <z>", "created=2024-01-31T08:30:00Z", "edit-time=90", "company=A & B"]
    rowferry("copy", save(tmp_path, {"a": [1]}), book, *(f"--out-property={one}" for one in given))
    meta = ElementTree.fromstring(zipfile.ZipFile(book).read("meta.xml"))[0]
    assert {node.tag.split("}")[1]: node.text for node in meta} == {
        "initial-creator": "Zoë <z>",
        "creation-date": "2024-01-31T08:30:00Z",
        "editing-duration": "PT90M",
        "user-defined": "A & B",
    }
