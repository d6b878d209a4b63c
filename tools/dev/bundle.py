"""Copies shared libraries, with all that they need, into a folder that works on another machine.

A process may hold other copies of the same libraries: pyarrow's Arrow, the system's libstdc++ and
OpenSSL. Private file names keep the loader from taking one copy for the other. Private symbol names
cover what file names do not: libraries loaded with RTLD_GLOBAL, and C++ statics (STB_GNU_UNIQUE),
of which the loader keeps one for each name in the whole process.
"""

import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from tools.dev.build import tool_output
from tools.environments import ENVIRONMENT, SetupError

GLIBC = (2, 28)
_LIBGCC = (7, 0)  # What the oldest systems with that glibc have.
# libgcc_s is among them because glibc unwinds with the system's copy, and two do not mix.
_SYSTEM_LIBRARY = re.compile(r"(ld-linux-x86-64|lib(c|dl|gcc_s|m|pthread|resolv|rt|util))\.so\.\d")
_BINUTILS = "x86_64-conda-linux-gnu-"
# Debuggers take it for the name of a clone, and still demangle what is before it.
_SYMBOL_SUFFIX = ".rf"
# Libraries look for settings and plug-ins below the build's prefix. On a user's machine anyone
# might own that path, so it is replaced by one that only root can create.
_NOWHERE = b"/nonexistent"


@dataclass(frozen=True)
class _Symbols:
    defined: frozenset[str]
    #: By name, with a version such as GLIBC_2.17 or with "".
    imported: Mapping[str, str]


def bundle(own: Mapping[Path, Path], folder: Path) -> list[Path]:
    """Copies each of `own` to its target and their libraries to `folder`; returns the latter."""
    libraries = _libraries_of(own)
    private_names = {name: name.replace(".so", "-rowferry.so", 1) for name in libraries}
    targets = {**own, **{path: folder / private_names[name] for name, path in libraries.items()}}
    symbols = {path: _read_symbols(path) for path in targets}
    from_system = _system_imports(symbols)
    private = {name for path in libraries.values() for name in symbols[path].defined} - from_system

    def place(source: Path) -> None:
        target = targets[source]
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
        tool_output(f"{_BINUTILS}strip", "--strip-unneeded", target)
        _rename_symbols(target, private & {*symbols[source].defined, *symbols[source].imported})
        if source not in own:
            _forget_prefix(target)
            tool_output("patchelf", "--set-soname", target.name, target)
        _relink(target, private_names, folder)

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(place, targets))
    return list(libraries.values())


def _needed(file: Path) -> list[str]:
    return tool_output("patchelf", "--print-needed", file).split()


def _libraries_of(own: Iterable[Path]) -> dict[str, Path]:
    files = list(own)
    own_names = {file.name for file in files}
    libraries: dict[str, Path] = {}
    for file in files:
        for name in _needed(file):
            if name in libraries or name in own_names or _SYSTEM_LIBRARY.fullmatch(name):
                continue
            libraries[name] = ENVIRONMENT / "lib" / name
            if not libraries[name].exists():
                raise SetupError(f"{file.name} needs {name}, which environment.yml does not supply")
            files.append(libraries[name])
    return libraries


def _read_symbols(file: Path) -> _Symbols:
    defined, imported = set(), {}
    for line in tool_output(f"{_BINUTILS}nm", "--dynamic", "--portability", file).splitlines():
        symbol, kind = line.split()[:2]
        name, _, version = symbol.partition("@")
        if kind in "Uwv":
            imported[name] = version
        elif kind != "A":  # Those are the names of versions.
            defined.add(name)
    return _Symbols(frozenset(defined), imported)


def _system_imports(symbols: Mapping[Path, _Symbols]) -> set[str]:
    """Also checks that none is newer than the systems which the bundle claims to run on."""
    newest = {"GLIBC": GLIBC, "GCC": _LIBGCC}
    names = set()
    for file, each in symbols.items():
        for name, version in each.imported.items():
            if match := re.match(r"(GLIBC|GCC)_(\d+)\.(\d+)", version):
                if (int(match[2]), int(match[3])) > newest[match[1]]:
                    raise SetupError(f"{file.name} needs {name}@{version}, which is too new")
                names.add(name)
    return names


def _rename_symbols(file: Path, names: Iterable[str]) -> None:
    with tempfile.NamedTemporaryFile("w") as table:
        table.writelines(f"{name} {name}{_SYMBOL_SUFFIX}\n" for name in sorted(names))
        table.flush()
        if table.tell():
            tool_output("patchelf", "--rename-dynamic-symbols", table.name, file)


def _forget_prefix(file: Path) -> None:
    prefix = os.fsencode(ENVIRONMENT)
    if len(prefix) < len(_NOWHERE):
        raise SetupError(f"the path {ENVIRONMENT} is too short to be replaced in libraries")

    def rewrite(text: re.Match[bytes]) -> bytes:
        return text[0].replace(prefix, _NOWHERE).ljust(len(text[0]), b"\0")

    file.write_bytes(re.sub(re.escape(prefix) + rb"[^\0]*", rewrite, file.read_bytes()))


def _relink(file: Path, private_names: Mapping[str, str], folder: Path) -> None:
    changes = [
        word
        for name in _needed(file)
        if name in private_names
        for word in ("--replace-needed", name, private_names[name])
    ]
    if changes:
        tool_output("patchelf", *changes, file)
    # DT_RPATH, which unlike DT_RUNPATH goes before a user's LD_LIBRARY_PATH.
    search_path = f"$ORIGIN/{os.path.relpath(folder, file.parent)}"
    tool_output("patchelf", "--force-rpath", "--set-rpath", search_path, file)
