"""What no client of a search server can avoid: sending ready-made bulks, and fetching pages."""

import argparse
import http.client
import itertools
import json
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench.peers.clock import timed

BULK_ROWS = 4000
PAGE_ROWS = 10_000
THREADS = 4


def call(port: int, method: str, path: str, body: bytes | None = None) -> bytes:
    connection = http.client.HTTPConnection("127.0.0.1", port)
    connection.request(method, path, body, {"Content-Type": "application/json"})
    reply = connection.getresponse()
    content = reply.read()
    connection.close()
    if reply.status >= 300:
        raise RuntimeError(f"{method} {path}: {content[:1000]!r}")
    return content


def replay(port: int, index: str, actions: Path) -> None:
    with actions.open("rb") as lines:
        bulks = list(iter(lambda: b"".join(itertools.islice(lines, 2 * BULK_ROWS)), b""))
    path = f"/{index}/_bulk?filter_path=errors"
    with timed(), ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(lambda bulk: call(port, "POST", path, bulk), bulks))
        call(port, "POST", f"/{index}/_refresh")


def fetch(port: int, index: str) -> None:
    with timed():
        path, request = f"/{index}/_search?scroll=1m", {"size": PAGE_ROWS, "sort": ["_doc"]}
        while True:
            page = call(port, "POST", path, json.dumps(request).encode())
            scroll_id = re.findall(rb'"_scroll_id":"(.*?)"', page[:2000])[0].decode()
            if page.endswith(b'"hits":[]}}'):
                break
            path, request = "/_search/scroll", {"scroll": "1m", "scroll_id": scroll_id}
        call(port, "DELETE", path, json.dumps({"scroll_id": scroll_id}).encode())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("port", type=int)
    parser.add_argument("index")
    parser.add_argument("actions", type=Path, nargs="?", help="to replay; without it, fetch")
    options = parser.parse_args()
    if options.actions:
        replay(options.port, options.index, options.actions)
    else:
        fetch(options.port, options.index)


if __name__ == "__main__":
    main()
