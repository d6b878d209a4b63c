"""How types come back from a format that keeps only the spelling of each value."""

import base64
import json

import pyarrow as pa

from tests.conformance.adapter import As


def compact_json(value):
    return json.dumps(value, separators=(",", ":"))


AS_BASE64 = As(pa.string(), lambda value: base64.b64encode(value).decode())
AS_JSON = As(pa.string(), compact_json)

TYPES_THROUGH_TEXT = {
    **dict.fromkeys(
        ["int8", "int16", "int32", "uint8", "uint16", "uint32", "uint64"], As(pa.int64())
    ),
    **dict.fromkeys(["float16", "float32", "decimal(9,2)", "decimal(50,2)"], As(pa.float64())),
    **dict.fromkeys(
        ["large_string", "string_view", "dictionary<int32,string>", "null"], As(pa.string())
    ),
    "binary": AS_BASE64,
    "binary(3)": AS_BASE64,
    "date64": As(pa.date32()),
    "time(ms)": As(pa.time64("us")),
    "timestamp(ms)": As(pa.timestamp("us")),
    "timestamp(ns)": As(pa.timestamp("us")),
    "timestamp(us,Asia/Tokyo)": As(pa.timestamp("us", "UTC")),
    "month_day_nano_interval": As(pa.string(), lambda value: f"P{value.months}M{value.days}DT0S"),
    "list<int64>": AS_JSON,
    "struct<x:int64,y:string>": AS_JSON,
    "map<string,int64>": As(pa.string(), lambda pairs: compact_json(dict(pairs))),
}
