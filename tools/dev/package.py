"""Makes a self-contained wheel from the release build."""

import argparse
import base64
import hashlib
import re
import shutil
import tempfile
import zipfile
from pathlib import Path

from tools.dev import bundle, licences
from tools.dev.build import build, tool_output
from tools.environments import ENVIRONMENT, ROOT

# The native module keeps to the stable ABI of Python 3.10, so one wheel serves every later Python.
_TAG = "cp310-abi3-manylinux_{}_{}_x86_64".format(*bundle.GLIBC)
_METADATA = """\
Metadata-Version: 2.1
Name: rowferry
Version: {version}
Summary: Moves tables between Excel workbooks, Parquet, HBase and Elasticsearch
License: Apache-2.0
Requires-Python: >=3.10
Description-Content-Type: text/markdown

{description}"""
_WHEEL = f"Wheel-Version: 1.0\nGenerator: rowferry\nRoot-Is-Purelib: false\nTag: {_TAG}\n"


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="./dev package", description=__doc__)
    parser.add_argument("--into", type=Path, default=ROOT / "dist", metavar="FOLDER")
    folder = parser.parse_args(arguments).into

    built = build(targets=["_native"])
    version = re.findall(r"CMAKE_PROJECT_VERSION:\w+=(.+)", (built / "CMakeCache.txt").read_text())
    wheel = folder / f"rowferry-{version[0]}-{_TAG}.whl"
    with tempfile.TemporaryDirectory(dir=built) as scratch:
        content = Path(scratch)
        libraries = _lay_out_package(built, content / "rowferry")
        information = content / f"rowferry-{version[0]}.dist-info"
        licences.collect([*libraries, *_headers(built)], information / "licenses/third-party")
        _describe(information, version[0])
        unpacked = _pack(content, information, wheel)
    print(f"{wheel}: {wheel.stat().st_size / 1e6:.0f} MB, unpacked {unpacked / 1e6:.0f} MB")


def _lay_out_package(built: Path, package: Path) -> list[Path]:
    shutil.copytree(ROOT / "python/rowferry", package, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(ROOT / "include", package / "include")
    own = {
        built / "python/rowferry/_native.abi3.so": package / "_native.abi3.so",
        built / "lib/librowferry.so": package / "lib/librowferry.so",
    }
    return bundle.bundle(own, package / "lib")


def _headers(built: Path) -> set[Path]:
    """Of the environment, as compiled into the engine: some libraries consist of nothing else."""
    inputs = tool_output("ninja", "-C", built, "-t", "inputs", "lib/librowferry.so").split("\n")
    objects = [name for name in inputs if name.endswith(".o")]
    lines = set(tool_output("ninja", "-C", built, "-t", "deps", *objects).splitlines())
    files = {(built / line.strip()).resolve() for line in lines if line.startswith(" ")}
    return {file for file in files if ENVIRONMENT.resolve() / "include" in file.parents}


def _describe(information: Path, version: str) -> None:
    description = (ROOT / "docs/python.md").read_text()
    (information / "METADATA").write_text(
        _METADATA.format(version=version, description=description)
    )
    (information / "WHEEL").write_text(_WHEEL)
    shutil.copyfile(ROOT / "LICENSE", information / "licenses/LICENSE")


def _pack(content: Path, information: Path, wheel: Path) -> int:
    """Returns the size of the content."""
    files = sorted(path for path in content.rglob("*") if path.is_file())
    record = information / "RECORD"
    lines = [f"{path.relative_to(content)},{_digest(path)},{path.stat().st_size}" for path in files]
    record.write_text("\n".join([*lines, f"{record.relative_to(content)},,\n"]))

    unfinished = content / wheel.name
    with zipfile.ZipFile(unfinished, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path in [*files, record]:
            archive.write(path, path.relative_to(content))
    wheel.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(unfinished, wheel)
    return sum(path.stat().st_size for path in files)


def _digest(path: Path) -> str:
    digest = hashlib.sha256(path.read_bytes()).digest()
    return "sha256=" + base64.urlsafe_b64encode(digest).decode().rstrip("=")
