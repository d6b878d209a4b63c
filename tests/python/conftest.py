import importlib

import pytest

from tests.support.program import BIN


@pytest.fixture
def package(monkeypatch):
    """The rowferry package of the build tree."""
    monkeypatch.syspath_prepend(BIN.parent / "python")
    return importlib.import_module("rowferry")
