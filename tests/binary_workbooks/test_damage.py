"""Damage is named, and never crashes the program or passes as a shorter table."""

import random
from struct import pack

import pytest

from bench.xlsb import record, row_header
from tests.binary_workbooks import xls, xlsb
from tests.binary_workbooks.compound import compound
from tests.binary_workbooks.test_formulas import ARRAY, XLS_SCOPE, XLSB_ARRAY, XLSB_SCOPE

WHOLE = xls.stream(xls.number(0, 0, 1) + xls.number(1, 0, 2))
FIRST_ROW = row_header(0) + xlsb.number(0, 1)

DAMAGE = {
    "xls without its end": (compound({"Workbook": WHOLE[:-4]}), "cut short"),
    "xls cut in a cell": (WHOLE[:-9], "cut short"),
    "xls of zeros": (compound({"Workbook": bytes(5000)}), "does not start as a workbook"),
    "xls sheet elsewhere": (WHOLE[:24] + pack("<I", 20) + WHOLE[28:], "not where it is said"),
    "xls sheet far away": (WHOLE[:24] + pack("<i", -1) + WHOLE[28:], "cut short"),
    "xls short number": (xls.book(xls.cell(0x203, 1, 2, b"1234")), "cell C2: the workbook is"),
    "xls long label": (
        xls.book(xls.cell(0x204, 1, 2, b"\xff\xff\0ab")),
        "cell C2: the workbook is",
    ),
    "xls far column": (xls.book(xls.number(0, 65_535, 1)), "beyond the last column"),
    "xls missing string": (xls.book(xls.shared(1, 2, 0xFFFFFFFF)), "refers to string 4294967295"),
    "xlsb without its end": (xlsb.book({"s": xlsb.sheet(FIRST_ROW)[:-6]}), "cut short"),
    "xlsb empty part": (xlsb.book({"s": b""}), "cut short"),
    "xlsb other part": (xlsb.book({"s": b"<worksheet/>" * 50}), "does not start as a sheet"),
    "xlsb huge record": (xlsb.book(FIRST_ROW + b"\6\xff\xff\xff\x7f"), "cut short"),
    "xlsb huge text": (xlsb.book(FIRST_ROW + xlsb.cell(6, 2, pack("<I", 1 << 31))), "cell C1"),
    "xlsb far column": (xlsb.book(FIRST_ROW + xlsb.number(16_384, 1)), "outside the sheet"),
    "xlsb far row": (xlsb.book(row_header(0xFFFFFFFF) + xlsb.number(0, 1)), "record of a row"),
    "xlsb no row": (xlsb.book(xlsb.number(0, 1)), "outside the sheet"),
    "xlsb missing string": (xlsb.book(FIRST_ROW + xlsb.cell(7, 1, bytes(4))), "refers to string"),
}


@pytest.mark.parametrize("case", DAMAGE)
def test_damage_is_named(read, case):
    content, cause = DAMAGE[case]
    said = read.refusal(content)
    assert said.startswith("error: book")
    assert cause in said


def test_the_checksum_of_an_xlsb_sheet_is_verified(read):
    content = bytearray(xlsb.book(FIRST_ROW))
    name = b"xl/worksheets/sheet1.bin"
    content[content.index(name) - 16] ^= 1
    content[content.rindex(name) - 30] ^= 1
    assert "damaged" in read.refusal(content)


def test_an_encrypted_stream_is_never_read_as_cells(read):
    file_pass = xls.record(0x2F, pack("<3H", 1, 1, 1) + bytes(48))
    stream = xls.substream(5, file_pass + random.Random(1).randbytes(500))
    read.run("cells", compound({"Workbook": stream}), status=1)
    assert "password" in read.said


def test_a_damaged_sheet_leaves_the_others_readable(read):
    content = xls.book({"bad": xls.cell(0x203, 0, 0, b""), "good": xls.number(0, 0, 1)})
    assert read.values(content, "--sheet=good") == {"A1": 1}


def mutated(content, draw):
    content = bytearray(content)
    for _ in range(draw.randint(1, 3)):
        content[draw.randrange(len(content))] = draw.choice([0, 1, 127, 255, draw.randrange(256)])
    return bytes(content)


@pytest.mark.parametrize("kind", ["xls", "xlsb"])
def test_changed_bytes_end_in_cells_or_in_a_message(read, kind):
    draw = random.Random(5)
    array = xls.formula(0, 1, b"\x60" + bytes(7), extra=ARRAY)
    stream = xls.stream(xls.label(0, 0, "a") + array, XLS_SCOPE)
    rows = FIRST_ROW + xlsb.formula(1, b"\x60" + bytes(14), XLSB_ARRAY) + record(17, bytes(8))
    statuses = set()
    for _ in range(40):
        whole = xlsb.book(mutated(rows, draw), **XLSB_SCOPE) if kind == "xlsb" else None
        read.path.write_bytes(whole or compound({"Workbook": mutated(stream, draw)}))
        outcome = read.rowferry("cells", read.path, status=None)
        assert outcome.status == 0 or outcome.stderr.count("error: ") == 1
        statuses.add(outcome.status)
    assert statuses == {0, 1}


def test_a_far_row_takes_no_time(rowferry, tmp_path):
    """A visit to each row of these gaps would take several minutes."""
    far = FIRST_ROW + row_header(999_999_999) + xlsb.number(0, 2)
    (tmp_path / "a.xlsb").write_bytes(xlsb.book({f"s{n}": xlsb.sheet(far) for n in range(200)}))
    table, said = rowferry.read_with_messages("a.xlsb", "--no-header", "--all-sheets", timeout=60)
    assert table["A"].to_pylist() == [1, 2] * 200
    assert f"{200 * 999_999_998:,}" in said
