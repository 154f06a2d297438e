"""Whether the marks chosen for birds are true, by the answers of the people who labelled CUB-200-2011."""

from collections.abc import Iterator
from statistics import mean
from typing import NamedTuple

import numpy as np

from bench.command import Bench, Json, read_rows
from bench.table import FIGURE_COLUMNS, Share, at_least, table, untargeted

STRICTNESSES = (0, 0.1, 0.2, 0.3, 0.4, 0.5)
TRUE_PERCENT = 25
TELLING_POINTS = 20


class Score(NamedTuple):
    true: Share
    telling: Share
    unasked: Share
    marks: list[int]
    accuracy: float


def peoples_answers(bench: Bench, species: list[str]) -> dict[str, list[float]]:
    """For each phrase, the percentage of answers that say so of each species."""
    folder = bench.data / "birds/attributes"
    names = [line.split()[1] for line in (folder / "classes.txt").read_text().splitlines()]
    percents = np.loadtxt(folder / "class_attribute_labels_continuous.txt")[list(map(names.index, species))]
    phrases = read_rows(folder / "phrases.csv")
    return {row["phrase"]: percents[:, int(row["attribute"]) - 1].tolist() for row in phrases}


def is_true(percents: list[float], species: int) -> bool:
    return percents[species] >= TRUE_PERCENT


def is_telling(percents: list[float], species: int) -> bool:
    uncommon = sum(percent >= TRUE_PERCENT for percent in percents) <= len(percents) / 2
    return is_true(percents, species) and (uncommon or percents[species] - mean(percents) >= TELLING_POINTS)


def score(bench: Bench, described: Json) -> Score:
    classes = described["classes"]
    answers = peoples_answers(bench, [entry["name"] for entry in classes])
    marks = [(mark["text"], species) for species, entry in enumerate(classes) for mark in entry["marks"]]
    return Score(
        true=Share.of(text in answers and is_true(answers[text], species) for text, species in marks),
        telling=Share.of(text in answers and is_telling(answers[text], species) for text, species in marks),
        unasked=Share.of(text not in answers for text, _ in marks),
        marks=[len(entry["marks"]) for entry in classes],
        accuracy=described["evaluation"]["accuracy"]["value"],
    )


def attribute_options(bench: Bench) -> list[object]:
    return ["--phrases", bench.data / "birds/attributes/phrases.csv", "--subject", "a bird"]


def describe(bench: Bench, name: str, *options: object) -> Json:
    words = attribute_options(bench)
    described: Json = bench.run(name, "describe", bench.data / "birds", *words, *options).result["describe"]
    return described


def default_table(found: Score) -> str:
    return table(
        "Truth of the marks on birds, at the default setting",
        FIGURE_COLUMNS,
        [
            ["True", *found.true.at_least(0.75)],
            ["Telling", *found.telling.at_least(0.6)],
            ["Marks a class, mean", *at_least(mean(found.marks), 3, "{:.2f}")],
            ["Marks a class, least", *at_least(min(found.marks), 3, "{}")],
            ["Held-out accuracy", *at_least(found.accuracy, 0.73, "{:.1%}")],
            ["Marks that people were not asked about, counted as false", *untargeted(found.unasked)],
        ],
        f"A mark is true when at least {TRUE_PERCENT}% of people's answers for the species say so. It is "
        f"telling when it is true, and either true of at most half the species or {TELLING_POINTS} points "
        "above their mean. The command is given the phrases, and never the answers.",
    )


def curve_row(setting: str, found: Score) -> list[object]:
    marks = [f"{mean(found.marks):.2f}", min(found.marks)]
    return [setting, found.true, found.telling, *marks, f"{found.accuracy:.1%}"]


def tables(bench: Bench) -> Iterator[str]:
    described = describe(bench, "default")
    found = score(bench, described)
    yield default_table(found)
    default = round(described["settings"]["strictness"], 6)
    rows = {default: curve_row(f"**{default:g} (default)**", found)}
    for value in set(STRICTNESSES) - {default}:
        described = describe(bench, f"strictness-{value}", "--strictness", value)
        rows[value] = curve_row(f"{value:g}", score(bench, described))
    yield table(
        "Truth against accuracy",
        ["`--strictness`", "True", "Telling", "Marks a class, mean", "Least", "Accuracy"],
        [rows[value] for value in sorted(rows)],
    )
