"""Lets the engine use bytes and file objects. Its threads call these methods."""

import io
import os
import threading
import traceback
from typing import Any

_PIPE = -1


class File:
    """Reads a file object from its position on, or writes to it. It is never closed."""

    def __init__(self, file: Any, *, writes: bool = False) -> None:
        if isinstance(file, io.TextIOBase):
            raise TypeError("a file object must be binary: open it with 'rb' or 'wb'")
        self._file = file
        self._lock = threading.Lock()
        self._start = 0
        self.failure: BaseException | None = None
        #: Negative if it is used once, from front to back.
        self.size = _PIPE if writes else self._measure()

    @property
    def name(self) -> str:
        """Its extension may tell the format."""
        name = getattr(self._file, "name", None)
        if not isinstance(name, str | bytes | os.PathLike):
            return ""
        name = os.fsdecode(name).rpartition("/")[2]
        # An object such as GzipFile has the name of a compressed file, and does that work itself.
        if not isinstance(getattr(self._file, "raw", self._file), io.FileIO):
            for suffix in (".gz", ".bz2", ".zst"):
                name = name.removesuffix(suffix)
        return name

    def _measure(self) -> int:
        # Others may say that they can seek, but do so by decompressing from their start.
        slow = type(self._file).__name__ in ("GzipFile", "BZ2File", "LZMAFile", "ZipExtFile")
        if slow or not (hasattr(self._file, "seekable") and self._file.seekable()):
            return _PIPE
        self._start = self._file.tell()
        self._file.seek(0, os.SEEK_END)
        return max(int(self._file.tell()) - self._start, 0)

    def read(self, offset: int, size: int) -> bytes:
        with self._lock:
            if self.size != _PIPE:
                self._file.seek(self._start + offset)
            return bytes(memoryview(self._file.read(size)))

    def write(self, data: bytes) -> None:
        while data:
            count = self._file.write(data)
            if not isinstance(self._file, io.RawIOBase):
                return
            if not count:
                raise BlockingIOError("the file takes no more bytes")
            data = data[count:]

    def flush(self) -> None:
        if hasattr(self._file, "flush"):
            self._file.flush()

    def note_failure(self, error: BaseException) -> bytes:
        self.failure = self.failure or error
        return traceback.format_exception_only(error)[-1].strip().encode(errors="replace")
