"""Time and memory on 100,000 vectors, against UMAP + HDBSCAN on each class."""

from collections.abc import Iterator

import numpy as np

from bench.command import Bench, Cost, measure_peer
from bench.grouping import Answer, answers_of_run, run_on_vectors, score_answers
from bench.peer_clustering import peer_answer
from bench.subclass_cases import Case, large_set
from bench.table import FIGURE_COLUMNS, at_least, table, under


def time_peer(bench: Bench, case: Case) -> tuple[Cost, list[Answer]]:
    """The seconds are for all classes; the answers, for those done in time."""
    labels, output = bench.work / "labels.npy", bench.work / "peer.npz"
    np.save(labels, case.labels)
    cost = measure_peer("peer_clustering", bench.work / "features.npy", labels, output, bench.peer_seconds)
    saved = np.load(output)
    members = [case.labels == label for label in np.unique(case.labels)]
    answers = [peer_answer(saved["groups"][rows], case.truth[rows]) for rows in members]
    seconds = float(saved["seconds"].mean()) * len(members)
    return Cost(seconds, cost.peak_bytes), answers[: len(saved["seconds"])]


def row(method: str, cost: Cost, answers: list[Answer], classes: int) -> list[object]:
    how = "measured" if len(answers) == classes else f"extrapolated from {len(answers)} of {classes} classes"
    score = score_answers(answers)
    costs = [f"{cost.seconds:.1f}", how, f"{cost.peak_bytes / 1e9:.2f}"]
    return [method, *costs, f"{score.ari:.3f}", score.single_split]


def tables(bench: Bench) -> Iterator[str]:
    case = large_set(seed=0)
    bench.warm_up()
    run = run_on_vectors(bench, case, cache=bench.fresh_cache())
    ours = answers_of_run(run, case.truth.tolist())
    peer_cost, theirs = time_peer(bench, case)
    yield table(
        "{:,} vectors of {} dimensions in {} classes".format(*case.vectors.shape, len(ours)),
        ["Method", "Seconds", "How", "Peak GB", "ARI", "Single classes split"],
        [
            row("**fieldmark**", run.cost, ours, len(ours)),
            row("UMAP + HDBSCAN", peer_cost, theirs, len(ours)),
        ],
        "Our time is the whole command's, with an empty cache, reading and writing included. The peer's is "
        "only that of its classes, on all cores: its imports, loading and compiling are not counted.",
    )
    size = case.vectors.nbytes
    yield table(
        "Against the targets",
        FIGURE_COLUMNS,
        [
            ["Our lead in time", *at_least(peer_cost.seconds / run.cost.seconds, 5, "{:.2f}x")],
            [
                f"Our peak over the vectors' {size / 1e6:.0f} MB",
                *under(run.cost.peak_bytes / size, 3, "{:.2f}x"),
            ],
        ],
    )
