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
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

REPOSITORY = Path(__file__).resolve().parents[1]

# Parsing these takes a third of a file's time. Files that agree in the flags below can share the result.
SLOW_HEADERS = ["Eigen/Core", "nlohmann/json.hpp", "gtest/gtest.h"]
SHAPING_FLAGS = ("-O", "-f", "-m", "-std", "-pthread", "-DEIGEN", "-DNDEBUG")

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
            if "-include" in flags:
                del flags[flags.index("-include") : flags.index("-include") + 2]
            flags = [flag for flag in flags if not flag.startswith("-mtls-dialect")]  # Unknown to Clang 16.
            units[source] = Unit(source, words[0], flags)
    return sorted(units.values(), key=lambda unit: -unit.source.stat().st_size)


def output_of(*command: str | Path) -> str:
    """Whatever fails here fails in clang-tidy too, which then explains it."""
    return subprocess.run(command, capture_output=True, text=True, errors="replace", check=False).stdout


def clang_beside(tidy: str) -> str:
    """The compiler of the same release, whose precompiled headers clang-tidy can read."""
    major = output_of(tidy, "--version").partition("version ")[2].partition(".")[0]
    return str(Path(tidy).with_name(f"clang-{major}"))


@dataclass
class Linter:
    """Checks files, from any thread."""

    tidy: str
    clang: str
    passes: Path
    scratch: Path
    precompiled: dict[tuple[str, ...], Path] = field(default_factory=dict)
    lock: Lock = field(default_factory=Lock)

    def check(self, unit: Unit) -> bool:
        """Whether the file is clean. Prints the findings, or records the pass."""
        # The preprocessor keeps macros and NOLINT comments.
        text = output_of(unit.compiler, *unit.flags, "-E", "-fdirectives-only", "-C", unit.source)
        record = self.passes / self.fingerprint(unit, text)
        if record.exists():
            return True
        flags = [*unit.flags, *SYSTEM_HEADERS, *self.precompiled_flags(unit, text)]
        result = subprocess.run(
            [self.tidy, "--quiet", unit.source, "--", *flags], capture_output=True, text=True, check=False
        )
        name = os.path.relpath(unit.source)
        if result.returncode != 0:
            print(f"FAILED {name}\n{result.stdout}{result.stderr}", flush=True)
            return False
        print(f"passed {name}", flush=True)
        record.touch()
        return True

    def fingerprint(self, unit: Unit, text: str) -> str:
        """A hash of all that decides the result, which the checkout's place does not."""
        settings = output_of(self.tidy, "--version") + output_of(
            self.tidy, "--dump-config", unit.source, "--"
        )
        whole = "\n".join([*unit.flags, settings, text])
        return hashlib.sha256(whole.replace(str(REPOSITORY), "").encode()).hexdigest()

    def precompiled_flags(self, unit: Unit, text: str) -> list[str]:
        """Reads the slow headers from a precompiled file: only those that the unit includes anyway."""
        headers = [header for header in SLOW_HEADERS if f'/{header}" 1' in text]
        if not headers:
            return []
        key = (*headers, *(flag for flag in unit.flags if flag.startswith(SHAPING_FLAGS)))
        with self.lock:
            if key not in self.precompiled:
                self.precompiled[key] = self.precompile(headers, unit)
            return ["-include-pch", str(self.precompiled[key])]

    def precompile(self, headers: list[str], unit: Unit) -> Path:
        source = self.scratch / f"{len(self.precompiled)}.hpp"
        source.write_text("".join(f"#include <{header}>\n" for header in headers))
        flags = [flag for flag in unit.flags if flag.startswith(SHAPING_FLAGS) or not flag.startswith("-D")]
        output = source.with_suffix(".pch")
        subprocess.run(
            [self.clang, *flags, *SYSTEM_HEADERS, "-fpch-instantiate-templates", source, "-o", output],
            check=True,
        )
        return output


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
    passes = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "fieldmark-tidy"
    passes.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as scratch, ThreadPoolExecutor(arguments.jobs) as pool:
        linter = Linter(arguments.tidy, clang_beside(arguments.tidy), passes, Path(scratch))
        clean = sum(pool.map(linter.check, units))
    print(f"clang-tidy: {clean} of {len(units)} files are clean")
    return 0 if clean == len(units) else 1


if __name__ == "__main__":
    sys.exit(main())
