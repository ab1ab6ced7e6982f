import numpy as np
import pytest

from tests.core import reference
from tests.core.factories import generate_table, make_dataset_from_table, make_table_recommender
from tui_recommender import Recommender, load
from tui_recommender.core.data.query import UserQuery
from tui_recommender.core.fit_context import FitContext
from tui_recommender.core.settings import Settings
from tui_recommender.core.similarity.factory import get_similarity
from tui_recommender.core.similarity.search import NeighbourSearch


@pytest.mark.parametrize("component_count", [1, 6])
def test_kd_tree_results_equal_scan_results(component_count):
    rng = np.random.default_rng(0)
    counts = np.where(rng.random((150, 12)) < 0.4, rng.integers(1, 9, (150, 12)), np.nan)
    counts[:30] = counts[0]  # a long tie
    counts[30:34] = counts[30]  # a short tie
    counts[34:37] = np.nan  # empty users
    context = FitContext(make_dataset_from_table(counts, "counts"), Settings(components=component_count))
    scanning = get_similarity(context, "pca")
    indexed = get_similarity(context, "pca", min_users_for_tree=1, max_visited_fraction=1)
    batches = [context.dataset.get_history(user) for user in range(150)]
    batches += [UserQuery.from_values(values).to_histories(12) for values in ({0: 3, 5: 1}, {})]
    batches.append(context.dataset.get_histories(np.arange(40, 60)))
    tree_search_count = 0
    for queries in batches:
        for k in (1, 5, 200):
            tree_search_count += indexed.find_candidates(queries, k) is not None
            expected = NeighbourSearch(scanning, queries).find_nearest(k).take_first(k)
            actual = NeighbourSearch(indexed, queries).find_nearest(k).take_first(k)
            for field in ("query", "user", "value", "shared", "thin"):
                np.testing.assert_array_equal(getattr(actual, field), getattr(expected, field))
    assert scanning.tree is None
    assert tree_search_count > 150


def test_float32_scan_of_many_users_gives_exact_distances():
    table = generate_table("counts", user_count=5000, item_count=30)
    coordinates = reference.compute_pca_coordinates(table, "counts", 5)
    distances = np.sum((coordinates - coordinates[0]) ** 2, axis=1)
    neighbours = make_table_recommender(table, "counts", components=5).neighbours("u0", "pca", 10)
    assert [row.value for row in neighbours] == pytest.approx(np.sort(distances)[1:11], abs=1e-8)


def test_large_counts_cause_no_cancellation():
    recommender = make_table_recommender([[5e6, 1], [5e6, 2], [1, 9]], "counts", classic=True)
    assert [(row.user, row.value) for row in recommender.neighbours("u0", "pca", 1)] == [("u1", pytest.approx(1))]


def test_classic_setting_on_posts_matches_dense_numpy():
    """The textbook configuration is 25 words, 5 components and 5 neighbours."""
    loaded = load("posts")
    user_ids, word_ids = loaded.dataset.users.ids, loaded.dataset.items.ids
    counts = loaded.dataset.matrix.toarray().astype(np.float64)
    words = np.argsort(-counts.sum(axis=0), kind="stable")[:25]
    centred = counts[:, words] - counts[:, words].mean(axis=0)
    coordinates = centred @ np.linalg.svd(centred, full_matrices=False).Vh[:5].T
    is_empty = ~counts[:, words].any(axis=1)

    recommender = Recommender(loaded, classic=True)
    assert set(recommender.dataset.items.ids) == {word_ids[word] for word in words}
    users = [*range(0, len(counts), 250), *np.argsort(-counts.sum(axis=1))[:20]]
    assert 0 < is_empty[users].sum() < 100
    for user in users:
        distances = np.sum((coordinates - coordinates[user]) ** 2, axis=1)
        distances[is_empty] = distances[user] = np.inf
        expected = [] if is_empty[user] else np.argsort(distances.round(9), kind="stable")[:5].tolist()
        neighbours = recommender.neighbours(user_ids[user], "pca", 5)
        assert [row.user for row in neighbours] == [user_ids[other] for other in expected]
        assert [row.value for row in neighbours] == pytest.approx(distances[expected], abs=1e-7)
