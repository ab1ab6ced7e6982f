"""The column and the legend that show how diversity has changed a list of items."""

from collections.abc import Sequence

from ...core.settings import DEFAULT_RECOMMENDATION_COUNT
from .content import ExportColumn, TableContent, TextColumn
from .rank_changes import format_rank_change


def add_move_column(content: TableContent, items: Sequence[str], baseline_items: Sequence[str]) -> None:
    """Add each row's move from its rank in `baseline_items`. `items` has the id of each row of `content`."""
    ranks_by_item = {item: rank for rank, item in enumerate(baseline_items, 1)}
    baseline_ranks = [ranks_by_item.get(item) for item in items]
    moves = [format_rank_change(rank, baseline_rank) for rank, baseline_rank in enumerate(baseline_ranks, 1)]
    move_column = TextColumn(
        "Move",
        lambda row: moves[row][0],
        colour=lambda row: moves[row][1],
        sort_key=lambda row: row + 1 - (baseline_ranks[row] or len(baseline_items) + 1),
    )
    move_column.measure_widths(content.row_count)
    content.columns = [
        *content.columns,
        move_column,
        ExportColumn("rank_without_diversity", baseline_ranks.__getitem__),
    ]

    top_count = min(DEFAULT_RECOMMENDATION_COUNT, len(items))
    new_count = len(set(items[:top_count]) - set(baseline_items[:top_count]))
    content.subtitle = f"▲▼ by diversity · {new_count} new in top {top_count}"
