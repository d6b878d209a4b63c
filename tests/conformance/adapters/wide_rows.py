"""HBase and its dump, which hold only bytes."""

import json
from pathlib import Path

from tests.conformance.adapter import FileAdapter, StoreAdapter


class WideRows:
    needs_types = True
    extra_columns = ("key",)
    # Without a cell for the key, a row of nulls would have no cell at all.
    write_options = ("--key", "id", "--out-family", "f", "--out-store-key")

    def column(self, name):
        return f"f:{name}"


class HBase(WideRows, StoreAdapter):
    connectors = ("hbase",)
    fixture_module = "tests.hbase.fixtures"
    write_options = (*WideRows.write_options, "--out-create-table")
    split_write_options = ("--out-regions", "3")
    worker_options = ("--out-unordered",)

    def __init__(self, request):
        self.server = request.getfixturevalue("hbase_server")
        self.java = request.getfixturevalue("hbase_java")

    def location(self, folder, name):
        return f"{self.server.url}/{name}"

    def count_rows(self, location):
        return len({cell.key for cell in self.java.scan(location.rpartition("/")[2])})


class Dump(WideRows, FileAdapter):
    connectors = ("hbdump",)
    extension = "hbdump"
    keeps_order = False

    def count_rows(self, location):
        return len(json.loads(Path(location).read_bytes()))
