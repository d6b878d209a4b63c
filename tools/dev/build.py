"""Configures and builds a CMake preset with the environment's tools."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from tools import machine
from tools.environments import ENVIRONMENT, ROOT
from tools.servers import maven

# What an activated conda environment or a shell profile may set for another compiler.
_FOREIGN_FLAGS = {"CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "CMAKE_PREFIX_PATH"}

JNI_TARGET = "rowferry_jni"
# clang is a few percent faster with its heap in huge pages.
_FOR_COMPILERS = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=67108864"}


def tool_variables() -> dict[str, str]:
    """Environment variables under which the project's tools come first."""
    return {
        **{name: value for name, value in os.environ.items() if name not in _FOREIGN_FLAGS},
        "PATH": f"{ENVIRONMENT / 'bin'}{os.pathsep}{os.environ.get('PATH', os.defpath)}",
        "ROWFERRY_ENV": str(ENVIRONMENT),
        "ROWFERRY_TRIPLE": machine.TRIPLE,
        # Relative paths let checkouts in different folders share compiled objects.
        "CCACHE_BASEDIR": str(ROOT),
        "CCACHE_NOHASHDIR": "1",
        # Without these, ccache passes over whatever uses a precompiled header.
        "CCACHE_SLOPPINESS": "pch_defines,time_macros",
        "CCACHE_PCH_EXTSUM": "1",
        # The compiler's own list of headers spares ccache a run of the preprocessor.
        "CCACHE_DEPEND": "1",
    }


def run_tool(*command: str | Path, variables: dict[str, str] | None = None) -> None:
    """Runs a tool in the checkout's root, and raises CalledProcessError if it fails."""
    subprocess.run(command, cwd=ROOT, env=tool_variables() | (variables or {}), check=True)


def tool_output(*command: str | Path, variables: dict[str, str] | None = None) -> str:
    """Like run_tool, but returns what the tool prints and shows it only after a failure."""
    done = subprocess.run(
        command,
        cwd=ROOT,
        env=tool_variables() | (variables or {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode != 0:
        sys.stderr.write(done.stdout + done.stderr)
    done.check_returncode()
    return done.stdout


def configure(preset: str = "release") -> Path:
    """Returns the preset's build folder. Once it exists, Ninja keeps it up to date."""
    folder = ROOT / "build" / preset
    manifest, presets = folder / "build.ninja", ROOT / "CMakePresets.json"
    if not manifest.exists() or manifest.stat().st_mtime < presets.stat().st_mtime:
        tool_output("cmake", "--preset", preset, "--fresh")
    return folder


def provide_jdk(folder: Path) -> None:
    """Gives a build folder the headers that the library for the JVM needs."""
    link, home = folder / "jdk", maven.java_home()
    if link.resolve() != home.resolve():
        link.unlink(missing_ok=True)
        link.symlink_to(home)


def build(preset: str = "release", targets: Sequence[str] = (), *, quiet: bool = False) -> Path:
    """Returns the build folder. A quiet build leaves standard input and output alone."""
    folder = configure(preset)
    # An ordinary JVM cannot load a sanitized build.
    if not targets and preset == "release":
        targets = ["all", JNI_TARGET]
    if JNI_TARGET in targets:
        provide_jdk(folder)
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or len(os.sched_getaffinity(0))
    command = ["ninja", "-C", str(folder), f"-j{jobs}", *targets]
    if not quiet:
        run_tool(*command, variables=_FOR_COMPILERS)
    elif (folder / "bin/rowferry").exists():
        tool_output(*command, variables=_FOR_COMPILERS)
    else:
        # The first build is too long to pass in silence.
        print("Building rowferry. The first build takes about six minutes.", file=sys.stderr)
        subprocess.run(
            command,
            env=tool_variables() | _FOR_COMPILERS | {"NINJA_STATUS": "[%p, %w] "},
            stdin=subprocess.DEVNULL,
            stdout=sys.stderr,
            check=True,
        )
    return folder
