"""Lets a Python peer time itself, so that its imports are not held against it."""

import contextlib
import json
import resource
import time
from collections.abc import Iterator


@contextlib.contextmanager
def timed() -> Iterator[None]:
    """Prints the line that a self-timed entrant owes."""
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    figures = {
        "seconds": time.perf_counter() - wall,
        "cpu": time.process_time() - cpu,
        "peak_bytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024,
    }
    print(json.dumps(figures), flush=True)
