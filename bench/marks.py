"""Accuracy and search time with the built-in lexicon, against scikit-learn's linear probe."""

import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegressionCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from bench.command import Bench, Json
from bench.subclass_cases import Numbers, Vectors
from bench.table import FIGURE_COLUMNS, at_least, at_most, met, table, under, untargeted

ACCURACY_TARGETS = {"birds": 0.75, "beans": 0.82, "steel": 0.88, "grocery": 0.92, "pacs": None}
CHANCE_SET = "kikibouba"
DRAWN_CLASSES = 200


class Examples(NamedTuple):
    vectors: Vectors
    labels: Numbers


class Outcome(NamedTuple):
    """Our part of result.json, and the accuracy of scikit-learn's probe on the same images."""

    described: Json
    probe: float

    @property
    def accuracy(self) -> float:
        return float(self.described["evaluation"]["accuracy"]["value"])


def train_and_test(bench: Bench, data: Path) -> tuple[Examples, Examples]:
    embedding = bench.embed(data)
    labels = np.unique(embedding.column("label"), return_inverse=True)[1]
    test = np.array(embedding.column("split")) == "test"
    return Examples(embedding.vectors[~test], labels[~test]), Examples(embedding.vectors[test], labels[test])


def fit(model: LogisticRegressionCV, train: Examples) -> float:
    """Returns the seconds taken."""
    start = time.perf_counter()
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        model.fit(*train)
    return time.perf_counter() - start


def outcome(bench: Bench, name: str) -> Outcome:
    train, test = train_and_test(bench, bench.data / name)
    probe = make_pipeline(StandardScaler(), LogisticRegressionCV(scoring="accuracy", max_iter=1000))
    fit(probe, train)
    return Outcome(bench.run(name, "describe", bench.data / name).result["describe"], probe.score(*test))


def accuracy_row(name: str, found: Outcome) -> list[object]:
    evaluation = found.described["evaluation"]
    target = ACCURACY_TARGETS.get(name)
    marks = [len(entry["marks"]) for entry in found.described["classes"]]
    return [
        name,
        evaluation["judged_images"],
        f"{mean(marks):.1f} ({min(marks)} to {max(marks)})",
        *(at_least(found.accuracy, target, "{:.1%}") if target else untargeted(f"{found.accuracy:.1%}")),
        "{low:.1%} to {high:.1%}".format(**evaluation["accuracy"]),
        *(f"{evaluation['controls'][control]['accuracy']['value']:.1%}" for control in ("nonsense", "probe")),
        f"{found.probe:.1%}",
    ]


def accuracy_tables(bench: Bench) -> Iterator[str]:
    outcomes = {name: outcome(bench, name) for name in (*ACCURACY_TARGETS, CHANCE_SET)}
    columns = ["Set", "Test images", "Marks a class", "Accuracy", "Target", "Met", "Interval"]
    yield table(
        "Held-out accuracy with the built-in lexicon",
        [*columns, "Nonsense words", "Our probe", "scikit-learn's probe"],
        [accuracy_row(*entry) for entry in outcomes.items()],
        "scikit-learn's probe is `LogisticRegressionCV` (10 penalties, 5 folds) on the standardised vectors "
        "of the same training images.",
    )
    gap = 100 * mean(outcomes[name].probe - outcomes[name].accuracy for name in ACCURACY_TARGETS)
    said = " ".join(outcomes[CHANCE_SET].described["evaluation"]["warnings"]) or "no warning"
    yield table(
        "Against the ceiling and against chance",
        FIGURE_COLUMNS,
        [
            [f"Points below scikit-learn, mean of {', '.join(ACCURACY_TARGETS)}", *at_most(gap, 6, "{:.1f}")],
            [f"Warning on {CHANCE_SET}", said, "nothing beats chance", met("Nothing beats chance" in said)],
        ],
    )


def time_row(bench: Bench, name: str, data: Path) -> list[object]:
    """An earlier run on `data` has filled the cache."""
    described = bench.run(f"repeat-{data.name}", "describe", data).result["describe"]
    train, _ = train_and_test(bench, data)
    theirs = min(fit(LogisticRegressionCV(scoring="accuracy", n_jobs=jobs), train) for jobs in (1, -1))
    search, total = described["seconds"]["search"], described["seconds"]["total"]
    return [
        name,
        f"{described['evaluation']['training_images']}; {len(train.labels)}",
        f"{total:.2f} ({described['evaluation']['method']})",
        f"{search:.2f}",
        f"{theirs:.2f}",
        *under(search / theirs, 1, "{:.2f}x"),
    ]


def tables(bench: Bench) -> Iterator[str]:
    yield from accuracy_tables(bench)
    drawn = bench.run("drawn", "demo", "--classes", DRAWN_CLASSES, "--per-class", 5).folder / "creatures"
    sets = {"birds": bench.data / "birds", f"{DRAWN_CLASSES} drawn classes": drawn}
    columns = [
        "Set",
        "Training images: ours; theirs",
        "All of `describe`",
        "Search",
        "`LogisticRegressionCV`",
    ]
    yield table(
        "Seconds with vectors cached",
        [*columns, "Search over theirs", "Target", "Met"],
        [time_row(bench, *entry) for entry in sets.items()],
        "All of `describe` includes both controls and, where it cross-validates, the search again for each "
        "fold. `LogisticRegressionCV` has its default grid, folds and iterations, and the better time of one "
        "job and a job for each core.",
    )
