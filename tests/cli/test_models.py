"""The user's model on the user's data: preprocessing, labels, mistakes in either, and heat maps."""

import base64
import json
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import pytest
from model_support import MODELS, colour_model, explain, linear_model, saved
from PIL import Image
from support import draw, draw_classes, failure, fieldmark, read_csv, result_of, write_csv


def seen_by_model(image: Path, shape: list[int], folder: Path, *options: object) -> Any:
    """With weights of 1 and a reference of 0, the attribution is the input itself."""
    model = linear_model(folder / "sum.onnx", shape, np.ones((2, *shape)))
    zeros = saved(folder / "zeros.npy", np.zeros((1, *shape)))
    return explain(image, model, folder / "seen.npy", "--references", zeros, *options)[0]


def test_preprocessing_is_that_of_pillow(tmp_path: Path):
    noise = np.random.default_rng(0).integers(0, 256, (9, 12, 3), np.uint8)
    photo = Image.fromarray(noise).resize((120, 90), Image.Resampling.BICUBIC)
    file = tmp_path / "photo.png"
    photo.save(file)

    cropped = np.array(photo.resize((106, 80), Image.Resampling.BILINEAR).crop((18, 5, 88, 75))) / 255
    expected = (cropped - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    np.testing.assert_allclose(
        seen_by_model(file, [3, 70, 70], tmp_path), expected.transpose(2, 0, 1), atol=0.04
    )

    stretched = np.array(photo.resize((70, 66), Image.Resampling.BICUBIC))[..., ::-1]
    options = [
        "--stretch",
        "--interpolation",
        "bicubic",
        "--bgr",
        "--pixel-max",
        255,
        "--mean",
        "1,2,3",
        "--std",
        2,
    ]
    np.testing.assert_allclose(
        seen_by_model(file, [66, 70, 3], tmp_path, *options), (stretched - [1, 2, 3]) / 2, atol=1
    )

    grey = np.array(photo.convert("L").resize((12, 12), Image.Resampling.BILINEAR)) / 255
    np.testing.assert_allclose(seen_by_model(file, [144], tmp_path), grey.ravel(), atol=0.01)


def test_wrong_preprocessing_stops_the_job_with_the_fix(tmp_path: Path):
    for index in range(40):
        draw(
            tmp_path / f"data/{'dark' if index % 2 else 'light'}/{index}.png",
            [60 if index % 2 else 190] * 3,
            index,
        )
    # The threshold lies at the middle grey only where white is 255.
    model = linear_model(tmp_path / "m.onnx", [1, 8, 8], np.outer([-1, 1], np.ones(64)) / 64, [125, -125])
    arguments = ("explain", tmp_path / "data", "--model", model, "-o", tmp_path / "maps.npy")
    message = failure(*arguments)
    assert "right on 50.0% of 40 images" in message
    assert "with --preprocess raw alone it is right on 100.0%" in message
    assert fieldmark(*arguments, "--preprocess", "raw").stdout.startswith("Accuracy: 100.0%")
    assert fieldmark(*arguments, "--ignore-accuracy").stdout.startswith("Accuracy: 50.0%")


@pytest.mark.parametrize(
    ("names", "channels", "words", "fix"),
    [
        ("abc", [1, 2, 0], "permuted", "b,c,a"),
        (["c10", "c2", "c3"], [1, 2, 0], "permuted", "natural"),
        (["1", "10", "2"], [0, 1, 2], "permuted", "sorted"),
        ("abc", [-1, 0, 1, 2], "shifted", ",a,b,c"),
    ],
)
def test_permuted_or_shifted_labels_stop_the_job(
    tmp_path: Path, names: Any, channels: Any, words: str, fix: str
):
    data = draw_classes(tmp_path / "data", names)
    arguments = (
        "explain",
        data,
        "--model",
        colour_model(tmp_path / "m.onnx", channels),
        "-o",
        tmp_path / "m.npy",
    )
    message = failure(*arguments).replace("'", "")
    assert f"look {words}" in message
    assert f"--class-order {fix} it is right on 100.0%" in message
    assert fieldmark(*arguments, "--class-order", fix).stdout.startswith("Accuracy: 100.0%")


def test_a_notebook_folder_is_no_class_but_may_have_shifted_the_model(data: Path, tmp_path: Path):
    draw(data / ".ipynb_checkpoints/0.png", (0, 0, 0), 0)
    arguments = ("explain", data, "-o", tmp_path / "m.npy", "--model")
    done = fieldmark(*arguments, colour_model(tmp_path / "m.onnx", [0, 1, 2]))
    assert done.stdout.startswith("Accuracy: 100.0% on 48 images")
    assert "--class-order ',a,b,c'" in failure(*arguments, colour_model(tmp_path / "m.onnx", [-1, 0, 1, 2]))


def test_a_model_that_guesses_stops_the_job(data: Path, tmp_path: Path):
    model = colour_model(tmp_path / "m.onnx", [-1, -1, -1])
    assert "little better than guessing" in failure(
        "explain", data, "--model", model, "-o", tmp_path / "m.npy"
    )


def test_a_backbone_gets_a_head_or_explains_its_own_classes(data: Path, out: Path, tmp_path: Path):
    model = colour_model(tmp_path / "m.onnx", [-1] * 100 + [0, 1, 2])
    done = fieldmark("subclasses", data, "--model", model, "-o", out)
    assert "serves as a backbone" in done.stderr
    summary = result_of(out)["subclasses"]["model"]
    assert (summary["name"], summary["accuracy"], summary["images"]) == ("m.onnx", 1, 12)

    arguments = ("explain", data, "--model", model, "-o", tmp_path / "m.npy")
    assert "predictions stand in" in fieldmark(*arguments).stderr
    assert read_csv(tmp_path / "m.rows.csv")[0]["explained"] == "output 100"
    (tmp_path / "names.txt").write_text("".join(f"n{n} thing\n" for n in range(100)) + "x a\ny b\nz c\n")
    assert fieldmark(*arguments, "--class-order", tmp_path / "names.txt").stdout.startswith(
        "Accuracy: 100.0%"
    )


def table_of(file: Path, columns: list[int]) -> Path:
    names = ["ant", "bee", "cow"]
    rows = enumerate(np.load(MODELS / "rows.npy"))
    return write_csv(
        file, [{"label": names[n % 3]} | {f"x{k}": str(row[k]) for k in columns} for n, row in rows]
    )


def test_scikit_learn_models_take_table_columns(tmp_path: Path):
    table = table_of(tmp_path / "table.csv", [0, 1, 2, 3, 4])
    output = ("-o", tmp_path / "m.npy", "--feature-columns")
    for name in ["mlp-zipmap", "mlp-scaled", "logistic"]:
        accuracy = (np.load(MODELS / f"{name}-probabilities.npy").argmax(1) == np.arange(60) % 3).mean()
        done = fieldmark("explain", table, "--model", MODELS / f"{name}.onnx", *output, "all")
        assert done.stdout.startswith(f"Accuracy: {accuracy:.1%} on 60 rows")
    message = failure("explain", table, "--model", MODELS / "logistic.onnx", *output, "x0:x3")
    assert "takes 5 values, but each row of the data has 4" in message


def test_a_model_from_train_needs_no_options(data: Path, tmp_path: Path):
    model, maps = tmp_path / "m.onnx", tmp_path / "m.npy"
    fieldmark("train", data, "--side", 8, "-o", model)
    assert explain(data, model, maps).shape == (48, 3, 8, 8)
    assert explain(data, model, maps, "--layer", "hidden3").shape == (48, 64)

    table = table_of(tmp_path / "table.csv", [0, 1, 2, 3, 4])
    fieldmark("train", table, "--feature-columns", "all", "-o", model)
    shuffled = table_of(tmp_path / "shuffled.csv", [3, 1, 4, 0, 2])
    np.testing.assert_array_equal(explain(table, model, maps), explain(shuffled, model, maps))


def test_a_damaged_account_of_a_models_inputs_is_named(data: Path, tmp_path: Path):
    file = colour_model(tmp_path / "m.onnx", [0, 1, 2])
    model = onnx.load(file)
    account = {"kind": "embedding", "shape": [8], "encoder": "a name that is not short", "digest": 5}
    model.metadata_props.add(key="fieldmark.input", value=json.dumps(account))
    onnx.save(model, file)
    assert "the model's fieldmark.input" in failure(
        "explain", data, "--model", file, "-o", tmp_path / "m.npy"
    )


@pytest.mark.parametrize(("orientation", "turns"), [(1, 0), (3, 2), (6, 3), (8, 1)])
def test_heat_maps_lie_on_the_upright_uncropped_image(
    tmp_path: Path, out: Path, orientation: int, turns: int
):
    """The classes differ in a patch that fills the first corner of the model's crop, and nowhere else."""
    exif = Image.Exif()
    exif[0x0112] = orientation
    for index in range(24):
        pixels = np.random.default_rng(index).integers(100, 150, (80, 160, 3), np.uint8)
        pixels[:20, 40:60] = 255 * (index % 2)
        file = tmp_path / f"data/{'ab'[index % 2]}/{index}.png"
        file.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(file, exif=exif)
    weights = np.zeros((2, 1, 40, 40))
    weights[1, 0, :10, :10] = 1
    model = linear_model(tmp_path / "m.onnx", [1, 40, 40], weights - weights[::-1], [50, -50])
    fieldmark("subclasses", tmp_path / "data", "--model", model, "-o", out, "--crop", 1, "--ignore-exif")

    maps = result_of(out)["subclasses"]["heat_maps"]
    assert (maps["width"], maps["height"]) == (20, 20)
    expected = np.zeros((20, 20), bool)
    expected[:5, 5:8] = True
    expected = np.rot90(expected, turns)
    assert maps["images"]
    for text in maps["images"].values():
        np.testing.assert_array_equal(
            np.frombuffer(base64.b64decode(text), np.int8).reshape(20, 20) > 5, expected
        )
