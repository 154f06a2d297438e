"""The share of its time that an encoder is busy, with one that sleeps standing in for a GPU."""

import time
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

import fieldmark
from bench.command import Bench
from bench.table import table

RATES = (100, 200, 400, 100_000)  # Images a second. The last shows how fast images can be decoded.


class Sleeper:
    batch_size = 16

    def __init__(self, rate: int) -> None:
        self.rate = rate
        self.calls: list[tuple[float, float, int]] = []

    def encode_images(self, images: NDArray[np.uint8]) -> NDArray[np.float64]:
        start = time.perf_counter()
        time.sleep(len(images) / self.rate)
        self.calls.append((start, time.perf_counter(), len(images)))
        return np.ones((len(images), 768))


def row(bench: Bench, rate: int, threads: int) -> list[object]:
    sleeper = Sleeper(rate)
    fieldmark.embed(bench.data / "birds", encoder=sleeper, max_per_class=32, threads=threads, quiet=True)
    starts, ends, counts = np.array(sleeper.calls[2:]).T  # The first two calls are probes.
    seconds = ends[-1] - starts[0]
    return [f"{rate:,}", threads, f"{(ends - starts).sum() / seconds:.0%}", f"{counts.sum() / seconds:.0f}"]


def tables(bench: Bench) -> Iterator[str]:
    yield table(
        "Feeding an encoder",
        ["The encoder's images a second", "Threads", "Busy", "Images a second"],
        [row(bench, rate, threads) for rate in RATES for threads in (1, 2)],
        "Birds to 224 x 224 in batches of 16, from the first batch's start to the last one's end.",
    )
