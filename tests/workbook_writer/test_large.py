import struct
import zipfile

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

pytestmark = pytest.mark.slow


def count_in_part(archive, name, needle):
    """Reading to the end also checks the CRC."""
    count, carried = 0, b""
    with archive.open(name) as part:
        while chunk := part.read(1 << 22):
            count += (carried + chunk).count(needle)
            carried = chunk[1 - len(needle) :]
    return count


def test_ten_million_rows_stay_within_the_memory_limit(rowferry, tmp_path):
    seeded = np.random.default_rng(8)
    numbers = {f"x{i}": seeded.random(250_000) for i in range(4)}
    group = pa.table(numbers | {"text": pa.array(seeded.random(250_000)).cast(pa.string())})
    with pq.ParquetWriter(tmp_path / "in.parquet", group.schema) as writer:
        for _ in range(40):
            writer.write_table(group)
    assert rowferry.peak_mib("copy", "in.parquet", "out.xlsx", "--memory=256MiB") < 256 + 100
    assert (tmp_path / "out.xlsx").stat().st_size > (256 + 100) << 20
    with zipfile.ZipFile(tmp_path / "out.xlsx") as archive:
        sheets = [name for name in archive.namelist() if "worksheets" in name]
        rows = [count_in_part(archive, name, b"<row ") for name in sheets]
    assert rows == [1_048_576] * 9 + [10_000_000 - 9 * 1_048_575 + 1]


def test_only_a_sheet_past_4_gib_has_zip64(rowferry, source, tmp_path):
    rows = 140_000
    texts = pa.DictionaryArray.from_arrays(np.zeros(rows, np.int8), ["x" * 32_000])
    assert (
        rowferry.peak_mib("copy", source({"t": texts}), "out.xlsx", "--memory=256MiB") < 256 + 100
    )
    data = (tmp_path / "out.xlsx").read_bytes()
    with zipfile.ZipFile(tmp_path / "out.xlsx") as archive:
        sheet = archive.getinfo("xl/worksheets/sheet1.xml")
        assert sheet.file_size > 1 << 32
        assert count_in_part(archive, sheet, b"<row ") == rows + 1
        for entry in archive.infolist():
            version = struct.unpack_from("<H", data, entry.header_offset + 4)[0]
            assert version == entry.extract_version == (45 if entry is sheet else 20)
    extra = struct.unpack_from("<HHQQ", data, sheet.header_offset + 30 + len(sheet.filename))
    assert extra == (1, 16, sheet.file_size, sheet.compress_size)
