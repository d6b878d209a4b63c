"""Writes xlsb workbooks, which no maintained library does, by [MS-XLSB]."""

import posixpath
import struct
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import pyarrow as pa

_TYPES = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_CONTENT_TYPES = (
    f'<Types xmlns="{_PACKAGE}/content-types">'
    '<Default Extension="bin"'
    ' ContentType="application/vnd.ms-excel.sheet.binary.macroEnabled.main"/>'
    '<Default Extension="rels"'
    ' ContentType="application/vnd.openxmlformats-package.relationships+xml"/></Types>'
)
_DATE_STYLE = 1
_DAYS_BEFORE_1970 = 25_569

#: For each part, the kinds and targets of its relationships. The first one's id is rId1.
Relationships = Mapping[str, Sequence[tuple[str, str]]]


def _seven_bits(number: int) -> bytes:
    return (
        bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _seven_bits(number >> 7)
    )


def record(kind: int, body: bytes = b"") -> bytes:
    return _seven_bits(kind) + _seven_bits(len(body)) + body


def wide(text: str) -> bytes:
    units = text.encode("utf-16-le", "surrogatepass")
    return struct.pack("<I", len(units) // 2) + units


def row_header(index: int, *, hidden: bool = False) -> bytes:
    return record(0, struct.pack("<IIHBBBI", index, 0, 300, 0, 0x10 * hidden, 0, 0))


def sheet_part(rows: bytes, last_row: int, last_column: int, after: bytes = b"") -> bytes:
    dimensions = record(148, struct.pack("<4I", 0, last_row, 0, last_column))
    return record(129) + dimensions + record(145) + rows + record(146) + after + record(130)


def strings_part(strings: Sequence[str]) -> bytes:
    items = b"".join(record(19, b"\0" + wide(text)) for text in strings)
    return record(159, struct.pack("<II", len(strings), len(strings))) + items + record(160)


def styles_part(format_ids: Sequence[int], codes: Mapping[int, str]) -> bytes:
    def group(start: int, items: Sequence[bytes]) -> bytes:
        return record(start, struct.pack("<I", len(items))) + b"".join(items) + record(start + 1)

    def style(parent: int, format_id: int) -> bytes:
        return record(47, struct.pack("<HH12x", parent, format_id))

    return (
        record(278)
        + group(615, [record(44, struct.pack("<H", n) + wide(code)) for n, code in codes.items()])
        + group(626, [style(0xFFFF, 0)])
        + group(617, [style(0, format_id) for format_id in format_ids])
        + record(279)
    )


def main_part(states: Mapping[str, int], *, is_1904: bool = False, links: bytes = b"") -> bytes:
    """`states` has the sheets' names, with 0 for a visible one."""
    sheets = b"".join(
        record(156, struct.pack("<II", state, number) + wide(f"rId{number}") + wide(name))
        for number, (name, state) in enumerate(states.items(), start=1)
    )
    settings = record(153, struct.pack("<II", is_1904, 0) + wide(""))
    calculation = record(157, bytes(26))
    return b"".join(
        [record(131), settings, record(143), sheets, record(144), links, calculation, record(132)]
    )


def write_package(path: Path, parts: Mapping[str, bytes], relationships: Relationships) -> None:
    # Excel too takes the fastest level.
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("[Content_Types].xml", _CONTENT_TYPES)
        for part, targets in {"": [("officeDocument", "xl/workbook.bin")], **relationships}.items():
            items = "".join(
                f'<Relationship Id="rId{number}" Type="{_TYPES}/{kind}" Target="{target}"/>'
                for number, (kind, target) in enumerate(targets, start=1)
            )
            folder, name = posixpath.split(part)
            archive.writestr(
                posixpath.join(folder, "_rels", f"{name}.rels"),
                f'<Relationships xmlns="{_PACKAGE}/relationships">{items}</Relationships>',
            )
        for name, content in parts.items():
            archive.writestr(name, content)


def write_xlsb(table: pa.Table, path: Path) -> None:
    """One sheet with a header, in the records that Excel chooses for such values."""
    codes: dict[str, int] = {}
    whole, real, flag = (struct.Struct(f"<BBII{last}").pack for last in "id?")

    def cell(column: int, style: int, value: object) -> bytes:
        if value is None:
            return b""
        if isinstance(value, str):
            return whole(7, 12, column, style, codes.setdefault(value, len(codes)))
        if isinstance(value, bool):
            return flag(4, 9, column, style, value)
        if isinstance(value, int):
            return whole(2, 12, column, style, value << 2 | 2)
        return real(5, 16, column, style, value)

    styles = [_DATE_STYLE * pa.types.is_timestamp(kind) for kind in table.schema.types]
    columns = [
        (_serials(column) if style else column).to_pylist()
        for column, style in zip(table.columns, styles, strict=True)
    ]
    places = range(table.num_columns)
    rows = [row_header(0), *(cell(at, 0, name) for at, name in enumerate(table.column_names))]
    for index, values in enumerate(zip(*columns, strict=True), start=1):
        rows.append(row_header(index) + b"".join(map(cell, places, styles, values)))
    parts = {
        "worksheets/sheet1.bin": sheet_part(b"".join(rows), table.num_rows, places[-1]),
        "styles.bin": styles_part([0, 164], {164: "yyyy-mm-dd hh:mm:ss"}),
        "sharedStrings.bin": strings_part(list(codes)),
    }
    write_package(
        path,
        {f"xl/{name}": part for name, part in parts.items()}
        | {"xl/workbook.bin": main_part({"data": 0})},
        {
            "xl/workbook.bin": list(
                zip(["worksheet", "styles", "sharedStrings"], parts, strict=True)
            )
        },
    )


def _serials(moments: pa.ChunkedArray) -> pa.Array:
    millis = moments.cast(pa.timestamp("ms")).cast(pa.int64()).to_numpy()
    return pa.array(millis / 86_400_000 + _DAYS_BEFORE_1970, from_pandas=True)
