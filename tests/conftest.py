import signal

import pytest

from tests.support.program import Program

# A shell's background job ignores Ctrl-C, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def rowferry(tmp_path):
    """The built program, run in the test's own folder."""
    return Program("rowferry", tmp_path)
