"""Runs what was installed, where nothing leads to the checkout or its build environment."""

import datetime
import os
import re
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import openpyxl
import pyarrow.parquet as pq

from tests.support.manual import with_orders
from tools.environments import ENVIRONMENT, ROOT

_SYSTEM = {"libc", "libdl", "libm", "libpthread", "libresolv", "librt", "libutil", "libgcc_s"}


def run(*command, folder=None, status=0, **variables):
    """Returns all that it printed."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("PYTHON", "LD_", "ROWFERRY"))
    }
    done = subprocess.run(
        command,
        cwd=folder,
        env=kept | {"PATH": os.defpath} | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    assert done.returncode == status, done.stdout
    return done.stdout


def check_libraries(file, package):
    found = [line.split() for line in run("ldd", file).splitlines()]
    outside = {w[0] for w in found if w[1] == "=>" and not w[2].startswith(str(package))}
    assert {name.split(".")[0] for name in outside} <= _SYSTEM


def check_main_job(program, folder):
    with_orders(folder)
    command = [program, "copy", "orders.xlsx", "orders.parquet", "--sheet", "Orders"]
    loaded = run(*command, folder=folder, LD_DEBUG="files")
    assert "libarrow-rowferry" in loaded
    assert not [path for path in (ENVIRONMENT, ROOT / "build/release") if f"{path}/" in loaded]
    sheet = openpyxl.load_workbook(folder / "orders.xlsx")["Orders"]
    table = pq.read_table(folder / "orders.parquet")
    assert table["customer"].to_pylist() == [cell.value for cell in sheet["C"][1:]]


def check_locale(program, folder):
    """It takes ICU's data: the names of months, a code page and the rules of a time zone."""
    (folder / "de.csv").write_text("Tag;Zahl\n3. März 2024 12:00;1.234,5\n", encoding="cp1252")
    options = ["--locale", "de-DE", "--encoding", "windows-1252", "--timezone", "Europe/Berlin"]
    options += ["--type", "Tag=timestamptz", "--date-format", "d. MMMM yyyy HH:mm"]
    run(program, "copy", "de.csv", "de.parquet", *options, folder=folder)
    noon = datetime.datetime(2024, 3, 3, 11, tzinfo=datetime.UTC)
    assert pq.read_table(folder / "de.parquet").to_pylist() == [{"Tag": noon, "Zahl": 1234.5}]


def check_protection(rowferry, program, folder):
    """Of a workbook that the build tree's program encrypts."""
    (folder / "secret.csv").write_text("n\n7\n")
    rowferry("copy", folder / "secret.csv", folder / "secret.xlsx", "--out-password", "pw")
    command = [program, "copy", "secret.xlsx", "-", "--to", "jsonl", "--quiet", "--password"]
    assert run(*command, "pw", folder=folder) == '{"n":7}\n'
    assert "password" in run(*command, "wrong", folder=folder, status=1)


def check_tls(program, folder):
    class Refuser(BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.was_reached = True
            self.send_error(401)

        def log_message(self, *_):
            pass

    key, certificate = folder / "key.pem", folder / "certificate.pem"
    request = ["req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc"]
    request += ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
    run(ENVIRONMENT / "bin/openssl", *request, "-keyout", key, "-out", certificate)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with HTTPServer(("127.0.0.1", 0), Refuser) as server:
        server.socket, server.was_reached = context.wrap_socket(server.socket, True), False
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        command = [program, "inspect", f"es+https://127.0.0.1:{server.server_port}/index"]
        try:
            # Without the system's authorities, the complaint would be about their file.
            assert re.search("self.signed", run(*command, status=1, SSL_CERT_FILE=""))
            assert not server.was_reached
            run(*command, status=1, SSL_CERT_FILE=str(certificate))
            assert server.was_reached
        finally:
            server.shutdown()


def check_programs(rowferry, programs, folder):
    for name in ("hbdump", "hbload"):
        assert "--table" in run(programs / name, "--help")
    check_main_job(programs / "rowferry", folder)
    check_locale(programs / "rowferry", folder)
    check_protection(rowferry, programs / "rowferry", folder)
    check_tls(programs / "rowferry", folder)
