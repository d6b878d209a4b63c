"""The tables that every connector is given."""

import re
import sys
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import pyarrow as pa

_MOMENTS = [datetime(2024, 2, 29, 13, 45, 30, 250000), None, datetime(1969, 7, 20, 20, 17, 40)]
_INSTANTS = [moment and moment.replace(tzinfo=UTC) for moment in _MOMENTS]
_DAYS = [date(2024, 2, 29), None, date(1969, 7, 20)]
_TIMES = [time(13, 45, 30, 250000), None, time(0, 0, 1)]
_WORDS = ["Zürich", None, "plain text"]

# By the spelling of --type. Each has a null between two ordinary values.
TYPES = {
    "bool": pa.array([True, None, False]),
    "int8": pa.array([-128, None, 127], pa.int8()),
    "int16": pa.array([-32768, None, 32767], pa.int16()),
    "int32": pa.array([-(2**31), None, 2**31 - 1], pa.int32()),
    "int64": pa.array([-5_000_000_000, None, 42], pa.int64()),
    "uint8": pa.array([0, None, 255], pa.uint8()),
    "uint16": pa.array([0, None, 65535], pa.uint16()),
    "uint32": pa.array([0, None, 2**32 - 1], pa.uint32()),
    "uint64": pa.array([0, None, 5_000_000_000], pa.uint64()),
    "float16": pa.array([1.5, None, -0.25]).cast(pa.float16()),
    "float32": pa.array([1.5, None, -0.25], pa.float32()),
    "float64": pa.array([0.1, None, -1234.5]),
    "decimal(9,2)": pa.array([Decimal("1234.50"), None, Decimal("-0.25")], pa.decimal128(9, 2)),
    "decimal(50,2)": pa.array([Decimal("1234.50"), None, Decimal("-0.25")], pa.decimal256(50, 2)),
    "string": pa.array(_WORDS),
    "large_string": pa.array(_WORDS, pa.large_string()),
    "string_view": pa.array(_WORDS, pa.string_view()),
    "dictionary<int32,string>": pa.array(_WORDS).dictionary_encode(),
    "binary": pa.array([b"\x00\xff\xfe", None, b"bytes"]),
    "binary(3)": pa.array([b"\x00\xff\xfe", None, b"abc"], pa.binary(3)),
    "date": pa.array(_DAYS),
    "date64": pa.array(_DAYS, pa.date64()),
    "time": pa.array(_TIMES),
    "time(ms)": pa.array(_TIMES, pa.time32("ms")),
    "timestamp": pa.array(_MOMENTS),
    "timestamp(ms)": pa.array(_MOMENTS, pa.timestamp("ms")),
    "timestamp(ns)": pa.array(_MOMENTS, pa.timestamp("ns")),
    "timestamptz": pa.array(_INSTANTS, pa.timestamp("us", "UTC")),
    "timestamp(us,Asia/Tokyo)": pa.array(_INSTANTS, pa.timestamp("us", "Asia/Tokyo")),
    "duration": pa.array([timedelta(hours=30, seconds=1.5), None, timedelta(minutes=5)]),
    "month_day_nano_interval": pa.array([(1, 2, 0), None, (0, 7, 0)], pa.month_day_nano_interval()),
    "list<int64>": pa.array([[1, 2], None, [3, 4, 5]]),
    "struct<x:int64,y:string>": pa.array([{"x": 1, "y": "a"}, None, {"x": 2, "y": "b"}]),
    "map<string,int64>": pa.array(
        [[("a", 1), ("b", 2)], None, [("a", 3), ("b", 4)]], pa.map_(pa.string(), pa.int64())
    ),
    "null": pa.nulls(3),
}

# The types that only edges have.
_WIDE_DECIMAL = "decimal(38,10)"
_ORDINARY = {**TYPES, _WIDE_DECIMAL: pa.array([Decimal("1.5")], pa.decimal128(38, 10))}

# A name, a type and a value.
EDGES = {
    "least int64": ("int64", -(2**63)),
    "greatest int64": ("int64", 2**63 - 1),
    "integer that no double holds": ("int64", 2**53 + 1),
    "greatest uint64": ("uint64", 2**64 - 1),
    "float of 17 digits": ("float64", 0.1 + 0.2),
    "greatest float": ("float64", sys.float_info.max),
    "least float": ("float64", 5e-324),
    "negative zero": ("float64", -0.0),
    "nan": ("float64", float("nan")),
    "infinity": ("float64", float("-inf")),
    "decimal of 38 digits": (_WIDE_DECIMAL, Decimal("1234567890123456789012345678.0123456789")),
    "empty text": ("string", ""),
    "outer spaces": ("string", "  both ends "),
    "leading zeros": ("string", "007"),
    "the word null": ("string", "null"),
    "formula": ("string", "=1+1"),
    "separators and quotes": ("string", "a,b;c\t\"d\" 'e' \\n \\"),
    "line ends": ("string", "one\ntwo\r\nthree\rfour"),
    "markup": ("string", "<a>&amp; _x0041_ ]]> {}"),
    "control characters": ("string", "a\x00b\x01c\x1bd\x7f"),
    "beyond the basic plane": ("string", "😀 表 e\u0301 \ufeff \u2028"),
    "long text": ("string", "forty thousand characters " * 1600),
    "empty binary": ("binary", b""),
    "every byte": ("binary", bytes(range(256))),
    "first date": ("date", date.min),
    "last date": ("date", date.max),
    "day before 1900-03-01": ("date", date(1900, 2, 28)),
    "midnight": ("time", time.min),
    "last microsecond of a day": ("time", time.max),
    "microsecond before 1970": ("timestamp", datetime(1969, 12, 31, 23, 59, 59, 999999)),
    "nanosecond": ("timestamp(ns)", 1_700_000_000_123_456_789),
    "negative duration": ("duration", timedelta(seconds=-90)),
    "empty list": ("list<int64>", []),
    "list of one": ("list<int64>", [7]),
    "list with a null": ("list<int64>", [1, None]),
}

ORDER_TYPES = {"id": "int64", "city": "string", "amount": "float64", "paid": "bool"}


def column_name(label):
    return "c_" + re.sub(r"\W+", "_", label).strip("_").lower()


def types_table(spellings):
    """Returns the table and the spelling of each column's type."""
    columns = {column_name(spelling): spelling for spelling in spellings}
    table = pa.table({"id": [0, 1, 2], **{name: TYPES[kind] for name, kind in columns.items()}})
    return table, {"id": "int64", **columns}


def edges_table(labels):
    """Edge i is in row i of a column of its own. A last row holds an ordinary value of each."""
    columns, spellings = {"id": range(len(labels) + 1)}, {"id": "int64"}
    for row, label in enumerate(labels):
        spelling, value = EDGES[label]
        ordinary = _ORDINARY[spelling][:1]
        values = pa.array([value if i == row else None for i in range(len(labels))], ordinary.type)
        columns[column_name(label)] = pa.concat_arrays([values, ordinary])
        spellings[column_name(label)] = spelling
    return pa.table(columns), spellings


def orders(count):
    """Has ORDER_TYPES. Its nulls fall in different rows of each column."""
    cities = ["Lyon", "Osaka", "Quito", None, "Tromsø"]
    ids = range(count)
    return pa.table(
        {
            "id": pa.array(ids, pa.int64()),
            "city": pa.array([cities[i % 5] for i in ids], pa.string()),
            "amount": pa.array([None if i % 7 == 6 else i + 0.25 for i in ids], pa.float64()),
            "paid": pa.array([None if i % 11 == 10 else i % 2 == 0 for i in ids], pa.bool_()),
        }
    )
