from datetime import UTC, datetime

import polars as pl
import pytest

from tui_recommender import InputError, Post, Recommender, Results

DAYS = [datetime(2024, 5, day, tzinfo=UTC) for day in (1, 2, 3)]


@pytest.fixture(scope="module")
def forum():
    texts = ["green tea", "black tea", "plum jam"]
    return Recommender(pl.DataFrame({"user": ["Ada", "Bo", "Ada"], "text": texts, "time": DAYS}))


def test_posts_are_results_with_the_newest_first(forum):
    rows = forum.posts("Ada")
    assert isinstance(rows, Results)
    assert rows == [Post("Ada", DAYS[2], "plum jam"), Post("Ada", DAYS[0], "green tea")]
    assert rows.notices == []
    assert rows.to_pandas().shape == rows.to_polars().shape == (2, 3)


def test_search_selects_posts_of_one_user_or_of_all(forum):
    assert [row.text for row in forum.posts(search="tea")] == ["black tea", "green tea"]
    assert [row.text for row in forum.posts("Ada", search="tea")] == ["green tea"]


def test_search_without_matches_has_a_notice_and_columns(forum):
    rows = forum.posts(search="coffee")
    assert (rows, rows.notices[0].code, rows.field_names) == ([], "no_posts", ["user", "time", "text"])


def test_data_without_posts_is_rejected(bands):
    with pytest.raises(InputError, match="has no posts"):
        bands.posts("Hailey")
