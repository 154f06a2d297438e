"""Starts `fieldmark serve` on a free loopback port, and talks to it."""

import http.client
import json
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import parse_qs, urlencode, urlsplit

from support import COMMAND


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def json(self) -> Any:
        assert self.status == 200, self.body
        return json.loads(self.body)

    def error(self, status: int) -> str:
        assert self.status == status, self.body
        return str(json.loads(self.body)["error"])


@dataclass
class Server:
    process: subprocess.Popen[str]
    port: int
    token: str

    def ask(
        self,
        path: str,
        verb: str = "GET",
        body: bytes | None = None,
        headers: Mapping[str, str] | None = None,
        **fields: object,
    ) -> Answer:
        """Unless `fields` say otherwise, with the token and about the served folder itself."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        query = {"token": self.token, "run": ".", **fields}
        given = {name: value for name, value in query.items() if value is not None}
        connection.request(verb, f"{path}?{urlencode(given)}", body, dict(headers or {}))
        with connection.getresponse() as response:
            return Answer(response.status, response.headers, response.read())

    def save(self, decisions: list[Any], revision: str) -> Answer:
        content = json.dumps({"format": 1, "decisions": decisions}).encode()
        return self.ask("/api/decisions", "PUT", content, revision=revision)

    def try_phrase(self, text: str, **more: object) -> Answer:
        return self.ask("/api/phrase", "POST", json.dumps({"text": text, **more}).encode())


@contextmanager
def serving(*arguments: object) -> Iterator[Server]:
    """The server must last until the end, and then stop cleanly."""
    words = [COMMAND, "serve", *map(str, arguments)]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            assert process.stderr
            url = urlsplit(process.stdout.readline().strip())
            assert url.port, process.stderr.read()
            assert url.hostname == "127.0.0.1"
            server = Server(process, url.port, parse_qs(url.query)["token"][0])
            yield server
            process.terminate()
            assert process.wait(20) == 0
            assert server.token not in process.stderr.read()
        finally:
            process.kill()
