"""Seconds and peak memory of every command, in a shell and in Python, at two sizes and on extreme inputs."""

import json
import os
import re
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.request import ProxyHandler, build_opener

from bench import size_inputs
from bench.command import ROOT, Bench, Cost, measure
from bench.table import table

COMMAND = os.environ.get("FIELDMARK", ROOT / ".venv/bin/fieldmark")
PYTHON = ROOT / ".venv/bin/python"
TINY = {"encoder": ROOT / "tests/fixtures/tiny-siglip"}
COLUMNS = ["Command", "Input", "Seconds", "Peak GB", "Python: seconds", "Peak GB", "Python's call ÷ command"]
CLASSES = 5
USUAL_PER_CLASS = 60
DEMO_CLASSES, DEMO_PER_CLASS = 6, 24


class Job(NamedTuple):
    """Its paths are relative to a folder of its own for each of the two interfaces."""

    command: str
    about: str
    inputs: Sequence[object] = ()
    output: str = ""
    options: Mapping[str, object] = TINY
    cache: str = ""  # Jobs that name the same one share it. With no name, it starts empty.
    in_python: bool = True  # The longest jobs are timed only in the shell.


def at_size(store: Path, times: int) -> list[Job]:
    data = size_inputs.images(store, CLASSES, times * USUAL_PER_CLASS, (128, 96))
    about = f"{times * CLASSES * USUAL_PER_CLASS:,} images"
    cached, run, model = f"{about}, cached", f"run-{times}", f"model-{times}.onnx"
    drawn = {**TINY, "classes": DEMO_CLASSES, "per_class": times * DEMO_PER_CLASS}
    return [
        Job("run", about, [data], run, cache=run),
        Job("describe", cached, [data], f"describe-{times}", cache=run),
        Job("subclasses", cached, [data], f"subclasses-{times}", cache=run),
        Job("predict", about, [run, data], f"predicted-{times}.csv", {}),
        Job("embed", about, [data], f"vectors-{times}.npy"),
        Job("export", about, [run], f"labels-{times}.csv", {}),
        Job("report", about, [run], options={}),
        Job("serve", about, [run], options={}),
        Job("compare", cached, [data], f"compare-{times}", cache=run),
        Job("train", about, [data], model, {"train_on": "pixels", "side": 28}),
        Job("explain", about, [data], f"maps-{times}.npy", {"model": model}),
        Job(
            "bridge",
            f"{cached}, one pair",
            [data],
            f"bridge-{times}",
            {**TINY, "pairs": "class 0:class 2"},
            run,
        ),
        Job("demo", f"{times * DEMO_CLASSES * DEMO_PER_CLASS:,} images", [], f"demo-{times}", drawn),
    ]


def extremes(store: Path) -> list[Job]:
    def on_images(about: str, classes: int, per_class: int, size: tuple[int, int]) -> Job:
        data = size_inputs.images(store, classes, per_class, size)
        return Job("run", about, [data], data.name)

    def on_vectors(about: str, rows: int, dimensions: int, classes: int) -> Job:
        data = size_inputs.vectors(store, rows, dimensions, classes)
        about += f" of {dimensions} values ({4 * rows * dimensions / 1e9:.2f} GB)"
        return Job("subclasses", about, [data / "labels.csv"], data.name, {"features": data / "vectors.npy"})

    return [
        on_images("60 photos of 12 megapixels", 3, 20, (4000, 3000)),
        on_images("100,000 small files in 10 classes", 10, 10_000, (32, 32))._replace(in_python=False),
        on_images("1,000 classes of 12 images", 1000, 12, (32, 32))._replace(in_python=False),
        on_vectors("One class of 100,000 vectors", 100_000, 768, 1),
        on_vectors("10 classes, a million vectors", 1_000_000, 256, 10)._replace(in_python=False),
    ]


def first_answer(run: object, folder: Path) -> Cost:
    """From the start of a server until it has given all that its page shows of the run."""
    start = time.perf_counter()
    with subprocess.Popen(
        [COMMAND, "serve", str(run)], cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        try:
            assert server.stdout
            address = server.stdout.readline().strip().replace("/?", "/api/run?run=.&")
            with build_opener(ProxyHandler({})).open(address) as response:
                response.read()
            seconds = time.perf_counter() - start
            [peak] = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())
            return Cost(seconds, 1024 * int(peak))
        finally:
            server.terminate()


def measure_in(folder: Path, job: Job, command: Sequence[object], bench: Bench) -> Cost:
    cache = folder / f"cache-{job.cache}" if job.cache else bench.fresh_cache()
    return measure(["env", "--chdir", folder, *command], {"FIELDMARK_CACHE": str(cache)})


def cost_cells(cost: Cost) -> list[str]:
    return [f"{cost.seconds:.{2 if cost.seconds < 1 else 1}f}", f"{cost.peak_bytes / 1e9:.2f}"]


def row(bench: Bench, job: Job) -> list[str]:
    shell, python = bench.work / "shell", bench.work / "python"
    for folder in (shell, python):
        folder.mkdir(exist_ok=True)
    names = [f"`{job.command}`", job.about]
    if job.command == "serve":
        return [*names, *cost_cells(first_answer(job.inputs[0], shell)), "", "", ""]
    options = {**job.options, **({"output": job.output} if job.output else {})}
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    in_shell = measure_in(shell, job, [COMMAND, job.command, *job.inputs, *flags], bench)
    if not job.in_python:
        return [*names, *cost_cells(in_shell), "", "", ""]
    call, clock = json.dumps([job.command, job.inputs, options], default=str), bench.work / "seconds.txt"
    in_python = measure_in(python, job, [PYTHON, "-P", ROOT / "bench/size_call.py", clock, call], bench)
    ratio = float(clock.read_text()) / in_shell.seconds
    return [*names, *cost_cells(in_shell), *cost_cells(in_python), f"{ratio:.2f}"]


def tables(bench: Bench) -> Iterator[str]:
    store = bench.work.parents[1] / "inputs"
    pairs = zip(at_size(store, 1), at_size(store, 10), strict=True)
    jobs = [*(job for pair in pairs for job in pair), *extremes(store)]
    start_up = measure([COMMAND, "--help"], {})
    yield table(
        "Every command at its usual size and at ten times that, and five extremes",
        COLUMNS,
        [["`--help`", "", *cost_cells(start_up), "", "", ""], *(row(bench, job) for job in jobs)],
        f"Inputs are generated, in {CLASSES} classes where no number is given; `demo` draws {DEMO_CLASSES}. "
        "The encoder is a tiny random one, so these are the costs of all but encoding. Seconds and peaks are "
        "those of whole processes, and caches start empty unless the input is called cached. The last column "
        "leaves out Python's start and imports. Python is given vectors as an array, which counts in its "
        "peak. `serve` is timed from its start to its first answer, the data of one run.",
    )
