"""Drives the program against the connector under test."""

import json
import re
import uuid

import pyarrow as pa

from tests.support.program import Program


def unique_name():
    return f"conformance_{uuid.uuid4().hex[:12]}"


def counts(stderr):
    """The rows written and rejected, from the closing line."""
    line = re.search(r"^wrote ([\d,]+) rows? .*?(?:; rejected ([\d,]+) .*)?$", stderr, re.MULTILINE)
    return tuple(int((number or "0").replace(",", "")) for number in line.groups())


def json_lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def sorted_by_id(table):
    # pyarrow cannot reorder views.
    plain = [f.with_type(pa.string()) if f.type == pa.string_view() else f for f in table.schema]
    return table.cast(pa.schema(plain)).sort_by("id").cast(table.schema)


class Subject:
    def __init__(self, adapter, folder):
        self.adapter = adapter
        self.folder = folder
        self.rowferry = Program("rowferry", folder)

    def new_location(self):
        return self.adapter.location(self.folder, unique_name())

    def stage(self, table):
        """Saves a table, with pyarrow, as a source of many batches."""
        path = self.folder / f"{unique_name()}.arrows"
        with pa.ipc.new_stream(path, table.schema) as writer:
            writer.write_table(table, max_chunksize=4000)
        return path

    def write(self, source, location, *options, status=0):
        if isinstance(source, pa.Table):
            source = self.stage(source)
        options = (*self.adapter.write_options, *options)
        return self.rowferry("copy", source, location, *options, status=status)

    def stored(self, table, *options):
        location = self.new_location()
        assert counts(self.write(table, location, *options).stderr) == (len(table), 0)
        return location

    def read_options(self, types, declared=()):
        """`types` spells the type of each column; those in `declared` are passed as --type."""
        options = list(self.adapter.read_options)
        for name in types if self.adapter.needs_types else declared:
            options += ["--type", f"{self.adapter.column(name)}={types[name]}"]
        return options

    def read(self, location, types, *options, declared=()):
        table = self.rowferry.read(location, *self.read_options(types, declared), *options)
        return self.as_written(table, types)

    def as_written(self, table, names):
        """Undoes what a connector may do to the names and to the order."""
        extra = [name for name in table.column_names if name in self.adapter.extra_columns]
        original = {self.adapter.column(name): name for name in names}
        table = table.drop_columns(extra)
        table = table.rename_columns([original.get(name, name) for name in table.column_names])
        if self.adapter.keeps_order:
            return table
        if set(table.column_names) == set(names):
            table = table.select(list(names))
        return sorted_by_id(table) if "id" in table.column_names else table

    def files(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}


def assert_same(got, want):
    """Compares names, types and values, but not metadata or whether a column may hold nulls."""
    assert got.column_names == want.column_names
    for name in want.column_names:
        assert_same_column(got[name], want[name])


def assert_same_column(got, want):
    assert got.type == want.type
    got, want = (pa.chunked_array([c]) if isinstance(c, pa.Array) else c for c in (got, want))
    if pa.types.is_dictionary(want.type):
        assert got.to_pylist() == want.to_pylist()
    elif pa.types.is_floating(want.type):
        # Unlike ==, the spelling tells -0.0 from 0.0 and finds a NaN equal to itself.
        assert list(map(repr, got.to_pylist())) == list(map(repr, want.to_pylist()))
    else:
        assert got.equals(want), got.combine_chunks().diff(want.combine_chunks())[:2000]
