"""Looks for the password and for the data in all that a run leaves or holds on disk."""

import os
import subprocess
from pathlib import Path

import pytest
import xlsxwriter

from tests.protection import peers
from tests.protection.samples import PASSWORD

MARKER = "CONFIDENTIAL"
# Several times what the smallest --memory holds.
LINES = [f"{MARKER} {number:0200}" for number in range(60_000)]
SMALL = ["--memory=16MiB", "--temp-dir=temp"]


def assert_secret(content):
    for secret in (PASSWORD, MARKER):
        for encoding in ("utf-8", "utf-16-le"):
            assert secret.encode(encoding) not in content


def run_and_search(rowferry, *arguments, stdin=subprocess.DEVNULL):
    """Searches the temporary files while a full pipe holds the run up, and returns its output."""
    temp = rowferry.folder / "temp"
    temp.mkdir()
    pipes = {"stdin": stdin, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with rowferry.start("copy", *arguments, *SMALL, bufsize=0, **pipes) as run:
        start = run.stdout.read(1)
        # The files have no names, so they are reached through the run's descriptors.
        links = list(Path(f"/proc/{run.pid}/fd").iterdir())
        held = [link.read_bytes() for link in links if os.path.realpath(link).startswith(str(temp))]
        rest, said = run.communicate()
    assert run.returncode == 0, said
    assert sum(map(len, held)) > 4 << 20
    for content in (*held, said):
        assert_secret(content)
    assert list(temp.iterdir()) == []
    return start + rest


def test_decrypting(rowferry, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "plain.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["text", *LINES])
    peers.msoffcrypto([("encrypt", tmp_path / "plain.xlsx", tmp_path / "book.xlsx", PASSWORD)])
    output = run_and_search(rowferry, "book.xlsx", "-", "--to=csv", "--password", PASSWORD)
    assert output.decode().splitlines() == ["text", *LINES]


@pytest.mark.parametrize("options", [["--to=xlsx", "--out-compression-level=0"], ["--to=xls"]])
def test_encrypting(rowferry, tmp_path, options):
    (tmp_path / "in.csv").write_text("\n".join(["text", *LINES]))
    with subprocess.Popen(["cat", tmp_path / "in.csv"], stdout=subprocess.PIPE) as cat:
        options = ["--from=csv", *options, "--out-password", PASSWORD]
        output = run_and_search(rowferry, "-", "-", *options, stdin=cat.stdout)
    assert_secret(output)
    assert rowferry.read("-", "--password", PASSWORD, stdin=output)["text"].to_pylist() == LINES


@pytest.mark.parametrize(
    "arguments",
    [
        "inspect book.xlsx --password=other --workbook-password=book.xlsx={}",
        "inspect book.xlsx --json --password={}",
        "head book.xlsx --password={}x",
        "head book.xlsx --password-store=in.csv --password-store-password={}",
        "head book.xlsx --password={0} --trust-store=in.csv --trust-store-password={0}",
        "copy in.csv out.xlsx --out-sign-key=in.csv --out-sign-password={}",
        "copy in.csv out.parquet --out-password={}",
        "copy in.csv out.xlsx --out-pasword={}",
    ],
)
def test_messages(rowferry, tmp_path, arguments):
    (tmp_path / "in.csv").write_text(f"text,number\n{MARKER},1\n")
    rowferry("copy", "in.csv", "book.xlsx", "--out-password", PASSWORD)
    done = rowferry(*(word.format(PASSWORD) for word in arguments.split()), status=None)
    assert done.stdout or done.stderr
    assert_secret(done.stdout + done.stderr.encode())
