"""False alarms: sets in which every class is a single blob."""

from collections.abc import Iterator

from bench.command import Bench
from bench.comparison import Entry, entries
from bench.grouping import our_answers, score_answers
from bench.peer_clustering import DESCRIPTION
from bench.subclass_cases import BLOB_SHAPES, single_blobs
from bench.table import Share, table, untargeted

SETS = 500


def row(entry: Entry, target: float | None = None) -> list[object]:
    scores = [score_answers(answers) for answers in entry.cases]
    split = Share.of(score.single_split.hits > 0 for score in scores)
    unsure = Share.of(score.single_unsure.hits > 0 for score in scores)
    classes = score_answers(entry.answers())
    alarms = untargeted(split) if target is None else split.at_most(target)
    return [entry.method, *alarms, unsure, classes.single_split, classes.single_unsure]


def tables(bench: Bench) -> Iterator[str]:
    ours = [our_answers(bench, single_blobs(seed)) for seed in range(SETS)]
    first, *others = entries(bench, ours, map(single_blobs, range(min(bench.peer_null_sets, SETS))))
    step = len(BLOB_SHAPES)
    shapes = [Entry(f"fieldmark, {shape}", ours[start::step]) for start, shape in enumerate(BLOB_SHAPES)]
    yield table(
        f"{SETS} sets of 3 to 8 single blobs, of 30 to 2,000 points each",
        ["Method", "Sets with a split", "Target", "Met", "Sets with an unsure", "Classes split", "Unsure"],
        [row(first, target=0.07), *map(row, shapes + others)],
        f"The nominal rate is 5% of sets. {DESCRIPTION}",
    )
