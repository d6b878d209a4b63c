from pathlib import Path

from tests.conformance.adapter import FileAdapter
from tests.conformance.subject import json_lines
from tests.conformance.text_types import TYPES_THROUGH_TEXT


class JsonLines(FileAdapter):
    connectors = ("jsonl",)
    extension = "jsonl"
    types = TYPES_THROUGH_TEXT
    empty_keeps_columns = False

    def count_rows(self, location):
        return len(json_lines(Path(location)))
