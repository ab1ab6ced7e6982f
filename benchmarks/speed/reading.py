"""The time from a file to the first result, measured from process start to exit."""

import random
import shutil
from collections.abc import Iterator
from pathlib import Path

lazy import numpy as np
lazy import pandas as pd
lazy from scipy.sparse import csr_array
lazy from sklearn.feature_extraction.text import CountVectorizer
lazy from visidata import vd

from .datasets import get_source_path, get_temporary_path
from .neighbours import K
from .report import ResultRow, is_close
from .runner import PRODUCT_COMMAND, Measurement, measure_command, measure_interleaved, measure_process

QUERY_USER = 1000


def measure_product(*arguments: str, keep_cache: bool = False) -> Measurement:
    """Run with default settings. Unless `keep_cache`, the cache starts empty, and the time includes writing it."""
    cache_directory = get_temporary_path("reading")
    if not keep_cache:
        shutil.rmtree(cache_directory, ignore_errors=True)
    return measure_command([*PRODUCT_COMMAND, *arguments, "--format", "json"], XDG_CACHE_HOME=cache_directory)


def benchmark_first_result() -> Iterator[ResultRow]:
    path = get_source_path("32m")
    arguments = ("neighbours", path, "--user", str(QUERY_USER), "--metric", "cosine")
    uncached, cold, warm, pandas_c, pandas_arrow = measure_interleaved(
        3,
        lambda: measure_product(*arguments, "--no-cache"),
        lambda: measure_product(*arguments),
        lambda: measure_product(*arguments, keep_cache=True),
        lambda: measure_process(find_neighbours_with_pandas, path, "c"),
        lambda: measure_process(find_neighbours_with_pandas, path, "pyarrow"),
    )

    def build_row(task: str, run: Measurement, peer_name: str, peer: Measurement, **targets: float) -> ResultRow:
        results_agree = is_close([record["value"] for record in run.result], peer.result)
        return ResultRow(task, run, peer_name, peer, results_agree, **targets)

    task = "a 32M-row CSV to the first answer"
    yield build_row(task, cold, "pandas and SciPy", pandas_c, min_speedup=2, max_memory_ratio=1)
    yield build_row(task, cold, "pandas (pyarrow engine) and SciPy", pandas_arrow, min_speedup=2, max_memory_ratio=1)
    yield build_row(f"{task}, --no-cache", uncached, "pandas and SciPy", pandas_c)
    yield build_row("the same file again", warm, "pandas and SciPy", pandas_c, min_speedup=6)


def benchmark_open() -> Iterator[ResultRow]:
    path = get_source_path("5m")
    run, peer = measure_product("info", path), measure_process(count_rows_with_visidata, path)
    results_agree = run.result["values"] == peer.result
    yield ResultRow("opening a 5M-row CSV", run, "VisiData", peer, results_agree, min_speedup=5, max_memory_ratio=1 / 3)


def benchmark_wide_table() -> Iterator[ResultRow]:
    """Time opening a generated CSV of 18 rows and 100,000 columns (4 MB)."""
    rng = random.Random(0)
    items = [f"i{index}" for index in range(99_999)]
    lines = [",".join(["user", *items])]
    for user in range(18):
        lines.append(",".join([f"u{user}", *rng.choices(["1", "2", "3", "4", "5", ""], k=len(items))]))
    path = get_temporary_path("wide.csv")
    Path(path).write_text("\n".join(lines) + "\n")
    run = measure_product("info", path)
    results_agree = run.result["items"] == len(items)
    yield ResultRow("opening a sheet of 100,000 columns", run, results_agree=results_agree, max_seconds=5)


def benchmark_word_counting() -> Iterator[ResultRow]:
    """Time tokenising posts. The stop words differ from the peer's, so an untimed run without any checks the counts."""
    path = get_source_path("posts-1m")
    run, peer = measure_product("info", path), measure_process(count_words_with_scikit_learn, path)
    unfiltered = measure_product("info", path, "--stop-words", "none", "--vocabulary", "1000000").result
    results_agree = [unfiltered[key] for key in ("users", "items", "values")] == peer.result
    yield ResultRow("reading and counting 1.1M posts", run, "CountVectorizer", peer, results_agree, min_speedup=2)


def find_neighbours_with_pandas(path: str, engine: str):
    """Return the K largest cosines. As an optimised script would, read three 32-bit columns and index by the ids."""
    dtypes = {"userId": "int32", "movieId": "int32", "rating": "float32"}
    frame = pd.read_csv(path, usecols=list(dtypes), dtype=dtypes, engine=engine)
    matrix = csr_array((frame["rating"].to_numpy(), (frame["userId"].to_numpy(), frame["movieId"].to_numpy())))
    del frame
    norms = np.sqrt(matrix.power(2).sum(axis=1))
    cosines = matrix @ matrix[[QUERY_USER]].toarray()[0] / (np.maximum(norms, 1e-9) * norms[QUERY_USER])
    return np.sort(cosines)[::-1][1 : K + 1]


def count_rows_with_visidata(path: str) -> int:
    sheet = vd.openSource(path)
    sheet.reload()
    vd.sync()
    return len(sheet.rows)


def count_words_with_scikit_learn(path: str) -> list[int]:
    """Return the row, column and non-zero counts of the users × words matrix."""
    frame = pd.read_csv(path)
    authors, _ = pd.factorize(frame["user"])
    authorship = csr_array((np.ones(len(authors), int), (authors, np.arange(len(authors)))))
    word_counts = authorship @ CountVectorizer().fit_transform(frame["text"])
    return [*map(int, word_counts.shape), int(word_counts.nnz)]
