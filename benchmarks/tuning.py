"""Sweep each hyperparameter of the neighbour vote on validation splits of several datasets.

    python -m benchmarks.tuning ml-latest-small/ratings.csv movietweetings/ratings.dat --posts days

Every fifth row of a ratings file is reserved for testing, and a seeded fifth of the remainder is the validation set.
Each file is also used as binary counts, and the words of --posts as counts. An output line gives the relative change in
nDCG@10 and RMSE from the default, at k = 50. A value should become the default if it improves the mean, and loses
little on any one dataset.
"""

import argparse
from dataclasses import dataclass, fields, replace
from pathlib import Path

import numpy as np

from tui_recommender import load
from tui_recommender.core.biases import BiasConfig
from tui_recommender.core.data.dataset import Dataset
from tui_recommender.core.evaluation.holdout import RelevanceRule
from tui_recommender.core.evaluation.runner import Method, WorkBudget, evaluate_recommenders
from tui_recommender.core.evaluation.scoring import UserSample
from tui_recommender.core.evaluation.splits import Split
from tui_recommender.core.fit_context import FitContext
from tui_recommender.core.linalg.sparse import replace_values
from tui_recommender.core.recommenders.top_n import Candidates
from tui_recommender.core.recommenders.vote.model import NeighbourVote
from tui_recommender.core.recommenders.vote.rules import VoteRule, get_default_rule
from tui_recommender.core.settings import DEFAULT_VOTER_COUNT
from tui_recommender.core.similarity.factory import get_similarity

from .quality_split import load_train_test

RATINGS, COUNTS, BOTH = ("ratings",), ("counts",), ("ratings", "counts")
SEEDS = (1, 2)
USER_BUDGET = WorkBudget(min_users=2000, max_users=2000)


@dataclass
class Hyperparameter:
    """A field of the `BiasConfig`, of the metric's `VoteRule` or of its `Similarity`."""

    metric: str
    name: str
    alternatives: tuple[float, ...]
    kinds: tuple[str, ...] = RATINGS


HYPERPARAMETERS = [
    Hyperparameter("residual", "user_damping", (1.5, 6)),
    Hyperparameter("residual", "item_damping", (2, 8)),
    Hyperparameter("residual", "shrinkage", (50, 200)),
    Hyperparameter("residual", "evidence_power", (0, 2)),
    Hyperparameter("residual", "damping", (0.02, 0.2)),
    Hyperparameter("manhattan", "closeness_power", (3, 12)),
    Hyperparameter("manhattan", "closeness_power", (1, 3), COUNTS),
    Hyperparameter("manhattan", "evidence_power", (1, 3)),
    Hyperparameter("manhattan", "damping", (0.03, 0.3)),
    Hyperparameter("pca", "closeness_power", (0.5, 2), BOTH),
    Hyperparameter("pca", "evidence_power", (0.5, 2), BOTH),
    Hyperparameter("pca", "damping", (0.7, 6)),
    Hyperparameter("pearson", "evidence_power", (1, 3)),
    Hyperparameter("pearson", "damping", (0.07, 0.6)),
    Hyperparameter("cosine", "lowest_vote", (0.1, 0.3)),
    Hyperparameter("cosine", "closeness_power", (1, 3), BOTH),
    Hyperparameter("cosine", "damping", (0.2, 1.5)),
    Hyperparameter("regression", "vote_power", (1, 2)),
    Hyperparameter("regression", "ridge_factor", (7.5, 30), BOTH),
    Hyperparameter("regression", "ridge_power", (0.5, 1), BOTH),
    Hyperparameter("regression", "damping", (0.1, 1)),
]


def load_datasets(ratings: list[Path], posts: Path | None) -> dict[str, Dataset]:
    datasets = {path.parent.name: load_train_test(path)[0].dataset for path in ratings}
    for name, dataset in list(datasets.items()):
        ones = replace_values(dataset.matrix, np.ones(dataset.matrix.nnz))
        datasets[f"{name} 0/1"] = Dataset.from_matrix("counts", ones, dataset.users, dataset.items)
    if posts:
        words = load(posts).dataset.limit_vocabulary(10_000)
        datasets["words"] = Dataset.from_matrix("counts", words.matrix, words.users, words.items)
    return datasets


def configure_vote(train: Dataset, metric: str, overrides: dict[str, float]) -> tuple[FitContext, NeighbourVote]:
    def select_overrides(config: type) -> dict[str, float]:
        return {field.name: overrides[field.name] for field in fields(config) if field.name in overrides}

    context = FitContext(train, bias_config=BiasConfig(**select_overrides(BiasConfig)))
    similarity = get_similarity(context, metric)
    rule = replace(get_default_rule(similarity), **select_overrides(VoteRule))
    return context, NeighbourVote(metric, DEFAULT_VOTER_COUNT, rule, tuple(select_overrides(type(similarity)).items()))


def compute_validation_scores(dataset: Dataset, metric: str, **overrides: float) -> np.ndarray:
    """Return nDCG and RMSE, each averaged over `SEEDS`. RMSE is NaN for counts."""
    scores = []
    for seed in SEEDS:
        holdout = Split("random", seed=seed).apply(dataset, RelevanceRule())
        context, vote = configure_vote(holdout.train, metric, overrides)
        users = USER_BUDGET.sample_users(holdout.find_test_users(), 1, seed)
        sample = UserSample(holdout, users)
        [[result]] = evaluate_recommenders(sample, {metric: Method(vote, context, Candidates())}, [DEFAULT_VOTER_COUNT])
        rmse = result.rating_errors.summarise(sample.overall_rows).rmse if result.rating_errors else np.nan
        scores.append((result.per_user["ndcg"][sample.is_scored].mean(), rmse))
    return np.mean(scores, axis=0)


def print_sweep(parameter: Hyperparameter, datasets: dict[str, Dataset]) -> None:
    applicable = {name: dataset for name, dataset in datasets.items() if dataset.kind in parameter.kinds}
    print(f"\n{parameter.metric}: {parameter.name}\n{'':6}", *(f"{name:>20}" for name in [*applicable, "mean"]))
    default_scores = [compute_validation_scores(dataset, parameter.metric) for dataset in applicable.values()]
    for value in parameter.alternatives:
        scores = [
            compute_validation_scores(dataset, parameter.metric, **{parameter.name: value})
            for dataset in applicable.values()
        ]
        changes = np.array(scores) / default_scores - 1
        mean = np.ma.masked_invalid(changes).mean(axis=0).filled(np.nan)
        cells = [f"{ndcg:+.1%}" + ("" if np.isnan(rmse) else f" {rmse:+.2%}") for ndcg, rmse in [*changes, mean]]
        print(f"{value:6g}", *(f"{cell:>20}" for cell in cells), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("ratings", nargs="+", type=Path)
    parser.add_argument("--posts", type=Path)
    parser.add_argument("--only", default="", help="a substring of a metric or hyperparameter name, such as pca")
    arguments = parser.parse_args()
    datasets = load_datasets(arguments.ratings, arguments.posts)
    for parameter in HYPERPARAMETERS:
        if arguments.only in f"{parameter.metric} {parameter.name}":
            print_sweep(parameter, datasets)


if __name__ == "__main__":
    main()
