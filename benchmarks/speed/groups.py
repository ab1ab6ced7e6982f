"""Clustering a million users with PCA already fitted, and writing the HTML report on them."""

from collections.abc import Iterator
from pathlib import Path

lazy from tui_recommender import Recommender

from .datasets import get_source_path, get_temporary_path
from .report import ResultRow
from .runner import measure_self_timed, time_call

MAX_GROUPING_SECONDS = 2.0
MAX_REPORT_BYTES = 2_000_000


def benchmark_groups() -> Iterator[ResultRow]:
    path = get_source_path("posts-1m")
    run = measure_self_timed(time_grouping, path)
    yield ResultRow(
        f"finding and naming {run.result} groups, 1M users, given PCA", run, max_seconds=MAX_GROUPING_SECONDS
    )
    run = measure_self_timed(time_report, path, get_temporary_path("report.html"))
    status = "met" if run.result < MAX_REPORT_BYTES else "MISSED"
    yield ResultRow(f"a report on 1M users, of {run.result / 1000:.0f} kB (under 2 MB: {status})", run)


def time_grouping(path: str):
    recommender = Recommender(path)
    _ = recommender.fit_context.components  # fits PCA outside the timed call
    seconds, groups = time_call(recommender.groups)
    return seconds, len(groups)


def time_report(source_path: str, output_path: str):
    recommender = Recommender(source_path)
    seconds, _ = time_call(recommender.report, output_path, recommender.dataset.users.ids[0])
    return seconds, Path(output_path).stat().st_size
