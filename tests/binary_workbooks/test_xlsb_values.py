"""The values of xlsb cells, however they are stored."""

import io
from struct import pack

import numpy as np
import pytest
import pyxlsb
from python_calamine import CalamineWorkbook

from bench import tables
from bench.calamine import read_with_calamine
from bench.equality import require_equal
from bench.xlsb import record, row_header, wide, write_xlsb
from tests.binary_workbooks.xlsb import book, cell, formula, label, number


def by_calamine(content):
    return CalamineWorkbook.from_filelike(io.BytesIO(content)).get_sheet_by_index(0).to_python()


def by_pyxlsb(content):
    with pyxlsb.open_workbook(io.BytesIO(content)) as workbook, workbook.get_sheet(1) as sheet:
        return [each.v for row in sheet.rows(sparse=True) for each in row if each.v is not None]


@pytest.fixture(scope="module")
def orders(tmp_path_factory):
    """Several pieces of records."""
    path = tmp_path_factory.mktemp("xlsb") / "orders.xlsb"
    table = tables.orders(np.random.default_rng(1), 6000)
    write_xlsb(table, path)
    require_equal(table, read_with_calamine([path]), tolerant=True)
    return path, table


@pytest.mark.parametrize("options", [["--threads=1"], ["--threads=4"], ["--memory=16MiB"]])
def test_a_table_is_read_exactly(rowferry, orders, options):
    path, table = orders
    require_equal(table, rowferry.read(path, *options))


def test_strings_beyond_the_memory_budget_are_read(read):
    texts = [f"{row:04}" + "東😀" * 1200 for row in range(2500)]
    rows = b"".join(row_header(row) + cell(7, 0, pack("<I", row)) for row in range(len(texts)))
    assert read.table(book(rows, strings=texts), "--no-header", "--memory=16MiB") == {"A": texts}


def test_a_row_may_be_larger_than_a_piece(read):
    texts = [f"{column:03}" * 10_000 for column in range(40)]
    wide_row = b"".join(label(column, text) for column, text in enumerate(texts))
    content = book(row_header(0) + wide_row + row_header(1) + number(0, 1))
    assert list(read.values(content).values()) == [*texts, 1]


def test_rk_numbers_in_all_four_forms_r21(read):
    forms = {-5 << 2 | 2: -5, -2022270 << 2 | 3: -20222.7, 0x3FF80000: 1.5, 0x405EC001: 1.23}
    cells = (cell(2, column, pack("<I", rk & 0xFFFFFFFF)) for column, rk in enumerate(forms))
    content = book(row_header(0) + b"".join(cells))
    assert by_calamine(content) == [list(forms.values())]
    assert list(read.values(content).values()) == list(forms.values())


def test_each_kind_of_cell_and_of_result(read):
    code = b"\x1e\1\0"
    content = book(
        row_header(0)
        + cell(1, 0, b"")
        + cell(4, 1, b"\1")
        + cell(7, 2, pack("<I", 1))
        + formula(3, code, kind=8, result=wide("größe"))
        + formula(4, code, result=pack("<d", 2.5))
        + formula(5, code, kind=10, result=b"\0"),
        strings=["no", "_x000D_ stays"],
    )
    expected = [True, "_x000D_ stays", "größe", 2.5, False]
    assert by_pyxlsb(content) == expected
    assert read.values(content) == dict(zip(["B1", "C1", "D1", "E1", "F1"], expected, strict=True))


def test_rich_text_and_cells_without_a_column(read):
    rich = cell(62, 1, b"\1" + wide("rich") + pack("<IHH", 1, 0, 0))
    short = (
        record(12, bytes(4)) + record(16, pack("<Id", 0, 2.5)) + record(17, bytes(4) + wide("a"))
    )
    content = book(row_header(0) + rich + short + row_header(1) + record(15, bytes(4) + b"\1"))
    assert read.values(content) == {"B1": "rich", "D1": 2.5, "E1": "a", "A2": True}


def test_errors_are_reported_and_never_zero(read):
    cells = [
        label(0, "n"),
        number(0, 1),
        cell(3, 0, b"\x2a"),
        formula(0, b"\x1e\1\0", kind=11, result=b"\7"),
    ]
    content = book(b"".join(row_header(row) + each for row, each in enumerate(cells)))
    assert list(read.values(content).values()) == ["n", 1, "#N/A", "#DIV/0!"]
    assert read.table(content) == {"n": [1, None, None]}
    assert "A3" in read.said


def test_dates_follow_the_format_and_the_date_system_r13(read):
    # The top byte of a style holds flags.
    cells = number(0, 43830, style=1 | 1 << 24) + number(1, 2.5, style=2)
    formats = {"formats": [0, 14, 164], "codes": {164: '0.00" days"'}}
    content = book(row_header(0) + cells, is_1904=True, **formats)
    assert str(by_calamine(content)[0][0]) == "2024-01-01"
    assert read.values(content) == {"A1": "2024-01-01T00:00:00", "B1": 2.5}
    assert read.cells(content, "text") == {"A1": "1/1/2024", "B1": "2.50 days"}


def test_dimensions_are_ignored_and_distant_cells_are_cheap_r1_r12(read):
    content = book(row_header(0) + number(0, 1) + row_header(1_048_575) + number(16_383, 2))
    assert read.values(content) == {"A1": 1, "XFD1048576": 2}
