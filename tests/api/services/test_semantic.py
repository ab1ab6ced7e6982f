"""The metric `semantic` through the API, with the real model."""

from itertools import permutations

import pytest

from tests.core.similarity.semantic_data import make_recommender
from tui_recommender import InputError, Recommender
from tui_recommender.core.embedding import VectorStore

POSTS = [
    ("Ilka", "the airline lost my suitcase"),
    ("Oren", "my luggage never arrived after the flight"),
    ("Pia", "we lost the football match"),
    ("Uma", "two dogs in the park"),
    ("Vera", "it is what it is"),
    ("Wim", "two dogs in the park"),
]


@pytest.fixture(scope="module")
def recommender():
    return make_recommender(POSTS)


def test_nearest_user_needs_no_shared_word(recommender):
    nearest = recommender.neighbours("Ilka", "semantic")[0]
    assert (nearest.user, nearest.shared, nearest.thin) == ("Oren", 0, False)
    (pair,) = recommender.explain("Ilka", "Oren", "semantic")
    assert (pair.text, pair.other_text, pair.identical) == (POSTS[0][1], POSTS[1][1], False)
    assert pair.part == pytest.approx(nearest.value, abs=1e-6)
    assert recommender.compare_users("Ilka", "Oren", "semantic").total == pytest.approx(nearest.value)


def test_text_needs_no_vocabulary_word(recommender):
    assert recommender.neighbours(text="soccer", metric="semantic")[0].user == "Pia"
    assert recommender.recommend(text="soccer", metric="semantic")[0].item in ("football", "match", "lost")


def test_blank_text_has_no_neighbours(recommender):
    rows = recommender.neighbours(text=" ", metric="semantic")
    assert not rows and "has no text" in rows.notices[-1]


def test_history_adds_a_post_to_a_user(recommender):
    def get_value(**query):
        return next(row.value for row in recommender.neighbours("Ilka", "semantic", **query) if row.user == "Uma")

    assert get_value(history=["dogs", "park"]) > get_value() + 0.2


def test_identical_posts_have_the_value_1(recommender):
    (pair,) = recommender.post_pairs("Uma", "Wim")
    assert pair.identical and pair.part == pytest.approx(1, abs=1e-6)


def test_graph_equals_neighbours(recommender):
    expected = [(user, row.user, row.value) for user, _ in POSTS for row in recommender.neighbours(user, "semantic", 2)]
    assert [(link.user, link.neighbour, link.value) for link in recommender.graph("semantic", 2)] == expected


def test_every_rank_difference_has_a_sentence(recommender):
    for other_metric in recommender.metrics():
        for metric, versus in permutations(["semantic", other_metric]):
            for user, _ in POSTS:
                for row in recommender.compare_metrics(user, metric, versus):
                    assert "Semantic" in row.rank_explanation


def test_semantic_runs_only_on_request(monkeypatch):
    monkeypatch.setattr(VectorStore, "embed_texts", lambda *_: pytest.fail("the posts were embedded"))
    recommender = make_recommender(POSTS * 2)
    assert "semantic" not in recommender.metrics() + recommender.recommenders()
    assert recommender.metrics(include_opt_in=True) == [*recommender.metrics(), "semantic"]
    assert {row.metric for row in recommender.evaluate()} == set(recommender.metrics())


def test_semantic_rejects_words_and_ratings(recommender):
    with pytest.raises(InputError, match="semantic cannot compare the words"):
        recommender.similar("dogs", "semantic")
    with pytest.raises(InputError, match="semantic needs posts"):
        Recommender("bands").post_pairs("Hailey", "Chan")
