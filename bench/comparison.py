"""Our answers beside the peers', on the same cases."""

from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from bench.command import Bench
from bench.grouping import Answer, score_answers
from bench.peer_clustering import peers
from bench.subclass_cases import Case
from bench.table import at_least, table, untargeted


class Entry(NamedTuple):
    """A row of a table: one method's answers, with a list for each case. Targets are for the first row."""

    method: str
    cases: list[list[Answer]]

    def answers(self) -> list[Answer]:
        return list(chain.from_iterable(self.cases))


def entries(bench: Bench, ours: list[list[Answer]], peer_cases: Iterable[Case]) -> list[Entry]:
    """`peer_cases` are the first of our cases. Where that is not all, we get a second row on those alone."""
    cases = list(peer_cases)
    rows = [Entry("**fieldmark**", ours)]
    if len(cases) < len(ours):
        rows.append(Entry("fieldmark, on the peers' sets", ours[: len(cases)]))
    return rows + [Entry(name, list(map(peer, cases))) for name, peer in peers(bench.peer_answers).items()]


def recovery_table(
    title: str,
    rows: list[Entry],
    *notes: str,
    least_ari: float | None = None,
    most_split: float | None = None,
) -> str:
    cells = []
    for entry in rows:
        score, is_ours = score_answers(entry.answers()), entry is rows[0]
        ari, split = untargeted(f"{score.ari:.3f}"), untargeted(score.single_split)
        if is_ours and least_ari is not None:
            ari = at_least(score.ari, least_ari, "{:.3f}")
        if is_ours and most_split is not None:
            split = score.single_split.at_most(most_split)
        unsure = [f"{share.hits} of {share.total}" for share in (score.planted_unsure, score.single_unsure)]
        cells.append([entry.method, len(entry.cases), *ari, *split, *unsure])
    columns = ["Method", "Sets", "ARI", "Target", "Met", "Single classes split", "Target", "Met"]
    return table(title, [*columns, "Unsure: with subclasses", "Unsure: single"], cells, *notes)
