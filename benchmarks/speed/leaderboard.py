"""The `evaluate` command, timed as a process with the cache disabled."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from .datasets import get_source_path
from .report import ResultRow
from .runner import PRODUCT_COMMAND, Measurement, measure_command, measure_interleaved


def benchmark_leaderboard() -> Iterator[ResultRow]:
    yield ResultRow("the leaderboard, 3M ratings", _measure_evaluate(get_source_path("3m")))
    yield ResultRow("the leaderboard, 32M ratings", _measure_evaluate(get_source_path("32m")), max_seconds=60)


def benchmark_leaderboard_on_files(paths: Sequence[str]) -> Iterator[ResultRow]:
    for path in paths:
        [run] = measure_interleaved(3, partial(_measure_evaluate, path))
        yield ResultRow(f"the leaderboard, {Path(path).name}", run, max_seconds=10)


def _measure_evaluate(path: str) -> Measurement:
    return measure_command([*PRODUCT_COMMAND, "evaluate", path, "--no-cache", "--format", "json"])
