"""`--precision faster` against `fast` on training images: what merging tokens saves, and what it costs."""

import resource
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from bench import truth
from bench.command import Bench, Run, read_rows, write_rows
from bench.grouping import numbered, our_answers, score_answers
from bench.speed import list_images
from bench.subclass_cases import Case, Draws, Numbers, Vectors, merged_pairs
from bench.table import met, table

SETS = ("birds", "beans", "steel", "grocery", "pacs", "kikibouba")
SUBCLASS_SETS = ("grocery", "pacs", "birds")
PRECISIONS = ("fast", "faster")
FOLDS, REPEATS = 5, 2
DRAWS, DRAWN_SHARE = 20, 0.8
RESAMPLES = 4000
ALLOWED_FALL = 0.5
TIMED_IMAGES, START_IMAGES, ROUNDS = 36, 4, 3
COLUMNS = ("Set", "`fast`", "`faster`", "Change", "95% interval")


class Training(NamedTuple):
    """The training images of a set, and their vectors by precision."""

    name: str
    files: list[Path]
    labels: list[str]
    vectors: dict[str, Vectors]

    def folds(self) -> list[Numbers]:
        """The rows that each fold holds out."""
        splitter = RepeatedStratifiedKFold(n_splits=FOLDS, n_repeats=REPEATS, random_state=0)
        return [held for _, held in splitter.split(self.labels, self.labels)]


class Change(NamedTuple):
    """In points. `resampled` has the change in each bootstrap sample."""

    before: float
    after: float
    resampled: Draws

    @classmethod
    def of(cls, before: Draws, after: Draws, random: np.random.Generator) -> "Change":
        """From paired shares, one for each image, draw or fold."""
        samples = random.choice(after - before, (RESAMPLES, len(before)))
        return cls(100 * float(before.mean()), 100 * float(after.mean()), 100 * samples.mean(axis=1))

    @classmethod
    def mean(cls, changes: Sequence["Change"]) -> "Change":
        before, after, resampled = (np.mean(values, axis=0) for values in zip(*changes, strict=True))
        return cls(float(before), float(after), resampled)

    def cells(self) -> list[str]:
        low, high = np.percentile(self.resampled, [2.5, 97.5])
        change = self.after - self.before
        return [f"{self.before:.2f}", f"{self.after:.2f}", f"{change:+.2f}", f"{low:+.2f} to {high:+.2f}"]


def read_training(bench: Bench, name: str) -> Training:
    folder = bench.data / name / "train"
    embedded = {precision: bench.embed(folder, "--precision", precision) for precision in PRECISIONS}
    files = [(bench.work / path).resolve() for path in embedded["fast"].column("path")]
    vectors = {precision: embedding.vectors for precision, embedding in embedded.items()}
    return Training(name, files, embedded["fast"].column("label"), vectors)


def describe_folds(bench: Bench, training: Training, precision: str, *options: object) -> Iterator[Run]:
    for held in training.folds():
        splits = np.where(np.isin(np.arange(len(training.files)), held), "test", "train")
        rows = zip(training.files, training.labels, splits, strict=True)
        data = write_rows(bench.work / "fold.csv", ["path", "label", "split"], rows)
        yield bench.run(f"{training.name}-{precision}", "describe", data, "--precision", precision, *options)


def marks_hits(bench: Bench, training: Training, precision: str) -> Draws:
    """For each image, the share of the repeats in which it was classified rightly."""
    hits = dict.fromkeys(map(str, training.files), 0)
    for run in describe_folds(bench, training, precision):
        for row in run.images:
            hits[row["path"]] += row["split"] == "test" and row["predicted"] == row["label"]
    return np.array(list(hits.values()), dtype=np.float64) / REPEATS


def probe_hits(training: Training, precision: str) -> Draws:
    vectors, labels = training.vectors[precision], numbered(training.labels)
    hits = np.zeros(len(labels))
    for held in training.folds():
        probe = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
        probe.fit(np.delete(vectors, held, axis=0), np.delete(labels, held))
        hits[held] += probe.predict(vectors[held]) == labels[held]
    return hits / REPEATS


def subclass_case(bench: Bench, training: Training, precision: str, seed: int) -> Case:
    vectors, labels = training.vectors[precision], numbered(training.labels)
    if training.name == "birds":
        case = merged_pairs(vectors, labels, seed)
    else:
        kinds = {
            Path(row["path"]).name: row["subclass"]
            for row in read_rows(bench.data / training.name / "truth.csv")
        }
        case = Case(vectors, labels, numbered([kinds[file.name] for file in training.files]))
    drawn = np.random.default_rng(seed).random(len(labels)) < DRAWN_SHARE
    return Case(case.vectors[drawn], case.labels[drawn], case.truth[drawn])


def rand_indices(bench: Bench, training: Training, precision: str) -> Draws:
    cases = (subclass_case(bench, training, precision, seed) for seed in range(DRAWS))
    return np.array([score_answers(our_answers(bench, case)).ari for case in cases])


def truth_scores(bench: Bench, birds: Training, precision: str) -> list[truth.Score]:
    runs = describe_folds(bench, birds, precision, *truth.attribute_options(bench))
    return [truth.score(bench, run.result["describe"]) for run in runs]


def rule_table(title: str, changes: dict[str, Change], note: str) -> str:
    mean = Change.mean(list(changes.values()))
    rows = [[name, *change.cells(), "", ""] for name, change in changes.items()]
    rows.append(
        ["**Mean**", *mean.cells(), f"> -{ALLOWED_FALL}", met(mean.before - mean.after < ALLOWED_FALL)]
    )
    return table(title, [*COLUMNS, "Target", "Met"], rows, note)


def truth_table(bench: Bench, birds: Training, random: np.random.Generator) -> str:
    scores = [truth_scores(bench, birds, precision) for precision in PRECISIONS]
    rows = []
    for kind in ("true", "telling"):
        before, after = (np.array([getattr(score, kind).value for score in own]) for own in scores)
        rows.append([kind.title(), *Change.of(before, after, random).cells()])
    counts = [f"{np.mean([score.marks for score in own]):.2f}" for own in scores]
    return table(
        "Percent of the marks on birds that are true",
        ["Marks", *COLUMNS[1:]],
        [*rows, ["Marks a class", *counts, "", ""]],
        "As in the section `truth`, on the same folds as above. Intervals resample the folds, which overlap.",
    )


def cosine_table(sets: list[Training]) -> str:
    rows = []
    for training in sets:
        cosines = (training.vectors["fast"] * training.vectors["faster"]).sum(axis=1)
        rows.append([training.name, len(cosines), f"{cosines.mean():.4f}", f"{cosines.min():.3f}"])
    return table("Cosine of `faster` to `fast`", ["Set", "Images", "Mean", "Least"], rows)


def cpu_seconds(bench: Bench, count: int, precision: str) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    bench.embed(list_images(bench, count), "--precision", precision, cache=bench.fresh_cache())
    return float(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)


def time_table(bench: Bench) -> str:
    seconds: dict[str, list[float]] = {precision: [] for precision in ("exact", *PRECISIONS)}
    for _ in range(ROUNDS):
        for precision, taken in seconds.items():
            spent = cpu_seconds(bench, TIMED_IMAGES, precision) - cpu_seconds(bench, START_IMAGES, precision)
            taken.append(spent / (TIMED_IMAGES - START_IMAGES))
    leads = {name: median(seconds["fast"]) / median(taken) for name, taken in seconds.items()}
    return table(
        "CPU milliseconds an image",
        ["Precision", "Median", "Range", "Speed over `fast`"],
        [
            [
                f"`{name}`",
                f"{1000 * median(taken):.0f}",
                f"{1000 * min(taken):.0f} to {1000 * max(taken):.0f}",
                f"{leads[name]:.2f}x",
            ]
            for name, taken in seconds.items()
        ],
        f"{ROUNDS} rounds in turns, each `embed` on {TIMED_IMAGES} birds, less the same on {START_IMAGES}.",
    )


def tables(bench: Bench) -> Iterator[str]:
    random = np.random.default_rng(0)
    sets = {name: read_training(bench, name) for name in SETS}
    yield cosine_table(list(sets.values()))

    def change(measure: Callable[[Training, str], Draws], name: str) -> Change:
        return Change.of(measure(sets[name], "fast"), measure(sets[name], "faster"), random)

    folds = f"{REPEATS} repeats of {FOLDS} folds, the same for both. Intervals resample the images."
    yield rule_table("Accuracy of a linear probe", {name: change(probe_hits, name) for name in SETS}, folds)
    yield rule_table(
        "ARI x 100",
        {name: change(partial(rand_indices, bench), name) for name in SUBCLASS_SETS},
        f"{DRAWS} draws of {DRAWN_SHARE:.0%} of the images, the same for both; in birds, each merges 4 "
        "random pairs of species. Intervals resample the draws, which overlap.",
    )
    marks = {name: change(partial(marks_hits, bench), name) for name in SETS}
    yield rule_table("Accuracy of the marks", marks, folds)
    yield truth_table(bench, sets["birds"], random)
    yield time_table(bench)
