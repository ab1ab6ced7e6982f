"""The contract of `Similarity`, checked for every registered metric."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from tests.core.factories import (
    KIND_METRIC_PAIRS,
    find_neighbours,
    generate_table,
    get_user_values,
    make_table_recommender,
    recommend,
)
from tui_recommender.core.similarity.factory import get_similarity
from tui_recommender.core.similarity.search import NeighbourSearch

pytestmark = [pytest.mark.parametrize(("kind", "metric"), KIND_METRIC_PAIRS), pytest.mark.filterwarnings("error")]
fast_settings = settings(derandomize=True, max_examples=20, deadline=None, database=None)
tables = arrays(
    np.float64,
    array_shapes(min_dims=2, max_dims=2, min_side=2, max_side=7),
    elements=st.sampled_from([1, 2, np.nan, 3.5, np.nan, 0.7, 5]),
    fill=st.nothing(),
).filter(lambda table: not np.isnan(table).all(axis=0).any())


def test_duplicate_row_is_nearest_and_query_is_excluded(kind, metric):
    table = generate_table(kind, density=0.5)
    table[5] = table[0]
    users = [row.user for row in find_neighbours(make_table_recommender(table, kind), "u0", metric)]
    assert users[0] == "u5"
    assert "u0" not in users


def test_ad_hoc_copy_of_a_user_is_nearest_to_that_user(kind, metric):
    table = generate_table(kind, density=0.5)
    recommender = make_table_recommender(table, kind)
    for user in range(0, len(table), 4):
        neighbours = find_neighbours(recommender, get_user_values(table, user), metric)
        assert next(row.value for row in neighbours if row.user == f"u{user}") == neighbours[0].value


def test_disjoint_user_is_a_neighbour_only_if_no_overlap_is_required(kind, metric):
    table = generate_table(kind, density=0.4)
    table[1] = np.where(np.isnan(table[0]), 3, np.nan)
    neighbours = find_neighbours(make_table_recommender(table, kind), "u0", metric)
    expected = {"pca": [(0, True)], "regression": [(0, False)]}.get(metric, [])
    assert [(row.shared, row.thin) for row in neighbours if row.user == "u1"] == expected


def test_empty_user_neither_has_nor_is_a_neighbour(kind, metric):
    table = generate_table(kind, density=0.5)
    table[3] = np.nan
    recommender = make_table_recommender(table, kind)
    assert "u3" not in [row.user for row in find_neighbours(recommender, "u0", metric)]
    for rows in (
        find_neighbours(recommender, "u3", metric),
        find_neighbours(recommender, {}, metric),
        recommend(recommender, "u3", metric),
    ):
        assert rows == []
        assert "no values" in rows.notices[-1]


@pytest.mark.parametrize("user_count", [30, 2500])
def test_top_k_is_a_prefix_of_the_full_ranking(kind, metric, user_count):
    recommender = make_table_recommender(generate_table(kind, user_count, 35, 0.2), kind, components=4)
    for user in ("u0", "u9"):
        full_ranking = find_neighbours(recommender, user, metric, user_count)
        for k in (1, 7, 300):
            assert find_neighbours(recommender, user, metric, k) == full_ranking[:k]


def test_batch_results_equal_single_query_results(kind, metric):
    recommender = make_table_recommender(generate_table(kind), kind)
    similarity, dataset = get_similarity(recommender.fit_context, metric), recommender.dataset
    batched = NeighbourSearch(similarity, dataset.get_histories(np.arange(30))).find_nearest(5).take_first(5)
    single = [
        NeighbourSearch(similarity, dataset.get_history(user)).find_nearest(5).take_first(5) for user in range(30)
    ]
    np.testing.assert_array_equal(batched.user, np.concatenate([pairs.user for pairs in single]))
    np.testing.assert_allclose(batched.value, np.concatenate([pairs.value for pairs in single]), atol=1e-9)


def test_queries_have_no_side_effects(kind, metric):
    table = generate_table(kind)
    recommender = make_table_recommender(table, kind)
    expected = recommend(recommender, "u0", metric)
    recommend(recommender, get_user_values(table, 1), metric)
    assert recommend(recommender, "u0", metric) == expected
    np.testing.assert_array_equal(recommender.dataset.matrix.toarray(), np.nan_to_num(table))


def test_any_stored_empty_or_ad_hoc_user_can_be_compared(kind, metric):
    table = generate_table(kind, density=0.08)
    table[3] = np.nan
    recommender = make_table_recommender(table, kind)
    for user in ("u0", "u3", get_user_values(table, 1)):
        for other in recommender.dataset.users.ids:
            comparison = recommender.compare_users(user, other, metric)
            assert comparison.total is None or np.isfinite(comparison.total)
            assert "nan" not in comparison.summary


@fast_settings
@given(table=tables, weighting=st.sampled_from(["auto", "raw"]))
def test_contributions_sum_to_the_value(kind, metric, table, weighting):
    recommender = make_table_recommender(table, kind, weighting=weighting)
    for row in find_neighbours(recommender, "u0", metric):
        comparison = recommender.compare_users("u0", row.user, metric)
        terms = [term.part for term in recommender.explain("u0", row.user, metric)]
        assert comparison.shared == row.shared
        if metric == "regression":
            assert terms == [None] * row.shared
            assert "not a sum" in comparison.summary
        else:
            assert sum(terms) == pytest.approx(row.value ** (2 if metric == "euclidean" else 1), abs=1e-9)
            assert terms == sorted(terms, key=abs, reverse=True)


@fast_settings
@given(table=tables)
def test_votes_sum_to_the_score(kind, metric, table):
    for row in recommend(make_table_recommender(table, kind), "u0", metric, k=3):
        assert 0 < row.score == pytest.approx(sum(voter.part for voter in row.voters))
        assert row.item not in get_user_values(table, 0)
        assert all(voter.value == get_user_values(table, int(voter.user[1:]))[row.item] for voter in row.voters)


@fast_settings
@given(table=tables, seed=st.integers(0, 100))
def test_values_are_invariant_under_row_and_column_permutations(kind, metric, table, seed):
    users, items = map(np.random.default_rng(seed).permutation, table.shape)
    original = find_neighbours(make_table_recommender(table, kind), f"u{users[0]}", metric)
    permuted = find_neighbours(make_table_recommender(table[users][:, items], kind), "u0", metric)
    assert [row.value for row in permuted] == pytest.approx([row.value for row in original], abs=1e-7)
    value_by_original_id = {f"u{users[int(row.user[1:])]}": row.value for row in permuted}
    assert value_by_original_id == pytest.approx({row.user: row.value for row in original}, abs=1e-7)


def test_explicit_min_overlap_ranks_thin_neighbours_last(kind, metric):
    table = generate_table(kind, density=0.3)
    default_neighbours = find_neighbours(make_table_recommender(table, kind), "u0", metric)
    recommender = make_table_recommender(table, kind, min_overlap=4)
    neighbours = find_neighbours(recommender, "u0", metric)
    thin_flags = [row.thin for row in neighbours]
    assert {row.user: row.value for row in neighbours} == {row.user: row.value for row in default_neighbours}
    assert thin_flags == [row.shared < 4 for row in neighbours] == sorted(thin_flags)
    assert set(thin_flags) == {False, True}
    assert find_neighbours(recommender, "u0", metric, 3) == neighbours[:3]
