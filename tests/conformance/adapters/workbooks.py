from datetime import datetime, time

import pyarrow as pa
from python_calamine import CalamineWorkbook

from tests.conformance.adapter import REFUSED, As, Becomes, FileAdapter
from tests.conformance.text_types import TYPES_THROUGH_TEXT

AS_WALL_CLOCK = As(pa.timestamp("us"), lambda at: datetime(*at.utctimetuple()[:6], at.microsecond))
TOO_FINE = "finer than a millisecond"


class Xlsx(FileAdapter):
    connectors = ("xlsx", "workbook")
    extension = "xlsx"
    types = {
        **TYPES_THROUGH_TEXT,
        "timestamptz": AS_WALL_CLOCK,
        "timestamp(us,Asia/Tokyo)": AS_WALL_CLOCK,
    }
    edges = {
        "long text": REFUSED,
        "negative zero": Becomes(0.0),  # It is stored, but read as the 0 that Excel shows.
        "last microsecond of a day": Becomes(time(23, 59, 59, 999_000), TOO_FINE),
        "microsecond before 1970": Becomes(datetime(1970, 1, 1), TOO_FINE),
        "nanosecond": Becomes(1_700_000_000_123_000_000, TOO_FINE),
    }

    def count_rows(self, location):
        return CalamineWorkbook.from_path(location).get_sheet_by_index(0).height - 1


class Xls(Xlsx):
    connectors = ("xls",)
    extension = "xls"
    many_rows = 65_000
    most_columns = 256
