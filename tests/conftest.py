import pytest

from tests.support.program import Program


@pytest.fixture
def rowferry(tmp_path):
    """The built program, run in the test's own folder."""
    return Program("rowferry", tmp_path)
