"""The table of baselines. The encoders are random, but the classes' colours are plain to any of them."""

import itertools
import shutil
from pathlib import Path
from typing import Any

import pytest
from chat_server import ChatServer
from support import FIXTURES, TINY, draw, draw_classes, failure, fieldmark, read_csv, read_json, write_csv

CLIP = ("--encoder", FIXTURES / "tiny-clip")
QUICK = (
    "--pretraining",
    2,
    "--generations",
    3,
    "--completions",
    2,
    "--token-passes",
    60,
    "--subject",
    "a leaf",
)
NAMES = ["001.Red_quagga", "002.GreenZorilla", "003.numbat"]


@pytest.fixture
def named(tmp_path: Path) -> Path:
    return draw_classes(tmp_path / "named", NAMES)


@pytest.fixture
def descriptions(tmp_path: Path) -> Path:
    rows = [
        {"label": label, "name": name, "description": text}
        for label, name in ((NAMES[0], ""), ("green zorilla", ""), (NAMES[2], "banded anteater"))
        for text in (f"a {label[-3:]} tail", "is small")
    ]
    return write_csv(tmp_path / "descriptions.csv", rows)


def rows_of(run: Path, *keys: str) -> dict[str, Any]:
    """By method, with a + for templates; just `keys` of each, if any are given."""
    rows = read_json(run / "result.json")["compare"]["rows"]
    return {
        row["method"] + "+" * bool(row["templates"]): [row.get(key) for key in keys] if keys else row
        for row in rows
    }


def texts(row: Any) -> list[list[str]]:
    return [entry["texts"] for entry in row["phrases"]]


def test_every_row_is_judged_on_the_split_of_describe(named: Path, out: Path, descriptions: Path) -> None:
    fieldmark("describe", named, "-o", out, *CLIP, "--subject", "a leaf")
    images = read_csv(out / "images.csv")
    printed = fieldmark("compare", named, "-o", out, *CLIP, *QUICK, "--descriptions", descriptions).stdout
    result, rows = read_json(out / "result.json"), rows_of(out)
    plain = ("class-name", "by-description", "attributes", "token-search", "paper-1", "paper-10")
    assert list(rows) == [key + end for key in plain for end in ("", "+")] + [
        "ours",
        "ours-llm",
        "nonsense",
        "probe",
    ]
    assert [key for key, row in rows.items() if not row["ran"]] == ["ours-llm"]
    assert "Not run. It needs --llm." in printed
    assert "file: descriptions.csv" in printed
    assert read_csv(out / "images.csv") == images

    evaluation = result["describe"]["evaluation"]
    assert result["compare"]["judged_images"] == evaluation["judged_images"]
    assert rows["ours"]["accuracy"] == evaluation["accuracy"]
    assert rows["ours"]["margin"] == pytest.approx(evaluation["margin"] | {"unit": "logit"}, abs=1e-3)
    for key, control in evaluation["controls"].items():
        assert rows[key]["accuracy"] == control["accuracy"]
        assert rows[key]["ours_minus_row"] == control["marks_minus_control"]
    for row in (row for row in rows.values() if row["ran"]):
        difference = rows["ours"]["accuracy"]["value"] - row["accuracy"]["value"]
        assert row["ours_minus_row"]["value"] == pytest.approx(difference, abs=1e-3)
        assert 0 <= row["margin"]["probability"] <= 1
        assert row["requests"] == 0
        assert row["title"] in printed

    for own, name in zip(
        texts(rows["class-name"]), ("Red quagga", "Green Zorilla", "banded anteater"), strict=True
    ):
        assert name in own[0]
        assert "00" not in own[0]
    assert [text.partition("which ")[2] for text in texts(rows["by-description"])[2]] == [
        "has a bat tail",
        "is small",
    ]
    assert "anteater" not in str(texts(rows["attributes"]))
    assert rows["paper-10"]["mutator"] == "lexicon"
    assert rows["paper-10+"]["margin"] != rows["paper-10"]["margin"]


@pytest.mark.parametrize("encoder", [TINY, CLIP], ids=["siglip", "clip"])
def test_the_token_search_learns_and_repeats_itself(data: Path, out: Path, encoder: tuple) -> None:
    command = ("compare", data, "-o", out, *encoder, "--rows", "token-search", "--templates", "none")
    options = ("--token-passes", 150, "--token-length", 3, "--marks", 2, "--subject", "a leaf")
    assert "took 150 gradients" in fieldmark(*command, *options).stdout
    row, first = rows_of(out)["token-search"], rows_of(out, "accuracy", "margin", "phrases")
    assert list(first) == ["token-search", "ours"]
    assert row["accuracy"]["value"] > 0.9
    assert all(1 <= len(own) <= 2 and all(len(text.split()) == 3 for text in own) for own in texts(row))
    fieldmark(*command, *options, "--threads", 1)
    assert rows_of(out, "accuracy", "margin", "phrases") == first


def test_no_row_learns_from_test_images(tmp_path: Path, out: Path, descriptions: Path) -> None:
    data = tmp_path / "split"
    draw_classes(data / "train", NAMES)
    found = []
    for seed, names in ((1, NAMES), (2, NAMES[::-1])):
        shutil.rmtree(data / "test", ignore_errors=True)
        draw_classes(data / "test", names, count=5, seed=seed)
        fieldmark("compare", data, "-o", out, *CLIP, *QUICK, "--descriptions", descriptions)
        found.append(rows_of(out, "phrases"))
    assert found[0] == found[1]
    assert rows_of(out)["probe"]["accuracy"]["value"] < 0.5


def test_small_classes_are_cross_validated(tmp_path: Path, out: Path) -> None:
    data = draw_classes(tmp_path / "few", count=10)
    printed = fieldmark(
        "compare", data, "-o", out, *CLIP, "--rows", "probe,attributes", "--rows", "class-name"
    ).stdout
    assert "30 cross-validated images" in printed
    assert "It needs --llm or --descriptions." in printed
    assert rows_of(out)["probe"]["accuracy"]["value"] == 1


def test_a_run_of_its_own_records_the_split_and_the_phrase_file(
    data: Path, out: Path, tmp_path: Path
) -> None:
    phrases = write_csv(tmp_path / "mine.csv", [{"phrase": text} for text in ("red", "green", "blue")])
    for seed in (0, 1):
        fieldmark("compare", data, "-o", out, *TINY, "--rows", "probe", "--phrases", phrases, "--seed", seed)
        fieldmark("describe", data, "-o", tmp_path / "described", *TINY, "--phrases", phrases, "--seed", seed)
        splits = [
            [row["split"] for row in read_csv(run / "images.csv")] for run in (out, tmp_path / "described")
        ]
        assert splits[0] == splits[1]
    assert rows_of(out, "mutator", "model")["ours"] == ["file", "mine.csv"]


def test_too_many_classes_for_one_row_leave_the_others(tmp_path: Path, out: Path) -> None:
    for label, index in itertools.product(range(101), range(6)):
        split = "test" if index == 5 else "train"
        draw(tmp_path / "many" / split / f"c{label}" / f"{index}.png", (128, 128, 128), 6 * label + index)
    fieldmark("compare", tmp_path / "many", "-o", out, *TINY, "--rows", "paper-1", "--subject", "a leaf")
    assert "at most 100 classes" in rows_of(out)["paper-1"]["reason"]
    assert rows_of(out)["ours"]["ran"]


def test_the_llm_gets_names_only_for_descriptions_and_keeps_to_the_budget(
    llm: ChatServer, named: Path, out: Path
) -> None:
    command = ("compare", named, "-o", out, *CLIP, *QUICK, *llm.options)
    fieldmark(*command, "--llm-budget", 33)
    rows, sent = rows_of(out), len(llm.requests)
    asking = ("attributes", "paper-1", "paper-10", "ours-llm")
    assert sum(rows[key]["requests"] for key in asking) == sent <= 33
    assert all((rows[key]["mutator"], rows[key]["model"]) == ("LLM", "scripted") for key in asking)
    assert all(rows[key]["requests"] > 0 for key in asking)
    assert rows["ours"]["requests"] == 0
    assert (
        sum(
            any(name in str(request).lower() for name in ("quagga", "zorilla", "numbat"))
            for request in llm.requests
        )
        == 3
    )

    fieldmark(*command, "--llm-budget", 33)
    assert len(llm.requests) == sent
    assert rows_of(out, "phrases") == {key: [row["phrases"]] for key, row in rows.items()}
    fieldmark(*command, "--llm-budget", 2)
    assert all("--llm-budget" in rows_of(out)[key]["reason"] for key in ("attributes", "paper-1"))


def test_bad_requests_are_refused(named: Path, out: Path, descriptions: Path) -> None:
    command = ("compare", named, "-o", out, *CLIP)
    assert "The rows are class-name, " in failure(*command, "--rows", "probe,best", status=2)
    assert "--token-length is 0" in failure(*command, "--token-length", 0, status=2)
    assert "needs at least 24" in failure(*command, "--token-passes", 2, status=2)
    write_csv(descriptions, read_csv(descriptions)[:4])
    assert 'no description of the class "003.numbat"' in failure(*command, "--descriptions", descriptions)
    write_csv(descriptions, [{"text": "red"}])
    assert 'a column named "label"' in failure(*command, "--descriptions", descriptions)
    assert not out.exists()
