"""Both searches with a scripted language model. The client's own faults are tested in tests/llm."""

import json
import os
from pathlib import Path

import pytest
from chat_server import ChatServer, chat_server, invent
from support import TINY, contents, draw_classes, failure, fieldmark, read_csv, read_json, result_of

PAPER = ("--search", "paper", "--pretraining", 3, "--generations", 5, "--completions", 2)
SEARCHES = pytest.mark.parametrize("search", [(), PAPER], ids=["default", "paper"])


@SEARCHES
def test_usage_is_reported_and_a_rerun_costs_nothing(
    llm: ChatServer, data: Path, out: Path, search: tuple
) -> None:
    command = ("describe", data, "-o", out, *TINY, *llm.options, *search)
    summary = fieldmark(*command).stdout
    first, sent = result_of(out)["describe"], len(llm.requests)
    assert 0 < sent == first["llm"]["requests"] <= 200
    assert (first["llm"]["prompt_tokens"], first["llm"]["completion_tokens"]) == (100 * sent, 10 * sent)
    assert f"scripted: {sent} sent" in summary
    assert first["search"]["mutator"] == "llm"
    assert {"llm", "joint"} & {generation["stage"] for generation in first["history"]}
    assert llm.authorizations == {None}

    fieldmark(*command, "--threads", 1, "--llm-concurrency", 1)
    second = result_of(out)["describe"]
    assert (len(llm.requests), second["llm"]["requests"], second["llm"]["cached"]) == (sent, 0, sent)
    assert (second["classes"], second["history"]) == (first["classes"], first["history"])


@SEARCHES
def test_no_name_and_no_secret_goes_astray(
    llm: ChatServer, tmp_path: Path, out: Path, search: tuple, monkeypatch: pytest.MonkeyPatch
) -> None:
    data = draw_classes(tmp_path / "xylophones", ["quagga", "zorilla", "numbat"])
    monkeypatch.setenv("FIELDMARK_LLM_KEY", "sk-topsecretkey")
    monkeypatch.setenv("OPENAI_API_KEY", "sk-another")
    echo = json.dumps(["sk-topsecretkey", "querysecret", "a plain rim"])
    llm.script = lambda number, request: (
        {0: (503, [echo]), 1: (200, [echo])}.get(number) or invent(number, request)
    )
    options = ("--llm", f"{llm.url}?token=querysecret", "--llm-model", "scripted")
    done = fieldmark("describe", data, "-o", out, *TINY, *options, *search)

    assert llm.authorizations == {"Bearer sk-topsecretkey"}
    assert all(
        isinstance(message["content"], str) for request in llm.requests for message in request["messages"]
    )
    for name in ("quagga", "zorilla", "numbat", "xylophones", ".png"):
        assert name not in json.dumps(llm.requests)
    written = [*contents(out).values(), *contents(Path(os.environ["FIELDMARK_CACHE"])).values()]
    for secret in (b"topsecret", b"querysecret"):
        assert not any(secret in text for text in [*written, done.stdout.encode(), done.stderr.encode()])
    assert read_json(out / "result.json")["describe"]["settings"]["llm"] == llm.url


@SEARCHES
def test_one_budget_covers_all_folds(llm: ChatServer, tmp_path: Path, out: Path, search: tuple) -> None:
    data = draw_classes(tmp_path / "small", count=8)
    summary = fieldmark("describe", data, "-o", out, *TINY, *llm.options, *search, "--llm-budget", 13).stdout
    part = result_of(out)["describe"]
    assert part["evaluation"]["method"] == "cross-validated"
    assert 0 < len(llm.requests) <= part["llm"]["requests"] + part["llm"]["cached"] == 12
    assert part["search"]["end"] == "budget"
    assert "raise --llm-budget" in summary


def test_a_server_that_dies_leaves_a_checkpoint_and_the_rerun_goes_on(
    llm: ChatServer, data: Path, out: Path
) -> None:
    command = ("describe", data, *TINY, *llm.options, *PAPER, "--llm-concurrency", 1, "-o")
    llm.script = lambda number, request: invent(number, request) if number < 14 else (402, ["out of credit"])
    message = failure(*command, out)
    assert "out of credit" in message
    assert str(out / "checkpoint.json") in message
    assert "a/0.png" in fieldmark("predict", out / "checkpoint.json", data / "a/0.png").stdout

    llm.script = invent
    fieldmark(*command, out)
    resumed = result_of(out)["describe"]
    assert (resumed["llm"]["cached"], resumed["llm"]["requests"]) == (14, 3 * (3 + 5) - 14)
    assert not (out / "checkpoint.json").exists()
    with chat_server() as steady:
        fieldmark("describe", data, *TINY, *steady.options, *PAPER, "-o", out)
    assert result_of(out)["describe"]["history"] == resumed["history"]


def test_a_server_that_is_down_leaves_the_earlier_run(llm: ChatServer, data: Path, run: Path) -> None:
    before = contents(run)
    llm.shutdown()
    llm.server_close()
    message = failure("describe", data, "-o", run, *TINY, *llm.options)
    assert f"cannot use the language model at {llm.url}/chat/completions" in message
    assert before.items() <= contents(run).items()


@SEARCHES
def test_answers_of_no_use_are_reported(llm: ChatServer, data: Path, out: Path, search: tuple) -> None:
    llm.script = lambda number, request: (200, ["I am afraid that I cannot see any of these images."])
    assert (
        "held no list of phrases"
        in fieldmark("describe", data, "-o", out, *TINY, *llm.options, *search).stdout
    )
    usage = result_of(out)["describe"]["llm"]
    assert usage["unusable_answers"] == usage["answers"] > 0


def test_slots_for_a_new_subject_are_saved_and_an_edit_is_kept(
    llm: ChatServer, data: Path, out: Path
) -> None:
    command = ("describe", data, "-o", out, *TINY, "--subject", "an amphora")
    assert "phrases.csv" in fieldmark(*command, *llm.options).stdout
    rows = read_csv(out / "phrases.csv")
    assert len(rows) > 20
    assert all(row["phrase"].split()[-1] == row["slot"].split()[0] for row in rows if not row["role"])
    assert {row["slot"] for row in rows if row["role"] == "rival"} == {row["slot"] for row in rows}
    fieldmark(*command, *llm.options)
    assert not (out / "phrases-2.csv").exists()

    edited = (out / "phrases.csv").read_bytes() + b"lid,a cork lid,\n"
    (out / "phrases.csv").write_bytes(edited)
    fieldmark(*command, "--phrases", out / "phrases.csv")
    fieldmark(*command, *llm.options)
    assert (out / "phrases.csv").read_bytes() == edited
    assert result_of(out)["describe"]["llm"]["phrases_file"] == "phrases-2.csv"
    assert read_csv(out / "phrases-2.csv") == rows


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (("--llm", "http://localhost:1"), "needs --llm-model"),
        (("--llm-model", "any"), "needs --llm"),
        (("--llm", "someone:hunter2@localhost", "--llm-model", "any"), "http or https"),
        (("--llm-budget", 0), "--llm-budget"),
        (("--llm-timeout", "nan"), "--llm-timeout"),
        (("--llm-concurrency", 1000), "--llm-concurrency"),
    ],
)
def test_wrong_options_are_refused(data: Path, out: Path, options: tuple, words: str) -> None:
    message = failure("describe", data, "-o", out, *options, status=2)
    assert words in message
    assert "hunter2" not in message


@pytest.mark.parametrize(("host", "key"), [("127.0.0.1", "Bearer sk-openai"), ("lab.invalid", None)])
def test_openais_key_and_the_proxy_are_kept_apart(
    llm: ChatServer, data: Path, out: Path, monkeypatch: pytest.MonkeyPatch, host: str, key: str | None
) -> None:
    """Another host is reached only through the scripted proxy, so nothing leaves this machine."""
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-openai")
    with chat_server() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        options = ("--llm", llm.url.replace("127.0.0.1", host), "--llm-model", "scripted", "--llm-budget", 2)
        fieldmark("describe", data, "-o", out, *TINY, *options, *PAPER)
        reached, spared = (llm, proxy) if key else (proxy, llm)
        assert (reached.authorizations, spared.requests) == ({key}, [])
