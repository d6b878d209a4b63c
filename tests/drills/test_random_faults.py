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
from tests.conformance.adapters.sql import Postgresql, SqlAdapter, Sqlite
from tests.conformance.samples import ORDER_TYPES, orders
from tests.conformance.subject import assert_same
from tests.databases.fixtures import run_sqlite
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

# These stores ride out a cut connection. A database cannot, since the cut ends its transaction.
STORES = [each for each in ADAPTERS if each.is_store and not issubclass(each, SqlAdapter)]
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


@pytest.mark.sample_of("parquet-kill", "parquet-ctrl-c")
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT], ids=["kill", "ctrl-c"])
def test_a_signal_while_writing(subject, number):
    chance, table = random.Random(1), orders(subject.adapter.many_rows)
    source, whole = subject.stage(table), subject.new_location()
    seconds = timed(subject.write, source, whole, *SPILLING)
    before, location, stopped = sorted(subject.folder.rglob("*")), subject.new_location(), 0
    copy = ("copy", source, location, *subject.adapter.write_options, *SPILLING)
    for _ in range(ROUNDS):
        if signalled(subject.rowferry, copy, chance.uniform(0, seconds), number):
            stopped += 1
        else:
            assert subject.adapter.count_rows(location) == len(table)
        if not subject.adapter.is_store and Path(location).exists():
            assert Path(location).read_bytes() == Path(whole).read_bytes()
            Path(location).unlink()
        if isinstance(subject.adapter, Sqlite) and Path(location).exists():
            # SQLite makes the file before the transaction, and its next user applies the journal.
            if run_sqlite(location, "select name from sqlite_master"):
                assert subject.adapter.count_rows(location) == len(table)
            Path(location).unlink()
            Path(f"{location}-journal").unlink(missing_ok=True)
        assert sorted(subject.folder.rglob("*")) == before
    assert stopped > 0
    subject.rowferry(*copy)
    assert subject.adapter.count_rows(location) == len(table)
    assert_same(subject.read(location, ORDER_TYPES), table)


@pytest.mark.sample_of("csv", "parquet")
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


def survives_cuts(rowferry, chance, *arguments):
    """Whether a run had its connections cut, and succeeded. One that fails must say so."""
    cuts = 0
    with rowferry.start(*arguments, stderr=subprocess.PIPE, text=True) as run:
        for _ in range(chance.randint(1, 3)):
            time.sleep(chance.uniform(0, 0.15))
            while run.poll() is None and not cut_connections(run):
                time.sleep(0.001)
            cuts += run.poll() is None
        said = run.communicate(timeout=180)[1]
    assert run.returncode == 0 or (run.returncode == 1 and "  output: " in said), said
    return run.returncode == 0 and cuts > 0


def read_over_a_failing_network(rowferry, chance, *source):
    back = rowferry.folder / "back.arrows"
    for _ in range(ROUNDS):
        if survives_cuts(rowferry, chance, "copy", source[0], back, *source[1:]):
            return pa.ipc.open_stream(back).read_all()
        back.unlink(missing_ok=True)
    raise AssertionError("no run outlasted a cut")


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("adapter", STORES, indirect=True, ids=lambda each: each.__name__.lower())
def test_connections_to_a_store_are_cut(subject, seed):
    chance, table = random.Random(seed), orders(100_000)
    source, rowferry, options = (
        subject.stage(table),
        subject.rowferry,
        subject.adapter.write_options,
    )
    # Each attempt has a place of its own, so that none can make up for another.
    places = (subject.new_location() for _ in range(ROUNDS))
    location = next(
        p for p in places if survives_cuts(rowferry, chance, "copy", source, p, *options)
    )
    assert subject.adapter.count_rows(location) == len(table)

    back = read_over_a_failing_network(
        rowferry, chance, location, *subject.read_options(ORDER_TYPES)
    )
    assert_same(subject.as_written(back, ORDER_TYPES), table)


@pytest.mark.parametrize("adapter", [Postgresql], indirect=True, ids=["postgresql"])
def test_a_cut_connection_leaves_a_database_all_rows_or_none(subject):
    chance, table = random.Random(0), orders(100_000)
    source, options = subject.stage(table), subject.adapter.write_options
    outcomes = []
    for _ in range(ROUNDS):
        location = subject.new_location()
        with subject.rowferry.start("copy", source, location, *options) as run:
            time.sleep(chance.uniform(0, 0.3))
            while run.poll() is None and not cut_connections(run):
                time.sleep(0.001)
            run.wait(180)
        (missing,) = subject.adapter.server.psql("select to_regclass('t') is null", location)
        outcomes.append(
            (run.returncode, 0 if missing == "t" else subject.adapter.count_rows(location))
        )
    # A run also fails if only the answer to its commit is lost.
    assert set(outcomes) <= {(0, len(table)), (1, 0), (1, len(table))}
    assert (1, 0) in outcomes


@pytest.mark.parametrize("seed", range(3))
def test_connections_to_a_file_system_are_cut(rowferry, remote, tmp_path, seed):  # noqa: F811
    chance, ids = random.Random(seed), np.random.default_rng(seed).permutation(5_000_000)
    pq.write_table(pa.table({"id": ids}), tmp_path / "in.parquet")
    write = ("copy", "in.parquet", f"{remote.url}/out.parquet", "--overwrite")
    for _ in range(3):
        survived = survives_cuts(rowferry, chance, *write)
        # A run that fails may yet have stored the whole file, if only the last answer was lost.
        # A slow data node can also create the hidden file after the run has deleted it.
        names = [name for name in remote.names() if not name.startswith(".rowferry-")]
        if survived or names:
            assert names == ["out.parquet"]
            assert np.array_equal(remote.table("out.parquet")["id"], ids)

    rowferry(*write)
    assert np.array_equal(read_over_a_failing_network(rowferry, chance, write[2])["id"], ids)
