"""A program in a race, and the measuring of one run of it."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from tools.environments import ROOT


class BenchError(Exception):
    """An entrant failed, or its result is wrong."""


@dataclass(frozen=True)
class Figures:
    seconds: float
    cpu: float
    peak_bytes: int
    output_bytes: int | None = None


@dataclass(frozen=True)
class Entrant:
    name: str
    command: Sequence[str | Path]
    #: A file or folder that it writes. It is removed before each run, and its size is shown.
    output: Path | None = None
    #: Its last line of output is JSON with "seconds", "cpu" and optionally "peak_bytes", which
    #: replace the figures of the whole process. Otherwise its output is discarded.
    self_timed: bool = False
    #: Called before each run, off the clock.
    prepare: Callable[[], object] | None = None
    #: Called after the first run, off the clock. It raises BenchError if the result is wrong.
    check: Callable[[], object] | None = None
    variables: Mapping[str, str] = field(default_factory=dict)

    def run(self) -> Figures:
        if self.output:
            _remove(self.output)
        if self.prepare:
            self.prepare()
        with tempfile.NamedTemporaryFile("r") as report:
            done = subprocess.run(
                [sys.executable, "-IS", ROOT / "bench/launcher.py", report.name, *self.command],
                env={**os.environ, "PYTHONPATH": str(ROOT), **self.variables},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE if self.self_timed else subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                text=True,
                check=False,
            )
            if done.returncode != 0:
                raise BenchError(
                    f"{self.name} exited with {done.returncode}:\n{done.stderr[-4000:]}"
                )
            seconds, cpu, peak = report.read().split()
        size = _size(self.output) if self.output else None
        figures = Figures(float(seconds), float(cpu), int(peak), size)
        if self.self_timed:
            return replace(figures, **json.loads(done.stdout.splitlines()[-1]))
        return figures


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)


def _size(path: Path) -> int:
    files = path.rglob("*") if path.is_dir() else [path]
    return sum(file.stat().st_size for file in files if not file.is_dir())
