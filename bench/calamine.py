"""Reads workbooks with calamine, as a judge of results that owes nothing to rowferry."""

import datetime
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
from python_calamine import CalamineWorkbook


def read_with_calamine(books: Iterable[Path]) -> pa.Table:
    """The rows of the first sheet of each, under a shared header."""
    rows = []
    for book in books:
        header, *body = CalamineWorkbook.from_path(book).get_sheet_by_index(0).to_python()
        rows += body
    return pa.table([list(map(_plain, column)) for column in zip(*rows, strict=True)], names=header)


def _plain(value: object) -> object:
    """calamine gives a gap as empty text, and a time at midnight as a date."""
    if type(value) is datetime.date:
        return datetime.datetime.combine(value, datetime.time())
    return None if value == "" else value
