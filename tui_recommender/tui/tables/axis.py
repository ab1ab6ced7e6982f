"""A chart's horizontal axis: round tick values, and the line of their labels."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count

_STEP_MANTISSAS = (1, 2, 5)
_MIN_STEP_EXPONENT = -3  # measures are displayed with three decimals
_LABEL_GAP = 2
_INDENT = 2  # blank columns at each end, which set the plot off from its neighbours


@dataclass(frozen=True)
class LinearAxis:
    """Maps the values from `low` to `high` to columns. Ticks are a whole number of columns apart, for an even grid."""

    low: float
    high: float
    step: float
    width: int

    @classmethod
    def from_range(cls, low: float, high: float, width: int) -> LinearAxis:
        """Return the axis with the finest ticks whose labels fit. The range is extended if it has fewer than two."""
        steps = (mantissa * 10.0**exponent for exponent in count(_MIN_STEP_EXPONENT) for mantissa in _STEP_MANTISSAS)
        while True:
            axis = cls(low, high, next(steps), width)
            if len(axis.ticks) < 2:
                first_tick = math.floor(axis._to_steps(low)) * axis.step
                last_tick = math.ceil(axis._to_steps(high)) * axis.step
                axis = replace(axis, low=first_tick, high=max(last_tick, first_tick + axis.step))
            if axis._tick_pitch >= len(axis.format_tick(high)) + _LABEL_GAP or axis.step >= high:
                return axis

    @cached_property
    def ticks(self) -> list[float]:
        indices = range(math.ceil(self._to_steps(self.low)), math.floor(self._to_steps(self.high)) + 1)
        return [index * self.step for index in indices]

    @cached_property
    def _tick_pitch(self) -> int:
        return int(max(self.width - 1 - 2 * _INDENT, 0) / self._to_steps(self.high - self.low))

    def _to_steps(self, value: float) -> float:
        return round(value / self.step, 9)  # without the rounding error that would misplace a tick

    def format_tick(self, value: float) -> str:
        return f"{value:.{max(-math.floor(math.log10(self.step)), 0)}f}"

    def get_column(self, value: float) -> int:
        return _INDENT + self._scale(value) - self._scale(self.low)

    def _scale(self, value: float) -> int:
        return round(self._to_steps(value) * self._tick_pitch)


def render_tick_labels(labels: Iterable[tuple[int, str]], width: int) -> str:
    """Return `width` cells with each label centred on its column. One that would touch an earlier one is omitted."""
    line = " " * width
    for column, label in labels:
        start = max(min(column - (len(label) - 1) // 2, width - len(label)), 0)
        stop = start + len(label)
        if stop <= width and line[max(start - 1, 0) : stop + 1].isspace():
            line = line[:start] + label + line[stop:]
    return line
