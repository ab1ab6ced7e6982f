"""The `info` command, the neighbour search and the leaderboard on the user's files and on small generated ones."""

from collections.abc import Iterator
from pathlib import Path

from .datasets import get_matrix_path, get_source_path
from .leaderboard import benchmark_leaderboard_on_files
from .neighbours import time_neighbours, time_scipy_cosine
from .reading import measure_product
from .report import ResultRow, is_close
from .runner import measure_self_timed


def benchmark_files(paths: list[str]) -> Iterator[ResultRow]:
    sources = {
        "100,000 generated ratings": get_source_path("100k"),
        "25,000 generated users of posts": get_source_path("posts-25k"),
        **{"/".join(Path(path).parts[-2:]): path for path in paths},
    }
    for name, path in sources.items():
        yield ResultRow(f"{name}: info, whole process", measure_product("info", path))
        run = measure_self_timed(time_neighbours, path, "cosine")
        peer = measure_self_timed(time_scipy_cosine, get_matrix_path(path))
        # The product omits users with no shared item, whose cosine is 0.
        padded = [[*cosines, *[0] * (len(peer.result[0]) - len(cosines))] for cosines in run.result]
        yield ResultRow(f"{name}: neighbours, cosine", run, "SciPy product", peer, is_close(padded, peer.result))
    yield from benchmark_leaderboard_on_files(paths)
