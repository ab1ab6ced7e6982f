import pytest

from tests.core.similarity.semantic_data import generate_posts, make_similarity
from tui_recommender.api.resolver import QueryResolver
from tui_recommender.core.similarity import post_pairs
from tui_recommender.core.similarity.post_pairs import compare_posts
from tui_recommender.core.similarity.search import NeighbourSearch


def compare_users(similarity, user, other, n=10, text=None):
    query, other_query, _ = QueryResolver(similarity.dataset).resolve_pair(user, other, text)
    return compare_posts(similarity, query, other_query, n)


@pytest.mark.parametrize("settings", [{}, {"vocabulary": 3}, {"weighting": "raw"}])
def test_terms_of_all_pairs_sum_to_the_value(settings, monkeypatch):
    def list_all_terms(terms, count):
        return [(row, column, terms[row, column]) for row in range(len(terms)) for column in range(terms.shape[1])]

    monkeypatch.setattr(post_pairs, "_match_greedily", list_all_terms)
    similarity = make_similarity(generate_posts(), **settings)
    for user, text in (("u00", None), (None, "figs and tea, tea"), ({"tea": 2, "kale": 1}, None)):
        query, _ = QueryResolver(similarity.dataset).resolve_history(user, text)
        pairs = NeighbourSearch(similarity, query).find_nearest(20)
        assert len(pairs) >= 12
        for other, value in zip(pairs.user, pairs.value, strict=True):
            comparison = compare_posts(similarity, query, similarity.dataset.get_history(other), 100)
            assert len(comparison.pairs) == comparison.pair_count
            assert sum(pair.term for pair in comparison.pairs) == pytest.approx(value, abs=1e-6)
            assert comparison.total == pytest.approx(value)


def test_pairs_descend_and_repeat_no_text():
    pairs = compare_users(make_similarity(generate_posts(2, 40)), "u00", "u01", n=6).pairs
    terms = [pair.term for pair in pairs]
    assert terms == sorted(terms, reverse=True) and terms[-1] > 0
    assert len({pair.text for pair in pairs}) == len({pair.other_text for pair in pairs}) == 6


def test_identical_text_is_first_among_more_posts_than_are_compared(monkeypatch):
    monkeypatch.setattr(post_pairs, "MAX_CANDIDATES", 4)
    rows = [(user, f"tea jam {user} {number}") for user in "ab" for number in range(200)]
    similarity = make_similarity([*rows, ("a", "so be it"), ("b", "so be it")])
    for comparison in (compare_users(similarity, "a", "b"), compare_users(similarity, None, "b", text="so be it")):
        assert comparison.identical_count == 1
        assert comparison.pairs[0].text == comparison.pairs[0].other_text == "so be it"
    assert 1 < len(compare_users(similarity, "a", "b").pairs) <= 1 + 4


def test_blank_text_has_no_pairs():
    comparison = compare_users(make_similarity(generate_posts()), None, "u01", text=" ")
    assert (comparison.pairs, comparison.total) == ([], None)
