"""Starts the wheel's programs. It is outside the package, whose import would load the engine."""

import os
import signal
import sys


def _become(name: str) -> None:
    program = f"{__file__.rpartition('/')[0]}/rowferry/bin/{name}"
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(program, [name, *sys.argv[1:]])


def rowferry() -> None:
    _become("rowferry")


def hbdump() -> None:
    _become("hbdump")


def hbload() -> None:
    _become("hbload")
