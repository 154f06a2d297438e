"""CLIP ViT-B/32 with OpenAI's weights, against transformers and open_clip: agreement and speed."""

import itertools
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from bench.command import Bench, measure_peer, read_json, read_rows, write_rows
from bench.compare import PAPER_ENCODER
from bench.speed import awkward_phrases, list_images
from bench.subclass_cases import Vectors
from bench.table import at_least, table, untargeted

TIMED_IMAGES = 160
CHECKED_IMAGES = 40
CHECKED_PHRASES = 40
SPEED_TARGETS = {"images": 2, "phrases": 10}
CHECKS = (("open_clip", "exact"), ("transformers", "exact"), ("open_clip", "fast"))


def few_birds(bench: Bench) -> Path:
    """Four species, with enough images each for a run."""
    folders = sorted((bench.data / "birds/train").iterdir())[::5]
    rows = [
        (file, folder.name) for folder in folders for file in sorted(folder.iterdir())[: CHECKED_IMAGES // 4]
    ]
    return write_rows(bench.work / "few-birds.csv", ["path", "label"], rows)


def phrase_vectors(bench: Bench, images: Path, precision: str) -> dict[str, Vectors]:
    """By prompt. The command writes the vectors of its marks, and the paper's search takes any phrases."""
    words = ["--phrases", awkward_phrases(bench), "--subject", "a bird", "--marks", CHECKED_PHRASES // 4]
    search = [
        "--search",
        "paper",
        "--pretraining",
        0,
        "--generations",
        1,
        "--bank-size",
        2,
        "--prompt-length",
        1,
    ]
    run = bench.run("phrases", "describe", images, "--precision", precision, *words, *search)
    classes = read_json(run.folder / "classifier.json")["classes"]
    prompts = [mark["prompt"] for entry in classes for mark in entry["marks"]]
    return dict(zip(prompts, np.load(run.folder / "marks.npy"), strict=True))


def cpu_seconds(job: Callable[[], object]) -> float:
    """Of the processes that `job` runs. Unlike the time on the clock, other programs hardly change it."""
    before = os.times()
    job()
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def image_rate(bench: Bench) -> float:
    images, cache = list_images(bench, TIMED_IMAGES), bench.fresh_cache()
    return TIMED_IMAGES / cpu_seconds(lambda: bench.embed(images, "--threads", 1, cache=cache))


def phrase_rate(bench: Bench, images: Path) -> float:
    """A first `compare` less its rerun. Its row encodes each phrase alone, and after "a bird that has"."""
    texts = {row["phrase"] for row in read_rows(bench.data / "birds/attributes/phrases.csv")}
    phrases = [f"{word} {text}" for word in ("faint", "mostly") for text in sorted(texts)]
    labels = itertools.cycle({row["label"] for row in read_rows(images)})
    rows = zip(labels, phrases, strict=False)
    file = write_rows(bench.work / "descriptions.csv", ["label", "description"], rows)
    command = ["compare", images, "--subject", "a bird", "--templates", "none", "--threads", 1, "--rows"]
    cache = bench.fresh_cache()
    bench.run("timed", *command, "probe", cache=cache)
    first, again = (
        cpu_seconds(lambda: bench.run("timed", *command, "attributes", "--descriptions", file, cache=cache))
        for _ in range(2)
    )
    return 2 * len(phrases) / (first - again)


def peer_result(bench: Bench, job: str, *files: Path) -> dict[str, Vectors]:
    measure_peer("peer_clip", job, *files, bench.work / f"{job}.npz")
    return dict(np.load(bench.work / f"{job}.npz"))


def cosine_cells(ours: Vectors, theirs: Vectors, precision: str) -> list[object]:
    cosines = (ours * theirs).sum(axis=1) / np.linalg.norm(theirs, axis=1)
    least = float(cosines.min())
    judged = at_least(least, 0.9999, "{:.6f}") if precision == "exact" else untargeted(f"{least:.6f}")
    return [len(cosines), f"{cosines.mean():.6f}", *judged]


def speed_table(ours: dict[str, float], peer: Mapping[str, Mapping[str, Vectors]]) -> str:
    rows = []
    for kind, dtype in itertools.product(("images", "phrases", "unpadded"), ("bfloat16", "float32")):
        own, theirs = ours["images" if kind == "images" else "phrases"], float(peer[dtype][kind])
        lead = untargeted(f"{own / theirs:.1f}x")
        if dtype == "bfloat16" and kind in SPEED_TARGETS:
            lead = at_least(own / theirs, SPEED_TARGETS[kind], "{:.1f}x")
        inputs = {"phrases": "phrases, padded to 77", "unpadded": "phrases, padded to the batch's longest"}
        rows.append([inputs.get(kind, "JPEG files"), dtype, f"{theirs:.1f}", f"{own:.1f}", *lead])
    return table(
        "Inputs a CPU second, on one thread",
        ["Inputs", "transformers in", "transformers", "fieldmark `fast`", "Our lead", "Target", "Met"],
        rows,
        f"Ours are for {TIMED_IMAGES} files with start-up included, and about 1,000 short phrases with "
        "the tower's loading. transformers is timed once it is warm, in batches of 8. On a "
        "CPU without bfloat16 that type is emulated, and float32 is the fair rival.",
    )


def tables(bench: Bench) -> Iterator[str]:
    folder = bench.work / "transformers-layout"
    measure_peer("peer_clip", "convert", folder)
    layouts = {
        "open_clip": replace(bench, encoder=PAPER_ENCODER),
        "transformers": replace(bench, encoder=str(folder)),
    }
    few = few_birds(bench)
    images = {check: layouts[check[0]].embed(few, "--precision", check[1]).vectors for check in CHECKS}
    phrases = {check: phrase_vectors(layouts[check[0]], few, check[1]) for check in CHECKS}
    prompts = sorted({prompt for vectors in phrases.values() for prompt in vectors})
    listed = write_rows(bench.work / "prompts.csv", ["prompt"], [[prompt] for prompt in prompts])
    peer = peer_result(bench, "vectors", folder, few, listed)

    rows = []
    for library, precision in CHECKS:
        own = phrases[library, precision]
        pairs = {
            "JPEG files": (images[library, precision], peer[f"{library} images"]),
            "phrases": (
                np.stack(list(own.values())),
                peer[f"{library} phrases"][list(map(prompts.index, own))],
            ),
        }
        rows += [
            [library, kind, f"`{precision}`", *cosine_cells(*pair, precision)] for kind, pair in pairs.items()
        ]
    columns = ["Layout and library", "Inputs", "Precision", "Count", "Mean", "Least", "Target", "Met"]
    yield table(f"Cosine to the library's float32 vectors, with {PAPER_ENCODER}", columns, rows)

    ours = {"images": image_rate(layouts["open_clip"]), "phrases": phrase_rate(layouts["open_clip"], few)}
    theirs = {dtype: peer_result(bench, dtype, folder, few, listed) for dtype in ("float32", "bfloat16")}
    yield speed_table(ours, theirs)
