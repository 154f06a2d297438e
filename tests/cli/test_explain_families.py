"""`explain` on tiny exports of each family of networks, against ONNX Runtime, torch and shap."""

from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from support import FIXTURES, fieldmark

MODELS = FIXTURES / "explain"
FAMILIES = ["mlp", "resnet", "mobilenet", "efficientnet", "convnext", "vit", "timm-vit", "neighbours"]
IMAGES = np.load(MODELS / "images.npy").reshape(-1, 3, 32, 32)
INPUTS, REFERENCES = IMAGES[:2], IMAGES[2:]


def explain(folder: Path, model: str, *options: object) -> np.ndarray:
    np.save(folder / "inputs.npy", INPUTS)
    np.save(folder / "references.npy", REFERENCES)
    file = MODELS / f"{model}.onnx"
    fieldmark("explain", "inputs.npy", "--model", file, "--target", 1, "-o", "maps.npy", *options, cwd=folder)
    return np.load(folder / "maps.npy")


def deepshap(folder: Path, model: str, *options: object) -> np.ndarray:
    return explain(folder, model, "--references", "references.npy", *options)


def logit_changes(model: str) -> np.ndarray:
    session = onnxruntime.InferenceSession(MODELS / f"{model}.onnx")
    logits = np.array([session.run(None, {"image": image[None]})[0][0, 1] for image in IMAGES])
    return logits[: len(INPUTS)] - logits[len(INPUTS) :].mean()


@pytest.mark.parametrize("exporter", ["", "-legacy"])
@pytest.mark.parametrize("family", FAMILIES)
def test_maps_are_complete(tmp_path: Path, family: str, exporter: str):
    maps = deepshap(tmp_path, family + exporter)
    assert maps.shape == INPUTS.shape
    assert maps.sum((1, 2, 3)) == pytest.approx(logit_changes(family + exporter), rel=1e-3, abs=1e-5)


@pytest.mark.parametrize(
    ("model", "layer", "channels"),
    [
        ("resnet-legacy", "layer3", 6),
        ("efficientnet", "features.1", 8),
        ("convnext", "features.2", 8),
        ("timm-vit", "blocks.0", 12),
    ],
)
def test_channels_of_a_layer_are_complete(tmp_path: Path, model: str, layer: str, channels: int):
    relevance = deepshap(tmp_path, model, "--layer", layer)
    assert relevance.shape == (len(INPUTS), channels)
    assert relevance.sum(1) == pytest.approx(logit_changes(model), rel=1e-3, abs=1e-5)


def test_the_mlps_maps_are_shaps(tmp_path: Path):
    maps = deepshap(tmp_path, "mlp").reshape(len(INPUTS), -1)
    np.testing.assert_allclose(maps, np.load(MODELS / "mlp-shap.npy"), atol=1e-6)


def test_gradients_are_torchs(tmp_path: Path):
    maps = explain(tmp_path, "vit", "--explainer", "gradient").reshape(len(INPUTS), -1)
    np.testing.assert_allclose(maps[:1], np.load(MODELS / "vit-gradient.npy"), atol=1e-5)
