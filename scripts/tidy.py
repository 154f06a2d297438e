"""Runs clang-tidy on the compiled files under some paths, except those that passed and have not changed."""

import argparse
import hashlib
import json
import os
import platform
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

# A Clang from conda-forge would otherwise look for that distribution's C++ library.
SYSTEM_HEADERS = [
    "--no-default-config",
    "--sysroot=/",
    "--gcc-toolchain=/usr",
    f"--target={platform.machine()}-linux-gnu",
]


@dataclass(frozen=True)
class Unit:
    """A source file and how the build compiles it."""

    source: Path
    compiler: str
    flags: list[str]


def find_units(build: Path, paths: list[Path]) -> list[Unit]:
    """The build's files under `paths`, longest first so that no slow one starts last."""
    units = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source, words = Path(entry["file"]).resolve(), shlex.split(entry["command"])
        if any(source.is_relative_to(path.resolve()) for path in paths):
            # Clang cannot read GCC's precompiled header, and without it a missing include shows.
            flags = words[1 : words.index("-o")]
            del flags[flags.index("-include") : flags.index("-include") + 2]
            units[source] = Unit(source, words[0], flags)
    return sorted(units.values(), key=lambda unit: -unit.source.stat().st_size)


def fingerprint(tidy: str, unit: Unit) -> str:
    """A hash of all that decides the result. The preprocessor keeps macros and NOLINT comments."""
    commands: list[list[str | Path]] = [
        [tidy, "--version"],
        [tidy, "--dump-config", unit.source, "--"],
        [unit.compiler, *unit.flags, "-E", "-fdirectives-only", "-C", unit.source],
    ]
    digest = hashlib.sha256(shlex.join(unit.flags).encode())
    for command in commands:
        # Whatever fails here fails in clang-tidy too, which then explains it.
        digest.update(subprocess.run(command, capture_output=True, check=False).stdout)
    return digest.hexdigest()


def check(tidy: str, unit: Unit, passes: Path) -> bool:
    """Whether the file is clean. Prints the findings, or records the pass in the folder `passes`."""
    record = passes / fingerprint(tidy, unit)
    if record.exists():
        return True
    result = subprocess.run(
        [tidy, "--quiet", unit.source, "--", *unit.flags, *SYSTEM_HEADERS],
        capture_output=True,
        text=True,
        check=False,
    )
    name = os.path.relpath(unit.source)
    if result.returncode != 0:
        print(f"FAILED {name}\n{result.stdout}{result.stderr}", flush=True)
        return False
    print(f"passed {name}", flush=True)
    record.touch()
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder that holds compile_commands.json")
    parser.add_argument("paths", type=Path, nargs="+", help="source files, or folders of them")
    parser.add_argument("--tidy", default="clang-tidy", help="the program")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="files at a time")
    arguments = parser.parse_args()

    units = find_units(arguments.build, arguments.paths)
    if not units:
        parser.error("the build compiles no file under these paths")
    passes = arguments.build / "tidy-passes"
    passes.mkdir(exist_ok=True)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        clean = sum(pool.map(lambda unit: check(arguments.tidy, unit, passes), units))
    print(f"clang-tidy: {clean} of {len(units)} files are clean")
    return 0 if clean == len(units) else 1


if __name__ == "__main__":
    sys.exit(main())
