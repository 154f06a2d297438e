"""The exported table and its tree of links."""

import os
import shutil
from collections import Counter

import pytest
from support import TINY, blobs, contents, draw, failure, fieldmark, read_csv, write_csv

OWN = {"confidence": "high", "Site name": "Ås; north", "hash": "007"}


def run_on(tmp_path, labels, names=None, columns=None):
    """A run in which the first 40 rows are one blob, the next 30 another, and all others a third."""
    names = names or [f"{index}.png" for index in range(len(labels))]
    rows = []
    for index, (label, name) in enumerate(zip(labels, names, strict=True)):
        draw(tmp_path / "data" / name, (120, 120, 120), index, format="PNG")
        rows.append({"File name": name, "Species": label} | (columns(index) if columns else {}))
    features = blobs(tmp_path / "f.npy", [0] * 40 + [1] * 30 + [2] * (len(rows) - 70))
    table = write_csv(tmp_path / "data/list.csv", rows)
    fieldmark("subclasses", table, "-o", tmp_path / "run", "--features", features)
    return tmp_path / "run"


@pytest.fixture
def pets(tmp_path):
    def columns(index):
        return {"split": ("train", "val", "")[index % 3]} | OWN

    return run_on(tmp_path, ["cat"] * 70 + ["dog"] * 30, columns=columns)


@pytest.fixture
def table(tmp_path):
    return tmp_path / "else/where/new.csv"


def links_in(folder):
    return {str(file.relative_to(folder)): file.resolve() for file in folder.rglob("*") if file.is_symlink()}


def test_the_table_is_the_users_with_the_labels_kept_apart(pets, table, out):
    fieldmark("export", pets, "-o", table)
    rows = read_csv(table)
    ours = ["old_label", "machine_label", "person_label", "fieldmark_confidence"]
    assert list(rows[0]) == ["path", "label", "split", *OWN, *ours]
    assert [row["label"] for row in rows] == ["cat-1"] * 40 + ["cat-2"] * 30 + ["dog"] * 30
    assert [row["old_label"] for row in rows] == ["cat"] * 70 + ["dog"] * 30
    assert [row["split"] for row in rows[:3]] == ["train", "val", ""]
    for row, image in zip(rows, read_csv(pets / "images.csv"), strict=True):
        assert (row["machine_label"], row["person_label"]) == (row["label"], "")
        assert row["fieldmark_confidence"] == image["subclass_confidence"]
        assert row.items() >= OWN.items()
    assert fieldmark("subclasses", table, "-o", out, *TINY).stdout.startswith("100 images in 3 classes\n")


def test_a_drawn_split_is_not_exported(run, table, out):
    fieldmark("export", run, "-o", table, "--links", out)
    assert "split" not in read_csv(table)[0]
    assert {folder.name for folder in out.glob("[!.]*")} == {"a", "b", "c"}


def test_a_subclass_never_takes_the_name_of_a_class(tmp_path, table):
    fieldmark("export", run_on(tmp_path, ["cat"] * 70 + ["Cat-1"] * 30), "-o", table)
    assert Counter(row["label"] for row in read_csv(table)) == {"cat--1": 40, "cat-2": 30, "Cat-1": 30}


def test_rows_that_the_run_did_not_see_keep_their_label(data, out, table):
    fieldmark("subclasses", data, "-o", out, "--max-per-class", 10, *TINY)
    assert "did not see 18 of the 48 rows" in fieldmark("export", out, "-o", table).stderr
    rows = read_csv(table)
    assert Counter(row["label"] for row in rows if not row["machine_label"]) == {"a": 6, "b": 6, "c": 6}


def test_a_run_without_subclasses_says_so_and_skips_what_it_skipped(data, out, table):
    (data / "a/broken.png").write_text("no image")
    fieldmark("describe", data, "-o", out, *TINY)
    notes = fieldmark("export", out, "-o", table).stderr
    assert "has no subclasses" in notes
    assert "Skipped a/broken.png" in notes
    assert len(read_csv(table)) == 48


def test_moved_data_is_asked_for_and_matched_by_content(pets, tmp_path, table, data, out):
    moved = data.rename(tmp_path / "moved")
    assert "say where it is with --data" in failure("export", pets, "-o", table)
    assert "holds none of the images" in failure("export", pets, "-o", table, "--data", moved)
    (moved / "0.png").rename(moved / "renamed.png")
    rows = read_csv(moved / "list.csv")
    rows[0]["File name"] = "renamed.png"
    fieldmark("export", pets, "-o", table, "--data", write_csv(moved / "list.csv", rows[::-1]))
    last = read_csv(table)[-1]
    assert (last["path"], last["label"]) == ("../../moved/renamed.png", "cat-1")


def test_a_file_that_is_gone_keeps_its_row_but_gets_no_link(pets, table, tmp_path, out):
    (tmp_path / "data/0.png").unlink()
    assert "get no link" in fieldmark("export", pets, "-o", table, "--links", out).stderr
    assert read_csv(table)[0]["label"] == "cat-1"
    assert len(links_in(out)) == 99


def test_a_table_without_paths_is_exported_row_for_row(tmp_path, table, out):
    labels = write_csv(tmp_path / "labels.csv", [{"label": "x", "id": str(row)} for row in range(70)])
    features = blobs(tmp_path / "f.npy", [1] * 30 + [0] * 40)
    fieldmark("subclasses", labels, "-o", out, "--features", features)
    assert "nothing to link to" in failure("export", out, "-o", table, "--links", tmp_path / "links")
    fieldmark("export", out, "-o", table)
    rows = read_csv(table)
    assert [row["label"] for row in rows] == ["x-2"] * 30 + ["x-1"] * 40
    assert all(row["id"] == row["data_row"] and "path" not in row for row in rows)
    assert "in 2 classes" in fieldmark("subclasses", table, "-o", out, "--features", features).stdout


def test_links_are_sorted_by_split_and_new_label(pets, table, tmp_path, out):
    before = contents(tmp_path / "data")
    for _ in range(2):
        fieldmark("export", pets, "-o", table, "--links", f"{out}/")
    expected = {
        f"{row['split'] or 'train'}/{row['label']}/{index}.png": tmp_path / f"data/{index}.png"
        for index, row in enumerate(read_csv(table))
    }
    assert links_in(out) == expected
    assert contents(tmp_path / "data") == before


def test_link_names_are_safe_and_unique(tmp_path, table, out):
    labels = ["../up"] * 70 + ["a/b", "a:b", "..", ".hidden", "é" * 300, "A", "a"]
    names = [f"{index}/{'Same' if index % 2 else 'same'}.png" for index in range(len(labels))]
    names[0] = ".first.png"
    fieldmark("export", run_on(tmp_path, labels, names), "-o", table, "--links", out)
    links = links_in(out)
    assert len({name.lower() for name in links}) == len(set(links.values())) == len(labels)
    assert fieldmark("subclasses", out, "-o", tmp_path / "again", *TINY).stdout.startswith("77 images in 9 ")


def test_links_and_tables_reach_files_whose_names_are_not_utf8(data, table, tmp_path, out):
    odd = (data / "a/0.png").rename(data / "a" / os.fsdecode(b"caf\xe9.png"))
    fieldmark("subclasses", data, "-o", tmp_path / "run", *TINY)
    fieldmark("export", tmp_path / "run", "-o", table, "--links", out)
    assert "skipped" not in fieldmark("subclasses", table, "-o", tmp_path / "again", *TINY).stdout
    assert links_in(out)["a/caf%E9.png"] == odd


def test_links_never_replace_a_persons_work(run, data, table, tmp_path, out):
    export = ("export", run, "-o", table, "--data", data, "--links")
    assert "is not a tree of links" in failure(*export, run)
    assert "lies in the data" in failure(*export, data / "links", status=2)
    assert "lies in --links" in failure(*export, table.parent, status=2)
    assert not table.exists()
    fieldmark(*export, out)
    through_links = write_csv(tmp_path / "linked.csv", [{"path": "out/a/0.png", "label": "a"}])
    message = failure("export", run, "-o", table, "--data", through_links, "--links", out, status=2)
    assert "holds inputs" in message
    (out / "a/0.png").rename(out / "b/sorted by hand.png")
    assert "has changed since" in failure(*export, out)
    shutil.rmtree(out)
    fieldmark(*export, out)
    (out / "a/0.png").unlink()
    (out / "a/0.png").write_text("mine")
    assert "has changed since" in failure(*export, out)


def test_spellings_that_an_earlier_release_kept_apart_stay_apart(tmp_path, table):
    run = run_on(tmp_path, ["cat"] * 70 + ["dog"] * 30)
    wide = "\uff43\uff41\uff54"
    for file in (run / "images.csv", tmp_path / "data/list.csv"):
        file.write_text(file.read_text(encoding="utf-8").replace(",dog", f",{wide}"), encoding="utf-8")
    fieldmark("export", run, "-o", table)
    assert [row["machine_label"] for row in read_csv(table)] == ["cat-1"] * 40 + ["cat-2"] * 30 + [wide] * 30
