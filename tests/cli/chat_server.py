"""A scripted OpenAI-compatible server on this machine."""

import json
import random
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

QUALITIES = ["ridged", "glossy", "dusty", "pitted", "woven", "banded", "curled", "fluted", "red", "green"]
PARTS = ["rim", "lid", "spout", "foot", "handle", "belly", "neck", "seam"]

# From a request's number and body to a status and, for 200, the text of each answer, else the complaint.
Script = Callable[[int, Any], tuple[int, list[str]]]


def invent(number: int, request: Any) -> tuple[int, list[str]]:
    """Slots or a list, as asked, that depend on the seed alone."""
    answers = []
    for index in range(request.get("n", 1)):
        draw = random.Random(request["seed"] + index)
        slots = [
            {"name": part, "values": [f"a {quality} {part}" for quality in draw.sample(QUALITIES, 3)]}
            for part in draw.sample(PARTS, 6)
        ]
        wants_slots = '"slots"' in request["messages"][0]["content"]
        answers.append(
            {"slots": slots} if wants_slots else {"phrases": [slot["values"][0] for slot in slots]}
        )
    return 200, [json.dumps(answer) for answer in answers]


class ChatServer(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.script: Script = invent
        self.requests: list[Any] = []
        self.authorizations: set[str | None] = set()
        self.lock = threading.Lock()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.options = ("--llm", self.url, "--llm-model", "scripted")


class Handler(BaseHTTPRequestHandler):
    server: ChatServer

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with self.server.lock:
            status, texts = self.server.script(len(self.server.requests), request)
            self.server.requests.append(request)
            self.server.authorizations.add(self.headers["Authorization"])
        completion = {
            "choices": [{"message": {"content": text}, "finish_reason": "stop"} for text in texts],
            "usage": {"prompt_tokens": 100, "completion_tokens": 10},
        }
        body = json.dumps(completion if status == 200 else {"error": {"message": texts[0]}}).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments: object) -> None:
        """Keeps the tests' output quiet."""


@contextmanager
def chat_server() -> Iterator[ChatServer]:
    with ChatServer() as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}).start()
        try:
            yield server
        finally:
            server.shutdown()
