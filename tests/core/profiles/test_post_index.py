import re
from datetime import UTC, datetime

import pytest

from tui_recommender import InputError, Recommender


@pytest.fixture
def forum(write_lines):
    """A recommender on five posts, each of which is identified by its month."""
    rows = [
        "Ada,2024-01-01T10:00:00Z,Fracking is loud",
        "Ada,2024-03-01T10:00:00Z,Tea with @NASA in 2020",
        "Ada,2024-02-01T10:00:00+02:00,No more #fracking or tea",
        "Bo,2024-04-01T10:00:00Z,FRACKING! Élan at the teahouse",
        "Cy,2024-05-01T10:00:00Z,Steam",
    ]
    return Recommender(write_lines("posts.csv", "user,time,text", *rows), vocabulary=1)


def get_months(result):
    return [post.time.month for post in result.posts]


def test_posts_are_newest_first_with_matches_before_the_unmatched(forum):
    assert get_months(forum.find_posts("Ada")) == [3, 2, 1]
    result = forum.find_posts("Ada", "fracking", include_unmatched=True)
    assert (get_months(result), result.match_count) == ([2, 1, 3], 2)
    assert result.posts[0].time == datetime(2024, 2, 1, 8, tzinfo=UTC)


@pytest.mark.parametrize(
    ("search", "expected"),
    [
        ("Fracking?", [4, 2, 1]),
        ("tea", [3, 2]),
        ("te", [4, 3, 2]),
        ("tea fracking", [2]),
        ("@nasa 2020", [3]),
        ("éla", [4]),
        ("racking", []),
        ("loudtea", []),
        ("", [5, 4, 3, 2, 1]),
    ],
)
def test_search_matches_whole_words_and_prefixes_regardless_of_vocabulary_size(forum, search, expected):
    assert get_months(forum.find_posts(search=search)) == expected


def test_search_counts_matches_by_author(forum):
    authors = forum.find_posts(search="fracking").authors
    assert [(row.user, row.posts) for row in authors] == [("Ada", 2), ("Bo", 1)]


def test_prefix_search_matches_a_regular_expression():
    recommender = Recommender("posts")
    texts = [post.text for post in recommender.find_posts().posts]
    for prefix in ("cof", "t", "wh"):
        expected = [text for text in texts if re.search(rf"\b{prefix}", text, re.IGNORECASE)]
        assert [post.text for post in recommender.find_posts(search=prefix).posts] == expected


def test_search_requires_posts(critics):
    with pytest.raises(InputError, match="no posts"):
        critics.find_posts()


def test_quote_marker_is_not_a_word(write_lines):
    recommender = Recommender(write_lines("posts.csv", "user,text", "Ada,Tea QT @bo jam", "Bo,more jam"))
    assert {row.item for row in recommender.show("Ada")} == {"tea", "jam"}
