"""Pipes and whole-file compression, for every file format."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

FORMATS = ["parquet", "arrow", "csv", "tsv", "jsonl", "xlsx"]
CODECS = {"gz": "gzip", "bz2": "bz2", "zst": "zstd"}
COLUMNS = {"id": list(range(3000)), "name": [f"é {n}" for n in range(3000)]}


@pytest.fixture(autouse=True)
def source(tmp_path):
    pq.write_table(pa.table(COLUMNS), tmp_path / "in.parquet")


@pytest.mark.parametrize("format", FORMATS)
def test_through_a_pipe(rowferry, format):
    piped = rowferry("copy", "in.parquet", "-", "--to", format).stdout
    assert rowferry.read("-", stdin=piped).to_pydict() == COLUMNS


@pytest.mark.parametrize("suffix", CODECS)
@pytest.mark.parametrize("format", FORMATS)
def test_through_a_compressed_file(rowferry, tmp_path, format, suffix):
    packed = tmp_path / f"out.{format}.{suffix}"
    rowferry("copy", "in.parquet", packed)
    plain = pa.input_stream(packed, CODECS[suffix]).read()
    assert rowferry.read("-", stdin=plain).to_pydict() == COLUMNS

    with pa.output_stream(packed, CODECS[suffix]) as stream:
        stream.write(plain)
    assert rowferry.read(packed).to_pydict() == COLUMNS


@pytest.mark.parametrize("suffix", CODECS)
def test_a_truncated_compressed_file_is_an_error(rowferry, tmp_path, suffix):
    packed = tmp_path / f"out.csv.{suffix}"
    rowferry("copy", "in.parquet", packed)
    packed.write_bytes(packed.read_bytes()[:-20])
    assert packed.name in rowferry("copy", packed, "out.parquet", status=1).stderr
