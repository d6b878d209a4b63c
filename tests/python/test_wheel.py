"""The wheel must work by itself, beside whatever else a process has loaded."""

import os
import subprocess
import zipfile

import pytest
import xlsxwriter

from tools.environments import ENVIRONMENT, ROOT, conda_environment

pytestmark = pytest.mark.slow

OLDEST, NEWEST = "3.10", "3.14"
# Every format brings other libraries into play.
READ = """
import datetime
expected = {"id": [1, 2], "name": ["Zoë", "Al"]}
for _ in range(2):
    write_parquet(expected)
    for name in ("book.xlsx", "table.csv", "table.parquet"):
        assert as_dict(rowferry.read(name, where="id > 0")) == expected, name
moments = rowferry.read("moments.csv", type={"at": "timestamp"}, timezone="Europe/Berlin")
assert as_dict(moments) == {"at": [datetime.datetime(2024, 7, 1, 14)]}
try:
    rowferry.read("damaged.parquet")  # Arrow throws and catches an exception on the way.
except rowferry.RowferryError as error:
    assert error.kind == "data", error
else:
    raise AssertionError("no error")
print(open("/proc/self/maps").read())
"""
CONSUMERS = {
    "pyarrow": """
import pyarrow, pyarrow.compute, pyarrow.dataset, pyarrow.fs, pyarrow.orc, pyarrow.parquet
as_dict = lambda rows: pyarrow.table(rows).to_pydict()
def write_parquet(columns):
    pyarrow.parquet.write_table(pyarrow.table(columns), "table.parquet", compression="zstd")
    assert pyarrow.parquet.read_table("table.parquet").to_pydict() == columns
""",
    "polars": """
import polars
as_dict = lambda rows: polars.DataFrame(rows).to_dict(as_series=False)
write_parquet = lambda columns: polars.DataFrame(columns).write_parquet("table.parquet")
""",
    "duckdb": """
import duckdb
def as_dict(rows):
    result = duckdb.sql("FROM rows")
    return dict(zip(result.columns, map(list, zip(*result.fetchall()))))
write_parquet = lambda _: duckdb.read_csv("table.csv").write_parquet("table.parquet")
""",
}


def run(*command, folder=None):
    """With none of the variables that could lead to the build environment."""
    variables = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHON", "LD_", "ROW"))}
    done = subprocess.run(
        command,
        cwd=folder,
        env=variables | {"PATH": os.defpath},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([ROOT / "dev", "package", "--into", folder], check=True)
    (made,) = folder.iterdir()
    return made


@pytest.fixture
def install(wheel, tmp_path):
    def make(version, *packages):
        base = conda_environment("python", [f"python={version}", "python-gil"])
        run(base / "bin/python", "-m", "venv", tmp_path / "venv")
        python = tmp_path / "venv/bin/python"
        run(python, "-m", "pip", "install", "--no-compile", wheel, *packages)
        return python

    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["id", 1, 2])
        sheet.write_column("B1", ["name", "Zoë", "Al"])
    (tmp_path / "table.csv").write_text("id,name\n1,Zoë\n2,Al\n")
    (tmp_path / "moments.csv").write_text("at\n2024-07-01T12:00:00Z\n")
    (tmp_path / "damaged.parquet").write_bytes(b"PAR1" + b"\xff" * 20 + b"\x10\0\0\0PAR1")
    return make


@pytest.mark.parametrize(
    ("version", "consumer", "requirement"),
    [
        (NEWEST, "pyarrow", "pyarrow"),
        (OLDEST, "pyarrow", "pyarrow==25.*"),  # The same Arrow as ours, with the same file names.
        (NEWEST, "polars", "polars"),
        (NEWEST, "duckdb", "duckdb"),
    ],
)
def test_beside_a_consumer(install, tmp_path, version, consumer, requirement):
    python = install(version, requirement)
    # As PyTorch and the JVM do, this offers other libraries' symbols to all that is loaded later.
    share = "import os, sys; sys.setdlopenflags(os.RTLD_NOW | os.RTLD_GLOBAL); import ssl, zlib"
    imports = ["import rowferry", CONSUMERS[consumer]]
    for steps in (imports, imports[::-1], [share, *imports], [share, *imports[::-1]]):
        mapped = run(python, "-W", "error", "-c", "\n".join([*steps, READ]), folder=tmp_path)
        assert "/rowferry/lib/libarrow-rowferry" in mapped
        assert f"{ENVIRONMENT}/" not in mapped
        assert f"{ROOT}/build/release/" not in mapped


def test_it_needs_no_other_package_and_no_other_library(install, tmp_path):
    python = install(OLDEST)
    code = (
        "import rowferry; rowferry.read('book.xlsx').__arrow_c_stream__(); print(rowferry.__file__)"
    )
    package = run(python, "-c", code, folder=tmp_path).strip().removesuffix("__init__.py")
    found = [line.split() for line in run("ldd", f"{package}_native.abi3.so").splitlines()]
    outside = {words[0] for words in found if words[1] == "=>" and not words[2].startswith(package)}
    glibc = {"libc", "libdl", "libm", "libpthread", "libresolv", "librt", "libutil"}
    assert {name.split(".")[0] for name in outside} - glibc == {"libgcc_s"}


def test_content(wheel):
    assert wheel.stat().st_size < 100e6
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
        assert not [name for name in names if os.fsencode(ENVIRONMENT) in archive.read(name)]
    assert "rowferry/py.typed" in names
    for package in ("libarrow", "openssl", "libstdcxx", "fast_float"):
        assert any(f"/licenses/third-party/{package}/" in name for name in names), package
