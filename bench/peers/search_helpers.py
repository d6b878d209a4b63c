"""Loads a Parquet file into an index, or exports one, with the helpers of the Python client."""

import argparse
import collections
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson
import pyarrow as pa
import pyarrow.compute
import pyarrow.parquet as pq
from opensearchpy import OpenSearch, helpers

from bench.peers.clock import timed

BULK_ROWS = 4000  # About 2 MiB of orders, as rowferry sends.
PAGE_ROWS = 10_000  # The most that the server allows.
THREADS = 4


class OrjsonSerializer:
    """Several times as fast as the client's own."""

    mimetype = "application/json"

    def loads(self, text: str) -> Any:
        return orjson.loads(text)

    def dumps(self, value: Any) -> str:
        return value if isinstance(value, str) else orjson.dumps(value).decode()


def actions(source: Path) -> Iterator[dict[str, Any]]:
    for batch in pq.ParquetFile(source).iter_batches(BULK_ROWS):
        for row in batch.to_pylist():
            yield {"_id": row["id"], "_source": row}


def load(client: Any, index: str, source: Path, threads: int) -> None:
    options = {"index": index, "chunk_size": BULK_ROWS, "filter_path": "items.*.status"}
    if threads == 1:
        helpers.bulk(client, actions(source), stats_only=True, **options)
    else:
        replies = helpers.parallel_bulk(client, actions(source), thread_count=threads, **options)
        collections.deque(replies, maxlen=0)
    client.indices.refresh(index=index)


def export(client: Any, index: str, destination: Path, schema: Any) -> None:
    as_sent = pa.schema(
        field.with_type(pa.string()) if pa.types.is_timestamp(field.type) else field
        for field in schema
    )
    documents = (hit["_source"] for hit in helpers.scan(client, index=index, size=PAGE_ROWS))
    with pq.ParquetWriter(destination, schema) as writer:
        while page := list(itertools.islice(documents, PAGE_ROWS)):
            rows = pa.Table.from_struct_array(pa.array(page, pa.struct(as_sent)))
            writer.write_table(rows.cast(schema))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("helper", choices=["bulk", "parallel_bulk", "scan"])
    parser.add_argument("url")
    parser.add_argument("index")
    parser.add_argument("table", type=Path, help="the rows to load, or the types to export")
    parser.add_argument("destination", type=Path, nargs="?")
    options = parser.parse_args()

    client = OpenSearch(
        options.url, serializer=OrjsonSerializer(), pool_maxsize=THREADS, timeout=300
    )
    schema = pq.read_schema(options.table)
    with timed():
        if options.helper == "scan":
            export(client, options.index, options.destination, schema)
        else:
            load(client, options.index, options.table, 1 if options.helper == "bulk" else THREADS)


if __name__ == "__main__":
    main()
