"""The confirmation on a set that shaped nothing: pairs of CIFAR-10 classes under one label."""

import tarfile
from collections.abc import Iterator
from pathlib import Path

from bench.command import Bench, Embedding
from bench.comparison import entries, recovery_table
from bench.grouping import numbered, our_answers, score_answers
from bench.peer_clustering import DESCRIPTION
from bench.subclass_cases import Case
from bench.table import table

PER_CLASS = 150
PAIRS = {
    "alike": [("cat", "dog"), ("automobile", "truck"), ("deer", "horse")],
    "unlike": [("cat", "truck"), ("dog", "ship"), ("frog", "airplane")],
}


def unpack(bench: Bench) -> Path:
    """Gives the folder of class folders."""
    with tarfile.open(bench.data / "cifar10-test.tar.gz") as archive:
        for member in archive:
            if stream := archive.extractfile(member):
                label, name = Path(member.name).parts[-2:]
                (bench.work / "images" / label).mkdir(parents=True, exist_ok=True)
                (bench.work / "images" / label / name).write_bytes(stream.read())
    return bench.work / "images"


def merged(embedding: Embedding, first: str, second: str) -> Case:
    names = embedding.column("label")
    return Case(
        embedding.vectors, numbered([first if name == second else name for name in names]), numbered(names)
    )


def tables(bench: Bench) -> Iterator[str]:
    embedding = bench.embed(unpack(bench), "--max-per-class", PER_CLASS)
    yield f"Each set has {PER_CLASS} images a class: one pair merged, and eight single. {DESCRIPTION}\n"
    for kind, pairs in PAIRS.items():
        cases = [merged(embedding, *pair) for pair in pairs]
        rows = entries(bench, [our_answers(bench, case) for case in cases], cases)
        yield recovery_table(f"CIFAR-10, {kind} pairs", rows)
        yield table(
            f"ARI of each {kind} pair",
            ["Method", *map(" + ".join, pairs)],
            [[entry.method, *(f"{score_answers(case).ari:.3f}" for case in entry.cases)] for entry in rows],
        )
