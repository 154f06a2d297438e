"""A folder of IDX files as DATA."""

import gzip
import struct

import numpy as np
import pytest
from PIL import Image
from support import TINY, contents, failure, fieldmark, read_csv, read_json


def write_idx(file, array):
    header = struct.pack(f">HBB{array.ndim}I", 0, 8, array.ndim, *array.shape)
    file.write_bytes(gzip.compress(header + array.astype(np.uint8).tobytes()))


def strokes(count, seed):
    """Class 0 has its stroke in either of two places, and class 1 in a third."""
    images = np.random.default_rng(seed).integers(0, 60, (count, 10, 12))
    for index, image in enumerate(images):
        image[3 * (index % 3) : 3 * (index % 3) + 3] += 190
    return images, np.arange(count) % 3 // 2


@pytest.fixture
def digits(tmp_path):
    folder = tmp_path / "digits"
    folder.mkdir()
    for name, count in [("train", 120), ("t10k", 30)]:
        images, labels = strokes(count, seed=count)
        write_idx(folder / f"{name}-images-idx3-ubyte.gz", images)
        write_idx(folder / f"{name}-labels-idx1-ubyte.gz", labels)
    return folder


def test_trains_on_pixels_and_scores_on_t10k(digits, tmp_path):
    said = fieldmark("train", digits, "-o", tmp_path / "m.onnx").stdout
    assert "120 rows of 12 x 10 grey pixels" in said
    assert "100.00% (30 of 30)" in said


def test_subclasses_are_exported_as_data_and_as_files(digits, out, tmp_path):
    before = contents(digits)
    fieldmark("subclasses", digits, "-o", out, "--view", "pixels")
    assert read_json(out / "thumbnails.json")
    fieldmark("export", out, "-o", tmp_path / "new/labels.csv", "--links", tmp_path / "tree")
    rows = read_csv(tmp_path / "new/labels.csv")
    assert rows[121]["path"] == "../digits/t10k-images-idx3-ubyte.gz#1"
    assert len({(index % 3, row["label"]) for index, row in enumerate(rows)}) == 3
    assert "-3 network" in fieldmark("train", tmp_path / "new/labels.csv", "-o", tmp_path / "m.onnx").stdout
    [copy] = (tmp_path / "tree/test").glob("*/*#1.pgm")
    assert (np.asarray(Image.open(copy)) == strokes(30, seed=30)[0][1]).all()
    fieldmark("export", out, "-o", tmp_path / "new/labels.csv", "--links", tmp_path / "tree")
    assert contents(digits) == before


def test_the_encoder_sees_what_it_would_in_files(digits, run, tmp_path):
    (tmp_path / "files/0").mkdir(parents=True)
    Image.fromarray(strokes(120, seed=120)[0][0].astype(np.uint8)).save(tmp_path / "files/0/first.png")
    for name, data in [("a", digits), ("b", tmp_path / "files"), ("c", tmp_path / "a.rows.csv")]:
        fieldmark("embed", data, "-o", tmp_path / f"{name}.npy", *TINY, "--precision", "exact")
    vectors = np.load(tmp_path / "a.npy")
    np.testing.assert_allclose(vectors[0], np.load(tmp_path / "b.npy")[0], atol=1e-5)
    assert (vectors == np.load(tmp_path / "c.npy")).all()
    fieldmark("predict", run, digits / "t10k-images-idx3-ubyte.gz", "-o", tmp_path / "p.csv")
    assert read_csv(tmp_path / "p.csv")[29]["path"].endswith("t10k-images-idx3-ubyte.gz#29")


def test_images_that_are_only_alike_are_not_called_copies(digits, out):
    training = np.random.default_rng(0).integers(0, 200, (120, 10, 12))
    test = training[:3] + np.random.default_rng(1).integers(0, 40, (3, 10, 12))
    test[1], test[2] = training[1], training[2] + 1
    write_idx(digits / "train-images-idx3-ubyte.gz", training)
    write_idx(digits / "t10k-images-idx3-ubyte.gz", test)
    write_idx(digits / "t10k-labels-idx1-ubyte.gz", np.arange(3) // 2)
    fieldmark("subclasses", digits, "-o", out, "--view", "pixels")
    leaks = read_json(out / "result.json")["data"]["leaks"]
    assert [leak["test"]["path"][-2:] for leak in leaks] == ["#1", "#2"]


def test_no_output_replaces_an_idx_file(digits, out):
    fieldmark("subclasses", digits, "-o", out, "--view", "pixels")
    for kind in ("images-idx3", "labels-idx1"):
        assert "is an input" in failure("export", out, "-o", digits / f"train-{kind}-ubyte.gz", status=2)


@pytest.mark.parametrize("damage", [lambda data: data[:-40], lambda data: data[:-8] + bytes(8)])
def test_a_broken_download_is_named(digits, tmp_path, damage):
    file = digits / "train-images-idx3-ubyte.gz"
    file.write_bytes(damage(file.read_bytes()))
    message = failure("train", digits, "-o", tmp_path / "m.onnx")
    assert f"{file.name}: the gzip file is cut short or damaged" in message
