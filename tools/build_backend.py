"""Lets pip and uv install from a checkout or a git URL, by way of ./dev package.

It runs in the user's Python, so it imports nothing of the project's.
"""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

_ROOT = Path(__file__).resolve().parents[1]


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    with tempfile.TemporaryDirectory() as folder:
        command = [str(_ROOT / "dev"), "package", "--only", "wheel", "--into", folder]
        if status := subprocess.call(command):
            raise SystemExit(status)  # It has said why.
        (wheel,) = Path(folder).iterdir()
        shutil.move(wheel, Path(wheel_directory, wheel.name))
    return wheel.name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    """Of the last commit."""
    version = re.findall(r"project\(rowferry VERSION (\S+)", (_ROOT / "CMakeLists.txt").read_text())
    name = f"rowferry-{version[0]}"
    archive = Path(sdist_directory, f"{name}.tar.gz").absolute()
    facts = f"{name}/PKG-INFO:Metadata-Version: 2.2\nName: rowferry\nVersion: {version[0]}\n"
    options = [f"--prefix={name}/", f"--add-virtual-file={facts}", f"--output={archive}"]
    subprocess.run(["git", "-C", _ROOT, "archive", *options, "HEAD"], check=True)
    return archive.name
