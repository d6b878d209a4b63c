import csv
from pathlib import Path

from tests.conformance.adapter import FileAdapter
from tests.conformance.text_types import TYPES_THROUGH_TEXT


class Csv(FileAdapter):
    connectors = ("csv",)
    extension = "csv"
    types = TYPES_THROUGH_TEXT
    separator = ","

    def count_rows(self, location):
        with Path(location).open(newline="", encoding="utf-8") as file:
            return sum(1 for _ in csv.reader(file, delimiter=self.separator)) - 1
