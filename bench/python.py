"""The Python functions beside the command, on small and large inputs."""

import json
import statistics
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from bench.command import ROOT, Bench, measure, write_rows
from bench.table import at_most, table

PYTHON = ROOT / ".venv/bin/python"
ROWS, WIDTH, CLASSES = 100_000, 256, 10

CALL = """
import json, sys, time, fieldmark
job, options = getattr(fieldmark, sys.argv[1]), json.loads(sys.argv[4])
if sys.argv[1] == "embed": import numpy
start = time.perf_counter()
job(*sys.argv[2:4], **options)
open(sys.argv[5], "w").write(str(time.perf_counter() - start))
"""
ON_ARRAY = """
import json, resource, sys, time, numpy, fieldmark
vectors, labels, job = numpy.load(sys.argv[1]), numpy.load(sys.argv[2]), fieldmark.subclasses
before, start = resource.getrusage(0).ru_maxrss, time.perf_counter()
job(vectors, sys.argv[3], labels=labels, quiet=True)
seconds, added = time.perf_counter() - start, 1024 * (resource.getrusage(0).ru_maxrss - before)
print(json.dumps([seconds, added / vectors.nbytes]))
"""


def row_of(name: str, times: list[list[float]], more: str = "") -> list[str]:
    command, process, call = (statistics.median(each) if each else None for each in times)
    assert command
    assert call
    whole = [f"{process:.2f}", *at_most(process / command, 1.05, "{:.2f}x")[::2]] if process else ["", "", ""]
    return [
        name,
        f"{command:.2f}",
        *whole,
        f"{call:.2f}",
        *at_most(call / command, 1.05, "{:.2f}x")[::2],
        more,
    ]


def time_both(bench: Bench, rounds: int, job: str, data: Path, **options: object) -> list[list[float]]:
    """The command, Python and its call, in turns. A first round fills the cache, and is not counted."""
    flags = [word for name, value in options.items() for word in (f"--{name.replace('_', '-')}", value)]
    keywords = json.dumps({**options, "quiet": True}, default=str)
    times: list[list[float]] = [[], [], []]
    clock = bench.work / "seconds.txt"
    for turn in range(rounds + 1):
        outputs = [bench.work / f"{job}-{data.stem}-{turn}-{way}{'.npy' * (job == 'embed')}" for way in "cp"]
        times[0].append(bench.call(job, data, "-o", outputs[0], *flags).seconds)
        times[1].append(measure([PYTHON, "-c", CALL, job, data, outputs[1], keywords, clock], {}).seconds)
        times[2].append(float(clock.read_text()))
    return [each[1:] for each in times]


def time_array(vectors: Path, labels: Path, output: Path) -> list[float]:
    meter = [sys.executable, "-c", "import subprocess, sys; subprocess.run(sys.argv[1:], check=True)"]
    return list(
        json.loads(subprocess.check_output([*meter, PYTHON, "-c", ON_ARRAY, vectors, labels, output]))
    )


def tables(bench: Bench) -> Iterator[str]:
    random = np.random.default_rng(9)
    groups = random.integers(0, 2 * CLASSES, ROWS)
    vectors, labels = bench.work / "vectors.npy", bench.work / "labels.npy"
    centres = random.standard_normal((2 * CLASSES, WIDTH), np.float32)
    np.save(vectors, centres[groups] + random.standard_normal((ROWS, WIDTH), np.float32))
    np.save(labels, groups // 2)
    listed = write_rows(bench.work / "labels.csv", ["label"], [[group // 2] for group in groups])

    beans, birds = bench.data / "beans", bench.data / "birds"
    large = time_both(bench, 3, "subclasses", listed, features=vectors)
    held = [time_array(vectors, labels, bench.work / f"held-{turn}") for turn in range(3)]
    yield table(
        "Python and the command",
        [
            "Job",
            "Command, s",
            *("Python, s", "Ratio", "Met"),
            *("Its call, s", "Ratio", "Met"),
            "Memory added, in arrays",
        ],
        [
            row_of(
                "`run`, 60 beans", time_both(bench, 9, "run", beans, max_per_class=20, encoder=bench.encoder)
            ),
            row_of("`run`, birds", time_both(bench, 5, "run", birds, encoder=bench.encoder)),
            row_of("`embed`, birds", time_both(bench, 9, "embed", birds, encoder=bench.encoder)),
            row_of(f"`subclasses`, {ROWS:,} vectors in a file", large),
            row_of("The same in an array", [large[0], [], [each[0] for each in held]], f"{held[0][1]:.2f}"),
        ],
        "Medians, with the images' vectors cached, which is the worst case for Python. The target is 1.05x. "
        "The command and Python are whole processes; the call leaves out Python's start and imports.",
    )
