"""The bridging study beyond MNIST: CIFAR-10 through a pretrained ResNet-18, and numeric tables."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import timm
import torch
from sklearn.datasets import load_digits, load_wine

from bench.bridge import study_table
from bench.cifar import unpack
from bench.command import Bench, write_rows

SIDE = 128


def backbone(bench: Bench) -> Path:
    file = bench.work / "resnet18.onnx"
    model = timm.create_model("resnet18.a1_in1k", pretrained=True).eval()
    torch.onnx.export(model, (torch.zeros(1, 3, SIDE, SIDE),), file, verbose=False)
    return file


def table_study(bench: Bench, name: str, source: Any) -> str:
    rows = ([label, *values] for label, values in zip(source.target, source.data, strict=True))
    file = write_rows(bench.work / f"{name}.csv", ["label", *source.feature_names], rows)
    part = bench.run(name, "bridge", file, "--feature-columns", "all").result["bridge"]
    return study_table("UCI {}: {} rows of {} columns".format(name, *source.data.shape), part)


def tables(bench: Bench) -> Iterator[str]:
    yield table_study(bench, "wine", load_wine())
    yield table_study(bench, "optical digits", load_digits())
    options = ("--model", backbone(bench), "--preprocess", "imagenet", "--stretch")
    part = bench.run("cifar", "bridge", unpack(bench), *options).result["bridge"]
    yield study_table(f"CIFAR-10's 10,000 test images, through ResNet-18 at {SIDE} pixels", part)
