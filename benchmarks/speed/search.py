"""A query on 1M posts, by meaning and by words. The posts' vectors are generated; the query uses the real model."""

from collections.abc import Iterator, Sequence
from unittest.mock import patch

lazy import numpy as np

lazy from tui_recommender import Recommender

from .datasets import QUERY_COUNT, get_source_path
from .report import GIGABYTE, ResultRow
from .runner import measure_self_timed, run_in_subprocess, time_queries

_WORDS_PER_QUERY = 3
_SIMULATED_CORE_COUNT = 256  # enlarges the parts in which the generated vectors are written


def benchmark_search() -> Iterator[ResultRow]:
    path = get_source_path("posts-1m")
    run_in_subprocess(cache_generated_vectors, path)
    run = measure_self_timed(time_searches, path, "semantic")
    yield ResultRow("a search by meaning, 1M posts", run, max_seconds=0.05, max_bytes=GIGABYTE)
    yield ResultRow("a search by words, 1M posts", measure_self_timed(time_searches, path, None))


def cache_generated_vectors(path: str) -> int:
    """Fill the disk cache with random vectors under the real model's identity, and return their count."""
    context = Recommender(path).fit_context
    encoder, random = context.text_encoder, np.random.default_rng(0)
    dimension = encoder.dimension

    def generate_vectors(_, texts: Sequence[str]):
        return random.random((len(texts), dimension), np.float32) - 0.5

    with (
        patch.object(type(encoder), "encode", generate_vectors),
        patch("tui_recommender.core.embedding.get_core_count", return_value=_SIMULATED_CORE_COUNT),
    ):
        return len(context.post_vectors.texts)


def time_searches(path: str, metric: str | None):
    recommender = Recommender(path)
    texts = recommender.data.dataset.posts.texts
    queries = [" ".join(texts[row].split()[:_WORDS_PER_QUERY]) for row in range(QUERY_COUNT)]
    return time_queries(lambda query: len(recommender.search_posts(query, metric=metric)), queries)
