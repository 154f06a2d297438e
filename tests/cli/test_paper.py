"""describe --search paper, with the lexicon as its mutator."""

from pathlib import Path

import pytest
from support import TINY, draw, draw_classes, failure, fieldmark, read_csv, read_json, result_of, write_csv

PAPER = (*TINY, "--search", "paper", "--pretraining", 25, "--generations", 40)


def predictions(rows: list[dict[str, str]]) -> dict[str, tuple[str, float]]:
    return {
        "/".join(Path(row["path"]).parts[-2:]): (
            row["predicted"],
            pytest.approx(float(row.get("confidence") or row["probability"]), abs=2e-3),
        )
        for row in rows
    }


@pytest.mark.parametrize(("templates", "prompts"), [("none", 1), ("photo", 5)])
def test_the_classifier_is_a_plain_mean_that_predict_takes(
    data: Path, out: Path, templates: str, prompts: int
) -> None:
    summary = fieldmark("describe", data, "-o", out, *PAPER, "--marks", 4, "--templates", templates).stdout
    part, classifier = result_of(out)["describe"], read_json(out / "classifier.json")
    for entry, stored in zip(part["classes"], classifier["classes"], strict=True):
        assert [mark["support"] for mark in entry["marks"]] == [None] * 4
        assert stored["bias"] == 0
        weight = pytest.approx(part["search"]["logit_scale"] / 4 / prompts, rel=1e-3)
        assert [mark["weight"] for mark in stored["marks"]] == [weight] * (4 * prompts)
        assert len({mark["prompt"] for mark in stored["marks"]}) == 4 * prompts

    done = fieldmark("predict", out, data, "-o", out.parent / "again.csv")
    assert predictions(read_csv(out.parent / "again.csv")) == predictions(read_csv(out / "images.csv"))
    for text in (summary, done.stderr, classifier["note"], (out / "report.html").read_text()):
        assert "passed no truth rule" in text
    assert part["search"]["truth_rules"] is classifier["truth_rules"] is False


def test_the_history_is_thinned_but_keeps_its_ends(data: Path, out: Path) -> None:
    fieldmark("describe", data, "-o", out, *PAPER, "--patience", 100)
    part = result_of(out)["describe"]
    stages = {
        stage: [entry for entry in part["history"] if entry["stage"] == stage]
        for stage in ("pre-training", "joint")
    }
    assert [(len(kept), kept[0]["generation"], kept[-1]["generation"]) for kept in stages.values()] == [
        (20, 0, 25),
        (20, 26, 66),
    ]
    assert stages["joint"][-1]["loss"] < stages["joint"][0]["loss"]
    assert stages["joint"][-1]["marks"] == [
        [mark["text"] for mark in entry["marks"]] for entry in part["classes"]
    ]
    assert (part["search"]["end"], part["search"]["mutator"]) == ("generations", "lexicon")

    fieldmark("describe", data, "-o", out, *PAPER, "--patience", 100, "--threads", 1)
    assert result_of(out)["describe"] == part


def test_it_keeps_to_given_phrases_negatives_and_scale(data: Path, out: Path, tmp_path: Path) -> None:
    given = ["spots", "bars", "a ring", "a dull sheen", "ribs"]
    phrases = write_csv(tmp_path / "phrases.csv", [{"phrase": phrase} for phrase in given])
    for index in range(3):
        draw(tmp_path / "others" / f"{index}.png", (20, 20, 20), index)
    options = ("--phrases", phrases, "--negatives", tmp_path / "others", "--logit-scale", 14.3, "--marks", 2)
    fieldmark("describe", data, "-o", out, *PAPER, *options, "--patience", 5)
    part = result_of(out)["describe"]
    assert {mark["text"] for entry in part["classes"] for mark in entry["marks"]} <= set(given)
    assert (part["search"]["logit_scale"], part["search"]["end"]) == (14.3, "converged")


def test_bad_settings_are_refused_before_any_encoding(data: Path, out: Path, tmp_path: Path) -> None:
    describe = ("describe", data, "-o", out)
    paper = (*describe, "--search", "paper")
    assert "need --search paper" in failure(*describe, "--prompt-length", 1, status=2)
    assert "--prompt-length is 0" in failure(*paper, "--prompt-length", 0, status=2)
    assert "none, photo or a file" in failure(*paper, "--templates", "clip", status=2)
    assert "not a folder" in failure(*paper, "--negatives", tmp_path / "absent")
    (tmp_path / "templates.txt").write_text("a photo of {}\n\na sketch\n")
    assert "line 3 of" in failure(*paper, "--templates", tmp_path / "templates.txt")

    files = sorted(draw_classes(tmp_path / "many", "a", 404).glob("a/*.png"))
    rows = [{"path": str(file), "label": str(index // 4)} for index, file in enumerate(files)]
    many = write_csv(tmp_path / "many.csv", rows)
    assert "at most 100 classes" in failure("describe", many, "-o", out, "--search", "paper")


def test_a_short_list_of_phrases_is_shared_out(data: Path, tmp_path: Path, out: Path) -> None:
    rows = [{"phrase": text} for text in ("red", "a green leaf", "blue spots", "stripes", "a long tail")]
    fieldmark("describe", data, "-o", out, *PAPER, "--phrases", write_csv(tmp_path / "phrases.csv", rows))
    lists = [
        {mark["text"] for mark in entry["marks"]} for entry in read_json(out / "classifier.json")["classes"]
    ]
    assert [len(texts) for texts in lists] == [2, 2, 2]
    assert lists.count(lists[0]) < 3
