"""The forecast of each user's activity."""

import numpy as np
import polars as pl
import pytest

from tui_recommender import load
from tui_recommender.core.evaluation.splits import Split
from tui_recommender.core.fit_context import FitContext
from tui_recommender.core.recommenders import activity
from tui_recommender.core.recommenders.activity import ActivityForecast

START_TIME, DURATION = 1_600_000_000, 100_000_000


def generate_lapsing_orders():
    """Return 14 orders of each lapsed user in the first half of the time, and 10 of each current user throughout.

    A user buys only the items whose number equals theirs modulo 3.
    """
    rng = np.random.default_rng(0)
    rows = [
        (f"{group}-{user}", f"sku-{3 * item + user % 3}", START_TIME + int(rng.integers(duration)))
        for group, item_count, duration in (("lapsed", 14, DURATION // 2), ("current", 10, DURATION))
        for user in range(90)
        for item in rng.choice(20, item_count, replace=False)
    ]
    return pl.DataFrame(rows, ["user", "item", "timestamp"], orient="row")


def predict_by_user(orders, **options):
    dataset = load(orders).dataset
    activities = ActivityForecast(**options).predict(FitContext(dataset))
    return None if activities is None else dict(zip(dataset.users.ids, activities.tolist(), strict=True))


def compute_current_to_lapsed_ratio(activities):
    current, lapsed = (sum(activities[f"{group}-{user}"] for user in range(90)) for group in ("current", "lapsed"))
    return current / lapsed


@pytest.mark.parametrize("options", [{}, {"max_values": 1, "min_sample_users": 120}])
def test_current_users_are_forecast_above_lapsed_users_with_more_items(options):
    activities = predict_by_user(generate_lapsing_orders(), **options)
    assert compute_current_to_lapsed_ratio(activities) > 2
    assert np.mean(list(activities.values())) == pytest.approx(1)


def test_without_dates_a_longer_history_is_more_active():
    positions = pl.int_range(1, pl.len() + 1).over("user")
    assert (
        compute_current_to_lapsed_ratio(predict_by_user(generate_lapsing_orders().with_columns(timestamp=positions)))
        < 1
    )


def test_split_last_forecasts_equal_activity():
    activities = predict_by_user(generate_lapsing_orders(), split=Split("last"))
    assert list(activities.values()) == pytest.approx([1] * 180)


def test_undated_rows_count_as_the_oldest():
    user = pl.col("user")
    times = pl.when(user == "current-0").then(START_TIME).when(user != "current-1").then("timestamp")
    activities = predict_by_user(generate_lapsing_orders().with_columns(timestamp=times))
    assert np.isfinite(list(activities.values())).all()
    assert activities["current-1"] == activities["current-0"] != activities["current-2"]


def test_forecast_does_not_depend_on_the_chunk_size(monkeypatch):
    expected = predict_by_user(generate_lapsing_orders())
    monkeypatch.setattr(activity, "CHUNK_SIZE", 50)
    assert predict_by_user(generate_lapsing_orders()) == pytest.approx(expected)


@pytest.mark.parametrize(
    "transform",
    [
        pytest.param(lambda orders: orders.head(14 * 29), id="few users"),
        pytest.param(lambda orders: orders.drop("timestamp"), id="no times"),
        pytest.param(lambda orders: orders.with_columns(timestamp=START_TIME), id="one date"),
        pytest.param(lambda orders: orders.with_columns(pl.col("timestamp").first().over("user")), id="one visit each"),
    ],
)
def test_no_forecast_without_enough_returning_users(transform):
    assert predict_by_user(transform(generate_lapsing_orders())) is None
