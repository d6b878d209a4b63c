"""Writing to a table whose cells or deletes are dated later than what is written."""

import time

import pytest

from tests.hbase.site import content_of
from tools.servers.hbase_client import Cell

FUTURE = int(time.time() * 1000) + 10**9


def write(rowferry, table, text, *options, status=0):
    (rowferry.folder / "in.csv").write_text(text)
    return rowferry("copy", "in.csv", table.url, *options, status=status).stderr


def restore(rowferry, table, versions, *options, status=0):
    lines = "".join(f"k,f,q,{timestamp},{value}\n" for timestamp, value in versions.items())
    text = f"key,family,qualifier,timestamp,value\n{lines}"
    return write(rowferry, table, text, *options, status=status)


def store(table, versions, key=b"k"):
    for timestamp, value in versions.items():
        table.java.put(table.name, [Cell(key, b"f", b"q", value.encode(), timestamp)])


def versions_of(table):
    return {cell.timestamp: cell.value.decode() for cell in table.java.scan(table.name, versions=9)}


@pytest.mark.parametrize("kept", [1, 3])
def test_deleting_a_future_cell_hides_no_later_put(rowferry, site, kept):
    table = site.create(versions=kept)
    for key in (b"cell", b"row"):
        store(table, {5: "past", FUTURE: "a", FUTURE + 9: "b"}, key)
    write(rowferry, table, "key,f:other\ncell,1\n", "--overwrite")
    assert table.content() == content_of({"cell": {"f:other": "1"}})
    time.sleep(0.003)
    table.put(content_of({"cell": {"f:q": "java"}}))
    assert "future" not in write(rowferry, table, "key,f:q\nrow,ours\n")
    expected = {"cell": {"f:other": "1", "f:q": "java"}, "row": {"f:q": "ours"}}
    assert table.content() == content_of(expected)


@pytest.mark.parametrize("options", [(), ("--overwrite",)])
def test_an_upsert_outranks_future_cells(rowferry, site, options):
    table = site.create(splits=[b"m"])
    for key in (b"b", b"y"):
        store(table, {FUTURE: "old"}, key)
    said = write(rowferry, table, "key,f:q\na,new\nb,new\ny,new\nz,new\n", *options)
    assert table.content() == content_of({key: {"f:q": "new"} for key in "abyz"})
    assert "dated in the future" in said
    assert [cell.key for cell in site.java.scan(table.name) if cell.timestamp > FUTURE] == [
        b"b",
        b"y",
    ]


def test_a_cell_with_the_last_timestamp_fails_the_run(rowferry, site):
    table = site.create()
    store(table, {2**63 - 2: "old"})
    assert "last timestamp" in write(rowferry, table, "key,f:q\nk,new\n", status=1)


@pytest.mark.parametrize(
    ("kept", "stored", "backup", "after"),
    [
        (1, {70: "hidden", 90: "later"}, {50: "a"}, {50: "a"}),
        (
            5,
            {10: "first", 40: "between", 90: "later"},
            {30: "a", 50: "b"},
            {10: "first", 30: "a", 50: "b"},
        ),
        (5, {50: "b"}, {30: "a", 50: "b"}, {30: "a", 50: "b"}),
        (5, {90: "b"}, {50: "b"}, {50: "b"}),
    ],
)
@pytest.mark.parametrize("option", ["--overwrite", "--out-delete-values"])
def test_overwrite_restores_the_very_versions(rowferry, site, kept, stored, backup, after, option):
    table = site.create(versions=kept)
    store(table, stored)
    restore(rowferry, table, backup, option)
    assert versions_of(table) == after
    assert "0 updated" in restore(rowferry, table, backup, option)


def test_versions_that_a_delete_hides_fail_the_run(rowferry, site):
    table = site.create(versions=5)
    store(table, {40: "gone"})
    write(rowferry, table, "key,f:q\nother,1\n", "--overwrite")
    said = restore(rowferry, table, {30: "a", 50: "b"}, status=1)
    assert "timestamp 30" in said and "major_compact" in said

    before = versions_of(table)
    said = restore(rowferry, table, {20: "c"}, "--overwrite", status=1)
    assert "timestamp 20" in said and "not changed" in said
    assert versions_of(table) == before


def test_a_restore_under_a_later_version_warns(rowferry, site):
    table = site.create()
    store(table, {90: "later"})
    assert "--overwrite" in restore(rowferry, table, {50: "a"})
    assert versions_of(table) == {90: "later"}
