"""A table that is exported, edited in another program, and loaded back."""

import struct
import time

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.hbase.site import content_of
from tests.workbook_writer.test_libreoffice import convert  # noqa: F401

SYNC = ["--out-delete-rows", "--out-delete-values"]
TYPES = [
    *("--type", "f:amount=float64", "--type", "f:count=int32", "--binary", "f:count"),
    *("--type", "f:at=timestamptz", "--type", "f:ratio=float64", "--binary", "f:ratio"),
    *("--timezone", "Asia/Tokyo"),
]


def row(number):
    return {
        "f:amount": f"{number}0.50",
        "f:at": "2024-01-31T08:30:00.123456+01:00",
        "f:blob": bytes([255, number]),
        "f:count": number.to_bytes(4),
        "f:empty": "",
        "f:name": f"line\r\n00{number}",
        "f:ratio": struct.pack(">d", 0.1 + 0.2),
    }


START = {"a": row(1), "b": row(2), "c": row(3)}


@pytest.fixture
def filled(table):
    table.put(content_of(START))
    return table


@pytest.fixture
def book(rowferry, filled, tmp_path):
    rowferry("copy", filled.url, "edit.xlsx", *TYPES)
    return tmp_path / "edit.xlsx"


def edit(path, changes=(), deleted=(), added=()):
    """With openpyxl, which keeps custom properties as Excel does."""
    workbook = openpyxl.load_workbook(path)
    sheet = workbook.active
    names = [cell.value for cell in sheet[1]]
    keys = [cell.value for cell in sheet["A"]]
    for (key, name), value in dict(changes).items():
        sheet.cell(keys.index(key) + 1, names.index(name) + 1).value = value
    for values in added:
        sheet.append([values.get(name) for name in names])
    for key in sorted(deleted, reverse=True):
        sheet.delete_rows(keys.index(key) + 1)
    workbook.save(path)


@pytest.mark.parametrize("file", ["e.xlsx", "e.xls", "e.ods", "e.parquet", "e.arrow"])
def test_an_unedited_export_changes_nothing(rowferry, filled, file):
    before = filled.java.scan(filled.name, versions=3)
    rowferry("copy", filled.url, file, *TYPES)
    said = rowferry("copy", file, filled.url, *SYNC, "--verify").stderr
    assert "0 rows added, 0 deleted; in other rows 0 cells added, 0 updated, 0 deleted" in said
    assert filled.java.scan(filled.name, versions=3) == before


@pytest.mark.slow
@pytest.mark.parametrize("to", ["xlsx", "xls", "ods"])
def test_the_record_outlasts_libreoffice(rowferry, filled, book, convert, to):  # noqa: F811
    saved = convert(book, to)
    filled.put(content_of({"new": {"f:name": "theirs"}}))
    rowferry("copy", saved, filled.url, *SYNC)
    assert filled.content() == content_of(START | {"new": {"f:name": "theirs"}})


def test_edits_keep_the_encodings_of_their_columns(rowferry, filled, book):
    changes = {
        ("a", "f:amount"): "unknown",
        ("a", "f:count"): 7,
        ("a", "f:blob"): "AAE=",
        ("b", "f:name"): None,
    }
    edit(book, changes, deleted=["c"], added=[{"key": "d", "f:count": 9, "f:amount": 2.5}])
    rowferry("copy", book, filled.url, *SYNC, "--verify")
    assert filled.content() == content_of(
        {
            "a": row(1) | {"f:amount": "unknown", "f:count": (7).to_bytes(4), "f:blob": b"\0\1"},
            "b": {name: value for name, value in row(2).items() if name != "f:name"},
            "d": {"f:count": (9).to_bytes(4), "f:amount": "2.5"},
        }
    )


@pytest.mark.parametrize(("name", "value"), [("f:count", 1.5), ("f:blob", "plain text")])
def test_an_edit_that_has_no_such_encoding_is_refused(rowferry, filled, book, name, value):
    edit(book, {("b", name): value})
    said = rowferry("copy", book, filled.url, *SYNC, status=1).stderr
    assert f'(column "{name}")' in said
    assert "was exported as" in said
    assert filled.content() == content_of(START)


def test_what_others_added_is_not_deleted(rowferry, filled, book):
    edit(book, {("b", "f:name"): None})
    filled.put(content_of({"new": {"f:name": "theirs"}, "b": {"f:name": "theirs"}}))
    edit(book, {("a", "f:amount"): 1})
    assert "are not deleted: 2" in rowferry("copy", book, filled.url, *SYNC).stderr
    assert filled.content() == content_of(
        START
        | {"a": row(1) | {"f:amount": "1"}, "b": row(2) | {"f:name": "theirs"}}
        | {"new": {"f:name": "theirs"}}
    )


def update(_rowferry, table, _book):
    table.put(content_of({"b": {"f:amount": "99"}}))


def delete(_rowferry, table, _book):
    table.java.delete(table.name, [b"b"])
    time.sleep(0.003)  # A delete hides the puts of its own millisecond.


def delete_by_rowferry(rowferry, table, _book):
    rowferry("copy", table.url, "other.parquet", "--where", "key != 'b'")
    rowferry("copy", "other.parquet", table.url, "--overwrite")


def update_a_deleted_row(rowferry, table, book):
    edit(book, deleted=["b"])
    update(rowferry, table, book)


@pytest.mark.parametrize("change", [update, delete, delete_by_rowferry, update_a_deleted_row])
def test_a_later_change_is_not_undone(rowferry, filled, book, change):
    change(rowferry, filled, book)
    theirs = filled.content()
    edit(book, {("a", "f:amount"): 1})
    said = rowferry("copy", book, filled.url, *SYNC, status=1).stderr
    assert 'key "b"' in said
    assert "has changed since the export" in said
    assert filled.content() == theirs

    rowferry("copy", book, filled.url, *SYNC, "--out-newer", "keep")
    assert filled.content() == theirs | content_of({"a": row(1) | {"f:amount": "1"}})
    rowferry("copy", book, filled.url, *SYNC, "--out-newer", "replace")
    amount = filled.content().get(b"b", {}).get((b"f", b"amount"))
    assert amount == (None if change is update_a_deleted_row else b"20.5")


def test_a_plain_upsert_is_guarded_by_any_way_to_the_table(rowferry, filled, book):
    update(rowferry, filled, book)
    same = [f"hbase:///{filled.name}", "--conf", filled.server.folder / "hbase-site.xml"]
    assert "has changed" in rowferry("copy", book, *same, status=1).stderr
    assert "cannot tell" in rowferry("copy", book, *same, "--out-unordered", status=2).stderr
    assert filled.content()[b"b"][b"f", b"amount"] == b"99"


def test_an_emptied_table_is_restored(rowferry, filled):
    rowferry("copy", filled.url, "e.parquet")
    filled.clear()
    assert "are restored" in rowferry("copy", "e.parquet", filled.url).stderr
    assert filled.content() == content_of(START)


def test_the_same_edits_can_be_loaded_twice(rowferry, filled, book):
    edit(book, {("a", "f:count"): 7}, deleted=["c"], added=[{"key": "d", "f:name": "new"}])
    rowferry("copy", book, filled.url, *SYNC)
    once = filled.java.scan(filled.name)
    rowferry("copy", book, filled.url, *SYNC)
    assert filled.java.scan(filled.name) == once


def test_another_table_gets_the_encodings_and_no_guard(rowferry, site, book):
    other = site.create()
    other.put(content_of({"a": {"f:count": "old"}, "z": {"f:name": "old"}}))
    rowferry("copy", book, other.url, *SYNC)
    assert list(other.content()) == [b"a", b"b", b"c"]
    assert other.content()[b"a"][b"f", b"count"] == (1).to_bytes(4)
    rowferry("copy", book, other.url, "--no-out-follow-export")
    assert other.content()[b"a"][b"f", b"count"] == b"1"


@pytest.mark.parametrize("part", [["--where", "key = 'a'"], ["--limit", 1]])
def test_rows_that_a_filter_left_out_are_not_deleted(rowferry, filled, part):
    rowferry("copy", filled.url, "e.xlsx", *part)
    said = rowferry("copy", "e.xlsx", filled.url, *SYNC, status=2).stderr
    assert f"exported with {part[0]}" in said
    assert filled.content() == content_of(START)


def test_deletes_stay_within_what_was_exported(rowferry, filled, tmp_path):
    filled.put(content_of({"b": {"g:x": "other family"}}))
    rowferry("copy", filled.url, "e.xlsx", "--stop-key", "c", "--families", "f")
    edit(tmp_path / "e.xlsx", deleted=["b"])
    rowferry("copy", "e.xlsx", filled.url, *SYNC)
    assert filled.content() == content_of(START | {"b": {"g:x": "other family"}})


@pytest.mark.parametrize("choice", [["--columns", "key,f:x"], ["--skip-columns", "f:y"]])
def test_columns_that_were_not_exported_are_not_deleted(rowferry, table, tmp_path, choice):
    table.put(content_of({key: {"f:x": "1", "f:y": "2"} for key in "abc"}))
    rowferry("copy", table.url, "e.xlsx", *choice)
    workbook = openpyxl.load_workbook(tmp_path / "e.xlsx")
    workbook.active["C1"], workbook.active["C2"] = "f:y", "new"
    workbook.active.delete_rows(4)
    workbook.save(tmp_path / "e.xlsx")
    rowferry("copy", "e.xlsx", table.url, *SYNC)
    assert table.content() == content_of(
        {"a": {"f:x": "1", "f:y": "new"}, "b": {"f:x": "1", "f:y": "2"}, "c": {"f:y": "2"}}
    )


def test_overwrite_counts_the_newer_cells_that_it_undoes(rowferry, filled, book):
    filled.put(content_of({"new": {"f:name": "theirs"}, "b": {"f:name": "theirs"}}))
    said = rowferry("copy", book, filled.url, "--overwrite").stderr
    assert "written since the export, and are replaced or deleted: 2" in said
    assert list(filled.content()) == [b"a", b"b", b"c"]


def test_a_folder_and_a_choice_of_columns_keep_the_record(rowferry, filled, tmp_path):
    rowferry("copy", filled.url, "out/", "--to", "parquet", "--max-rows-per-file", 1, *TYPES)
    first = min((tmp_path / "out").glob("*.parquet"))
    rows = pq.read_table(first)
    counts = pa.array([7], pa.int32())
    pq.write_table(rows.set_column(rows.column_names.index("f:count"), "f:count", counts), first)
    rowferry("copy", "out/", filled.url, "--columns", "key,f:count,f:amount")
    assert filled.content() == content_of(START | {"a": row(1) | {"f:count": (7).to_bytes(4)}})


def test_binary_keys_and_whole_families_come_back(rowferry, table):
    table.put(before := content_of({b"\xff\0": {"g:x": b"\xfe", "g:y": "1"}, "a": {"g:x": "a"}}))
    rowferry("copy", table.url, "e.xlsx", "--columns", "key,g:*")
    rowferry("copy", "e.xlsx", table.url, *SYNC)
    assert table.content() == before


def test_a_key_that_its_type_respells_is_not_moved(rowferry, table):
    table.put(before := content_of({"1.50": {"f:x": "a"}}))
    rowferry("copy", table.url, "e.xlsx", "--type", "key=float64")
    assert "--type" in rowferry("copy", "e.xlsx", table.url, *SYNC, status=1).stderr
    assert table.content() == before


def test_a_text_file_cannot_turn_bytes_into_their_base64(rowferry, filled):
    rowferry("copy", filled.url, "e.csv", "--columns", "key,f:blob")
    said = rowferry("copy", "e.csv", filled.url, *SYNC, status=1).stderr
    assert "their own Base64" in said
    rowferry("copy", "e.csv", filled.url, *SYNC, "--type", "f:blob=binary")
    assert filled.content() == content_of(START)


@pytest.mark.parametrize("option", [["--property", "creator=Al"], ["--skip-totals"]])
def test_options_that_leave_rows_out_forbid_deletes(rowferry, filled, tmp_path, option):
    workbook = openpyxl.Workbook()
    workbook.properties.creator = "Al"
    workbook.active.append(["key", "f:name"])
    workbook.active.append(["a", "x"])
    workbook.save(tmp_path / "in.xlsx")
    said = rowferry("copy", "in.xlsx", filled.url, *SYNC, *option, status=2).stderr
    assert f"with {option[0]}, deletes" in said
    assert filled.content() == content_of(START)


def test_a_broken_formula_does_not_delete_the_value(rowferry, filled, book):
    edit(book, {("b", "f:name"): "#REF!"})
    assert "#REF!" in rowferry("copy", book, filled.url, *SYNC, status=1).stderr
    assert filled.content() == content_of(START)


def test_a_number_typed_over_base64_is_refused(rowferry, filled, book):
    edit(book, {("b", "f:blob"): 1200})
    assert "Base64" in rowferry("copy", book, filled.url, *SYNC, status=1).stderr
    assert filled.content() == content_of(START)


def test_the_text_of_an_export_stays_text_when_it_is_retyped(book):
    sheet = openpyxl.load_workbook(book).active
    formats = {name.value: cell.number_format for name, cell in zip(*sheet[1:2], strict=True)}
    assert formats["key"] == formats["f:name"] == formats["f:blob"] == "@"
    assert formats["f:amount"] == "General"


def test_deletes_advise_another_way_to_leave_out_a_total(rowferry, filled, book):
    said = rowferry("copy", book, filled.url, *SYNC, "--skip-totals", status=2).stderr
    assert "--skip-footer 1" in said


RENAMED = ["--rename", "key=Id", "--rename", "f:count=Pieces", "--rename", "f:name=Full name"]


@pytest.mark.parametrize("family", [[], ["--out-family", "f"]])
def test_renamed_columns_go_back_to_their_cells(rowferry, filled, tmp_path, family):
    rowferry("copy", filled.url, "edit.xlsx", *TYPES, *RENAMED)
    edit(tmp_path / "edit.xlsx", {("a", "Pieces"): 7, ("b", "Full name"): "Bea"}, deleted=["c"])
    rowferry("copy", "edit.xlsx", filled.url, *SYNC, *family, "--verify")
    assert filled.content() == content_of(
        {"a": row(1) | {"f:count": (7).to_bytes(4)}, "b": row(2) | {"f:name": "Bea"}}
    )


def test_a_renamed_column_keeps_its_new_name_without_the_record(rowferry, filled):
    rowferry("copy", filled.url, "e.parquet", "--columns", "key,f:name", "--rename", "f:name=to")
    rowferry("copy", "e.parquet", filled.url, "--out-family", "f", "--no-out-follow-export")
    assert filled.content() == content_of(
        {key: cells | {"f:to": cells["f:name"]} for key, cells in START.items()}
    )


def test_exports_that_gave_two_columns_one_name_are_refused(rowferry, filled):
    for name, keys in {"name": "--stop-key=b", "amount": "--start-key=b"}.items():
        chosen = ["--columns", f"key,f:{name}", "--rename", f"f:{name}=value", keys]
        rowferry("copy", filled.url, f"{name}.parquet", *chosen)
    said = rowferry("copy", "name.parquet", "amount.parquet", filled.url, status=1).stderr
    assert 'renamed to "value"' in said
    assert filled.content() == content_of(START)


def test_a_number_typed_among_text_needs_no_warning(rowferry, filled, book):
    edit(book, {("a", "f:name"): 42})
    said = rowferry("copy", book, filled.url, *SYNC).stderr
    assert "warning" not in said and "--out-delete" not in said
    assert filled.content() == content_of(START | {"a": row(1) | {"f:name": "42"}})


def test_a_load_without_deletes_says_how_to_get_them(rowferry, filled, book):
    edit(book, deleted=["c"])
    assert "--out-delete-rows" in rowferry("copy", book, filled.url).stderr
    assert filled.content() == content_of(START)
