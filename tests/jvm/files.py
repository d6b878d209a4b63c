"""What other programs see of what a host wrote."""

import io

import openpyxl
import pyarrow.parquet as pq


def sheet_rows(path):
    book = openpyxl.load_workbook(io.BytesIO(path.read_bytes()), data_only=True)
    return list(book.active.values)


def parts(folder):
    return sorted(p for p in folder.rglob("*") if p.is_file() and p.name[0] not in "._")


def parquet_rows(folder):
    found = [row for part in parts(folder) for row in pq.ParquetFile(part).read().to_pylist()]
    return sorted(found, key=repr)


def documents(cluster, index):
    return sorted(cluster.documents(index).values(), key=lambda each: each["name"])
