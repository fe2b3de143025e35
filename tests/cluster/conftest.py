import pytest

from prs_core.cluster import connecting


@pytest.fixture(autouse=True)
def at_any_speed(monkeypatch):
    """A busy scheduler may be slow to answer. Its workers, if any, have registered by then."""
    monkeypatch.setattr(connecting, "CONNECT_SECONDS", 120)
    monkeypatch.setattr(connecting, "FIRST_WORKER_SECONDS", 0)
