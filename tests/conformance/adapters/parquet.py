import pyarrow as pa
import pyarrow.parquet as pq

from tests.conformance.adapter import REFUSED, As, Becomes, FileAdapter


class Parquet(FileAdapter):
    connectors = ("parquet",)
    extension = "parquet"
    types = {
        "date64": As(pa.date32()),
        "timestamp(ns)": As(pa.timestamp("us")),
        "month_day_nano_interval": REFUSED,
    }
    edges = {"nanosecond": Becomes(1_700_000_000_123_456_000, says="cut to microseconds")}

    def count_rows(self, location):
        return len(pq.ParquetFile(location).read())
