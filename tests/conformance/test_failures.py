"""Rejected rows, failed runs and repeated runs."""

import json
from pathlib import Path

import pyarrow as pa

from tests.conformance.samples import ORDER_TYPES, orders
from tests.conformance.subject import assert_same, counts, json_lines

COUNT = 9000
BAD_IDS = [0, 4000, COUNT - 1]
TYPES = {"id": "int64", "quantity": "int64"}
AS_INTEGERS = ["--type", "quantity=int64"]


def quantities(ids):
    return pa.table({"id": ids, "quantity": [3 * i for i in ids]})


def quantities_as_text(bad_ids):
    texts = ["several" if i in bad_ids else str(3 * i) for i in range(COUNT)]
    return pa.table({"id": range(COUNT), "quantity": texts})


GOOD_ROWS = quantities([i for i in range(COUNT) if i not in BAD_IDS])


def test_rejected_rows_can_be_corrected_and_loaded_again(subject):
    location, rejects = subject.new_location(), subject.folder / "rejects.jsonl"
    outcome = subject.write(
        quantities_as_text(BAD_IDS), location, *AS_INTEGERS, "--rejects", rejects
    )
    assert counts(outcome.stderr) == (len(GOOD_ROWS), len(BAD_IDS))
    assert_same(subject.read(location, TYPES), GOOD_ROWS)

    rows = json_lines(rejects)
    assert [(row["id"], row["quantity"]) for row in rows] == [(i, "several") for i in BAD_IDS]
    rejects.write_text("".join(json.dumps({**r, "quantity": 3 * r["id"]}) + "\n" for r in rows))
    if subject.adapter.is_store:
        subject.write(rejects, location)
        assert_same(subject.read(location, TYPES), quantities(range(COUNT)))
    else:
        subject.write(rejects, rest := subject.new_location())
        assert_same(subject.read(rest, TYPES), quantities(BAD_IDS))


def test_a_stored_value_that_does_not_fit_its_type_is_placed(subject):
    location = subject.stored(quantities_as_text(BAD_IDS))
    column = subject.adapter.column("quantity")
    options = subject.read_options(TYPES, declared=["quantity"])
    failed = subject.rowferry("copy", location, "out.arrow", *options, status=1)
    assert column in failed.stderr
    assert "several" in failed.stderr
    assert not (subject.folder / "out.arrow").exists()

    back, said = subject.rowferry.read_with_messages(location, *options, "--rejects", "r.jsonl")
    assert counts(said) == (len(GOOD_ROWS), len(BAD_IDS))
    assert_same(subject.as_written(back, TYPES), GOOD_ROWS)
    rows = json_lines(subject.folder / "r.jsonl")
    assert sorted(int(row[subject.adapter.column("id")]) for row in rows) == BAD_IDS
    assert {(row["_rowferry"]["column"], row[column]) for row in rows} == {(column, "several")}
    places = {tuple(map(row["_rowferry"].get, ("row", "line", "key"))) for row in rows}
    assert len(places) == len(BAD_IDS)


def test_more_rejects_than_allowed_fail_the_run(subject):
    options = [*AS_INTEGERS, "--rejects", "r.jsonl", "--max-rejects", len(BAD_IDS) - 1]
    outcome = subject.write(quantities_as_text(BAD_IDS), subject.new_location(), *options, status=1)
    assert "--max-rejects" in outcome.stderr


def test_a_late_failure_leaves_no_file_and_no_duplicate(subject):
    source, location = subject.stage(quantities_as_text([COUNT - 1])), subject.new_location()
    before = subject.files()
    outcome = subject.write(source, location, *AS_INTEGERS, status=1)
    assert "  output: " in outcome.stderr
    assert subject.files() == before

    subject.write(quantities_as_text([]), location, *AS_INTEGERS)
    assert subject.adapter.count_rows(location) == COUNT
    assert_same(subject.read(location, TYPES), quantities(range(COUNT)))


def test_a_second_run_updates_a_store_and_spares_a_file(subject):
    location = subject.stored(quantities(range(20)))
    update = pa.table({"id": [19, 20], "quantity": [-1, 60]})
    if subject.adapter.is_store:
        subject.write(update, location)
        want = pa.concat_tables([quantities(range(19)), update])
    else:
        before = Path(location).read_bytes()
        assert "--overwrite" in subject.write(update, location, status=None).stderr
        subject.write(
            quantities_as_text(BAD_IDS[-1:]), location, *AS_INTEGERS, "--overwrite", status=1
        )
        assert Path(location).read_bytes() == before
        want = quantities(range(20))
    assert subject.adapter.count_rows(location) == len(want)
    assert_same(subject.read(location, TYPES), want)


def test_overwrite_replaces_everything(subject):
    location = subject.stored(orders(50))
    subject.write(orders(3), location, "--overwrite")
    assert subject.adapter.count_rows(location) == 3
    assert_same(subject.read(location, ORDER_TYPES), orders(3))
