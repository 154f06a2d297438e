"""The explain command: what it writes, and for which class."""

import os
import pty
import re
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import pytest
from model_support import MODELS, colour_model, explain, linear_model, save_model, saved
from onnx.helper import make_node
from support import COMMAND, contents, draw, failure, fieldmark, read_csv, write_csv

RANDOM = np.random.default_rng(0)
INPUTS = RANDOM.normal(size=(7, 6)).astype(np.float32)
WEIGHTS = RANDOM.normal(size=(3, 6))
IMAGES = np.load(MODELS / "images.npy").reshape(-1, 3, 16, 16)


@pytest.fixture
def inputs(tmp_path: Path) -> Path:
    return saved(tmp_path / "inputs.npy", INPUTS)


@pytest.fixture
def linear(tmp_path: Path) -> Path:
    return linear_model(tmp_path / "linear.onnx", [6], WEIGHTS)


@pytest.fixture
def maps(tmp_path: Path) -> Path:
    return tmp_path / "maps.npy"


def logits_of(model: Path, images: Any) -> Any:
    session = onnxruntime.InferenceSession(model)
    return np.concatenate([session.run(None, {"images": image[None]})[0] for image in images])


@pytest.mark.parametrize("explainer", ["deepshap", "loo", "lime", "gradient"])
def test_a_linear_model_is_explained_by_its_weights(inputs: Path, linear: Path, maps: Path, explainer: str):
    weights = WEIGHTS[(INPUTS @ WEIGHTS.T).argmax(1)]
    expected = weights if explainer == "gradient" else weights * (INPUTS - INPUTS.mean(0))
    found = explain(inputs, linear, maps, "--explainer", explainer, "--samples", 2000)
    np.testing.assert_allclose(found, expected, atol=0.05 if explainer == "lime" else 1e-5)


def test_labels_or_a_target_choose_the_logit(inputs: Path, linear: Path, maps: Path, tmp_path: Path):
    labels = np.arange(7) % 3
    references = saved(tmp_path / "zeros.npy", np.zeros((1, 6)))
    options = ("--labels", saved(tmp_path / "labels.npy", labels), "--references", references)
    np.testing.assert_allclose(explain(inputs, linear, maps, *options), WEIGHTS[labels] * INPUTS, atol=1e-5)
    assert [row["explained"] for row in read_csv(tmp_path / "maps.rows.csv")] == list(map(str, labels))
    found = explain(inputs, linear, maps, *options, "--target", 2)
    np.testing.assert_allclose(found, WEIGHTS[2] * INPUTS, atol=1e-5)
    assert "0, 1, 2" in failure("explain", inputs, "--model", linear, "-o", maps, "--target", 3, status=2)


@pytest.mark.parametrize(("name", "layer", "channels"), [("residual", "layer2", 6), ("vit", "blocks.1", 12)])
def test_maps_add_up_to_onnx_runtimes_logits(
    maps: Path, tmp_path: Path, name: str, layer: str, channels: int
):
    model = MODELS / f"{name}.onnx"
    logits = logits_of(model, IMAGES)
    expected = (logits[:2] - logits[2:].mean(0))[np.arange(2), logits[:2].argmax(1)]
    data = saved(tmp_path / "data.npy", IMAGES[:2])
    references = ("--references", saved(tmp_path / "references.npy", IMAGES[2:]))

    done = fieldmark("explain", data, "--model", model, "-o", maps, *references)
    assert np.load(maps).shape == (2, 3, 16, 16)
    np.testing.assert_allclose(np.load(maps).sum((1, 2, 3)), expected, atol=1e-4)
    assert float(re.findall(r"Completeness error: (\S+)", done.stdout)[0]) < 1e-3
    assert re.search(r"Seconds: [\d.]+ for set-up, [\d.]+ for explaining", done.stdout)

    relevance = explain(data, model, maps, *references, "--layer", layer)
    assert relevance.shape == (2, channels)
    np.testing.assert_allclose(relevance.sum(1), expected, atol=1e-4)


def test_a_plain_digit_network_is_complete_before_its_log_softmax(maps: Path, tmp_path: Path):
    nodes = [
        make_node("Conv", ["input", "filters"], ["a"]),
        make_node("MaxPool", ["a"], ["b"], kernel_shape=[2, 2], strides=[2, 2]),
        make_node("Relu", ["b"], ["c"]),
        make_node("Flatten", ["c"], ["d"]),
        make_node("MatMul", ["d", "weights"], ["scores"]),
        make_node("LogSoftmax", ["scores"], ["logits"]),
    ]
    filters, weights = RANDOM.normal(size=(4, 1, 3, 3)), RANDOM.normal(size=(36, 10))
    model = save_model(tmp_path / "m.onnx", [1, 8, 8], nodes, filters=filters, weights=weights)
    digits = np.maximum(RANDOM.normal(size=(9, 1, 8, 8)), 0)
    windows = np.lib.stride_tricks.sliding_window_view(digits[:, 0], (3, 3), (1, 2))
    pooled = np.einsum("nyxij,cij->ncyx", windows, filters[:, 0]).reshape(9, 4, 3, 2, 3, 2).max((3, 5))
    scores = (np.maximum(pooled, 0).reshape(9, 36) @ weights)[:, 3]
    found = explain(saved(tmp_path / "digits.npy", digits), model, maps, "--target", 3)
    np.testing.assert_allclose(found.sum((1, 2, 3)), scores - scores.mean(), atol=1e-3)


def test_many_references_are_sampled(inputs: Path, linear: Path, maps: Path, tmp_path: Path):
    references = saved(tmp_path / "references.npy", RANDOM.normal(size=(3000, 6)))
    done = fieldmark("explain", inputs, "--model", linear, "-o", maps, "--references", references)
    assert "A sample of the 3000 references" in done.stderr
    assert "references: 1000" in done.stdout


def test_a_terminal_shows_the_layout_and_the_accuracy_once_and_first(data: Path, maps: Path, tmp_path: Path):
    weights = np.broadcast_to(np.eye(3)[:, None, None], (3, 8, 8, 3))
    model = linear_model(tmp_path / "m.onnx", [8, 8, 3], weights)
    screen, terminal = pty.openpty()
    arguments = [COMMAND, "explain", data, "--model", model, "-o", maps, "--quiet"]
    subprocess.run(arguments, stdout=terminal, stderr=terminal, check=True)
    os.close(terminal)
    with os.fdopen(screen, "rb", buffering=0) as stream:
        shown = b""
        while b"Attributions" not in shown:
            shown += stream.read(4096)
    assert re.search(rb"channels last.*Accuracy: 100.0%.*Explainer", shown, re.S)
    assert shown.count(b"Accuracy") == 1


def test_threads_change_nothing(data: Path, maps: Path):
    options = (data, MODELS / "residual.onnx", maps, "--ignore-accuracy", "--reference-count", 4)
    np.testing.assert_array_equal(explain(*options, "--threads", 1), explain(*options, "--threads", 3))


def test_rows_name_the_images_that_could_be_read(data: Path, maps: Path, tmp_path: Path):
    (data / "a/1.png").write_bytes(b"not an image")
    done = fieldmark("explain", data, "--model", colour_model(tmp_path / "m.onnx", [0, 1, 2]), "-o", maps)
    assert done.stdout.startswith("Accuracy: 100.0% on 47 images")
    assert "Skipped a/1.png" in done.stderr
    rows = read_csv(tmp_path / "maps.rows.csv")
    assert [row["row"] for row in rows[:2]] == ["0", "2"]
    assert all((tmp_path / row["path"]).exists() and row["explained"] == row["label"] for row in rows)
    used = np.abs(np.load(maps)).sum((2, 3)) > 0
    np.testing.assert_array_equal(used, np.eye(3)[["abc".index(row["label"]) for row in rows]])


def test_unlabelled_images_get_their_predicted_class(data: Path, maps: Path, tmp_path: Path):
    model = colour_model(tmp_path / "m.onnx", [0, 1, 2])
    table = write_csv(data / "list.csv", [{"path": f"b/{index}.png"} for index in range(3)])
    for source, count in [(data / "b", 16), (data / "b/0.png", 1), (table, 3)]:
        assert len(explain(source, model, maps, "--references", data)) == count
        assert {row["explained"] for row in read_csv(tmp_path / "maps.rows.csv")} == {"1"}
    assert "--references" in failure("explain", data / "b/0.png", "--model", model, "-o", maps, status=2)


def test_hog_has_a_unit_vector_for_each_map(maps: Path, tmp_path: Path):
    for index in range(3):
        draw(tmp_path / f"loose/{index}.png", (90, 90, 90), index)
    found = explain(tmp_path / "loose", MODELS / "residual.onnx", maps, "--hog")
    np.testing.assert_allclose(np.linalg.norm(found, axis=1), [1, 1, 1], rtol=1e-5)


def test_an_operator_without_a_rule_is_named_and_left_to_black_boxes(
    inputs: Path, maps: Path, tmp_path: Path
):
    model = linear_model(tmp_path / "odd.onnx", [6], WEIGHTS, first="Atan")
    message = failure("explain", inputs, "--model", model, "-o", maps)
    assert all(word in message for word in ["Atan", "lime", "loo"])
    assert not maps.exists()
    bent = np.arctan(INPUTS)
    expected = WEIGHTS[(bent @ WEIGHTS.T).argmax(1)] * (bent - np.arctan(INPUTS.mean(0)))
    np.testing.assert_allclose(explain(inputs, model, maps, "--explainer", "loo"), expected, atol=1e-5)


def test_inputs_of_another_shape_are_refused(maps: Path, tmp_path: Path):
    last = saved(tmp_path / "last.npy", IMAGES.transpose(0, 2, 3, 1))
    message = failure("explain", last, "--model", MODELS / "residual.onnx", "-o", maps)
    assert "(5, 16, 16, 3), but the model takes (N, 3, 16, 16)" in message
    assert explain(last, MODELS / "residual-last.onnx", maps).shape == (5, 16, 16, 3)


def test_wrong_usage_changes_no_file(inputs: Path, linear: Path, maps: Path, tmp_path: Path):
    references = saved(tmp_path / "references.npy", INPUTS)
    before = contents(tmp_path)
    for options, words in [
        (("-o", inputs), "would be replaced"),
        (("-o", references, "--references", references), "would be replaced"),
        (("-o", tmp_path / "maps.csv"), "must end in .npy"),
        (("-o", maps, "--layer", "fc"), "no layer called fc"),
        (("-o", maps, "--layer", "flat", "--explainer", "lime"), "cannot go with --layer"),
        (("-o", maps, "--preprocess", "imagenet"), "do not apply"),
        (("-o", maps, "--reference-count", -1), "must be from 1"),
        (("-o", maps, "--hog"), "not laid out as an image"),
    ]:
        assert words in failure("explain", inputs, "--model", linear, *options, status=2)
    assert "--model is needed" in failure("explain", inputs, "-o", maps, status=2)
    assert contents(tmp_path) == before
