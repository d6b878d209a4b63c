"""Places to copy to, one for each connector, and the tables that the tests put there."""

import json
import uuid

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from tests.support.program import Program

FILES = ["parquet", "arrow", "csv", "jsonl", "xlsx", "hbdump"]
STORES = ["hbase", "es"]
WIDE = ["--key", "id", "--out-family", "f"]
WRITE_OPTIONS = {"hbdump": WIDE, "hbase": [*WIDE, "--out-create-table"], "es": ["--key", "id"]}


def orders(count, first=0):
    ids = pa.array(range(first, first + count), pa.int64())
    seconds = pc.add(pc.multiply(ids, 60), 1_700_000_000)
    return pa.table(
        {
            "id": ids,
            "city": pa.array(["Lyon", "Osaka", None, "Tromsø"]).take(pc.bit_wise_and(ids, 3)),
            "amount": pc.divide(ids.cast(pa.float64()), 4),
            "paid": pc.equal(pc.bit_wise_and(ids, 1), 0),
            "at": seconds.cast(pa.timestamp("s")).cast(pa.timestamp("us")),
        }
    )


def ids(folder):
    """Of a folder of Parquet files, as pyarrow reads them."""
    files = (pq.ParquetFile(path) for path in folder.rglob("*.parquet"))
    return sorted(value for file in files for value in file.read(["id"])["id"].to_pylist())


class Places:
    def __init__(self, request, folder):
        self.request = request
        self.folder = folder
        self.rowferry = Program("rowferry", folder)

    def new(self, kind):
        name = f"proof_{uuid.uuid4().hex[:12]}"
        if kind == "hbase":
            return f"{self.request.getfixturevalue('hbase_server').url}/{name}"
        if kind == "es":
            return self.request.getfixturevalue("newest_opensearch").url(name)
        return str(self.folder / f"{name}.{kind}")

    def saved(self, table):
        """Written by pyarrow."""
        path = self.new("arrows")
        table = pa.table(table)
        with pa.ipc.new_stream(path, table.schema) as writer:
            writer.write_table(table, max_chunksize=20_000)
        return path

    def parts(self, table, count):
        """A folder of that many Parquet files, and so of that many splits."""
        folder = self.folder / "parts"
        folder.mkdir()
        size = len(table) // count
        for part in range(count):
            pq.write_table(table.slice(part * size, size), folder / f"{part:03}.parquet")
        return folder

    def copied(self, source, kind, *options, **keywords):
        location = self.new(kind)
        options = (*WRITE_OPTIONS.get(kind, ()), *options)
        self.rowferry("copy", source, location, *options, **keywords)
        return location

    def reported(self, *arguments, **keywords):
        """Runs a command, and returns its --report."""
        self.rowferry(*arguments, "--report", "report.json", **keywords)
        return json.loads((self.folder / "report.json").read_text())

    def differences(self, a, b, *options, **keywords):
        """Of two tables that must differ."""
        arguments = ("diff", a, b, "--differences", "-", "--to", "arrow", *options)
        outcome = self.rowferry(*arguments, status=1, **keywords)
        return pa.ipc.open_stream(outcome.stdout).read_all().to_pylist()
