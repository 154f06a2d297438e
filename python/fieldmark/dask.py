"""Carries the bytes of tasks to Dask workers, and their answers back.

The C++ library makes the tasks, decides how many are on their way, and performs them. Users do not call
this module: they pass `scheduler=` or `--scheduler`.
"""

from __future__ import annotations

import asyncio
import atexit
import hashlib
import json
import logging
import os
import queue
import threading
import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from fieldmark import _core

_CONNECT_SECONDS = 10.0
_COUNT_SECONDS = 5.0
_LINGER_SECONDS = 60.0


class ClusterError(Exception):
    """A failure that the library reports as its own."""


def is_installed() -> bool:
    """Whether Dask's distributed scheduler can be imported, which takes a second and is left for later."""
    return find_spec("distributed") is not None


class Connection:
    """The way to a scheduler: its address, its scheduler file, a `Client` or a cluster object."""

    def __init__(self, scheduler: Any) -> None:
        if not isinstance(scheduler, str | os.PathLike):
            from distributed import Client

            if not isinstance(scheduler, Client) and not hasattr(scheduler, "scheduler_address"):
                raise TypeError(
                    "scheduler must be an address, a scheduler file, a distributed.Client or a cluster, "
                    f"not {type(scheduler).__name__}"
                )
            if getattr(scheduler, "asynchronous", False):
                raise TypeError("scheduler must not be asynchronous, since the job would block its loop")
        self._scheduler = scheduler
        self._client: Any = None
        self._lock = threading.Lock()

    def open(self, setup: bytes) -> Channel:
        """Connects, the first time."""
        with self._lock:
            if self._client is None:
                self._client = _connect(self._scheduler)
        return Channel(self._client, setup)

    def close(self) -> None:
        """Leaves a client of the caller's open."""
        if self._client is None or self._client is self._scheduler:
            return
        # A client that is closed while it looks for a lost scheduler logs a traceback that helps no one.
        logger = logging.getLogger("distributed.client")
        logger.addFilter(silence := lambda _: False)
        try:
            self._client.close()
        finally:
            logger.removeFilter(silence)


def _connect(scheduler: Any) -> Any:
    import dask.config
    from dask.utils import parse_timedelta
    from distributed import Client

    if isinstance(scheduler, Client):
        return scheduler
    key = "distributed.comm.timeouts.connect"
    chosen = dask.config.get(key)
    is_default = chosen == dask.config.get(key, config=dask.config.merge(*dask.config.defaults))
    seconds = _CONNECT_SECONDS if is_default else parse_timedelta(chosen)
    if _is_file(scheduler):
        scheduler = _address_in(Path(scheduler), seconds)
    try:
        # Dask's own limit does not cover a port that accepts the connection and then says nothing.
        return _within(seconds + 1, Client, scheduler, timeout=seconds, set_as_default=False)
    except Exception as failure:
        cause = str(failure.__cause__ or failure) or "it does not answer"
        raise ClusterError(f"cannot reach the Dask scheduler {scheduler}: {cause}") from failure


def _within(seconds: float, call: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    """Raises TimeoutError, and leaves the call to a thread that does not hold up the program's end."""
    outcome: Future[Any] = Future()

    def attempt() -> None:
        try:
            outcome.set_result(call(*arguments, **options))
        except Exception as failure:
            outcome.set_exception(failure)

    threading.Thread(target=attempt, daemon=True).start()
    return outcome.result(seconds)


def _is_file(scheduler: Any) -> bool:
    """An address has a protocol or a port."""
    if isinstance(scheduler, str):
        return "://" not in scheduler and not scheduler.partition(":")[2].rpartition(":")[2].isdigit()
    return isinstance(scheduler, os.PathLike)


def _address_in(file: Path, seconds: float) -> str:
    """Waits for the file, since a script may have started its scheduler only just now."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            return str(json.loads(file.read_bytes())["address"])
        except (OSError, ValueError, KeyError, TypeError) as failure:
            if time.monotonic() >= deadline:
                cause = failure.strerror if isinstance(failure, OSError) else "it holds no address"
                raise ClusterError(
                    f"cannot read the scheduler file {file}: {cause}. An address looks like tcp://HOST:8786"
                ) from failure
        time.sleep(0.1)


@contextmanager
def _in_plain_words() -> Iterator[None]:
    from distributed import KilledWorker
    from distributed.client import FutureCancelledError

    try:
        yield
    except ClusterError:
        raise
    except KilledWorker as failure:
        raise ClusterError(
            f"workers kept dying over one task, the last at {failure.last_worker.address}. "
            "Their logs may say why; check that they have enough memory"
        ) from failure
    except FutureCancelledError as failure:
        raise ClusterError(
            f"the Dask scheduler was lost, or cancelled the job ({failure.reason})"
        ) from failure
    except OSError as failure:
        raise ClusterError(f"the Dask scheduler was lost: {failure}") from failure
    except Exception as failure:
        raise ClusterError(f"the Dask cluster failed: {type(failure).__name__}: {failure}") from failure


class Channel:
    """The tasks of one set-up. Dask holds each until it is answered, and repeats it if its worker is lost."""

    def __init__(self, client: Any, setup: bytes) -> None:
        self._client = client
        self._name = uuid.uuid4().hex
        self._digest = hashlib.sha256(setup).hexdigest()
        self._entry = _entry()
        self._threads: dict[str, int] = {}
        self._load: Counter[str | None] = Counter()
        self._sent: dict[int, tuple[str | None, Any, Future[Any]]] = {}
        self._finished: queue.SimpleQueue[int] = queue.SimpleQueue()
        # A task, since scattered data would be lost with the workers that hold it.
        self._setup = self._submit(bytes, setup, key=f"fieldmark-setup-{self._name}")

    def _submit(self, *call: Any, **options: Any) -> Any:
        import dask.config

        # Dask advises against large arguments, but these are what the job is about.
        with _in_plain_words(), dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
            return self._client.submit(*call, **options)

    def threads(self) -> int:
        """The last count stands if the scheduler is slow to answer, so that Ctrl-C is not held up."""
        with _in_plain_words(), suppress(TimeoutError):
            self._threads = self._client.nthreads(callback_timeout=_COUNT_SECONDS)
        return sum(self._threads.values())

    def send(self, number: int, task: bytes) -> None:
        # Left to itself, Dask would pile the tasks on the worker that holds their set-up.
        worker = min(self._threads, key=lambda name: self._load[name] / self._threads[name], default=None)
        wish = {"workers": [worker], "allow_other_workers": True} if worker else {}
        key = (f"fieldmark-{self._name}", number)
        future = self._submit(self._entry, self._digest, self._setup, task, key=key, **wish)
        answer = asyncio.run_coroutine_threadsafe(_fetch(future), self._client.loop.asyncio_loop)
        self._sent[number] = worker, future, answer
        self._load[worker] += 1
        finished = self._finished
        answer.add_done_callback(lambda _: finished.put(number))

    def collect(self, seconds: float) -> list[tuple[int, bytes]]:
        numbers = []
        with suppress(queue.Empty):
            numbers.append(self._finished.get(timeout=seconds))
            while True:
                numbers.append(self._finished.get_nowait())
        return [(number, self._take(number)) for number in numbers]

    def _take(self, number: int) -> bytes:
        worker, future, answer = self._sent.pop(number)
        self._load[worker] -= 1
        future.release()
        with _in_plain_words():
            result = answer.result()
            if isinstance(result, BaseException):
                raise result
        if isinstance(result, str):
            raise ClusterError(result)
        return bytes(result)

    def close(self) -> None:
        """Dask drops the tasks that no one waits for."""
        for _, future, answer in self._sent.values():
            answer.cancel()
            future.release()
        self._setup.release()


async def _fetch(future: Any) -> Any:
    """Runs on the client's own loop, so that an answer that must be made again holds up no other."""
    try:
        return await future
    except Exception as failure:  # Returned, since asyncio would turn a cancellation's message to nothing.
        return failure


def _entry() -> Callable[[str, bytes, bytes], bytes | str]:
    """A nested function is pickled whole, so even a worker that lacks fieldmark can run it and say so."""

    def fieldmark_task(digest: str, setup: bytes, task: bytes) -> bytes | str:
        from distributed import get_worker

        worker = get_worker()
        try:
            from fieldmark.dask import perform

            return perform(digest, setup, task, worker.state.nthreads)
        except Exception as failure:
            logging.getLogger("distributed.worker").exception("A task of fieldmark failed")
            kind = "" if type(failure).__module__.startswith("fieldmark") else f"{type(failure).__name__}: "
            return f"the worker at {worker.address} cannot do the job: {kind}{failure}"

    return fieldmark_task


@dataclass
class _Session:
    """A set-up's model on a worker."""

    core: _core.WorkerSession
    users: int = 0
    expiry: threading.Timer | None = None


# The worker's own, the least recently used first. Tasks reach their process only through its modules.
_sessions: dict[tuple[str, int], _Session] = {}
_sessions_lock = threading.Lock()
atexit.register(_sessions.clear)  # A timer that still waits would keep them past the interpreter's end.


def perform(digest: str, setup: bytes, task: bytes, threads: int) -> bytes:
    """On a worker: the answer to a task. The model stays for a minute after its last one."""
    key = digest, threads
    with _sessions_lock:
        if key not in _sessions:
            # One idle model may stay, so that two jobs that take turns do not reload theirs each time.
            for idle in [name for name, session in _sessions.items() if session.users == 0][:-1]:
                del _sessions[idle]
            _sessions[key] = _Session(_core.WorkerSession(setup, threads))
        session = _sessions[key] = _sessions.pop(key)
        session.users += 1
    try:
        return session.core.perform(task)
    finally:
        with _sessions_lock:
            session.users -= 1
            if session.expiry is not None:
                session.expiry.cancel()
            session.expiry = threading.Timer(_LINGER_SECONDS, _drop_if_idle, [key])
            session.expiry.daemon = True
            session.expiry.start()


def _drop_if_idle(key: tuple[str, int]) -> None:
    with _sessions_lock:
        if key in _sessions and _sessions[key].users == 0:
            del _sessions[key]
