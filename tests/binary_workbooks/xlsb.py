"""Assembles xlsb workbooks by [MS-XLSB]. Rows and columns count from 0."""

import io
from struct import pack

from bench.xlsb import (
    main_part,
    record,
    sheet_part,
    strings_part,
    styles_part,
    wide,
    write_package,
)


def cell(kind, column, rest, style=0):
    return record(kind, pack("<II", column, style) + rest)


def number(column, value, style=0):
    return cell(5, column, pack("<d", value), style)


def label(column, value):
    return cell(6, column, wide(value))


def tokens(code, extra=b""):
    return pack("<I", len(code)) + code + pack("<I", len(extra)) + extra


def formula(column, code, extra=b"", kind=9, result=bytes(8)):
    return cell(kind, column, result + bytes(2) + tokens(code, extra))


def member(column, anchor):
    """A cell of a shared or array formula."""
    return formula(column, pack("<BI", 1, anchor[0]), pack("<I", anchor[1]))


def defined_name(name, code, flags=0, tab=-1):
    return record(39, pack("<IBi", flags, 0, tab) + wide(name) + tokens(code) + pack("<i", -1))


def links(*spans, books=b""):
    """Book 0 is the workbook itself, and `books` follow it."""
    listed = pack("<I", len(spans)) + b"".join(pack("<Iii", *span) for span in spans)
    return record(353) + record(357) + books + record(362, listed) + record(354)


def sheet(rows, after=b""):
    return sheet_part(rows, 9, 9, after)


def book(sheets, *, strings=(), formats=(0,), codes=None, states=None, related=None, **main):
    """`sheets` has parts by name, or is the rows of one. A part of None is a chart.

    `related` has further parts by kind: an externalLink, which is then rId4 if there is one sheet,
    or one that belongs to the first sheet.
    """
    if isinstance(sheets, bytes):
        sheets = {"Sheet1": sheet(sheets)}
    parts, owned, of_sheet = {}, [], []

    def add(kind, name, content):
        parts[f"xl/{name}"] = content
        if kind in ("comments", "table"):
            of_sheet.append((kind, f"../{name}"))
        else:
            owned.append((kind, name))

    for index, part in enumerate(sheets.values(), start=1):
        kind = "chartsheet" if part is None else "worksheet"
        add(kind, f"{kind}s/sheet{index}.bin", record(129) + record(130) if part is None else part)
    add("styles", "styles.bin", styles_part(formats, codes or {}))
    add("sharedStrings", "sharedStrings.bin", strings_part(strings))
    for kind, content in (related or {}).items():
        add(kind, f"{kind}1.bin", content)
    parts["xl/workbook.bin"] = main_part(dict.fromkeys(sheets, 0) | (states or {}), **main)
    file = io.BytesIO()
    write_package(file, parts, {"xl/workbook.bin": owned, "xl/worksheets/sheet1.bin": of_sheet})
    return file.getvalue()
