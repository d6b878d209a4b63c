import pyarrow as pa

from tests.conformance.adapter import REFUSED, As, StoreAdapter
from tests.elasticsearch.cluster import new_name


class Elasticsearch(StoreAdapter):
    connectors = ("elasticsearch",)
    fixture_module = "tests.elasticsearch.fixtures"
    write_options = ("--key", "id")
    worker_options = ("--out-unordered",)
    split_read_options = ("--slices", "3")
    types = dict.fromkeys(
        ("large_string", "string_view", "dictionary<int32,string>", "null"), As(pa.string())
    )
    edges = {"nan": REFUSED, "infinity": REFUSED}

    def __init__(self, request):
        self.cluster = request.getfixturevalue("newest_opensearch")

    def location(self, folder, name):
        return self.cluster.url(f"{new_name()}-{name}")

    def count_rows(self, location):
        return self.cluster.count(location.rpartition("/")[2] + "*")
