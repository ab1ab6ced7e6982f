"""Similar items, through the public API."""

import numpy as np
import pytest
from scipy.sparse import random_array

from tests.core.batch.factories import make_shop_recommender, make_tied_recommender
from tui_recommender import Recommender
from tui_recommender.core.linalg.randomised_svd import SvdConfig, compute_column_factors
from tui_recommender.core.similarity.factory import get_similarity_for_metric
from tui_recommender.core.similarity.registry import LATENT
from tui_recommender.core.similarity.search import NeighbourSearch


def get_cluster(name):
    return int(name.removeprefix("sku-")) // 10


def make_tea_recommender(**settings):
    """Tea shares both users of the cup, and three of the 40 users of the pot."""
    users = {f"u{n}": {"pot": 3} for n in range(40)}
    for n in range(3):
        users[f"u{n}"] = {"tea": 5, "pot": 4}
    for n in range(2):
        users[f"u{n}"]["cup"] = 5
    return Recommender(users, **settings)


def test_similar_items_are_in_the_same_cluster():
    recommender = make_shop_recommender()
    assert {get_cluster(row.item) for row in recommender.similar("Ware 12", k=8)} == {1}
    assert recommender.describe_item_metric().name == "latent"
    assert make_shop_recommender(classic=True).describe_item_metric().name == "cosine"


@pytest.mark.parametrize("metric", ["latent", "cosine", "jaccard", "pca"])
def test_pairs_with_two_users_are_thin_and_come_last(metric):
    rows = make_tea_recommender().similar("tea", metric)
    assert [(row.item, row.shared, row.thin) for row in rows] == [("pot", 3, False), ("cup", 2, True)]


@pytest.mark.parametrize("metric", ["latent", "cosine", "jaccard", "pca", "manhattan"])
def test_explicit_min_overlap_applies(metric):
    rows = make_tea_recommender(min_overlap=2).similar("tea", metric)
    assert [(row.item, row.thin) for row in rows] == [("cup", False), ("pot", False)]
    assert all(row.thin for row in make_tea_recommender(min_overlap=4).similar("tea", metric))


@pytest.mark.parametrize("metric", ["latent", "cosine", "jaccard"])
def test_shared_users_parts_sum_to_the_value(metric):
    recommender = make_shop_recommender()
    (nearest,) = recommender.similar("sku-3", metric, 1)
    users = recommender.explain_similar("sku-3", nearest.item, metric)
    assert len(users) == nearest.shared
    assert sum(user.part for user in users) == pytest.approx(nearest.value)


def test_item_metric_description_names_shared_users():
    assert make_tied_recommender("ratings").describe_item_metric("manhattan").method == "averaged over shared users"


def test_empty_result_has_a_notice():
    recommender = Recommender({"Ilka": {"tea": 4, "jam": 3}, "Oren": {"saw": 4}})
    assert recommender.similar("saw").notices == ["Nothing is similar to “saw”: its users have no other item."]
    assert "within the filters" in recommender.similar("tea", exclude=["jam"]).notices[0]
    assert recommender.audience("saw", "cosine").notices[0].code == "no_audience"
    assert Recommender({"Ilka": {"tea": 4}}).audience("tea").notices[0].code == "audience_filtered"


@pytest.mark.parametrize("value", [0, 1e15, -3])
def test_constant_ratings_are_supported(value):
    recommender = Recommender({user: {"tea": value, "jam": value} for user in "abc"}, kind="ratings")
    assert [(row.item, row.value) for row in recommender.similar("tea")] == ([("jam", 1)] if value else [])


def test_column_factors_equal_the_full_svd():
    matrix = random_array((300, 20), density=0.3, rng=0).tocsr()
    config = SvdConfig(factor_count=12, row_damping=0)
    _, singular_values, directions = np.linalg.svd(matrix.toarray() / matrix.max())
    expected = directions[:12].T * np.sqrt(singular_values[:12])
    actual = compute_column_factors(matrix, False, config)
    np.testing.assert_allclose(actual @ actual.T, expected @ expected.T, atol=1e-4)


def test_popular_item_requires_more_shared_users():
    users = {f"u{n}": {"hit": 5} for n in range(400)}
    for n in range(4):
        users[f"u{n}"]["rarity"] = 4
    recommender = Recommender(users)
    assert [(row.shared, row.thin) for row in recommender.similar("hit")] == [(4, True)]
    assert [(row.shared, row.thin) for row in recommender.similar("rarity")] == [(4, False)]


def test_pruning_preserves_the_lists():
    context = make_tied_recommender("ratings").fit_context.item_context
    all_items = context.dataset.get_histories(np.arange(len(context.dataset.users)))
    exhaustive = NeighbourSearch(get_similarity_for_metric(context, LATENT), all_items)
    pruning = NeighbourSearch(get_similarity_for_metric(context, LATENT, min_users_for_pruning=0), all_items)
    assert pruning.find_nearest(5).take_first(5).user.tolist() == exhaustive.find_nearest(5).take_first(5).user.tolist()


def test_similar_films_share_genres_as_well_as_als_factors_do(real_data):
    """0.380 is the best ALS figure of benchmarks/quality_items.py, on the same films."""
    recommender = Recommender(real_data / "ml-latest-small", no_cache=True)
    items = recommender.dataset.items
    genres = items.attributes["genres"].membership.toarray().astype(bool)
    item_indices = {name: index for index, name in enumerate(items.ids)}
    nearest = np.array([item_indices[row.similar] for row in recommender.similar_all()]).reshape(-1, 10)
    test_items = np.flatnonzero(recommender.dataset.popularity >= 10)[1::2]
    query_genres, neighbour_genres = genres[test_items][:, None], genres[nearest[test_items]]
    jaccard = (query_genres & neighbour_genres).sum(axis=2) / np.maximum(
        (query_genres | neighbour_genres).sum(axis=2), 1
    )
    assert jaccard.mean() > 0.380
