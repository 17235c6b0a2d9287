from types import SimpleNamespace

import pytest

from support.geo_mirror import Server


@pytest.fixture
def pauses(monkeypatch):
    """The back-off's pauses, which are recorded and not waited for."""
    asked = []
    monkeypatch.setattr("tenacity.nap.time", SimpleNamespace(sleep=asked.append))
    return asked


@pytest.fixture
def server(tmp_path, pauses, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    server = Server(tmp_path / "geo")
    yield server
    server.close()
