"""A pseudo-terminal for the program to write to."""

import os
import pty
import re
import select
import termios
import time

PATIENCE = 30


class Terminal:
    def __init__(self, columns=80):
        self.screen, self.device = pty.openpty()
        termios.tcsetwinsize(self.device, (24, columns))
        self.seen = b""

    def start(self, program, *arguments, streams=("stdout", "stderr"), env=None, **popen):
        environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **(env or {})}
        devices = dict.fromkeys(streams, self.device)
        self.process = program.start(*arguments, env=environment, **devices, **popen)
        os.close(self.device)
        return self.process

    def read_until(self, wanted):
        """With None, until the program ends."""
        deadline = time.monotonic() + PATIENCE
        while wanted is None or wanted not in self.seen:
            ready, _, _ = select.select([self.screen], [], [], max(deadline - time.monotonic(), 0))
            assert ready, self.seen
            try:
                self.seen += os.read(self.screen, 1 << 16)
            except OSError:  # The other end is closed.
                assert wanted is None, self.seen
                return

    def finish(self, status=0):
        self.read_until(None)
        os.close(self.screen)
        assert self.process.wait(PATIENCE) == status, self.seen
        return self.seen.decode().replace("\r\n", "\n")


def on_terminal(program, *arguments, columns=80, status=0, **keywords):
    terminal = Terminal(columns)
    terminal.start(program, *arguments, **keywords)
    return terminal.finish(status)


def without_colour(text):
    """Also drops a progress bar, which a slow machine may have had time to draw."""
    return re.sub(r"\x1b\[[\d;]*m|\r[^\r\n]*?\x1b\[K", "", text)
