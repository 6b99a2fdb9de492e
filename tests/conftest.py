"""Real daemons for the tests, none of which touches the user's own data or keys."""

import uuid
from collections.abc import Iterator
from pathlib import Path

import pytest

from lawseeker.server.private import PrivateDaemon
from lawseeker_client import Client


@pytest.fixture(autouse=True)
def _own_folders(tmp_path_factory: pytest.TempPathFactory, monkeypatch: pytest.MonkeyPatch) -> None:
    home = tmp_path_factory.getbasetemp() / "home"
    monkeypatch.setenv("LAWSEEKER_KEYS", str(home / "keys"))
    monkeypatch.setenv("XDG_DATA_HOME", str(home / "data"))
    monkeypatch.setenv("LAWSEEKER_ADDRESS", f"ipc://{home}/nobody")
    monkeypatch.delenv("LAWSEEKER_KEY_FILE", raising=False)


@pytest.fixture(scope="session")
def shared_daemon() -> Iterator[PrivateDaemon]:
    with PrivateDaemon() as running:
        yield running


@pytest.fixture
def daemon(shared_daemon: PrivateDaemon, monkeypatch: pytest.MonkeyPatch) -> Iterator[PrivateDaemon]:
    """The daemon that tests share, which `Client()` and subprocesses find by themselves."""
    for variable, value in shared_daemon.environment.items():
        monkeypatch.setenv(variable, value)
    yield shared_daemon
    with shared_daemon.client() as client:  # so that no idle search takes time from later tests
        for status in client.studies():
            if status.searching:
                client.study(status.study).archive()


@pytest.fixture
def client(daemon: PrivateDaemon) -> Iterator[Client]:
    with daemon.client() as connected:
        yield connected


@pytest.fixture
def name() -> str:
    """A study name that no other test uses."""
    return f"study-{uuid.uuid4().hex[:8]}"


@pytest.fixture
def own_daemon(tmp_path: Path) -> Iterator[PrivateDaemon]:
    """A daemon that the test may kill and restart."""
    with PrivateDaemon(tmp_path / "daemon") as running:
        yield running
