"""What the caller's process sees while a job runs: the GIL, progress and Ctrl-C."""

import io
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import FIXTURES, contents, result_of

import fieldmark

ENCODER = FIXTURES / "tiny-siglip"


class SlowColours:
    size, batch_size = 8, 1

    def encode_images(self, images):
        time.sleep(0.01)
        return images.mean(axis=(1, 2)) + 1


def test_the_gil_is_released(data, llm):
    # The server's threads are in this process, so it could not answer otherwise.
    run = fieldmark.describe(
        data, encoder=ENCODER, llm=llm.url, llm_model="scripted", llm_budget=2, llm_timeout=20
    )
    assert run.result["describe"]["llm"]["requests"] == len(llm.requests) > 0


def test_jobs_may_run_on_several_threads(data, tmp_path):
    with ThreadPoolExecutor(3) as pool:
        runs = list(pool.map(lambda name: fieldmark.run(data, tmp_path / name, encoder=ENCODER), "xyz"))
    assert result_of(runs[0].folder) == result_of(runs[1].folder) == result_of(runs[2].folder)


@pytest.mark.parametrize("quiet", [False, True])
def test_progress_is_written_by_the_calling_thread(data, monkeypatch, quiet, tmp_path):
    writers = set()

    class Terminal(io.StringIO):
        def isatty(self):
            return True

        def write(self, text):
            writers.add(threading.current_thread())
            return super().write(text)

    monkeypatch.setenv("FIELDMARK_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(sys, "stderr", screen := Terminal())
    fieldmark.embed(data, encoder=SlowColours(), quiet=quiet)
    assert ("Encoding images [#" in screen.getvalue()) != quiet
    assert writers <= {threading.main_thread()}


def test_ctrl_c_stops_a_job_that_waits_for_a_server(data, run, llm):
    before, is_over = contents(run), threading.Event()

    def interrupt(number, request):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        is_over.wait(60)
        return 500, ["too late"]

    llm.script = interrupt
    llm.handle_error = lambda *_: None  # No one is left to take the answer.
    with pytest.raises(KeyboardInterrupt):
        fieldmark.describe(data, run, encoder=ENCODER, llm=llm.url, llm_model="scripted", quiet=True)
    assert not llm.requests, "the job waited for its answer"
    is_over.set()
    assert contents(run) == before


def test_ctrl_c_stops_a_job_that_computes(out):
    vectors = np.random.default_rng(0).random((200_000, 64), np.float32)
    labels = (np.arange(len(vectors)) % 2).tolist()

    def interrupt(number, frame):
        # The job has started once the C++ has been called, since no Python runs above that.
        if frame.f_code.co_name == "<lambda>":
            raise KeyboardInterrupt

    earlier = signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, 0.1, 0.1)
    try:
        with pytest.raises(KeyboardInterrupt):
            fieldmark.subclasses(vectors, out, labels=labels, quiet=True)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, earlier)
    assert not (out / "report.html").exists()


def test_python_exits_cleanly_while_a_daemon_thread_runs_a_job():
    script = """
import threading, time, numpy, fieldmark
started = threading.Event()
class Slow:
    size, batch_size = 8, 1
    def encode_images(self, images):
        started.set()
        time.sleep(0.05)
        return images.mean(axis=(1, 2)) + 1
images = numpy.random.default_rng(0).integers(0, 256, (5000, 8, 8, 3), "u1")
threading.Thread(target=lambda: fieldmark.embed(images, encoder=Slow()), daemon=True).start()
started.wait()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=100)
    assert (done.returncode, done.stderr) == (0, "")
