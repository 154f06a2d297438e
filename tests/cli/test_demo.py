"""End to end on the default encoder, with the user's own caches: the demo against its planted answers."""

from collections import Counter
from math import comb

import numpy as np
import pytest
from PIL import Image
from support import TINY, fieldmark, read_csv, read_json, result_of


@pytest.fixture(scope="session")
def demo(user_environment, tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    fieldmark("demo", "-o", folder, env=user_environment)
    return folder


@pytest.fixture
def truth(demo):
    return {entry["name"]: entry for entry in read_json(demo / "creatures/truth.json")["classes"]}


@pytest.fixture
def marks(demo):
    classes = result_of(demo)["describe"]["classes"]
    return [(entry["name"], mark) for entry in classes for mark in entry["marks"]]


def adjusted_rand_index(first, second):
    def pairs(values):
        return sum(comb(count, 2) for count in Counter(values).values())

    by_chance = pairs(first) * pairs(second) / comb(len(first), 2)
    most = (pairs(first) + pairs(second)) / 2
    return (pairs(zip(first, second, strict=True)) - by_chance) / (most - by_chance)


def test_the_planted_marks_are_found(truth, marks):
    planted = {(name, trait["text"]) for name in truth for trait in truth[name]["traits"] if trait["planted"]}
    missed = planted - {(name, mark["text"]) for name, mark in marks}
    assert len(missed) <= 0.1 * len(planted), missed


def test_few_marks_contradict_the_drawing(truth, marks):
    def contradicts(name, mark):
        if mark["slot"] == "backdrop":
            return mark["text"] != truth[name]["backdrop"]
        traits = [trait for trait in truth[name]["traits"] if trait["slot"] == mark["slot"]]
        return any(mark["text"] not in trait["acceptable"] for trait in traits)

    false = [(name, mark["text"]) for name, mark in marks if contradicts(name, mark)]
    assert len(false) < 0.1 * len(marks), false


def test_the_hidden_kinds_are_found_and_no_other_class_splits(demo, truth):
    [hiding] = [name for name in truth if len(truth[name]["kinds"]) > 1]
    verdicts = result_of(demo)["subclasses"]["classes"]
    assert [entry["name"] for entry in verdicts if entry["verdict"] == "splits"] == [hiding]
    kinds = {image["path"]: image["kind"] for image in read_json(demo / "creatures/truth.json")["images"]}
    rows = [row for row in read_csv(demo / "images.csv") if row["label"] == hiding]
    assert adjusted_rand_index([row["subclass"] for row in rows], [kinds[row["path"]] for row in rows]) >= 0.9


def test_the_planted_backdrop_is_flagged_and_no_other(demo, truth):
    findings = result_of(demo)["describe"]["context"]
    backdrops = [(finding["label"], finding["text"]) for finding in findings if finding["slot"] == "backdrop"]
    assert backdrops == [(name, truth[name]["backdrop"]) for name in truth if truth[name]["tied"]]


def test_predict_knows_new_drawings_and_flags_a_stranger(demo, user_environment, tmp_path):
    # A larger set has the same classes, and its last images are new.
    fieldmark("demo", "-o", tmp_path / "more", "--per-class", 52, *TINY)
    new = [file for index in range(48, 52) for file in tmp_path.glob(f"more/creatures/*/{index}.jpg")]
    squares = np.indices((8, 8)).sum(axis=0) % 2 * 255
    Image.fromarray(np.kron(squares, np.ones((28, 28))).astype(np.uint8)).save(tmp_path / "chessboard.png")
    table = tmp_path / "predicted.csv"
    fieldmark("predict", demo, *new, tmp_path / "chessboard.png", "-o", table, env=user_environment)
    *creatures, stranger = read_csv(table)
    assert len(creatures) == 24
    assert sum(row["predicted"] != file.parent.name for row, file in zip(creatures, new, strict=True)) <= 1
    assert sum(row["unlike_every_class"] == "true" for row in creatures) <= 1
    assert stranger["unlike_every_class"] == "true"


def test_a_repeat_loads_no_model(demo, user_environment, tmp_path, out):
    no_model = user_environment | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "empty")}
    fieldmark("run", demo / "creatures", "-o", out, env=no_model)
    assert result_of(out)["describe"] == result_of(demo)["describe"]
