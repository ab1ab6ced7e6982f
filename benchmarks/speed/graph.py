"""Batch jobs over all users or items, on all cores, timed as processes from an uncached CSV to an output CSV."""

import shutil
from collections.abc import Callable, Iterator
from functools import partial

lazy import polars as pl

from . import batch_peers
from .datasets import get_source_path, get_temporary_path, sample_user_indices
from .report import GIGABYTE, ResultRow, is_close
from .runner import (
    PRODUCT_COMMAND,
    Measurement,
    measure_command,
    measure_interleaved,
    measure_process,
    run_in_subprocess,
)

_PRODUCT_OUTPUT = "product.csv"
_PEER_OUTPUT = "peer.csv"


def benchmark_graph() -> Iterator[ResultRow]:
    path = get_source_path("3m")
    measure_cosine = partial(_measure_product, "graph", path, "--metric", "cosine")
    measure_manhattan = partial(_measure_product, "graph", path)
    measure_similaripy = partial(_measure_peer, batch_peers.run_similaripy_cosine, path, "user")
    measure_cosine()  # compiles the kernels, which happens once after installation
    cosine, manhattan, peer = measure_interleaved(3, measure_cosine, measure_manhattan, measure_similaripy)
    measure_cosine()  # rewrites the output file for the comparison
    yield ResultRow("graph by cosine, 3M ratings", cosine, "similaripy", peer, _compare_outputs("user"), min_speedup=3)
    yield ResultRow("graph by manhattan, 3M ratings", manhattan, "ours by cosine", cosine, min_speedup=0.5)


def benchmark_similar_items() -> Iterator[ResultRow]:
    _measure_product("similar", get_source_path("3m"), "--all")  # compiles the kernels
    path = get_source_path("32m")
    default = _measure_product("similar", path, "--all")
    cosine = _measure_product("similar", path, "--all", "--metric", "cosine", "--min-overlap", "1")
    peers = {
        "similaripy's cosine": batch_peers.run_similaripy_cosine,
        "implicit's cosine": batch_peers.run_implicit_cosine,
    }
    for peer_name, peer_job in peers.items():
        peer = _measure_peer(peer_job, path, "item")
        yield ResultRow("all similar items, 32M ratings", default, peer_name, peer, min_speedup=2)
        yield ResultRow("the same by cosine", cosine, peer_name, peer, _compare_outputs("item"), min_speedup=2)


def benchmark_against_bm25() -> Iterator[ResultRow]:
    yield _benchmark_recommend_all("implicit's BM25", batch_peers.run_implicit_bm25)


def benchmark_against_als() -> Iterator[ResultRow]:
    yield _benchmark_recommend_all("implicit's ALS", batch_peers.run_implicit_als)


def _benchmark_recommend_all(peer_name: str, peer_job: Callable) -> ResultRow:
    _measure_product("recommend", get_source_path("3m"), "--all")  # compiles the kernels
    path = get_source_path("32m")
    run = _measure_product("recommend", path, "--all")
    peer = _measure_peer(peer_job, path)
    task = "everybody's top ten by the blend, fitting included, 32M ratings"
    return ResultRow(task, run, peer_name, peer, min_speedup=2, max_bytes=2 * GIGABYTE)


def _measure_product(*arguments: str) -> Measurement:
    """Run with default settings and an empty cache, so that the time includes writing the cache."""
    cache_directory = get_temporary_path("batch")
    shutil.rmtree(cache_directory, ignore_errors=True)
    command = [*PRODUCT_COMMAND, *arguments, "--output", get_temporary_path(_PRODUCT_OUTPUT), "--force"]
    return measure_command(command, XDG_CACHE_HOME=cache_directory)


def _measure_peer(job: Callable, source_path: str, *arguments: str) -> Measurement:
    return measure_process(job, source_path, get_temporary_path(_PEER_OUTPUT), *arguments)


def _compare_outputs(axis: str) -> bool:
    """Return whether the product's and the peer's latest output files agree on a sample of their lists."""
    paths = map(get_temporary_path, (_PRODUCT_OUTPUT, _PEER_OUTPUT))
    actual, expected = (run_in_subprocess(sample_similarities, path, axis) for path in paths)
    return is_close(actual, expected, 1e-4)


def sample_similarities(path: str, axis: str) -> list[list[float]]:
    lists = pl.read_csv(path).group_by(axis).agg(pl.col("value").sort()).sort(axis)
    return lists["value"].gather(sample_user_indices(len(lists), 500)).to_list()
