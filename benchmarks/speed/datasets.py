"""Input files for the speed benchmarks. A peer that takes a matrix gets the one that the product loaded."""

import os
import random
from functools import cache
from pathlib import Path

lazy from scipy.sparse import save_npz

lazy from tui_recommender import Recommender

from .runner import run_in_subprocess
lazy from ..inputs import get_posts_path, get_ratings_path

QUERY_COUNT = 41


@cache
def get_source_path(size: str) -> str:
    """Return the path of a generated CSV. `size` is a name such as `3m` for ratings, or `posts-1m`."""
    return run_in_subprocess(_generate_source, size)


@cache
def get_matrix_path(source_path: str) -> str:
    return run_in_subprocess(_save_matrix, source_path, get_temporary_path(f"matrix {abs(hash(source_path))}.npz"))


def get_temporary_path(name: str) -> str:
    return str(Path(os.environ["XDG_CACHE_HOME"], name))


def sample_user_indices(user_count: int, sample_size: int = QUERY_COUNT) -> list[int]:
    return random.Random(0).sample(range(user_count), min(sample_size, user_count))


def sample_user_ids(recommender: Recommender, sample_size: int = QUERY_COUNT) -> list[str]:
    ids = recommender.dataset.users.ids
    return [ids[index] for index in sample_user_indices(len(ids), sample_size)]


def _generate_source(size: str) -> str:
    return str(get_posts_path(size.removeprefix("posts-")) if size.startswith("posts-") else get_ratings_path(size))


def _save_matrix(source_path: str, output_path: str) -> str:
    context = Recommender(source_path).fit_context
    save_npz(output_path, context.get_weighting(2).apply(context.dataset.matrix), compressed=False)
    return output_path
