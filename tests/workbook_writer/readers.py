"""Independent readers. Each gives {sheet: rows}, with None for an empty cell."""

import datetime
import io
import zipfile
from dataclasses import dataclass

import openpyxl
import xlrd
from openpyxl.utils import column_index_from_string
from openpyxl.utils.escape import unescape
from python_calamine import CalamineWorkbook


def with_openpyxl(path):
    # openpyxl leaves the standard's _xHHHH_ escapes to its caller.
    def value(cell):
        return unescape(cell) if isinstance(cell, str) else cell

    return {
        sheet.title: [[value(cell) for cell in row] for row in sheet.values]
        for sheet in openpyxl.load_workbook(path, data_only=True)
    }


def open_xls(path):
    complaints = io.StringIO()
    book = xlrd.open_workbook(path, formatting_info=True, logfile=complaints)
    assert complaints.getvalue() == ""
    return book


def with_xlrd(path):
    book = open_xls(path)

    def value(cell):
        if cell.ctype in (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK):
            return None
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return bool(cell.value)
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
        code = _xls_format(book, cell)
        if cell.ctype == xlrd.XL_CELL_TEXT:
            return cell.value
        if code.startswith("[h]"):
            return datetime.timedelta(milliseconds=round(cell.value * 86_400_000))
        if cell.ctype != xlrd.XL_CELL_DATE:
            return cell.value
        moment = xlrd.xldate_as_datetime(cell.value, book.datemode)
        return moment if "y" in code else moment.time()

    return {s.name: [[value(cell) for cell in row] for row in s.get_rows()] for s in book.sheets()}


def _xls_format(book, cell):
    return book.format_map[book.xf_list[cell.xf_index].format_key].format_str


def with_calamine(path):
    """It cannot tell empty text from an empty cell, and gives None for both."""

    def value(cell):
        if type(cell) is datetime.date:
            return datetime.datetime.combine(cell, datetime.time())
        return None if cell == "" else cell

    book = CalamineWorkbook.from_path(path)
    return {
        name: [
            [value(cell) for cell in row]
            for row in book.get_sheet_by_name(name).to_python(skip_empty_area=False)
        ]
        for name in book.sheet_names
    }


def sheets(path):
    return with_xlrd(path) if path.suffix == ".xls" else with_openpyxl(path)


def rows(path):
    (only,) = sheets(path).values()
    return only


def part(path, name="xl/worksheets/sheet1.xml"):
    with zipfile.ZipFile(path) as archive:
        return archive.read(name).decode()


@dataclass
class Look:
    """How a sheet appears. Rows and columns are counted from 0."""

    formats: dict[tuple[int, int], str]
    bold: set[tuple[int, int]]
    widths: dict[int, float]
    frozen_rows: int
    filter: str | None
    comments: dict[tuple[int, int], tuple[str, str]]


def look(path, index=0):
    return _look_of_xls(path, index) if path.suffix == ".xls" else _look_of_xlsx(path, index)


def _look_of_xlsx(path, index):
    sheet = openpyxl.load_workbook(path).worksheets[index]
    cells = {(cell.row - 1, cell.column - 1): cell for row in sheet.rows for cell in row}
    return Look(
        formats={at: cell.number_format for at, cell in cells.items()},
        bold={at for at, cell in cells.items() if cell.font.b},
        widths={
            column_index_from_string(k) - 1: v.width for k, v in sheet.column_dimensions.items()
        },
        frozen_rows=sheet[sheet.freeze_panes].row - 1 if sheet.freeze_panes else 0,
        filter=sheet.auto_filter.ref,
        comments={
            at: (cell.comment.text, cell.comment.author)
            for at, cell in cells.items()
            if cell.comment
        },
    )


def _look_of_xls(path, index):
    book = open_xls(path)
    sheet = book.sheet_by_index(index)
    cells = {(r, c): cell for r, row in enumerate(sheet.get_rows()) for c, cell in enumerate(row)}
    fonts = {at: book.font_list[book.xf_list[c.xf_index].font_index] for at, c in cells.items()}
    filter_name = book.name_and_scope_map.get(("_filterdatabase", index))
    return Look(
        formats={at: _xls_format(book, cell) for at, cell in cells.items()},
        bold={at for at, font in fonts.items() if font.weight == 700},
        widths={column: info.width / 256 for column, info in sheet.colinfo_map.items()},
        frozen_rows=sheet.horz_split_pos if sheet.panes_are_frozen else 0,
        filter=filter_name and range_of(filter_name),
        comments={at: (note.text, note.author) for at, note in sheet.cell_note_map.items()},
    )


def range_of(xls_name):
    _, top, bottom, left, right = xls_name.area2d(clipped=False)
    return f"{xlrd.cellname(top, left)}:{xlrd.cellname(bottom - 1, right - 1)}"
