"""A run under a container's or a shell's limits goes on with less, or fails with a message."""

import resource

import pyarrow.parquet as pq
import pytest

from tests.support.program import IS_SANITIZED

pytestmark = pytest.mark.skipif(IS_SANITIZED, reason="a sanitizer needs a vast address space")

ROWS = 100_000


@pytest.fixture
def numbers(tmp_path):
    (tmp_path / "in.csv").write_text("n,name\n" + "".join(f"{n},row {n}\n" for n in range(ROWS)))


def limited(**kibibytes):
    def set_limits():
        for name, size in kibibytes.items():
            resource.setrlimit(getattr(resource, f"RLIMIT_{name.upper()}"), (size << 10,) * 2)

    return set_limits


def test_it_goes_on_when_no_thread_can_start(rowferry, tmp_path, numbers):
    # Each new thread would need a stack that is larger than the address space.
    limits = limited(stack=4_000_000, **{"as": 3_000_000})
    rowferry("copy", "in.csv", "out.parquet", "--threads", 4, preexec_fn=limits)
    assert pq.read_table(tmp_path / "out.parquet")["n"].to_pylist() == list(range(ROWS))


def test_too_little_address_space_is_no_crash(rowferry, tmp_path, numbers):
    statuses = set()
    for size in range(170_000, 420_001, 25_000):
        copy = ("copy", "in.csv", f"{size}.parquet", "--threads", 4)
        done = rowferry(*copy, status=None, preexec_fn=limited(**{"as": size}))
        statuses.add(done.status)
        if done.status == 0:
            assert pq.read_metadata(tmp_path / f"{size}.parquet").num_rows == ROWS
        else:
            assert (done.status, "out of memory" in done.stderr) == (1, True), done.stderr
            assert not (tmp_path / f"{size}.parquet").exists()
    assert statuses == {0, 1}
