"""FieldMarkClassifier among scikit-learn's tools."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import estimator_checks
from support import FIXTURES, draw_classes, read_csv
from support import fieldmark as command

import fieldmark
from fieldmark import FieldMarkClassifier

ENCODER = str(FIXTURES / "tiny-siglip")


@pytest.fixture(scope="module")
def paths(tmp_path_factory):
    return sorted(draw_classes(tmp_path_factory.mktemp("data")).glob("*/*.png"))


@pytest.fixture
def model():
    return FieldMarkClassifier(encoder=ENCODER, strictness=0)


LABELS = np.repeat([10, 2, 7], 16)


@pytest.mark.parametrize(
    "check",
    [
        "check_estimator_cloneable",
        "check_estimator_repr",
        "check_estimator_tags_renamed",
        "check_valid_tag_types",
        "check_mixin_order",
        "check_no_attributes_set_in_init",
        "check_parameters_default_constructible",
        "check_get_params_invariance",
        "check_set_params",
        "check_do_not_raise_errors_in_init_or_set_params",
    ],
)
def test_passes_those_checks_of_scikit_learn_that_need_no_images(check, model):
    getattr(estimator_checks, check)("FieldMarkClassifier", model)


def test_probabilities_follow_the_stored_formula(model, paths, tmp_path):
    assert is_classifier(model)
    with pytest.raises(NotFittedError):
        model.predict(paths)
    probabilities = model.fit(paths, LABELS).predict_proba(paths)
    assert list(model.classes_) == [2, 7, 10]
    assert np.allclose(probabilities.sum(axis=1), 1)
    assert model.score(paths, LABELS) > 0.8
    assert set(model.marks_["label"]) <= {2, 7, 10}

    (tmp_path / "classifier.json").write_text(model.classifier_)
    command("predict", tmp_path / "classifier.json", *paths, "-o", tmp_path / "predicted.csv")
    rows = read_csv(tmp_path / "predicted.csv")
    assert [int(row["predicted"]) for row in rows] == list(model.predict(paths))
    assert np.allclose([float(row["probability"]) for row in rows], probabilities.max(axis=1), atol=1e-4)


def test_finds_what_describe_does_on_the_same_training_images(model, tmp_path):
    files = sorted(draw_classes(tmp_path, count=28).glob("*/*.png"))
    splits = ["train", "train", "train", "test"] * 21
    frame = pd.DataFrame({"path": files, "label": [file.parent.name for file in files], "split": splits})
    run = fieldmark.describe(frame, encoder=ENCODER, strictness=0)
    training = frame[frame["split"] == "train"]
    assert json.loads(model.fit(training, training["label"]).classifier_) == json.loads(
        (run.folder / "classifier.json").read_text()
    )


def test_takes_images_in_any_form_and_their_vectors(model, paths):
    expected = model.fit(paths, LABELS).predict_proba(paths)
    pixels = np.stack([np.asarray(Image.open(path)) for path in paths])
    vectors = fieldmark.embed(paths, encoder=ENCODER).vectors
    for images in (
        pixels,
        vectors,
        3 * vectors,
        np.array(paths)[:, None],
        pd.DataFrame(vectors),
        pd.DataFrame({"file": paths, "class": 1, "species": 2, "split": "fold 1"}),
    ):
        assert np.allclose(model.predict_proba(images), expected, atol=1e-4)
    assert clone(model).fit(vectors, LABELS).score(pixels, LABELS) > 0.8
    assert len(model.predict([paths[0]] * 3)) == 3
    with pytest.raises(OSError, match=r"absent\.png"):
        model.predict([paths[0], "absent.png"])
    with pytest.raises(ValueError, match="have 3 values each"):
        model.predict(np.ones((2, 3)))
    with pytest.raises(ValueError, match="are not from"):
        clone(model).fit(vectors[:, :5], LABELS)


def test_survives_pickling_and_model_selection(model, paths):
    restored = pickle.loads(pickle.dumps(model.fit(paths, LABELS)))
    assert np.array_equal(restored.predict_proba(paths), model.predict_proba(paths))
    assert cross_val_score(model, paths, LABELS, cv=2, n_jobs=2, error_score="raise").mean() > 0.7
    pipeline = make_pipeline(FunctionTransformer(list), model)
    search = GridSearchCV(pipeline, {"fieldmarkclassifier__marks": [1, 2]}, cv=2, error_score="raise")
    best = search.fit(paths, LABELS).best_estimator_[-1]
    assert best.marks_.groupby("label").size().max() <= best.marks


def test_keeps_the_classes_of_y_as_they_are(model, paths):
    labels = ["Cat"] * 16 + ["cat"] * 16 + [""] * 14 + ["rare"] * 2
    with pytest.warns(UserWarning, match="never predicted: .'rare'"):
        model.fit(paths, labels)
    assert list(model.classes_) == ["", "Cat", "cat", "rare"]
    assert model.score(paths, labels) > 0.7
    assert not model.predict_proba(paths)[:, 3].any()
    with pytest.raises(TypeError, match="mark"):
        FieldMarkClassifier(mark=3)
