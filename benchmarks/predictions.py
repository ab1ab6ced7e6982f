"""Compare the RMSE of predicted ratings with that of Surprise, with its default and with tuned hyperparameters.

    python -m benchmarks.predictions ml-latest-small/ratings.csv

Data rows 5, 10, 15, … are the test set. The peers are tuned on a seeded fifth of the other rows, which takes minutes.
"""

import argparse
from collections.abc import Callable
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import surprise

from tui_recommender import Recommender
from tui_recommender.core.evaluation.holdout import Holdout, RelevanceRule, build_holdout
from tui_recommender.core.evaluation.splits import Split

from .quality_split import load_train_test


def create_knn(
    similarity: str = "msd", user_based: bool = True, damping: tuple[int, int] = (15, 10)
) -> surprise.AlgoBase:
    similarity_options = {"name": similarity, "user_based": user_based}
    bias_options = {"reg_u": damping[0], "reg_i": damping[1]}
    return surprise.KNNBaseline(sim_options=similarity_options, bsl_options=bias_options, verbose=False)


def create_svd(**options: float) -> surprise.AlgoBase:
    return surprise.SVD(random_state=0, **options)


PEERS: dict[str, tuple[Callable[..., surprise.AlgoBase], dict[str, list]]] = {  # name: (factory, parameter grid)
    "Surprise KNNBaseline": (
        create_knn,
        {"similarity": ["msd", "pearson_baseline"], "user_based": [True, False], "damping": [(15, 10), (3, 4)]},
    ),
    "Surprise SVD": (
        create_svd,
        {"n_factors": [50, 150], "n_epochs": [30, 100], "lr_all": [0.005, 0.01], "reg_all": [0.05, 0.1, 0.15]},
    ),
}


def compute_rmse(algorithm: surprise.AlgoBase, holdout: Holdout) -> float:
    train = holdout.train.matrix.tocoo()
    frame = pd.DataFrame({"user": train.row, "item": train.col, "rating": train.data})
    reader = surprise.Reader(rating_scale=holdout.train.scale)
    model = algorithm.fit(surprise.Dataset.load_from_df(frame, reader).build_full_trainset())
    test = holdout.test_matrix.tocoo()
    predicted = [model.predict(user, item).est for user, item in zip(test.row.tolist(), test.col.tolist(), strict=True)]
    return float(np.sqrt(np.mean((np.array(predicted) - test.data) ** 2)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("path", type=Path)
    parser.add_argument("--no-peers", action="store_true")
    arguments = parser.parse_args()
    train, test = load_train_test(arguments.path)
    leaderboard = Recommender(train).evaluate(test, metric="residual", k=50, sample=len(train.dataset.users))
    rmse = next(row.rmse for row in leaderboard if row.metric == "residual")
    print(f"| Predictor | RMSE | Settings |\n|---|---|---|\n| `predict`, the default | {rmse:.3f} | |", flush=True)
    if arguments.no_peers:
        return

    test_holdout = build_holdout("test", "every fifth row", train.dataset, test.dataset, RelevanceRule())
    validation_holdout = Split("random").apply(train.dataset, RelevanceRule())
    for name, (factory, grid) in PEERS.items():
        print(f"| {name} | {compute_rmse(factory(), test_holdout):.3f} | |", flush=True)
        candidates = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
        best = min(candidates, key=lambda options: compute_rmse(factory(**options), validation_holdout))
        print(f"| {name}, tuned | {compute_rmse(factory(**best), test_holdout):.3f} | {best} |", flush=True)


if __name__ == "__main__":
    main()
