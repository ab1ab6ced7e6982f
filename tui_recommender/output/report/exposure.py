"""Lays out exposure curves: each item's share of the lists, against its rank by that share on a logarithmic axis."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...core.linalg.arrays import Array

_MAX_POINTS = 200  # per curve
_SHARE_STEPS = (0.0001, 0.0002, 0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.25)
_MAX_SHARE_INTERVALS = 4


@dataclass(frozen=True)
class ExposureChart:
    """Coordinates are percentages of the plot, from its top left corner."""

    curves: Mapping[str, str]  # the points of an SVG polyline, by model
    rank_ticks: Mapping[str, float]  # the x of each label
    share_ticks: Mapping[str, float]  # the y of each label


def layout_exposure(shares: Mapping[str, Array]) -> ExposureChart:
    """`shares` has, for each model, the descending share of the lists of every item of the data."""
    item_count = max(map(len, shares.values()))
    max_share = max(float(model_shares[0]) for model_shares in shares.values())
    step = next(step for step in _SHARE_STEPS if step * _MAX_SHARE_INTERVALS >= max_share)
    interval_count = max(math.ceil(round(max_share / step, 9)), 1)
    x_scale, y_scale = 100 / math.log10(max(item_count, 2)), 100 / (step * interval_count)

    ranks = np.unique(np.geomspace(1, item_count, _MAX_POINTS).round().astype(np.int64))
    curves = {}
    for name, model_shares in shares.items():
        points = zip(x_scale * np.log10(ranks), 100 - y_scale * model_shares[ranks - 1], strict=True)
        curves[name] = " ".join(f"{x:.1f},{y:z.1f}" for x, y in points)
    rank_ticks = {f"{10**power:,}": x_scale * power for power in range(len(str(item_count)))}
    share_ticks = {f"{100 * step * tick:g}%": 100 - y_scale * step * tick for tick in range(interval_count + 1)}
    return ExposureChart(curves, rank_ticks, share_ticks)
