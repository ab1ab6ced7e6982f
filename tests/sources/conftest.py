import pytest

from tui_recommender.sources.tables import files


@pytest.fixture
def write_file(tmp_path):
    def write(content, name="data.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def small_blocks(monkeypatch):
    """Reduce the block size, so that a small file is read in many batches."""
    monkeypatch.setattr(files, "BLOCK_BYTES", 200)
