"""`serve`: clustering again, trying phrases and classifying, against the commands that do the same."""

import csv
import io
import shutil
from pathlib import Path

import numpy as np
import pytest
from serving import Server, serving
from support import FIXTURES, TINY, blobs, contents, draw_classes, fieldmark, read_csv, read_json, write_csv

# Class x has three kinds, and y has one.
KINDS = [0] * 60 + [1] * 40 + [2] * 30 + [3] * 50


def run_on_kinds(folder: Path, *options: object) -> Path:
    data = write_csv(folder / "data.csv", [{"label": "y" if kind == 3 else "x"} for kind in KINDS])
    features = blobs(folder / "f.npy", KINDS)
    fieldmark("subclasses", data, "--features", features, "-o", folder / "run", *TINY, *options)
    return folder / "run"


def sizes(server: Server, **fields: object) -> list[list[int]]:
    classes = server.ask("/api/clusters", **fields).json()["classes"]
    return [[group["images"] for group in entry["groups"]] for entry in classes]


def groups(server: Server, **fields: object) -> list[str]:
    table = server.ask("/api/clusters.csv", **fields).body.decode("utf-8-sig")
    return [row["group"] for row in csv.DictReader(io.StringIO(table))]


def test_each_method_finds_the_planted_kinds_and_leaves_the_run(tmp_path: Path) -> None:
    run = run_on_kinds(tmp_path)
    before = contents(run)
    planted = [str(kind % 3 + 1) for kind in KINDS]
    with serving(run) as server:
        for method in ("default", "paper", "mixture"):
            assert groups(server, method=method, eps=6) == planted
            assert server.ask("/api/clusters", method=method).json()["tested"] == (method == "default")
        assert [len(of_class) for of_class in sizes(server, level=1)] == [2, 1]
        assert sizes(server, level=2) == [[60, 40, 30], [50]]
        assert server.ask("/api/clusters", method="paper", eps=6).json()["split"] == 1
        assert sizes(server, method="paper", eps=1000) == [[130], [50]]
        assert groups(server, method="paper", eps=1e-6) == [""] * len(KINDS)
        assert server.ask("/api/clusters", method="paper").json()["paper"]["automatic"]
        for wrong in ({"method": "other"}, {"eps": -1}, {"eps": "nan"}, {"eps": "1x"}, {"level": -1}):
            assert server.ask("/api/clusters", **wrong).status == 400
        assert "classifier.json" in server.try_phrase("spots").error(422)
    assert contents(run) == before


def test_a_level_below_the_tested_ones_has_no_guarantee(tmp_path: Path) -> None:
    run = run_on_kinds(tmp_path)
    text = (run / "result.json").read_text()
    head, _, tail = text.rpartition('"accepted": true')
    with serving(run) as server:
        assert server.ask("/api/clusters", level=2).json()["tested"]
        (run / "result.json").write_text(f'{head}"accepted": false{tail}')
        assert [len(of_class) for of_class in sizes(server)] == [2, 1]
        assert server.ask("/api/clusters").json()["tested"]
        deeper = server.ask("/api/clusters", level=2).json()
        assert not deeper["tested"]
        assert [entry["tested"] for entry in deeper["classes"]] == [False, True]


@pytest.mark.parametrize("kept", ["by another method", "without its tree"])
def test_searches_again_where_the_run_kept_no_tree(tmp_path: Path, kept: str) -> None:
    run = run_on_kinds(tmp_path, "--cluster", "paper" if kept == "by another method" else "default")
    if kept == "without its tree":
        rows = read_csv(run / "images.csv")
        write_csv(run / "images.csv", [{key: row[key] for key in row if key != "tree_node"} for row in rows])
    with serving(run) as server:
        assert sizes(server) == [[60, 40, 30], [50]]


def test_the_users_vectors_are_checked(tmp_path: Path) -> None:
    run = run_on_kinds(tmp_path)
    (tmp_path / "moved").mkdir()
    shutil.move(tmp_path / "f.npy", tmp_path / "moved")
    with serving(run) as server:
        assert sizes(server) == [[60, 40, 30], [50]]  # The kept tree needs no vectors.
        assert "--data" in server.ask("/api/clusters", method="paper").error(422)
        np.save(tmp_path / "f.npy", np.load(tmp_path / "moved/f.npy")[::-1])
        assert "has changed" in server.ask("/api/clusters", method="paper").error(422)
    with serving(run, "--data", tmp_path / "moved") as server:
        assert sizes(server, method="paper", eps=6) == [[60, 40, 30], [50]]


@pytest.mark.parametrize("view", ["pixels", "explanations"])
def test_the_papers_method_agrees_with_the_command(tmp_path: Path, out: Path, view: str) -> None:
    data = draw_classes(tmp_path / "data", count=48)
    fieldmark("subclasses", data, "--view", view, "--cluster", "paper", "-o", out, *TINY)
    with serving(out) as server:
        live = server.ask("/api/clusters", method="paper").json()["paper"]
    assert live == read_json(out / "result.json")["subclasses"]["paper"]


def test_a_mark_typed_in_passes_as_it_did_in_the_search(shared_run: Path) -> None:
    classes = read_json(shared_run / "result.json")["describe"]["classes"]
    marks = [(entry["name"], entry["marks"][0]) for entry in classes if entry["marks"]]
    assert marks
    with serving(shared_run) as server:
        for name, mark in marks:
            trial = server.try_phrase(mark["text"].upper()).json()
            own = next(entry for entry in trial["classes"] if entry["name"] == name)
            assert (trial["text"], trial["slot"]) == (mark["text"], mark["slot"])
            assert own["verdict"] == "passes"
            assert own["is_mark"]
            assert own["support"] == pytest.approx(mark["support"], abs=2e-3)


def test_a_new_phrase_is_chosen_on_training_images_alone(run: Path, shared_run: Path) -> None:
    rows = read_csv(run / "images.csv")
    tests = [row for row in rows if row["split"] == "test"]
    for row in tests:
        row["label"] = {"a": "b", "b": "c", "c": "a"}[row["label"]]
    write_csv(run / "images.csv", rows)
    before = contents(run)
    with serving(shared_run) as server, serving(run) as relabelled:
        for tries, text in enumerate(("<b>zigzag</b> {}", "qux"), start=1):
            true, false = (
                one.try_phrase(text, alternatives=["a plain look"]).json() for one in (server, relabelled)
            )
            assert (true["text"], true["tries"]) == (text, tries)
            assert "a plain look" in true["rivals"]
            assert true["classes"] == false["classes"]
            assert true["effect"]["taken_by"] == false["effect"]["taken_by"]
            effect = true["effect"]
            assert effect["held_out"]
            assert effect["judged_images"] == len(tests)
            assert effect["gain"]["value"] == pytest.approx(
                effect["after"]["value"] - effect["before"]["value"], abs=1e-3
            )
            assert effect["before"]["value"] + false["effect"]["before"]["value"] <= 1.001
        alone = server.try_phrase("qux", as_written=True).json()
        assert alone["prompt"] == "qux"
        ends = [{image["hash"] for image in alone["ranking"][end]} for end in ("strongest", "weakest")]
        assert len(ends[0]) == 16
        assert not ends[0] & ends[1]
        for wrong in (" ", "x" * 301):
            assert server.try_phrase(wrong).status == 400
    assert contents(run) == before


def test_phrases_find_their_slot_and_small_runs_say_that_nothing_was_held_out(
    tmp_path: Path, out: Path
) -> None:
    fieldmark("describe", draw_classes(tmp_path / "small", count=8), "--subject", "a bird", "-o", out, *TINY)
    with serving(out) as server:
        listed = server.try_phrase("Pink beak", alternatives=["a grey bill"]).json()
        assert (listed["text"], listed["slot"]) == ("a pink beak", "beak colour")
        assert "in place of yours" in listed["notes"][0]
        assert {entry["verdict"] for entry in server.try_phrase("no crest").json()["classes"]} == {"unjudged"}
        trial = server.try_phrase("a purple tag").json()
        assert trial["prompt"] == "a bird with a purple tag"
        assert "an orange tag" in trial["rivals"]
        assert not trial["effect"]["held_out"]
        assert trial["effect"]["judged_images"] == 24
        assert "fieldmark subclasses" in server.ask("/api/clusters").error(400)


def test_classifies_as_predict_does(shared_run: Path, data: Path, tmp_path: Path) -> None:
    files = [data / name / "0.png" for name in "abc"]
    fieldmark("predict", shared_run, *files, "-o", tmp_path / "p.csv")
    with serving(shared_run) as server:
        for file, row in zip(files, read_csv(tmp_path / "p.csv"), strict=True):
            found = server.ask("/api/classify", "POST", file.read_bytes()).json()
            assert (found["label"], found["runner_up"]) == (row["predicted"], row["runner_up"])
            assert found["probability"] == pytest.approx(float(row["probability"]), abs=2e-3)
            assert all(reason["text"] in row["why"] for reason in found["reasons"])
            parts = float(row["baseline"]) + sum(reason["contribution"] for reason in found["reasons"])
            assert parts == pytest.approx(found["lead"], abs=0.03)
        assert "not a JPEG" in server.ask("/api/classify", "POST", b"<svg/>").error(422)
        assert "empty" in server.ask("/api/classify", "POST", b"").error(422)


def test_no_phrase_is_tried_on_another_encoders_vectors(run: Path, data: Path) -> None:
    fieldmark("describe", data, "-o", run, "--encoder", FIXTURES / "tiny-clip")
    with serving(run) as server:
        assert "another encoder" in server.try_phrase("spots").error(422)


def test_the_live_tools_warn_of_the_papers_phrases(data: Path, out: Path) -> None:
    fieldmark("describe", data, "-o", out, *TINY, "--search", "paper", "--pretraining", 2, "--generations", 2)
    with serving(out) as server:
        assert "fitted afresh" in server.try_phrase("spots").json()["notes"][0]
        assert (
            "truth rule"
            in server.ask("/api/classify", "POST", (data / "a/0.png").read_bytes()).json()["notes"][0]
        )
