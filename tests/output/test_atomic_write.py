import os

import pytest

from tui_recommender import InputError
from tui_recommender.core.messages import OptionRef
from tui_recommender.output.atomic_write import OutputExistsError
from tui_recommender.output.export import export_rows


def save_rows(path, rows=(), force=False, protected_paths=()):
    export_rows(rows, ["user"], path, force=force, protected_paths=protected_paths)


def test_overwriting_requires_force_and_preserves_the_file_mode(tmp_path):
    path = tmp_path / "out.json"
    path.write_text("old")
    path.chmod(0o600)
    mode = path.stat().st_mode
    with pytest.raises(OutputExistsError) as raised:
        save_rows(path)
    assert raised.value.message.options == [OptionRef("force", True)]
    assert path.read_text() == "old"
    save_rows(path, force=True)
    assert (path.read_text(), path.stat().st_mode) == ("[]\n", mode)


def test_file_created_during_the_write_is_preserved(tmp_path):
    path = tmp_path / "out.csv"

    def generate_rows():
        path.write_text("concurrent")
        yield {"user": "Ilka"}

    with pytest.raises(OutputExistsError):
        save_rows(path, generate_rows())
    assert [file.read_text() for file in tmp_path.iterdir()] == ["concurrent"]


@pytest.mark.parametrize("create_link", [os.symlink, os.link])
def test_source_is_protected_through_links(tmp_path, create_link):
    source = tmp_path / "source.csv"
    source.write_text("data")
    create_link(source, tmp_path / "alias.csv")
    with pytest.raises(InputError, match="is a source"):
        save_rows(tmp_path / "alias.csv", force=True, protected_paths=["-", str(source)])
    assert source.read_text() == "data"


def test_directory_is_not_overwritten(tmp_path):
    (tmp_path / "out.csv").mkdir()
    with pytest.raises(InputError, match="not a regular file"):
        save_rows(tmp_path / "out.csv", force=True)
