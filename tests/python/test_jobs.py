"""The Python functions against the command, and each kind of data in memory against its files."""

import gc
import inspect
import io
import pickle
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from support import FIXTURES, TINY, blobs, manifest_rows, read_csv, result_of, write_csv
from support import fieldmark as command

import fieldmark

ENCODER = FIXTURES / "tiny-siglip"


@pytest.fixture
def frame(data):
    table = pd.DataFrame(manifest_rows(data)).sort_values("path", ignore_index=True)
    return table.assign(path=[data / path for path in table["path"]])


@pytest.fixture
def pixels(frame):
    return np.stack([np.asarray(Image.open(path)) for path in frame["path"]])


def test_a_run_is_that_of_the_command(data, out, tmp_path):
    printed = command("run", data, "-o", tmp_path / "other", *TINY, "--marks", 2, "--only", "a,b").stdout
    run = fieldmark.run(data, out, encoder=ENCODER, marks=np.int64(2), only=["a", "b"])
    ours, theirs = result_of(out), result_of(tmp_path / "other")
    for result in (ours, theirs):
        del result["describe"]["settings"]["only"]
    assert ours == theirs
    assert (out / "images.csv").read_bytes() == (tmp_path / "other/images.csv").read_bytes()
    assert repr(run) == printed.rstrip().replace("other/report", "out/report")
    assert run.accuracy == theirs["describe"]["evaluation"]["accuracy"]["value"]
    assert list(run.marks["text"]) == [
        mark["text"] for entry in theirs["describe"]["classes"] for mark in entry["marks"]
    ]
    assert run.confusions["images"].sum() == (run.images["split"] == "test").sum()


@pytest.mark.parametrize(
    "job", ["run", "describe", "subclasses", "compare", "bridge", "demo", "embed", "train", "explain"]
)
def test_the_options_and_defaults_are_those_of_the_command(job):
    # CLI11 writes a default as TEXT=value, or in newer releases as TEXT [value].
    option = r"^ {2,10}--([\w-]+)(?: [A-Z]\S*?(?:=| \[)([^\s\]]+))?"
    flags = dict(re.findall(option, command(job, "--help").stdout, re.M))
    parameters = inspect.signature(getattr(fieldmark, job)).parameters
    assert {name.replace("-", "_") for name in flags} - {"labels"} == set(parameters) - {
        "data",
        "output",
        "labels",
    }
    assert flags["seed"] == "0"
    for name, default in flags.items():
        if default and name not in ("model", "explainer"):
            value = parameters[name.replace("-", "_")].default
            assert type(value)(default) == value


def test_each_form_of_images_gives_the_vectors_of_their_files(data, frame, pixels):
    expected = fieldmark.embed(data, encoder=ENCODER).vectors
    files = [path.read_bytes() for path in frame["path"]]
    buffer = np.empty_like(pixels[0])
    forms = {
        "paths": frame["path"],
        "frame": frame,
        "array": pixels,
        "channels first": pixels.transpose(0, 3, 1, 2),
        "arrays": list(pixels),
        "wide integers": pixels.astype(int),
        "floats to 1": pixels / 255,
        "floats to 255": pixels.astype(np.float32),
        "16 bits": pixels.astype(">u2") * 257,
        "opaque": np.concatenate([pixels, np.full_like(pixels[..., :1], 255)], axis=3),
        "opened": (Image.open(path) for path in frame["path"]),
        "loaded": [Image.fromarray(image) for image in pixels],
        "bytes": files,
        "one buffer": (np.copyto(buffer, image) or buffer for image in pixels),
        "data set": type("Set", (), {"__len__": lambda _: 48, "__getitem__": lambda _, row: pixels[row]})(),
        "beside masks": frame.assign(mask=list(pixels[..., 0]), id=b"x"),
        "column": pd.DataFrame({"photo": [Image.fromarray(image) for image in pixels], "file": "x"}),
        "hub column": pd.DataFrame({"image": [{"bytes": file, "path": None} for file in files]}),
    }
    for name, form in forms.items():
        assert np.allclose(fieldmark.embed(form, encoder=ENCODER).vectors, expected, atol=1e-6), name


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGBA", "I;16", "turned"])
def test_a_pillow_image_is_seen_as_its_file_is(mode, tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (20, 30, 4), dtype=np.uint8)
    exif = Image.Exif()
    exif[274] = 6 if mode == "turned" else 1
    deep = Image.fromarray(noise[..., 0].astype(np.uint16) * 4)
    image = deep if mode == "I;16" else Image.fromarray(noise).convert(mode.replace("turned", "RGB"))
    image.save(tmp_path / "image.png", exif=exif)
    loaded = Image.open(io.BytesIO((tmp_path / "image.png").read_bytes()))
    held, stored = (
        fieldmark.embed([each], encoder=ENCODER).vectors for each in (loaded, tmp_path / "image.png")
    )
    assert np.allclose(held, stored, atol=1e-6)


def test_an_image_depends_on_neither_its_neighbours_nor_the_working_folder(data, pixels, monkeypatch):
    expected = fieldmark.embed(pixels[[0, 16]], encoder=ENCODER).vectors
    overshot = pixels[[0, 16, 1]].astype(float)
    overshot[2, 0, 0] = 300
    assert np.array_equal(fieldmark.embed(overshot, encoder=ENCODER).vectors[:2], expected)
    opened = [monkeypatch.chdir(data / name) or Image.open("0.png") for name in "ab"]
    assert np.allclose(fieldmark.embed(opened, encoder=ENCODER).vectors, expected, atol=1e-6)


def test_a_report_does_not_show_the_working_folder(frame, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path.parent)
    page = fieldmark.subclasses(frame, tmp_path / "out", encoder=ENCODER).report().read_text()
    assert tmp_path.name not in page
    assert tmp_path.parent.name not in page


def test_paths_in_a_frame_are_found_again_by_export(data, monkeypatch):
    monkeypatch.chdir(data)
    table = pd.DataFrame(manifest_rows(data))
    run = fieldmark.subclasses(table.replace("/", r"\\", regex=True), encoder=ENCODER)
    (data / table["path"][0]).unlink()
    assert list(run.export()["path"])[1:] == [str(data / path) for path in table["path"][1:]]
    assert run.export()["path"][0].startswith(str(data))
    with pytest.raises(TypeError, match="use save"):
        pickle.dumps(run)


def test_rows_keep_their_places_when_some_are_skipped(frame, run, capsys):
    first, second = (path.read_bytes() for path in frame["path"][:2])
    embedding = fieldmark.embed([first, b"no image", None, second, first], encoder=ENCODER)
    assert list(embedding.rows.index) == [0, 3, 4]
    assert list(embedding.skipped["path"]) == ["image 1", "image 2"]
    assert "Skipped image 1" in capsys.readouterr().err
    assert list(fieldmark.load(run).predict([first, None, second]).index) == [0, 2]
    assert len(fieldmark.embed([frame["path"][0]] * 2, encoder=ENCODER).vectors) == 2


def test_a_frame_is_read_as_its_csv_file_is(frame, tmp_path):
    table = frame.rename(columns={"label": "Species"}).assign(site=['=1+1, "x"', " Å\n", ""] * 16)
    table.loc[3, "Species"] = None
    file = write_csv(tmp_path / "table.csv", table.fillna("").astype(str).to_dict("records"))
    held, stored = (fieldmark.run(each, encoder=ENCODER) for each in (table, file))
    pd.testing.assert_frame_equal(held.images, stored.images)
    pd.testing.assert_frame_equal(held.marks, stored.marks)
    assert list(held.skipped["reason"]) == ["row 3 has no label"]
    assert held.images["site"][0] == '=1+1, "x"'
    exported = held.export()
    assert list(exported["path"]) == [str(path) for path in table["path"].drop(3)]
    assert list(exported["site"].fillna("")) == list(stored.export()["site"].fillna(""))


def test_labels_that_are_numbers_or_a_header_stay_rows(pixels):
    for labels, names in (
        (np.repeat([3, 10, 7], 16), {"3", "10", "7"}),
        (["label"] * 16 + ["NA"] * 32, {"label", "NA"}),
        (pd.Series([1] * 16 + [2] * 31 + [None]), {"1", "2"}),
        ([np.float32(1)] * 16 + [2.0] * 31 + [None], {"1", "2"}),
        (np.repeat([b"a", b"b"], 24), {"a", "b"}),
    ):
        images = fieldmark.subclasses(pixels, labels=labels, encoder=ENCODER).images
        assert set(images["label"]) == names
        assert list(images["data_row"]) == list(range(pd.Series(labels).count()))


def test_planted_groups_come_back_from_an_array_and_from_columns(tmp_path):
    planted = np.repeat([0, 1, 2], [40, 30, 50])
    vectors, labels = np.load(blobs(tmp_path / "vectors.npy", planted)), np.where(planted == 2, "one", "two")
    table = pd.DataFrame(vectors[:, :3]).assign(label=labels)
    for run in (
        fieldmark.subclasses(vectors, labels=labels),
        fieldmark.subclasses(table, feature_columns="all"),
    ):
        assert list(run.verdicts["label"]) == ["two", "one"]
        assert list(run.subclasses["images"]) == [40, 30]
        assert list(run.images["subclass"].fillna(0)) == list((planted + 1) % 3)
        assert list(run.export()["label"]) == [["two-1", "two-2", "one"][group] for group in planted]


def test_a_float32_array_is_read_where_it_lies(tmp_path):
    planted = np.repeat([0, 1, 2], 40)
    vectors = np.load(blobs(tmp_path / "blob.npy", [0] * 120))
    grouped = np.load(blobs(tmp_path / "groups.npy", planted))

    class Planter:
        """Is asked whether the vectors are its own once they are loaded, and so after any copy."""

        size = 8

        def encode_images(self, images):
            vectors[:] = grouped
            return images.reshape(len(images), -1) + 1.0

        def encode_texts(self, texts):
            return np.ones((len(texts), 192))

    run = fieldmark.run(vectors, labels=planted == 2, encoder=Planter())
    assert list(run.subclasses["images"]) == [40, 40]
    assert np.array_equal(vectors, grouped)


def test_embed_gives_features_and_writes_what_the_command_does(data, tmp_path):
    command("embed", data, "-o", tmp_path / "theirs.npy", *TINY)
    embedding = fieldmark.embed(data, tmp_path / "ours.npy", encoder=ENCODER)
    assert np.array_equal(embedding.vectors, np.load(tmp_path / "theirs.npy"))
    assert not embedding.vectors.flags.owndata
    assert read_csv(tmp_path / "ours.rows.csv") == read_csv(tmp_path / "theirs.rows.csv")
    again = fieldmark.describe(embedding.rows, features=embedding.vectors, encoder=ENCODER)
    pd.testing.assert_frame_equal(again.marks, fieldmark.describe(data, encoder=ENCODER).marks)


def test_predict_agrees_with_the_command(run, data, pixels, tmp_path):
    command("predict", run, data, "-o", tmp_path / "theirs.csv")
    theirs = pd.read_csv(tmp_path / "theirs.csv")
    for images in (data, pixels):
        ours = fieldmark.load(run).predict(images)
        assert list(ours["predicted"]) == list(theirs["predicted"])
        assert list(ours["probability"]) == list(theirs["probability"])
        assert list(ours["unlike_every_class"]) == list(theirs["unlike_every_class"])


def test_the_other_jobs_give_their_tables(data, out, pixels, frame, tmp_path):
    compared = fieldmark.compare(data, out, encoder=ENCODER, rows=["probe"]).comparison
    assert 0.9 < compared.set_index("method")["accuracy"]["probe"] <= 1
    bridged = fieldmark.bridge(data, out, encoder=ENCODER, pairs="a:b", recipes=["default", "paper"])
    assert list(bridged.pairs["recipe"]) == ["default", "paper"]
    training = fieldmark.train(
        pixels, tmp_path / "net.onnx", labels=frame["label"], encoder=ENCODER, hidden=[8, 4]
    )
    assert (training.classes, training.model.exists()) == (["a", "b", "c"], True)
    assert len(fieldmark.demo(classes=2, per_class=6, encoder=ENCODER).images) == 12


def test_a_temporary_run_lasts_as_long_as_its_object(data, out):
    run = fieldmark.subclasses(data, encoder=ENCODER)
    folder, saved = run.folder, run.save(out)
    with pytest.raises(fieldmark.UsageError, match="exists already"):
        run.save(out)
    with pytest.raises(fieldmark.Error, match=r"fieldmark\.describe adds"):
        run.marks  # noqa: B018
    del run
    gc.collect()
    assert not folder.exists()
    assert len(pickle.loads(pickle.dumps(saved)).images) == 48


def test_tables_of_two_jobs_are_never_mixed(data, out):
    first = fieldmark.subclasses(data, out, encoder=ENCODER)
    fieldmark.subclasses(data, out, encoder=ENCODER, max_per_class=12)
    with pytest.raises(fieldmark.Error, match="load it again"):
        first.images  # noqa: B018


def test_a_part_on_other_data_in_memory_is_not_kept_beside_this(pixels, frame, out):
    fieldmark.describe(pixels, out, labels=frame["label"], encoder=ENCODER)
    with pytest.raises(fieldmark.Error, match="on other images"):
        fieldmark.subclasses(255 - pixels, out, labels=frame["label"], encoder=ENCODER)


def test_a_notebook_shows_pictures_and_labels_as_text(pixels):
    labels = ["<script>alert(1)</script>"] * 16 + ['"><b'] * 32
    page = fieldmark.run(pixels, labels=labels, encoder=ENCODER)._repr_html_()
    assert "<script" not in page
    assert '"><b' not in page.replace('left"><b>', "")
    assert "&lt;script&gt;" in page
    assert page.count("data:image/jpeg") >= 10


def test_a_run_of_the_first_format_opens():
    run = fieldmark.load(FIXTURES / "run-format-1")
    assert set(run.verdicts["label"]) == set(run.images["label"])
    assert run.result["describe"]["classes"][0]["name"] in run._repr_html_()


@pytest.mark.parametrize(
    ("arguments", "options", "kind", "message"),
    [
        (["data"], {"mark": 2}, TypeError, "did you mean 'marks'"),
        (["data"], {"marks": 2.5}, TypeError, "marks must be a whole number"),
        (["data"], {"seed": -1}, TypeError, "not negative"),
        (["data"], {"quiet": "no"}, TypeError, "True or False"),
        (["data"], {"max_per_class": -1}, ValueError, "`max_per_class` is -1"),
        (["data"], {"view": "sideways"}, ValueError, "must be one of auto"),
        (["data"], {"labels": [1]}, ValueError, "has its own"),
        (["data", "data"], {}, fieldmark.Error, "data"),
        (["data"], {"features": "absent.npy"}, OSError, "absent.npy"),
        (["absent"], {}, fieldmark.Error, "absent"),
        ([np.zeros((4, 2)), [1, 1, 2, 2]], {}, TypeError, "give labels as"),
        ([np.zeros((4, 2))], {"labels": [1]}, ValueError, "1 labels for 4 rows"),
        ([np.zeros((4, 2))], {}, fieldmark.Error, "label"),
        ([np.array([[1], [np.nan]])], {"labels": "ab"}, ValueError, "a label for each row"),
        ([np.array([[1], [np.nan]])], {"labels": [1, 2]}, ValueError, "row 1 .* NaN"),
        ([np.zeros((2, 9, 9, 9))], {"labels": [1, 2]}, ValueError, r"shape \(9, 9, 9\)"),
        ([np.zeros((9, 9, 3))], {"labels": [1]}, ValueError, "one colour image"),
        ([["x", "y"]], {"labels": {"x": 1, "y": 2}}, ValueError, "in order"),
        ([pd.Series(["x", "y"])], {"labels": pd.Series([1, 2])[::-1]}, ValueError, "another order"),
        ([[]], {"labels": []}, ValueError, "no rows"),
        ([[1, 2]], {"labels": [1, 2]}, TypeError, "an image must be"),
    ],
)
@pytest.mark.usefixtures("data")
def test_mistakes_raise_ordinary_exceptions(arguments, options, kind, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(kind, match=message):
        fieldmark.run(*arguments, **options, encoder=ENCODER)
    assert [path.name for path in Path().iterdir()] == ["data"]


def test_a_job_on_paths_imports_nothing_heavy(data, out):
    script = "import sys, fieldmark; fieldmark.run(*sys.argv[1:3], encoder=sys.argv[3]); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script, data, out, ENCODER], text=True).split()
    assert not {"numpy", "pandas", "openvino", "sklearn", "torch"} & set(modules)
