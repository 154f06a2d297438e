"""Runs the fieldmark command and the timed peers, each in a process of its own, and reads what they write."""

import csv
import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bench.subclass_cases import Vectors

ROOT = Path(__file__).resolve().parents[1]
DEFAULT_ENCODER = "google/siglip-base-patch16-224"
DEFAULT_REVISION = "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed"

Json = dict[str, Any]
Rows = list[dict[str, str]]


class Cost(NamedTuple):
    """Of a whole process, from its start to its exit."""

    seconds: float
    peak_bytes: int


class Run(NamedTuple):
    folder: Path
    result: Json
    images: Rows
    cost: Cost


class Embedding(NamedTuple):
    vectors: Vectors
    rows: Rows
    cost: Cost

    def column(self, name: str) -> list[str]:
        return [row[name] for row in self.rows]


def read_json(file: Path) -> Json:
    content: Json = json.loads(file.read_bytes())
    return content


def read_rows(file: Path) -> Rows:
    with file.open(newline="", encoding="utf-8-sig") as stream:
        return list(csv.DictReader(stream))


def write_rows(file: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> Path:
    with file.open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows([columns, *rows])
    return file


def measure(command: Sequence[object], environment: Mapping[str, str]) -> Cost:
    words = [str(word) for word in command]
    meter = [sys.executable, "-I", "-S", str(ROOT / "bench/meter.py")]
    done = subprocess.run([*meter, *words], env={**os.environ, **environment}, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"This failed with status {done.returncode}: {shlex.join(words)}\n{done.stderr}")
    return Cost(*json.loads(done.stdout))


def measure_peer(module: str, *arguments: object) -> Cost:
    return measure([sys.executable, "-m", f"bench.{module}", *arguments], {"PYTHONPATH": str(ROOT)})


@dataclass(frozen=True)
class Bench:
    """A section's settings and its way to the command. With no `cache`, a call uses the user's own."""

    data: Path
    work: Path
    peer_answers: Path
    encoder: str
    peer_seconds: int
    peer_seeds: int
    peer_null_sets: int

    def fresh_cache(self) -> Path:
        return Path(tempfile.mkdtemp(prefix="cache-", dir=self.work))

    def call(self, *arguments: object, cache: Path | None = None) -> Cost:
        command = os.environ.get("FIELDMARK", ROOT / ".venv/bin/fieldmark")
        return measure([command, *arguments, "--quiet"], {"FIELDMARK_CACHE": str(cache)} if cache else {})

    def run(self, name: str, *arguments: object, cache: Path | None = None) -> Run:
        """Any subcommand that writes a run folder, into a folder called `name`."""
        folder = self.work / name
        cost = self.call(*arguments, "-o", folder, "--encoder", self.encoder, cache=cache)
        return Run(folder, read_json(folder / "result.json"), read_rows(folder / "images.csv"), cost)

    def embed(self, data: Path, *arguments: object, cache: Path | None = None) -> Embedding:
        file = self.work / f"{data.stem}.npy"
        cost = self.call("embed", data, *arguments, "-o", file, "--encoder", self.encoder, cache=cache)
        return Embedding(np.load(file), read_rows(file.with_suffix(".rows.csv")), cost)

    def warm_up(self) -> None:
        """Downloads the model if need be, and reads it once, so that no timing waits for network or disk."""
        self.embed(self.data / "birds", "--max-per-class", 1, cache=self.fresh_cache())
