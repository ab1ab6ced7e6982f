import pytest

from tests.planted_groups import write_club_files
from tui_recommender import Recommender


@pytest.fixture(scope="session")
def club(tmp_path_factory):
    """A recommender on three planted groups, with user labels and attributes."""
    paths = write_club_files(tmp_path_factory.mktemp("club"))
    return Recommender(paths["source"], user_labels=paths["user_labels"])
