import math

import pytest

from tui_recommender import InputError, Recommender

POSTS = [
    "Ada,2024-01-01,two dogs in the park",
    "Bo,2024-01-02,my dog’s new bed",
    "Cy,2024-01-03,RT @ada: two dogs in the park",
    "Di,2024-01-04,two dogs in the park",
    "Ed,2024-01-05,news from @NASA in 2020",
    "Fay,2024-01-06,my suitcase never arrived",
    "Gil,2024-01-07,we lost the football match in 20201",
    "Hu,2024-01-08,我喜欢茶",
]


@pytest.fixture
def forum(write_lines):
    return Recommender(write_lines("posts.csv", "user,time,text", *POSTS), vocabulary=2)


def list_users(posts):
    return [post.user for post in posts]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        *[(query, "Ada Bo Cy Di") for query in ("dog", "DOGS", "dog's", "dog’s", "dogs'", "#dog", "the dog!")],
        ("new", "Bo"),
        ("news", "Ed"),
        ("arriving", "Fay"),
        ("@nasa's", "Ed"),
        ("2020", "Ed"),
        ("bed - suitcases", "Bo Fay"),
        ("we", "Gil"),
        ("喜欢", "Hu"),
        ("foot", ""),
        ("(.*", ""),
        ("\udc80", ""),
    ],
)
def test_words_match_whole_and_inflected(forum, query, expected):
    assert sorted(list_users(forum.search_posts(query))) == expected.split()


def test_score_is_bm25_with_all_forms_as_one_term():
    recommender = Recommender({"Ada": "dog dogs tea", "Bo": "dog", "Cy": "jam figs"})
    idf = math.log(1 + 1.5 / 2.5)
    expected = {"Ada": idf * 2 * 2.2 / (2 + 1.2 * 1.375), "Bo": idf * 2.2 / (1 + 1.2 * 0.625)}
    posts = recommender.search_posts("dogs dog")
    assert list_users(posts) == ["Bo", "Ada"]
    assert {post.user: post.score for post in posts} == pytest.approx(expected)


def test_newer_post_wins_a_tie_at_any_length(forum):
    users = list_users(forum.search_posts("park"))
    assert users == ["Di", "Cy", "Ada"]
    assert list_users(forum.search_posts("park", 2)) == users[:2]


def test_filter_matches_the_same_forms(forum):
    result = forum.find_posts(search="dog’s")
    assert (list_users(result.posts), result.terms) == (["Di", "Cy", "Bo", "Ada"], ["dog", "dogs"])
    assert list_users(forum.find_posts(search="dog", inflect=False).posts) == ["Bo"]
    assert list_users(forum.posts(search="parks dog")) == ["Di", "Cy", "Ada"]


@pytest.mark.parametrize("metric", [None, "semantic"])
def test_reposts_and_identical_posts_can_be_omitted(forum, metric):
    text = "two dogs in the park"
    assert list_users(forum.search_posts(text, 2, metric, reposts=False)) == ["Ada", "Bo"]
    assert list_users(forum.rank_posts(text, 2, metric, exclude_identical=True).posts) == ["Cy", "Bo"]


def test_filter_omits_reposts(forum):
    assert list_users(forum.find_posts(search="park", reposts=False).posts) == ["Ada"]
    assert not forum.find_posts("Di", reposts=False).posts


def test_meaning_needs_no_shared_word(forum):
    assert list_users(forum.search_posts("lost luggage", 1, "semantic")) == ["Fay"]


@pytest.mark.parametrize("metric", [None, "semantic"])
def test_date_range_limits_the_posts(forum, metric):
    assert list_users(forum.with_date_range("2024-01-02", "2024-01-02").search_posts("dogs", metric=metric)) == ["Bo"]


def test_no_match_has_a_notice(forum):
    assert [str(notice) for notice in forum.search_posts("zebra").notices] == ["No post matches “zebra”."]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [((" ",), "is empty"), ((None,), "must be a string"), (("dog", 0), "at least 1"), (("dog", 1, "pca"), "semantic")],
)
def test_invalid_arguments_are_rejected(forum, arguments, message):
    with pytest.raises(InputError, match=message):
        forum.search_posts(*arguments)
