import os
import shutil
from collections.abc import Iterator
from pathlib import Path

import pytest
from chat_server import ChatServer, chat_server
from support import TINY, draw_classes, fieldmark


@pytest.fixture(scope="session")
def user_environment() -> dict[str, str]:
    """The variables as the user has them, with the real caches."""
    return dict(os.environ)


@pytest.fixture(scope="session", autouse=True)
def offline(user_environment: dict[str, str], tmp_path_factory: pytest.TempPathFactory) -> Iterator[None]:
    """Empty caches and no downloads, so a command that needed the default encoder would fail."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FIELDMARK_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("HF_HOME", str(tmp_path_factory.mktemp("hub")))
        patch.delenv("HF_HUB_CACHE", raising=False)
        patch.setenv("HF_HUB_OFFLINE", "1")
        yield


@pytest.fixture
def data(tmp_path: Path) -> Path:
    """Classes a, b and c, of 16 images each."""
    return draw_classes(tmp_path / "data")


@pytest.fixture
def out(tmp_path: Path) -> Path:
    return tmp_path / "out"


@pytest.fixture(scope="session")
def shared_run(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("shared")
    fieldmark("run", draw_classes(folder / "data"), "-o", folder / "run", *TINY)
    return folder / "run"


@pytest.fixture
def run(shared_run: Path, tmp_path: Path) -> Path:
    """A finished run on images equal to those of `data`, for a test to change."""
    return shutil.copytree(shared_run, tmp_path / "run")


@pytest.fixture
def llm(monkeypatch: pytest.MonkeyPatch, tmp_path: Path) -> Iterator[ChatServer]:
    # A port may be given out twice, and its answers would then be in a shared cache.
    monkeypatch.setenv("FIELDMARK_CACHE", str(tmp_path / "cache"))
    for name in ("FIELDMARK_LLM_KEY", "OPENAI_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    with chat_server() as server:
        yield server
