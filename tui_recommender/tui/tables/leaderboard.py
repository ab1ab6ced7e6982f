"""The leaderboard's table, and the text below it."""

from collections.abc import Sequence

from ...api.leaderboard import Leaderboard
from ...core.evaluation.method_names import get_method_title
from ...output.flags import render_with_flags
from ...output.leaderboard import build_leaderboard_columns, describe_weights, list_measure_columns
from ..styled_text import Span
from .builder import TableBuilder
from .columns import NumberColumn
from .content import TableContent, TextColumn
from .interval_column import MEAN_MARKER, Interval, IntervalColumn

LEADERBOARD_TITLE = "Which method to trust"

_MIN_TITLE_WIDTH = len("Blend without rules")
_MIN_INTERVAL_WIDTH = 30
_INTERVAL_SYMBOL = f"├{MEAN_MARKER}┤"
# The columns that are kept longest come first. Beside the intervals, the width goes to what they do not show.
_PRIORITY_WITH_INTERVALS = ("coverage", "k", "ndcg_margin", "recall", "precision", "novelty", "map", "mrr", "rmse")
_PRIORITY_WITHOUT_INTERVALS = ("precision", "recall", "map", "mrr", "coverage", "novelty", "rmse", "mae")


def get_marker_colour(marker: str) -> str:
    """Return the colour of an interval whose row is marked "best", "ties" or not at all."""
    return "success" if marker else "secondary"


def build_leaderboard_table(leaderboard: Leaderboard, is_complete: bool, with_intervals: bool) -> TableContent:
    """Return one row per method, at its best k. The "best" and "ties" markers appear only once `is_complete`."""
    priority = _PRIORITY_WITH_INTERVALS if with_intervals else _PRIORITY_WITHOUT_INTERVALS

    def get_drop_order(key: str) -> int:
        return 1 + (priority.index(key) if key in priority else len(priority))

    def get_title_colour(row: int) -> str:
        if rows[row].metric in leaderboard.list_names:
            return "accent"
        return "strong" if markers[row] else "plain"

    rows = leaderboard.best()
    definitions = build_leaderboard_columns(rows)
    markers = [definitions["behind"].get_value(row) if is_complete else "" for row in rows]
    table = TableBuilder(rows, definitions)
    table.add_exports("metric")
    title_column = table.add_text("title", colour=get_title_colour, min_width=_MIN_TITLE_WIDTH)
    title_column.padded_width = 0  # keeps each name next to its score
    if with_intervals:
        table.columns.append(TextColumn("", markers.__getitem__, colour="success"))
    if "k" in definitions:
        table.add_exports("k")
    ranking_measure, margin, *other_measures = list_measure_columns(rows)
    table.add_number(ranking_measure.key)
    subtitle = f"{ranking_measure.heading}: higher is better"
    if with_intervals:
        intervals = [
            Interval(ranking_measure.get_value(row), margin.get_value(row), get_marker_colour(marker))
            for row, marker in zip(rows, markers, strict=True)
        ]
        table.columns.append(IntervalColumn(intervals, _MIN_INTERVAL_WIDTH))
        subtitle = f"{_INTERVAL_SYMBOL} {ranking_measure.heading} and its 95% interval: higher is better"
    for measure in (margin, *other_measures):
        table.add_number(measure.key, drop_order=get_drop_order(measure.key))
    if "k" in definitions:  # displayed last, so that each name stays next to its score
        voter_counts = [definitions["k"].get_value(row) for row in rows]
        heading = definitions["k"].heading
        table.columns.append(NumberColumn(heading, voter_counts, drop_order=get_drop_order("k"), prefer_integers=True))
    table.add_exports("behind")
    return table.build(LEADERBOARD_TITLE, subtitle, notes=())


def build_verdict_paragraphs(leaderboard: Leaderboard, summary: Span) -> list[Span]:
    """Return `summary`, followed by the fitted weights and the notices."""
    paragraphs = [summary]
    for name, weights in leaderboard.weights.items():
        paragraphs.append((describe_weights(get_method_title(name), weights), "plain"))
    return paragraphs + [(render_with_flags(notice), "muted") for notice in leaderboard.notices]


def build_legend(leaderboard: Leaderboard) -> Sequence[tuple[str, str]]:
    """Return each column's heading and meaning, followed by those of the markers."""
    columns = build_leaderboard_columns(leaderboard.best())
    measures = list_measure_columns(leaderboard.best())
    legend = {column.heading: column.description for column in (*measures, *columns.values()) if column.description}
    legend["ties"] = "its gap to the best could be chance"
    legend[_INTERVAL_SYMBOL] = (
        "the mean and its 95% interval. Two can overlap without a tie, since ties are tested user by user"
    )
    return list(legend.items())
