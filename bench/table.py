"""Markdown tables, and figures beside their targets."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

FIGURE_COLUMNS = ("Measure", "Figure", "Target", "Met")


def table(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]], *notes: str) -> str:
    lines = ["| " + " | ".join(map(str, row)) + " |" for row in (columns, ["---"] * len(columns), *rows)]
    return "\n\n".join([f"### {title}", "\n".join(lines), *filter(None, notes)]) + "\n"


def met(is_met: bool) -> str:
    return "yes" if is_met else "**no**"


# Each of these gives three cells: the figure, the target, and whether the unrounded figure meets it.


def at_least(value: float, bound: float, form: str) -> list[str]:
    return [form.format(value), f"≥ {form.format(bound)}", met(value >= bound)]


def at_most(value: float, bound: float, form: str) -> list[str]:
    return [form.format(value), f"≤ {form.format(bound)}", met(value <= bound)]


def under(value: float, bound: float, form: str) -> list[str]:
    return [form.format(value), f"< {form.format(bound)}", met(value < bound)]


def untargeted(figure: object) -> list[str]:
    return [str(figure), "", ""]


class Share(NamedTuple):
    hits: int
    total: int

    @classmethod
    def of(cls, outcomes: Iterable[bool]) -> "Share":
        listed = list(outcomes)
        return cls(sum(listed), len(listed))

    @property
    def value(self) -> float:
        """Not a number when nothing was counted, which meets no target."""
        return self.hits / self.total if self.total else float("nan")

    def __str__(self) -> str:
        return f"{self.value:.1%} ({self.hits} of {self.total})" if self.total else "none to count"

    def at_least(self, bound: float) -> list[str]:
        return [str(self), *at_least(self.value, bound, "{:.0%}")[1:]]

    def at_most(self, bound: float) -> list[str]:
        return [str(self), *at_most(self.value, bound, "{:.0%}")[1:]]

    def under(self, bound: float) -> list[str]:
        return [str(self), *under(self.value, bound, "{:.0%}")[1:]]
