"""Edge values of every type, each beside what a reader should find in its cell."""

from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import pyarrow as pa


def same(kind, *values):
    return pa.array(values, kind), list(values)


def changed(kind, *pairs):
    return pa.array([given for given, _ in pairs], kind), [wanted for _, wanted in pairs]


COLUMNS = {
    "bool": same(pa.bool_(), True, False),
    "int8": same(pa.int8(), -128, 0, 127),
    "uint16": same(pa.uint16(), 0, 65535),
    "int32": same(pa.int32(), -(2**31), -(2**29), 1 - 2**29, 2**29 - 1, 2**29, 2**31 - 1),
    "int64": changed(
        pa.int64(),
        (99_999_999, 99_999_999),
        (100_000_000, 100_000_000),
        (999_999_999_999_999, 999_999_999_999_999),
        (-999_999_999_999_999, -999_999_999_999_999),
        (1405202108700589, "1405202108700589"),
        (568883383628111872, "568883383628111872"),
        (-(2**63), "-9223372036854775808"),
    ),
    "uint64": changed(pa.uint64(), (7, 7), (2**64 - 1, "18446744073709551615")),
    "float64": same(
        pa.float64(), 0.1, -1.5, 0.1 + 0.2, 1e-7, 1e21, 2.0**53, 1.7976931348623157e308, 5e-324
    ),
    "not finite": changed(
        pa.float64(), (float("nan"), "NaN"), (float("inf"), "Infinity"), (-1e999, "-Infinity")
    ),
    "float32": same(pa.float32(), 0.1, -2.5, 16777216, 3.4028235e38),
    "decimal": changed(
        pa.decimal128(20, 2),
        (Decimal("1.50"), 1.5),
        (Decimal("-0.07"), -0.07),
        (Decimal("9999999999999.99"), 9999999999999.99),
        (Decimal("99999999999999.99"), "99999999999999.99"),
    ),
    "wide decimal": changed(pa.decimal256(60, 18), (Decimal("2.25"), 2.25), (Decimal(0), 0)),
    "date": changed(
        pa.date32(),
        (date(2024, 2, 29), datetime(2024, 2, 29)),
        (date(1900, 3, 1), datetime(1900, 3, 1)),
        (date(9999, 12, 31), datetime(9999, 12, 31)),
        (date(1899, 12, 31), "1899-12-31"),
        (date(1, 1, 1), "0001-01-01"),
    ),
    "date64": changed(pa.date64(), (date(1969, 12, 31), datetime(1969, 12, 31))),
    "timestamp": same(
        pa.timestamp("ms"),
        datetime(2024, 1, 31, 8, 30),
        datetime(1969, 12, 31, 23, 59, 59, 999000),
        datetime(9999, 12, 31, 23, 59, 59),
    ),
    "far timestamp": changed(
        pa.timestamp("us"),
        (datetime(1899, 12, 31, 23, 59, 59), "1899-12-31T23:59:59"),
        (datetime.max, "9999-12-31T23:59:59.999999"),
    ),
    "instant": changed(
        pa.timestamp("ns", "Asia/Tokyo"),
        (datetime(2024, 7, 1, 12, tzinfo=UTC), datetime(2024, 7, 1, 12)),
    ),
    "time32": same(pa.time32("s"), time(0, 0, 1), time(23, 59, 59)),
    "time64": same(pa.time64("us"), time(0), time(12, 30, 15, 250000)),
    "duration": changed(
        pa.duration("ms"),
        (timedelta(hours=36, seconds=1), timedelta(hours=36, seconds=1)),
        (timedelta(milliseconds=1500), timedelta(milliseconds=1500)),
        (timedelta(seconds=-90), "-PT1M30S"),
    ),
    "like a formula": same(pa.string(), "=1+1", "=== note ===", "+1", "-x", "@a", "007", "TRUE"),
    "markup": same(pa.string(), "<a href='b'>&amp;</a>", "]]>", '"', "a long text before the <"),
    "spaces": same(pa.large_string(), " a", "b ", "  ", "a\tb", "a\nb", "\n"),
    "controls": same(pa.string(), "a\x14b", "\x01", "a\r\nb", "_x000D_", "_x005F_x0041_", "_x1"),
    "scripts": same(pa.string_view(), "Grüße", "東京", "😀", "עברית"),
    "longest": same(pa.string(), "x" * 32767, "é" * 32767, "a" + "😀" * 16383),
    "binary": changed(pa.binary(), (b"\x00\xff\x10", "AP8Q")),
    "list": changed(pa.list_(pa.int32()), ([1, None], "[1,null]"), ([], "[]")),
    "struct": changed(pa.struct({"a": pa.string()}), ({"a": "<"}, '{"a":"<"}')),
    "dictionary": (pa.array(["b", "a", None, "b"]).dictionary_encode(), ["b", "a", None, "b"]),
    "coded numbers": (pa.array([2.5, 2.5]).dictionary_encode(), [2.5, 2.5]),
    "null": (pa.nulls(1), [None]),
}
# The last row is null but for its number, so that each column has a null and no row is empty.
HEIGHT = 1 + max(len(wanted) for _, wanted in COLUMNS.values())


def table():
    def padded(array):
        return pa.concat_arrays([array, pa.nulls(HEIGHT - len(array), array.type)])

    return pa.table({name: padded(array) for name, (array, _) in COLUMNS.items()} | _numbers())


def _numbers():
    return {"row": list(range(HEIGHT))}


def expected():
    wanted = {
        name: values + [None] * (HEIGHT - len(values)) for name, (_, values) in COLUMNS.items()
    }
    return wanted | _numbers()


def assert_columns(rows, wanted):
    """Compares by column, and does not take True for 1."""
    found = {name: values for name, *values in zip(*rows, strict=True)}
    assert list(found) == list(wanted)
    for name, values in wanted.items():
        assert found[name] == values, name
        assert [type(v) is bool for v in found[name]] == [type(v) is bool for v in values], name
