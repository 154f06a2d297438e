"""What a run holds, and that it comes out the same."""

import contextlib
import json
import os
import re
import shutil
import sqlite3
import subprocess

import numpy as np
import pytest
from PIL import ExifTags, Image
from support import (
    COMMAND,
    FIXTURES,
    TINY,
    blobs,
    contents,
    draw,
    draw_classes,
    failure,
    fieldmark,
    manifest_rows,
    read_csv,
    read_json,
    result_of,
    write_csv,
)


def report_data(run):
    html = (run / "report.html").read_text(encoding="utf-8")
    return json.loads(re.search(r'id="data">(.*?)</script>', html, re.DOTALL)[1])


def assert_same_run(one, other):
    assert result_of(one) == result_of(other)
    for name in ("images.csv", "classifier.json", "thumbnails.json", "marks.npy", "views/embedding.npy"):
        assert (one / name).read_bytes() == (other / name).read_bytes(), name


def cached_entries(cache):
    with contextlib.suppress(sqlite3.OperationalError):
        address = (cache / "cache.sqlite").as_uri() + "?mode=ro"
        with contextlib.closing(sqlite3.connect(address, uri=True)) as database:
            return database.execute("SELECT rowid, key FROM entries").fetchall()
    return []


def test_one_thread_and_two_give_the_same_run(tmp_path, monkeypatch):
    data = draw_classes(tmp_path / "data", count=30)
    for threads in (1, 2):
        monkeypatch.setenv("FIELDMARK_CACHE", str(tmp_path / f"cache{threads}"))
        fieldmark("run", data, "-o", tmp_path / f"run{threads}", "--threads", threads, *TINY)
    assert_same_run(tmp_path / "run1", tmp_path / "run2")


def test_a_killed_job_resumes_without_encoding_anything_twice(tmp_path, out, monkeypatch):
    arguments = ["subclasses", draw_classes(tmp_path / "data", count=150), "-o", out, *TINY]
    monkeypatch.setenv("FIELDMARK_CACHE", str(tmp_path / "cache"))
    with subprocess.Popen([COMMAND, *arguments], stdout=subprocess.DEVNULL) as process:
        while not cached_entries(tmp_path / "cache") and process.poll() is None:
            pass
        process.kill()
    before = cached_entries(tmp_path / "cache")
    assert before
    fieldmark(*arguments)
    # An entry that is stored again gets a new row id.
    assert set(before) <= set(cached_entries(tmp_path / "cache"))
    assert len(read_csv(out / "images.csv")) == 450


def test_a_job_killed_while_saving_can_be_run_again(data, run, out):
    (out / ".fieldmark-staging").mkdir(parents=True)
    (out / ".fieldmark-staging/images.csv").write_text("half")
    (out / "result.json").write_text('{"format": 1, "fieldmark": "0.1.0"}')
    assert "no job has finished" in failure("report", out)
    fieldmark("run", data, "-o", out, *TINY)
    assert contents(out).keys() == contents(run).keys()


def test_individuals_and_copies_stay_on_one_side(tmp_path, out):
    data = draw_classes(tmp_path / "data", "ab", 60)
    rows = [row | {"Animal": f"no. {index // 3}"} for index, row in enumerate(manifest_rows(data))]
    originals = [row["path"] for row in rows[::5]]
    for row in rows[::5]:
        copy = row["path"] + ".png"
        with Image.open(data / row["path"]) as image:
            image.putpixel((0, 0), tuple(value ^ 1 for value in image.getpixel((0, 0))))
            image.save(data / copy)
        rows.append(row | {"path": copy, "Animal": ""})
    fieldmark("describe", write_csv(data / "list.csv", rows), "-o", out, "--individual", "animal", *TINY)
    splits = {row["path"]: row["split"] for row in read_csv(out / "images.csv")}
    assert len({(row["Animal"], splits[row["path"]]) for row in rows if row["Animal"]}) == 40
    assert all(splits[path] == splits[path + ".png"] for path in originals)
    assert {splits[path] for path in originals} == {"train", "test"}


def test_a_copy_across_a_given_split_is_reported(tmp_path, out):
    draw_classes(tmp_path / "data/train")
    draw_classes(tmp_path / "data/test", count=4, seed=1)
    shutil.copy(tmp_path / "data/train/a/0.png", tmp_path / "data/test/a/copy.png")
    assert "1 test image has a near-copy" in fieldmark("run", tmp_path / "data", "-o", out, *TINY).stdout
    [leak] = result_of(out)["data"]["leaks"]
    assert (leak["test"]["path"], leak["train"]["path"]) == ("test/a/copy.png", "train/a/0.png")


def test_different_pictures_with_the_same_vector_are_not_called_copies(tmp_path, out):
    random = np.random.default_rng(0)
    rows = [f"{index}.png,a,{'test' if index < 10 else 'train'}" for index in range(60)]
    (tmp_path / "data.csv").write_text("\n".join(["path,label,split", *rows]))
    pictures = random.integers(0, 255, (60, 16, 16), dtype=np.uint8)
    pictures[1] = pictures[21][:, ::-1]
    for index, picture in enumerate(pictures):
        Image.fromarray(picture).save(tmp_path / f"{index}.png")
    vectors = random.normal(size=(60, 32))
    vectors[:2] = vectors[20:22]
    np.save(tmp_path / "vectors.npy", vectors)
    fieldmark("subclasses", tmp_path / "data.csv", "-o", out, "--features", tmp_path / "vectors.npy")
    assert [leak["test"]["path"] for leak in result_of(out)["data"]["leaks"]] == ["1.png"]


def test_the_users_columns_keep_their_names_unless_taken(data, out):
    own = {"Site name": "Ås; north", "given_name": "Ann", "role": "prey", "given_role": "bait", "id": "007"}
    table = write_csv(data / "list.csv", [row | own for row in manifest_rows(data)])
    for command in ("describe", "subclasses"):
        fieldmark(command, table, "-o", out, *TINY)
    row = read_csv(out / "images.csv")[0]
    assert list(row)[-5:] == ["Site name", "given_name", "given_role", "given_given_role", "id"]
    assert list(row.values())[-5:] == list(own.values())


def test_odd_names_stay_text(tmp_path, out):
    names = ['say "hi", it\'s', "<!--<script>alert(1)", "=SUM(A1)", os.fsdecode(b"caf\xe9"), "red\x1b[31m"]
    data = draw_classes(tmp_path / "data", names, 6)
    (data / names[0] / os.fsdecode(b"<b>\xff.png")).write_text("no image")
    done = fieldmark("run", data, "-o", out, *TINY)
    assert "\x1b" not in done.stdout
    assert "<b>%FF.png" in done.stderr
    shown = {*names[:3], "caf%E9", names[4]}
    result = report_data(out)["result"]
    assert {entry["name"] for entry in result["describe"]["classes"]} == shown
    assert result["data"]["skipped"][0]["path"].endswith("<b>%FF.png")
    assert "<script>alert" not in (out / "report.html").read_text(encoding="utf-8")
    assert "caf%E9/0.png" in fieldmark("predict", out, data).stdout
    fieldmark("predict", out, data, "-o", tmp_path / "predicted.csv", cwd=data)
    fieldmark("export", out, "-o", tmp_path / "export.csv")
    for file in (out / "images.csv", tmp_path / "predicted.csv", tmp_path / "export.csv"):
        assert not any(cell.startswith("=") for row in read_csv(file) for cell in row.values())
    fieldmark("describe", data, "-o", out, "--only", f"{names[0]},{names[2]}", *TINY)
    assert {entry["name"] for entry in read_json(out / "classifier.json")["classes"]} == {names[0], names[2]}


def test_the_report_holds_no_folder_and_no_exif_value(tmp_path, out):
    rows = []
    for index in range(80):
        exif = Image.Exif()
        exif[ExifTags.Base.Make] = ("Secretcam", "Othercam")[index % 2]
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = f"201{index % 2}:03:04 05:06:07"
        draw(tmp_path / f"{index}.jpg", (120, 120, 120), index, exif=exif)
        rows.append({"path": f"{tmp_path}/{index}.jpg", "label": "x", "disk": f"{tmp_path}/disk{index % 2}"})
    rows.append({"path": f"{tmp_path}/unlabelled.jpg", "label": "", "disk": ""})
    features = blobs(tmp_path / "f.npy", [index % 2 for index in range(81)])
    fieldmark("subclasses", write_csv(tmp_path / "list.csv", rows), "-o", out, "--features", features, *TINY)
    data = report_data(out)
    follows = {entry["source"] for entry in data["result"]["subclasses"]["classes"][0]["follows"]}
    assert {"column", "camera", "date"} <= follows
    assert data["thumbnails"]
    for secret in (str(tmp_path), str(FIXTURES), "Secretcam", "Othercam", "2010-03", "2011-03"):
        assert secret not in json.dumps(data)


def test_the_report_is_rebuilt_from_the_run_alone(data, out, tmp_path):
    fieldmark("run", data, "-o", out, *TINY)
    before = contents(out)
    shutil.rmtree(data)
    (out / "report.html").unlink()
    fieldmark("report", out)
    assert contents(out) == before
    assert "is not a fieldmark run" in failure("report", tmp_path)


def test_a_run_of_format_1_still_opens(tmp_path):
    """The kept run is never made again: a later format adds a folder beside it."""
    run = shutil.copytree(FIXTURES / "run-format-1", tmp_path / "run")
    images = {row["path"]: row for row in read_csv(run / "images.csv")}

    fieldmark("predict", run, run / "creatures", "-o", tmp_path / "predicted.csv", *TINY)
    predicted = {row["path"].split("creatures/")[-1]: row for row in read_csv(tmp_path / "predicted.csv")}
    for path, row in images.items():
        assert predicted[path]["predicted"] == row["predicted"]
        assert float(predicted[path]["probability"]) == pytest.approx(float(row["confidence"]), abs=0.01)

    assert fieldmark("export", run, "-o", tmp_path / "export.csv").stderr == ""
    labels = {row["label"] for row in read_csv(tmp_path / "export.csv")}
    assert labels == {"first kind", "pevolal-2", "leminil"}

    fieldmark("report", run)
    assert report_data(run)["result"]["data"]["images"] == len(images)
