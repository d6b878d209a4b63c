"""Each connector against each other one."""

from itertools import combinations_with_replacement

import pyarrow as pa
import pyarrow.compute as pc
import pytest

from tests.conformance import samples
from tests.proof.places import FILES, STORES, orders

KINDS = FILES + STORES


def test_faithful_copies_of_every_type_are_equal(places, rowferry):
    # Parquet has no such interval.
    table, _ = samples.types_table(sorted(samples.TYPES.keys() - {"month_day_nano_interval"}))
    # HBase stores no row of nulls.
    source = places.saved(table.append_column("filler", [[0, 0, 0]]))
    copies = {kind: places.copied(source, kind) for kind in KINDS}
    for kind, copy in copies.items():
        outcome = rowferry("diff", source, copy, "--key", "id", status=None)
        assert (outcome.status, outcome.text) == (0, ""), (kind, outcome.stderr)


def damaged(table):
    """The second row changes, the last one goes, and one in the middle comes again.

    A store holds each row key once, so `row` is that key and `id` the key of the comparison.
    """
    count = len(table)
    amounts = pc.if_else(pc.equal(table["id"], 1), -1.0, table["amount"])
    table = table.set_column(2, "amount", amounts)
    return pa.concat_tables([table.slice(0, count - 1), table.slice(count // 2, 1)])


def store(places, table, kind):
    keyed = table.append_column("row", [pa.array(range(len(table)))])
    if kind not in ("hbdump", *STORES):
        return places.copied(places.saved(table), kind, timeout=1200)
    location = places.new(kind)
    options = [] if kind == "es" else ["--key", "row", "--out-family", "f"]
    options += ["--out-create-table"] if kind == "hbase" else []
    source = places.saved(table if kind == "es" else keyed)
    places.rowferry("copy", source, location, *options, timeout=1200)
    return location


def side_options(letter, kind):
    """Between two wide tables nothing else would say what the columns are called."""
    if kind not in ("hbase", "hbdump"):
        return []
    return [f"--{letter}-option", "columns=f:id,f:city,f:amount,f:paid,f:at"] + [
        f"--{letter}-option=rename=f:{name}={name}" for name in orders(0).column_names
    ]


@pytest.mark.parametrize("count", [300, pytest.param(1_000_000, marks=pytest.mark.slow)])
def test_a_changed_a_missing_and_a_repeated_row_are_found(places, rowferry, count):
    table = orders(count)
    faithful = {kind: store(places, table, kind) for kind in KINDS}
    unfaithful = {kind: store(places, damaged(table), kind) for kind in KINDS}
    source = places.saved(table)
    for kind in KINDS:
        assert rowferry("diff", source, faithful[kind], timeout=1200).stdout == b"", kind
    for a, b in combinations_with_replacement(KINDS, 2):
        options = ["--key", "id", *side_options("a", a), *side_options("b", b)]
        found = places.differences(faithful[a], unfaithful[b], *options, timeout=1200)
        assert [(row["difference"], int(row["key"]), row["column"]) for row in by_key(found)] == [
            ("changed", 1, "amount"),
            ("repeated_in_b", count // 2, None),
            ("only_in_a", count - 1, None),
        ], (a, b)


def by_key(differences):
    return sorted(differences, key=lambda row: int(row["key"]))
