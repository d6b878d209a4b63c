"""Starts and ends server processes."""

import contextlib
import os
import pwd
import shutil
import signal
import socket
import stat
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

LOOPBACK = "127.0.0.1"


class ServerError(RuntimeError):
    pass


def free_ports(count: int) -> list[int]:
    """Distinct ports on which nothing listens."""
    with contextlib.ExitStack() as stack:
        sockets = [stack.enter_context(socket.socket()) for _ in range(count)]
        for each in sockets:
            each.bind((LOOPBACK, 0))
        return [each.getsockname()[1] for each in sockets]


def accepts_connections(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0


@contextlib.contextmanager
def scratch_folder(name: str) -> Iterator[Path]:
    """A temporary folder for a server's configuration, data and log."""
    with tempfile.TemporaryDirectory(prefix=f"rowferry-{name}-") as folder:
        yield Path(folder)


def unprivileged_user() -> pwd.struct_passwd | None:
    """The user who runs servers that refuse root, or None if the caller is not root."""
    return pwd.getpwnam("nobody") if os.geteuid() == 0 else None


def hand_over(folder: Path) -> None:
    """Lets the unprivileged user write to a folder and to all that it holds."""
    if user := unprivileged_user():
        for path in (folder, *folder.rglob("*")):
            os.chown(path, user.pw_uid, user.pw_gid, follow_symlinks=False)


def mirror(source: Path, target: Path) -> Path:
    """Copies a tree, by hard links where it can. Its files must not be changed in place."""

    def link_or_copy(old: str, new: str) -> None:
        try:
            os.link(old, new)
        except OSError:
            shutil.copy2(old, new)

    return Path(shutil.copytree(source, target, symlinks=True, copy_function=link_or_copy))


def within_reach(source: Path, spare: Path) -> Path:
    """`source` or, if the unprivileged user cannot get there, its mirror at `spare`."""
    source = source.resolve()
    open_to_all = all(path.stat().st_mode & stat.S_IXOTH for path in (source, *source.parents))
    return source if open_to_all or not unprivileged_user() else mirror(source, spare)


class Process:
    """A server in a process group of its own. As a context manager it starts and kills it."""

    def __init__(
        self,
        command: Sequence[str | Path],
        log: Path,
        env: Mapping[str, str] | None = None,
        unprivileged: bool = False,
    ) -> None:
        """`env` is added to the caller's environment. The server runs in its log's folder."""
        self.log = log
        self._command = command
        self._env = {**os.environ, **(env or {})}
        self._user = unprivileged_user() if unprivileged else None
        self._child: subprocess.Popen[bytes] | None = None
        self._log_start = 0

    def __enter__(self) -> "Process":
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    @property
    def pid(self) -> int:
        assert self._child, "the server is not running"
        return self._child.pid

    def start(self) -> None:
        """Also starts it again, after `stop` or `kill`."""
        identity: dict[str, Any] = {}
        if self._user:
            identity = {"user": self._user.pw_uid, "group": self._user.pw_gid, "extra_groups": []}
        with self.log.open("ab") as log:
            self._log_start = log.tell()
            self._child = subprocess.Popen(
                self._command,
                cwd=self.log.parent,
                env=self._env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
                start_new_session=True,
                **identity,
            )

    def output(self) -> str:
        """What it has logged since its last start."""
        return self.log.read_bytes()[self._log_start :].decode(errors="replace")

    def wait_until(self, ready: Callable[[], bool], seconds: float = 300) -> None:
        """Fails, with the end of the log, if the server exits or the time runs out first."""
        assert self._child, "the server is not running"
        deadline = time.monotonic() + seconds
        while not ready():
            if self._child.poll() is not None:
                raise ServerError(f"{self._command[0]} exited:\n{self.output()[-4000:]}")
            if time.monotonic() > deadline:
                raise ServerError(f"{self._command[0]} is not ready:\n{self.output()[-4000:]}")
            time.sleep(0.2)

    def wait_for_line(self, text: str, seconds: float = 300) -> None:
        self.wait_until(lambda: text in self.output(), seconds)

    def stop(self, seconds: float = 60) -> None:
        """Asks it to shut down in good order, and kills it if it takes too long."""
        if self._child:
            self._child.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._child.wait(seconds)
        self.kill()

    def kill(self) -> None:
        """Ends it and its children at once, as a crash would."""
        if self._child:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self._child.pid, signal.SIGKILL)
            self._child.wait()
            self._child = None
