"""Headless LibreOffice as the judge of the ods files that we write, and as a writer of input."""

from datetime import date, datetime, time, timedelta

import openpyxl
import pytest

from tests.markup_workbooks import test_ods_writer as written
from tests.markup_workbooks.fixtures import facts_of
from tests.workbook_writer import readers
from tests.workbook_writer.test_libreoffice import as_shown, convert

__all__ = ["convert"]

pytestmark = pytest.mark.slow


def test_every_type_and_edge_value(rowferry, tmp_path, convert):
    book = tmp_path / "out.ods"
    rowferry("copy", written.save(tmp_path, written.sample_table()), book)
    # Only its xls export has every bit of a double, but it damages the longest texts.
    header, *body = readers.with_calamine(convert(book, "xls"))["Sheet1"]
    found = dict(zip(header, map(list, zip(*body, strict=True)), strict=True))
    found["longest"] = [row["longest"] or None for row in as_shown(convert, book)]
    assert found == written.expected_samples()


def test_number_formats(rowferry, tmp_path, convert):
    written.write_formats(rowferry, tmp_path, tmp_path / "out.ods")
    shown = as_shown(convert, tmp_path / "out.ods")[0].values()
    assert list(shown) == [text for _, _, text in written.FORMATS]


def test_the_layout_survives(rowferry, tmp_path, convert):
    source = written.save(tmp_path, {"a": [1, 2], "b": [3, 4]})
    rowferry("copy", source, "out.ods", "--out-property", "title=Zoë")
    again = convert(tmp_path / "out.ods", "xlsx")
    look = readers.look(again)
    assert (look.bold, look.filter) == ({(0, 0), (0, 1)}, "A1:B3")
    assert "<dc:title>Zoë</dc:title>" in readers.part(again, "docProps/core.xml")


def test_comments_survive_and_formulas_are_calculated(rowferry, tmp_path, convert):
    formulas = ["A1*2", "SUM('It''s'!A:A,{1,2;3,4})", '_xlfn.CONCAT("a,",IF(TRUE,A1))']
    cells = [
        {"address": "A1", "type": "number", "value": "21", "comment": "東京"},
        *({"address": f"{at}1", "formula": one} for at, one in zip("BCD", formulas, strict=True)),
        {"sheet": "It's", "address": "A1", "type": "number", "value": "5"},
    ]
    rowferry("copy", written.save_cells(tmp_path, cells), "out.ods", "--out-cells")
    again = convert(tmp_path / "out.ods", "xlsx")
    assert readers.with_calamine(again)["Sheet1"] == [[21, 42, 15, "a,21"]]
    assert [text for text, _ in readers.look(again).comments.values()] == ["東京"]


@pytest.mark.parametrize("extension", ["ods", "fods", "html"])
def test_what_it_saves_is_read(rowferry, tmp_path, convert, extension):
    values = {
        "code": "00123",
        "lines": "a b\nc & é",
        "number": -1234.5,
        "truth": True,
        "day": date(2024, 1, 31),
        "moment": datetime(2024, 1, 31, 8, 30),
        "time": time(8, 30),
        "duration": timedelta(hours=36),
    }
    book = openpyxl.Workbook()
    book.active.append([*values, "twice"])
    book.active.append([*values.values(), "=SUM($C$2,C2:C3)"])
    book.active["A2"].comment = openpyxl.comments.Comment("check", "Ann")
    book.save(tmp_path / "in.xlsx")
    saved = convert(tmp_path / "in.xlsx", extension)
    assert rowferry.read(saved).to_pylist() == [values | {"twice": -2469}]
    assert facts_of(rowferry, saved, "comment") == {"A2": "check"}
    if extension != "html":
        assert facts_of(rowferry, saved, "formula")["I2"] == "SUM($C$2,C2:C3)"
