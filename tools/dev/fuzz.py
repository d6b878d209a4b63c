"""./dev fuzz: runs libFuzzer on the parsers, under ASan and UBSan."""

import argparse
import hashlib
import math
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools.dev.build import build, run_tool, tool_variables
from tools.dev.fuzz_targets import TARGETS
from tools.environments import ROOT

_WORK = ROOT / "build/fuzz"
_LARGEST_INPUT = 32 << 10
# The files that these tests make are the seeds.
_SEED_TESTS = [
    *("tests/xlsx_reader", "tests/table_layer", "tests/binary_workbooks", "tests/markup_workbooks"),
    *("tests/file_formats", "tests/protection", "tests/hbase/test_dump_format.py"),
]


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="./dev fuzz", epilog=f"targets: {', '.join(TARGETS)}")
    parser.add_argument("targets", nargs="*", metavar="TARGET", help="all by default")
    parser.add_argument("--minutes", type=float, default=10, help="of CPU for each; 10 by default")
    parser.add_argument(
        "--jobs", type=int, default=len(os.sched_getaffinity(0)), help="targets at once"
    )
    options = parser.parse_args(arguments)
    if unknown := [name for name in options.targets if name not in TARGETS]:
        parser.error(f"there is no target {unknown[0]}; choose from {', '.join(TARGETS)}")
    names = options.targets or list(TARGETS)

    if not (_WORK / "corpus").exists():
        _collect_seeds()
    programs = build("sanitize", sorted({TARGETS[name].program for name in names})) / "bin"
    with ThreadPoolExecutor(options.jobs) as pool:
        outcomes = list(pool.map(lambda name: _fuzz(name, programs, options.minutes), names))
    if not all(outcomes):
        raise SystemExit(1)


def _collect_seeds() -> None:
    with tempfile.TemporaryDirectory() as folder:
        keep = [f"--basetemp={folder}/kept", "-o", "tmp_path_retention_policy=all"]
        pytest = [sys.executable, "-m", "pytest", "-q", "-m", "not slow", *keep, *_SEED_TESTS]
        run_tool(*pytest, variables={"ROWFERRY_BIN": str(build() / "bin")})
        add_seeds(Path(folder))


def add_seeds(folder: Path) -> None:
    """Adds to each target's corpus what it can use of the files in `folder`."""
    paths = (path for path in folder.rglob("*") if path.is_file())
    files = [(p.name, p.read_bytes()) for p in paths if p.stat().st_size <= _LARGEST_INPUT]
    for name, target in TARGETS.items():
        corpus = _WORK / "corpus" / name
        corpus.mkdir(parents=True, exist_ok=True)
        for seed in filter(None, (*target.seeds, *(target.seed_from(*file) for file in files))):
            (corpus / hashlib.sha1(seed).hexdigest()).write_bytes(seed)


def _fuzz(name: str, programs: Path, minutes: float) -> bool:
    target, log = TARGETS[name], _WORK / f"{name}.log"
    limits = [f"-max_len={_LARGEST_INPUT}", "-timeout=60"]
    output = [f"-artifact_prefix={_WORK}/{name}-", "-print_final_stats=1"]
    status, spent = 0, 0.0
    with log.open("w") as stream:
        # libFuzzer goes by the clock, so on a busy machine it runs again for what it has missed.
        while status == 0 and spent < minutes * 60:
            seconds = f"-max_total_time={math.ceil((minutes * 60 - spent) * 1.02) + 1}"
            process = subprocess.Popen(
                [programs / target.program, seconds, *limits, *output, _WORK / "corpus" / name],
                env=tool_variables() | target.variables,
                stderr=stream,
            )
            _, status, usage = os.wait4(process.pid, 0)
            spent += usage.ru_utime + usage.ru_stime
    runs = sum(map(int, re.findall(r"executed_units: (\d+)", log.read_text(errors="replace"))))
    outcome = "clean" if status == 0 else f"FAILED, see {log}"
    print(f"{name}: {outcome} ({runs} runs, {spent / 60:.1f} CPU min)", flush=True)
    return status == 0
