import shutil

import pytest

from tests.support.program import ROOT


@pytest.fixture(autouse=True)
def _orders(tmp_path):
    shutil.copy(ROOT / "examples/orders.xlsx", tmp_path)
