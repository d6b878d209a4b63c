"""rowferry's own decoder of pages, the filter within it, and the copy of pages. pyarrow judges."""

import math
import struct
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

from tests.file_formats.handmade_parquet import bit_packed_ints, old_nested_int, varint

ROWS = 70_000  # Enough for the pages of a row group to be copied.


def with_nulls(values, kind, share, seed=0):
    absent = np.random.default_rng(seed).random(len(values)) < share
    return pc.if_else(absent, None, pa.array(values).cast(kind))


def copyable(rows=ROWS):
    draw = np.random.default_rng(1)
    labels = np.array(["", "é", "Zürich", "a" * 60, "😀"])[draw.integers(0, 5, rows)]
    return pa.table(
        {
            "id": np.arange(rows),
            "few": with_nulls(draw.integers(-3, 4, rows), pa.int32(), 0.3),
            "rare": with_nulls(draw.random(rows), pa.float64(), 0.999),
            "x": with_nulls(draw.normal(size=rows).astype("f4"), pa.float32(), 0.01),
            "flag": with_nulls(draw.random(rows) < 0.5, pa.bool_(), 0.1),
            "label": with_nulls(labels, pa.string(), 0.2),
            "text": with_nulls([f"ü{n * 7919}" for n in range(rows)], pa.string(), 0.5),
            "at": with_nulls(draw.integers(-(10**15), 10**15, rows), pa.timestamp("us"), 0.1),
            "none": pa.nulls(rows, pa.string()),
        }
    )


def every_kind(rows):
    small = np.random.default_rng(2).integers(0, 100, rows)
    cents = [Decimal(int(n) - 50) / 100 for n in small]
    columns = {
        "i8": with_nulls(small - 50, pa.int8(), 0.1),
        "u16": with_nulls(small * 600, pa.uint16(), 0.1),
        "u32": with_nulls(small * 40_000_000, pa.uint32(), 0.1),
        "day": with_nulls(small.astype("i4"), pa.date32(), 0.1),
        "d9": with_nulls(cents, pa.decimal128(9, 2), 0.1),
        "d18": with_nulls(cents, pa.decimal128(18, 2), 0.1),
        "d30": with_nulls(cents, pa.decimal128(30, 2), 0.1),
        "three": with_nulls([b"%3d" % n for n in small], pa.binary(3), 0.1),
        "bytes": with_nulls([b"\xff" * (n % 4) for n in small], pa.binary(), 0.1),
        "large": with_nulls([str(n) for n in small], pa.large_string(), 0.1),
        "list": pa.array([[int(n)] * (n % 3) for n in small]),
    }
    table = copyable(rows)
    for name, values in columns.items():
        table = table.append_column(name, values)
    return table.append_column(pa.field("required", pa.int64(), nullable=False), [small])


LAYOUTS = {
    "usual": {},
    "no dictionary": {"use_dictionary": False, "compression": "zstd"},
    "small pages": {"data_page_size": 500, "write_batch_size": 37, "compression": "none"},
    "full dictionary": {"dictionary_pagesize_limit": 2000, "row_group_size": 3001},
    "version 2": {"data_page_version": "2.0", "write_page_checksum": True, "compression": "gzip"},
    "version 1.0": {"version": "1.0", "store_decimal_as_integer": True, "compression": "lz4"},
    "delta": {"use_dictionary": False, "column_encoding": {"text": "DELTA_BYTE_ARRAY"}},
}


@pytest.fixture(scope="module")
def table():
    return every_kind(9000)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_whole_and_filtered(rowferry, tmp_path, table, layout):
    pq.write_table(table, tmp_path / "in.parquet", **LAYOUTS[layout])
    stored = pq.read_table(tmp_path / "in.parquet")
    assert rowferry.read("in.parquet").equals(stored)
    rowferry("copy", "in.parquet", "out.parquet")
    assert pq.read_table(tmp_path / "out.parquet").equals(stored)
    for condition, wanted in [
        ("required < 3", pc.field("required") < 3),
        ("label = 'é' or few > -3", (pc.field("label") == "é") | (pc.field("few") > -3)),
        ("id > 8000 and id != 8500", (pc.field("id") > 8000) & (pc.field("id") != 8500)),
        ("x > 100", pc.field("x") > 100),
    ]:
        assert rowferry.read("in.parquet", "--where", condition).equals(stored.filter(wanted))


def test_levels_in_the_old_bit_packed_encoding(rowferry, tmp_path):
    """The format packs these from the highest bit of a byte."""
    (tmp_path / "in.parquet").write_bytes(bit_packed_ints(bytes([0b10110000]), 5, [7, 8, 9]))
    assert rowferry.read("in.parquet").to_pydict() == {"a": [7, None, 8, 9, None]}


@pytest.mark.parametrize("levels", ["definition", "repetition"])
def test_a_nested_column_with_bit_packed_levels_is_refused(rowferry, tmp_path, levels):
    (tmp_path / "in.parquet").write_bytes(old_nested_int(levels))
    said = rowferry("copy", "in.parquet", "out.csv", status=1).stderr
    assert "BIT_PACKED" in said and "in.parquet" in said and 'column "a"' in said


def test_bit_packed_is_harmless_for_levels_that_a_column_lacks(rowferry, tmp_path):
    (tmp_path / "in.parquet").write_bytes(old_nested_int("absent"))
    assert rowferry.read("in.parquet").to_pydict() == {"a": [{"b": 7}]}


def test_a_filtered_row_keeps_its_number(rowferry, tmp_path):
    texts = pa.array([b"a", b"b", b"\xff", b"c"]).view(pa.string())
    pq.write_table(pa.table({"n": [1, 2, 3, 4], "s": texts}), tmp_path / "in.parquet")
    for condition in ("n = 1 or n = 3", "s = 'a'"):
        said = rowferry("copy", "in.parquet", "out.csv", "--where", condition, status=1).stderr
        assert "row 3" in said and "not UTF-8" in said


def test_long_texts_end_a_batch_early(rowferry, tmp_path):
    texts = [None if n % 7 == 0 else "é" * (200_000 if n % 500 > 480 else 3) for n in range(2000)]
    table = pa.table({"n": range(2000), "s": texts})
    pq.write_table(table, tmp_path / "in.parquet")
    read = rowferry.read("in.parquet", "--memory", "64MiB")
    assert read.equals(table)
    assert max(batch.nbytes for batch in read.to_batches()) < 8 << 20
    assert rowferry.read("in.parquet", "--memory", "64MiB", "--where", "n != 5").equals(
        table.filter(pc.field("n") != 5)
    )


def test_columns_that_do_not_fit_side_by_side(rowferry, tmp_path):
    draw, rows = np.random.default_rng(3), 40_000
    numbers = with_nulls(draw.random(rows), pa.float64(), 0.1)
    table = pa.table({f"c{n}": numbers for n in range(60)})
    for name, values in zip((rest := copyable(rows)).column_names, rest.columns, strict=True):
        table = table.append_column(name, values)
    pq.write_table(table, tmp_path / "in.parquet")
    small = ("in.parquet", "--memory", "32MiB")
    assert rowferry.read(*small).equals(table)
    assert rowferry.read(*small, "--limit", "3").equals(table[:3])
    assert rowferry.read(*small, "--where", "few = 1").equals(table.filter(pc.field("few") == 1))
    said = rowferry("copy", *small, "out.csv", "--temp-dir", "missing", status=None).stderr
    assert "missing" in said


def pages_of(path, column):
    """The bytes of a column of the first row group."""
    chunk = pq.ParquetFile(path).metadata.row_group(0).column(column)
    start = chunk.dictionary_page_offset or chunk.data_page_offset
    return path.read_bytes()[start : start + chunk.total_compressed_size]


def was_copied(tmp_path, source=0, copy=0):
    """rowferry itself would store unique numbers without a dictionary."""
    tail = pages_of(tmp_path / "in.parquet", source)[-1000:]
    return pages_of(tmp_path / "out.parquet", copy).endswith(tail)


def test_pages_are_copied_with_checksums_and_true_statistics(rowferry, tmp_path):
    table = copyable()
    pq.write_table(table, tmp_path / "in.parquet", write_statistics=False)
    rowferry("copy", "in.parquet", "out.parquet", "--verify")
    assert was_copied(tmp_path)
    written = pq.ParquetFile(tmp_path / "out.parquet", page_checksum_verification=True)
    assert written.read().equals(table)
    for index, values in enumerate(table.columns):
        known = written.metadata.row_group(0).column(index).statistics
        bounds = pc.min_max(values).as_py()
        assert (known.min, known.max) == (bounds["min"], bounds["max"])
        assert known.null_count == values.null_count
    damaged = bytearray((tmp_path / "out.parquet").read_bytes())
    damaged[5000] ^= 1
    (tmp_path / "out.parquet").write_bytes(damaged)
    with pytest.raises(OSError, match="CRC"):
        pq.read_table(tmp_path / "out.parquet", page_checksum_verification=True)
    assert "checksum" in rowferry("copy", "out.parquet", "out.csv", status=1).stderr


def test_chosen_columns_are_copied_between_small_groups(rowferry, tmp_path):
    table = copyable()
    with pq.ParquetWriter(tmp_path / "in.parquet", table.schema) as writer:
        for part in (table, table[:10], table[10:20], table, table[:5]):
            writer.write_table(part)
    rowferry("copy", "in.parquet", "out.parquet", "--columns", "text,id", "--rename", "id=n")
    assert was_copied(tmp_path, 0, 1)
    written = pq.ParquetFile(tmp_path / "out.parquet")
    wanted = pq.read_table(tmp_path / "in.parquet", columns=["text", "id"])
    assert written.read().equals(wanted.rename_columns(["text", "n"]))
    assert [written.metadata.row_group(n).num_rows for n in range(4)] == [ROWS, 20, ROWS, 5]


@pytest.mark.parametrize(
    ("stored", "options"),
    [
        ({"data_page_version": "2.0"}, []),
        ({"compression": "zstd"}, []),
        ({}, ["--out-compression", "none"]),
        ({}, ["--type", "few=int64"]),
    ],
)
def test_pages_of_another_form_are_encoded_again(rowferry, tmp_path, stored, options):
    table = copyable()
    pq.write_table(table, tmp_path / "in.parquet", **stored)
    rowferry("copy", "in.parquet", "out.parquet", *options)
    assert not was_copied(tmp_path)
    assert pq.read_table(tmp_path / "out.parquet").cast(table.schema).equals(table)


def test_an_unused_dictionary_entry_is_not_passed_on(rowferry, tmp_path):
    names = pa.DictionaryArray.from_arrays(np.zeros(ROWS, "i4"), ["kept", "deleted"])
    table = pa.table({"id": np.arange(ROWS), "name": names})
    pq.write_table(table, tmp_path / "in.parquet", store_schema=False, compression="none")
    assert b"deleted" in (tmp_path / "in.parquet").read_bytes()
    rowferry("copy", "in.parquet", "out.parquet", "--out-compression", "none")
    assert b"deleted" not in (tmp_path / "out.parquet").read_bytes()
    assert pq.read_table(tmp_path / "out.parquet").to_pydict() == table.to_pydict()


def test_a_late_bad_row_or_the_end_of_a_file_stops_the_copy_of_pages(rowferry, tmp_path):
    rows = 150_000
    texts = pa.array([b"ok"] * (rows - 2) + [b"\xff", b"end"]).view(pa.string())
    pq.write_table(pa.table({"id": np.arange(rows), "s": texts}), tmp_path / "in.parquet")
    assert "not UTF-8" in rowferry("copy", "in.parquet", "out.parquet", status=1).stderr
    rowferry("copy", "in.parquet", "out.parquet", "--rejects", "bad.jsonl", status=None)
    ids = pq.read_table(tmp_path / "out.parquet")["id"].to_pylist()
    assert ids == [*range(rows - 2), rows - 1]
    rowferry(
        "copy", "in.parquet", "parts/", "--columns=id", "--to=parquet", "--max-rows-per-file=100000"
    )
    parts = [pq.read_table(path)["id"] for path in sorted((tmp_path / "parts").glob("*.parquet"))]
    assert [part.to_pylist() for part in parts] == [[*range(100_000)], [*range(100_000, rows)]]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        # Two bits for an index become eight.
        (b"\x02\x03\x24\x49", b"\x08\x03\x24\x49", "fewer values"),
        # The indices 0, 1, 2, 0 become 3, 3, 3, 3.
        (b"\x02\x03\x24\x49", b"\x02\x03\xff\x49", "outside its dictionary"),
        (b"\x05\0\0\0third", b"\x50\0\0\0third", "dictionary has fewer"),
        # The header of the data page claims nine values.
        (b"\x2c\x15\x10", b"\x2c\x15\x12", "more rows"),
        # Eight levels of 1 become eight of 2, or seven.
        (b"\x02\0\0\0\x10\x01", b"\x02\0\0\0\x10\x02", "levels"),
        (b"\x02\0\0\0\x10\x01", b"\x02\0\0\0\x0e\x01", "levels"),
    ],
)
def test_a_damaged_page(rowferry, tmp_path, old, new, said):
    path = tmp_path / "in.parquet"
    texts = (["first", "second", "third"] * 3)[:8]
    pq.write_table(pa.table({"s": texts}), path, compression="none")
    assert path.read_bytes().count(old) == 1
    path.write_bytes(path.read_bytes().replace(old, new))
    message = rowferry("copy", path, "out.parquet", status=1).stderr
    assert said in message and 'column "s"' in message


@pytest.mark.parametrize(
    "values", [pa.array([1]), pa.array([[1]]), pa.array([1], pa.timestamp("ns"))]
)
def test_a_page_that_claims_two_gigabytes_takes_no_memory(rowferry, tmp_path, values):
    path = tmp_path / "in.parquet"
    pq.write_table(
        pa.table({"s": values}),
        path,
        compression="none",
        use_dictionary=False,
        use_deprecated_int96_timestamps=True,
    )
    whole = path.read_bytes()
    # The first header has the page's type and its two sizes, each in a byte after 0x15.
    assert whole[4:10:2] == b"\x15\x15\x15"
    end = 4 + len(pages_of(path, 0))
    claim = varint(2 * 2_000_000_000)
    path.write_bytes(whole[:9] + claim + whole[10 : end + 1 - len(claim)] + whole[end:])
    outcome, peak_mib = rowferry.measure("copy", path, "out.arrow")
    assert outcome.status == 1 and 'column "s"' in outcome.stderr and "damaged" in outcome.stderr
    assert peak_mib < 200


@pytest.mark.parametrize("rows", [3, ROWS + 2])
@pytest.mark.parametrize("nested", [False, True])
def test_nan_is_counted_and_leaves_no_bounds(rowferry, tmp_path, rows, nested):
    columns = {
        "nan": [math.nan, 1.0, math.nan] * (rows // 3),
        "clean": [2.0, None, 3.0] * (rows // 3),
    }
    if nested:
        columns = {name: [[value] for value in values] for name, values in columns.items()}
    pq.write_table(pa.table(columns), tmp_path / "in.parquet", use_dictionary=False)
    rowferry("copy", "in.parquet", "out.parquet")
    group = pq.ParquetFile(tmp_path / "out.parquet").metadata.row_group(0)
    assert not group.column(0).statistics.has_min_max
    assert (group.column(1).statistics.min, group.column(1).statistics.max) == (2, 3)
    footer = (tmp_path / "out.parquet").read_bytes()
    # In Thrift: null_count, field 3, is 0, and nan_count, field 9, follows.
    assert b"\x36\x00\x66" + varint(2 * (rows // 3 * 2)) + b"\0" in footer
    # The least value, two flags that the bounds are exact, and a nan_count of 0.
    assert struct.pack("<d", 2) + b"\x11\x11\x16\x00\0" in footer


@pytest.mark.slow
@pytest.mark.parametrize("command", [("copy", "out.parquet"), ("head", "-n", "1")])
def test_memory_of_a_thousand_columns(rowferry, tmp_path, command):
    values = pa.array(np.random.default_rng(0).random(100_000))
    pq.write_table(pa.table({f"c{n}": values for n in range(1000)}), tmp_path / "in.parquet")
    assert rowferry.peak_mib(command[0], "in.parquet", *command[1:]) < 612


@pytest.mark.slow
def test_memory_of_long_texts_after_short_ones(rowferry, tmp_path):
    long = pa.array([f"{n}{'y' * 100_000}" for n in range(500)])
    texts = pa.chunked_array([pa.array(["a"] * 200_000), *[long] * 16])
    pq.write_table(pa.table({"s": texts}), tmp_path / "in.parquet", write_batch_size=8)
    assert rowferry.peak_mib("copy", "in.parquet", "out.parquet") < 612


@pytest.mark.slow
def test_memory_of_writing_many_columns_from_small_batches(rowferry, tmp_path):
    batch = pa.record_batch({f"c{n}": [n, n + 1] for n in range(16_000)})
    with pa.ipc.new_stream(tmp_path / "in.arrows", batch.schema) as writer:
        for _ in range(100):
            writer.write_batch(batch)
    assert rowferry.peak_mib("copy", "in.arrows", "out.parquet") < 612
    written = pq.ParquetFile(tmp_path / "out.parquet")
    assert written.num_row_groups <= 3
    assert written.read(["c15999"])["c15999"].to_pylist() == [15_999, 16_000] * 100


def test_a_decimal_with_more_digits_than_its_type_is_refused(rowferry, tmp_path):
    values = pa.array([10**21], pa.decimal128(22, 0)).view(pa.decimal128(20, 0))
    pq.write_table(pa.table({"d": values}), tmp_path / "a.parquet")
    assert "does not fit" in rowferry("copy", "a.parquet", "a.arrow", status=1).stderr
