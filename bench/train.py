"""The paper's MLP on MNIST: accuracy and time beside the same network in PyTorch."""

import gzip
import json
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from bench.command import Bench, measure_peer, read_json
from bench.machine import cores
from bench.table import FIGURE_COLUMNS, at_least, table, untargeted

PAPER_EPOCHS = 15
SEEDS = 3


def read_digits(folder: Path, part: str) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
    def values(name: str, header_bytes: int) -> NDArray[np.uint8]:
        content = gzip.decompress((folder / f"{part}-{name}-ubyte.gz").read_bytes())
        return np.frombuffer(content, np.uint8, offset=header_bytes)

    images = values("images-idx3", 16).reshape(-1, 1, 28, 28) / np.float32(255)
    return images.astype(np.float32), values("labels-idx1", 8).astype(np.int64)


def train_in_pytorch(folder: Path, output: Path, budget_seconds: float) -> None:
    """The paper's settings, with all digits in one tensor and fused Adam. Stops early past the budget.

    Steps this small can be slower on all cores than on one, so the first two epochs try each.
    """
    import torch
    from torch import nn

    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    images, labels = map(torch.from_numpy, read_digits(folder, "train"))
    hidden = [nn.Linear(784, 128), nn.ReLU(), nn.Linear(128, 128), nn.ReLU(), nn.Linear(128, 64), nn.ReLU()]
    network = nn.Sequential(nn.Flatten(), *hidden, nn.Linear(64, 10))
    adam = torch.optim.Adam(network.parameters(), fused=True)
    threads = (cores(), 1)
    seconds: list[float] = []
    while len(seconds) < PAPER_EPOCHS and (len(seconds) < 2 or sum(seconds) < budget_seconds):
        torch.set_num_threads(threads[len(seconds) if len(seconds) < 2 else int(np.argmin(seconds[:2]))])
        start = time.perf_counter()
        for rows in torch.randperm(len(labels)).split(64):
            adam.zero_grad()
            torch.autograd.backward(nn.functional.cross_entropy(network(images[rows]), labels[rows]))
            adam.step()
        seconds.append(time.perf_counter() - start)
    images, labels = map(torch.from_numpy, read_digits(folder, "t10k"))
    accuracy = (network(images).argmax(1) == labels).float().mean().item()
    output.write_text(json.dumps({"seconds": seconds, "accuracy": accuracy}))


def train_ours(bench: Bench, *options: object) -> tuple[float, float]:
    """The accuracy that ONNX Runtime gets from the file, and the whole command's seconds."""
    model = bench.work / "mnist.onnx"
    cost = bench.call("train", bench.data / "mnist", "-o", model, *options)
    images, labels = read_digits(bench.data / "mnist", "t10k")
    [logits] = onnxruntime.InferenceSession(model).run(None, {"input": images})
    return float((logits.argmax(axis=1) == labels).mean()), cost.seconds


def tables(bench: Bench) -> Iterator[str]:
    accuracies, times = zip(*(train_ours(bench, "--seed", seed) for seed in range(SEEDS)), strict=True)
    long_accuracy, long_seconds = train_ours(bench, "--epochs", PAPER_EPOCHS)
    measure_peer("train", bench.data / "mnist", bench.work / "peer.json", bench.peer_seconds)
    peer = read_json(bench.work / "peer.json")
    done = len(peer["seconds"])
    peer_seconds = float(np.median([min(peer["seconds"][:2]), *peer["seconds"][2:]])) * PAPER_EPOCHS
    cut_short = "" if done == PAPER_EPOCHS else f" (accuracy after {done}; time extrapolated)"
    yield table(
        "784-128-128-64-10 on MNIST, in batches of 64",
        ["Trainer", "Test accuracy", "Seconds"],
        [
            [
                f"**fieldmark**, defaults, {SEEDS} seeds",
                f"{min(accuracies):.2%} to {max(accuracies):.2%}",
                f"{np.median(times):.1f}",
            ],
            [f"fieldmark, {PAPER_EPOCHS} epochs", f"{long_accuracy:.2%}", f"{long_seconds:.1f}"],
            [f"PyTorch, {PAPER_EPOCHS} epochs{cut_short}", f"{peer['accuracy']:.2%}", f"{peer_seconds:.1f}"],
        ],
        "Our time is the whole command's, from gzipped files to ONNX, and our accuracy is ONNX Runtime's on "
        "that file. PyTorch's time is its median epoch times their number, on one core or all, whichever is "
        "faster, with fused Adam at the paper's steady rate. Its imports and loading are not counted.",
    )
    yield table(
        "Against the targets",
        FIGURE_COLUMNS,
        [
            ["Lowest accuracy with the defaults", *at_least(min(accuracies), 0.975, "{:.2%}")],
            ["Our lead in time at equal epochs", *untargeted(f"{peer_seconds / long_seconds:.1f}x")],
        ],
    )


if __name__ == "__main__":
    train_in_pytorch(Path(sys.argv[1]), Path(sys.argv[2]), float(sys.argv[3]))
