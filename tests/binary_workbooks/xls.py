"""Assembles the records of xls by [MS-XLS]. Rows and columns count from 0."""

from struct import pack

from tests.binary_workbooks.compound import compound

BIFF5, BIFF8 = 0x0500, 0x0600
TEXT_RESULT = bytes.fromhex("000000000000ffff")


def record(kind, body=b""):
    return pack("<HH", kind, len(body)) + body


def text(value, length="H"):
    """Bytes are taken as the text of BIFF5."""
    if isinstance(value, bytes):
        return pack(f"<{length}", len(value)) + value
    units = value.encode("utf-16-le", "surrogatepass")
    return pack(f"<{length}B", len(units) // 2, 1) + units


def substream(kind, records, version=BIFF8):
    bof = pack("<4H", version, kind, 0x0DBB, 0x07CC) + bytes(8 * (version == BIFF8))
    return record(0x809, bof) + records + record(0x0A)


def cell(kind, row, column, rest, style=0):
    return record(kind, pack("<3H", row, column, style) + rest)


def number(row, column, value, style=0):
    return cell(0x203, row, column, pack("<d", value), style)


def label(row, column, value):
    return cell(0x204, row, column, text(value))


def shared(row, column, code):
    return cell(0xFD, row, column, pack("<I", code))


def formula(row, column, code, result=bytes(8), extra=b""):
    return cell(6, row, column, result + pack("<HIH", 0, 0, len(code)) + code + extra)


def member(row, column, anchor, token=1):
    """A cell of a shared or array formula, or with the token 2 of a data table."""
    return formula(row, column, pack("<BHH", token, *anchor))


def styles(*format_ids, version=BIFF8):
    rest = bytes(14 if version == BIFF8 else 10)
    return b"".join(record(0xE0, pack("<3H", 0, each, 1) + rest) for each in format_ids)


def defined_name(name, code, flags=0, tab=0):
    head = pack("<HBBHHH4x", flags, 0, len(name), len(code), 0, tab)
    return record(0x18, head + text(name, "B")[1:] + code)


def links(*spans, books=b""):
    """Book 0 is the workbook itself, and `books` follow it."""
    listed = pack("<H", len(spans)) + b"".join(pack("<Hhh", *span) for span in spans)
    return record(0x1AE, pack("<HH", 1, 0x0401)) + books + record(0x17, listed)


def stream(sheets, shared_records=b"", version=BIFF8, options=None):
    """`sheets` has records by name, or is those of one. `options` has states and types by name."""
    if isinstance(sheets, bytes):
        sheets = {"Sheet1" if version == BIFF8 else b"Sheet1": sheets}

    def head(offset):
        listed = b""
        for name, records in sheets.items():
            where = pack("<IBB", offset, *(options or {}).get(name, (0, 0)))
            listed += record(0x85, where + text(name, "B"))
            offset += len(substream(0x10, records, version))
        return substream(5, listed + shared_records, version)

    bodies = (substream(0x10, records, version) for records in sheets.values())
    return head(len(head(0))) + b"".join(bodies)


def book(sheets, shared_records=b"", version=BIFF8, options=None):
    name = "Workbook" if version == BIFF8 else "Book"
    return compound({name: stream(sheets, shared_records, version, options)})
