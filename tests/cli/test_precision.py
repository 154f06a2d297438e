"""`--precision faster`, which merges an image's tokens."""

from pathlib import Path

import numpy as np
from support import FIXTURES, TINY, fieldmark, read_csv, read_json


def vectors(data: Path, file: Path, *options: object) -> np.ndarray:
    fieldmark("embed", data, "-o", file, *options)
    return np.load(file)


def test_faster_and_fast_keep_their_vectors_apart_in_one_cache(data: Path, tmp_path: Path) -> None:
    fast, faster, again = (
        vectors(data, tmp_path / "vectors.npy", *TINY, "--precision", precision)
        for precision in ("fast", "faster", "fast")
    )
    assert np.array_equal(fast, again)
    assert 0.9 < (fast * faster).sum(axis=1).mean() < 0.9999


def test_predict_merges_as_the_run_did(data: Path, out: Path, tmp_path: Path) -> None:
    fieldmark("describe", data, "-o", out, *TINY, "--precision", "faster")
    assert read_json(out / "classifier.json")["encoder"]["precision"] == "faster"
    answers = []
    for options in ([], ["--precision", "faster"], ["--precision", "fast"]):
        fieldmark("predict", out, data, "-o", tmp_path / "answers.csv", *options)
        answers.append(read_csv(tmp_path / "answers.csv"))
    assert answers[0] == answers[1] != answers[2]


def test_clip_is_not_merged_and_its_runs_say_so(data: Path, out: Path, tmp_path: Path) -> None:
    clip = ("--encoder", FIXTURES / "tiny-clip", "--precision")
    fast, faster = (vectors(data, tmp_path / "vectors.npy", *clip, name) for name in ("fast", "faster"))
    assert np.array_equal(fast, faster)
    fieldmark("describe", data, "-o", out, *clip, "faster")
    assert read_json(out / "classifier.json")["encoder"]["precision"] == "fast"
