"""DeepSHAP on six families of networks as exported, and its speed against shap and Captum."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from bench.command import Bench, Cost
from bench.peer_explainers import PEERS, TARGET, by_shap, folded_resnet, one_logit, time_peer
from bench.peer_networks import Network, export, families
from bench.peer_restatement import restated_map
from bench.table import FIGURE_COLUMNS, at_least, met, table, under

THREADS = len(os.sched_getaffinity(0))
CHECKED_REFERENCES = 4
REPEATS = 3


class Race(NamedTuple):
    title: str
    network: Network
    peer_model: Any
    images: int
    references: int
    target: int
    layer: str | None = None
    peer_layer: int | None = None


def explain(bench: Bench, model: Path, inputs: Any, references: Any, *options: object) -> tuple[Any, Cost]:
    files = [bench.work / f"{name}.npy" for name in ("inputs", "references", "maps")]
    np.save(files[0], inputs.numpy())
    np.save(files[1], references.numpy())
    cost = bench.call(
        "explain", files[0], "--model", model, "--references", files[1], "-o", files[2], *options
    )
    return np.load(files[2]), cost


def distance(found: Any, wanted: Any) -> float:
    return float(np.linalg.norm(found - np.asarray(wanted)) / np.linalg.norm(wanted))


def check_family(bench: Bench, network: Network) -> list[object]:
    """The logits and the restated map are torch's, so nothing here rests on the command's own check."""
    inputs, references = network.inputs[:2], network.inputs[-CHECKED_REFERENCES:]
    with torch.no_grad():
        logits = network.model(inputs)
        changes = (logits - network.model(references).mean(0)).gather(1, logits.argmax(1, True))[:, 0].numpy()
    restated = restated_map(network.model, inputs[0], references, int(logits[0].argmax()))
    errors, distances = [], []
    for dynamo in (True, False):
        maps, _ = explain(bench, export(network, bench.work, dynamo), inputs, references)
        sums = maps.reshape(len(maps), -1).sum(1, dtype=np.float64)
        errors.append(float(np.abs(sums / changes - 1).max()))
        distances.append(distance(maps[0], restated))
    return [
        network.name,
        *(f"{error:.0e}" for error in errors),
        met(max(errors) < 1e-3),
        f"{max(distances):.0e}",
    ]


def run_race(bench: Bench, race: Race, model: Path) -> list[object]:
    inputs, references = race.network.inputs[: race.images], race.network.inputs[-race.references :]
    options = ["--target", TARGET, *(["--layer", race.layer] if race.layer else [])]
    few = min(2 * THREADS, race.images // 2)
    start, whole = (
        min(explain(bench, model, part, references, *options)[1].seconds for _ in range(REPEATS))
        for part in (inputs[:few], inputs)
    )
    ours = (whole - start) / (len(inputs) - few)
    theirs = [time_peer(name, race.peer_model, inputs, references, race.peer_layer) for name in PEERS]
    times = [f"{1000 * seconds:.{3 if seconds < 0.01 else 0}f}" for seconds in (ours, *theirs)]
    lead = at_least(min(theirs) / ours, race.target, "{:.1f}x")
    return [race.title, race.references, *times, *lead, f"{start:.1f}"]


def race_table(bench: Bench, mlp: Network, resnet: Network, files: list[Path]) -> str:
    folded = folded_resnet(resnet.model)
    races = [
        Race("MLP", mlp, mlp.model, 10_000, 100, 20),
        Race("ResNet-18, input", resnet, folded, 24, 8, 4),
        Race("ResNet-18, layer3", resnet, folded, 100, 8, 8, "layer3", 5),
    ]
    return table(
        f"Milliseconds per image, on {THREADS} threads",
        ["Case", "References", "**fieldmark**", *PEERS, "Lead", "Target", "Met", "Start-up, s"],
        [run_race(bench, race, files[race.network is resnet]) for race in races],
        f"Ours is what each further image adds to the whole command (the fastest of {REPEATS} runs), with "
        "reading, predicting, checking and writing; start-up is the command on a few images. The peers' is "
        "their fastest call for one logit, at the best batch size or memory layout, with batch norms folded.",
    )


def other_figures(bench: Bench, mlp: Network, resnet: Network, files: list[Path]) -> str:
    digits, references = mlp.inputs[:600], mlp.inputs[-100:]
    maps, _ = explain(bench, files[0], digits, references, "--target", TARGET)
    by_peer = by_shap(one_logit(mlp.model), references, None)(digits[:100])
    alone, _ = explain(bench, files[0], digits[-1:], references, "--target", TARGET, "--threads", 1)
    photos, cost = explain(bench, files[1], resnet.inputs[:2], resnet.inputs[-100:])
    photo, _ = explain(bench, files[1], resnet.inputs[1:2], resnet.inputs[-100:], "--threads", 1)
    changed = int((alone[0] != maps[-1]).sum() + (photo[0] != photos[1]).sum())
    return table(
        "Against the other targets",
        FIGURE_COLUMNS,
        [
            [
                "MLP: worst distance from shap's map",
                *under(max(map(distance, maps, by_peer)), 1e-4, "{:.0e}"),
            ],
            [
                "Values that change when an image is explained alone, on one thread",
                changed,
                0,
                met(changed == 0),
            ],
            ["ResNet-18 input, 100 references: peak GB", *under(cost.peak_bytes / 1e9, 2, "{:.2f}")],
        ],
    )


def tables(bench: Bench) -> Iterator[str]:
    torch.set_num_threads(THREADS)
    networks = families(bench.data)
    yield table(
        "Completeness and correctness",
        ["Model", "Error, default exporter", "Error, older exporter", "Under 1e-3", "Distance from float64"],
        [check_family(bench, network) for network in networks],
        f"The worse of two images, with {CHECKED_REFERENCES} references. The error is relative to the change "
        "in torch's logit, with no floor. The distance is from the same rules restated in float64 torch, "
        "over the map's norm. The MLP, ResNet and ViT are trained; the others have random weights.",
    )
    mlp, resnet = networks[:2]
    files = [export(network, bench.work, dynamo=True) for network in (mlp, resnet)]
    yield race_table(bench, mlp, resnet, files)
    yield other_figures(bench, mlp, resnet, files)
