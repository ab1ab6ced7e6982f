"""Check that time scales about linearly with the input size. The peer is the product itself on a smaller file."""

from collections.abc import Iterator

lazy from tui_recommender import Recommender

from .blend import time_recommendations
from .datasets import get_source_path
from .neighbours import time_neighbours
from .reading import measure_product
from .report import ResultRow
from .runner import measure_self_timed, time_call

TOLERANCE_FACTOR = 2  # allows for data that no longer fits in the CPU caches
SIZE_PAIRS = [  # (small size, large size, their ratio, label of the large one, label of the small one)
    ("3m", "32m", 32 / 3, "32M ratings", "3M"),
    ("posts-100k", "posts-1m", 10, "1M users of posts", "100,000"),
]


def benchmark_scaling() -> Iterator[ResultRow]:
    tasks = {
        "reading": lambda path: measure_product("info", path),
        "neighbours": lambda path: measure_self_timed(time_neighbours, path, "manhattan"),
        "recommending": lambda path: measure_self_timed(time_recommendations, path),
        "weighting and fitting PCA": lambda path: measure_self_timed(time_pca_fit, path),
    }
    for small_size, large_size, size_ratio, large_label, small_label in SIZE_PAIRS:
        for name, measure_task in tasks.items():
            small, large = measure_task(get_source_path(small_size)), measure_task(get_source_path(large_size))
            max_seconds = TOLERANCE_FACTOR * size_ratio * small.seconds
            yield ResultRow(f"{name}, {large_label}", large, f"ours on {small_label}", small, max_seconds=max_seconds)


def time_pca_fit(path: str):
    return time_call(Recommender(path, no_cache=True).prepare_metric, "pca")
