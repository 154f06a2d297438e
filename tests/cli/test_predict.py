import re
import shutil

import numpy as np
import pytest
from support import FIXTURES, TINY, draw_classes, failure, fieldmark, read_csv, read_json


def test_predictions_equal_the_classifier_restated(run, tmp_path):
    fresh = draw_classes(tmp_path / "fresh", count=4, seed=1)
    fieldmark("embed", fresh, "-o", tmp_path / "f.npy", *TINY)
    fieldmark("predict", run, fresh, "-o", tmp_path / "f.csv")
    classes = read_json(run / "classifier.json")["classes"]
    marks = [(label, mark) for label, entry in enumerate(classes) for mark in entry["marks"]]
    assert marks
    weights = np.zeros((len(classes), len(marks)))
    for column, (label, mark) in enumerate(marks):
        weights[label, column] = mark["weight"]
    biases = np.array([entry["bias"] for entry in classes])
    averages = np.array([mark["average"] for _, mark in marks])
    all_cosines = np.load(tmp_path / "f.npy") @ np.load(run / "marks.npy").T

    for row, cosines in zip(read_csv(tmp_path / "f.csv"), all_cosines, strict=True):
        scores = biases + weights @ cosines
        best, second = np.argsort(-scores)[:2]
        assert (row["predicted"], row["runner_up"]) == (classes[best]["name"], classes[second]["name"])
        assert float(row["lead"]) == pytest.approx(scores[best] - scores[second], abs=2e-3)
        assert float(row["probability"]) == pytest.approx(1 / np.exp(scores - scores[best]).sum(), abs=2e-3)
        usual = biases + weights @ averages
        assert float(row["baseline"]) == pytest.approx(usual[best] - usual[second], abs=2e-3)
        reasons = re.findall(r'like "(.*?)" ([+-][\d.]+)', row["why"])
        parts = (weights[best] - weights[second]) * (cosines - averages)
        for text, figure in reasons:
            own = [mark["text"] == text for _, mark in marks]
            assert float(figure) == pytest.approx(parts[own].sum(), abs=0.01)
        total = float(row["baseline"]) + sum(float(figure) for _, figure in reasons)
        assert total == pytest.approx(float(row["lead"]), abs=0.005 * len(reasons) + 1e-3)


def test_the_classifier_file_is_enough(run, data, tmp_path):
    alone = shutil.copy(run / "classifier.json", tmp_path)
    assert fieldmark("predict", alone, data / "a").stdout == fieldmark("predict", run, data / "a").stdout


def test_a_moved_encoder_is_asked_for_and_another_refused(data, out, tmp_path):
    encoder = shutil.copytree(FIXTURES / "tiny-siglip", tmp_path / "encoder")
    fieldmark("describe", data, "-o", out, "--encoder", encoder)
    moved = encoder.rename(tmp_path / "moved")
    assert "say where it is with --encoder" in failure("predict", out, data)
    fieldmark("predict", out, data, "--encoder", moved)
    (moved / "config.json").write_text((moved / "config.json").read_text() + " ")
    assert "is not the model" in failure("predict", out, data, "--encoder", moved)


def test_bad_input_is_explained(run, data, out):
    (data / "text.png").write_text("no image")
    assert "no image could be read" in failure("predict", run, data / "text.png")
    assert "missing.png" in failure("predict", run, data / "missing.png")
    fieldmark("subclasses", data, "-o", out, *TINY)
    assert "has no classifier.json" in failure("predict", out, data)
