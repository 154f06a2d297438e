"""Drawn sets, whose marks, backdrops and hidden kinds are known because they were planted."""

from collections.abc import Iterator
from typing import NamedTuple

from bench.command import Bench, Json, Run, read_json
from bench.grouping import answers_of_run, score_answers
from bench.table import FIGURE_COLUMNS, Share, at_least, at_most, table, untargeted

SEEDS = range(1000, 1020)
COLOUR_SLOT = "body colour"
NOT_COLOURS = frozenset({"a", "an", "and", "body", "dark", "pale", "bright"})

Claims = set[tuple[str, str]]


class DrawnRun(NamedTuple):
    run: Run
    truth: Json

    def classes(self) -> Iterator[tuple[list[Json], list[Json]]]:
        """Each class's traits as drawn, and its feature marks as reported."""
        marks = {entry["name"]: entry["marks"] for entry in self.run.result["describe"]["classes"]}
        for drawn in self.truth["classes"]:
            reported = marks.get(drawn["name"], [])  # A class left out of the classifier has none.
            yield drawn["traits"], [mark for mark in reported if mark["kind"] == "feature"]

    def findings(self) -> set[tuple[str, str]]:
        return {(finding["label"], finding["text"]) for finding in self.run.result["describe"]["context"]}

    def flags_its_backdrop(self) -> bool:
        (tied,) = (drawn for drawn in self.truth["classes"] if drawn["tied"])
        return (tied["name"], tied["backdrop"]) in self.findings()


def demo(bench: Bench, name: str, *options: object) -> DrawnRun:
    run = bench.run(name, "demo", *options)
    return DrawnRun(run, read_json(run.folder / "creatures/truth.json"))


def claims(slot: str, text: str) -> Claims:
    """What a phrase asserts: itself, or each colour that it names."""
    values = set(text.split()) - NOT_COLOURS if slot == COLOUR_SLOT else {text}
    return {(slot, value) for value in values}


def planted_found(runs: list[DrawnRun]) -> Share:
    return Share.of(
        claims(trait["slot"], trait["text"]) in [claims(mark["slot"], mark["text"]) for mark in marks]
        for run in runs
        for traits, marks in run.classes()
        for trait in traits
        if trait["planted"]
    )


def contradicts(mark: Json, traits: list[Json]) -> bool:
    acceptable = [claims(trait["slot"], text) for trait in traits for text in trait["acceptable"]]
    return not claims(mark["slot"], mark["text"]) <= set().union(*acceptable)


def contradicting(runs: list[DrawnRun]) -> Share:
    return Share.of(
        contradicts(mark, traits) for run in runs for traits, marks in run.classes() for mark in marks
    )


def seeded_table(bench: Bench) -> str:
    size = ["--classes", 5, "--per-class", 20]
    tied = [demo(bench, f"tied-{seed}", "--seed", seed, *size) for seed in SEEDS]
    fair = [demo(bench, f"fair-{seed}", "--seed", seed, *size, "--fair-backdrops") for seed in SEEDS]
    flagged = sum(run.flags_its_backdrop() for run in tied)
    false_alarms = sum(bool(run.findings()) for run in fair)
    return table(
        f"{len(SEEDS)} drawn sets of 5 classes of 20 images, seeds {SEEDS[0]} to {SEEDS[-1]}",
        ["Backdrop", *FIGURE_COLUMNS],
        [
            ["planted", "Planted marks found", *planted_found(tied).at_least(0.9)],
            ["planted", "Feature marks that contradict the drawing", *contradicting(tied).under(0.1)],
            ["planted", "Sets with it flagged, for the right class and value", *at_least(flagged, 18, "{}")],
            ["fair", "Planted marks found", *planted_found(fair).at_least(0.9)],
            ["fair", "Feature marks that contradict the drawing", *contradicting(fair).under(0.1)],
            ["fair", "Sets with any context finding", *at_most(false_alarms, 2, "{}")],
        ],
        "A mark contradicts the drawing unless the generator lists it as fitting some image of the class. A "
        "colour with dark, pale or bright before it counts as that colour. A mark that joins two colours "
        "fits only if both do.",
    )


def default_table(bench: Bench) -> str:
    drawn = demo(bench, "default")
    kinds = {image["path"]: image["kind"] for image in drawn.truth["images"]}
    score = score_answers(answers_of_run(drawn.run, [kinds[row["path"]] for row in drawn.run.images]))
    return table(
        "The default demo",
        FIGURE_COLUMNS,
        [
            ["Planted marks found", *planted_found([drawn]).at_least(1)],
            ["Feature marks that contradict the drawing", *untargeted(contradicting([drawn]))],
            ["Backdrop flagged", *untargeted("yes" if drawn.flags_its_backdrop() else "no")],
            ["ARI of the hidden kinds", *at_least(score.ari, 0.9, "{:.3f}")],
            ["Other classes split", *score.single_split.at_most(0)],
            ["Other classes called unsure", *untargeted(score.single_unsure)],
        ],
    )


def tables(bench: Bench) -> Iterator[str]:
    yield default_table(bench)
    yield seeded_table(bench)
