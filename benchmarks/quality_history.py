"""Measures what the order of a history adds to the blend's nDCG@10, on users whom training never saw.

    python -m benchmarks.quality_history DIRECTORY [TASK...] [--validation]

The users are divided into folds. For each fold, the blend is fitted on the other users. Each user of the fold is then
queried as a newcomer, once with their training items in order and once with the same items as a set.
"""

import argparse
from pathlib import Path

import numpy as np

from tui_recommender.core.data.dataset import Dataset
from tui_recommender.core.data.interactions import Interactions
from tui_recommender.core.data.merging import merge_interactions
from tui_recommender.core.data.query import UserQuery
from tui_recommender.core.evaluation.holdout import Holdout
from tui_recommender.core.evaluation.measures import (
    LIST_LENGTH,
    compute_margin_of_error,
    compute_ndcg,
    find_hits,
)
from tui_recommender.core.evaluation.top_lists import TopLists
from tui_recommender.core.fit_context import FitContext
from tui_recommender.core.recommenders.blend.algorithm import Blend
from tui_recommender.core.recommenders.top_n import Candidates

from .quality_tasks import TASKS, select_test_users

DEFAULT_TASKS = ("beauty", "movielens-last", "movielens-latest")
FOLD_COUNT = 5
MAX_TEST_USERS = 10_000


def select_users(dataset: Dataset, users: np.ndarray) -> Dataset:
    """Return the dataset of the sorted `users`. It keeps every item, so that item indices stay valid."""
    histories = dataset.get_histories(users)
    rows = histories.values
    columns = rows.indptr, rows.indices, rows.data, histories.times
    return merge_interactions(Interactions(dataset.users.take(users), dataset.items, *columns), dataset.kind)


def build_queries(dataset: Dataset, user: int) -> tuple[UserQuery, UserQuery]:
    """Return the items of `user` as an ordered history, with equal times in a seeded random order, and as a set."""
    history = dataset.get_history(user)
    row = history.values
    order = np.lexsort((np.random.default_rng(user).random(row.nnz), history.times))
    events = list(zip(row.indices[order].tolist(), row.data[order].tolist(), strict=True))
    return UserQuery.from_history(events, dataset.kind), UserQuery.from_values(dict(events))


def measure_ndcg(holdout: Holdout) -> np.ndarray:
    """Return the (test users, 2) nDCG@10 of the ordered history and of the set."""
    dataset = holdout.train
    folds = np.random.default_rng(0).permutation(len(dataset.users)) % FOLD_COUNT
    test_users = select_test_users(holdout, MAX_TEST_USERS)
    relevant = holdout.select_relevant_items()
    ndcg = []
    for fold in range(FOLD_COUNT):
        train = select_users(dataset, np.flatnonzero(folds != fold))
        model = Blend().fit(FitContext(train))
        for user in test_users[folds[test_users] == fold].tolist():
            lists = []
            for query in build_queries(dataset, user):
                top = model.recommend_top_n(query.to_histories(len(train.items), train), Candidates(), LIST_LENGTH)
                lists.append(TopLists.from_scored_items(top, 1))
            ndcg.append(compute_ndcg(find_hits(TopLists.from_batches(lists), relevant[[user, user]], LIST_LENGTH)))
    return np.array(ndcg)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("directory", type=Path, metavar="DIRECTORY")
    parser.add_argument("tasks", nargs="*", metavar="TASK", choices=DEFAULT_TASKS, help="default: all")
    parser.add_argument("--validation", action="store_true", help="measure on a split of the training rows")
    arguments = parser.parse_args()
    print("| Data | Split | Users | Ordered | Set | Gain, with its 95% margin |\n|---|---|---|---|---|---|")
    for name in arguments.tasks or DEFAULT_TASKS:
        task = TASKS[name]
        holdout = task.load_test_holdout(arguments.directory)
        ordered, unordered = measure_ndcg(task.split_validation(holdout) if arguments.validation else holdout).T
        gains = (ordered - unordered) / unordered.mean()
        cells = task.title, task.split, f"{len(gains):,}", f"{ordered.mean():.4f}", f"{unordered.mean():.4f}"
        print(f"| {' | '.join(cells)} | {gains.mean():+.0%} ± {compute_margin_of_error(gains):.0%} |", flush=True)


if __name__ == "__main__":
    main()
