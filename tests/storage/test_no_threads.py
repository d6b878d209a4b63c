"""Where no thread can start, a run over the network goes on or fails with a message."""

import resource

import pytest

from tests.storage.test_s3_protocol import ROWS, fake  # noqa: F401
from tests.support.program import IS_SANITIZED
from tools.servers.process import LOOPBACK, free_ports

pytestmark = pytest.mark.skipif(IS_SANITIZED, reason="a sanitizer needs a vast address space")


def forbid_threads():
    """A new thread's stack is larger than all the memory that the process may map."""
    resource.setrlimit(resource.RLIMIT_STACK, (4 << 30, 4 << 30))
    resource.setrlimit(resource.RLIMIT_AS, (3 << 30, 3 << 30))


def test_an_index_fails_cleanly(rowferry):
    url = f"es://{LOOPBACK}:{free_ports(1)[0]}/orders"
    said = rowferry("head", url, preexec_fn=forbid_threads, status=1).stderr
    assert "cannot start a thread" in said and "ulimit" in said


def test_s3_is_read_and_its_library_stays_out_of_the_rows(rowferry, fake):  # noqa: F811
    fake.objects["a.csv"] = ROWS
    copy = ("copy", "s3://b/a.csv", "-", "--to", "csv")
    assert rowferry(*copy, preexec_fn=forbid_threads).stdout == ROWS
