"""Two degenerate inputs on which time or memory could grow superlinearly: identical users, and very many items."""

from collections.abc import Iterator

lazy import numpy as np
lazy from scipy.sparse import csr_array

lazy from tui_recommender import Recommender

from .report import GIGABYTE, ResultRow
from .runner import measure_self_timed, time_call


def benchmark_extreme_shapes() -> Iterator[ResultRow]:
    measure_self_timed(time_identical_users, 20_000, "cosine")  # compiles the kernels
    for metric in ("manhattan", "cosine", "pca"):
        run = measure_self_timed(time_identical_users, 50_000, metric)
        yield ResultRow(f"graph by {metric}, 50,000 identical users", run, max_bytes=GIGABYTE // 2)
    yield ResultRow("neighbours by pca, 1,000 users with 1.8M items", measure_self_timed(time_wide_pca), max_seconds=10)


def time_identical_users(user_count: int, metric: str):
    recommender = Recommender(csr_array(np.tile([5.0, 3.0, 4.0], (user_count, 1))), kind="ratings")
    return time_call(lambda: len(recommender.graph(metric)))


def time_wide_pca():
    rng = np.random.default_rng(0)
    items = np.concatenate([np.arange(1_800_000), rng.integers(0, 1_800_000, 200_000)])
    users = rng.integers(0, 1000, len(items))
    recommender = Recommender(csr_array((rng.integers(1, 6, len(items)).astype(float), (users, items))), kind="counts")
    return time_call(lambda: len(recommender.neighbours(0, "pca")))
