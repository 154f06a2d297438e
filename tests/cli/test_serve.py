"""`serve`: its guards, the list of runs, files, images and decisions."""

import hashlib
import io
import json
import shutil
import signal
import struct
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from serving import Server, serving
from support import FIXTURES, TINY, blobs, contents, failure, fieldmark, read_csv, read_json, write_csv

REJECT = {"action": "reject", "images": ["0123abcd"], "note": "</script> é"}


@pytest.fixture(scope="module")
def server(shared_run: Path) -> Iterator[Server]:
    """For tests that change nothing."""
    with serving(shared_run) as started:
        yield started


def point_at(run: Path, data: Path) -> None:
    result = read_json(run / "result.json")
    result["data"].update(source=str(data), root=str(data))
    (run / "result.json").write_text(json.dumps(result))


def test_every_address_wants_the_token(server: Server) -> None:
    almost = server.token[:-1] + ("1" if server.token.endswith("0") else "0")
    for path in ("/", "/live.js", "/live.css", "/api/runs", "/api/run", "/api/report", "/api/clusters"):
        assert server.ask(path).status == 200
        for token in (None, "", almost, server.token[:-1], server.token + "0"):
            refused = server.ask(path, token=token)
            assert refused.status == 403
            assert server.token.encode() not in refused.body
    for verb, path in (("PUT", "/api/decisions"), ("POST", "/api/phrase"), ("POST", "/api/classify")):
        assert "token" in server.ask(path, verb, b"", token=None).error(403)


def test_answers_only_to_loopback_names_and_its_own_pages(server: Server) -> None:
    def status(**headers: str) -> int:
        return server.ask("/api/runs", headers=headers).status

    own = f"127.0.0.1:{server.port}"
    assert status(Origin=f"http://{own}") == 200
    assert status(Host="localhost:9000", Origin="http://localhost:9000") == 200  # Through a tunnel.
    for host in ("other.invalid", f"other.invalid:{server.port}", "localhost.invalid", "127.0.0.1.invalid"):
        assert status(Host=host) == 403
    for origin in ("null", "http://other.invalid", f"http://127.0.0.1:{server.port + 1}", f"https://{own}"):
        assert status(Origin=origin) == 403


def test_listens_on_loopback_alone(server: Server) -> None:
    sockets = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:]]
    listening = [row[1] for row in sockets if row[3] == "0A" and row[1].endswith(f":{server.port:04X}")]
    assert listening == [f"0100007F:{server.port:04X}"]


def test_every_answer_has_the_policy_and_no_cookie(server: Server) -> None:
    for answer in (
        server.ask("/"),
        server.ask("/", token=None),
        server.ask("/nothing"),
        server.ask("/api/file"),
    ):
        policy = answer.headers["Content-Security-Policy"].split("; ")
        assert {"default-src 'none'", "script-src 'self'", "frame-ancestors 'none'"} <= set(policy)
        assert answer.headers["Referrer-Policy"] == "no-referrer"
        assert answer.headers["X-Content-Type-Options"] == "nosniff"
        assert "Set-Cookie" not in answer.headers
        assert "Access-Control-Allow-Origin" not in answer.headers


def test_refuses_a_body_by_its_head(server: Server) -> None:
    def post(headers: dict[str, str]) -> int:
        return server.ask("/api/classify", "POST", headers=headers).status

    assert post({"Content-Length": "64000001"}) == 413
    assert post({"Content-Length": "-1"}) == 411
    assert post({"Transfer-Encoding": "chunked"}) == 411
    assert post({"Content-Encoding": "gzip"}) == 411
    assert server.ask("/api/decisions", "DELETE").status == 405
    assert "nested" in server.ask("/api/phrase", "POST", b"[" * 100_000).error(422)


def test_serves_only_the_runs_own_files(run: Path, tmp_path: Path) -> None:
    (run / "private.json").write_text("{}")
    (tmp_path / "beside.json").write_text("{}")
    (run / "report.html").write_text("<script>not ours</script>")
    with serving(run) as server:
        names = [file["name"] for file in server.ask("/api/run").json()["files"]]
        assert {"result.json", "classifier.json", "images.csv"} <= set(names)
        for name in names:
            assert server.ask("/api/file", name=name).body == (run / name).read_bytes()
        for name in ("private.json", "../beside.json", str(tmp_path / "beside.json"), "report.html", ""):
            assert server.ask("/api/file", name=name).status == 404
        for name in ("..", "../run", str(run), "views"):
            assert server.ask("/api/run", run=name).status == 404
        assert server.ask("/result.json").status == 404
        report = server.ask("/api/report")
        assert report.headers["Content-Disposition"].startswith("attachment")
        assert report.body.startswith(b"<!doctype html>")
        assert str(tmp_path).encode() not in report.body


@pytest.mark.parametrize("name", ["result.json", "images.csv", "decisions.json", "views"])
def test_follows_no_link_out_of_a_run(run: Path, tmp_path: Path, name: str) -> None:
    (run / "decisions.json").write_text('{"format": 1, "decisions": []}')
    with serving(run) as server:
        revision = server.ask("/api/run").json()["revision"]
        (run / name).symlink_to(shutil.move(run / name, tmp_path / "outside"))
        assert "leads out of the run" in server.ask("/api/runs").json()["runs"][0]["problem"]
        for answer in (server.ask("/api/run"), server.ask("/api/file", name=name), server.save([], revision)):
            assert "leads out of the run" in answer.error(422)


def test_lists_runs_at_any_depth_beside_broken_ones(run: Path, tmp_path: Path) -> None:
    folder = tmp_path / "runs"
    odd = 'a/b/<i> & "100%" é'
    for name in (odd, "cut", "later", "hollow", "deep", ".hidden"):
        shutil.copytree(run, folder / name)
    shutil.copytree(FIXTURES / "run-format-1", folder / "old")
    result = read_json(run / "result.json")
    (folder / "cut/result.json").write_text(json.dumps(result)[:500])
    (folder / "later/result.json").write_text(json.dumps({**result, "format": 99}))
    (folder / "hollow/result.json").write_text(json.dumps({**result, "describe": {}}))
    (folder / "deep/result.json").write_text('{"a":' * 100_000 + "1" + "}" * 100_000)
    (folder / "a/result.json").write_text('{"made by": "another program"}')
    (folder / "link").symlink_to(run)
    with serving(folder) as server:
        runs = {entry["name"]: entry for entry in server.ask("/api/runs").json()["runs"]}
        assert set(runs) == {odd, "old", "cut", "later", "hollow", "deep"}
        assert {name for name in runs if "problem" not in runs[name]} == {odd, "old"}
        assert "upgrade" in runs["later"]["problem"]
        assert runs[odd]["accuracy"] == result["describe"]["evaluation"]["accuracy"]
        assert runs[odd]["seconds"]["subclasses"] == result["subclasses"]["seconds"]
        for name in (odd, "old"):
            assert server.ask("/api/run", run=name).json()["pictures"] == "found"
        assert server.ask("/api/run", run="link").status == 404
        shutil.copytree(run, folder / "new")
        assert server.ask("/api/run", run="new").status == 200


def test_images_come_whole_and_upright_without_metadata(tmp_path: Path, out: Path) -> None:
    picture = Image.new("RGB", (900, 600), (200, 40, 40))
    exif = Image.Exif()
    exif.update({0x010F: "SecretMaker", 0x0112: 6})
    picture.save(tmp_path / "a.tiff")
    picture.save(tmp_path / "b.jpg", exif=exif)
    (tmp_path / "c.jpg").write_text("listed, and with the right hash, but not an image")
    rows = [{"path": name, "label": "x"} for name in ("a.tiff", "b.jpg", "c.jpg")]
    features = blobs(tmp_path / "f.npy", [0, 0, 0])
    fieldmark("subclasses", write_csv(tmp_path / "d.csv", rows), "--features", features, "-o", out, *TINY)
    tiff, jpeg, text = (row["hash"] for row in read_csv(out / "images.csv"))
    with serving(out) as server:
        for image, size in ((tiff, (900, 600)), (jpeg[:16], (600, 900))):
            answer = server.ask("/api/image", hash=image)
            shown = Image.open(io.BytesIO(answer.body))
            assert (shown.format, shown.size) == ("JPEG", size)
            assert b"SecretMaker" not in answer.body
            assert np.allclose(np.asarray(shown).mean((0, 1)), (200, 40, 40), atol=3)
        assert (
            max(Image.open(io.BytesIO(server.ask("/api/image", hash=tiff, size="thumbnail").body)).size)
            == 256
        )
        assert "not a JPEG" in server.ask("/api/image", hash=text).error(404)
        for unlisted in ("", tiff[:4], hashlib.sha256(features.read_bytes()).hexdigest(), "../a.tiff"):
            assert "lists no image" in server.ask("/api/image", hash=unlisted).error(404)


def test_images_of_idx_files(tmp_path: Path, out: Path) -> None:
    greys = np.arange(0, 240, 10, dtype=np.uint8)
    (tmp_path / "idx").mkdir()
    pixels = np.repeat(greys, 64).tobytes()
    (tmp_path / "idx/train-images-idx3-ubyte").write_bytes(struct.pack(">4I", 2051, 24, 8, 8) + pixels)
    (tmp_path / "idx/train-labels-idx1-ubyte").write_bytes(struct.pack(">2I", 2049, 24) + bytes([0, 1] * 12))
    fieldmark("subclasses", tmp_path / "idx", "--view", "pixels", "-o", out, *TINY)
    with serving(out) as server:
        shown = Image.open(
            io.BytesIO(server.ask("/api/image", hash=read_csv(out / "images.csv")[7]["hash"]).body)
        )
        assert shown.size == (8, 8)
        assert np.allclose(np.asarray(shown), greys[7], atol=2)


def test_changed_and_moved_images(run: Path, data: Path, tmp_path: Path) -> None:
    point_at(run, data)
    changed, gone, refiled, same = read_csv(run / "images.csv")[:4]
    shutil.copy(data / same["path"], data / changed["path"])
    (data / gone["path"]).unlink()
    (data / "d").mkdir()
    shutil.move(data / refiled["path"], data / "d")
    with serving(run) as server:
        assert "has changed" in server.ask("/api/image", hash=changed["hash"]).error(404)
        assert "--data" in server.ask("/api/image", hash=gone["hash"]).error(404)
        assert server.ask("/api/image", hash=refiled["hash"]).status == 200
        moved = shutil.move(data, tmp_path / "moved")
        assert server.ask("/api/run").json()["pictures"] == "lost"
    for place in (moved, tmp_path):
        with serving(run, "--data", place) as server:
            assert server.ask("/api/run").json()["pictures"] == "found"
            assert server.ask("/api/image", hash=same["hash"]).status == 200


def test_images_are_not_reached_through_a_link_in_the_run(run: Path, data: Path) -> None:
    (run / "inside").symlink_to(data)
    point_at(run, Path("inside"))
    image = read_csv(run / "images.csv")[0]["hash"]
    with serving(run) as server:
        assert server.ask("/api/image", hash=image).status == 404
        (run / "inside").unlink()
        shutil.copytree(data, run / "inside")
        assert server.ask("/api/image", hash=image).status == 200


def test_saves_decisions_that_export_applies(run: Path, tmp_path: Path) -> None:
    before = contents(run)
    image = read_csv(run / "images.csv")[0]
    move = {"action": "move", "images": [image["hash"][:16]], "label": "moved", "note": "</script> é"}
    with serving(run) as server:
        revision = server.save([REJECT], server.ask("/api/run").json()["revision"]).json()["revision"]
        for wrong in ({**REJECT, "action": "drop"}, {**REJECT, "images": ["xyz"]}, {**move, "label": " "}):
            assert "decision 1" in server.save([wrong], revision).error(422)
        assert server.save([move], revision).json()["revision"] == server.ask("/api/run").json()["revision"]
    assert read_json(run / "decisions.json") == {"format": 1, "decisions": [move]}
    assert {**contents(run), Path("decisions.json"): b""} == {**before, Path("decisions.json"): b""}
    fieldmark("export", run, "-o", tmp_path / "out.csv")
    assert read_csv(tmp_path / "out.csv")[0]["label"] == "moved"


def test_loses_no_other_tabs_or_hand_made_decisions(run: Path) -> None:
    file = run / "decisions.json"
    with serving(run) as server, ThreadPoolExecutor(4) as tabs:
        opened = server.ask("/api/run").json()["revision"]
        saves = list(tabs.map(lambda tab: server.save([{**REJECT, "note": tab}], opened), "abcd"))
        assert sorted(answer.status for answer in saves) == [200, 409, 409, 409]
        winner = [answer.status for answer in saves].index(200)
        assert read_json(file)["decisions"][0]["note"] == "abcd"[winner]

        file.write_text('{"format": 1, "decisions": [oops')
        assert "changed by hand" in server.save([], saves[winner].json()["revision"]).error(409)
        assert "mistake" in server.save([], server.ask("/api/run").json()["revision"]).error(409)
        assert file.read_text().endswith("oops")

        file.write_text('{"format": 1, "by": "me", "decisions": []}')
        assert server.save([REJECT], server.ask("/api/run").json()["revision"]).status == 200
        assert read_json(file) == {"format": 1, "by": "me", "decisions": [REJECT]}


def test_port_token_and_ctrl_c(server: Server, shared_run: Path) -> None:
    assert "already in use; choose another with --port" in failure("serve", shared_run, "--port", server.port)
    with serving(shared_run) as first:
        assert first.ask("/").status == 200
        first.process.send_signal(signal.SIGINT)
        assert first.process.wait(20) == 0
    with serving(shared_run, "--port", first.port) as second:
        assert second.port == first.port
        assert len({server.token, first.token, second.token}) == 3
        assert second.ask("/", token=first.token).status == 403


def test_wrong_usage(shared_run: Path, tmp_path: Path) -> None:
    assert "is not a folder" in failure("serve", tmp_path / "nothing")
    assert "does not exist" in failure("serve", shared_run, "--data", tmp_path / "nothing")
    assert "65535" in failure("serve", shared_run, "--port", 70000, status=2)
