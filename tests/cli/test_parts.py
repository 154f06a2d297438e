"""`describe` and `subclasses` share a run, and each replaces only its own part."""

import shutil

import numpy as np
import pytest
from support import TINY, contents, draw, draw_classes, failure, fieldmark, read_csv, result_of

COLUMNS = {
    "describe": ("split", "predicted", "confidence"),
    "subclasses": ("subclass", "subclass_confidence", "role", "factor", "unsure_group"),
}
ORDERS = [("describe", "subclasses"), ("subclasses", "describe")]


def part_of(run, name):
    """A part's entry in result.json, and its cells by hash."""
    marker = "predicted" if name == "describe" else "role"
    rows = [row for row in read_csv(run / "images.csv") if row[marker]]
    return result_of(run)[name], {row["hash"]: [row[column] for column in COLUMNS[name]] for row in rows}


@pytest.mark.parametrize("order", ORDERS)
def test_the_two_parts_make_a_whole_run(data, out, run, order):
    for command in order:
        fieldmark(command, data, "-o", out, *TINY)
    for name in order:
        assert part_of(out, name) == part_of(run, name)
    assert contents(out).keys() == contents(run).keys()
    assert (out / "images.csv").read_bytes() == (run / "images.csv").read_bytes()


@pytest.mark.parametrize(("fresh", "kept"), ORDERS)
def test_a_sample_leaves_the_other_part_whole(data, run, fresh, kept):
    before = part_of(run, kept)
    done = fieldmark(fresh, data, "-o", run, "--max-per-class", 6, *TINY)
    assert f"`{kept}` in this run is kept" in done.stderr
    assert part_of(run, kept) == before
    assert len(part_of(run, fresh)[1]) == 18
    assert len(read_csv(run / "images.csv")) == 48


def test_only_two_classes_leave_the_subclasses_and_their_vectors(data, run):
    before = part_of(run, "subclasses")
    fieldmark("describe", data, "-o", run, "--only", "a,c", *TINY)
    assert part_of(run, "subclasses") == before
    assert {row["label"] for row in read_csv(run / "images.csv") if row["predicted"]} == {"a", "c"}
    assert len(np.load(run / "views/embedding.npy")) == 48


def test_samples_with_no_image_in_common_share_a_run(tmp_path, out):
    data = draw_classes(tmp_path / "data", "ab", 100)
    fieldmark("describe", data, "-o", out, "--max-per-class", 4, *TINY)
    fieldmark("subclasses", data, "-o", out, "--max-per-class", 1, "--seed", 1, *TINY)
    assert len(read_csv(out / "images.csv")) == 10


@pytest.mark.parametrize(("fresh", "kept"), ORDERS)
def test_added_edited_and_relabelled_images_have_one_row(data, run, fresh, kept):
    draw(data / "a/new.png", (200, 60, 60), seed=777)
    draw(data / "a/0.png", (200, 60, 60), seed=778)
    (data / "a/1.png").rename(data / "b/moved.png")
    fieldmark(fresh, data, "-o", run, *TINY)
    paths = [row["path"] for row in read_csv(run / "images.csv")]
    assert paths == sorted(str(file.relative_to(data)) for file in data.glob("*/*"))
    assert len(part_of(run, kept)[1]) == 46


def test_the_same_images_under_other_paths_have_one_row(data, run, tmp_path):
    before = part_of(run, "describe")
    fieldmark("embed", data, "-o", tmp_path / "f.npy", *TINY)
    fieldmark("subclasses", tmp_path / "f.rows.csv", "-o", run, *TINY)
    assert part_of(run, "describe") == before
    assert len(read_csv(run / "images.csv")) == 48


@pytest.mark.parametrize("command", COLUMNS)
def test_one_part_cannot_be_of_other_data(data, run, tmp_path, command):
    other = draw_classes(tmp_path / "other", "xy", seed=1)
    shutil.copy(data / "a/0.png", other / "x/shared.png")
    before = contents(run)
    assert "on other images" in failure(command, other, "-o", run, *TINY)
    assert contents(run) == before
    fieldmark("run", other, "-o", run, *TINY)
    assert {row["label"] for row in read_csv(run / "images.csv")} == {"x", "y"}


def test_a_view_that_no_part_uses_is_removed(data, run):
    fieldmark("subclasses", data, "-o", run, "--view", "pixels")
    assert {file.name for file in run.glob("views/*.npy")} == {"embedding.npy", "pixels.npy"}
    fieldmark("subclasses", data, "-o", run, *TINY)
    assert {file.name for file in run.glob("views/*.npy")} == {"embedding.npy"}
