"""Every value arrives unchanged, or the run says where it did not."""

import pyarrow as pa
import pytest

from tests.conformance.adapter import REFUSED, Becomes
from tests.conformance.samples import EDGES, TYPES, column_name, edges_table, types_table
from tests.conformance.subject import assert_same_column, counts, json_lines


def expected_column(original, declaration):
    if declaration is None:
        return original
    if declaration.convert is None:
        return original.cast(declaration.type)
    values = [None if v is None else declaration.convert(v) for v in original.to_pylist()]
    return pa.array(values, declaration.type)


@pytest.fixture(scope="module")
def stored_types(shared_subject):
    accepted = [kind for kind in TYPES if shared_subject.adapter.types.get(kind) != REFUSED]
    table, spellings = types_table(accepted)
    return shared_subject.stored(table), spellings


@pytest.fixture(scope="module")
def read_plainly(shared_subject, stored_types):
    return shared_subject.read(*stored_types)


@pytest.fixture(scope="module")
def read_as_declared(shared_subject, stored_types):
    location, spellings = stored_types
    return shared_subject.read(location, spellings, declared=spellings)


@pytest.mark.parametrize("kind", TYPES)
def test_a_type_comes_back_as_declared_or_is_refused_by_name(
    subject, read_plainly, read_as_declared, kind
):
    declaration, name = subject.adapter.types.get(kind), column_name(kind)
    if declaration == REFUSED:
        outcome = subject.write(types_table([kind])[0], subject.new_location(), status=None)
        assert outcome.status in (1, 2)
        assert name in outcome.stderr
    else:
        assert_same_column(read_plainly[name], expected_column(TYPES[kind], declaration))
        assert_same_column(read_as_declared[name], TYPES[kind])


@pytest.fixture(scope="module")
def edge_trip(shared_subject):
    """What was sent, what came back, the rejects by id, and what the writing run said."""
    subject = shared_subject
    labels = [label for label in EDGES if subject.adapter.types.get(EDGES[label][0]) != REFUSED]
    sent, spellings = edges_table(labels)
    location, rejects = subject.new_location(), subject.folder / "edge_rejects.jsonl"
    said = subject.write(sent, location, "--rejects", rejects).stderr
    back = subject.read(location, spellings, declared=spellings)
    return sent, back, {row["id"]: row for row in json_lines(rejects)}, said


def test_edge_rows_are_all_accounted_for(edge_trip):
    sent, back, rejected, said = edge_trip
    assert counts(said) == (len(back), len(rejected))
    assert sorted([*back["id"].to_pylist(), *rejected]) == sent["id"].to_pylist()


@pytest.mark.parametrize("label", EDGES)
def test_an_edge_value_is_exact_or_loud(subject, edge_trip, label):
    sent, back, rejected, said = edge_trip
    declaration, name = subject.adapter.edges.get(label), column_name(label)
    if subject.adapter.types.get(EDGES[label][0]) == REFUSED:
        outcome = subject.write(edges_table([label])[0], subject.new_location(), status=None)
        assert outcome.status in (1, 2)
        assert name in outcome.stderr
        return
    row = sent.column_names.index(name) - 1
    if declaration == REFUSED:
        assert rejected[row]["_rowferry"]["column"] == name
        return
    assert row not in rejected
    want = sent[name].slice(row, 1)
    if isinstance(declaration, Becomes):
        assert declaration.says in said
        want = pa.array([declaration.value], want.type)
    assert_same_column(back[name].slice(back["id"].to_pylist().index(row), 1), want)
