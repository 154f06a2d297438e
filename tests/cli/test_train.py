"""`train`, and numeric tables. ONNX Runtime is the judge of the files."""

import json
import re

import numpy as np
import onnx
import onnxruntime
import pytest
from PIL import Image
from support import REPOSITORY, TINY, blobs, failure, fieldmark, read_csv, write_csv

TABLE = ("--feature-columns", "all", "--label-column", "kind")


@pytest.fixture
def model(tmp_path):
    return tmp_path / "model.onnx"


@pytest.fixture
def table(tmp_path):
    """Kinds 0 and 1 overlap, in columns of very different scales. Every fourth row is a test row."""
    noise = np.random.default_rng(0).normal(size=(400, 2))
    rows = [
        {
            "id": str(index),
            "year": f"{2000 + 3 * (index % 3) + first:.9f}",
            "mass": f"{1e-4 * (second + 9 * (index % 3 == 2)):.4e}",
            "label": "not this one",
            "kind": f"kind {index % 3}",
            "split": "test" if index % 4 == 0 else "train",
        }
        for index, (first, second) in enumerate(noise)
    ]
    return write_csv(tmp_path / "table.csv", rows)


def metadata(model):
    onnx.checker.check_model(model, full_check=True)
    return {entry.key: json.loads(entry.value) for entry in onnx.load(model).metadata_props}


def predict(model, inputs):
    [logits] = onnxruntime.InferenceSession(model).run(["logits"], {"input": np.float32(inputs)})
    return np.array(metadata(model)["fieldmark.classes"])[logits.argmax(axis=1)]


def held_out(text):
    return tuple(map(int, re.search(r"Held-out accuracy: [\d.]+% \((\d+) of (\d+)\)", text).groups()))


def test_a_table_model_takes_raw_numbers_and_scores_as_printed(table, model):
    done = fieldmark("train", table, "-o", model, *TABLE)
    assert '"id"' in done.stderr
    assert metadata(model)["fieldmark.input"]["columns"] == ["year", "mass"]
    rows = read_csv(table)[::4]
    predicted = predict(model, [[float(row["year"]), float(row["mass"])] for row in rows])
    correct = int((predicted == [row["kind"] for row in rows]).sum())
    assert held_out(done.stdout) == (correct, 100)
    assert 88 <= correct < 100


def test_the_file_depends_on_the_seed_but_not_on_threads_or_test_rows(table, model):
    def trained(*options):
        fieldmark("train", table, "-o", model, *TABLE, "--hidden", "256,256", "--epochs", 2, *options)
        return model.read_bytes()

    first = trained()
    assert trained("--seed", 1) != first
    rows = read_csv(table)
    for row in rows[::4]:
        row.update(year="5", kind="kind 0")
    write_csv(table, rows)
    assert trained("--threads", 1) == first


def test_pixels_are_prepared_as_pillow_would(data, model):
    (data / "a/broken.png").write_bytes(b"no image")
    done = fieldmark("train", data, "-o", model, "--side", 8)
    assert "Skipped a/broken.png" in done.stderr
    assert held_out(done.stdout) == (12, 12)
    files = sorted(data.glob("*/[0-9]*.png"))
    pixels = np.stack([Image.open(file).resize((8, 8), Image.Resampling.BICUBIC) for file in files])
    assert list(predict(model, pixels.transpose(0, 3, 1, 2) / 255)) == [file.parent.name for file in files]


def test_small_grey_files_keep_their_size(data, model):
    for file in data.glob("*/*.png"):
        Image.open(file).convert("L").crop((0, 0, 30, 20)).save(file)
    fieldmark("train", data, "-o", model, "--train-on", "pixels", "--epochs", 1)
    assert metadata(model)["fieldmark.input"]["shape"] == [1, 20, 30]


def test_image_files_train_on_what_embed_writes(data, model, tmp_path):
    fieldmark("train", data, "-o", model, *TINY)
    assert metadata(model)["fieldmark.input"]["kind"] == "embedding"
    fieldmark("embed", data, "-o", tmp_path / "v.npy", *TINY)
    labels = [row["label"] for row in read_csv(tmp_path / "v.rows.csv")]
    assert (predict(model, np.load(tmp_path / "v.npy")) == labels).mean() > 0.9


def test_a_linear_model_of_features_keeps_individuals_on_one_side(model, tmp_path):
    rows = [{"label": "ab"[index // 40], "animal": str(index // 8)} for index in range(80)]
    features = blobs(tmp_path / "f.npy", [0] * 40 + [1] * 40)
    options = ("--features", features, "--hidden", "none", "--individual", "animal")
    said = fieldmark("train", write_csv(tmp_path / "labels.csv", rows), "-o", model, *options).stdout
    assert "16-2 network" in said
    assert held_out(said) == (16, 16)
    assert list(predict(model, np.load(features))) == [row["label"] for row in rows]


def test_a_run_on_a_table_exports_its_cells_as_they_were(table, out, tmp_path):
    rows = read_csv(table)
    rows[1]["mass"] = "NA"
    write_csv(table, rows)
    assert 'line 3 has no value under "mass"' in fieldmark("subclasses", table, "-o", out, *TABLE).stderr
    fieldmark("export", out, "-o", tmp_path / "new.csv")
    del rows[1]
    exported = [(row["year"], row["old_label"], row["given_label"]) for row in read_csv(tmp_path / "new.csv")]
    assert exported == [(row["year"], row["kind"], row["label"]) for row in rows]


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        ((), 1, "--feature-columns all"),
        (("--feature-columns", "all"), 1, "two classes or more"),
        (("--feature-columns", "mass", "--label-column", "year"), 1, "too many to be classes"),
        ((*TABLE, "--hidden", "8x8"), 2, "as in 128,128,64"),
        ((*TABLE, "--train-on", "pixels"), 2, "are for images"),
        ((*TABLE, "--features", "f.npy"), 2, "give one of them"),
        ((*TABLE, "--individual", "nobody"), 2, "nobody"),
    ],
)
def test_mistakes_are_named_and_nothing_is_written(table, model, options, status, message):
    assert message in failure("train", table, "-o", model, *options, status=status)
    assert not model.exists()


def test_the_output_is_onnx_and_no_input(table, model):
    assert "must end in .onnx" in failure("train", table, "-o", table, *TABLE, status=2)
    model.symlink_to(table)
    assert "is an input" in failure("train", table, "-o", model, *TABLE, status=2)


def test_mnist(model):
    mnist = REPOSITORY.parent / "shared/data/mnist"
    if not mnist.exists():
        pytest.skip("MNIST is not in ../shared/data")
    correct, rows = held_out(fieldmark("train", mnist, "-o", model).stdout)
    assert rows == 10_000
    assert correct >= 9750
