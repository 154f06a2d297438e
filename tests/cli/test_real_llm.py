"""Both searches against a real llama-server: make test-llm

The model is far too small to find good phrases. This tests the protocol, and nothing more.
"""

import os
import socket
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest
from support import TINY, draw_classes, fieldmark, result_of

pytestmark = pytest.mark.skipif("LLAMA_MODEL" not in os.environ, reason="make test-llm runs these")

SLOTS = 2


def is_ready(url: str) -> bool:
    try:
        with urllib.request.urlopen(f"{url}/health", timeout=5):
            return True
    except OSError:
        return False


@pytest.fixture(scope="module")
def llama(tmp_path_factory: pytest.TempPathFactory) -> Iterator[str]:
    """The address of a server that wants a key, and is stopped afterwards."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url, log = f"http://127.0.0.1:{port}", tmp_path_factory.mktemp("llama") / "log.txt"
    command = [os.environ["LLAMA_SERVER"], "--model", os.environ["LLAMA_MODEL"], "--host", "127.0.0.1"]
    command += ["--port", str(port), "--parallel", str(SLOTS), "--ctx-size", "8192", "--api-key", "test-key"]
    # On a busy machine, threads that wait for each other are slower than one.
    command += ["--threads", "1", "--cache-type-k", "f32", "--cache-type-v", "f32", "--flash-attn", "off"]
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as server:
        try:
            deadline = time.monotonic() + 120
            while not is_ready(url):
                assert server.poll() is None, log.read_text()
                assert time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            yield url
        finally:
            server.kill()


def describe_twice(url: str, folder: Path, *options: object) -> Any:
    """The first result, once a rerun has given the same from the cache."""
    data = draw_classes(folder / "data", "ab")
    command = (
        "describe",
        data,
        "-o",
        folder / "run",
        *TINY,
        "--llm",
        url,
        "--llm-model",
        "SmolLM2",
        *options,
    )
    environment = {**os.environ, "FIELDMARK_LLM_KEY": "test-key"}
    print(fieldmark(*command, env=environment).stdout)
    first = result_of(folder / "run")["describe"]
    usage = first["llm"]
    assert 0 < usage["requests"] <= usage["budget"]
    assert min(usage["prompt_tokens"], usage["completion_tokens"]) > 0
    assert usage["unusable_answers"] < usage["answers"]

    fieldmark(*command, env=environment)
    second = result_of(folder / "run")["describe"]
    assert (second["llm"]["requests"], second["history"]) == (0, first["history"])
    return first


def test_the_default_search(llama: str, tmp_path: Path) -> None:
    part = describe_twice(
        llama, tmp_path, "--subject", "an amphora", "--llm-budget", 5, "--llm-max-tokens", 80
    )
    # Four ask for slots, and the last for proposals.
    assert (part["llm"]["requests"], part["llm"]["failed"], part["search"]["end"]) == (5, 0, "budget")


def test_the_papers_search(llama: str, tmp_path: Path) -> None:
    search = ("--search", "paper", "--marks", 3, "--prompt-length", 3, "--pretraining", 1, "--generations", 1)
    limits = ("--completions", SLOTS + 1, "--llm-budget", 20, "--llm-max-tokens", 40)
    part = describe_twice(llama, tmp_path, *search, *limits)
    # It refuses more completions than it has slots, once, and is then asked for one at a time.
    assert (part["llm"]["failed"], part["llm"]["answers"]) == (1, 2 * 2 * (SLOTS + 1))
    assert part["history"][-1]["phrases_tried"] > part["history"][0]["phrases_tried"]
