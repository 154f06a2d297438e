"""Subclasses as any method reports them, ours as the command does, and their scores against the truth."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import numpy as np
from sklearn.metrics import adjusted_rand_score

from bench.command import Bench, Run, write_rows
from bench.subclass_cases import Case, Numbers
from bench.table import Share


class Answer(NamedTuple):
    """About one class. `groups` and `truth` have a number for each of its images."""

    verdict: str
    groups: Numbers
    truth: Numbers

    @property
    def has_kinds(self) -> bool:
        return len(np.unique(self.truth)) > 1


Method = Callable[[Case], list[Answer]]


class Score(NamedTuple):
    """`ari` and `planted_` are about the classes that really have subclasses, `single_` about the rest."""

    ari: float
    planted_unsure: Share
    single_split: Share
    single_unsure: Share


def numbered(values: Sequence[object]) -> Numbers:
    return np.unique(np.array(values), return_inverse=True)[1]


def answers_of_run(run: Run, truth: Sequence[object]) -> list[Answer]:
    """`truth` follows images.csv. Only the verdict "splits" gives groups, so "unsure" is a miss."""
    labels = np.array([row["label"] for row in run.images])
    subclasses, kinds = numbered([row["subclass"] for row in run.images]), numbered(truth)
    answers = []
    for entry in run.result["subclasses"]["classes"]:
        rows = labels == entry["name"]
        groups = subclasses[rows] if entry["verdict"] == "splits" else np.zeros_like(subclasses[rows])
        answers.append(Answer(entry["verdict"], groups, kinds[rows]))
    return answers


def run_on_vectors(bench: Bench, case: Case, cache: Path | None = None) -> Run:
    """Leaves the vectors in features.npy, in the section's folder."""
    labels = [f"class {label:03}" for label in case.labels]
    data = write_rows(bench.work / "labels.csv", ["label"], [[label] for label in labels])
    np.save(bench.work / "features.npy", case.vectors)
    run = bench.run("vectors", "subclasses", data, "--features", bench.work / "features.npy", cache=cache)
    if [row["label"] for row in run.images] != labels:
        raise SystemExit(f"{run.folder / 'images.csv'} does not follow the rows of {data}")
    return run


def our_answers(bench: Bench, case: Case) -> list[Answer]:
    return answers_of_run(run_on_vectors(bench, case), case.truth.tolist())


def score_answers(answers: Iterable[Answer]) -> Score:
    listed = list(answers)
    planted = [answer for answer in listed if answer.has_kinds]
    single = [answer for answer in listed if not answer.has_kinds]
    indices = [adjusted_rand_score(answer.truth, answer.groups) for answer in planted]
    return Score(
        ari=mean(indices) if indices else float("nan"),
        planted_unsure=Share.of(answer.verdict == "unsure" for answer in planted),
        single_split=Share.of(answer.verdict == "splits" for answer in single),
        single_unsure=Share.of(answer.verdict == "unsure" for answer in single),
    )
