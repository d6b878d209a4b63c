"""Checks format, lint rules and types, in every language of the project."""

import argparse
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from tools.dev import jvm, tidy
from tools.dev.build import run_tool
from tools.environments import ROOT
from tools.servers import maven

_NOT_SOURCE = {"build", "dist", "__pycache__"}


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="./dev lint")
    parser.add_argument("--fix", action="store_true", help="reformat, and apply ruff's safe fixes")
    parser.add_argument("paths", nargs="*", type=Path, default=[ROOT], metavar="PATH")
    options = parser.parse_args(arguments)
    for path in options.paths:
        if not path.exists():
            parser.error(f"{path} does not exist")

    files = sorted({file for path in options.paths for file in _files_in(path.resolve())})
    native = [file for file in files if file.suffix in (".c", ".cc", ".h")]
    python = [file for file in files if file.suffix in (".py", ".pyi")]
    typed = [file for file in python if ROOT / "tests" not in file.parents]
    java = [file for file in files if file.suffix == ".java"]

    braced = native + java
    fix = options.fix
    checks: list[tuple[str, Callable[[Sequence[Path]], bool], list[Path]]] = [
        ("clang-format", _tool("clang-format", "--Werror", "-i" if fix else "--dry-run"), braced),
        ("ruff format", _tool("ruff", "format", "--quiet", *([] if fix else ["--diff"])), python),
        ("ruff check", _tool("ruff", "check", "--quiet", "--fix" if fix else "--no-fix"), python),
        ("mypy", _tool("mypy", "--strict", "--no-error-summary"), typed),
        ("javac", _compile_java, java),
        ("clang-tidy", tidy.check, native),
    ]
    failed = []
    for name, check, chosen in checks:
        if chosen:
            passed = check(chosen)
            print(f"{name}: {'clean' if passed else 'FAILED'} ({len(chosen)} files)", flush=True)
            failed += [] if passed else [name]
    if failed:
        raise SystemExit(f"error: lint failed: {', '.join(failed)}")


def _files_in(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    elif path.is_dir() and not (path / "pyvenv.cfg").exists():
        for child in path.iterdir():
            if not child.name.startswith(".") and child.name not in _NOT_SOURCE:
                yield from _files_in(child)


def _tool(*command: str | Path) -> Callable[[Sequence[Path]], bool]:
    def passes(files: Sequence[Path]) -> bool:
        try:
            run_tool(*command, *files)
        except subprocess.CalledProcessError:
            return False
        return True

    return passes


def _compile_java(files: Sequence[Path]) -> bool:
    """Outside jvm/, each folder is compiled on the class path of its pom.xml, if it has one."""
    outcomes = []
    loose = [file for file in files if jvm.SOURCES not in file.parents]
    if len(loose) < len(files):
        try:
            jvm.compile_all()
        except subprocess.CalledProcessError:
            outcomes.append(False)
    for folder in sorted({file.parent for file in loose}):
        pom = folder / "pom.xml"
        with tempfile.TemporaryDirectory() as classes:
            classpath = maven.pom_classpath(pom) if pom.exists() else classes
            # "path" and "classfile" report faults of other projects' jars.
            rules = ["-Xlint:all,-path,-classfile", "-Werror", "-proc:none", "-encoding", "UTF-8"]
            javac = _tool(maven.java_home() / "bin/javac", *rules, "-cp", classpath, "-d", classes)
            outcomes.append(javac(sorted(folder.glob("*.java"))))
    return all(outcomes)
