"""Ways to harm a running copy."""

import contextlib
import ctypes
import errno
import os
import resource
import socket
import stat
from pathlib import Path

_LIBC = ctypes.CDLL(None, use_errno=True)
_PIDFD_OPEN, _PIDFD_GETFD = 434, 438


def cut_connections(process):
    """Shuts down the sockets of a child process, as a failing network would. Returns how many."""
    cut = 0
    with contextlib.suppress(ProcessLookupError, FileNotFoundError, PermissionError):
        for entry in Path(f"/proc/{process.pid}/fd").iterdir():
            cut += _cut(process.pid, int(entry.name))
    return cut


def _call(*arguments):
    """Fails if the system has no such call or forbids it. The process or socket may be gone."""
    result = _LIBC.syscall(*arguments)
    assert result >= 0 or ctypes.get_errno() in (errno.ESRCH, errno.EBADF), ctypes.get_errno()
    return result


def _cut(pid, number):
    handle = _call(_PIDFD_OPEN, pid, 0)
    if handle < 0:
        return False
    own = _call(_PIDFD_GETFD, handle, number, 0)
    os.close(handle)
    if own < 0:
        return False
    if not stat.S_ISSOCK(os.fstat(own).st_mode):
        os.close(own)
        return False
    with socket.socket(fileno=own) as connection, contextlib.suppress(OSError):  # Not connected.
        if connection.family != socket.AF_UNIX:
            connection.shutdown(socket.SHUT_RDWR)
            return True
    return False


def disk_of(size):
    """A `preexec_fn` under which no file, temporary or not, grows past `size` bytes."""
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
