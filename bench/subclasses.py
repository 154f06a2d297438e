"""Subclasses in photographs whose hidden kinds are known, beside the usual clustering methods."""

from collections.abc import Iterator

import numpy as np

from bench.command import Bench, Run, read_rows
from bench.comparison import Entry, entries, recovery_table
from bench.grouping import Answer, answers_of_run, numbered, our_answers
from bench.peer_clustering import DESCRIPTION
from bench.subclass_cases import Case, merged_pairs, rare_second_species, with_near_copies
from bench.table import FIGURE_COLUMNS, Share, at_least, met, table, untargeted

SEEDS = range(10)


def true_kinds(bench: Bench, name: str, run: Run) -> list[str]:
    kinds = {row["path"]: row["subclass"] for row in read_rows(bench.data / name / "truth.csv")}
    return [kinds[row["path"]] for row in run.images]


def case_of(run: Run, kinds: list[str]) -> Case:
    """The very vectors that the run looked at."""
    labels = numbered([row["label"] for row in run.images])
    return Case(np.load(run.folder / "views/embedding.npy"), labels, numbered(kinds))


def factor_table(run: Run, styles: list[str]) -> str:
    """A style counts as reported when it and a level of the factor each hold most of the other."""
    levels, truth = np.array([row["factor"] for row in run.images]), np.array(styles)
    rows, reported = [], 0
    for level in run.result["subclasses"]["factor"]:
        inside = truth[levels == str(level["level"])].tolist()
        style = max(sorted(set(inside)), key=inside.count)
        purity, reach = (
            Share(inside.count(style), len(inside)),
            Share(inside.count(style), styles.count(style)),
        )
        reported += purity.value > 0.5 and reach.value > 0.5
        marks = "; ".join(mark["text"] for mark in level["marks"]) or "no phrase fits"
        text = (
            f"{purity.value:.0%} {style}, holding {reach.value:.0%} of it; in {len(level['classes'])} classes"
        )
        rows.append([f"Level {level['level']}: {marks}", *untargeted(text)])
    return table(
        "The recurring factor in pacs",
        FIGURE_COLUMNS,
        [
            ["Styles reported as recurring", *at_least(reported, len(set(styles)), "{}")],
            ["Levels that are no style", len(rows) - reported, 0, met(len(rows) == reported)],
            *rows,
        ],
        "A style is reported when one level holds most of its images, and is mostly that style.",
    )


def changes(before: Entry, after: Entry) -> tuple[Share, Share]:
    """Classes whose verdict changed, and those whose verdict or number of groups did."""

    def outline(answer: Answer) -> tuple[str, int]:
        return answer.verdict, len(np.unique(answer.groups))

    pairs = list(zip(before.answers(), after.answers(), strict=True))
    verdicts = Share.of(old.verdict != new.verdict for old, new in pairs)
    return verdicts, Share.of(outline(old) != outline(new) for old, new in pairs)


def copies_table(bench: Bench, cases: list[Case], ours: list[list[Answer]], peer_sets: int) -> str:
    copied = [with_near_copies(case, seed) for seed, case in enumerate(cases)]
    before = entries(bench, ours, cases[:peer_sets])
    after = entries(bench, [our_answers(bench, case) for case in copied], copied[:peer_sets])
    rows = []
    for old, new in zip(before, after, strict=True):
        verdicts, outlines = changes(old, new)
        changed = verdicts.at_most(0.05) if old is before[0] else untargeted(verdicts)
        rows.append([old.method, len(old.cases), *changed, outlines])
    return table(
        "11 near-copies of one image added to each class",
        ["Method", "Sets", "Verdicts changed", "Target", "Met", "Verdict or number of groups changed"],
        rows,
        "The sets are grocery, pacs and each seed of merged birds, all through `--features`. The copies are "
        "made as vectors, at a cosine of about 0.985 to their original.",
    )


def tables(bench: Bench) -> Iterator[str]:
    yield (
        'ARI is the mean over the classes that really have subclasses. There, any verdict but "splits" is '
        f"a miss and scores 0. {DESCRIPTION}\n"
    )
    photographed = []
    for name, target in {"grocery": 0.68, "pacs": 0.95}.items():
        run = bench.run(name, "subclasses", bench.data / name)
        kinds = true_kinds(bench, name, run)
        photographed.append(case_of(run, kinds))
        rows = entries(bench, [answers_of_run(run, kinds)], photographed[-1:])
        yield recovery_table(name, rows, least_ari=target)
        if name == "pacs":
            yield factor_table(run, kinds)

    birds = bench.embed(bench.data / "birds")
    species = numbered(birds.column("label"))
    merged = [merged_pairs(birds.vectors, species, seed) for seed in SEEDS]
    on_merged = [our_answers(bench, case) for case in merged]
    rows = entries(bench, on_merged, merged[: bench.peer_seeds])
    yield recovery_table("birds, 4 random pairs merged", rows, least_ari=0.9, most_split=0.1)

    rare = [rare_second_species(birds.vectors, species, seed) for seed in SEEDS]
    rows = entries(bench, [our_answers(bench, case) for case in rare], rare[: bench.peer_seeds])
    yield recovery_table("The same, with the second species cut to 8 images", rows, least_ari=0.7)

    ours = [our_answers(bench, case) for case in photographed] + on_merged
    yield copies_table(bench, photographed + merged, ours, len(photographed) + bench.peer_seeds)
