"""Measures how well an item's audience predicts the users who take that item in the held-out rows.

    python -m benchmarks.quality_audience DIRECTORY [TASK...] [--validation] [-n 50]

Each method ranks the users who may be offered an item, for a seeded sample of the items with enough held-out users.
A cell has the mean nDCG and, in brackets, the mean precision of the top n. The last column is the audience's lead in
nDCG over the best of the baselines by activity, with its 95% margin, paired by item.
"""

import argparse
from pathlib import Path

import numpy as np

from tui_recommender.core.data.dataset import Dataset
from tui_recommender.core.evaluation.holdout import Holdout
from tui_recommender.core.evaluation.measures import Hits, compute_margin_of_error, compute_ndcg
from tui_recommender.core.evaluation.splits import Split
from tui_recommender.core.fit_context import FitContext
from tui_recommender.core.linalg.sparse import sum_by_column, sum_by_row
from tui_recommender.core.recommenders.activity import ActivityForecast
from tui_recommender.core.recommenders.blend.algorithm import Blend
from tui_recommender.core.recommenders.top_n import Candidates

from .quality_tasks import TASKS, Task

AUDIENCE_TASKS = {"movielens-date": Task("ml-latest-small", "ml-latest-small/ratings.csv", "date")} | TASKS
MAX_ITEMS = 300
MIN_ITEMS = 50
MIN_ITEM_USERS = 5  # held-out users that an item needs, unless fewer than MIN_ITEMS have so many
RECENT_HORIZONS = (0.01, 0.03, 0.1, 0.3)  # fractions of the time range; the best on the measured rows is reported


def count_recent_items(dataset: Dataset, horizon: float) -> np.ndarray:
    """Return each user's number of items, with weights that decay exponentially with age."""
    times = dataset.times.astype(np.float64)
    return sum_by_row(dataset.matrix, np.exp((times - times.max()) / (horizon * np.ptp(times))))


def measure_methods(task: Task, holdout: Holdout, n: int) -> dict[str, np.ndarray]:
    """Return the (2, items) nDCG and precision by method."""
    train = holdout.train
    context = FitContext(train)
    split = Split() if task.split == "date" else task.tuning_split
    model = Blend(split, task.repeats).fit(context)
    activity = ActivityForecast(split, task.repeats).predict(context)
    baselines = {"active": train.activity}
    if task.split == "date":
        baselines |= {f"recent {horizon}": count_recent_items(train, horizon) for horizon in RECENT_HORIZONS}

    relevant = holdout.select_relevant_items()[:, : len(train.items)]
    user_counts = sum_by_column(relevant)
    min_user_count = np.clip(np.sort(user_counts)[-MIN_ITEMS], 1, MIN_ITEM_USERS)
    items = np.random.default_rng(0).permutation(np.flatnonzero(user_counts >= min_user_count))[:MAX_ITEMS]
    relevant_by_item = relevant.T.tocsr()
    histories = train.get_histories(np.arange(len(train.users)))
    exclusions = [excluded.T.tocsr() for excluded in Candidates(repeats=task.repeats).get_exclusions(histories)]
    hits = {}
    for item in items.tolist():
        scores = model.score_item(histories, item).astype(np.float64)
        for excluded in exclusions:
            scores[excluded[[item]].indices] = np.nan
        keys = {name: np.where(np.isnan(scores), np.nan, values) for name, values in baselines.items()}
        keys |= {"score": scores, "audience": scores if activity is None else scores * activity}
        for name, values in keys.items():
            top_users = np.argsort(-values, kind="stable")[:n]
            is_hit = np.isin(top_users, relevant_by_item[[item]].indices) & (values[top_users] > 0)
            hits.setdefault(name, []).append(is_hit)
    return {
        name: np.array([compute_ndcg(Hits(*np.nonzero(rows), user_counts[items], n)), np.mean(rows, axis=1)])
        for name, rows in hits.items()
    }


def format_row(task: Task, measures: dict[str, np.ndarray]) -> str:
    def get_mean_ndcg(values: np.ndarray) -> float:
        return values[0].mean()

    def format_cell(values: np.ndarray | None) -> str:
        return "" if values is None else "{:.3f} ({:.3f})".format(*values.mean(axis=1))

    recent_measures = [values for name, values in measures.items() if name.startswith("recent")]
    recent = max(recent_measures, key=get_mean_ndcg, default=None)
    leads = measures["audience"][0] - max([measures["active"], *recent_measures], key=get_mean_ndcg)[0]
    cells = map(format_cell, (measures["active"], recent, measures["score"], measures["audience"]))
    lead = f"{leads.mean():+.3f} ± {compute_margin_of_error(leads):.3f}"
    return f"| {' | '.join([task.title, task.split, str(len(leads)), *cells, lead])} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("directory", type=Path, metavar="DIRECTORY")
    parser.add_argument("tasks", nargs="*", metavar="TASK", choices=AUDIENCE_TASKS, help="default: all")
    parser.add_argument("--validation", action="store_true", help="measure on a split of the training rows")
    parser.add_argument("-n", type=int, default=50, help="users per audience")
    arguments = parser.parse_args()
    print("| Data | Split | Items | Most active | Recently active | Score alone | Audience | Lead |")
    print("|---" * 8 + "|")
    for name in arguments.tasks or AUDIENCE_TASKS:
        task = AUDIENCE_TASKS[name]
        holdout = task.load_test_holdout(arguments.directory)
        if arguments.validation:
            holdout = task.split_validation(holdout)
        print(format_row(task, measure_methods(task, holdout, arguments.n)), flush=True)


if __name__ == "__main__":
    main()
