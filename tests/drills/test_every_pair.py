"""Each source goes straight to each destination, with every type and edge that both take."""

import pytest

from tests.conformance.adapter import REFUSED
from tests.conformance.samples import EDGES, TYPES, edges_table, types_table
from tests.conformance.subject import assert_same, counts

pytestmark = pytest.mark.slow


def carry(source, destination, table, spellings, declared):
    """Stores the table in one connector and copies it to the other. Returns where it went."""
    options = source.read_options(spellings, declared)
    names = {source.adapter.column(name): name for name in spellings}
    options += ["--columns", ",".join(names)]
    options += [f"--rename={old}={new}" for old, new in names.items() if old != new]
    location = destination.new_location()
    said = destination.write(source.stored(table), location, *options, "--verify").stderr
    assert counts(said) == (len(table), 0)
    assert destination.adapter.count_rows(location) == len(table)
    return location


def common_types(*subjects):
    return [kind for kind in TYPES if all(s.adapter.types.get(kind) != REFUSED for s in subjects)]


def assert_arrived(destination, location, table, spellings, *options):
    back = destination.read(location, spellings, *options, declared=spellings)
    order = back["id"].to_pylist()
    for row in range(len(table)):
        assert_same(back.slice(order.index(row), 1), table.slice(row, 1))


def test_declared_types(subject, destination):
    table, spellings = types_table(common_types(subject, destination))
    location = carry(subject, destination, table, spellings, declared=spellings)
    assert_arrived(destination, location, table, spellings)


def test_types_as_the_source_finds_them(subject, destination):
    table, spellings = types_table(common_types(subject, destination))
    location = carry(subject, destination, table, spellings, declared=())
    # Bytes that came through text are Base64 by now, and so may be stored as that.
    kept = {name: kind for name, kind in spellings.items() if not kind.startswith("binary")}
    columns = ",".join(map(destination.adapter.column, kept))
    assert_arrived(destination, location, table.select(kept), kept, "--columns", columns)


def test_edge_values(subject, destination):
    departures = {*subject.adapter.edges, *destination.adapter.edges}
    table, spellings = edges_table([label for label in EDGES if label not in departures])
    location = carry(subject, destination, table, spellings, declared=spellings)
    assert_arrived(destination, location, table, spellings)
