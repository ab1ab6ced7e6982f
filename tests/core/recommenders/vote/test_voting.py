"""The selection and the weights of voters, and the resulting order of items."""

import numpy as np
import pytest

from tests.core.factories import (
    KIND_METRIC_PAIRS,
    find_neighbours,
    find_weighted_neighbours,
    generate_table,
    get_user_values,
    make_dataset,
    make_dataset_from_table,
    make_recommender,
    recommend,
)


def recommend_items(values, metric=None, k=50, kind="ratings"):
    return [row.item for row in recommend(make_recommender(make_dataset(values, kind)), "Ilka", metric, k)]


@pytest.mark.parametrize("k", [1, 5, 50])
@pytest.mark.parametrize(("kind", "metric"), KIND_METRIC_PAIRS)
def test_recommendations_equal_the_reference(kind, metric, k):
    table = generate_table(kind, density=0.35)
    recommender = make_recommender(make_dataset_from_table(table, kind))
    query_values = get_user_values(table, 2)
    pairs, weights, rule = find_weighted_neighbours(recommender, 2, metric)
    voters = [
        (user, weight)
        for user, weight in zip(pairs.user, weights, strict=True)
        if (weight > 0 or metric == "regression") and get_user_values(table, user).keys() - query_values.keys()
    ][: None if metric == "regression" else k]
    expected = []
    for item in np.flatnonzero(np.isnan(table[2])):
        votes = [(weight, table[user, item]) for user, weight in voters if not np.isnan(table[user, item])]
        score = sum(weight * rule.compute_votes(recommender.dataset, np.array([value]))[0] for weight, value in votes)
        if score > 0:
            disliked = kind == "ratings" and np.mean([value for weight, value in votes if weight > 0]) < 2.75
            expected.append((disliked, -float(f"{score:.9g}"), item))
    for n in (3, 100):
        actual = recommend(recommender, "u2", metric, k, n)
        assert [row.item for row in actual] == [f"i{item}" for *_, item in sorted(expected)[:n]]
        assert [-row.score for row in actual] == pytest.approx([score for _, score, _ in sorted(expected)[:n]])


@pytest.mark.parametrize(("kind", "metric"), [case for case in KIND_METRIC_PAIRS if case[1] != "regression"])
def test_one_voter_gives_the_textbook_ranking(kind, metric):
    table = generate_table(kind, density=0.4)
    recommender = make_recommender(make_dataset_from_table(table, kind))
    nearest = next(row.user for row in find_neighbours(recommender, "u2", metric) if row.value > 0)
    neighbour_values = get_user_values(table, int(nearest[1:]))
    expected = sorted(
        (item for item in neighbour_values if item not in get_user_values(table, 2)),
        key=lambda item: -neighbour_values[item],
    )
    assert expected
    assert [row.item for row in recommend(recommender, "u2", metric, k=1)] == expected


@pytest.mark.parametrize(("kind", "metric"), KIND_METRIC_PAIRS)
def test_scores_are_independent_of_the_chunk_size(kind, metric):
    recommender = make_recommender(make_dataset_from_table(generate_table(kind), kind))
    unsampled = recommend(recommender, "u2", metric)
    chunked = recommend(make_recommender(recommender.dataset, chunk_size=20), "u2", metric)
    assert [row.item for row in chunked] == [row.item for row in unsampled]
    assert [row.score for row in chunked] == pytest.approx([row.score for row in unsampled])


def test_item_rated_zero_is_part_of_the_history():
    assert recommend_items({"Ilka": {"Fern": 0, "Moss": 4}, "Oren": {"Fern": 5, "Moss": 4, "Reed": 4}}) == ["Reed"]


def test_the_lowest_rating_is_still_a_vote():
    assert recommend_items({"Ilka": {"Fern": 5}, "Oren": {"Fern": 0, "Reed": 0}}) == ["Reed"]


def test_neighbour_without_new_items_is_skipped():
    assert recommend_items({"Ilka": {"Fern": 4}, "Ada": {"Fern": 4}, "Oren": {"Fern": 3, "Reed": 5}}, k=1) == ["Reed"]


def test_negatively_correlated_user_does_not_vote():
    ascending, descending = {"a": 1, "b": 2, "c": 3}, {"a": 3, "b": 2, "c": 1}
    values = {"Ilka": ascending, "Oren": ascending | {"Reed": 5}, "Pia": descending | {"Reed": 1, "Mud": 5}}
    rows = recommend(make_recommender(make_dataset(values)), "Ilka", "pearson")
    assert [(row.item, [voter.user for voter in row.voters]) for row in rows] == [("Reed", ["Oren"])]


def test_many_dislikes_do_not_beat_a_like():
    values = {"Ilka": {"Fern": 4}, "Ada": {"Fern": 1, "Reed": 5}} | {f"u{n}": {"Fern": 4, "Mud": 2} for n in range(9)}
    liked, disliked = recommend(make_recommender(make_dataset(values)), "Ilka")
    assert (liked.item, disliked.item) == ("Reed", "Mud")
    assert liked.score < disliked.score


@pytest.mark.parametrize("metric", ["manhattan", "euclidean", "cosine"])
def test_a_nearer_neighbour_weighs_more(metric):
    values = {"Ilka": {"a": 5, "b": 1}, "Ada": {"a": 2, "b": 3, "Mud": 5}, "Bo": {"a": 5, "b": 2, "Reed": 5}}
    assert recommend_items(values, metric) == ["Reed", "Mud"]


@pytest.mark.parametrize("metric", ["manhattan", "euclidean", "pearson"])
def test_more_evidence_weighs_more(metric):
    query_values = {f"i{n}": n % 5 for n in range(12)}
    values = {
        "Ilka": query_values,
        "Ada": dict(list(query_values.items())[:6]) | {"Mud": 4},
        "Bo": query_values | {"Reed": 4},
    }
    assert recommend_items(values, metric) == ["Reed", "Mud"]


def test_regression_has_positive_and_negative_votes():
    rows = recommend(make_recommender(make_dataset_from_table(generate_table("ratings"))), "u2", "regression", k=1)
    parts = [voter.part for row in rows for voter in row.voters]
    assert min(parts) < 0 < max(parts)


def test_empty_result_has_a_notice():
    rows = recommend(
        make_recommender(make_dataset({"Ilka": {"Fern": 4}, "Ada": {"Fern": 3}, "Bo": {"Moss": 3}})), "Ilka"
    )
    assert rows == []
    assert "No neighbour with a positive weight has any other item" in rows.notices[0]


def test_counts_have_no_predicted_rating():
    assert {
        row.predicted
        for row in recommend(make_recommender(make_dataset_from_table(generate_table("counts"), "counts")), "u2")
    } == {None}


def test_a_voters_part_is_their_weight_times_their_vote():
    row = recommend(make_recommender(make_dataset({"Ilka": {"Fern": 5}, "Ada": {"Fern": 1, "Reed": 5}})), "Ilka")[0]
    assert row.voters[0].part == row.voters[0].weight == row.score
