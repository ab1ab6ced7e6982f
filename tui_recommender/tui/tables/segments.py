"""The table of segments: the best method in each, beside the method at the leaderboard's cursor."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from ...api.leaderboard import Leaderboard
from ...api.records import Quality
from ...core.evaluation.method_names import get_method_title
from ...core.messages import format_count
from ...output.leaderboard import list_measure_columns
from .columns import NumberColumn
from .content import ExportColumn, TableContent, TextColumn
from .interval_column import MEAN_MARKER, REFERENCE_MARKER, Interval, IntervalColumn
from .leaderboard import get_marker_colour

SEGMENTS_TITLE = "Segments"

_MIN_INTERVAL_WIDTH = 22
_TITLE_WIDTH = 13


@dataclass(frozen=True, eq=False)
class Segment:
    name: str
    rows: Mapping[str, Quality]  # by method, best first

    @property
    def leader(self) -> Quality:
        return next(iter(self.rows.values()))

    @property
    def has_hits(self) -> bool:
        return self.leader.ndcg > 0

    @property
    def tie_count(self) -> int:
        return sum(not row.behind for row in self.rows.values()) - 1

    def get_marker(self, method: str) -> str:
        if not self.has_hits or self.rows[method].behind:
            return ""
        return "best" if self.rows[method] is self.leader else "ties"


@dataclass(frozen=True, eq=False)
class Segmentation:
    """Computed once per leaderboard and `by`, so that a cursor move only selects among its rows."""

    by: str
    segments: list[Segment]
    axis_intervals: list[Interval]  # of all methods, so that the axis stays fixed while the cursor moves

    @classmethod
    def from_leaderboard(cls, leaderboard: Leaderboard, by: str) -> Segmentation:
        segmented = leaderboard.segment_by(by)
        segments = [
            Segment(name, {row.metric: row for row in segmented.best(name) if isinstance(row, Quality)})
            for name in segmented.segments
        ]
        intervals = [Interval(row.ndcg, row.ndcg_margin, "") for segment in segments for row in segment.rows.values()]
        return cls(by, segments, intervals)

    @staticmethod
    def _has_method_that_is_never_behind(segments: list[Segment]) -> bool:
        contenders = [{method for method, row in segment.rows.items() if not row.behind} for segment in segments]
        return bool(set.intersection(*contenders))

    def describe_winners(self) -> str:
        segments = [segment for segment in self.segments if segment.has_hits]
        if not segments:
            return "No method finds anything that was held out."
        (method, win_count), *others = Counter(segment.leader.metric for segment in segments).most_common()
        if others and others[0][1] == win_count:
            if self._has_method_that_is_never_behind(segments):
                return "The best method differs between the segments, but that could be chance."
            return "The best method differs between the segments."
        clear_count = sum(segment.leader.metric == method and not segment.tie_count for segment in segments)
        summary = (
            f"{get_method_title(method)} is best in {win_count:,} of {format_count(len(self.segments), 'segment')}"
        )
        if not clear_count:
            return f"{summary}, but that could be chance."
        return f"{summary}, by more than chance{'' if clear_count == win_count else f' in {clear_count:,}'}."


def build_segment_table(segmentation: Segmentation, method: str) -> TableContent:
    """Return one row per segment, with the interval of `method` and the mean of the segment's best method."""
    segments = segmentation.segments
    leaders = [segment.leader for segment in segments]
    rows = [segment.rows[method] for segment in segments]
    markers = [segment.get_marker(method) for segment in segments]
    leader_titles = [get_method_title(segment.leader.metric) if segment.has_hits else "none" for segment in segments]
    intervals = [
        Interval(row.ndcg, row.ndcg_margin, get_marker_colour(marker), leader.ndcg)
        for row, marker, leader in zip(rows, markers, leaders, strict=True)
    ]
    title = get_method_title(method)
    measure = list_measure_columns(rows)[0]
    name_column = TextColumn(segmentation.by.capitalize(), lambda row: segments[row].name, "segment")
    best_column = TextColumn("Best", leader_titles.__getitem__, colour="strong", min_width=_TITLE_WIDTH)
    score_column = TextColumn(
        title,
        lambda row: f"{rows[row].ndcg:.{measure.decimals}f} {markers[row]}",
        colour=lambda row: intervals[row].colour,
        sort_key=lambda row: -rows[row].ndcg,
    )
    name_column.padded_width = best_column.padded_width = score_column.padded_width = 0
    columns = [
        name_column,
        NumberColumn("Users", [leader.users for leader in leaders], "users", prefer_integers=True),
        best_column,
        ExportColumn("best_metric", lambda row: leaders[row].metric),
        NumberColumn(measure.heading, [row.ndcg for row in leaders], "best_ndcg", 2, decimal_places=measure.decimals),
        score_column,
        ExportColumn("metric", lambda row: method),
        ExportColumn("ndcg", lambda row: rows[row].ndcg),
        ExportColumn("ndcg_margin", lambda row: rows[row].ndcg_margin),
        IntervalColumn(intervals, _MIN_INTERVAL_WIDTH, 1, segmentation.axis_intervals),
    ]
    table = TableContent(
        f"{SEGMENTS_TITLE} by {segmentation.by}",
        len(segments),
        columns,
        subtitle=f"{MEAN_MARKER} {title}  {REFERENCE_MARKER} the segment's best",
        intro=segmentation.describe_winners(),
    )
    # A constant width keeps the axis in place while the cursor moves between methods.
    score_column.min_width = score_column.full_width = _TITLE_WIDTH
    return table
