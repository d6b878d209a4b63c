"""The C ABI through ctypes, and a caller's file system that keeps its files in a dict."""

import ctypes as c
import errno
import json

import pyarrow as pa
import pytest

from tests.support.program import BIN, IS_SANITIZED

if not IS_SANITIZED:
    LIBRARY = c.CDLL(BIN.parent / "lib/librowferry.so")
    LIBRARY.rowferry_run_new.restype = c.c_void_p
    for _name in ("run_result", "run_error", "options", "stores"):
        getattr(LIBRARY, f"rowferry_{_name}").restype = c.c_char_p

MISSING, FILE, FOLDER = range(3)


class RunError(Exception):
    pass


def _argument(value):
    if isinstance(value, str):
        return value.encode()
    return c.c_int64(value) if isinstance(value, int) else value


def _texts(texts):
    return (c.c_char_p * len(texts))(*(str(text).encode() for text in texts)), len(texts)


def _space():
    """Room for any of Arrow's structures."""
    return (c.c_void_p * 10)()


class Run:
    handle = None

    def __init__(self, files=None, **options):
        if IS_SANITIZED:
            pytest.skip("Python is not built with the sanitizers, so it cannot load the library")
        self.handle = c.c_void_p(LIBRARY.rowferry_run_new())
        self.files = files
        for name, value in options.items():
            self.call("set_option", name.replace("_", "-"), str(value))
        if files:
            self.call("mount", "mem://", c.byref(files.table), None)

    def free(self):
        if self.handle:
            LIBRARY.rowferry_run_free(self.handle)
        self.handle = None

    __del__ = free

    def call(self, name, *arguments):
        if getattr(LIBRARY, f"rowferry_run_{name}")(self.handle, *map(_argument, arguments)):
            raise RunError(self.error("message"))
        return self.result

    @property
    def result(self):
        return json.loads(LIBRARY.rowferry_run_result(self.handle, b"") or "null")

    def error(self, part):
        return (LIBRARY.rowferry_run_error(self.handle, part.encode()) or b"").decode()

    def _table(self, name, *arguments):
        self.call(name, *arguments, stream := _space())
        with pa.RecordBatchReader._import_from_c(c.addressof(stream)) as reader:
            return reader.read_all()

    def read(self, *sources):
        return self._table("scan", *_texts(sources))

    def copy(self, source, destination):
        return self.call("copy", *_texts([source]), str(destination))

    def plan(self, *sources):
        self.call("plan", *_texts(sources), schema := _space())
        self.schema = pa.Schema._import_from_c(c.addressof(schema))
        return self.result

    def survey_with(self, handler):
        """`handler` takes the tasks and their locations, and returns surveys."""

        def call(_, tasks, locations, count, add, surveys):
            for survey in handler(*([t.decode() for t in ts[:count]] for ts in (tasks, locations))):
                add(surveys, survey.encode())
            return 0

        self._on_survey = _ON_SURVEY(call)
        LIBRARY.rowferry_run_on_survey(self.handle, self._on_survey, None)
        return self

    def survey(self, tasks):
        return self.call("survey", *_texts(tasks))["survey"]

    def read_split(self, plan, split):
        return self._table("read_split", None, plan, split)

    def prepare(self, destination, schema, splits):
        schema._export_to_c(c.addressof(space := _space()))
        return self.call("prepare", destination, space, splits)["plan"]

    def write(self, table):
        for batch in table.to_batches():
            batch._export_to_c(c.addressof(space := _space()))
            self.call("write", space)

    def write_split(self, destination, plan, split, attempt, table):
        self.call("start_split", destination, plan, split, attempt)
        self.write(table)
        return self.call("finish")["receipt"]

    def commit(self, receipts):
        return self.call("commit", *_texts(receipts))


_ADD = c.CFUNCTYPE(None, c.c_void_p, c.c_char_p, c.c_int)
_TEXTS = c.POINTER(c.c_char_p)
_ADD_SURVEY = c.CFUNCTYPE(None, c.c_void_p, c.c_char_p)
_ON_SURVEY = c.CFUNCTYPE(c.c_int, c.c_void_p, _TEXTS, _TEXTS, c.c_size_t, _ADD_SURVEY, c.c_void_p)
_PATH, _HANDLE, _OUT = c.c_char_p, c.c_void_p, c.POINTER(c.c_int64)
_SIGNATURES = {
    "examine": (_PATH, c.POINTER(c.c_int), _OUT),
    "list": (_PATH, _ADD, c.c_void_p),
    "open": (_PATH, _OUT),
    "read": (_HANDLE, c.c_int64, c.c_void_p, c.c_int64, _OUT),
    "create": (_PATH, _OUT),
    "write": (_HANDLE, c.c_void_p, c.c_int64),
    "close": (_HANDLE,),
    "make_folder": (_PATH,),
    "rename": (_PATH, _PATH),
    "remove": (_PATH,),
}


class _Table(c.Structure):
    _fields_ = [
        *((name, c.CFUNCTYPE(c.c_int, c.c_void_p, *rest)) for name, rest in _SIGNATURES.items()),
        ("last_error", c.CFUNCTYPE(c.c_void_p, c.c_void_p)),
    ]


class MemoryFiles:
    """Below mem://host. A folder has None for its content."""

    def __init__(self, files=()):
        self.entries = {"mem://host": None}
        for name, content in dict(files).items():
            self.entries[f"mem://host/{name}"] = content
            while name := name.rpartition("/")[0]:
                self.entries[f"mem://host/{name}"] = None
        self.handles, self.calls = {}, []
        #: Given a function's name and its first argument, it says whether the call fails.
        self.fails = lambda name, first: False
        self._words = c.create_string_buffer(b"the cable is cut")
        functions = [kind(self._wrapped(name)) for name, kind in _Table._fields_[:-1]]
        self.table = _Table(*functions, _Table._fields_[-1][1](lambda _: c.addressof(self._words)))

    def __getitem__(self, name):
        return self.entries[f"mem://host/{name}"]

    def names(self):
        return sorted(path.removeprefix("mem://host/") for path in self._below("mem://host"))

    def _wrapped(self, name):
        def call(_, *arguments):
            arguments = [a.decode().rstrip("/") if isinstance(a, bytes) else a for a in arguments]
            self.calls.append((name, arguments[0]))
            if self.fails(name, arguments[0]):
                return errno.EIO
            return getattr(self, f"_{name}")(*arguments) or 0

        return call

    def _below(self, folder):
        return [path for path in list(self.entries) if path.startswith(f"{folder}/")]

    def _kind(self, path):
        if path not in self.entries:
            return MISSING
        return FOLDER if self.entries[path] is None else FILE

    def _examine(self, path, kind, size):
        kind[0], size[0] = self._kind(path), len(self.entries.get(path) or b"")

    def _list(self, folder, add, listing):
        for path in self._below(folder):
            if "/" not in (name := path.removeprefix(f"{folder}/")):
                add(listing, name.encode(), self._kind(path))

    def _open(self, path, handle):
        state = [path]
        handle[0] = id(state)
        self.handles[id(state)] = state

    def _read(self, handle, offset, buffer, size, count):
        # Short reads are allowed.
        data = self.entries[self.handles[handle][0]][offset : offset + min(size, 1000)]
        c.memmove(buffer, data, len(data))
        count[0] = len(data)

    def _create(self, path, handle):
        return self._add(path, b"") or self._open(path, handle)

    def _write(self, handle, data, size):
        self.entries[self.handles[handle][0]] += c.string_at(data, size)

    def _close(self, handle):
        del self.handles[handle]

    def _add(self, path, content):
        if self._kind(path.rpartition("/")[0]) != FOLDER:
            return errno.ENOENT
        if path in self.entries:
            return errno.EEXIST
        self.entries[path] = content
        return 0

    def _make_folder(self, path):
        return self._add(path, None)

    def _rename(self, old, new):
        if old not in self.entries:
            return errno.ENOENT
        if code := self._add(new, None):
            return code
        for path in [old, *self._below(old)]:
            self.entries[new + path.removeprefix(old)] = self.entries.pop(path)
        return 0

    def _remove(self, path):
        if path not in self.entries or self._below(path):
            return errno.ENOTEMPTY
        del self.entries[path]
        return 0
