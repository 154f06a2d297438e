"""`embed`, `--features` and `--view pixels`."""

import os
import subprocess

import numpy as np
import pytest
from support import (
    COMMAND,
    TINY,
    blobs,
    draw,
    failure,
    fieldmark,
    manifest_rows,
    read_csv,
    read_json,
    result_of,
    write_csv,
)


@pytest.fixture
def labels(tmp_path):
    """A table with no paths. In `features`, its first class is two blobs."""
    return write_csv(tmp_path / "labels.csv", [{"label": label} for label in "x" * 100 + "y" * 60])


@pytest.fixture
def features(tmp_path):
    return ("--features", blobs(tmp_path / "f.npy", [0] * 60 + [1] * 40 + [2] * 60))


def test_features_need_no_paths_images_or_encoder(labels, features, out):
    fieldmark("subclasses", labels, "-o", out, *features)
    rows = read_csv(out / "images.csv")
    assert [row["subclass"] for row in rows] == ["1"] * 60 + ["2"] * 40 + [""] * 60
    assert [int(row["data_row"]) for row in rows] == list(range(160))


def test_foreign_vectors_give_subclasses_but_no_marks(labels, features, out):
    assert "no phrase can be scored" in failure("describe", labels, "-o", out, *features)
    done = fieldmark("run", labels, "-o", out, *features)
    assert "No marks are sought" in done.stderr
    assert "1 of 2 labels hides subclasses" in done.stdout


def test_paths_that_lead_nowhere_are_mentioned(labels, features, out):
    write_csv(labels, [row | {"path": f"{index}.jpg"} for index, row in enumerate(read_csv(labels))])
    assert "alone: 160, first 0.jpg" in fieldmark("subclasses", labels, "-o", out, *features).stderr


def test_a_wrong_row_count_gives_both_numbers(labels, tmp_path, out):
    message = failure("subclasses", labels, "-o", out, "--features", blobs(tmp_path / "f.npy", [0] * 7))
    assert "has 7 rows" in message
    assert "has 160" in message


def test_vectors_from_embed_give_the_same_run(data, run, tmp_path, out):
    (data / "a/broken.png").write_text("no image")
    vectors = tmp_path / "f.npy"
    fieldmark("embed", data, "-o", vectors, *TINY)
    assert np.linalg.norm(np.load(vectors), axis=1) == pytest.approx(np.ones(48), abs=1e-4)
    assert "f.rows.csv as DATA" in failure("run", data, "-o", out, "--features", vectors, *TINY)
    fieldmark("run", tmp_path / "f.rows.csv", "-o", out, "--features", vectors, *TINY)
    for column in ("hash", "split", "predicted", "subclass"):
        ours, theirs = ([row[column] for row in read_csv(folder / "images.csv")] for folder in (out, run))
        assert ours == theirs


def test_marks_come_from_the_images_beside_foreign_vectors(data, run, tmp_path, out):
    done = fieldmark("run", data, "-o", out, "--features", blobs(tmp_path / "f.npy", [0] * 48), *TINY)
    assert "marks are found from the images" in done.stderr
    assert read_json(out / "classifier.json") == read_json(run / "classifier.json")
    assert result_of(out)["subclasses"]["view"] == "features"


@pytest.mark.parametrize("output", ["f.npy", "data/f.npy", "new/folder/f.npy", "shortcut/f.npy"])
@pytest.mark.parametrize("source", ["data", "alias", "alias/list.csv"])
def test_the_rows_of_embed_are_data_from_any_folder(data, tmp_path, source, output):
    (tmp_path / "far/down/here").mkdir(parents=True)
    (tmp_path / "shortcut").symlink_to("far/down/here")
    (tmp_path / "alias").symlink_to("data")
    write_csv(data / "list.csv", [row | {"path": "../data/" + row["path"]} for row in manifest_rows(data)])
    fieldmark("embed", source, "-o", output, *TINY, cwd=tmp_path)
    rows = (tmp_path / output).with_suffix(".rows.csv")
    fieldmark("embed", rows, "-o", tmp_path / "again.npy", *TINY, cwd=tmp_path / "far")
    assert np.array_equal(np.load(tmp_path / "again.npy"), np.load(tmp_path / output))


def test_pixels_need_no_encoder(tmp_path, out):
    for index in range(70):
        draw(tmp_path / f"data/mixed/{index:02}.png", (200, 60, 60) if index < 40 else (60, 60, 200), index)
    fieldmark("subclasses", tmp_path / "data", "-o", out, "--view", "pixels")
    assert [row["subclass"] for row in read_csv(out / "images.csv")] == ["1"] * 40 + ["2"] * 30


def peak_bytes(*arguments):
    with subprocess.Popen([COMMAND, *map(str, arguments)], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return usage.ru_maxrss * 1024


def test_memory_grows_by_less_than_three_times_the_vectors(tmp_path):
    peaks = []
    for count in (2_000, 12_000):
        labels = write_csv(tmp_path / "labels.csv", [{"label": f"c{row % 10}"} for row in range(count)])
        # Written in pieces, since a child's peak starts from its parent's.
        with (tmp_path / "f.npy").open("wb") as stream:
            header = {"descr": "<f4", "fortran_order": False, "shape": (count, 768)}
            np.lib.format.write_array_header_1_0(stream, header)
            for seed in range(count // 100):
                stream.write(np.random.default_rng(seed).standard_normal((100, 768), np.float32).tobytes())
        arguments = ("subclasses", labels, "-o", tmp_path / str(count), "--features", tmp_path / "f.npy")
        peaks.append(peak_bytes(*arguments, "--threads", 1))
    assert peaks[1] - peaks[0] < 3 * 10_000 * 768 * 4
