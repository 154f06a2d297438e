"""Embedding and explaining on a real scheduler and worker processes."""

import os
import re
import signal
import socket
import subprocess
import sys
import threading
import weakref
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from distributed import Client, LocalCluster
from loopback import LoopbackCluster, wait_until
from model_support import MODELS, explain, saved
from support import COMMAND, FIXTURES, REPOSITORY, TINY, contents, draw_classes, result_of
from support import fieldmark as command

import fieldmark
import fieldmark.dask

ENCODER = FIXTURES / "tiny-siglip"
PICTURES = list(np.random.default_rng(0).integers(0, 255, (120, 8, 8, 3), np.uint8))


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with LoopbackCluster(tmp_path_factory.mktemp("cluster"), workers=1) as started:
        started.workers.append(started.add_worker(threads=2))
        yield started


@pytest.fixture(scope="module")
def client(cluster):
    with Client(cluster.address, set_as_default=False) as connected:
        connected.wait_for_workers(2)
        yield connected


@pytest.fixture(autouse=True)
def empty_cache(monkeypatch, tmp_path_factory):
    def empty():
        monkeypatch.setenv("FIELDMARK_CACHE", str(tmp_path_factory.mktemp("cache")))

    empty()
    return empty


@pytest.fixture(autouse=True)
def deadline():
    """A job would wait for ever if its workers crashed."""
    before = signal.signal(signal.SIGALRM, lambda *_: pytest.fail("the job did not end"))
    signal.alarm(180)
    yield
    signal.alarm(0)
    signal.signal(signal.SIGALRM, before)


def tasks_of(client):
    return client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))


def colours(on_batch=lambda images: None):
    """An encoder whose class is local, so that it is pickled whole."""

    class Colours:
        identity, size, batch_size = "colours", 8, 4

        def encode_images(self, images):
            on_batch(images)
            return images.reshape(len(images), -1)[:, :12] + 1.0

    return Colours()


@contextmanager
def started(*arguments):
    words = [COMMAND, *map(str, arguments)]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def test_the_command_gives_the_local_vectors_and_fills_the_cache(
    cluster, client, data, tmp_path, empty_cache
):
    (data / "a/cut.png").write_bytes((data / "a/0.png").read_bytes()[:100])
    (data / "b/text.png").write_text("no picture")
    local = command("embed", data, "-o", tmp_path / "local.npy", *TINY)
    empty_cache()
    remote = command("embed", data, "-o", tmp_path / "remote.npy", *TINY, "--scheduler", cluster.address)
    assert (tmp_path / "remote.npy").read_bytes() == (tmp_path / "local.npy").read_bytes()
    assert remote.stderr == local.stderr
    assert remote.stderr.count("Skipped") == 2
    wait_until(lambda: tasks_of(client) == 0)

    for name in ("a/cut.png", "b/text.png"):
        (data / name).unlink()
    command("embed", data, "-o", tmp_path / "again.npy", *TINY, "--scheduler", tmp_path / "absent.json")
    assert (tmp_path / "again.npy").read_bytes() == (tmp_path / "local.npy").read_bytes()


def test_a_run_is_the_same_and_does_not_name_the_scheduler(cluster, client, data, tmp_path, empty_cache):
    command("run", data, "-o", tmp_path / "remote", *TINY, "--scheduler", cluster.file)
    empty_cache()
    fieldmark.run(data, tmp_path / "local", encoder=ENCODER)
    assert result_of(tmp_path / "remote") == result_of(tmp_path / "local")
    for text in contents(tmp_path / "remote").values():
        assert cluster.address.removeprefix("tcp://").encode() not in text
        assert b"scheduler.json" not in text


def test_python_takes_each_way_to_name_a_cluster(cluster, client, empty_cache):
    local = fieldmark.embed(PICTURES, encoder=ENCODER).vectors
    private = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, processes=False, worker_dashboard_address="127.0.0.1:0", **private) as own:
        for scheduler in (cluster.address.removeprefix("tcp://"), cluster.file, client, own):
            empty_cache()
            found = fieldmark.embed(PICTURES, encoder=ENCODER, scheduler=scheduler).vectors
            np.testing.assert_array_equal(found, local)
    assert client.status == "running"


def test_a_worker_that_is_killed_midway_loses_no_work(cluster, client, tmp_path, empty_cache):
    victim = cluster.add_worker()
    client.wait_for_workers(3)
    pid, log = victim.pid, tmp_path / "batches"

    def on_batch(images):
        if len(images) < 4:  # The probes, or the last few images.
            return
        with log.open("a") as stream:
            print(os.getpid(), file=stream)
        if os.getpid() == pid and log.read_text().split().count(str(pid)) == 4:
            os.kill(pid, signal.SIGKILL)

    found = fieldmark.embed(PICTURES, encoder=colours(on_batch), scheduler=client).vectors
    assert victim.wait(10) == -signal.SIGKILL
    assert set(map(int, log.read_text().split())) == {pid, *(worker.pid for worker in cluster.workers)}
    empty_cache()
    np.testing.assert_array_equal(found, fieldmark.embed(PICTURES, encoder=colours()).vectors)


@pytest.mark.parametrize("explainer", ["deepshap", "gradient", "lime", "loo"])
def test_explanations_equal_the_local_ones(client, explainer):
    images = np.load(MODELS / "images.npy").reshape(-1, 3, 16, 16)
    options = {"model": MODELS / "residual.onnx", "explainer": explainer, "samples": 100}
    before = client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks)
    found = fieldmark.explain(images, scheduler=client, **options)
    assert client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks) > before
    np.testing.assert_array_equal(found.attributions, fieldmark.explain(images, **options).attributions)


def test_a_prediction_function_travels_if_it_can_be_pickled(client):
    rows, lock = np.random.default_rng(0).normal(size=(200, 4)), threading.Lock()
    found, local = (fieldmark.explain(rows, lambda x: x * x, scheduler=way) for way in (client, None))
    np.testing.assert_array_equal(found.attributions, local.attributions)
    with pytest.raises(fieldmark.UsageError, match="cannot be pickled"):
        fieldmark.explain(rows, lambda x: x + lock.locked(), scheduler=client)
    for _ in range(2):  # The workers outlast it.
        with pytest.raises(fieldmark.Error, match="IndexError"):
            fieldmark.explain(rows, lambda x: [x][len(x) // 1000], scheduler=client)


def test_a_dense_model_gives_the_local_bits_though_tasks_cut_its_batches(client):
    rows = np.random.default_rng(0).normal(size=(700, 5))
    found, local = (
        fieldmark.explain(rows, MODELS / "mlp-scaled.onnx", scheduler=way) for way in (client, None)
    )
    np.testing.assert_array_equal(found.attributions, local.attributions)


def test_the_command_explains_though_a_worker_is_killed(cluster, client, tmp_path):
    known = set(client.nthreads())
    victim = cluster.add_worker()
    client.wait_for_workers(3)
    (address,) = set(client.nthreads()) - known
    inputs = saved(tmp_path / "inputs.npy", np.random.default_rng(0).normal(size=(60, 3, 16, 16)))
    model, options = MODELS / "residual.onnx", ("--explainer", "lime", "--samples", 100)
    victim.send_signal(signal.SIGSTOP)  # So that the job cannot end before the kill.
    remote = tmp_path / "remote.npy"
    with started(
        "explain", inputs, "--model", model, "-o", remote, *options, "--scheduler", cluster.file
    ) as job:
        wait_until(lambda: client.processing()[address] or job.poll() is not None)
        assert job.poll() is None, job.stderr.read()
        victim.kill()
        assert job.wait(120) == 0, job.stderr.read()
    np.testing.assert_array_equal(np.load(remote), explain(inputs, model, tmp_path / "local.npy", *options))


def test_a_failure_on_a_worker_is_told_and_the_job_resumes(client, tmp_path):
    log = tmp_path / "images"

    def fail_late(images):
        if (images == PICTURES[-1]).all(axis=(1, 2, 3)).any():
            raise ValueError("out of paint")

    def count(images):
        with log.open("a") as stream:
            stream.write("." * len(images))

    with pytest.raises(fieldmark.Error, match=r"the worker at tcp://\S+ .*ValueError: out of paint"):
        fieldmark.embed(PICTURES, encoder=colours(fail_late), scheduler=client)
    wait_until(lambda: tasks_of(client) == 0)
    assert len(fieldmark.embed(PICTURES, encoder=colours(count)).vectors) == len(PICTURES)
    assert len(log.read_text()) < len(PICTURES)


def test_a_worker_with_another_model_is_refused(client):
    here = os.getpid()

    def differ(images):
        if os.getpid() != here:
            np.invert(images, out=images)

    with pytest.raises(fieldmark.Error, match="its python:Colours is not the model"):
        fieldmark.embed(PICTURES, encoder=colours(differ), scheduler=client)


def test_an_empty_cluster_is_waited_for_until_ctrl_c_or_its_end(data, tmp_path):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background job ignores it.
    with LoopbackCluster(tmp_path) as cluster, Client(cluster.address, set_as_default=False) as client:
        embed = ("embed", data, "-o", tmp_path / "vectors.npy", *TINY, "--scheduler", cluster.file)

        def interrupt():
            wait_until(lambda: tasks_of(client) > 1)
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

        threading.Thread(target=interrupt).start()
        with pytest.raises(KeyboardInterrupt):
            fieldmark.embed(data, encoder=ENCODER, scheduler=client)
        wait_until(lambda: tasks_of(client) == 0)

        with started(*embed) as job:
            assert "no workers" in job.stderr.readline()
            wait_until(lambda: tasks_of(client) > 1)
            job.send_signal(signal.SIGINT)
            assert job.wait(10) == -signal.SIGINT
        wait_until(lambda: tasks_of(client) == 0)

        with started(*embed) as job:
            assert "no workers" in job.stderr.readline()
            worker = cluster.add_worker()
            assert job.wait(120) == 0
        worker.kill()
        wait_until(lambda: not client.nthreads())
        client.close()

        with started(*embed, "--precision", "exact") as job:
            assert "no workers" in job.stderr.readline()
            cluster.scheduler.kill()
            assert job.wait(60) == 1
            assert job.stderr.read().startswith("fieldmark: the Dask scheduler was lost")


def test_what_cannot_work_is_told(data, tmp_path, monkeypatch):
    monkeypatch.setattr(fieldmark.dask, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = "tcp://{}:{}".format(*closed.getsockname())
        with pytest.raises(fieldmark.Error, match=f"cannot reach the Dask scheduler {address}"):
            fieldmark.embed(data, encoder=ENCODER, scheduler=address)
        closed.listen()
        with pytest.raises(fieldmark.Error, match="it does not answer"):
            fieldmark.embed(data, encoder=ENCODER, scheduler=address)
    with pytest.raises(fieldmark.Error, match=r"scheduler file .*absent\.json: No such file"):
        fieldmark.embed(data, encoder=ENCODER, scheduler=tmp_path / "absent.json")
    with pytest.raises(fieldmark.Error, match="it holds no address"):
        fieldmark.embed(data, encoder=ENCODER, scheduler=data / "a/0.png")
    with pytest.raises(TypeError, match="not int"):
        fieldmark.embed(data, encoder=ENCODER, scheduler=8786)
    locked = colours()
    locked.lock = threading.Lock()
    with pytest.raises(fieldmark.UsageError, match="cannot be pickled"):
        fieldmark.embed(data, encoder=locked, scheduler=tmp_path / "absent.json")


def test_each_command_with_the_option_says_that_it_needs_dask(monkeypatch, capfd, tmp_path):
    monkeypatch.setitem(sys.modules, "distributed", None)
    jobs = []
    for job in re.findall(r"^  ([a-z]+)  ", command("--help").stdout, re.M):
        assert fieldmark._core.main([job.encode(), b"--help"]) == 0
        if "--scheduler" in capfd.readouterr().out:
            jobs.append(job)
    assert {"run", "embed", "explain", "predict"} <= set(jobs)
    for job in jobs:
        inputs = {"demo": [], "predict": [tmp_path, tmp_path]}.get(job, [tmp_path])
        words = [job, *inputs, "-o", tmp_path / "out", "--scheduler", "absent.json"]
        assert fieldmark._core.main(list(map(os.fsencode, words))) == 1
        assert "with its extra `dask`" in capfd.readouterr().err


def test_a_worker_lets_go_of_idle_models(monkeypatch):
    made, alive = [], weakref.WeakSet()

    class Session:
        def __init__(self, setup, threads):
            made.append(setup)
            alive.add(self)

        def perform(self, task):
            return task

    monkeypatch.setattr(fieldmark._core, "WorkerSession", Session)
    monkeypatch.setattr(fieldmark.dask, "_sessions", {})
    monkeypatch.setattr(fieldmark.dask, "_LINGER_SECONDS", 1)
    for name in "ababcd":
        assert fieldmark.dask.perform(name, name, b"task", 1) == b"task"
    assert (made, len(alive)) == (list("abcd"), 2)
    wait_until(lambda: not alive)


def test_the_slurm_script_of_the_docs_runs_with_a_stand_in_for_srun(tmp_path):
    page = (REPOSITORY / "docs/cluster.md").read_text(encoding="utf-8")
    (script,) = re.findall(r"^```sh\n(#!/bin/bash\n.*?)^```$", page, re.M | re.S)
    assert "network=ib0" in script
    script = script.replace("network=ib0", "network=lo").replace(
        "vectors.npy", f"vectors.npy --encoder '{ENCODER}'"
    )
    draw_classes(tmp_path / "photos", count=2)
    (tmp_path / "srun").write_text('#!/bin/sh\nexec "$@"\n')
    (tmp_path / "srun").chmod(0o755)
    path = os.pathsep.join(
        map(str, [tmp_path, COMMAND.parent, Path(sys.executable).parent, os.environ["PATH"]])
    )
    environment = {**os.environ, "PATH": path, "SLURM_CPUS_PER_TASK": "1"}
    subprocess.run(["bash", "-c", script], cwd=tmp_path, env=environment, timeout=120, check=True)
    assert len(np.load(tmp_path / "vectors.npy")) == 6


def test_the_command_starts_light_and_keeps_bytes_that_are_not_utf8(tmp_path):
    traced = command("--help", env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"})
    assert not re.search(r"\| +(numpy|pandas|dask|distributed|fieldmark\.dask)$", traced.stderr, re.M)
    data = draw_classes(tmp_path / os.fsdecode(b"caf\xe9"), count=2)
    command("embed", data, "-o", data / "vectors.npy", *TINY)
    assert len(np.load(data / "vectors.npy")) == 6


def test_a_closed_pipe_ends_the_command_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([COMMAND, "--version"], stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (done.returncode, done.stderr) == (-signal.SIGPIPE, b"")


def test_the_native_program_says_what_a_scheduler_needs(data, tmp_path):
    native = REPOSITORY / "build/release/fieldmark"
    if not native.exists():
        pytest.skip("the native program is not built here")
    words = [native, "embed", data, "-o", tmp_path / "vectors.npy", "--scheduler", "absent.json"]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    assert done.returncode == 1
    assert "command of the Python package" in done.stderr
