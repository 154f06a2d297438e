"""Kills, full disks, cut downloads, damaged caches and jobs side by side.

Each test tries a few seeded faults, or many more with FIELDMARK_ALL_FAULTS set, as bench/faults.py does.
"""

import os
import random
import shutil
import signal
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from faulting import Injector, Replacement, finish, is_hidden, leftovers, start, state
from model_support import colour_model
from serving import serving
from support import FIXTURES, TINY, contents, draw_classes, failure, fieldmark, read_csv, read_json, write_csv
from test_clip import HubHandler, hub  # noqa: F401

ALL = bool(os.environ.get("FIELDMARK_ALL_FAULTS"))


@pytest.fixture
def some(record_property):
    """Chooses among faults, and records how many."""

    def choose(faults, usual=1, most=None):
        count = min(len(faults), (most or len(faults)) if ALL else usual)
        assert count > 0
        record_property("faults", count)
        return random.Random(0).sample(list(faults), count)

    return choose


@pytest.fixture(scope="module")
def injector(tmp_path_factory):
    folder = tmp_path_factory.mktemp("injector")
    source, library = Path(__file__).with_name("faults.c"), folder / "faults.so"
    compiler = os.environ.get("CXX", "c++").split()
    subprocess.run([*compiler, "-x", "c", "-shared", "-fPIC", source, "-o", library, "-ldl"], check=True)
    return Injector(library, folder / "log")


@pytest.fixture(scope="module")
def sets(tmp_path_factory):
    """Two sets of images of one size, so that a mix of their results would not show by its row counts."""
    folder = tmp_path_factory.mktemp("sets")
    write_csv(folder / "phrases.csv", [{"phrase": word} for word in ("red", "green", "blue", "dark")])
    colour_model(folder / "model.onnx", [0, 1])
    for seed, name in enumerate(("first", "second")):
        draw_classes(folder / name, "ab", 8, seed)
    return folder


def job_on(sets, data, command, out):
    phrases = ("--phrases", sets / "phrases.csv")
    if command == "demo":
        return ["demo", "-o", out, "--classes", 2, "--per-class", 30, "--seed", len(data), *TINY]
    if command == "export":
        run = sets / f"{data}-run"
        if not run.exists():
            fieldmark("subclasses", sets / data, "-o", run, *TINY)
        return ["export", run, "-o", out / "export.csv", "--links", out / "links"]
    options = {
        "run": ("-o", out, *phrases, *TINY),
        "describe": ("-o", out, *phrases, *TINY),
        "subclasses": ("-o", out, *TINY),
        "embed": ("-o", out / "vectors.npy", *TINY),
        "explain": ("-o", out / "maps.npy", "--model", sets / "model.onnx", "--explainer", "gradient"),
        "train": ("-o", out / "model.onnx", *TINY),
    }
    return [command, sets / data, *options[command]]


def replacement(sets, command, out):
    return Replacement(out, *(job_on(sets, data, command, out) for data in ("first", "second")))


def points_of(calls, fault):
    """A sync changes nothing that a kill could show, and deleting needs no room."""
    return [at for at, call in enumerate(calls) if call[0] != {"kill": "sync", "full": "remove"}[fault]]


def assert_stopped(done, fault):
    if fault == "kill":
        assert done.returncode == -signal.SIGKILL
    else:
        assert done.returncode == 1
        assert "No space left" in done.stderr or "on a disk with room" in done.stderr
        assert ".partial" not in done.stderr


def assert_durable(calls):
    """What is renamed into sight has been synced, and its folder is synced afterwards."""
    for at, (kind, source, target) in enumerate(calls):
        if kind == "rename" and not is_hidden(Path(target)):
            assert ["sync", source, ""] in calls[:at]
            assert ["sync", str(Path(target).parent), ""] in calls[at:]


@pytest.mark.parametrize("fault", ["kill", "full"])
@pytest.mark.parametrize("command", ["run", "embed", "explain", "train", "export"])
def test_a_fault_while_saving(sets, out, injector, some, command, fault):
    job = replacement(sets, command, out)
    job.restore()
    calls = injector.calls(job.words, out)
    assert_durable(calls)
    points = points_of(calls, fault)
    risky = [at for at in points if calls[at][0] == {"kill": "rename", "full": "write"}[fault]]
    for at in some(points if ALL else risky, usual=3 if command == "run" else 1):
        job.restore()
        assert_stopped(injector.run(job.words, out, fault, at), fault)
        job.check_unmixed(*(("export.csv", "links") if command == "export" else (".",)))
        if calls[at][0] == "write" and fault == "full":
            assert leftovers(out) == []
        if command == "run":
            fieldmark("export", out, "-o", out.with_name("export.csv"))
            assert state(out) in (job.old, job.new)
        job.check_rerun()


def test_a_kill_at_a_random_time(sets, out, tmp_path, some, monkeypatch):
    job = replacement(sets, "run", out)
    monkeypatch.setenv("FIELDMARK_CACHE", str(tmp_path / "cache"))
    began = time.monotonic()
    fieldmark(*job.words)
    seconds, draws = time.monotonic() - began, random.Random(0)
    for _ in some(range(50), usual=2):
        while True:
            job.restore()
            shutil.rmtree(tmp_path / "cache")
            with start(*job.words) as process:
                time.sleep(draws.uniform(0, seconds))
                process.kill()
            if process.returncode == -signal.SIGKILL:
                break
        job.check_unmixed(".")
        job.check_rerun()


def test_a_kill_in_a_first_run(sets, out, injector, some):
    words = job_on(sets, "first", "subclasses", out)
    calls = injector.calls(words, out)
    whole = state(out)
    for at in some(points_of(calls, "kill")[:12]):
        shutil.rmtree(out)
        assert_stopped(injector.run(words, out, "kill", at), "kill")
        fieldmark(*words)
        assert (state(out), leftovers(out)) == (whole, [])


@pytest.mark.skipif(not ALL, reason="It is slow, and export replaces its links in the same way.")
def test_a_kill_while_a_demo_replaces_its_drawings(sets, out, injector, some):
    job = replacement(sets, "demo", out)
    job.restore()
    calls = injector.calls(job.words, out)
    moves = [at for at, call in enumerate(calls) if call[0] == "rename" and "creatures" in call[1]]
    for at in some([*moves, moves[-1] + 6]):
        job.restore()
        assert_stopped(injector.run(job.words, out, "kill", at), "kill")
        job.check_unmixed("creatures")
        job.check_rerun()


@pytest.mark.parametrize("fault", ["kill", "full"])
def test_a_fault_in_the_cache(sets, out, tmp_path, injector, some, monkeypatch, fault):
    job, cache = replacement(sets, "embed", out), tmp_path / "cache"
    job.words += ["--threads", 1]
    monkeypatch.setenv("FIELDMARK_CACHE", str(cache))
    for at in some(points_of(injector.calls(job.words, cache), fault), most=20):
        job.restore()
        shutil.rmtree(cache)
        # SQLite can do without its last writes, which only tidy up.
        if (done := injector.run(job.words, cache, fault, at)).returncode != 0:
            assert_stopped(done, fault)
        job.check_unmixed(".")
        job.check_rerun()


def damage(cache, kind, draws):
    file = cache / "cache.sqlite"
    content = bytearray(file.read_bytes())
    if kind == "flipped":
        for _ in range(200):
            content[draws.randrange(len(content))] ^= 1 << draws.randrange(8)
    elif kind == "cut":
        del content[draws.randrange(1, len(content)) :]
    elif kind == "header":
        content[:100] = draws.randbytes(100)
    else:
        with closing(sqlite3.connect(cache / "other", isolation_level=None)) as other:
            other.executescript("PRAGMA journal_mode = WAL; CREATE TABLE other (value)")
            other.execute("INSERT INTO other VALUES (?)", [draws.randbytes(draws.randrange(50_000))])
            shutil.copy(cache / "other-wal", cache / "cache.sqlite-wal")
        (cache / "other").unlink()
    file.write_bytes(content)


@pytest.mark.parametrize("kind", ["flipped", "cut", "header", "foreign-log"])
def test_a_damaged_cache_under_two_jobs(sets, tmp_path, some, monkeypatch, kind):
    monkeypatch.setenv("FIELDMARK_CACHE", str(tmp_path / "cache"))
    outs = [tmp_path / name for name in ("whole", "one", "two")]
    fieldmark(*job_on(sets, "first", "embed", outs[0]))
    for seed in some(range(10)):
        damage(tmp_path / "cache", kind, random.Random(seed))
        finish(*[start(*job_on(sets, "first", "embed", out)) for out in outs[1:]])
        assert state(outs[0]) == state(outs[1]) == state(outs[2])


def test_another_programs_database_is_not_emptied(sets, out, tmp_path, monkeypatch):
    monkeypatch.setenv("FIELDMARK_CACHE", str(tmp_path))
    with closing(sqlite3.connect(tmp_path / "cache.sqlite")) as other:
        other.executescript("CREATE TABLE entries (day); CREATE TABLE notes AS SELECT 'mine'")
    assert "another program's database" in failure(*job_on(sets, "first", "embed", out))
    with closing(sqlite3.connect(tmp_path / "cache.sqlite")) as other:
        assert other.execute("SELECT * FROM notes").fetchall() == [("mine",)]


def test_jobs_side_by_side(sets, out, tmp_path, some, monkeypatch):
    """On a new cache: two parts into one run, and two sets of vectors into one file."""
    monkeypatch.setenv("FIELDMARK_CACHE", str(tmp_path / "cache"))
    vectors = replacement(sets, "embed", tmp_path / "vectors")
    jobs = [job_on(sets, "first", command, out) for command in ("describe", "subclasses")]
    for words in jobs:
        fieldmark(*words)
    images = read_csv(out / "images.csv")
    jobs += [job_on(sets, data, "embed", vectors.folder) for data in ("first", "second")]
    for _ in some(range(15)):
        for folder in (out, tmp_path / "cache"):
            shutil.rmtree(folder)
        finish(*[start(*words) for words in jobs])
        assert {"describe", "subclasses"} <= read_json(out / "result.json").keys()
        assert read_csv(out / "images.csv") == images
        assert state(vectors.folder) in (vectors.old, vectors.new)
        assert leftovers(tmp_path) == []


def test_two_runs_into_one_folder(sets, out, some):
    job = replacement(sets, "run", out)
    for _ in some(range(15)):
        shutil.rmtree(out)
        finish(*[start(*job_on(sets, data, "run", out)) for data in ("first", "second")])
        assert state(out) in (job.old, job.new)
        assert leftovers(out) == []


class CuttingHandler(HubHandler):
    """Drops the connection after `server.cut` bytes of the weights."""

    def do_GET(self):  # noqa: N802
        if not self.path.endswith(".safetensors"):
            return super().do_GET()
        body = self.server.pages()[self.path]
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return self.wfile.write(body[: self.server.cut])


@pytest.mark.parametrize("fault", ["kill", "full", "cut"])
def test_a_fault_in_a_download(sets, out, tmp_path, hub, injector, some, fault):  # noqa: F811
    hub.hold(FIXTURES / "tiny-siglip")
    words, models = (
        ["embed", sets / "first", "-o", out / "v.npy", "--encoder", "maker/model"],
        tmp_path / "hub",
    )
    calls = injector.calls(words, models)
    whole = state(out), state(models)
    cuts = range(len(hub.files["model.safetensors"]))
    for at in some(cuts, most=3) if fault == "cut" else some(points_of(calls, fault), most=20):
        for folder in (models, tmp_path / "cache"):
            shutil.rmtree(folder)
        if fault == "cut":
            hub.RequestHandlerClass, hub.cut = CuttingHandler, at
            assert "cannot download" in failure(*words)
            hub.RequestHandlerClass = HubHandler
        elif (done := injector.run(words, models, fault, at)).returncode != 0:
            assert_stopped(done, fault)
        fieldmark(*words)
        assert (state(out), state(models)) == whole


@pytest.mark.parametrize("command", ["run", "compare", "bridge", "demo"])
def test_a_folder_of_other_work_is_not_touched(data, out, command):
    out.mkdir()
    (out / "images.csv").write_text("mine")
    (out / "result.json").write_text('{"format": 1, "made by": "another program"}')
    before = contents(out), out.stat().st_mtime_ns
    assert "is not a fieldmark run" in failure(command, *[data] * (command != "demo"), "-o", out, *TINY)
    assert (contents(out), out.stat().st_mtime_ns) == before


@pytest.mark.parametrize(
    ("kept", "encoder", "data"),
    [("run-format-1", "tiny-siglip", "creatures"), ("run-format-1-parts", "tiny-clip", "bands")],
)
def test_every_command_opens_the_kept_runs(tmp_path, kept, encoder, data):
    """These runs are never made again. The second has a model's subclasses, a comparison and a bridge."""
    run, options = shutil.copytree(FIXTURES / kept, tmp_path / "run"), ("--encoder", FIXTURES / encoder)
    before, images = read_json(run / "result.json"), read_csv(run / "images.csv")
    image = FIXTURES / "run-format-1/creatures/leminil/0.jpg"
    assert image.name in fieldmark("predict", run, image, *options).stdout
    fieldmark("export", run, "-o", tmp_path / "export.csv", "--links", tmp_path / "links")
    assert len({row["label"] for row in read_csv(tmp_path / "export.csv")}) == before["data"]["classes"] + 1
    fieldmark("report", run)
    with serving(run, *options) as server:
        assert "problem" not in server.ask("/api/runs").json()["runs"][0]
        opened = server.ask("/api/run").json()
        assert opened["report"]["result"].keys() == before.keys()
        assert max(len(entry["groups"]) for entry in server.ask("/api/clusters").json()["classes"]) == 2
        assert server.try_phrase("spots").json()
        assert server.ask("/api/classify", "POST", image.read_bytes()).json()["label"]
        assert server.save([], opened["revision"]).status == 200
    fieldmark("describe", run / data, "-o", run, "--subject", "a thing", *options)
    after = read_json(run / "result.json")
    assert all(after[part] == before[part] for part in before.keys() - {"fieldmark", "data", "describe"})
    assert [row["subclass"] for row in read_csv(run / "images.csv")] == [row["subclass"] for row in images]
    assert np.load(run / f"views/{before['subclasses']['view']}.npy").shape[0] == len(images)
