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


def write_cells(rowferry, book, sheets, *options, **keywords):
    """Writes {sheet: {address: value}} with --out-cells, and returns what was said."""

    def fields(value):
        if isinstance(value, str) and value.startswith("="):
            return {"formula": value}
        kind = {str: "text", bool: "bool"}.get(type(value), "number")
        return {"type": kind, "value": str(value)}

    lines = "".join(
        json.dumps({"sheet": sheet, "address": address, **fields(value)}) + "\n"
        for sheet, values in sheets.items()
        for address, value in values.items()
        if value is not None
    )
    arguments = ["copy", "-", book, "--from", "jsonl", "--out-cells", *options]
    return rowferry(*arguments, stdin=lines.encode(), **keywords).stderr


def by_address(rows):
    return {
        f"{chr(ord('A') + column)}{number}": value
        for number, row in enumerate(rows, start=1)
        for column, value in enumerate(row)
    }


def formulas(rowferry, path):
    """By sheet and address, as rowferry's reader turns them back into text."""
    lines = map(json.loads, rowferry("cells", path, "--bad-formulas=warn").text.splitlines())
    return {f"{c['sheet']}!{c['address']}": c["formula"] for c in lines if "formula" in c}
