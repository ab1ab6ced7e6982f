"""The datasets and splits of the recommendation quality benchmark, and its measures."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tui_recommender import load
from tui_recommender.core.data.dataset import Dataset
from tui_recommender.core.evaluation.holdout import Holdout, RelevanceRule, build_holdout
from tui_recommender.core.evaluation.measures import (
    LIST_LENGTH,
    compute_margin_of_error,
    compute_ndcg,
    find_hits,
)
from tui_recommender.core.evaluation.splits import Split
from tui_recommender.core.evaluation.top_lists import TopLists
from tui_recommender.core.recommenders.top_n import ScoredItems

from .quality_split import load_train_test

type BatchRecommender = Callable[[np.ndarray], ScoredItems]  # maps indices of training users to their top ten

FIFTH_ROW_SPLIT = "every fifth row"
BATCH_SIZE = 256


@dataclass(frozen=True)
class Task:
    title: str
    path: str  # relative to the data directory
    split: str  # the name of one of the product's splits, or FIFTH_ROW_SPLIT
    repeats: bool = False

    @property
    def tuning_split(self) -> Split:
        return Split("random" if self.split == FIFTH_ROW_SPLIT else self.split)

    def load_test_holdout(self, directory: Path) -> Holdout:
        relevance = RelevanceRule(repeats=self.repeats)
        if self.split == FIFTH_ROW_SPLIT:
            train, test = load_train_test(directory / self.path)
            return build_holdout("test", FIFTH_ROW_SPLIT, _drop_timestamps(train.dataset), test.dataset, relevance)
        dataset = load(directory / self.path).dataset
        if self.split == "random":
            dataset = _drop_timestamps(dataset)
        return Split(self.split).apply(dataset, relevance)

    def split_validation(self, test_holdout: Holdout) -> Holdout:
        """Return a validation holdout, by applying the same type of split to the training set of `test_holdout`."""
        return self.tuning_split.apply(test_holdout.train, RelevanceRule(repeats=self.repeats))


TASKS = {
    "movielens-latest": Task("ml-latest-small", "ml-latest-small/ratings.csv", "latest"),
    "movielens-last": Task("ml-latest-small", "ml-latest-small/ratings.csv", "last"),
    "movietweetings": Task("MovieTweetings", "movietweetings", "date"),
    "retail": Task("Online Retail", "online-retail/orders.csv.xz", "date"),
    "retail-repeats": Task("Online Retail, repeats", "online-retail/orders.csv.xz", "date", repeats=True),
    "beauty": Task("Amazon Beauty", "amazon-beauty/purchases.csv.xz", "last"),
    "movielens-untimed": Task("ml-latest-small, no times", "ml-latest-small/ratings.csv", FIFTH_ROW_SPLIT),
    "retail-untimed": Task("Online Retail, no times", "online-retail/orders.csv.xz", "random"),
}


@dataclass(frozen=True)
class Quality:
    ndcg: float
    margin: float  # half of the 95% confidence interval of `ndcg`
    coverage: float


def _drop_timestamps(dataset: Dataset) -> Dataset:
    return Dataset.from_matrix(dataset.kind, dataset.matrix, dataset.users, dataset.items)


def select_test_users(holdout: Holdout, max_count: int | None = None) -> np.ndarray:
    """Return the sorted indices of the users with a relevant item, or a seeded sample of `max_count` of them."""
    users = np.flatnonzero(holdout.count_relevant_items())
    return np.sort(np.random.default_rng(0).permutation(users)[:max_count])


def measure_quality(holdout: Holdout, users: np.ndarray, recommend_batch: BatchRecommender) -> Quality:
    relevant = holdout.select_relevant_items()
    recommended_mask = np.zeros(len(holdout.train.with_catalogue_items().items), bool)
    lists = []
    for start in range(0, len(users), BATCH_SIZE):
        batch = users[start : start + BATCH_SIZE]
        top_items = recommend_batch(batch)
        lists.append(TopLists.from_scored_items(top_items, len(batch)))
        recommended_mask[top_items.item] = True
    ndcg = compute_ndcg(find_hits(TopLists.from_batches(lists), relevant[users], LIST_LENGTH))
    coverage = recommended_mask[: len(holdout.train.items)].mean()  # of the items with users, which any peer can list
    return Quality(float(ndcg.mean()), compute_margin_of_error(ndcg), float(coverage))
