"""The commands of ./dev."""

import argparse
import importlib
import os
import signal
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from tools.dev.build import build, run_tool
from tools.environments import ROOT, SetupError

USAGE = """\
usage: ./dev COMMAND [ARGUMENTS]

  build [SANITIZER]                Build everything into build/release.
  run ARGUMENTS                    Build the rowferry program and run it.
  test [--all] [SANITIZER] [...]   Build and test. --help lists the other arguments.
  lint [--fix] [PATH...]           Check format, lint rules and types.
  bench [JOB...] [--runs N]        Measure rowferry beside its peers.
  fuzz [TARGET...] [--minutes N]   Fuzz the parsers under the sanitizers.
  package [--only KIND]            Make the wheel, the tarball and the jars in dist/.
  keywords                         Make Python's typed keywords anew, after options changed.
  server NAME                      Run a test server until Ctrl-C.

SANITIZER is --sanitize (ASan and UBSan) or --sanitize-threads (TSan).
"""

# A finding must not pass for the program's own exit status of 1.
_SANITIZER_VARIABLES = {
    "ARROW_DEFAULT_MEMORY_POOL": "system",  # The sanitizers cannot see into Arrow's own allocator.
    "ASAN_OPTIONS": f"exitcode=66:suppressions='{ROOT}/tools/dev/asan_suppressions.txt'",
    "UBSAN_OPTIONS": "exitcode=66:print_stacktrace=1",
    # Without the locks and counts inside the libraries, their calls would look like races.
    "TSAN_OPTIONS": "exitcode=66:atexit_sleep_ms=0:ignore_noninstrumented_modules=1",
}


def _build_parser(command: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=f"./dev {command}", allow_abbrev=False)
    parser.add_argument(
        "--sanitize",
        dest="preset",
        action="store_const",
        const="sanitize",
        default="release",
        help="with AddressSanitizer and UndefinedBehaviorSanitizer",
    )
    parser.add_argument(
        "--sanitize-threads",
        dest="preset",
        action="store_const",
        const="threads",
        help="with ThreadSanitizer",
    )
    return parser


def build_command(arguments: list[str]) -> None:
    build(_build_parser("build").parse_args(arguments).preset)


def run_command(arguments: list[str]) -> None:
    program = build(targets=["rowferry"], quiet=True) / "bin/rowferry"
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(program, [str(program), *arguments])


def test_command(arguments: list[str]) -> None:
    parser = _build_parser("test")
    parser.add_argument("--all", action="store_true", help="also run the slow tests")
    parser.add_argument("--sample", action="store_true", help="also run a few of the slow tests")
    parser.epilog = "Other arguments go to pytest, and then the native tests are left out."
    options, pytest_arguments = parser.parse_known_args(arguments)

    chosen = os.environ.get("ROWFERRY_BIN")
    programs = Path(chosen).absolute() if chosen else build(options.preset) / "bin"
    markers = "not slow or sample" if options.sample else "not slow"
    selection = [] if options.all else ["-m", markers]
    variables = {"ROWFERRY_BIN": str(programs), "AWS_EC2_METADATA_DISABLED": "true"}
    if options.preset != "release":
        # An ordinary Python or JVM cannot load that build.
        selection += [f"--ignore=tests/{name}" for name in ("python", "c_api", "jvm", "manual")]
        variables |= _SANITIZER_VARIABLES
    if not chosen and not pytest_arguments:
        ctest = [
            "ctest",
            "--test-dir",
            str(programs.parent),
            "--output-on-failure",
            "--parallel",
            "6",
        ]
        run_tool(*ctest, variables=variables)
    run_tool(sys.executable, "-m", "pytest", *selection, *pytest_arguments, variables=variables)


def server_command(arguments: list[str]) -> None:
    files = sorted((ROOT / "tools/servers").glob("*.py"))
    parser = argparse.ArgumentParser(prog="./dev server")
    parser.add_argument("name", choices=[f.stem for f in files if "\ndef start(" in f.read_text()])
    module = importlib.import_module(f"tools.servers.{parser.parse_args(arguments).name}")

    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    with module.start() as server:
        print(server.url, *getattr(server, "web_urls", ()), sep="\n", flush=True)
        print("The server is ready. Ctrl-C stops it.", file=sys.stderr)
        while True:
            signal.pause()


def _main_of(module: str) -> Callable[[list[str]], None]:
    """Imports late, so that `run` does not wait for the other commands' libraries."""
    return lambda arguments: importlib.import_module(module).main(arguments)


COMMANDS = {
    "build": build_command,
    "run": run_command,
    "test": test_command,
    "lint": _main_of("tools.dev.lint"),
    "bench": _main_of("bench.main"),
    "fuzz": _main_of("tools.dev.fuzz"),
    "package": _main_of("tools.dev.package"),
    "keywords": _main_of("tools.dev.keywords"),
    "server": server_command,
}


def main() -> int:
    name, *arguments = sys.argv[1:] or [""]
    if name in ("-h", "--help", "help"):
        print(USAGE, end="")
        return 0
    if name not in COMMANDS:
        print(USAGE, end="", file=sys.stderr)
        return 2
    try:
        COMMANDS[name](arguments)
    except subprocess.CalledProcessError as error:
        return max(error.returncode, 1)  # The tool has said why.
    except SetupError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return 0


if __name__ == "__main__":
    sys.exit(main())
