from datetime import datetime

import pyarrow as pa
from python_calamine import CalamineWorkbook

from tests.conformance.adapter import REFUSED, As, FileAdapter
from tests.conformance.text_types import TYPES_THROUGH_TEXT

AS_WALL_CLOCK = As(
    pa.timestamp("us"), lambda instant: datetime(*instant.utctimetuple()[:6], instant.microsecond)
)


class Xlsx(FileAdapter):
    connectors = ("xlsx", "workbook")
    extension = "xlsx"
    types = {
        **TYPES_THROUGH_TEXT,
        "timestamptz": AS_WALL_CLOCK,
        "timestamp(us,Asia/Tokyo)": AS_WALL_CLOCK,
    }
    edges = {"long text": REFUSED}

    def count_rows(self, location):
        return CalamineWorkbook.from_path(location).get_sheet_by_index(0).height - 1


class Xls(Xlsx):
    connectors = ("xls",)
    extension = "xls"
    many_rows = 65_000
