"""Two one-core Dask workers against two local cores, and what each image costs the machine that sends it."""

import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bench.command import ROOT, Bench, Cost, measure
from bench.peer_networks import export, photos, resnet
from bench.speed import list_images
from bench.table import at_least, met, table

IMAGES = 400
EXPLAINED = 96
REFERENCES = 8
CROWDS = (20_000, 100_000)
PRIVATE = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")

# The environment that has the command also has its Python and Dask.
PYTHON = Path(os.environ.get("FIELDMARK", ROOT / ".venv/bin/fieldmark")).parent / "python"


class Cluster(NamedTuple):
    file: Path
    scheduler: int
    workers: list[int]


def peak_bytes(pid: int) -> int:
    return 1024 * int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0])


@contextmanager
def two_cores() -> Iterator[None]:
    """Whatever is started meanwhile shares them."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(before)[:2])
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


@contextmanager
def fresh_cluster(bench: Bench) -> Iterator[Cluster]:
    """Its workers have joined, but have neither imported fieldmark nor loaded a model."""
    folder = bench.fresh_cache()
    file, log = folder / "scheduler.json", folder / "log"
    worker = ["worker", "--no-nanny", "--nthreads", "1", "--local-directory", str(folder)]
    with log.open("w") as stream:
        processes = [
            subprocess.Popen(
                [PYTHON, "-m", "dask", *words, *PRIVATE, "--scheduler-file", file], stderr=stream
            )
            for words in (["scheduler", "--port", "0"], worker, worker)
        ]
    try:
        while log.read_text().count("Registered to") < 2:
            if any(process.poll() is not None for process in processes):
                raise SystemExit(f"Dask did not start:\n{log.read_text()}")
            time.sleep(0.1)
        yield Cluster(file, processes[0].pid, [process.pid for process in processes[1:]])
    finally:
        for process in processes:
            process.kill()
            process.wait()


def race(bench: Bench, title: str, *arguments: object) -> list[object]:
    files = [bench.work / f"{name}.npy" for name in ("local", "remote")]
    local = bench.call(*arguments, "-o", files[0], cache=bench.fresh_cache())
    with fresh_cluster(bench) as cluster:
        remote = bench.call(
            *arguments, "-o", files[1], "--scheduler", cluster.file, cache=bench.fresh_cache()
        )
        peak = max(map(peak_bytes, cluster.workers))
    return [
        title,
        *(f"{cost.seconds:.1f}" for cost in (local, remote)),
        *at_least(local.seconds / remote.seconds, 0.85, "{:.0%}"),
        met(files[0].read_bytes() == files[1].read_bytes()),
        f"{peak / 1e9:.2f}",
    ]


def embedding_race(bench: Bench) -> list[object]:
    bench.warm_up()
    return race(
        bench, f"Embed {IMAGES} photos", "embed", list_images(bench, IMAGES), "--encoder", bench.encoder
    )


def explaining_race(bench: Bench) -> list[object]:
    network = resnet(photos(bench.data))
    inputs, references = bench.work / "inputs.npy", bench.work / "references.npy"
    np.save(inputs, network.inputs[:EXPLAINED].numpy())
    np.save(references, network.inputs[-REFERENCES:].numpy())
    title = f"DeepSHAP of ResNet-18: {EXPLAINED} inputs, {REFERENCES} references"
    model = export(network, bench.work, dynamo=True)
    return race(bench, title, "explain", inputs, "--model", model, "--references", references)


def crowd_row(bench: Bench, count: int) -> list[object]:
    def embed(file: Path) -> Cost:
        return measure(
            [PYTHON, ROOT / "bench/cluster_crowd.py", count, file], {"FIELDMARK_CACHE": str(cache)}
        )

    cache = bench.fresh_cache()
    with fresh_cluster(bench) as cluster:
        first, again = embed(cluster.file), embed(cluster.file)
        scheduler = peak_bytes(cluster.scheduler)
    sizes = (first.peak_bytes, scheduler, sum(file.stat().st_size for file in cache.iterdir()))
    return [
        f"{count:,}",
        f"{first.seconds:.1f}",
        f"{again.seconds:.1f}",
        *(f"{size / 1e6:.0f}" for size in sizes),
    ]


def crowd_table(bench: Bench) -> str:
    return table(
        "Many images, with an encoder that costs nothing",
        ["Images", "Seconds", "Seconds when cached", "Client's peak MB", "Scheduler's peak MB", "Cache MB"],
        [crowd_row(bench, count) for count in CROWDS],
        "Images of 16 x 16 pixels in memory, and vectors of 768 dimensions. The seconds include the workers' "
        "decoding.",
    )


def tables(bench: Bench) -> Iterator[str]:
    with two_cores():
        yield table(
            "Two workers of one thread against two local threads",
            ["Job", "Local, s", "Dask, s", "Speed", "Target", "Met", "Same bytes", "Worker's peak GB"],
            [embedding_race(bench), explaining_race(bench)],
            "Whole commands, with empty caches. The client and the scheduler share the workers' two cores, "
            "and connecting and the workers' loading of the model are counted.",
        )
        yield crowd_table(bench)
