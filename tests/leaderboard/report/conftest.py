import pytest

from leaderboard.report import drawing


@pytest.fixture
def undrawn(monkeypatch):
    """For tests that look at no figure: drawing is most of a report's time."""
    monkeypatch.setattr(drawing, "draw", lambda plot, data, extension: repr(data).encode())
