"""A file appears under its name only when it is complete."""

import resource
import subprocess

import pytest

FORMATS = ["parquet", "arrow", "csv", "csv.gz", "jsonl", "xlsx", "xls"]
ROWS = b"".join(b"%d\n" % (n * 2654435761 % 2**32) for n in range(100_000))


@pytest.fixture(params=FORMATS)
def old(request, tmp_path):
    path = tmp_path / f"out.{request.param}"
    path.write_bytes(b"last month")
    yield path
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == b"last month"


def test_a_kill_in_mid_run(rowferry, old):
    options = ["--from", "csv", "--type", "*=int64", "--overwrite"]
    with rowferry.start("copy", "-", old, *options, stdin=subprocess.PIPE) as run:
        # A pipe holds little, so when this returns most of it has been read.
        run.stdin.write(b"x\n" + ROWS * 8)
        run.stdin.flush()
        assert run.poll() is None
        run.kill()


def test_a_disk_that_takes_no_more(rowferry, old):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    options = ["--from", "csv", "--type", "*=int64", "--overwrite"]
    outcome = rowferry("copy", "-", old, *options, stdin=b"x\n" + ROWS, preexec_fn=limit, status=1)
    assert old.name in outcome.stderr


@pytest.mark.parametrize("format", FORMATS)
def test_a_full_device(rowferry, format):
    arguments = ["-", "/dev/full", "--to", format.removesuffix(".gz")]
    assert "the disk is full" in rowferry("copy", *arguments, stdin=b"x\n1\n", status=1).stderr
