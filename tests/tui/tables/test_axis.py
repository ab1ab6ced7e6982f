from itertools import pairwise

import numpy as np
import pytest

from tui_recommender.tui.tables.axis import LinearAxis, render_tick_labels


@pytest.mark.parametrize(
    ("low", "high", "width", "expected_labels"),
    [
        (0.072, 0.188, 50, ["0.08", "0.10", "0.12", "0.14", "0.16", "0.18"]),
        (0.072, 0.188, 30, ["0.10", "0.15"]),
        (0, 1, 30, ["0.0", "0.2", "0.4", "0.6", "0.8", "1.0"]),
        (0, 0, 30, ["0.000", "0.001"]),
    ],
)
def test_ticks_are_round_values(low, high, width, expected_labels):
    axis = LinearAxis.from_range(low, high, width)
    assert [axis.format_tick(tick) for tick in axis.ticks] == expected_labels


def test_any_range_fits_with_an_even_grid():
    rng = np.random.default_rng(0)
    for _ in range(500):
        low, high = sorted((rng.random(2) ** rng.integers(1, 6)).round(rng.integers(1, 6)).tolist())
        width = int(rng.integers(18, 65))
        axis = LinearAxis.from_range(low, high, width)
        columns = [axis.get_column(tick) for tick in axis.ticks]
        assert 0 <= axis.get_column(low) <= axis.get_column(high) < width
        assert len({right - left for left, right in pairwise(columns)}) == 1
        assert 0 <= axis.ticks[0] < axis.ticks[-1] <= 1.001
        labels = [axis.format_tick(tick) for tick in axis.ticks]
        assert render_tick_labels(zip(columns, labels, strict=True), width).split() == labels


def test_label_that_would_touch_an_earlier_one_is_omitted():
    assert render_tick_labels([(11, "all"), (0, "1"), (8, "10"), (4, "3")], 12) == "1   3    all"
