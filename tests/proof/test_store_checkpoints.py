"""--checkpoint with a store at either end."""

import pytest

from tests.elasticsearch.cluster import new_name
from tests.proof.drill import kill_at_random, lines
from tests.proof.places import WRITE_OPTIONS, ids, orders

pytestmark = pytest.mark.slow

ROWS = 6_000
STEPS = ("--checkpoint", "point", "--checkpoint-rows", 500)
READ_OPTIONS = {"hbase": (), "es": ("--checkpoint-field", "at")}


@pytest.mark.parametrize("store", ["hbase", "es", "es without a key"])
def test_files_into_a_store(places, rowferry, tmp_path, store):
    source = places.parts(orders(ROWS), 12)
    target = places.new(store.split()[0])
    copy = ("copy", source, target, *WRITE_OPTIONS.get(store, ()), *STEPS, "--max-rate", 4000)
    assert kill_at_random(rowferry, copy, tmp_path / "point", seed=1) > 1
    rowferry("diff", source, target, "--key", "id")


@pytest.mark.parametrize("store", ["hbase", "es"])
@pytest.mark.parametrize("into", ["folder", "hbase", "es"])
def test_from_a_store(places, rowferry, tmp_path, store, into):
    regions = ("--out-regions", 3) if store == "hbase" else ()
    source = places.copied(places.saved(orders(ROWS)), store, *regions)
    options = [*READ_OPTIONS[store], *STEPS]
    if into == "folder":
        # A folder takes twelve steps faster than a kill arrives.
        target, options = "out/", [*options[:-1], 50, "--to", "parquet"]
    else:
        target = places.new(into)
        if into == "hbase":
            options += WRITE_OPTIONS[into] if store == "es" else ["--out-create-table"]
    assert kill_at_random(rowferry, ("copy", source, target, *options), tmp_path / "point", 2) > 1
    assert len(lines(tmp_path / "point")) >= ROWS // 500
    assert len(rowferry.read(target)) == ROWS
    rowferry("diff", source, target, *(("--key", "id") if (store, into) == ("es", "hbase") else ()))


def test_each_document_is_in_one_range(rowferry, tmp_path, newest_opensearch):
    values = [*range(30), None, None, [1, 29], [], 7, 7, 7, -(2**63), 2**63 - 1]
    documents = [{"id": number, "n": value} for number, value in enumerate(values)]
    index = newest_opensearch.create(documents, {"id": "long", "n": "long"}, shards=2)
    copy = ("copy", newest_opensearch.url(index), "out/", "--to", "parquet", *STEPS[:3], 5)
    rowferry(*copy, "--checkpoint-field", "n")
    assert ids(tmp_path / "out") == list(range(len(values)))
    assert len(list((tmp_path / "out").iterdir())) > 4


def test_what_cannot_be_continued_is_refused_first(places, rowferry, tmp_path, newest_opensearch):
    index = newest_opensearch.url(newest_opensearch.create([{"t": "a"}], {"t": "keyword"}))
    folder = (index, "out/", "--to", "csv")
    file, absent = places.saved(orders(1)), newest_opensearch.url(new_name())
    for arguments, cause in [
        (folder, "with --checkpoint-field"),
        ((*folder, "--checkpoint-field", "t"), "name a field of numbers or dates"),
        ((*folder, "--checkpoint-field", "x"), 'no document has a value in "x"'),
        ((file, absent, "--overwrite"), "replaces an index"),
        ((file, absent, "--key", "id", "--out-operation", "create"), "may send a row twice"),
        ((file, places.new("hbase"), *WRITE_OPTIONS["hbase"], "--overwrite"), "only upserts"),
    ]:
        outcome = rowferry("copy", *arguments, *STEPS, status=None)
        assert outcome.status != 0 and cause in outcome.stderr
        assert not (tmp_path / "point").exists() and not (tmp_path / "out").exists()
