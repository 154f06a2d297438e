"""CLIP as the encoder: from folders, and by name from a hub on this machine."""

import hashlib
import json
import shutil
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file
from support import FIXTURES, failure, fieldmark, read_csv, read_json, write_csv

REFERENCE = FIXTURES / "reference/clip"
LAYOUTS = pytest.mark.parametrize("model", ["tiny-clip", "tiny-open-clip"])
COMMIT = "c0ffee" + "0" * 34


class Hub(ThreadingHTTPServer):
    """Serves `files` as maker/model, at main and at refs/pr/1."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), HubHandler)
        self.files: dict[str, bytes] = {}
        self.damaged: dict[str, bytes] = {}
        self.paths: list[str] = []

    def hold(self, folder: Path) -> None:
        self.files |= {file.name: file.read_bytes() for file in folder.iterdir()}

    def fetched(self) -> set[str]:
        return {path.rpartition("/")[2] for path in self.paths if "/resolve/" in path}

    def pages(self) -> dict[str, bytes]:
        tree = [
            {"type": "file", "path": name, "size": len(content), "oid": hashlib.sha1(content).hexdigest()}
            | ({"lfs": {"oid": hashlib.sha256(content).hexdigest()}} if "safetensors" in name else {})
            for name, content in self.files.items()
        ]
        listings = {
            "revision/main": {"sha": COMMIT},
            "revision/refs%2Fpr%2F1": {"sha": COMMIT},
            f"tree/{COMMIT}": [*tree, {"type": "directory", "path": "onnx"}],
        }
        pages = {
            f"/api/models/maker/model/{key}": json.dumps(page).encode() for key, page in listings.items()
        }
        served = self.files | self.damaged
        return pages | {f"/maker/model/resolve/{COMMIT}/{name}": served[name] for name in served}


class HubHandler(BaseHTTPRequestHandler):
    server: Hub

    def do_GET(self) -> None:
        self.server.paths.append(self.path)
        body = self.server.pages().get(self.path, b"")
        self.send_response(200 if body else 404)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments: object) -> None:
        """Keeps the tests' output quiet."""


@pytest.fixture
def hub(monkeypatch: pytest.MonkeyPatch, tmp_path: Path) -> Iterator[Hub]:
    with Hub() as server:
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
        monkeypatch.setenv("FIELDMARK_CACHE", str(tmp_path / "cache"))
        for name in ("HF_HUB_OFFLINE", "HF_TOKEN"):
            monkeypatch.delenv(name, raising=False)
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}).start()
        yield server
        server.shutdown()


@pytest.fixture
def embed(tmp_path: Path) -> tuple[object, ...]:
    """The command for the recorded pictures, up to the encoder's name."""
    rows = [{"path": str(file), "label": "a"} for file in sorted(REFERENCE.glob("*.png"))]
    pictures = write_csv(tmp_path / "pictures.csv", rows)
    return "embed", pictures, "-o", tmp_path / "vectors.npy", "--precision", "exact", "--encoder"


def least_cosine(folder: Path, model: str) -> float:
    return float((np.load(folder / "vectors.npy") * np.load(REFERENCE / f"{model}-images.npy")).sum(1).min())


@LAYOUTS
def test_a_hub_model_is_fetched_once_and_gives_its_librarys_vectors(
    hub: Hub, embed: tuple, tmp_path: Path, model: str
) -> None:
    hub.hold(FIXTURES / model)
    needed = set(hub.files)
    hub.files["pytorch_model.bin"] = b"a pickle"
    assert "Downloading maker/model" in fieldmark(*embed, "maker/model").stderr
    assert least_cosine(tmp_path, model) > 0.9999
    assert hub.fetched() == needed
    assert (tmp_path / "hub/hub/models--maker--model/refs/main").read_text() == COMMIT

    hub.paths.clear()
    fieldmark(*embed, "maker/model")
    fieldmark(*embed, f"maker/model@{COMMIT}")
    assert hub.paths == []
    fieldmark(*embed, "maker/model@refs/pr/1")
    assert (len(hub.paths), hub.fetched()) == (2, set())


def test_what_cannot_be_used_is_refused_before_its_weights_are_fetched(
    hub: Hub, embed: tuple, monkeypatch: pytest.MonkeyPatch
) -> None:
    assert "HTTP 404" in failure(*embed, "maker/other")
    hub.hold(FIXTURES / "tiny-clip")
    hub.files["config.json"] = b'{"model_type": "gpt2"}'
    assert 'model_type is "gpt2"' in failure(*embed, "maker/model")
    hub.files["pytorch_model.bin"] = hub.files.pop("model.safetensors")
    message = failure(*embed, "maker/model")
    assert "hf download maker/model" in message
    assert "torch.load('pytorch_model.bin'" in message
    assert hub.fetched() == {"config.json", "preprocessor_config.json"}

    hub.paths.clear()
    assert "neither a folder" in failure(*embed, "../model")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert "HF_HUB_OFFLINE" in failure(*embed, "maker/model")
    assert "timm/vit_base_patch32_clip_224.openai" in failure(*embed, "openai/clip-vit-base-patch32")
    assert hub.paths == []


def test_damaged_weights_are_not_kept(hub: Hub, embed: tuple) -> None:
    hub.hold(FIXTURES / "tiny-clip")
    hub.damaged["model.safetensors"] = hub.files["model.safetensors"][:-2] + b"??"
    assert "SHA-256" in failure(*embed, "maker/model")
    hub.damaged.clear()
    fieldmark(*embed, "maker/model")


def test_a_folder_says_what_it_lacks(embed: tuple, tmp_path: Path) -> None:
    folder = shutil.copytree(FIXTURES / "tiny-open-clip", tmp_path / "model")
    assert "is a file" in failure(*embed, folder / "vocab.json")
    (folder / "merges.txt").unlink()
    assert "vocab.json and merges.txt" in failure(*embed, folder)
    (folder / "open_clip_model.safetensors").rename(folder / "epoch_9.pt")
    assert "torch.load('epoch_9.pt'" in failure(*embed, folder)


def test_float32_weights_give_the_same_vectors(embed: tuple, tmp_path: Path) -> None:
    folder = shutil.copytree(FIXTURES / "tiny-clip", tmp_path / "model")
    weights = load_file(folder / "model.safetensors")
    save_file(
        {name: value.astype(np.float32) for name, value in weights.items()}, folder / "model.safetensors"
    )
    fieldmark(*embed, folder)
    assert least_cosine(tmp_path, "tiny-clip") > 0.9999


@LAYOUTS
def test_a_run_is_made_and_used_again(data: Path, out: Path, tmp_path: Path, model: str) -> None:
    phrases = [{"phrase": text} for text in ("red", "green", "blue", "very " * 30 + model)]
    options = ("--encoder", FIXTURES / model, "--phrases", write_csv(tmp_path / "phrases.csv", phrases))
    assert "reads only the start" in fieldmark("run", data, "-o", out, *options).stderr
    assert read_json(out / "classifier.json")["encoder"]["name"] == str(FIXTURES / model)
    fieldmark("predict", out, data, "-o", tmp_path / "predicted.csv")
    again = [row["predicted"] for row in read_csv(tmp_path / "predicted.csv")]
    assert again == [row["predicted"] for row in read_csv(out / "images.csv")]
