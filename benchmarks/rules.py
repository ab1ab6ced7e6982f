"""Measure what the re-ranking rules cost: in nDCG@10, and in the time and memory of `recommend --all`.

    python -m benchmarks.rules DIRECTORY [--only quality|speed] [--validation] [--rounds N]

DIRECTORY contains ml-latest-small/ and online-retail/orders.csv.xz.
Pass --validation while developing the rules, and reserve the test set for the final measurement.
"""

import argparse
import shutil
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from tui_recommender.api.rules import RuleOptions
from tui_recommender.core.batch.capped import recommend_with_cap
from tui_recommender.core.evaluation.holdout import Holdout
from tui_recommender.core.evaluation.measures import LIST_LENGTH
from tui_recommender.core.fit_context import FitContext
from tui_recommender.core.linalg.sparse import CsrMatrix
from tui_recommender.core.recommenders.blend.algorithm import Blend
from tui_recommender.core.recommenders.top_n import ScoredItems
from tui_recommender.core.similarity.item_vectors import get_item_vectors

from .inputs import CACHE_DIRECTORY, get_ratings_path, write_atomically
from .quality_tasks import TASKS, Task, measure_quality, select_test_users
from .speed.runner import PRODUCT_COMMAND, Measurement, measure_command, measure_interleaved

QUALITY_TASKS = ("retail", "movielens-latest")
QUALITY_RULES = ({}, {"max_exposure": 0.2}, {"diversity": 0.5}, {"max_exposure": 0.2, "diversity": 0.5})
GENRE_COUNT = 20
WORD_COUNT = 10_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("directory", type=Path, metavar="DIRECTORY")
    parser.add_argument("--only", choices=("quality", "speed"))
    parser.add_argument("--validation", action="store_true", help="score on the validation set")
    parser.add_argument("--rounds", type=int, default=1, help="report the median of this many timings")
    arguments = parser.parse_args()
    if arguments.only != "speed":
        print("| Data | Rules | nDCG@10 | Change | Similarity within a list | Largest exposure |\n" + "|---" * 6 + "|")
        for name in QUALITY_TASKS:
            task = TASKS[name]
            holdout = task.load_test_holdout(arguments.directory)
            print_quality(task, task.split_validation(holdout) if arguments.validation else holdout)
    if arguments.only != "quality":
        print("\n| Data | Rules | Seconds | Multiple | Peak MB |\n" + "|---" * 5 + "|")
        print_speed("3M ratings", get_catalogue_source("3m"), ["genres=3", "genres=1"], arguments.rounds)
        print_speed("Online Retail", arguments.directory / TASKS["retail"].path, ["UnitPrice=2"], arguments.rounds)


def print_quality(task: Task, holdout: Holdout) -> None:
    """Print a row for each of QUALITY_RULES. The lists are those of the test users."""
    context = FitContext(holdout.train).catalogue_context
    model = Blend(task.tuning_split, task.repeats).fit(context)
    users = select_test_users(holdout)
    ndcgs = []
    for keywords in QUALITY_RULES:
        candidates = RuleOptions(**keywords).resolve(context, {}, task.repeats).candidates
        if candidates.has_exposure_cap:
            lists, _ = recommend_with_cap(context, model, candidates, users, LIST_LENGTH)
        else:
            lists = model.recommend_top_n(context.dataset.get_histories(users), candidates, LIST_LENGTH)
        ndcgs.append(measure_quality(holdout, users, partial(select_user_lists, lists, users)).ndcg)
        rules = ", ".join(f"{name} {value}" for name, value in keywords.items()) or "none"
        similarity = compute_list_similarity(lists, get_item_vectors(context))
        exposure = np.bincount(lists.item).max() / len(users)
        measures = f"{ndcgs[-1]:.4f} | {ndcgs[-1] / ndcgs[0] - 1:+.1%} | {similarity:.3f} | {exposure:.1%}"
        print(f"| {task.title} | {rules} | {measures} |", flush=True)


def select_user_lists(lists: ScoredItems, users: np.ndarray, batch: np.ndarray) -> ScoredItems:
    """Return the lists of `batch`, which is a consecutive part of `users`."""
    start = np.searchsorted(users, batch[0])
    return lists.slice_queries(start, start + len(batch))


def compute_list_similarity(lists: ScoredItems, vectors: CsrMatrix) -> float:
    """Return the mean cosine of two items in one list. All lists must be full."""
    items = lists.item.reshape(-1, LIST_LENGTH)
    first, second = (items[:, positions].ravel() for positions in np.triu_indices(LIST_LENGTH, 1))
    return float((vectors[first] * vectors[second]).sum() / len(first))


def print_speed(title: str, source: Path, limits: list[str], round_count: int) -> None:
    """Time `recommend --all` from start to exit, with the source and the model in the cache.

    Each of `limits` has a row, and the first is also combined with the other rules.
    """
    rule_flags = [["--max-per", limits[0]], ["--diversity", "0.5"], ["--max-exposure", "0.2"]]
    all_flags = [flag for flags in rule_flags for flag in flags]
    with tempfile.TemporaryDirectory() as directory:
        command = [*PRODUCT_COMMAND, "recommend", str(source), "--all", "--force", "--output"]

        def make_task(flags: list[str]) -> Callable[[], Measurement]:
            full_command = [*command, str(Path(directory, "lists.parquet")), *flags]
            return partial(measure_command, full_command, XDG_CACHE_HOME=directory)

        make_task(all_flags)()  # fills the cache
        cases = [[], *rule_flags, all_flags, *(["--max-per", limit] for limit in limits[1:])]
        runs = measure_interleaved(round_count, *map(make_task, cases))
    for flags, run in zip(cases, runs, strict=True):
        measures = f"{run.seconds:.2f} | {run.seconds / runs[0].seconds:.2f} | {run.peak_bytes / 1e6:.0f}"
        print(f"| {title} | {' '.join(flags) or 'none'} | {measures} |", flush=True)


def get_catalogue_source(size: str) -> Path:
    """Return a directory with the generated ratings, and a catalogue of Zipf-distributed title words and genres."""
    directory = CACHE_DIRECTORY / f"{size}-catalogue"
    if (directory / "movies.csv").exists():
        return directory
    rng = np.random.default_rng(3)

    def sample_texts(prefix: str, value_count: int, offset: int, max_length: int, separator: str) -> list[str]:
        weights = 1 / (np.arange(value_count) + offset)
        samples = rng.choice(value_count, (len(items), max_length), p=weights / weights.sum())
        rows = zip(samples.tolist(), rng.integers(1, max_length + 1, len(items)), strict=True)
        return [separator.join(f"{prefix}{value}" for value in dict.fromkeys(row[:length])) for row, length in rows]

    directory.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(get_ratings_path(size), directory / "ratings.csv")
    items = pl.read_csv(directory / "ratings.csv")["movieId"].unique().sort()
    titles, genres = sample_texts("word", WORD_COUNT, 20, 5, " "), sample_texts("genre", GENRE_COUNT, 2, 4, "|")
    write_atomically(pl.DataFrame({"movieId": items, "title": titles, "genres": genres}), directory / "movies.csv")
    return directory


if __name__ == "__main__":
    main()
