from pathlib import Path

import pyarrow as pa

from tests.conformance.adapter import As, FileAdapter
from tests.conformance.subject import json_lines
from tests.conformance.text_types import AS_JSON, TYPES_THROUGH_TEXT


class JsonLines(FileAdapter):
    connectors = ("jsonl",)
    extension = "jsonl"
    types = {
        **{kind: back for kind, back in TYPES_THROUGH_TEXT.items() if back != AS_JSON},
        "map<string,int64>": As(pa.struct({"a": pa.int64(), "b": pa.int64()}), dict),
    }
    empty_keeps_columns = False

    def count_rows(self, location):
        return len(json_lines(Path(location)))
