"""Lets a Python peer time itself, so that its imports are not held against it."""

import contextlib
import json
import os
import re
import resource
import time
from collections.abc import Callable, Iterator
from pathlib import Path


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


def time_in(process: int, work: Callable[[], object]) -> tuple[object, dict[str, float]]:
    """The result and the figures of work that another process does, such as a JVM."""
    start, cpu = time.perf_counter(), _cpu_seconds(process)
    result = work()
    seconds, cpu = time.perf_counter() - start, _cpu_seconds(process) - cpu
    return result, {"seconds": seconds, "cpu": cpu, "peak_bytes": status_bytes(process, "VmHWM")}


def status_bytes(process: int, name: str) -> int:
    return 1024 * int(
        re.findall(rf"{name}:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[0]
    )


def _cpu_seconds(process: int) -> float:
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
