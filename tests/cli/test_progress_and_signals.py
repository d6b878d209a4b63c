import fcntl
import os
import signal
import subprocess
import sys
import termios
import time
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.cli.terminal import PATIENCE, Terminal

PIPE = subprocess.PIPE
FROM_STDIN = ["copy", "-", "out.parquet", "--from", "csv"]
ENDLESS = [["copy", "big.parquet", "-", "--to", "csv"], ["head", "big.parquet", "-n", 500_000]]


@pytest.fixture
def _big(tmp_path):
    pq.write_table(pa.table({"n": range(500_000)}), tmp_path / "big.parquet")


def heed_signals():
    """The tests may themselves run in the background, with SIGINT ignored."""
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def bytes_in(pipe):
    return int.from_bytes(fcntl.ioctl(pipe, termios.FIONREAD, bytes(4)), sys.byteorder)


def feed(process):
    """Returns once the program has taken some input and waits for more."""
    process.stdin.write(b"n\n1\n2\n")
    process.stdin.flush()
    wait_until(lambda: bytes_in(process.stdin) == 0)


def test_a_slow_run_draws_a_bar_and_erases_it(rowferry):
    terminal = Terminal(columns=30)
    process = terminal.start(rowferry, *FROM_STDIN, stdin=PIPE)
    feed(process)
    terminal.read_until(b"<=>")
    process.stdin.close()
    *frames, last = terminal.finish().split("\r")
    assert all(len(frame.removesuffix("\x1b[K")) < 30 for frame in frames)
    assert last.startswith("\x1b[Kwrote 2 rows")


@pytest.mark.usefixtures("_big")
def test_the_bar_shows_how_far_a_run_is(rowferry):
    terminal = Terminal()
    process = terminal.start(rowferry, *ENDLESS[0], streams=["stderr"], stdout=PIPE)
    terminal.read_until(b"%")
    assert len(process.stdout.read().splitlines()) == 500_001
    assert "wrote 500,000 rows" in terminal.finish()


@pytest.mark.parametrize("where", ["pipe", "quiet", "dumb"])
def test_no_bar_is_drawn(rowferry, where):
    terminal = Terminal()
    process = terminal.start(
        rowferry,
        *FROM_STDIN,
        *(["-q"] if where == "quiet" else []),
        streams=["stdout"] if where == "pipe" else ["stderr"],
        env={"TERM": "dumb"} if where == "dumb" else {},
        stdin=PIPE,
        **({"stderr": PIPE} if where == "pipe" else {}),
    )
    feed(process)
    time.sleep(0.6)
    said = process.communicate()[1] or b""
    assert "\r" not in terminal.finish() + said.decode()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_ends_a_wait_for_input_and_leaves_nothing(rowferry, tmp_path, number):
    before = set(tmp_path.iterdir())
    with rowferry.start(*FROM_STDIN, stdin=PIPE, stderr=PIPE, preexec_fn=heed_signals) as process:
        feed(process)
        process.send_signal(number)
        assert process.wait(PATIENCE) == -number
        assert (
            process.stderr.read() == b"error: interrupted\n  output: out.parquet was not created\n"
        )
    assert set(tmp_path.iterdir()) == before


@pytest.mark.usefixtures("_big")
@pytest.mark.parametrize("arguments", ENDLESS)
def test_ctrl_c_ends_a_wait_for_the_reader(rowferry, arguments):
    with rowferry.start(*arguments, stdout=PIPE, stderr=PIPE, preexec_fn=heed_signals) as process:
        wait_until(lambda: bytes_in(process.stdout) > 0)
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == -signal.SIGINT
        assert process.stderr.read().startswith(b"error: interrupted\n")


def test_a_second_ctrl_c_does_not_wait_for_the_clean_up(rowferry):
    # The first cannot finish, because its message goes to a pipe that is full.
    reader, writer = os.pipe()
    os.write(writer, bytes(fcntl.fcntl(writer, fcntl.F_GETPIPE_SZ)))
    with rowferry.start(*FROM_STDIN, stdin=PIPE, stderr=writer, preexec_fn=heed_signals) as process:
        feed(process)
        process.send_signal(signal.SIGINT)
        time.sleep(0.5)
        assert process.poll() is None
        process.send_signal(signal.SIGINT)
        assert process.wait(5) == -signal.SIGINT
    os.close(reader)
    os.close(writer)


def test_a_signal_that_the_caller_ignores_stays_ignored(rowferry, tmp_path):
    def nohup():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)

    with rowferry.start(*FROM_STDIN, stdin=PIPE, preexec_fn=nohup) as process:
        feed(process)
        process.send_signal(signal.SIGHUP)
    assert process.returncode == 0
    assert len(pq.ParquetFile(tmp_path / "out.parquet").read()) == 2


@pytest.mark.usefixtures("_big")
@pytest.mark.parametrize("arguments", [*ENDLESS, ["cells", "orders.xlsx"], ["--help"]])
def test_a_closed_pipe_ends_the_run_quietly(rowferry, arguments):
    reader, writer = os.pipe()
    os.close(reader)
    with rowferry.start(*arguments, stdout=writer, stderr=PIPE) as process:
        assert process.stderr.read() == b""
    os.close(writer)
    assert process.returncode == 0


@pytest.mark.parametrize("command", ["head", "inspect", "cells"])
def test_a_full_disk_under_the_standard_output_is_a_failure(rowferry, command):
    with Path("/dev/full").open("wb") as full:
        process = rowferry.start(command, "orders.xlsx", stdout=full, stderr=PIPE)
    assert b"error: " in process.communicate()[1]
    assert process.returncode == 1
