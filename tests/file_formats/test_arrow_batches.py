"""A record batch that is too large to hold is read in slices."""

import struct
import uuid

import numpy as np
import pyarrow as pa
import pytest

ROWS = 30_000
SMALL = ("--memory", "32MiB")


def save(path, table, **options):
    start = pa.ipc.new_file if path.suffix == ".arrow" else pa.ipc.new_stream
    with start(path, table.schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        writer.write_table(table)


@pytest.fixture(scope="module")
def table():
    def column(make, kind=None):
        return pa.array([None if n % 11 == 3 else make(n) for n in range(ROWS)], kind)

    return pa.table(
        {
            "n": np.arange(ROWS),
            "flag": column(lambda n: n % 3 == 0),
            "text": column(lambda n: "é" * (40_000 if 20_000 < n < 20_100 else n % 9)),
            "large": column(lambda n: b"x" * (n % 5), pa.large_binary()),
            "view": column(lambda n: f"{n:{n % 30}}", pa.string_view()),
            "label": column(lambda n: f"l{n % 7}").dictionary_encode(),
            "lists": column(lambda n: [[str(n), None]] * (n % 3)),
            "pair": column(lambda n: [n, None], pa.list_(pa.int32(), 2)),
            "map": column(lambda n: {"k": n}, pa.map_(pa.string(), pa.int64())),
            "struct": column(lambda n: {"a": n % 2 == 0, "b": None if n % 5 else [n]}),
            "id": column(lambda n: uuid.UUID(int=n).bytes, pa.uuid()),
            "nothing": pa.nulls(ROWS),
        }
    )


@pytest.mark.parametrize("name", ["in.arrow", "in.arrows"])
@pytest.mark.parametrize("compression", [None, "zstd", "lz4"])
def test_every_layout_arrives_in_small_batches(rowferry, tmp_path, table, name, compression):
    save(tmp_path / name, table, compression=compression)
    read = rowferry.read(name, *SMALL)
    assert read.equals(table)
    assert max(batch["text"].nbytes for batch in read.to_batches()) < 3 << 20
    assert rowferry.read(name, *SMALL, "--columns", "pair,n").equals(table.select(["pair", "n"]))


@pytest.mark.parametrize("compression", [None, "lz4"])
def test_unions_list_views_and_runs(rowferry, tmp_path, table, compression):
    random = np.random.default_rng(0)
    kinds = random.integers(0, 2, ROWS, np.int8)
    places = np.where(kinds, np.cumsum(kinds), np.cumsum(1 - kinds)).astype(np.int32) - 1
    members = [table["n"].chunk(0), table["large"].chunk(0)]
    ends = np.unique([*random.integers(1, ROWS, 5000), ROWS])
    sizes, starts = random.integers(0, 4, ROWS), np.arange(ROWS)[::-1] // 2
    columns = {
        "text": table["text"],
        "sparse": pa.UnionArray.from_sparse(pa.array(kinds), members),
        "dense": pa.UnionArray.from_dense(pa.array(kinds), pa.array(places), members),
        "views": pa.ListViewArray.from_arrays(starts, sizes, members[1], mask=pa.array(sizes == 3)),
        "large_views": pa.LargeListViewArray.from_arrays(starts, sizes, members[0]),
    }
    for kind in (pa.int16(), pa.int32(), pa.int64()):
        values = members[1][: len(ends)]
        columns[f"runs of {kind}"] = pa.RunEndEncodedArray.from_arrays(pa.array(ends, kind), values)
    save(tmp_path / "in.arrow", pa.table(columns), compression=compression)
    read = rowferry.read("in.arrow", *SMALL)
    assert len(read.to_batches()) > 3
    assert read.to_pydict() == pa.table(columns).to_pydict()


@pytest.mark.parametrize("name", ["in.arrow", "in.arrows"])
@pytest.mark.parametrize("claim", [7_999_999, 8_000_001, 1 << 50, -2])
def test_a_compressed_buffer_of_another_size_than_it_claims(rowferry, tmp_path, name, claim):
    path = tmp_path / name
    zeros = np.zeros(1_000_000)
    save(path, pa.table({"a": zeros, "b": zeros}), compression="zstd")
    frame = b"\x28\xb5\x2f\xfd"
    head, found, tail = path.read_bytes().partition(struct.pack("<q", 8_000_000) + frame)
    assert found
    path.write_bytes(head + struct.pack("<q", claim) + frame + tail)
    said = rowferry("copy", name, "out.csv", *SMALL, status=1).stderr
    assert ("more than 64 GiB" if claim > 1 << 40 else "another size than it claims") in said


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"text 0099999", b"text 009999\xff"),
        (struct.pack("<2i", 12 * 99_999, 12 * 100_000), struct.pack("<2i", 12 * 99_999, -1)),
        (struct.pack("<i", 12 * 400_000), struct.pack("<i", 2**31 - 1)),
    ],
)
def test_damage_within_a_large_batch(rowferry, tmp_path, old, new):
    path = tmp_path / "in.arrow"
    save(path, pa.table({"s": [f"text {n:07}" for n in range(400_000)]}))
    head, found, tail = path.read_bytes().rpartition(old)
    assert found
    path.write_bytes(head + new + tail)
    assert "damaged" in rowferry("copy", path, "out.csv", status=1).stderr


@pytest.mark.parametrize("name", ["in.arrow", "in.arrows"])
@pytest.mark.parametrize("compression", [None, "lz4"])
def test_memory_of_one_large_batch(rowferry, tmp_path, name, compression):
    values = pa.array(np.arange(2_000_000))
    save(tmp_path / name, pa.table({f"c{n}": values for n in range(10)}), compression=compression)
    assert rowferry.peak_mib("copy", name, "/dev/null", "--to", "arrow", *SMALL) < 132


@pytest.mark.parametrize("name", ["in.arrow", "in.arrows"])
def test_a_batch_that_claims_rows_without_end_is_refused(rowferry, tmp_path, name):
    nulls = pa.Array.from_buffers(pa.null(), 1 << 60, [None])
    batch = pa.record_batch({"nothing": nulls})
    new = pa.ipc.new_file if name == "in.arrow" else pa.ipc.new_stream
    options = pa.ipc.IpcWriteOptions(allow_64bit=True)
    with new(tmp_path / name, batch.schema, options=options) as writer:
        writer.write_batch(batch)
    assert f"claims {1 << 60} rows" in rowferry("copy", name, "out.parquet", status=1).stderr
