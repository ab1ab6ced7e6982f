import numpy as np
import pytest

from tests.core.recommenders.datasets import build_dataset, fit_blend, generate_dataset
from tui_recommender.core.data.histories import AD_HOC_USER
from tui_recommender.core.data.query import UserQuery


def test_values_become_one_sorted_row_without_times():
    history = UserQuery.from_values({3: 4.5, 1: 0}).to_histories(5)
    assert history.values.shape == (1, 5)
    assert (history.values.indices.tolist(), history.values.data.tolist()) == ([1, 3], [0, 4.5])
    assert (history.users.tolist(), history.times, history.repeats) == ([AD_HOC_USER], None, None)


@pytest.mark.parametrize(("kind", "values", "repeat_counts"), [("ratings", [2, 4], None), ("counts", [2, 5], [1, 2])])
def test_repeated_events_are_merged_by_kind(kind, values, repeat_counts):
    history = UserQuery.from_history([(3, 1), (0, 2), (3, 4)], kind).to_histories(5)
    assert history.values.data.tolist() == values
    assert history.times.tolist() == [2, 3]
    np.testing.assert_array_equal(history.repeats, repeat_counts)


def test_empty_history_is_scored_like_no_values():
    model = fit_blend(generate_dataset(0, "counts", "order"))
    ordered = UserQuery.from_history([], "counts").to_histories(len(model.items))
    unordered = UserQuery.from_values({}).to_histories(len(model.items))
    np.testing.assert_array_equal(model.compute_blend_scores(ordered), model.compute_blend_scores(unordered))


def test_stored_user_requires_the_dataset():
    with pytest.raises(ValueError, match="dataset is required"):
        UserQuery.from_user(0).to_histories(5)


@pytest.mark.parametrize("kind", ["ratings", "counts"])
def test_ordered_history_scores_like_the_stored_user(kind):
    rng = np.random.default_rng(0)
    events = [
        list(zip(rng.integers(20, size=8).tolist(), rng.integers(1, 6, 8).tolist(), strict=True)) for _ in range(100)
    ]
    rows = [(user, *event, position) for user in range(100) for position, event in enumerate(events[user], 1)]
    dataset = build_dataset(rows, kind)
    model = fit_blend(dataset, repeats=True)
    for user in range(10):
        stored = UserQuery.from_user(user).to_histories(len(model.items), dataset)
        ad_hoc = UserQuery.from_history(events[user], kind).to_histories(len(model.items))
        np.testing.assert_array_equal(model.compute_blend_scores(ad_hoc), model.compute_blend_scores(stored))
