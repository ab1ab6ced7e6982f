"""Distinguishes ratings from counts, and detects missing-value codes, from statistics of all the values."""

from dataclasses import dataclass

from ...core.errors import InputError
from ...core.kinds import KindName
from ...core.linalg.arrays import Array
from ...core.messages import Notice, OptionRef
from ..options import ReadOptions
from ..questions import TablePreview, make_choice_question
from ..tables.table import Table
from .column_sample import MAX_SCALE_POINTS
from .schema import Schema

MIN_ZERO_SHARE = 0.1  # below this, zeros are taken as ratings
_ZERO_SPIKE_RATIO = 10  # zeros per rating on the lowest step


@dataclass(frozen=True)
class ValueStatistics:
    levels: Array  # the sorted distinct values of a sample, with the overall minimum and maximum
    zero_share: float  # of all values
    zero_count: int
    low_count: int  # the non-zero values up to one step above 0; counted only from `MIN_ZERO_SHARE` on
    median: float  # of the positive values in the sample
    tail: Array  # the sorted distinct values above `get_tail_threshold`; empty if the kind is declared


def get_tail_threshold(median: float) -> float:
    """Return the value that a rating scale with this `median` would not exceed."""
    return max(5 * median, 10)


def get_declared_kind(name: str, schemas: list[Schema], options: ReadOptions) -> str | None:
    """Return the kind that `options` or the column names specify, if any."""
    kinds = {options.kind or schema.kind for schema in schemas} - {None}
    if len(kinds) > 1:
        raise InputError(t"{name} mixes ratings with counts. Open one kind at a time, or pass {OptionRef('kind')}.")
    return next(iter(kinds), None)


def infer_value_kind(
    statistics: ValueStatistics, declared_kind: str | None, table: Table, options: ReadOptions
) -> tuple[KindName, list[Notice]]:
    """Return the kind of values that are not declared as counts, and notices. Raise a question if it is ambiguous."""
    levels, tail = statistics.levels, statistics.tail
    if options.kind is None and options.scale is None and levels[0] == levels[-1] == 1:
        return "counts", [Notice("all_values_one", "Every value is 1, so the rows were counted.")]
    # A rating scale ends near its median. A single outlier, such as 99 for unrated, is not a tail.
    has_long_tail = len(tail) >= 3 and tail[-1] >= 10 * statistics.median
    if levels[0] >= 0 and has_long_tail:
        message = t"The long-tailed values were read as counts. If that is wrong, pass {OptionRef('kind', 'ratings')}."
        return "counts", [Notice("long_tail_as_counts", message)]
    if options.missing is None:
        _check_outlier_codes(levels, table)
    if declared_kind is None:
        _check_rating_scale(levels, table)
    if options.missing is None and statistics.zero_count:
        _check_zeros(statistics, table)
    return "ratings", []


def _check_outlier_codes(levels: Array, table: Table) -> None:
    """Raise a question if the lowest or highest rating is far from the rest, as 99 or -1 is."""
    if len(levels) < 4:
        return
    is_minus_one_below_stars = levels[0] == -1 and levels[1] > 0 and levels[-1] >= 5
    if levels[-1] - levels[-2] > 3 * (levels[-2] - levels[0]):
        code, others = f"{levels[-1]:.15g}", levels[:-1]
    elif is_minus_one_below_stars or levels[1] - levels[0] > 3 * (levels[-1] - levels[1]):
        code, others = f"{levels[0]:.15g}", levels[1:]
    else:
        return
    problem = f"the rating {code} is far from the rest, {others[0]:g} to {others[-1]:g}."
    _raise_missing_question(table, problem, code)


def _check_rating_scale(levels: Array, table: Table) -> None:
    """Raise a question for many distinct integers, unless their maximum suggests marks out of 20 or 100."""
    can_be_counts = len(levels) > MAX_SCALE_POINTS and levels[0] >= 0 and not (levels % 1).any()
    if can_be_counts and levels[-1] != 20 and not 80 <= levels[-1] <= 100:
        problem = f"{table.name}: the values, from {levels[0]:g} to {levels[-1]:g}, could be counts or ratings."
        conditions = {"counts": "if they are amounts, such as units sold", "ratings": "if they are marks on a scale"}
        raise make_choice_question(problem, TablePreview.from_table(table), "kind", "Values are", conditions)


def _check_zeros(statistics: ValueStatistics, table: Table) -> None:
    """Raise a question if most ratings are 0, or if many are and the step above 0 is rarely used."""
    share, others = statistics.zero_share, statistics.levels[statistics.levels != 0]
    is_majority = share > 0.5 and len(others) > 1
    is_frequent = share >= MIN_ZERO_SHARE and len(others) >= 3 and others[0] > 0
    if is_majority or (is_frequent and statistics.zero_count > _ZERO_SPIKE_RATIO * statistics.low_count):
        problem = f"{share:.0%} of the ratings are 0, and the rest run from {others[0]:g} to {others[-1]:g}."
        _raise_missing_question(table, problem, "0")


def _raise_missing_question(table: Table, problem: str, code: str) -> None:
    conditions = {code: f"if {code} means unrated", "none": f"if {code} is a rating"}
    preview = TablePreview.from_table(table)
    raise make_choice_question(f"{table.name}: {problem}", preview, "missing", "Unrated", conditions)
