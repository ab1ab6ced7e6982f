"""Time the scoring of 10 million list rows beside RecTools' `calc_metrics`, on the same seven measures.

    python -m benchmarks.list_scoring --rectools-python PATH [--users 1000000] [--at 10]

Both sides start from the same three pandas frames with raw ids: training rows, test rows and lists. Ours therefore
includes indexing all three. "From files" adds reading them as CSV, with our cache off. Neither includes imports.
"""

import argparse
import sys
import time
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

from tui_recommender import Recommender

from .inputs import CACHE_DIRECTORY, write_atomically
from .measures_check import MEASURES, list_differences, run_rectools
from .speed.runner import run_in_subprocess

ITEM_COUNT = 50_000
TRAIN_ROW_COUNT = 5_000_000
TEST_ITEMS_PER_USER = 3
MIN_SPEEDUP = 2


def generate_inputs(user_count: int, cutoff: int) -> Path:
    """Return a directory of the three files. Ids are sparse integers, and users are in random order."""
    directory = CACHE_DIRECTORY / f"lists-{user_count}-{cutoff}"
    if (directory / "lists.csv").exists():
        return directory
    rng = np.random.default_rng(0)
    user_ids = rng.choice(10 * user_count, user_count, replace=False)
    item_ids = rng.choice(10 * ITEM_COUNT, ITEM_COUNT, replace=False)
    history_length = min(TRAIN_ROW_COUNT // user_count, 100)
    # Increasing offsets give each user distinct items. Those after the history are the candidates for both other files.
    candidate_count = 2 * cutoff + TEST_ITEMS_PER_USER
    steps = rng.integers(
        1, ITEM_COUNT // (history_length + candidate_count), (user_count, history_length + candidate_count)
    )
    items = (steps.cumsum(axis=1) + rng.zipf(1.2, (user_count, 1)) % ITEM_COUNT) % ITEM_COUNT
    history, candidates = np.split(rng.permuted(items, axis=1), [history_length], axis=1)

    def to_frame(columns: np.ndarray) -> pl.DataFrame:
        return pl.DataFrame({"user_id": user_ids.repeat(columns.shape[1]), "item_id": item_ids[columns.ravel()]})

    write_atomically(to_frame(history), directory / "train.csv")
    write_atomically(to_frame(rng.permuted(candidates, axis=1)[:, :TEST_ITEMS_PER_USER]), directory / "test.csv")
    ranks = np.tile(np.arange(1, cutoff + 1), user_count)
    write_atomically(to_frame(candidates[:, :cutoff]).with_columns(rank=ranks), directory / "lists.csv")
    return directory


def measure_scoring(directory: str, cutoff: int, from_files: bool) -> dict:
    paths = [Path(directory, f"{name}.csv") for name in ("train", "test", "lists")]
    train, test, lists = paths if from_files else map(pd.read_csv, paths)
    Recommender("bands").evaluate(lists={"warm-up": {"Dan": ["Phoenix"]}}, lists_only=True)  # resolves lazy imports
    start, cpu_start = time.perf_counter(), time.process_time()
    [row] = Recommender(train, no_cache=True).evaluate(test, lists=lists, lists_only=True, at=cutoff)
    times = {"seconds": time.perf_counter() - start, "cpu_seconds": time.process_time() - cpu_start}
    return {"measures": {name: getattr(row, name) for name in MEASURES}, **times}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--users", type=int, default=1_000_000)
    parser.add_argument("--at", type=int, default=10, help="the length of each list, and the cutoff")
    parser.add_argument("--rectools-python", required=True, metavar="PATH")
    arguments = parser.parse_args()

    directory = generate_inputs(arguments.users, arguments.at)
    theirs = run_rectools(arguments.rectools_python, directory, arguments.at)
    function = import_module("benchmarks.list_scoring").measure_scoring  # a child process cannot import `__main__`
    ours, ours_from_files = (run_in_subprocess(function, str(directory), arguments.at, flag) for flag in (False, True))
    print(f"{arguments.users:,} lists of {arguments.at} items\n\n| | Ours | RecTools | Ratio |\n|---|---|---|---|")
    for label, our_seconds, their_seconds in (
        ("From frames", ours["seconds"], theirs["seconds"]),
        ("From frames, CPU time", ours["cpu_seconds"], theirs["cpu_seconds"]),
        ("From files", ours_from_files["seconds"], theirs["file_seconds"]),
    ):
        print(f"| {label} | {our_seconds:.2f} s | {their_seconds:.2f} s | {their_seconds / our_seconds:.1f}x |")
    differences = {
        name for run in (ours, ours_from_files) for name in list_differences(run["measures"], theirs["measures"])
    }
    print(f"The measures DIFFER in {', '.join(sorted(differences))}." if differences else "The measures agree.")
    return 1 if differences or theirs["seconds"] < MIN_SPEEDUP * ours["seconds"] else 0


if __name__ == "__main__":
    sys.exit(main())
