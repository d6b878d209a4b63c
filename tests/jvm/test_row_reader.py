"""The classes that stand in for parquet-io-java's, on that project's acceptance cases."""

import datetime as dt
import uuid
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.support.xlsx import save_rows
from tools.servers.jvm_hosts import HostError

ID = uuid.UUID("123e4567-e89b-12d3-a456-426614174000")


@pytest.fixture
def read(hadoop, tmp_path):
    def first_value(array, **writing):
        pq.write_table(
            pa.table({"c": array}), tmp_path / "a.parquet", store_schema=False, **writing
        )
        return hadoop(parquet=tmp_path / "a.parquet", use="reader")[0]["c"]

    return first_value


@pytest.mark.parametrize(
    ("value", "kind", "expected"),
    [
        (True, pa.bool_(), "Boolean true"),
        (-1, pa.int8(), "Integer -1"),
        (2**32 - 1, pa.uint32(), "Long 4294967295"),
        (1, pa.int64(), "Long 1"),
        (0.5, pa.float32(), "Float 0.5"),
        (0.1, pa.float64(), "Double 0.1"),
        (1712297228009, pa.timestamp("ms", "UTC"), "Timestamp 2024-04-05T06:07:08.009Z"),
        (-1, pa.timestamp("ns", "UTC"), "Timestamp 1969-12-31T23:59:59.999999999Z"),
        (1234567890, pa.timestamp("ns"), "Timestamp 1969-12-31T23:00:01.234567890Z"),
        (19723, pa.date32(), "Date 2024-01-01"),
        (-1, pa.date32(), "Date 1969-12-31"),
        (1500, pa.time32("ms"), "Integer 1500"),
        (Decimal("0.00"), pa.decimal128(9, 2), "BigDecimal 0.00"),
        (
            Decimal("-123456789012345678.90"),
            pa.decimal128(20, 2),
            "BigDecimal -123456789012345678.90",
        ),
        (ID.bytes, pa.uuid(), f"UUID {ID}"),
        (b"hello", pa.binary(5), "String hello"),
        (b"\xff", pa.binary(), "byte[] [-1]"),
        ([314, None], pa.list_(pa.int32()), ["Integer 314", None]),
        ([{"name": "Jo"}], None, [{"name": "String Jo"}]),
        (
            [("a", [2.5]), ("b", None)],
            pa.map_(pa.string(), pa.list_(pa.float64())),
            {"a": ["Double 2.5"], "b": None},
        ),
        ({"a": None}, pa.struct({"a": pa.int32()}), {"a": None}),
        (None, pa.struct({"a": pa.int32()}), None),
    ],
)
def test_the_type_mapping(read, value, kind, expected):
    assert read(pa.array([value], kind)) == expected


def test_int96_is_an_instant_in_microseconds(read):
    array = pa.array([86400 * 10**9 + 45296123456789], pa.timestamp("ns"))
    assert (
        read(array, use_deprecated_int96_timestamps=True) == "Timestamp 1970-01-02T12:34:56.123456Z"
    )


@pytest.fixture
def seven_groups(tmp_path):
    path = tmp_path / "a.parquet"
    pq.write_table(pa.table({"n": range(7)}), path, row_group_size=1)
    return path


def test_the_splitter(hadoop, seven_groups):
    size = pq.read_metadata(seven_groups).row_group(0).total_byte_size
    assert hadoop(parquet=seven_groups, use="splitter", bytes=3 * size + 1) == "[[0,4), [4,7)]"


def test_chunks_come_in_order_and_once(hadoop, seven_groups):
    asked = {"parquet": seven_groups, "intervals": [[4, 5], [1, 2], [0, 3]]}
    assert hadoop(**asked, use="merger") == "[[0,3), [4,5)]"
    assert hadoop(**asked, use="chunks") == [[f"Long {n}"] for n in (0, 1, 2, 4)]
    assert len(hadoop(parquet=seven_groups, use="chunks")) == 7


@pytest.mark.parametrize(
    ("asked", "failure"),
    [
        ({"intervals": []}, "IllegalArgumentException: E-PIOJ-5"),
        ({"intervals": [[0, 1]]}, "IllegalStateException: E-PIOJ-1.*bad.parquet"),
        ({}, "IllegalStateException: E-PIOJ-3.*bad.parquet"),
    ],
)
def test_failures_keep_their_codes(hadoop, tmp_path, asked, failure):
    (tmp_path / "bad.parquet").write_text("abcdef")
    with pytest.raises(HostError, match=failure):
        hadoop(parquet=tmp_path / "bad.parquet", use="chunks", **asked)


def test_other_sources(hadoop, index, tmp_path):
    save_rows(tmp_path / "a.xlsx", [("day",), (dt.date(2024, 1, 31),)])
    assert hadoop(parquet=tmp_path / "a.xlsx", use="reader") == [{"day": "Date 2024-01-31"}]
    assert hadoop(parquet=index.url(index.create([{"n": 1}])), use="reader") == [{"n": "Long 1"}]
