"""Runs the command, and makes small data for it."""

import csv
import json
import os
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

REPOSITORY = Path(__file__).resolve().parents[2]
COMMAND = Path(os.environ.get("FIELDMARK") or REPOSITORY / ".venv/bin/fieldmark").absolute()
FIXTURES = REPOSITORY / "tests/fixtures"

# A random model: instant, and its phrases mean nothing.
TINY = ("--encoder", FIXTURES / "tiny-siglip")

Rows = list[dict[str, str]]


def fieldmark(
    *arguments: object, status: int = 0, cwd: Path | None = None, env: Mapping[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    """Runs the command, and checks its exit status."""
    done = subprocess.run(
        [COMMAND, *map(str, arguments)], capture_output=True, text=True, cwd=cwd, env=env, check=False
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


def failure(*arguments: object, status: int = 1) -> str:
    """The message of a command that must fail."""
    done = fieldmark(*arguments, status=status)
    assert done.stdout == ""
    return done.stderr


def read_csv(file: Path) -> Rows:
    with file.open(newline="", encoding="utf-8") as stream:
        return list(csv.DictReader(stream))


def write_csv(file: Path, rows: Rows) -> Path:
    with file.open("w", newline="", encoding="utf-8") as stream:
        writer = csv.DictWriter(stream, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return file


def read_json(file: Path) -> Any:
    return json.loads(file.read_text(encoding="utf-8"))


def result_of(run: Path) -> Any:
    """result.json less its timings, which no two runs share."""
    result = read_json(run / "result.json")
    for part in ("describe", "subclasses"):
        result.get(part, {}).pop("seconds", None)
    return result


def contents(folder: Path) -> dict[Path, bytes]:
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def draw(file: Path, colour: Iterable[int], seed: int, **options: Any) -> None:
    """Random blocks around one colour."""
    noise = np.random.default_rng(seed).normal(0, 40, (6, 6, 3))
    pixels = np.clip(np.array(list(colour)) + noise, 0, 255).astype(np.uint8)
    file.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).resize((30, 30), Image.Resampling.NEAREST).save(file, **options)


def draw_classes(folder: Path, names: Iterable[str] = "abc", count: int = 16, seed: int = 0) -> Path:
    """A folder of up to six classes, each with a colour of its own."""
    colours = [(200, 60, 60), (60, 200, 60), (60, 60, 200), (200, 200, 60), (60, 200, 200), (200, 60, 200)]
    for label, name in enumerate(names):
        for index in range(count):
            draw(folder / name / f"{index}.png", colours[label], (seed * 10 + label) * 10_000 + index)
    return folder


def manifest_rows(folder: Path) -> Rows:
    """The images of a folder of classes, for a CSV file in that folder."""
    files = sorted(folder.glob("*/*.png"))
    return [{"path": f"{file.parent.name}/{file.name}", "label": file.parent.name} for file in files]


def blobs(file: Path, centres: Iterable[int], width: int = 16) -> Path:
    """Saves a vector for each entry, in the far-apart blob that the entry numbers."""
    numbers = list(centres)
    noise = np.random.default_rng(0).normal(size=(len(numbers), width))
    np.save(file, (noise + 20 * np.eye(width)[numbers]).astype(np.float32))
    return file
