"""Runs a job under the library built from faults.c, and compares what it leaves with two known results."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from support import COMMAND, fieldmark

State = dict[Path, bytes]


def is_hidden(path: Path) -> bool:
    return any(part.endswith(".partial") for part in path.parts)


def state(folder: Path) -> State:
    """The files and links that a user sees, less their timings."""
    found = {}
    for file in folder.rglob("*"):
        if (file.is_symlink() or file.is_file()) and not is_hidden(file):
            content = bytes(file.readlink()) if file.is_symlink() else file.read_bytes()
            found[file.relative_to(folder)] = re.sub(rb'"seconds": ?(\{[^}]*\}|[\d.e-]+)', b"", content)
    return found


def leftovers(folder: Path) -> list[Path]:
    return [path for path in folder.rglob("*") if path.suffix in (".partial", ".incomplete")]


def start(*arguments: object) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [COMMAND, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )


def finish(*processes: subprocess.Popen[bytes]) -> None:
    for process in processes:
        said = process.communicate()[1]
        assert process.returncode == 0, said


@dataclass
class Injector:
    library: Path
    log: Path

    def run(self, words: list[object], folder: Path, fault: str, at: int) -> subprocess.CompletedProcess[str]:
        self.log.write_text("")
        settings = {"FAULT": fault, "FAULT_AT": at, "FAULT_FOLDER": folder, "FAULT_LOG": self.log}
        variables = {name: str(value) for name, value in {**settings, "LD_PRELOAD": self.library}.items()}
        command = [COMMAND, *map(str, words)]
        return subprocess.run(
            command, env=os.environ | variables, capture_output=True, text=True, check=False
        )

    def calls(self, words: list[object], folder: Path) -> list[list[str]]:
        """Each call that the job makes in `folder`: its kind and two paths."""
        done = self.run(words, folder, "kill", 10**9)
        assert done.returncode == 0, done.stderr
        return [line.split("\t") for line in self.log.read_text().splitlines()]


class Replacement:
    """The job `later`, which writes into `folder` over what the job `earlier` left there."""

    def __init__(self, folder: Path, earlier: list[object], later: list[object]) -> None:
        self.folder, self.words = folder, later
        fieldmark(*earlier)
        self.kept = shutil.copytree(folder, folder.with_name("kept"), symlinks=True)
        self.old = state(folder)
        fieldmark(*later)
        self.new = state(folder)
        assert self.old != self.new

    def restore(self) -> None:
        shutil.rmtree(self.folder)
        shutil.copytree(self.kept, self.folder, symlinks=True)

    def check_unmixed(self, *outputs: str) -> None:
        """Below each of `outputs` the files are all old or all new, and none is missing but in a commit."""
        is_committing = any(self.folder.rglob("*.partial/plan"))
        for output in outputs:
            seen, old, new = (
                {(path, content) for path, content in files.items() if path.is_relative_to(output)}
                for files in (state(self.folder), self.old, self.new)
            )
            assert (seen <= old or seen <= new) if is_committing else seen in (old, new)

    def check_rerun(self) -> None:
        fieldmark(*self.words)
        assert state(self.folder) == self.new
        assert leftovers(self.folder) == []
