"""Runs a built program as a user would."""

import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pytest

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("ROWFERRY_BIN", ROOT / "build/release/bin"))

IS_SANITIZED = "TSAN_OPTIONS" in os.environ  # `./dev test` sets it for either sanitizer.


@dataclass
class Outcome:
    status: int
    stdout: bytes
    stderr: str

    @property
    def text(self):
        return self.stdout.decode()


class Program:
    def __init__(self, name, folder):
        self.path = BIN / name
        self.folder = folder

    def __call__(self, *arguments, status=0, stdin=b"", env=None, timeout=120, **popen):
        """Runs to the end and checks the exit status, unless `status` is None."""
        done = subprocess.run(
            [self.path, *map(str, arguments)],
            cwd=self.folder,
            input=stdin,
            env={**os.environ, **(env or {})},
            capture_output=True,
            timeout=timeout,
            check=False,
            **popen,
        )
        outcome = Outcome(done.returncode, done.stdout, done.stderr.decode())
        assert status in (None, outcome.status), f"exit {outcome.status}: {outcome.stderr}"
        return outcome

    def start(self, *arguments, **popen):
        return subprocess.Popen([self.path, *map(str, arguments)], cwd=self.folder, **popen)

    def measure(self, *arguments):
        """Runs to the end, and returns the outcome and the greatest resident size in MiB."""
        if IS_SANITIZED:
            pytest.skip("a sanitizer's own memory would count")
        with tempfile.NamedTemporaryFile("r") as figures:
            launcher = [sys.executable, "-IS", ROOT / "bench/launcher.py", figures.name]
            done = subprocess.run(
                [*launcher, self.path, *map(str, arguments)],
                cwd=self.folder,
                stderr=subprocess.PIPE,
                text=True,
                check=False,
            )
            return Outcome(done.returncode, b"", done.stderr), int(figures.read().split()[2]) >> 20

    def peak_mib(self, *arguments):
        outcome, peak = self.measure(*arguments)
        assert outcome.status == 0, outcome.stderr
        return peak

    def read_with_messages(self, *arguments, **keywords):
        """Copies sources to Arrow, and returns the table and what was said."""
        outcome = self("copy", *arguments, "-", "--to", "arrow", **keywords)
        table = pa.ipc.open_stream(outcome.stdout).read_all()
        table.validate(full=True)
        return table, outcome.stderr

    def read(self, *arguments, **keywords):
        return self.read_with_messages(*arguments, **keywords)[0]
