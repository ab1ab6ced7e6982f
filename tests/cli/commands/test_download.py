from pathlib import Path
from types import SimpleNamespace

from tui_recommender.sources import downloads


def test_prints_the_terms_and_the_command_that_opens_the_file(run_cli, monkeypatch):
    download = SimpleNamespace(path=Path("my sets.zip"), terms="For research only.")
    monkeypatch.setattr(downloads, "download_dataset", {"ml-100k": download}.get)
    result = run_cli("download ml-100k")
    assert result.stdout == "tui-recommender 'my sets.zip'\n"
    assert "For research only." in result.stderr


def test_lists_the_data_sets_without_a_name(run_cli):
    assert "ml-32m" in run_cli("download").stdout
