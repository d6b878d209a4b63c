import os
import subprocess
from pathlib import Path

import pytest

from tools.environments import ROOT


@pytest.fixture(scope="session")
def dist(tmp_path_factory):
    if made := os.environ.get("ROWFERRY_DIST"):
        return Path(made).absolute()
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([ROOT / "dev", "package", "--into", folder], check=True)
    return folder
