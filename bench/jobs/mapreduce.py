"""The Excel formats for MapReduce against HadoopOffice's, on Hadoop's local runner."""

import json
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineWorkbook

from bench.entrant import BenchError, Entrant
from bench.session import Session
from tools.servers import jvm_hosts

_PACKAGES = {
    "rowferry": ("io.rowferry", "io.rowferry.hadoop"),
    "HadoopOffice": (
        "org.zuinnote.hadoop.office.format",
        "org.zuinnote.hadoop.office.format.common.dao",
    ),
}
_LIBRARY = "org.apache.hadoop.mapreduce.lib"
# HadoopOffice's fastest modes. This release ignores the keys unless they are in lower case.
_KEYS = {
    "hadoopoffice.read.mimetype": "ms-excel",
    "hadoopoffice.read.lowfootprint": True,
    "hadoopoffice.read.lowfootprint.parser": "stax",
    "hadoopoffice.read.lowfootprint.stax.sst.cache": 1_000_000,
    "hadoopoffice.write.lowfootprint": True,
}


def run(session: Session) -> None:
    book = session.tables.workbook("orders")
    orders = session.tables.table("orders")
    cells = sum(len(column) - column.null_count + 1 for column in orders.columns)
    lines = session.tables.kept("orders.tsv", lambda path: _write_lines(orders, path))

    def entrant(name: str, step: str) -> Entrant:
        formats, dao = _PACKAGES[name]
        output = session.scratch / f"{name}-out"
        conf = {**_KEYS, "check.step": step, "check.cell": f"{dao}.SpreadSheetCellDAO"}
        conf["mapreduce.input.fileinputformat.inputdir"] = book if step == "count" else lines
        conf["mapreduce.input.fileinputformat.split.minsize"] = 2**40
        request: dict[str, object] = {"conf": conf}
        if step == "count":
            request["input"] = f"{formats}.mapreduce.ExcelFileInputFormat"
            request["output"] = f"{_LIBRARY}.output.NullOutputFormat"
        else:
            conf["mapreduce.output.fileoutputformat.outputdir"] = output
            request["input"] = f"{_LIBRARY}.input.TextInputFormat"
            request["output"] = f"{formats}.mapreduce.ExcelFileOutputFormat"
        native = jvm_hosts.native_property(session.programs)
        command = [
            sys.executable,
            "-m",
            "bench.peers.hadoop_job",
            name,
            native,
            str(cells),
            json.dumps(request, default=str),
        ]
        if step == "count":
            return Entrant(name, command, self_timed=True)
        return Entrant(
            name, command, output, self_timed=True, check=lambda: _check_size(output, orders)
        )

    for work, step in (("reading orders.xlsx", "count"), ("writing orders", "cells of rows")):
        title = f"MapReduce, {work}"
        race = session.race(title, entrant("rowferry", step), [entrant("HadoopOffice", step)])
        session.target(f"{title}, times HadoopOffice", race.speedup(), at_least=5)


def _write_lines(table: pa.Table, path: Path) -> None:
    """A number starts with "=", since HadoopOffice takes numbers only as formulas."""
    columns = []
    for column in table.columns:
        is_number = pa.types.is_integer(column.type) or pa.types.is_floating(column.type)
        text = column.cast(pa.string())
        if is_number:  # POI takes an exponent only after a capital E.
            text = pc.binary_join_element_wise("=", pc.ascii_upper(text), "")
        columns.append(text.fill_null(""))
    path.write_text("\n".join(pc.binary_join_element_wise(*columns, "\t").to_pylist()) + "\n")


def _check_size(folder: Path, table: pa.Table) -> None:
    sheet = CalamineWorkbook.from_path(folder / "part-m-00000.xlsx").get_sheet_by_index(0)
    if (sheet.height, sheet.width) != table.shape:
        raise BenchError(f"the sheet has {sheet.height} rows and {sheet.width} columns")
