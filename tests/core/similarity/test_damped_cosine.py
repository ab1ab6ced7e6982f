import numpy as np
import pytest

from tests.core.factories import load_bands, make_post_dataset, make_recommender
from tui_recommender import InputError
from tui_recommender.core.similarity.factory import get_item_similarity, get_similarity
from tui_recommender.core.similarity.search import NeighbourSearch

TOPICS = ["tea jam scones butter cream", "goal match referee league cup", "guitar chord riff solo cup"]


@pytest.fixture(scope="module")
def dataset():
    rng = np.random.default_rng(0)
    posts = [(f"u{index % 45}", " ".join(rng.choice(TOPICS[index % 3].split(), 3))) for index in range(70)]
    return make_post_dataset([*posts, ("Ilka", "fracking tea")])


def test_value_is_the_cosine_damped_by_the_coordinates_cosine(dataset):
    recommender = make_recommender(dataset, components=4)
    coordinates = recommender.fit_context.components.coordinates
    directions = coordinates / np.linalg.norm(coordinates, axis=1, keepdims=True)
    for index, user in enumerate(dataset.users.ids):
        damping = np.exp(directions @ directions[index] - 1)
        cosines = recommender.neighbours(user, "cosine", 100)
        expected = {row.user: row.value * damping[dataset.users.find(row.user)] for row in cosines}
        actual = recommender.neighbours(user, "topical", 100)
        assert {row.user: row.value for row in actual} == pytest.approx(expected, abs=1e-10)
        assert [row.value for row in actual] == sorted((row.value for row in actual), reverse=True)
        assert recommender.neighbours(user, "topical", 3) == actual[:3]


@pytest.mark.parametrize("k", [1, 3, 100])
def test_pruned_results_equal_scan_results(dataset, k):
    context = make_recommender(dataset, components=4).fit_context
    queries = dataset.get_histories(np.arange(len(dataset.users)))
    pruning = get_similarity(context, "topical", min_users_for_pruning=0)
    assert pruning.find_candidates(queries, k) is not None
    actual = NeighbourSearch(pruning, queries).find_nearest(k).take_first(k)
    expected = NeighbourSearch(get_similarity(context, "topical"), queries).find_nearest(k).take_first(k)
    for field in ("query", "user", "value", "shared"):
        assert getattr(actual, field) == pytest.approx(getattr(expected, field), abs=1e-12)


def test_contributions_are_words_and_sum_to_the_value(dataset):
    recommender = make_recommender(dataset)
    neighbour = recommender.neighbours("u2", "topical")[3]
    terms = recommender.explain("u2", neighbour.user, "topical")
    assert {term.item for term in terms} <= set(TOPICS[2].split())
    assert sum(term.part for term in terms) == pytest.approx(neighbour.value)


def test_single_word_query_finds_only_its_authors(dataset):
    assert [row.user for row in make_recommender(dataset).neighbours({"fracking": 1})] == ["Ilka"]


def test_ad_hoc_copy_of_a_user_has_the_same_neighbours(dataset):
    recommender = make_recommender(dataset)
    neighbours = recommender.neighbours({"fracking": 1, "tea": 1})
    assert (neighbours[0].user, neighbours[0].value) == ("Ilka", pytest.approx(1))
    assert [row.user for row in neighbours[1:]] == [row.user for row in recommender.neighbours("Ilka", k=9)]


def test_graph_equals_single_query_results(dataset):
    recommender = make_recommender(dataset)
    expected = [(user, row.user, row.value) for user in dataset.users.ids for row in recommender.neighbours(user, k=3)]
    assert [(link.user, link.neighbour, link.value) for link in recommender.graph(k=3)] == expected


def test_identical_users_at_the_origin_have_value_1():
    recommender = make_recommender(make_post_dataset([(user, "tea jam") for user in "abc"]))
    assert [row.value for row in recommender.neighbours("a")] == [1, 1]


def test_topical_is_the_default_for_posts_and_requires_them(dataset):
    assert make_recommender(dataset).resolve_metric_name() == "topical"
    assert make_recommender(dataset, classic=True).resolve_metric_name() == "pca"
    with pytest.raises(InputError, match="needs posts"):
        make_recommender(load_bands()).neighbours("Hailey", "topical")


def test_preparing_latent_fits_factors_but_not_pca(dataset):
    similarity = get_item_similarity(make_recommender(dataset).fit_context, "latent")
    similarity.prepare()
    assert "factors" in vars(similarity)
    assert "components" not in vars(similarity.context)


@pytest.mark.parametrize("k", [0, -1, 2.5])
def test_people_to_follow_rejects_invalid_k(dataset, k):
    with pytest.raises(InputError, match="`k=` must be a whole number of at least 1"):
        make_recommender(dataset).people_to_follow("u2", k=k)
