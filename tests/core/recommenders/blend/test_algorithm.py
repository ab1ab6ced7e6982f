"""The learned weights adapt to the dataset, and the lists adapt to the user."""

from dataclasses import replace

import numpy as np
import pytest

from tests.core.factories import make_recommender
from tests.core.recommenders.datasets import START_TIME, build_dataset, fit_blend, generate_dataset
from tui_recommender import Recommender
from tui_recommender.core.evaluation.splits import Split
from tui_recommender.core.recommenders.blend.config import BlendConfig, TuningConfig
from tui_recommender.core.recommenders.top_n import Candidates

DEFAULT_CONFIG = BlendConfig()


def generate_episodes(in_order=True):
    """Each of 300 users watches part of a long series, and sometimes skips one or two episodes."""
    rng = np.random.default_rng(0)
    rows = []
    for user in range(300):
        watched = rng.integers(60) + np.cumsum(rng.choice([1, 1, 1, 2, 3], 8))
        positions = np.arange(8) if in_order else rng.permutation(8)
        rows += [(user, episode, 1, position + 1) for episode, position in zip(watched, positions, strict=True)]
    return build_dataset(rows)


def get_next_weight(dataset, config=DEFAULT_CONFIG):
    return fit_blend(dataset, config, split=Split("last")).get_learned_weights()["next"]


def generate_trends():
    """Each user chooses at random among the few items that are new in that week."""
    rng = np.random.default_rng(0)
    weeks = rng.uniform(0, 20, 3000)
    items = (4 * weeks).astype(int) + rng.integers(16, size=len(weeks))
    times = START_TIME + (weeks * 604_800).astype(int)
    return build_dataset(zip(rng.integers(500, size=len(weeks)), items, np.ones(len(weeks)), times, strict=True))


def test_next_gets_more_weight_on_ordered_data():
    assert get_next_weight(generate_episodes()) > 1.5 * get_next_weight(generate_episodes(in_order=False))


def test_next_episode_ranks_first():
    dataset = generate_episodes()
    recommender = make_recommender(dataset)
    hit_count = 0
    for user in range(50):
        last_item = dataset.items.ids[dataset.get_history(user).values.indices.max()]
        top_result = recommender.recommend(f"u{user}", split="last")[0]
        hit_count += top_result.item == f"i{int(last_item[1:]) + 1}" and top_result.because[0].reason == "next"
    assert hit_count >= 40


def test_new_items_rank_first_on_trending_data():
    rows = make_recommender(generate_trends()).recommend("u0", n=5)
    assert all(int(row.item[1:]) >= 72 for row in rows)


def test_growth_boost_is_attributed_to_trending():
    top_result = make_recommender(generate_trends()).recommend({})[0]
    assert int(top_result.item[1:]) >= 72
    assert top_result.because[0].reason == "trending"


def test_launch_with_few_users_reaches_few_lists():
    """600 users buy from 80 drifting items for a year. In the last three days, 24 of them buy the new item 80."""
    rng = np.random.default_rng(0)
    days = rng.uniform(0, 365, 9000)
    items = rng.normal(days * 80 / 365, 15).astype(int) % 80
    rows = list(zip(rng.integers(600, size=len(days)), items, days, strict=True))
    rows += [(user, 80, rng.uniform(362, 365)) for user in range(24)]
    dataset = build_dataset((user, item, 1, START_TIME + int(day * 86_400)) for user, item, day in rows)
    users = np.arange(24, 600)
    top = fit_blend(dataset, DEFAULT_CONFIG).recommend_top_n(dataset.get_histories(users), Candidates(), 10)
    assert np.count_nonzero(top.item == 80) / len(users) < 0.1


def test_sampled_users_give_similar_weights():
    config = replace(DEFAULT_CONFIG, tuning=TuningConfig(max_values=1000, min_sample_users=50))
    model = fit_blend(generate_episodes(), config, split=Split("last"))
    assert 100 < model.parameters.weights.user_count < 130
    assert model.get_learned_weights()["next"] == pytest.approx(get_next_weight(generate_episodes()), abs=0.15)


def test_regular_purchases_are_recommended_again():
    rng = np.random.default_rng(0)
    rows = []
    for user in range(300):
        regular_item = rng.integers(40)
        for week in range(10):
            time = START_TIME + 604_800 * week + user
            rows += [(user, regular_item, 1, time), (user, 40 + rng.integers(100), 1, time)]
    top_result = make_recommender(build_dataset(rows)).recommend("u0", repeats=True)[0]
    assert (top_result.item, top_result.because[0].reason) == (f"i{rows[0][1]}", "again")


@pytest.mark.parametrize("users", [1, 10])
def test_too_few_users_keep_the_default_weights(users):
    assert "default weights" in fit_blend(generate_dataset(0, "ratings", "dates", users=users)).describe()


def test_users_with_one_item_each_get_the_most_popular():
    dataset = build_dataset([(user, min(user, 3), 1) for user in range(50)])
    assert make_recommender(dataset).recommend("u0")[0].item == "i3"


@pytest.fixture(scope="module")
def two_groups():
    """One group likes items 0 and 2 and dislikes 1. The other likes 1 and 3 and dislikes 0. Both dislike 4."""
    first = [(user, item, rating) for user in range(12) for item, rating in [(0, 5), (1, 1), (2, 5), (4, 1)]]
    second = [(user, item, rating) for user in range(12, 24) for item, rating in [(0, 1), (1, 5), (3, 5), (4, 1)]]
    return make_recommender(build_dataset([*first, *second, (24, 5, 4)], "ratings"))


def test_ad_hoc_ratings_are_weighted_by_value(two_groups):
    assert two_groups.recommend({"i0": 5, "i1": 1})[0].item == "i2"
    assert two_groups.recommend({"i0": 1, "i1": 5})[0].item == "i3"
    assert two_groups.recommend({"i0": 5, "i1": 3.5})[0].item == "i2"


def test_low_rating_lowers_a_score(two_groups):
    (with_dislike,) = two_groups.recommend({"i5": 4, "i1": 1}, item="i3")
    (without,) = two_groups.recommend({"i5": 4}, item="i3")
    assert with_dislike.score < without.score
    assert [reason.item for reason in with_dislike.because if reason.part < -0.01] == ["i1"]


def test_disliked_item_ranks_last_in_a_full_list(two_groups):
    rows = [row.item for row in two_groups.recommend({"i0": 5})]
    assert len(rows) == 5
    assert rows[-1] == "i4"


def test_ratings_are_predicted_by_the_residual_vote(two_groups):
    assert two_groups.predict({"i0": 5, "i1": 1}, "i2") == two_groups.predict({"i0": 5, "i1": 1}, "i2", "residual")


def test_blend_beats_the_best_vote_on_real_ratings(real_data):
    board = Recommender(real_data / "ml-latest-small").evaluate(metric=["blend", "regression"], split="latest")
    ndcg = {row.metric: row.ndcg for row in board}
    assert ndcg["blend"] > 1.3 * ndcg["regression"]


@pytest.mark.parametrize(("user_count", "uses_kernels"), [(100, False), (20_000, True)])
def test_many_users_select_large_batches(user_count, uses_kernels):
    dataset = build_dataset((user, user % 3, 1) for user in range(user_count))
    assert (fit_blend(dataset).min_batch_size > 1) == uses_kernels
