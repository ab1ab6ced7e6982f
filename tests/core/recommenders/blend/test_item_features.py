import numpy as np
import pytest

from tests.core.recommenders.datasets import START_TIME, build_dataset
from tui_recommender.core.recommenders.blend.chronology import Sequences
from tui_recommender.core.recommenders.blend.config import ItemFeatureConfig
from tui_recommender.core.recommenders.blend.item_features import HORIZONS, ItemStatistics
from tui_recommender.core.recommenders.blend.preference import PreferenceScale

END_TIME = START_TIME + 9000


def compute_statistics(rows):
    dataset = build_dataset(rows)
    sequences = Sequences.from_dataset(dataset, PreferenceScale(), 0)
    return ItemStatistics.from_dataset(dataset, PreferenceScale(), sequences, ItemFeatureConfig())


def test_outlier_date_does_not_hide_a_trend():
    old = [(user, 0, 1, START_TIME + user) for user in range(1000)]
    new = [(user, 1, 1, END_TIME + user) for user in range(500)]
    statistics = compute_statistics([*old, *new, (0, 2, 1, 4_000_000_000)])
    assert statistics.counts["long"].argmax() == 1
    assert statistics.counts["all_time"].argmax() == 0


@pytest.mark.parametrize("multiple", [1, 10])
def test_trend_is_shrunk_by_the_number_of_distinct_users(multiple):
    """Items 0 and 1 have the same recent users, and 90 and 20 users in all. The mean user count is 55."""
    old = [(user, 0, 1, START_TIME) for user in range(10 * multiple, 90 * multiple)]
    old += [(user, 1, 1, START_TIME) for user in range(10 * multiple, 20 * multiple)]
    recent = [(user, item, 1, END_TIME) for user in range(10 * multiple) for item in (0, 1)]
    repeated = [(0, 1, 1, END_TIME)] * 100
    statistics = compute_statistics([*old, *recent, *repeated])
    for horizon in HORIZONS:
        assert statistics.counts[horizon] == pytest.approx([1, (20 / 75) / (90 / 145)], rel=1e-3)
    assert statistics.counts["all_time"] == pytest.approx([1, 20 / 90])


@pytest.mark.parametrize(("recent_user_count", "min_share", "max_share"), [(20, 0.2, 0.3), (2000, 0.99, 1)])
def test_trend_of_a_launch_is_shrunk_unless_it_has_many_users(recent_user_count, min_share, max_share):
    """Items 0 and 1 have the same recent users, but item 1 has no earlier one. The other items have 50 users each."""
    recent = [(user, item, 1, END_TIME) for user in range(1, recent_user_count + 1) for item in (0, 1)]
    others = [(user, item, 1, START_TIME) for user in range(50) for item in range(2, 200)]
    statistics = compute_statistics([(0, 0, 1, START_TIME), *recent, *others])
    for horizon in HORIZONS:
        assert min_share < statistics.counts[horizon][1] / statistics.counts[horizon][0] <= max_share
    for name in ("short_growth", "long_growth"):
        assert (statistics.features[name][1] < statistics.features[name][0] - 1) == (max_share < 1)


def test_light_users_is_higher_for_an_item_in_short_histories():
    short_histories = [(user, 0, 1) for user in range(20)]
    long_histories = [(user, item, 1) for user in range(20, 40) for item in range(1, 10)]
    values = compute_statistics([*short_histories, *long_histories]).features["light_users"]
    assert values[0] - values[1] == pytest.approx(np.log((50 + 5) / (50 / 3 + 5)))


def test_earliness_falls_and_lateness_rises_along_the_histories():
    features = compute_statistics([(user, item, 1, item + 1) for user in range(20) for item in range(6)]).features
    assert (np.diff(features["earliness"]) < 0).all()
    assert features["lateness"] == pytest.approx(features["earliness"][::-1])


def test_first_time_growth_ignores_repeat_purchases():
    first_purchases = [(user, item, 1, START_TIME) for user in range(20) for item in (0, 1)]
    new_users = [(user, 0, 1, END_TIME) for user in range(20, 30)]
    repeat_purchases = [(user, 1, 1, END_TIME) for user in range(10)]
    features = compute_statistics([*first_purchases, *new_users, *repeat_purchases]).features
    assert features["first_time_growth"][0] > features["first_time_growth"][1] + 2
    assert features["short_growth"][0] < features["short_growth"][1]
