"""A table column that draws each row's confidence interval as a point with whiskers, on a shared axis."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial

from ..styled_text import Line
from .axis import LinearAxis, render_tick_labels
from .content import TableColumn

MEAN_MARKER = "●"
REFERENCE_MARKER = "◆"

_GRID_LINE = "┊"
_FULL_WIDTH = 64
_MAX_AXIS_TO_MEAN_RATIO = 2  # longer whiskers end in an arrow, so that one small sample does not compress the others


@dataclass(frozen=True)
class Interval:
    """The mean of a measure that ranges from 0 to 1, and its margin of error."""

    mean: float
    margin: float
    colour: str
    reference: float | None = None  # another mean, which is marked on the same line

    @property
    def low(self) -> float:
        return max(self.mean - self.margin, 0)

    @property
    def high(self) -> float:
        return min(self.mean + self.margin, 1)


class IntervalColumn(TableColumn):
    """Its heading is the axis, which covers `axis_intervals`, by default `intervals`."""

    growth_step = 5

    def __init__(
        self,
        intervals: Sequence[Interval],
        min_width: int,
        drop_order: int = 0,
        axis_intervals: Sequence[Interval] = (),
    ) -> None:
        super().__init__("", intervals.__getitem__, drop_order=drop_order)
        self.min_width = min_width
        self.full_width = _FULL_WIDTH
        self._intervals = intervals
        axis_intervals = axis_intervals or intervals
        low = min(interval.low for interval in axis_intervals)
        high = max(interval.high for interval in axis_intervals)
        if max_mean := max(interval.mean for interval in axis_intervals):
            high = min(high, _MAX_AXIS_TO_MEAN_RATIO * max_mean)
        self._get_axis = cache(partial(LinearAxis.from_range, low, high))

    def render_heading(self, width: int) -> Line:
        axis = self._get_axis(width)
        labels = [(axis.get_column(tick), axis.format_tick(tick)) for tick in axis.ticks]
        return [(render_tick_labels(labels, width), "muted")]

    def render_cell(self, row: int, width: int) -> Line:
        axis = self._get_axis(width)
        interval = self._intervals[row]
        low, high = axis.get_column(interval.low), axis.get_column(interval.high)
        last_column = axis.get_column(axis.high)
        cells = {axis.get_column(tick): (_GRID_LINE, "faint") for tick in axis.ticks}
        cells |= dict.fromkeys(range(low, min(high, last_column)), ("─", interval.colour))
        cells |= {
            low: ("├", interval.colour),
            min(high, last_column): ("→" if high > last_column else "┤", interval.colour),
        }
        if interval.reference is not None:
            cells[axis.get_column(interval.reference)] = (REFERENCE_MARKER, "success")
        cells[axis.get_column(interval.mean)] = (MEAN_MARKER, interval.colour)
        return [cells.get(column, (" ", "plain")) for column in range(width)]
