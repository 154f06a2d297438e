"""`explain` on arrays, frames and images, with ONNX files and with functions whose attributions are known."""

import base64
import io
import re
import subprocess
import sys
import threading
import time

import model_support
import numpy as np
import pandas as pd
import pytest
from model_support import colour_model, linear_model, saved
from PIL import Image
from sklearn.ensemble import RandomForestClassifier
from support import read_csv

import fieldmark

RANDOM = np.random.default_rng(0)
ROWS = RANDOM.normal(size=(40, 6)).astype(np.float32)
WEIGHTS = RANDOM.normal(size=(3, 6))
PREDICTED = (ROWS @ WEIGHTS.T).argmax(1)


def linear(batch):
    return batch @ WEIGHTS.T


def patched_images(count=6):
    """Grey grain, and in every other image a white square."""
    images = np.random.default_rng(1).integers(60, 70, (count, 32, 32, 3), np.uint8)
    images[1::2, 8:16, 16:24] = 255
    return images


def share_in_square(maps):
    return np.abs(maps[:, 8:16, 16:24]).sum() / np.abs(maps).sum()


@pytest.mark.parametrize("options", [{}, {"explainer": "loo"}])
def test_a_linear_function_is_explained_by_its_weights(options):
    found = fieldmark.explain(ROWS, linear, **options)
    np.testing.assert_allclose(found.attributions, WEIGHTS[PREDICTED] * (ROWS - ROWS.mean(0)), atol=2e-3)
    assert found.explainer == options.get("explainer", "lime")
    assert (found.accuracy, found.completeness_error, found.reference_count) == (None, None, 40)
    assert found.rows["explained"].tolist() == list(map(str, PREDICTED))


def test_a_lone_score_is_explained_whatever_its_sign_and_the_labels():
    found = fieldmark.explain(
        ROWS, lambda batch: batch @ WEIGHTS[0], labels=PREDICTED, references=np.zeros(6)
    )
    np.testing.assert_allclose(found.attributions, WEIGHTS[0] * ROWS, atol=2e-3)
    assert found.accuracy is None


def test_arrays_give_what_the_command_writes(tmp_path):
    model = linear_model(tmp_path / "m.onnx", [6], WEIGHTS)
    labels = np.where(np.arange(40) < 4, (PREDICTED + 1) % 3, PREDICTED)
    files = saved(tmp_path / "rows.npy", ROWS), saved(tmp_path / "labels.npy", labels)
    options = ("--labels", files[1], "--references", saved(tmp_path / "references.npy", ROWS[:5]))
    written = model_support.explain(files[0], model, tmp_path / "command.npy", *options)

    found = fieldmark.explain(ROWS, model, labels=labels, references=ROWS[:5])
    np.testing.assert_array_equal(found.attributions, written)
    assert (found.explainer, found.accuracy) == ("deepshap", 0.9)
    assert found.completeness_error < 1e-4
    assert found.rows["row"].tolist() == list(range(40))

    output = tmp_path / "python.npy"
    found = fieldmark.explain(files[0], model, output, labels=files[1], references=ROWS[:5].astype(float))
    np.testing.assert_array_equal(found.attributions, written)
    assert output.read_bytes() == (tmp_path / "command.npy").read_bytes()
    assert read_csv(tmp_path / "python.rows.csv") == read_csv(tmp_path / "command.rows.csv")


def test_images_are_the_same_from_a_folder_a_frame_pillow_and_an_array(data, tmp_path):
    model = colour_model(tmp_path / "m.onnx", [0, 1, 2])
    files = sorted(data.glob("*/*.png"))
    labels = [file.parent.name for file in files]
    pictures = [Image.open(file) for file in files]
    wanted = fieldmark.explain(data, model, references=pictures[:3])
    assert (wanted.attributions.shape, wanted.accuracy) == ((48, 3, 8, 8), 1)
    for given in (pd.DataFrame({"path": files, "age": 1}), pictures, np.stack(pictures)):
        found = fieldmark.explain(given, model, labels=labels, references=np.stack(pictures[:3]))
        np.testing.assert_array_equal(found.attributions, wanted.attributions)


@pytest.mark.filterwarnings("error")
def test_a_forest_gets_its_own_columns_and_names_its_classes():
    frame = pd.DataFrame(RANDOM.normal(size=(120, 4)), columns=["a", "b", "<size>", "unused"])
    labels = np.where(frame["<size>"] > 0, "big", "small")
    forest = RandomForestClassifier(10, max_features=None, random_state=0)
    forest.fit(frame[["<size>", "b", "a"]], labels)
    found = fieldmark.explain(frame.assign(note="text", label=labels), forest.predict_proba, target="big")
    assert (found.columns, found.accuracy) == (["<size>", "b", "a"], 1)
    assert np.abs(found.attributions[:, 1:]).max() < 1e-3 < np.abs(found.attributions[:, 0]).mean()
    assert (found.attributions[:, 0] * np.where(labels == "big", 1, -1) >= 0).all()
    assert "<td>&lt;size&gt;</td>" in found._repr_html_()
    assert "<size>" not in found._repr_html_()


def test_a_series_of_references_is_matched_by_its_names():
    frame = pd.DataFrame(ROWS + np.arange(6), columns=list("uvwxyz"))
    found = fieldmark.explain(
        frame, lambda batch: batch.sum(1), references=frame.mean(), feature_columns="z,u"
    )
    np.testing.assert_allclose(found.attributions, (frame - frame.mean())[["z", "u"]], atol=2e-3)


def test_a_function_gets_the_numbers_of_a_frame():
    found = fieldmark.explain(pd.DataFrame(ROWS, columns=list("uvwxyz")).assign(note="text"), linear)
    assert found.columns == list("uvwxyz")
    np.testing.assert_allclose(found.attributions, WEIGHTS[PREDICTED] * (ROWS - ROWS.mean(0)), atol=2e-3)


@pytest.mark.parametrize("explainer", ["lime", "loo"])
def test_the_patch_that_decides_is_found_in_the_arrays_own_layout(explainer):
    def has_square(batch):
        brightness = batch[:, 8:16, 16:24].mean((1, 2, 3))
        return np.stack([160 - brightness, brightness - 160], 1)

    found = fieldmark.explain(patched_images(), has_square, labels=[0, 1] * 3, explainer=explainer)
    assert (found.attributions.shape, found.accuracy) == ((6, 32, 32, 3), 1)
    assert share_in_square(found.attributions[1::2]) > 0.95

    shown = re.findall(r"base64,([^\"]+)", found._repr_html_())
    red, _, blue = np.array(Image.open(io.BytesIO(base64.b64decode(shown[1]))), int).transpose(2, 0, 1)
    assert len(shown) == 6
    assert share_in_square((red - blue)[None]) > 0.95


def test_a_function_gets_images_as_they_are_prepared():
    def brightness(batch):
        assert (batch.shape[1:], batch.dtype) == ((3, 32, 32), np.float32)
        assert batch.max() <= 1
        return batch[:, :, 8:16, 16:24].mean((1, 2, 3))

    pictures = list(map(Image.fromarray, patched_images()))
    found = fieldmark.explain(pictures, brightness, input_size=32, preprocess="unit")
    assert share_in_square(found.attributions[1::2].sum(1)) > 0.95


def test_the_function_is_called_in_large_batches_one_at_a_time_and_may_change_them():
    turn, sizes = threading.Lock(), []

    def spoiler(batch):
        assert turn.acquire(blocking=False)
        time.sleep(0.002)
        sizes.append(len(batch))
        scores = linear(batch)
        batch[:] = 0
        turn.release()
        return scores

    rows = np.tile(ROWS, (10, 1))
    found = fieldmark.explain(rows, spoiler, threads=2)
    assert len(sizes) <= 13
    assert sum(sizes) > 400 * 200
    np.testing.assert_array_equal(rows[:40], ROWS)
    np.testing.assert_array_equal(found.attributions, fieldmark.explain(rows, linear, threads=1).attributions)


def test_its_exception_arrives_as_itself_and_ends_the_calls(tmp_path):
    failure, calls = KeyError("mine"), []

    def failing(batch):
        calls.append(len(batch))
        if len(calls) >= 5:
            raise failure
        return linear(batch)

    with pytest.raises(KeyError) as caught:
        fieldmark.explain(np.tile(ROWS, (10, 1)), failing, tmp_path / "maps.npy")
    assert caught.value is failure
    assert (len(calls), list(tmp_path.iterdir())) == (5, [])


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda batch: linear(batch).argmax(1), "gives classes, not scores"),
        (lambda batch: None, "but gave None"),
        (lambda batch: linear(batch)[..., None], r"of the shape \(2, 3, 1\)"),
        (lambda batch: linear(batch).T, "3 x 2 scores for 2 inputs"),
        (lambda batch: batch[:, : len(batch)], "2 scores for each input, and then 6"),
        (lambda batch: np.where(batch == ROWS[7], np.nan, batch), "row 7 are not finite"),
        (lambda batch: np.where(np.isin(batch, ROWS), batch, np.inf), "with some parts hidden"),
    ],
)
def test_what_it_returns_is_checked(function, words):
    with pytest.raises(fieldmark.Error, match=words):
        fieldmark.explain(ROWS, function)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"explainer": "deepshap"}, "a function has none: use lime or loo"),
        ({"explainer": "gradient"}, "a function has none: use lime or loo"),
        ({"head": "fit"}, "a function has none"),
        ({"layer": "fc"}, "sees only the model's input"),
        ({"labels": [0, 1]}, "one label for each of the 40"),
        ({"labels": (PREDICTED + 1) % 3}, "look permuted"),
        ({"references": ROWS[:, :5]}, r"\(40, 5\), but the model takes \(N, 6\)"),
        ({"references": ROWS * np.inf}, "array of references"),
        ({"preprocess": "unit"}, "do not apply"),
    ],
)
def test_mistakes_are_named(options, words):
    with pytest.raises(fieldmark.Error, match=words):
        fieldmark.explain(ROWS, linear, **options)


def test_a_slow_job_shows_the_time_left(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    def slow(batch):
        time.sleep(0 if " left" in screen.getvalue() else 0.1)
        return linear(batch)

    monkeypatch.setattr(sys, "stderr", screen := Terminal())
    fieldmark.explain(ROWS, slow, samples=8000, threads=1)
    assert re.search(r"Explaining \[.* left", screen.getvalue())


def test_a_float32_array_is_copied_neither_in_nor_out(tmp_path):
    model = linear_model(tmp_path / "m.onnx", [2500], np.ones((2, 2500)))
    script = f"""
import resource, numpy, fieldmark
rows = numpy.ones((20_000, 2500), numpy.float32)
fieldmark.explain(rows[:2000], {str(model)!r}, explainer="gradient", threads=2)
before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
fieldmark.explain(rows, {str(model)!r}, explainer="gradient", threads=2).attributions.sum()
print(1024 * (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / rows.nbytes)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert float(done.stdout) < 1.4  # The result itself is 1.
