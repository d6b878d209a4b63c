import pyarrow as pa

from tests.conformance.adapter import FileAdapter


class Arrow(FileAdapter):
    connectors = ("arrow",)
    extension = "arrow"

    def count_rows(self, location):
        return len(pa.ipc.open_file(location).read_all())
