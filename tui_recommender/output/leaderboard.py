"""The leaderboard's columns, and the sentences that accompany it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..core.evaluation.method_names import get_method_title
from .tables import Column, Columns, index_columns

_MARGIN_LABELS = ("Margin", "half of a 95% interval")
_MEASURES = {
    key: Column(key, heading, "float", decimals=3, description=description)
    for key, (heading, description) in {
        "ndcg": ("nDCG@{at}", "how high in the {top} the held-out items stand, from 0 to 1"),
        "ndcg_margin": _MARGIN_LABELS,
        "precision": ("Precision", "the share of the {top} that the user went on to take"),
        "recall": ("Recall", "the share of what the user went on to take that is in the {top}"),
        "map": ("MAP", "the precision at each hit, summed and divided by the number of held-out items"),
        "mrr": ("MRR", "1 divided by the rank of the first hit"),
        "coverage": ("Coverage", "the share of all items that are in somebody's {top}"),
        "novelty": ("Novelty", "how rare the listed items are, in bits: 1 more means half as many users"),
        "rmse": ("RMSE", "the typical error of a predicted rating"),
        "mae": ("MAE", "the mean error of a predicted rating"),
        "self_match": ("Same author", "how often half of a user's posts are nearest to that same user's other half"),
        "self_match_margin": _MARGIN_LABELS,
    }.items()
}


def list_measure_columns(rows: Sequence[Any]) -> list[Column]:
    """Return the measures that any of `rows` has. The first ranks the rows, and the second is its margin of error."""
    cutoff = getattr(rows[0], "at", None)
    values = {"at": cutoff, "top": "top ten" if cutoff == 10 else f"top {cutoff}"}
    return [
        replace(column, heading=column.heading.format_map(values), description=column.description.format_map(values))
        for key, column in _MEASURES.items()
        if any(getattr(row, key, None) is not None for row in rows)
    ]


def build_leaderboard_columns(rows: Sequence[Any]) -> Columns:
    """Return the columns of `rows`, which are sorted best first. `metric` and `title` both identify the recommender."""

    def get_marker(row: Any) -> str:
        if row is rows[0]:
            return "best"
        return "" if row.behind else "ties"

    columns = index_columns(
        Column("metric", "Method"),
        Column("title", "Method", getter=lambda row: get_method_title(row.metric)),
        Column("k", "Voters", "count", description="k, how many neighbours vote; each method stands at its best"),
        Column("behind", "", getter=get_marker),
        *list_measure_columns(rows),
    )
    if not any(getattr(row, "k", None) for row in rows):
        del columns["k"]
    return columns


def describe_ranking_measure(rows: Sequence[Any]) -> str:
    measure, margin, *_ = list_measure_columns(rows)
    return f"{measure.heading} is {measure.description}; {margin.heading} is {margin.description}."


def describe_weights(title: str, weights: Mapping[str, float]) -> str:
    by_magnitude = sorted(weights.items(), key=lambda entry: -abs(entry[1]))
    listing = ", ".join(f"{name} {weight:.2f}" for name, weight in by_magnitude)
    return f"{title}'s weights, fitted on this data: {listing}."
