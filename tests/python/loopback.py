"""A real Dask scheduler and worker processes, which listen on loopback alone."""

import subprocess
import sys
import time
from pathlib import Path

from support import read_json

PRIVATE = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def wait_until(is_so):
    deadline = time.monotonic() + 120
    while not is_so():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class LoopbackCluster:
    """Its scheduler file and logs are in `folder`."""

    def __init__(self, folder: Path, workers: int = 0):
        self.file = folder / "scheduler.json"
        self._processes = []
        self.scheduler = self._start("scheduler", "--port", 0)
        self.workers = [self.add_worker() for _ in range(workers)]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._processes:
            process.kill()
            process.wait()

    def _start(self, *words):
        command = [sys.executable, "-m", "dask", *words, *PRIVATE, "--scheduler-file", self.file]
        with (self.file.parent / f"dask-{len(self._processes)}.log").open("w") as log:
            self._processes.append(subprocess.Popen(list(map(str, command)), stdout=log, stderr=log))
        return self._processes[-1]

    def add_worker(self, threads=1):
        """With no nanny, so that the process is the worker, and none takes its place."""
        return self._start(
            "worker", "--no-nanny", "--nthreads", threads, "--local-directory", self.file.parent
        )

    @property
    def address(self):
        wait_until(lambda: self.file.exists() and self.file.read_text().rstrip().endswith("}"))
        return read_json(self.file)["address"]
