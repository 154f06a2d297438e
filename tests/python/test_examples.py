"""Runs the examples of the README and of each page of the docs, from top to bottom.

They are every Python block, and every `fieldmark` line of a shell block. Their data is drawn, the tiny
encoder stands in for those of the hub, and servers on loopback for those that the examples name.
"""

import importlib.util
import re
import shlex
import shutil

import numpy as np
import pytest
from loopback import LoopbackCluster
from model_support import colour_model
from serving import serving
from support import FIXTURES, REPOSITORY, draw, draw_classes, write_csv
from support import fieldmark as command
from test_idx import strokes, write_idx

from fieldmark import _core

ENCODER = str(FIXTURES / "tiny-siglip")
HAS_TORCH = importlib.util.find_spec("torch") is not None  # `make test-torch` runs the blocks that need it.


def blocks_of(page):
    return re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text(encoding="utf-8"), re.M | re.S)


def examples_of(page):
    for language, text in blocks_of(page):
        if language == "python":
            yield language, text
        elif language in ("sh", ""):
            lines = text.replace("\\\n", "").splitlines()
            yield from (("sh", line) for line in lines if line.startswith("fieldmark "))


PAGES = [
    page
    for page in [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]
    if any(examples_of(page))
]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """What the examples take their reader to have."""
    folder = tmp_path_factory.mktemp("files")
    draw_classes(folder / "photos", ["cat", "dog", "fox"])
    draw_classes(folder / "groceries", ["Apple", "Pear"])
    shutil.copytree(FIXTURES / "run-format-1", folder / "runs/first")
    draw(folder / "new.jpg", (200, 60, 60), 1)
    colour_model(folder / "net.onnx", [0, 1, 2])
    shutil.copytree(FIXTURES / "tiny-clip", folder / "my-model")
    (folder / "mnist").mkdir()
    for name, count in (("train", 120), ("t10k", 90)):
        images, labels = strokes(count, count)
        write_idx(folder / f"mnist/{name}-images-idx3-ubyte", images)
        write_idx(folder / f"mnist/{name}-labels-idx1-ubyte", labels)
    numbers = np.random.default_rng(0).normal(size=(60, 2)) + 5 * (np.arange(60) % 3)[:, None]
    write_csv(
        folder / "wines.csv",
        [{"acid": a, "hue": b, "cultivar": row % 3} for row, (a, b) in enumerate(numbers)],
    )
    write_csv(
        folder / "descriptions.csv", [{"label": name, "description": "fur"} for name in ("cat", "dog", "fox")]
    )
    return folder


def run_line(line):
    job, *words = shlex.split(line, comments=True)[1:]
    if job == "serve":
        with serving(*words) as server:
            assert server.ask("/").status == 200
        return
    needs_encoder = job in _core.options and job not in ("predict", "export") and "--encoder" not in words
    command(job, *words, *(("--encoder", ENCODER) if needs_encoder else ()))


def use_tiny_encoder(monkeypatch):
    def replace(job, real):
        default = next(value for name, value, *_ in _core.options[job] if name == "encoder")

        def with_encoder(*arguments):
            *rest, keywords = arguments
            is_default = keywords.get("encoder") in (None, default)
            return real(*rest, {**keywords, "encoder": ENCODER} if is_default else keywords)

        monkeypatch.setattr(_core, job, with_encoder)

    for job in _core.options.keys() - {"predict", "export"}:
        replace(job, getattr(_core, job))


@pytest.fixture
def cluster(page, tmp_path):
    """Where a page's examples name scheduler.json."""
    if not any("scheduler.json" in text for _, text in examples_of(page)):
        yield None
        return
    with LoopbackCluster(tmp_path, workers=1) as started:
        yield started


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, files, llm, cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(files, tmp_path / "home"))
    use_tiny_encoder(monkeypatch)
    stand_ins = {
        "http://localhost:11434/v1": llm.url,
        "openai/clip-vit-base-patch32": str(FIXTURES / "tiny-open-clip"),
        "google/siglip-base-patch16-224": str(FIXTURES / "tiny-clip"),
        "OWNER/MODEL ": f"{ENCODER} ",
    }
    if cluster:
        stand_ins["scheduler.json"] = str(cluster.file)
    names = {}
    for language, text in examples_of(page):
        for written, stand_in in stand_ins.items():
            text = text.replace(written, stand_in)
        if language == "sh":
            run_line(text)
        elif HAS_TORCH or not re.search(r"^(import|from) (fieldmark\.)?torch", text, re.M):
            exec(compile(text, page.name, "exec"), names)
