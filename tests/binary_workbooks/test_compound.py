"""The container of xls."""

import struct

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlrd

from tests.binary_workbooks import xls
from tests.binary_workbooks.compound import END, compound

TABLE, DIRECTORY = 512, 1024
ENTRY = DIRECTORY + 128


def numbers(count):
    return xls.stream(b"".join(xls.number(row, 0, row + 0.5) for row in range(count)))


def patched(content, at, value):
    return content[:at] + struct.pack("<I", value) + content[at + 4 :]


@pytest.mark.parametrize("count", [100, 1000], ids=["small stream", "large stream"])
@pytest.mark.parametrize("shift", [9, 12], ids=["version 3", "version 4"])
def test_scattered_sectors_are_joined(read, count, shift):
    content = compound({"Other": bytes(700), "WORKBOOK": numbers(count)}, shift, scattered=True)
    expected = [row + 0.5 for row in range(count)]
    if shift == 9:  # xlrd does not know version 4.
        assert xlrd.open_workbook(file_contents=content)[0].col_values(0) == expected
    assert list(read.values(content).values()) == expected


def test_a_table_of_sectors_may_outgrow_the_header(rowferry, tmp_path):
    table = pa.table({f"c{n}": [row + n / 64 for row in range(15_000)] for n in range(1, 33)})
    table = table.append_column("long", [[f"{row:0200}x" for row in range(15_000)]])
    pq.write_table(table, tmp_path / "in.parquet")
    rowferry("copy", "in.parquet", "big.xls")
    assert struct.unpack_from("<I", (tmp_path / "big.xls").read_bytes(), 72) != (0,)
    assert rowferry.read("big.xls").equals(table)


def test_a_last_sector_need_not_be_full(read):
    stream = numbers(1000)
    assert len(read.values(compound({"Workbook": stream})[: -(-len(stream) % 512)])) == 1000


def test_the_newer_of_two_streams_is_read(read):
    old = xls.stream(xls.label(0, 0, b"old"), version=xls.BIFF5)
    content = compound({"Book": old, "Workbook": xls.stream(xls.label(0, 0, "new"))})
    assert read.values(content) == {"A1": "new"}


@pytest.mark.parametrize(
    ("at", "value", "cause"),
    [
        pytest.param(TABLE + 4 * 5, 3, "runs in a loop", id="loop in a stream"),
        pytest.param(TABLE + 4 * 1, 1, "runs in a loop", id="loop in the directory"),
        pytest.param(TABLE + 4 * 5, END, "shorter than it declares", id="early end"),
        pytest.param(TABLE + 4 * 5, 0x7FFFFFFF, "cut short", id="far sector"),
        pytest.param(ENTRY + 120, 0xFFFFFFF0, "wrong size", id="huge stream"),
        pytest.param(76, 0x7FFFFFFF, "cut short", id="far table"),
        pytest.param(30, 31, "header", id="huge sectors"),
    ],
)
def test_damage_is_refused(read, at, value, cause):
    said = read.refusal(patched(compound({"Workbook": numbers(1000)}), at, value))
    assert "book: the workbook is damaged" in said
    assert cause in said


def test_a_loop_among_small_sectors_is_refused(read):
    content = compound({"Workbook": numbers(100)})
    assert "runs in a loop" in read.refusal(patched(content, len(content) - 512 + 4 * 3, 1))


def test_a_huge_count_of_tables_and_a_loop_of_siblings_do_no_harm(read):
    content = patched(compound({"Workbook": numbers(1000)}), 44, 0xFFFFFFFF)
    assert len(read.values(patched(content, ENTRY + 72, 1))) == 1000


@pytest.mark.parametrize("size", [8, 511, 600, 1100, 10_000])
def test_a_cut_file_is_refused(read, size):
    assert "damaged" in read.refusal(compound({"Workbook": numbers(1000)})[:size])


def test_another_kind_of_document_is_named_as_such(read):
    assert "not a workbook" in read.refusal(compound({"WordDocument": bytes(5000)}))


def property_set(identifier, values):
    index, body = b"", b""
    for number, value in values.items():
        index += struct.pack("<II", number, 8 + 8 * len(values) + len(body))
        body += value + bytes(-len(value) % 4)
    section = struct.pack("<II", 8 + len(index + body), len(values)) + index + body
    return struct.pack("<HH20xI16sI", 0xFFFE, 0, 1, bytes.fromhex(identifier), 48) + section


def test_properties_are_decoded_by_their_own_code_page(read):
    summary = property_set(
        "e0859ff2f94f6810ab9108002b27b3d9",
        {
            1: struct.pack("<IH", 2, 1251),
            2: struct.pack("<II", 30, 6) + "Отчёт\0".encode("cp1251"),
            12: struct.pack("<IQ", 64, 116_444_736_000_000_000 + 86_401 * 10**7),
        },
    )
    content = compound({"Workbook": numbers(2), "\5SummaryInformation": summary})
    assert read.inspect(content)["properties"] == {
        "title": "Отчёт",
        "created": "1970-01-02T00:00:01Z",
    }


def test_properties_are_named_as_in_xlsx(read, rowferry, tmp_path):
    pq.write_table(pa.table({"n": [1]}), tmp_path / "in.parquet")
    given = {"title": "Größen 東京", "creator": "Ada", "company": "Acme", "custom.Région": "Süd"}
    options = [f"--out-property={name}={value}" for name, value in given.items()]
    for name in ("out.xls", "out.xlsx"):
        rowferry("copy", "in.parquet", name, *options)
        assert read.inspect((tmp_path / name).read_bytes())["properties"].items() >= given.items()
