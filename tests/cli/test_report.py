"""What goes into report.html. The browser's tests, in web/tests, check what it shows."""

import base64
import io
import json
import re

import numpy as np
import pytest
from PIL import ExifTags, Image
from support import TINY, blobs, draw, draw_classes, fieldmark, read_csv, read_json, write_csv


def embedded(run):
    html = (run / "report.html").read_text(encoding="utf-8")
    return json.loads(re.search(r'id="data">(.*?)</script>', html, re.DOTALL)[1])


def cells(column):
    return [column["values"][code] for code in column["codes"]]


def described(tmp_path, count):
    """A run whose marks make mistakes, since a class holds images of another's colour."""
    data = draw_classes(tmp_path / "data", "abc", count)
    for index in range(count // 2):
        draw(data / "b" / f"{index}.png", (200, 60, 60), 10**6 + index)
    texts = [
        f"a {colour} {part}"
        for colour in ("red", "blue", "green", "white")
        for part in ("head", "wing", "tail")
    ]
    phrases = write_csv(tmp_path / "phrases.csv", [{"phrase": text} for text in texts])
    # The paper's search always gives marks, where the random model's phrases would fail the truth rules.
    search = ("--search", "paper", "--pretraining", 3, "--generations", 3, "--templates", "none")
    fieldmark("describe", data, "-o", tmp_path / "run", "--phrases", phrases, *search, *TINY)
    return tmp_path / "run"


def test_no_place_is_given_away(tmp_path, out):
    rows = []
    for index in range(80):
        side, file = index % 2, tmp_path / ("private/data", "private/elsewhere")[index % 2] / f"{index}.jpg"
        exif = Image.Exif()
        exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSMapDatum] = "Secret valley"
        draw(file, (120, 120, 120), index, exif=exif, comment="Secret valley")
        own = {"Locality": ("Rookwood", "Owlmere")[side], "spot": ("51.5073", "48.8566")[side]}
        rows.append({"path": file, "label": "x", **own, "sex": ("f", "m")[side], "finder": f"Person {index}"})
    table = write_csv(tmp_path / "private/data/list.csv", rows)
    features = blobs(tmp_path / "private/f.npy", [index % 2 for index in range(80)])
    fieldmark("subclasses", table, "-o", out, "--features", features, *TINY)

    data = embedded(out)
    for secret in ("private/", str(tmp_path), "Rookwood", "Owlmere", "51.5", "48.8", "Person "):
        assert secret not in json.dumps(data | {"thumbnails": None})
    assert data["images"]["name"][:2] == ["0.jpg", "1.jpg"]
    assert cells(data["images"]["folder"])[:2] == ["", ".../"]
    follows = {entry["name"]: entry for entry in data["result"]["subclasses"]["classes"][0]["follows"]}
    assert {follows["sex"]["inside"], follows["sex"]["elsewhere"]} == {"f", "m"}
    assert follows["Locality"]["inside"] == follows["spot"]["inside"] == ""
    assert data["thumbnails"]
    for jpeg in map(base64.b64decode, data["thumbnails"].values()):
        assert b"Secret" not in jpeg
        assert not Image.open(io.BytesIO(jpeg)).getexif()


def test_settings_and_sentences_lose_their_paths_and_addresses(run):
    result = read_json(run / "result.json")
    address = "https://someone:hunter2@llm.invalid:8080"
    result["describe"]["settings"] |= {
        "llm": address,
        "negatives": "/home/some one/noise",
        "model": "a/m.onnx",
    }
    result["describe"]["llm"] = {"address": "llm.invalid", "model": "/home/someone/weights.gguf"}
    result["describe"]["notes"] = [
        f'Cannot reach {address}/v1, read "C:\\Users\\someone\\a.txt" or list /home/some one/noise; 3/4 left.'
    ]
    (run / "result.json").write_text(json.dumps(result))
    fieldmark("report", run)
    part = embedded(run)["result"]["describe"]
    assert part["notes"] == ['Cannot reach (an address) read "a.txt" or list noise; 3/4 left.']
    assert [part["settings"][key] for key in ("llm", "negatives", "model")] == [
        "(an address)",
        "noise",
        "m.onnx",
    ]
    assert part["llm"] == {"address": "(an address)", "model": "weights.gguf"}


def test_every_row_is_in_the_report(run):
    rows, images = read_csv(run / "images.csv"), embedded(run)["images"]
    paths = [folder + name for folder, name in zip(cells(images["folder"]), images["name"], strict=True)]
    assert paths == [row["path"] for row in rows]
    assert images["hash"] == [row["hash"][:16] for row in rows]
    assert cells(images["label"]) == [row["label"] for row in rows]


def test_a_slip_in_the_decisions_does_not_stop_a_job(data, run):
    (run / "decisions.json").write_text('{"format": 1, "decisions": [{"action": "rename"}]}')
    fieldmark("subclasses", data, "-o", run, *TINY)
    assert embedded(run)["decisions"] is None


def test_pictures_give_way_to_keep_the_report_mailable(run):
    stored = read_json(run / "thumbnails.json")
    stored["thumbnails"] = dict.fromkeys(stored["thumbnails"], "A" * 2_000_000)
    (run / "thumbnails.json").write_text(json.dumps(stored))
    fieldmark("report", run)
    data = embedded(run)
    assert (run / "report.html").stat().st_size < 25e6
    assert len(data["thumbnails"]) == data["pictures"]["held"] < data["pictures"]["named"]
    assert all(entry["examples"][0] in data["thumbnails"] for entry in data["result"]["describe"]["classes"])


@pytest.mark.parametrize(("count", "method"), [(10, "cross-validated"), (120, "held-out")])
def test_reasons_are_those_of_the_classifier_that_was_tested(tmp_path, count, method):
    run = described(tmp_path, count)
    part = read_json(run / "result.json")["describe"]
    assert part["evaluation"]["method"] == method
    rows = {row["hash"]: row for row in read_csv(run / "images.csv")}
    reasons = {entry["hash"]: entry for entry in part["reasons"]}
    assert any(cell["label"] != cell["predicted"] for cell in part["evaluation"]["confusion"])
    for cell in part["evaluation"]["confusion"]:
        for entry in (reasons[name] for name in cell["examples"]):
            assert (entry["label"], entry["predicted"], entry["tested"]) == (
                cell["label"],
                cell["predicted"],
                True,
            )
            assert entry["probability"] == pytest.approx(float(rows[entry["hash"]]["confidence"]), abs=1e-3)
            assert cell["label"] in [entry["predicted"], *(rival["name"] for rival in entry["rivals"])]


def test_reasons_and_separations_agree_with_plain_algebra(tmp_path):
    run = described(tmp_path, 120)
    part, classes = read_json(run / "result.json")["describe"], read_json(run / "classifier.json")["classes"]
    rows = read_csv(run / "images.csv")
    cosines = np.load(run / "views/embedding.npy").astype(float) @ np.load(run / "marks.npy").T
    marks = [(entry["name"], mark) for entry in classes for mark in entry["marks"]]
    assert marks
    assert all(rival["marks"] for entry in part["reasons"] for rival in entry["rivals"])
    places = {row["hash"]: place for place, row in enumerate(rows)}
    for entry in part["reasons"]:
        for rival in entry["rivals"]:
            signs = {entry["predicted"]: 1, rival["name"]: -1}
            for reason in rival["marks"]:
                expected = sum(
                    signs.get(name, 0) * mark["weight"] * (cosine - mark["average"])
                    for (name, mark), cosine in zip(marks, cosines[places[entry["hash"]]], strict=True)
                    if mark["text"] == reason["text"]
                )
                assert reason["contribution"] == pytest.approx(expected, rel=2e-3, abs=2e-3)

    learned = {name: [row["label"] == name and row["split"] != "test" for row in rows] for name in "abc"}
    shown = [mark for entry in part["classes"] for mark in entry["marks"]]
    contrasts = cosines - cosines.mean(axis=1, keepdims=True)  # Each mark against the average of them all.
    for (name, _), mark, scores in zip(marks, shown, contrasts.T, strict=True):
        wins = [100 * (scores[learned[name], None] > scores[learned[other]]).mean() for other in "abc"]
        assert mark["against"] == pytest.approx(wins, abs=1.5)
