"""From JPEG files to vectors, against transformers: time, memory and agreement."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bench.command import Bench, Cost, measure_peer, read_json, read_rows, write_rows
from bench.machine import has_vnni
from bench.subclass_cases import Vectors
from bench.table import at_least, table, under, untargeted

IMAGES = 1000
EXACT_IMAGES = 100
SPEED_TARGETS = {"float32": 6, "bfloat16": 2}
COSINE_TARGETS = {"fast": 0.997, "exact": 0.999}
AWKWARD_FORMS = ("{}", "{}!", "(Très) {}", "{}, 3.5 µm", "well-marked “{}”", "{} 鳥", "it's {}; größer")


class PeerImages(NamedTuple):
    """`seconds` is for all the images, though `vectors` may stop short."""

    vectors: Vectors
    seconds: float
    cost: Cost


def list_images(bench: Bench, count: int) -> Path:
    """The species take turns, so a shorter list is the start of a longer one, and has them all."""
    species = sorted(folder.name for folder in (bench.data / "birds/train").iterdir())
    files = [sorted((bench.data / "birds").glob(f"*/{name}/*.jpg")) for name in species]
    in_turns = [file for turn in itertools.zip_longest(*files) for file in turn if file][:count]
    if len(in_turns) < count:
        raise SystemExit(f"{bench.data / 'birds'} has {len(in_turns)} JPEG files, but {count} are needed")
    rows = [(file, file.parent.name) for file in in_turns]
    return write_rows(bench.work / f"birds-{count}.csv", ["path", "label"], rows)


def peer_images(bench: Bench, images: Path, dtype: str) -> PeerImages:
    file = bench.work / f"transformers-{dtype}.npz"
    cost = measure_peer("peer_transformers", "images", bench.encoder, images, file, dtype, bench.peer_seconds)
    saved = np.load(file)
    left = IMAGES - len(saved["vectors"])
    return PeerImages(saved["vectors"], cost.seconds + left * float(saved["seconds_each"]), cost)


def awkward_phrases(bench: Bench) -> Path:
    """The birds' attributes with capitals, punctuation, accents and other scripts, to try the tokenizer."""
    attributes = read_rows(bench.data / "birds/attributes/phrases.csv")
    forms = itertools.cycle(AWKWARD_FORMS)
    rows = [(next(forms).format(row["phrase"].title()), row["slot"]) for row in attributes]
    return write_rows(bench.work / "awkward.csv", ["phrase", "slot"], rows)


def mark_vectors(bench: Bench, images: Path, precision: str) -> dict[str, Vectors]:
    """By prompt. The command writes the vectors of its marks, and of no other phrases."""
    words = ["--phrases", awkward_phrases(bench), "--subject", "a bird", "--strictness", 0]
    run = bench.run(f"phrases-{precision}", "describe", images, "--precision", precision, *words)
    classes = read_json(run.folder / "classifier.json")["classes"]
    prompts = [mark["prompt"] for entry in classes for mark in entry["marks"]]
    return dict(zip(prompts, np.load(run.folder / "marks.npy"), strict=True))


def cosine_row(inputs: str, precision: str, ours: Vectors, theirs: Vectors) -> list[object]:
    count = min(len(ours), len(theirs))
    ours, theirs = ours[:count], theirs[:count]
    cosines = (ours * theirs).sum(axis=1) / np.linalg.norm(ours, axis=1) / np.linalg.norm(theirs, axis=1)
    target = COSINE_TARGETS.get(precision)
    mean = (
        at_least(float(cosines.mean()), target, "{:.5f}") if target else untargeted(f"{cosines.mean():.5f}")
    )
    return [inputs, f"`{precision}`", count, f"{cosines.min():.5f}", *mean]


def phrase_rows(bench: Bench, images: Path) -> list[list[object]]:
    ours = {precision: mark_vectors(bench, images, precision) for precision in COSINE_TARGETS}
    prompts = sorted({prompt for vectors in ours.values() for prompt in vectors})
    listed = write_rows(bench.work / "prompts.csv", ["prompt"], [[prompt] for prompt in prompts])
    file = bench.work / "transformers-phrases.npz"
    measure_peer("peer_transformers", "phrases", bench.encoder, listed, file)
    theirs = np.load(file)["vectors"]
    return [
        cosine_row("phrases", precision, np.stack(list(own.values())), theirs[list(map(prompts.index, own))])
        for precision, own in ours.items()
    ]


def time_table(ours: Cost, merged: Cost, peers: dict[str, PeerImages]) -> str:
    def timing(seconds: float, done: int) -> list[str]:
        how = "measured" if done == IMAGES else f"extrapolated from {done} images"
        return [f"{seconds:.1f}", how, f"{IMAGES / seconds:.2f}"]

    rows = [
        ["fieldmark `embed`", *timing(ours.seconds, IMAGES), *untargeted("")],
        ["The same, `--precision faster`", *timing(merged.seconds, IMAGES), *untargeted("")],
    ]
    for dtype, peer in peers.items():
        lead = at_least(peer.seconds / ours.seconds, SPEED_TARGETS[dtype], "{:.2f}x")
        rows.append([f"transformers, {dtype}", *timing(peer.seconds, len(peer.vectors)), *lead])
    return table(
        f"{IMAGES:,} JPEG files to vectors, start-up included",
        ["Tool", "Seconds", "How", "Images/s", "Our lead", "Target", "Met"],
        rows,
        "transformers loads only the vision tower, and runs batches in inference mode on all cores. At the "
        "time limit, the images left are added at the rate that it kept after its first batch.",
        "" if has_vnni() else "The targets are set for a CPU with VNNI, which this one lacks.",
    )


def memory_table(ours: Cost, peers: dict[str, PeerImages]) -> str:
    rows = [["fieldmark `embed`", *under(ours.peak_bytes / 1e9, 1.5, "{:.2f}")]]
    for dtype, peer in peers.items():
        rows.append([f"transformers, {dtype}", *untargeted(f"{peer.cost.peak_bytes / 1e9:.2f}")])
    return table("Peak resident memory", ["Tool", "GB", "Target", "Met"], rows)


def tables(bench: Bench) -> Iterator[str]:
    images, sample = list_images(bench, IMAGES), list_images(bench, EXACT_IMAGES)
    bench.warm_up()
    phrases = phrase_rows(bench, sample)  # Before the timings, since it is the peer's warm-up too.
    fast = bench.embed(images, cache=bench.fresh_cache())
    faster = bench.embed(images, "--precision", "faster", cache=bench.fresh_cache())
    peers = {dtype: peer_images(bench, images, dtype) for dtype in SPEED_TARGETS}
    yield time_table(fast.cost, faster.cost, peers)
    yield memory_table(fast.cost, peers)
    exact = bench.embed(sample, "--precision", "exact")
    ours = {"faster": faster.vectors, "fast": fast.vectors, "exact": exact.vectors}
    yield table(
        "Cosine to transformers' float32 vectors",
        ["Inputs", "Precision", "Count", "Least", "Mean", "Target", "Met"],
        [*(cosine_row("images", *entry, peers["float32"].vectors) for entry in ours.items()), *phrases],
        f"The phrases are the distinct marks of a run on {EXACT_IMAGES} birds in each precision, from "
        "phrases full of capitals, punctuation, accents and other scripts.",
        "Token ids are not measured here, since the command does not show them: the tests in tests/encoder "
        "compare them with ids recorded from transformers. Equal `exact` vectors imply equal ids.",
    )
