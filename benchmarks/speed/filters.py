"""One user's list under a large `include`, `exclude` or `exclude_pairs`, beside the same query without it."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

lazy import numpy as np
lazy import polars as pl

lazy from tui_recommender import Recommender

from .datasets import get_source_path, sample_user_ids
from .report import ResultRow
from .runner import measure_self_timed, time_queries

_PAIR_COUNT = 2_000_000


def benchmark_filters() -> Iterator[ResultRow]:
    path = get_source_path("3m")
    baseline = measure_self_timed(time_filtered_queries, path, "", "")
    cases = {
        "half of the items in `include`, as a list": ("include", "list"),
        "half of the items in `exclude`, as a frame": ("exclude", "frame"),
        "half of the items in `exclude`, as a file": ("exclude", "file"),
        f"{_PAIR_COUNT:,} rows in `exclude_pairs`, as a file": ("exclude_pairs", "file"),
    }
    for task, arguments in cases.items():
        run = measure_self_timed(time_filtered_queries, path, *arguments)
        yield ResultRow(f"a user's top ten with {task}, 3M ratings", run, "no filter", baseline, min_speedup=0.5)


def time_filtered_queries(path: str, option: str, form: str):
    recommender = Recommender(path)
    users, items = (pl.Series(list(index.ids)) for index in (recommender.dataset.users, recommender.dataset.items))
    frame = pl.DataFrame({"item": items.gather_every(2)})
    if option == "exclude_pairs":
        random = np.random.default_rng(0)
        columns = {"user": users, "item": items}
        frame = pl.DataFrame({name: ids[random.integers(len(ids), size=_PAIR_COUNT)] for name, ids in columns.items()})
    with tempfile.TemporaryDirectory() as directory:
        file = Path(directory, "list.csv")
        frame.write_csv(file)
        options = {option: {"list": frame["item"].to_list(), "frame": frame, "file": file}[form]} if option else {}
        return time_queries(
            lambda user: len(recommender.recommend(user, predict=False, **options)), sample_user_ids(recommender)
        )
