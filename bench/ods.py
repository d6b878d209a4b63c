"""Writes a table as LibreOffice Calc writes an ods file, which is none of the readers' writer."""

import datetime
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape

import pyarrow as pa

_MEDIA_TYPE = "application/vnd.oasis.opendocument.spreadsheet"
_STANDARD = "urn:oasis:names:tc:opendocument:xmlns"
_HEAD = (
    '<?xml version="1.0" encoding="UTF-8"?>\n<office:document-content'
    + "".join(f' xmlns:{name}="{_STANDARD}:{name}:1.0"' for name in ("office", "table", "text"))
    + ' xmlns:calcext="urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0"'
    ' office:version="1.3"><office:body><office:spreadsheet>'
    '<table:table table:name="data" table:style-name="ta1">'
    '<table:table-column table:style-name="co1" table:number-columns-repeated="{columns}"'
    ' table:default-cell-style-name="Default"/>'
)
_TAIL = (
    "</table:table><table:named-expressions/></office:spreadsheet></office:body>"
    "</office:document-content>"
)
_MANIFEST = (
    f'<manifest:manifest xmlns:manifest="{_STANDARD}:manifest:1.0">'
    f'<manifest:file-entry manifest:full-path="/" manifest:media-type="{_MEDIA_TYPE}"/>'
    '<manifest:file-entry manifest:full-path="content.xml" manifest:media-type="text/xml"/>'
    "</manifest:manifest>"
)


def write_ods(table: pa.Table, path: Path) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr("mimetype", _MEDIA_TYPE, zipfile.ZIP_STORED)
        package.writestr("META-INF/manifest.xml", _MANIFEST)
        with package.open("content.xml", "w") as content:
            content.write(_HEAD.format(columns=table.num_columns).encode())
            content.write(_row(tuple(table.column_names)).encode())
            for batch in table.to_batches(max_chunksize=10_000):
                rows = zip(*batch.to_pydict().values(), strict=True)
                content.write("".join(map(_row, rows)).encode())
            content.write(_TAIL.encode())


def _row(values: tuple[object, ...]) -> str:
    return (
        f'<table:table-row table:style-name="ro1">{"".join(map(_cell, values))}</table:table-row>'
    )


def _cell(value: object) -> str:
    if value is None:
        return "<table:table-cell/>"
    if isinstance(value, str):
        kind, stored, shown = "string", "", escape(value)
    elif isinstance(value, bool):
        kind, shown = "boolean", str(value).upper()
        stored = f' office:boolean-value="{shown.lower()}"'
    elif isinstance(value, datetime.datetime):
        kind, stored, shown = "date", f' office:date-value="{value.isoformat()}"', str(value)
    else:
        kind, shown = "float", repr(value)
        stored = f' office:value="{shown}"'
    return (
        f'<table:table-cell office:value-type="{kind}"{stored} calcext:value-type="{kind}">'
        f"<text:p>{shown}</text:p></table:table-cell>"
    )
