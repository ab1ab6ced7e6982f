"""The blend's latency: the first recommendation with a cold cache and a warm one, and then per user."""

import tempfile
from collections.abc import Iterator

lazy from tui_recommender import Recommender

from .datasets import get_source_path, sample_user_ids
from .report import ResultRow
from .runner import PRODUCT_COMMAND, Measurement, measure_command, measure_interleaved, measure_self_timed, time_queries


def benchmark_blend() -> Iterator[ResultRow]:
    small_path = get_source_path("100k")
    [run] = measure_interleaved(3, lambda: _measure_recommend(small_path, "--no-cache"))
    yield ResultRow("the first recommendation, 100,000 ratings", run, max_seconds=3)

    large_path = get_source_path("32m")
    with tempfile.TemporaryDirectory() as kernel_directory, tempfile.TemporaryDirectory() as cache_directory:
        run = _measure_recommend(large_path, XDG_CACHE_HOME=cache_directory, NUMBA_CACHE_DIR=kernel_directory)
    yield ResultRow("the first recommendation after installing, which compiles, 32M ratings", run, max_seconds=15)
    _measure_recommend(get_source_path("3m"), "--no-cache")  # compiles the kernels, if no earlier run has
    with tempfile.TemporaryDirectory() as cache_directory:
        run = _measure_recommend(large_path, XDG_CACHE_HOME=cache_directory)
        yield ResultRow("the first recommendation, 32M ratings", run, max_seconds=15)
        [run] = measure_interleaved(3, lambda: _measure_recommend(large_path, XDG_CACHE_HOME=cache_directory))
    yield ResultRow("a recommendation from the cache, 32M ratings", run, max_seconds=1)
    run = measure_self_timed(time_recommendations, large_path, False)
    yield ResultRow("a user's top ten with reasons, 32M ratings", run, max_seconds=0.005)
    run = measure_self_timed(time_recommendations, large_path, True)
    yield ResultRow("the same with predicted ratings", run, max_seconds=0.025)


def _measure_recommend(path: str, *options: str, **environment: str) -> Measurement:
    command = [*PRODUCT_COMMAND, "recommend", path, "--user", "1", "--format", "json", *options]
    return measure_command(command, **environment)


def time_recommendations(path: str, predict: bool = True):
    recommender = Recommender(path)
    return time_queries(lambda user: len(recommender.recommend(user, predict=predict)), sample_user_ids(recommender))
