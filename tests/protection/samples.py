"""One table, and ways to make, read and alter workbooks of it."""

import random
import zipfile

import pyarrow as pa
import xlsxwriter
from python_calamine import CalamineWorkbook

PASSWORD = "Gehe1m ü€𝄞"
STORE_PASSWORD = "st0re-secret"

_random = random.Random(8)
# Long enough for many segments, and for records that continue.
TABLE = pa.table(
    {
        "id": range(1500),
        "name": [f"Zoë {_random.randbytes(12).hex()}" for _ in range(1500)],
        "amount": [number + 0.25 for number in range(1500)],
    }
)
ROWS = [TABLE.column_names, *(list(row.values()) for row in TABLE.to_pylist())]


def write_table(path, table=TABLE):
    with pa.ipc.new_file(path, table.schema) as writer:
        writer.write_table(table)
    return path


def write_plain_workbook(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(ROWS):
            sheet.write_row(number, 0, row)
        sheet.write_url("A1", "https://example.com/?a=1&b=2", string="id")
        sheet.write_comment("B2", "checked")
        book.add_worksheet("Other").write("A1", "other")
    return path


def rows_of(path):
    return CalamineWorkbook.from_path(str(path)).get_sheet_by_index(0).to_python()


def parts_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def save_parts(parts, path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return path


def replaced(content, old, new):
    assert old in content
    return content.replace(old, new, 1)
