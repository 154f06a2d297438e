"""Merging pairs of classes, and finding them again."""

import numpy as np
import pytest
from support import TINY, contents, draw_classes, failure, fieldmark, read_csv, read_json, write_csv

COLUMNS = ("--feature-columns", "all")


def planted(file, names, centres):
    """A table with 120 rows of each class, around the axis that `centres` gives it."""
    values = np.random.default_rng(0).normal(size=(120 * len(names), 6)) + 9 * np.eye(6)[centres * 120]
    rows = [
        {"label": name} | dict(zip("uvwxyz", row, strict=True))
        for name, row in zip(names * 120, values, strict=True)
    ]
    return write_csv(file, rows)


@pytest.fixture
def table(tmp_path):
    """Classes c and d are one blob, so nothing could tell them apart."""
    return planted(tmp_path / "table.csv", ["a", "b", "c", "d"], [0, 1, 2, 2])


def scores(folder, recipe):
    return {row["a"] + row["b"]: row for row in read_csv(folder / "pairs.csv") if row["recipe"] == recipe}


def test_every_pair_is_scored_and_the_blind_spot_is_named(table, out):
    said = fieldmark("bridge", table, *COLUMNS, "-o", out).stdout
    assert list(read_csv(out / "pairs.csv")[0])[:5] == ["a", "b", "recipe", "ari", "rank"]
    for recipe in ("default", "paper", "paper-pixels", "default-pixels"):
        assert list(scores(out, recipe)) == ["ab", "ac", "ad", "bc", "bd", "cd"]
    for pair, row in scores(out, "default").items():
        assert float(row["ari"]) == pytest.approx(0 if pair == "cd" else 1, abs=0.05)
        assert pair == "cd" or row["rank"] == "1"
    assert "in 5 of 6 merged pairs" in said
    assert "It missed c + d" in said
    assert (out / "report.html").exists()


def test_a_study_resumes_with_the_same_scores(table, tmp_path, out):
    fieldmark("bridge", table, *COLUMNS, "-o", tmp_path / "whole", "--pairs", "a:b,a:c", "--threads", 1)
    fieldmark("bridge", table, *COLUMNS, "-o", out, "--pairs", "b:a", "--recipes", "default")
    fieldmark("bridge", table, *COLUMNS, "-o", out, "--pairs", "a:b")
    assert (
        "1 of the 2 pairs are already done"
        in fieldmark("bridge", table, *COLUMNS, "-o", out, "--pairs", "a:b,a:c").stderr
    )
    assert read_csv(out / "pairs.csv") == read_csv(tmp_path / "whole/pairs.csv")


def test_scores_of_other_settings_are_not_reused(table, out):
    fieldmark("bridge", table, *COLUMNS, "-o", out, "--pairs", "a:b")
    assert (
        "are replaced"
        in fieldmark("bridge", table, *COLUMNS, "-o", out, "--pairs", "a:c", "--seed", 1).stderr
    )
    assert list(scores(out, "default")) == ["ac"]


def test_another_eps_repeats_only_the_papers_recipe(table, out):
    fieldmark("bridge", table, *COLUMNS, "-o", out, "--pairs", "a:b")
    before = scores(out, "default")
    fieldmark("bridge", table, *COLUMNS, "-o", out, "--pairs", "a:b", "--recipes", "paper", "--eps", 1000)
    assert scores(out, "default") == before
    assert float(scores(out, "paper")["ab"]["ari"]) == 0


def test_a_model_that_knows_the_classes_is_no_backbone(table, tmp_path, out):
    fieldmark("train", table, *COLUMNS, "-o", tmp_path / "model.onnx")
    assert "trained on these classes" in failure(
        "bridge", table, "--model", tmp_path / "model.onnx", "-o", out
    )


def test_a_study_keeps_the_leaks_that_a_run_found(tmp_path, out):
    for split, seed in [("train", 0), ("test", 1)]:
        draw_classes(tmp_path / "data" / split, seed=seed)
    (tmp_path / "data/test/a/0.png").write_bytes((tmp_path / "data/train/a/0.png").read_bytes())
    fieldmark("subclasses", tmp_path / "data", "-o", out, *TINY)
    leaks = read_json(out / "result.json")["data"]["leaks"]
    fieldmark("bridge", tmp_path / "data", "-o", out, *TINY, "--pairs", "a:b")
    assert read_json(out / "result.json")["data"]["leaks"] == leaks != []


def test_two_classes_are_refused_and_three_get_a_warning(tmp_path, out):
    two = planted(tmp_path / "two.csv", ["a", "b"], [0, 1])
    assert "three or more" in failure("bridge", two, *COLUMNS, "-o", out)
    assert not out.exists()
    three = planted(tmp_path / "three.csv", ["a", "b", "c"], [0, 1, 2])
    assert "anything else" in fieldmark("bridge", three, *COLUMNS, "-o", out, "--pairs", "a:b").stderr


def test_names_may_hold_the_separators_and_stay_text(tmp_path, out):
    table = planted(tmp_path / "table.csv", ["=1,2", "x:y", "c", "d"], [0, 1, 2, 3])
    fieldmark(
        "bridge", table, *COLUMNS, "-o", out, "--pairs", "x:y:=1,2,c:d", "--recipes", "mixture-activations"
    )
    pairs = read_json(out / "result.json")["bridge"]["pairs"]
    assert [(pair["a"], pair["b"]) for pair in pairs] == [("=1,2", "x:y"), ("c", "d")]
    assert not read_csv(out / "pairs.csv")[0]["a"].startswith("=")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--pairs", "a:e"), '"e", which is not a class'),
        (("--pairs", "a,b"), "two classes a pair"),
        (("--pairs", "a:a"), "with itself"),
        (("--recipes", "best"), '--recipes names "best"'),
    ],
)
def test_wrong_usage(table, out, options, cause):
    assert cause in failure("bridge", table, *COLUMNS, "-o", out, *options, status=2)


def test_a_study_joins_a_run_on_the_same_images_only(data, run, tmp_path):
    before, rows = read_json(run / "result.json"), read_csv(run / "images.csv")
    fieldmark("bridge", data, "-o", run, *TINY, "--pairs", "a:b")
    after = read_json(run / "result.json")
    assert [after[part] for part in ("describe", "subclasses")] == [before["describe"], before["subclasses"]]
    assert read_csv(run / "images.csv") == rows
    assert (run / "views/embedding.npy").exists()

    files = contents(run)
    other = draw_classes(tmp_path / "other", seed=5)
    assert "on other images" in failure("run", other, "-o", run, *TINY)
    assert contents(run) == files
