"""A sheet with all of Excel's rows, and three tables of orders side by side.

XlsxWriter would need many minutes and gigabytes for it, so it supplies only the package around the
cells. The cells are arranged as it arranges them.
"""

import io
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from xlsxwriter.utility import xl_col_to_name

from bench.tables import Tables, orders, write_workbook

ROWS = 1_048_575  # The header takes one.
_BLOCK_ROWS = 16_384
_SHEET, _STRINGS = "xl/worksheets/sheet1.xml", "xl/sharedStrings.xml"
_MILLISECONDS_A_DAY = 86_400_000
_DAYS_TO_1970 = 25_569


def table(tables: Tables) -> pa.Table:
    def write(path: Path) -> None:
        parts = [orders(np.random.default_rng([seed, ROWS]), ROWS) for seed in range(3)]
        columns = {
            f"{name}_{letter}": part[name]
            for letter, part in zip("abc", parts, strict=True)
            for name in part.column_names
        }
        pq.write_table(pa.table(columns), path)

    return pq.ParquetFile(tables.kept("large.parquet", write)).read()


def workbook(tables: Tables) -> Path:
    return tables.kept("large.xlsx", lambda path: write_quickly(table(tables), path))


def write_quickly(rows: pa.Table, path: Path) -> None:
    """The table must have text, and its first row a time, which brings the date style along."""
    write_workbook(rows.slice(0, 1), path)
    template = zipfile.ZipFile(io.BytesIO(path.read_bytes()))
    coded, strings = _share_strings(rows)
    makers = {
        _SHEET: lambda xml: _sheet(xml, coded),
        _STRINGS: lambda xml: _shared_strings(xml, strings),
    }
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as package:
        for name in template.namelist():
            xml = template.read(name).decode()
            with package.open(name, "w", force_zip64=name == _SHEET) as part:
                for piece in makers[name](xml) if name in makers else [xml.encode()]:
                    part.write(piece)


def _share_strings(rows: pa.Table) -> tuple[pa.Table, pa.Array]:
    """Replaces text by int32 codes, which follow the header's in the order of first use."""
    places = [index for index, field in enumerate(rows.schema) if field.type == pa.string()]
    blocks = []
    for block in rows.select(places).to_batches(_BLOCK_ROWS):
        row_by_row = np.arange(len(places) * len(block)).reshape(len(places), -1).T.ravel()
        blocks.append(pa.concat_arrays(block.columns).take(row_by_row))
    encoded = pa.chunked_array(blocks).dictionary_encode().combine_chunks()
    codes = pc.add(encoded.indices, pa.scalar(rows.num_columns, pa.int32()))
    for offset, place in enumerate(places):
        rows = rows.set_column(place, rows.field(place).name, codes[offset :: len(places)])
    return rows, pa.concat_arrays([pa.array(rows.column_names), encoded.dictionary])


def _shared_strings(template: str, strings: pa.Array) -> Iterator[bytes]:
    yield f'{template.partition(" count=")[0]} uniqueCount="{len(strings)}">'.encode()
    for plain, escaped in (("&", "&amp;"), ("<", "&lt;"), (">", "&gt;")):
        strings = pc.replace_substring(strings, plain, escaped)
    yield _bytes_of(pc.binary_join_element_wise("<si><t>", strings, "</t></si>", ""))
    yield b"</sst>"


def _sheet(template: str, rows: pa.Table) -> Iterator[bytes]:
    last = xl_col_to_name(rows.num_columns - 1)
    head = template.partition('<row r="2"')[0]
    yield head.replace(f'"A1:{last}2"', f'"A1:{last}{len(rows) + 1}"').encode()
    first = 2
    for block in rows.to_batches(_BLOCK_ROWS):
        numbers = pa.array(np.arange(first, first + len(block))).cast(pa.string())
        first += len(block)
        cells = [_cells(xl_col_to_name(i), numbers, each) for i, each in enumerate(block.columns)]
        start = ['<row r="', numbers, f'" spans="1:{rows.num_columns}">']
        yield _bytes_of(pc.binary_join_element_wise(*start, *cells, "</row>", ""))
    yield template[template.index("</sheetData>") :].encode()


def _cells(letters: str, row_numbers: pa.Array, values: pa.Array) -> pa.Array:
    attribute = ""
    if values.type == pa.int32():
        attribute = ' t="s"'
    elif values.type == pa.bool_():
        attribute, values = ' t="b"', values.cast(pa.int8())
    elif values.type == pa.timestamp("ms"):
        days = pc.divide(values.cast(pa.int64()).cast(pa.float64()), _MILLISECONDS_A_DAY)
        attribute, values = ' s="1"', pc.add(days, _DAYS_TO_1970)
    parts = [f'<c r="{letters}', row_numbers, f'"{attribute}><v>', values.cast(pa.string())]
    return pc.binary_join_element_wise(*parts, "</v></c>", "").fill_null("")


def _bytes_of(texts: pa.Array) -> bytes:
    """Joins the texts of an array that is not a slice."""
    return bytes(texts.buffers()[2][: pc.sum(pc.binary_length(texts)).as_py()])
