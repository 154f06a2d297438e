"""The size of report.html and its time to open, for the birds and for 100,000 images in 200 classes."""

import io
import json
import re
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import median

import numpy as np
from PIL import Image

from bench.command import ROOT, Bench, Run, write_rows
from bench.table import FIGURE_COLUMNS, at_most, table, under, untargeted

IMAGES = 100_000
CLASSES = 200
LEARNED = 20  # Images a class. All the others are test images, which keeps the search for marks short.
REPEATS = 5
COLUMNS = ["path", "label", "split"]


def small_photos(folder: Path) -> list[bytes]:
    photos = []
    for file in sorted(folder.glob("train/*/*.jpg")):
        image, stream = Image.open(file).convert("RGB"), io.BytesIO()
        image.thumbnail((160, 160))
        image.save(stream, "JPEG")
        photos.append(stream.getvalue())
    return photos


def write_images(folder: Path, photos: list[bytes]) -> list[list[str]]:
    """Real photos, so that thumbnails weigh what they would. Bytes past each one's end give it a new hash."""
    rows = []
    for row in range(IMAGES):
        label = f"Species number {row % CLASSES:03}"
        path = f"{label}/DSC_{row:06}_camera_trap.jpg"
        (folder / label).mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(photos[row % len(photos)] + str(row).encode())
        rows.append([path, label, "train" if row < CLASSES * LEARNED else "test"])
    return rows


def large_run(bench: Bench) -> Run:
    """Planted vectors stand in for the encoding, which would take hours. Every class hides two groups."""
    tiny = replace(bench, encoder=str(ROOT / "tests/fixtures/tiny-siglip"))
    folder, cache = bench.work / "images", bench.fresh_cache()
    rows = write_images(folder, small_photos(bench.data / "birds"))
    # The command takes vectors for its encoder's once the first few match their images.
    first = tiny.embed(write_rows(folder / "first.csv", COLUMNS, rows[:4]), cache=cache).vectors
    random = np.random.default_rng(0)
    classes, groups = (random.normal(size=(count, first.shape[1])) for count in (CLASSES, 2 * CLASSES))
    places = np.arange(IMAGES)
    vectors = classes[places % CLASSES] + groups[places % (2 * CLASSES)]
    vectors += 0.7 * random.normal(size=vectors.shape)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    vectors[: len(first)] = first
    np.save(folder / "vectors.npy", vectors.astype(np.float32))
    run = tiny.run(
        "large",
        *("run", write_rows(folder / "all.csv", COLUMNS, rows)),
        *("--features", folder / "vectors.npy"),
        cache=cache,
    )
    shutil.rmtree(folder)
    return run


def figures(run: Run, most_megabytes: int) -> list[list[object]]:
    report = run.folder / "report.html"
    command = ["node", str(ROOT / "web/bench/open.js"), str(report), str(REPEATS)]
    timings = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    seconds = {name: median(times) for name, times in timings.items()}
    opening = seconds.pop("open")
    slowest = max(seconds, key=lambda name: seconds[name])
    data = json.loads(re.findall(r'id="data">(.*?)</script>', report.read_text(encoding="utf-8"))[0])
    return [
        ["Size", *under(report.stat().st_size / 1e6, most_megabytes, "{:.1f} MB")],
        ["Time to the first screen", *at_most(opening, 1, "{:.2f} s")],
        [f"Time to the slowest view ({slowest})", *untargeted(f"{seconds[slowest]:.2f} s")],
        ["Listed images with a thumbnail", *untargeted("{held:,} of {named:,}".format(**data["pictures"]))],
        ["Thumbnails in all, with those of maps", *untargeted(f"{len(data['thumbnails']):,}")],
    ]


def tables(bench: Bench) -> Iterator[str]:
    yield table(
        "The report of the birds",
        FIGURE_COLUMNS,
        figures(bench.run("birds", "run", bench.data / "birds"), 10),
        f"Times are medians of {REPEATS} visits to the file in a running Chromium with no GPU, each in a "
        "fresh profile, until the pictures in sight are drawn.",
    )
    yield table(
        f"The report of {IMAGES:,} images in {CLASSES} classes",
        FIGURE_COLUMNS,
        figures(large_run(bench), 25),
        "The pictures are bird photos. The vectors are planted, so that every class splits.",
    )
