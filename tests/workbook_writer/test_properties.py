from datetime import datetime

import openpyxl
import pytest

from tests.workbook_writer import readers


def test_openpyxl_finds_the_properties(rowferry, source, tmp_path):
    settings = [
        "title=draft",
        "Title=Q3 <a=b> & Zoë",
        "author=Ada",
        "lastModifiedByUser=Bob",
        "created=2024-07-01 12:00",
        "custom.Cost centre=4711",
    ]
    options = [f"--out-property={setting}" for setting in settings]
    rowferry("copy", source({"a": [1]}), "out.xlsx", "--timezone", "Europe/Berlin", *options)
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    found = book.properties
    assert (found.title, found.creator, found.lastModifiedBy) == ("Q3 <a=b> & Zoë", "Ada", "Bob")
    assert found.created == datetime(2024, 7, 1, 10)
    assert [(p.name, p.value) for p in book.custom_doc_props] == [("Cost centre", "4711")]


def test_no_clock_and_no_author_unless_asked(rowferry, source, tmp_path):
    rowferry("copy", source({"a": [1]}), "out.xlsx")
    assert "<dc" not in readers.part(tmp_path / "out.xlsx", "docProps/core.xml")


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("title", "NAME=VALUE"),
        ("titel=x", 'did you mean "title"'),
        ("department=x", "custom.NAME"),
        ("custom.=x", "needs a name"),
        ("created=yesterday", "2024-01-31T08:30:00Z"),
        ("created=1500-01-01", "out of range"),
        ("page-count=-1", "0 or more"),
        ("title=\x01", "character"),
    ],
)
def test_a_wrong_property_is_explained(rowferry, source, book, setting, cause):
    said = rowferry("copy", source({"a": [1]}), book, "--out-property", setting, status=2).stderr
    assert cause in said
