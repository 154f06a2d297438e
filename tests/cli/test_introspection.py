"""Subclasses in a model's explanations and activations, and the other ways to cluster."""

import base64

import numpy as np
import pytest
from model_support import save_model
from onnx import helper
from support import TINY, blobs, failure, fieldmark, read_csv, read_json, result_of, write_csv
from test_idx import write_idx

BANDS = {"top": 0, "middle": 1, "bottom": 2, "lowest": 3}


@pytest.fixture(scope="module")
def bands(tmp_path_factory):
    """IDX images with one bright band of three rows. Class 0 has either of the first two bands."""
    folder = tmp_path_factory.mktemp("bands")
    for name, count in [("train", 320), ("t10k", 240)]:
        images = np.random.default_rng(count).integers(0, 60, (count, 12, 12))
        for index, image in enumerate(images):
            image[3 * (index % 4) : 3 * (index % 4) + 3] += 190
        write_idx(folder / f"{name}-images-idx3-ubyte.gz", images)
        write_idx(folder / f"{name}-labels-idx1-ubyte.gz", np.maximum(np.arange(count) % 4 - 1, 0))
    return folder


def band_of(row):
    return int(row["path"].rpartition("#")[2]) % 4


def bands_by_subclass(run):
    groups = {}
    for row in read_csv(run / "images.csv"):
        if row["subclass"]:
            groups.setdefault((row["label"], row["subclass"]), set()).add(band_of(row))
    return groups


def heat(part, text):
    maps = part["heat_maps"]
    return np.frombuffer(base64.b64decode(text), np.int8).reshape(maps["height"], maps["width"])


@pytest.mark.parametrize("view", ["auto", "activations", "explanations"])
def test_each_view_finds_the_two_bands_of_one_class(bands, out, view):
    fieldmark("subclasses", bands, "-o", out, "--view", view)
    part = read_json(out / "result.json")["subclasses"]
    assert part["view"] == ("pixels" if view == "auto" else view)
    assert [entry["verdict"] == "splits" for entry in part["classes"]] == [True, False, False]
    assert sorted(map(sorted, bands_by_subclass(out).values())) == [[0], [1]]
    assert len(np.load(out / f"views/{part['view']}.npy")) == 560


def test_heat_maps_lie_on_each_subclass_and_image_band(bands, out):
    said = fieldmark("subclasses", bands, "-o", out, "--view", "explanations").stdout
    assert "trained here, gets 100.0% of 240" in said
    assert "rests on different evidence" in said
    part = read_json(out / "result.json")["subclasses"]
    band_by_hash = {row["hash"]: band_of(row) for row in read_csv(out / "images.csv")}
    for group in part["classes"][0]["groups"]:
        assert (group["model_accuracy"], group["model_images"]) == (1, 60)
        for text in (group["heat_map"], part["heat_maps"]["images"][group["typical"][0]]):
            assert heat(part, text).reshape(4, -1).sum(axis=1).argmax() == band_by_hash[group["typical"][0]]


def test_the_map_keeps_the_subclasses_apart(bands, out):
    fieldmark("subclasses", bands, "-o", out)
    points = read_json(out / "result.json")["subclasses"]["classes"][0]["map"]
    places = np.array([(point["x"], point["y"]) for point in points])
    nearest = (np.linalg.norm(places[:, None] - places, axis=2) + 9 * np.eye(len(places))).argmin(axis=1)
    rows = {row["hash"]: row for row in read_csv(out / "images.csv")}
    for point, other in zip(points, nearest, strict=True):
        assert band_of(rows[point["hash"]]) == band_of(rows[points[other]["hash"]])
        assert rows[point["hash"]]["tree_node"] == str(point["node"])


def test_a_group_that_the_users_model_fails_on_is_called_out(bands, tmp_path, out):
    weights = np.zeros((3, 4, 36))
    for label, band, weight in [(0, 0, 1), (0, 1, 0.5), (1, 1, 1), (1, 2, 1), (2, 3, 1)]:
        weights[label, band] = weight
    nodes = [
        helper.make_node("Flatten", ["input"], ["flat"]),
        helper.make_node("MatMul", ["flat", "weights"], ["logits"]),
    ]
    model = save_model(tmp_path / "blind.onnx", [1, 12, 12], nodes, weights=weights.reshape(3, -1).T)
    said = fieldmark("subclasses", bands, "-o", out, "--model", model).stdout
    part = read_json(out / "result.json")["subclasses"]
    assert (part["view"], part["model"]["name"], part["model"]["accuracy"]) == (
        "explanations",
        "blind.onnx",
        0.75,
    )
    assert sorted(group["model_accuracy"] for group in part["classes"][0]["groups"]) == [0, 1]
    assert "Its accuracy on them differs" in said

    fieldmark("subclasses", bands, "-o", out, "--model", model, "--group-by", "predicted")
    part = read_json(out / "result.json")["subclasses"]
    assert [(entry["images"], len(entry["groups"])) for entry in part["classes"]] == [
        (140, 0),
        (280, 2),
        (140, 0),
    ]
    mistaken = [row for row in read_csv(out / "images.csv") if row["model_class"] != row["label"]]
    assert {(band_of(row), row["subclass"]) for row in mistaken} == {(1, "")}


def test_the_papers_recipe_clusters_only_held_out_images(bands, out):
    options = ("--view", "explanations", "--cluster", "paper", "--keep-outliers")
    assert "no error rate" in fieldmark("subclasses", bands, "-o", out, *options).stdout
    part = read_json(out / "result.json")["subclasses"]
    assert (part["group_by"], part["paper"]["automatic"]) == ("predicted", True)
    assert [sum(entry["clusters"]) + entry["noise"] for entry in part["paper"]["classes"]] == [120, 60, 60]
    assert max(part["paper"]["classes"], key=lambda entry: entry["variance"])["name"] == "0"
    assert all((row["role"] == "") == (row["split"] == "train") for row in read_csv(out / "images.csv"))
    held_out = [row["hash"] for row in read_csv(out / "images.csv") if row["split"] == "test"]
    assert [row["hash"] for row in read_csv(out / "views/explanations.rows.csv")] == held_out
    assert np.load(out / "views/explanations.npy").any(1).tolist() == [True] * len(held_out)
    assert sorted(sorted(group) for (label, _), group in bands_by_subclass(out).items() if label == "0") == [
        [0],
        [1],
    ]

    assert "collapsed" in fieldmark("subclasses", bands, "-o", out, *options, "--eps", 1000).stdout
    assert (
        "most images are noise" in fieldmark("subclasses", bands, "-o", out, *options, "--eps", 1e-6).stdout
    )


def test_a_mixture_gives_memberships_that_sum_to_one(tmp_path, out):
    table = write_csv(tmp_path / "rows.csv", [{"label": "ab"[index // 120]} for index in range(180)])
    vectors = blobs(tmp_path / "vectors.npy", np.arange(180) // 60)
    fieldmark("subclasses", table, "--features", vectors, "-o", out, "--cluster", "mixture")
    rows = read_csv(out / "images.csv")
    for row in rows[:120]:
        shares = [float(share) for share in row["memberships"].split()]
        assert sum(shares) == pytest.approx(1, abs=0.002)
        assert shares[int(row["subclass"]) - 1] == float(row["subclass_confidence"]) > 0.99
    assert {row["subclass"] for row in rows[:60]} | {row["subclass"] for row in rows[60:120]} == {"1", "2"}
    assert {row["subclass"] for row in rows[120:]} == {""}


def test_a_table_names_the_columns_behind_each_subclass(tmp_path, out):
    values = np.random.default_rng(0).normal(size=(400, 4)) + 9 * np.eye(4)[np.arange(400) % 4]
    values *= [1, 1e4, 1e-3, 1]
    rows = [
        {"label": "aabc"[index % 4]} | dict(zip(BANDS, row, strict=True)) for index, row in enumerate(values)
    ]
    command = ("subclasses", write_csv(tmp_path / "table.csv", rows), "--feature-columns", "all", "-o", out)
    fieldmark(*command)
    assert [len(entry["groups"]) for entry in read_json(out / "result.json")["subclasses"]["classes"]] == [
        2,
        0,
        0,
    ]
    fieldmark(*command, "--view", "explanations")
    groups = read_json(out / "result.json")["subclasses"]["classes"][0]["groups"]
    assert {group["columns"][0]["name"] for group in groups} == {"top", "middle"}
    assert not (out / "views/columns.npy").exists()
    assert "No marks are sought" in fieldmark("run", *command[1:]).stderr


def blob_rows(labels, centres):
    values = np.random.default_rng(0).normal(size=(len(labels), 4)) + 9 * np.eye(5, 4)[centres]
    return [
        {"label": label} | dict(zip(BANDS, row, strict=True))
        for label, row in zip(labels, values, strict=True)
    ]


def test_a_table_that_was_sorted_since_is_exported_by_its_numbers(tmp_path, out):
    rows = blob_rows("001" * 60, [0, 1, 2] * 60)
    table = write_csv(tmp_path / "table.csv", rows)
    fieldmark("subclasses", table, "--feature-columns", "all", "-o", out)
    write_csv(table, [dict(reversed(row.items())) for row in sorted(rows, key=lambda row: row["lowest"])])
    fieldmark("export", out, "-o", tmp_path / "new.csv")
    kinds = {(row["label"], float(row["top"]) > 4.5) for row in read_csv(tmp_path / "new.csv")}
    assert sorted(label for label, _ in kinds) == ["0-1", "0-2", "1"]
    said = fieldmark(
        "train", tmp_path / "new.csv", "--feature-columns", "all", "-o", tmp_path / "m.onnx"
    ).stdout
    assert "135 rows of 4 columns" in said


def test_a_class_that_the_model_lacks_is_not_split_by_its_predictions(tmp_path, out):
    rows = blob_rows("abc" * 200, [0, 1, 4] * 200)
    known = write_csv(tmp_path / "known.csv", [row for row in rows if row["label"] != "c"])
    fieldmark("train", known, "--feature-columns", "all", "-o", tmp_path / "m.onnx")
    done = fieldmark(
        "subclasses", write_csv(tmp_path / "all.csv", rows), "--model", tmp_path / "m.onnx", "-o", out
    )
    assert 'no output for "c"' in done.stderr
    assert "may have been trained on them" in done.stdout
    assert read_json(out / "result.json")["subclasses"]["classes"][2]["verdict"] == "too_few"


def test_wrong_labels_are_found_beside_explanations(tmp_path, out):
    table = write_csv(tmp_path / "table.csv", blob_rows("abc" * 150 + "b" * 15, [0, 1, 2] * 150 + [0] * 15))
    fieldmark("subclasses", table, "--feature-columns", "all", "-o", out, "--view", "explanations")
    wrong = read_json(out / "result.json")["subclasses"]["wrong_labels"]
    assert ("b", "a") in {
        (entry["label"], entry["looks_like"]) for entry in wrong["subclasses"] + wrong["images"]
    }


def test_a_model_does_not_change_what_describe_finds(data, tmp_path):
    fieldmark("run", data, "-o", tmp_path / "plain", *TINY)
    fieldmark("run", data, "-o", tmp_path / "model", *TINY, "--view", "explanations")
    assert result_of(tmp_path / "model")["describe"] == result_of(tmp_path / "plain")["describe"]


def test_threads_change_nothing(bands, tmp_path):
    for threads in (1, 3):
        fieldmark(
            "subclasses", bands, "-o", tmp_path / f"{threads}", "--view", "explanations", "--threads", threads
        )
    assert read_csv(tmp_path / "1/images.csv") == read_csv(tmp_path / "3/images.csv")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--eps", 1), "--eps is for --cluster paper"),
        (("--cluster", "paper", "--eps", -1), "positive"),
        (("--group-by", "predicted"), "needs a model"),
        (("--layer", "hidden1"), "needs a model"),
        (("--explainer", "lime"), "--explainer needs a model"),
        (("--hidden", "5"), "--hidden needs a model"),
    ],
)
def test_options_that_cannot_apply_are_refused(bands, out, options, cause):
    assert cause in failure("subclasses", bands, "-o", out, *options, status=2)
