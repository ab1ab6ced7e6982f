"""The exposure curves of two methods, and the sentence that compares them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...api.leaderboard import Leaderboard
from ...api.records import Quality
from ...core.evaluation.method_names import format_no_rules_name, get_method_title
from ...core.linalg.arrays import Array
from ...core.messages import format_count

_DEFAULT_METHOD = "blend"


@dataclass(frozen=True, eq=False)
class ExposureSeries:
    title: str
    cumulative_shares: Array  # index i has the share of the list slots that the i + 1 most exposed items take

    @classmethod
    def from_counts(cls, title: str, slot_counts: Array) -> ExposureSeries:
        """`slot_counts` has the number of slots of each listed item, in descending order."""
        return cls(title, np.cumsum(slot_counts) / max(slot_counts.sum(), 1))

    @property
    def half_item_count(self) -> int:
        """The smallest number of items that take half of the slots."""
        return int(np.searchsorted(self.cumulative_shares, 0.5)) + 1


@dataclass(frozen=True, eq=False)
class ExposurePlot:
    series: Sequence[ExposureSeries]  # the method at the cursor, and optionally one to compare it with
    item_count: int

    @property
    def sentence(self) -> str:
        first, *others = self.series
        if not len(first.cumulative_shares):
            return f"{first.title} lists no items."
        items = format_count(self.item_count, "item")
        clauses = [f"{first.title} gives half of its list slots to {first.half_item_count:,} of {items}"]
        clauses += [f"{other.title} to {other.half_item_count:,}" for other in others if len(other.cumulative_shares)]
        return f"{', and '.join(clauses)}."


def build_exposure_plots(leaderboard: Leaderboard) -> dict[str, ExposurePlot]:
    """Return each method's plot. It is compared with itself without rules, else with the blend, else with the best."""
    exposures = {row.metric: leaderboard.get_exposure(row) for row in leaderboard.best() if isinstance(row, Quality)}
    series = {
        method: ExposureSeries.from_counts(get_method_title(method), exposure.counts)
        for method, exposure in exposures.items()
    }
    plots = {}
    for method, exposure in exposures.items():
        candidates = (format_no_rules_name(method), _DEFAULT_METHOD, *series)
        others = [series[name] for name in candidates if name != method and name in series]
        plots[method] = ExposurePlot([series[method], *others[:1]], exposure.item_count)
    return plots
