"""Wherever a fault strikes, the result is whole or the run fails and leaves nothing behind."""

import random
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.conformance.adapters import ADAPTERS
from tests.conformance.samples import ORDER_TYPES, orders
from tests.conformance.subject import assert_same
from tests.drills.faults import cut_connections, disk_of
from tests.storage.conftest import (  # noqa: F401
    bucket,
    hdfs_folder,
    hdfs_server,
    no_settings_of_the_machine,
    remote,
    s3_server,
)

pytestmark = pytest.mark.slow

STORES = [adapter for adapter in ADAPTERS if adapter.is_store]
ROUNDS = 10
# With so little memory, temporary files are in play too.
SPILLING = ("--memory", "16MiB", "--temp-dir", ".")


def timed(call, *arguments):
    start = time.monotonic()
    call(*arguments)
    return time.monotonic() - start


def signalled(rowferry, arguments, delay, number):
    """Returns whether the signal ended the run."""
    with rowferry.start(*arguments, stderr=subprocess.PIPE) as run:
        time.sleep(delay)
        run.send_signal(number)
        said = run.communicate(timeout=30)[1]
    assert run.returncode in (0, -number), said
    return run.returncode != 0


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT], ids=["kill", "ctrl-c"])
def test_a_signal_while_writing(subject, number):
    chance, table = random.Random(1), orders(subject.adapter.many_rows)
    source, whole = subject.stage(table), subject.new_location()
    seconds = timed(subject.write, source, whole, *SPILLING)
    before, location, stopped = subject.files(), subject.new_location(), 0
    copy = ("copy", source, location, *subject.adapter.write_options, *SPILLING)
    for _ in range(ROUNDS):
        stopped += signalled(subject.rowferry, copy, chance.uniform(0, seconds), number)
        if not subject.adapter.is_store and Path(location).exists():
            assert Path(location).read_bytes() == Path(whole).read_bytes()
            Path(location).unlink()
        assert subject.files().keys() == before.keys()
    assert stopped > 0
    subject.rowferry(*copy)
    assert subject.adapter.count_rows(location) == len(table)
    assert_same(subject.read(location, ORDER_TYPES), table)


def test_a_disk_that_fills(subject):
    """While writing and while reading, in the destination or in a temporary file."""
    chance, table = random.Random(2), orders(subject.adapter.many_rows)
    source, stored = subject.stage(table), subject.stored(table)
    read = (stored, *subject.read_options(ORDER_TYPES))
    written = subject.new_location()
    jobs = [(read, ("out.parquet",)), (read, ("out/", "--to=csv", "--max-rows-per-file=20000"))]
    if not subject.adapter.is_store:
        jobs.append(((source,), (written, *subject.adapter.write_options)))
    before = sorted(subject.folder.rglob("*"))
    for origin, target in jobs:
        for _ in range(ROUNDS // 2):
            full = disk_of(int(2 ** chance.uniform(0, 17)))
            outcome = subject.rowferry(
                "copy", origin[0], *target, *origin[1:], *SPILLING, preexec_fn=full, status=1
            )
            assert "cannot write" in outcome.stderr
            assert sorted(subject.folder.rglob("*")) == before


def over_a_failing_network(rowferry, chance, *arguments):
    """Runs a command until it succeeds. Returns how many connections were cut."""
    cuts = 0
    for attempt in range(ROUNDS):
        with rowferry.start(*arguments, stderr=subprocess.PIPE, text=True) as run:
            for _ in range(3 if attempt < ROUNDS - 1 else 0):
                while run.poll() is None:
                    time.sleep(chance.uniform(0, 0.08))
                    if cut := cut_connections(run):
                        cuts += cut
                        break
            said = run.communicate(timeout=180)[1]
        if run.returncode == 0:
            return cuts
        assert run.returncode == 1 and "  output: " in said, said
        assert not (rowferry.folder / "back.arrows").exists()
    raise AssertionError(said)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("adapter", STORES, indirect=True, ids=lambda each: each.__name__.lower())
def test_connections_to_a_store_are_cut(subject, seed):
    chance, table = random.Random(seed), orders(100_000)
    location, rowferry = subject.new_location(), subject.rowferry
    write = ("copy", subject.stage(table), location, *subject.adapter.write_options)
    assert over_a_failing_network(rowferry, chance, *write) > 0
    assert subject.adapter.count_rows(location) == len(table)

    read = ("copy", location, "back.arrows", *subject.read_options(ORDER_TYPES))
    assert over_a_failing_network(rowferry, chance, *read) > 0
    back = pa.ipc.open_stream(subject.folder / "back.arrows").read_all()
    assert_same(subject.as_written(back, ORDER_TYPES), table)


@pytest.mark.parametrize("seed", range(3))
def test_connections_to_a_file_system_are_cut(rowferry, remote, tmp_path, seed):  # noqa: F811
    chance, ids = random.Random(seed), np.random.default_rng(seed).permutation(5_000_000)
    pq.write_table(pa.table({"id": ids}), tmp_path / "in.parquet")
    # A run that fails may yet have stored the whole file, if only the last answer was lost.
    write = ("copy", "in.parquet", f"{remote.url}/out.parquet", "--overwrite")
    assert over_a_failing_network(rowferry, chance, *write) > 0
    assert remote.names() == ["out.parquet"]
    assert np.array_equal(remote.table("out.parquet")["id"], ids)

    assert over_a_failing_network(rowferry, chance, "copy", write[2], "back.arrows") > 0
    assert np.array_equal(pa.ipc.open_stream(tmp_path / "back.arrows").read_all()["id"], ids)
