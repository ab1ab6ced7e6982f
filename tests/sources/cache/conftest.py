from unittest.mock import Mock

import pytest

from tui_recommender.sources import loading
from tui_recommender.sources.cache import directory


@pytest.fixture(autouse=True)
def parse_spy(monkeypatch):
    """Enable the cache for small files, and return a spy on the function that parses a source."""
    spy = Mock(wraps=loading.read_source)
    monkeypatch.setattr(loading, "MIN_CACHED_SOURCE_BYTES", 0)
    monkeypatch.setattr(loading, "read_source", spy)
    yield spy
    directory.wait_for_writers()
