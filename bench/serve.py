"""How soon the web app answers when 10,000 rows are clustered again."""

import json
import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

from bench.command import ROOT, Bench, Json
from bench.grouping import run_on_vectors
from bench.subclass_cases import large_set
from bench.table import FIGURE_COLUMNS, at_most, table

ROWS = 10_000
EPS_FACTORS = (0.1, 0.25, 0.5, 0.7, 1.4, 2, 4, 10)  # Of the automatic value: the span of the page's slider.


@contextmanager
def serving(run: Path) -> Iterator[str]:
    """Gives the address at which a fresh server clusters the run."""
    command = os.environ.get("FIELDMARK", ROOT / ".venv/bin/fieldmark")
    with subprocess.Popen(
        [command, "serve", run], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        try:
            assert server.stdout
            yield server.stdout.readline().strip().replace("/?", "/api/clusters?run=.&")
        finally:
            server.terminate()


def timed(address: str, **fields: object) -> tuple[float, Json]:
    opener = build_opener(ProxyHandler({}))
    start = time.perf_counter()
    with opener.open(f"{address}&{urlencode(fields)}") as response:
        answer: Json = json.load(response)
    return time.perf_counter() - start, answer


def later_settings(first: Json) -> list[dict[str, float]]:
    if "paper" in first:
        return [{"eps": factor * first["paper"]["eps"]} for factor in EPS_FACTORS]
    return [{"level": level} for level in range(first.get("levels", 0) + 1)]


def time_method(run: Path, method: str) -> tuple[float, list[float]]:
    """The first request to a fresh server, and those after it."""
    with serving(run) as address:
        cold, first = timed(address, method=method)
        return cold, [timed(address, method=method, **fields)[0] for fields in later_settings(first) * 3]


def tables(bench: Bench) -> Iterator[str]:
    rows, firsts, laters = [], [], []
    for classes in (10, 2):
        run = run_on_vectors(bench, large_set(seed=0, rows=ROWS, classes=classes))
        for method in ("default", "paper", "mixture"):
            cold, later = time_method(run.folder, method)
            firsts.append(cold)
            laters.extend(later)
            rows.append(
                [classes, method, *(f"{seconds:.3f}" for seconds in (cold, median(later), max(later)))]
            )
    yield table(
        f"Seconds to cluster {ROWS:,} vectors of 768 dimensions again",
        ["Classes", "Method", "First request", "Later, median", "Later, slowest"],
        rows,
        "Each method gets a fresh server, and is timed by its client. Later requests go through every level, "
        "or from a tenth of the automatic eps to ten times it. A mixture has no setting: its answer is kept.",
    )
    yield table(
        "Against the target",
        FIGURE_COLUMNS,
        [
            ["Slowest first request", *at_most(max(firsts), 0.5, "{:.3f} s")],
            ["Slowest later request", *at_most(max(laters), 0.5, "{:.3f} s")],
        ],
    )
