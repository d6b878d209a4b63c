"""orders to Parquet from an encrypted workbook, beside the plain one."""

import subprocess

from bench.equality import with_16_digits
from bench.reading import parquet_entrant
from bench.session import MIB, Session
from tools.environments import pip_environment

PASSWORD = "benchmark"
# "The same memory" is taken as within a tenth.
MEMORY_TOLERANCE = 1.1


def run(session: Session) -> None:
    tables = session.tables
    plain, expected = tables.workbook("orders"), with_16_digits(tables.table("orders"))
    # msoffcrypto-tool encrypts the very same package, with Excel's default settings.
    tool = pip_environment("msoffcrypto", ["msoffcrypto-tool==6.0.0"]) / "bin/msoffcrypto-tool"
    encrypted = session.scratch / "encrypted.xlsx"
    subprocess.run([tool, "-e", "-p", PASSWORD, plain, encrypted], check=True)

    best = session.measure(
        "orders to Parquet, plain and encrypted with AES-256 and SHA-512",
        [
            parquet_entrant(session, "plain", plain, expected),
            parquet_entrant(session, "encrypted", encrypted, expected, f"--password={PASSWORD}"),
        ],
    )
    base, ours = best["plain"], best["encrypted"]
    session.target("encrypted orders, time over plain", ours.seconds / base.seconds, at_most=1.5)
    session.fact("encrypted orders, CPU time over plain", ours.cpu / base.cpu)
    session.fact("encrypted orders, peak MiB", ours.peak_bytes / MIB)
    session.target(
        "encrypted orders, peak memory over plain",
        ours.peak_bytes / base.peak_bytes,
        at_most=MEMORY_TOLERANCE,
    )
