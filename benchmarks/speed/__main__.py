"""Time the product and its peers, check that their results agree, and print the ratios and peak memory."""

import argparse
import os
import platform
import sys
import tempfile

from . import (
    blend,
    browser,
    components,
    filters,
    graph,
    groups,
    growth,
    keys,
    leaderboard,
    neighbours,
    reading,
    real,
    search,
    shapes,
)
from .report import TABLE_HEADER

BENCHMARKS = {
    "neighbours": neighbours.benchmark_neighbours,
    "pca-neighbours": components.benchmark_search,
    "pca-fit": components.benchmark_fit,
    "first-answer": reading.benchmark_first_result,
    "open": reading.benchmark_open,
    "wide": reading.benchmark_wide_table,
    "words": reading.benchmark_word_counting,
    "blend": blend.benchmark_blend,
    "filters": filters.benchmark_filters,
    "search": search.benchmark_search,
    "graph": graph.benchmark_graph,
    "similar": graph.benchmark_similar_items,
    "recommend-all": graph.benchmark_against_bm25,
    "recommend-all-als": graph.benchmark_against_als,
    "shapes": shapes.benchmark_extreme_shapes,
    "leaderboard": leaderboard.benchmark_leaderboard,
    "groups": groups.benchmark_groups,
    "start": browser.benchmark_startup,
    "keys": keys.benchmark_keys_on_ratings,
    "keys-posts": keys.benchmark_keys_on_posts,
    "growth": growth.benchmark_scaling,
}


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.speed", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(BENCHMARKS)} (default: all), or real")
    parser.add_argument(
        "--real", nargs="+", default=[], metavar="PATH", help="files or directories to time under `real`"
    )
    arguments = parser.parse_args()
    benchmarks = BENCHMARKS | {"real": lambda: real.benchmark_files(arguments.real)}
    if unknown_names := set(arguments.names) - set(benchmarks):
        parser.error(f"unknown benchmark: {', '.join(unknown_names)}")

    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    print(TABLE_HEADER, flush=True)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # exclude bytecode compilation from the timings
    all_agree = True
    with tempfile.TemporaryDirectory() as cache_directory:
        os.environ["XDG_CACHE_HOME"] = cache_directory  # isolates the run from the user's cache
        os.environ["XDG_STATE_HOME"] = cache_directory
        for name in arguments.names or benchmarks:
            for row in benchmarks[name]():
                print(row, flush=True)
                all_agree &= row.results_agree is not False
    return 0 if all_agree else 1


if __name__ == "__main__":
    sys.exit(main())
