import pyarrow as pa
import pytest


@pytest.fixture(params=["xlsx", "xls"])
def book(request, tmp_path):
    """The path of a workbook that is yet to be written, in each of the two formats."""
    return tmp_path / f"out.{request.param}"


@pytest.fixture
def source(tmp_path):
    """Saves columns, or a table, as an Arrow file and returns its path."""

    def save(columns, name="in", batch_rows=None):
        table = pa.table(columns)
        path = tmp_path / f"{name}.arrow"
        with pa.ipc.new_file(path, table.schema) as writer:
            writer.write_table(table, max_chunksize=batch_rows)
        return path

    return save
