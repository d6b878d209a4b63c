"""Workbooks for formulas, made by other programs."""

import json

import openpyxl


def save(path, **sheets):
    """Each sheet is a list of rows or a dict by address. openpyxl stores no result of a formula."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, cells in sheets.items():
        sheet = book.create_sheet(name)
        if isinstance(cells, dict):
            for address, value in cells.items():
                sheet[address] = value
        else:
            for row in cells:
                sheet.append(row)
    book.save(path)
    return path


def cells(rowferry, path, *options):
    """The values of one sheet by address, and what was said."""
    outcome = rowferry("cells", path, "--sheet", "1", *options)
    lines = map(json.loads, outcome.text.splitlines())
    return {cell["address"]: cell["value"] for cell in lines}, outcome.stderr
