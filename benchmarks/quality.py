"""Compare the blend's nDCG@10 and coverage with those of its single signals, and of peers tuned on the same split.

    python -m benchmarks.quality DIRECTORY [TASK...] [--rectools-python PATH] [--validation]

DIRECTORY contains ml-latest-small/, movietweetings/, online-retail/orders.csv.xz and amazon-beauty/purchases.csv.xz.
Tuning the peers takes minutes, so their results are cached in a temporary directory; --fresh tunes them again.
Pass --validation while developing the blend, and reserve the test set for the final measurement.
"""

import argparse
import json
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from tui_recommender.core.evaluation.holdout import Holdout
from tui_recommender.core.evaluation.measures import LIST_LENGTH
from tui_recommender.core.fit_context import FitContext
from tui_recommender.core.recommenders.base import Model
from tui_recommender.core.recommenders.blend.algorithm import Blend
from tui_recommender.core.recommenders.blend.model import BlendModel
from tui_recommender.core.recommenders.popularity import Popular, Trending
from tui_recommender.core.recommenders.top_n import Candidates, ScoredItems

from .inputs import CACHE_DIRECTORY
from .quality_peers import ALS, TIME_AWARE_ALS, Peer, create_ease_peer
from .quality_tasks import TASKS, Quality, Task, measure_quality, select_test_users

type ResultRow = tuple[str, Quality, str]  # (method, quality, settings)

TABLE_HEADER = (
    "| Data | Split | Method | nDCG@10 | ± | Coverage | The blend's multiple | Settings |\n" + "|---" * 8 + "|"
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("directory", type=Path, metavar="DIRECTORY")
    parser.add_argument("tasks", nargs="*", metavar="TASK", help=f"{', '.join(TASKS)} (default: all)")
    parser.add_argument("--rectools-python", metavar="PATH", help="an interpreter with RecTools; required for EASE")
    parser.add_argument(
        "--validation", action="store_true", help="score the blend on the validation set, without peers"
    )
    parser.add_argument("--fresh", action="store_true", help="ignore the peers' cached results")
    arguments = parser.parse_intermixed_args()
    if unknown_tasks := set(arguments.tasks) - set(TASKS):
        parser.error(f"unknown task: {', '.join(unknown_tasks)}")

    peers = [TIME_AWARE_ALS, ALS]
    if arguments.rectools_python:
        peers.append(create_ease_peer(arguments.rectools_python))
    print(TABLE_HEADER)
    for name in arguments.tasks or TASKS:
        task = TASKS[name]
        holdout = task.load_test_holdout(arguments.directory)
        if arguments.validation:
            rows = evaluate_product(task, task.split_validation(holdout))
        else:
            rows = evaluate_product(task, holdout)
            supported_peers = [peer for peer in peers if holdout.train.times is not None or not peer.requires_times]
            rows += [evaluate_peer(peer, name, holdout, arguments.fresh) for peer in supported_peers]
        blend_ndcg = rows[0][1].ndcg
        for method, quality, settings in rows:
            measures = f"{quality.ndcg:.4f} | {quality.margin:.4f} | {quality.coverage:.1%}"
            ratio = blend_ndcg / quality.ndcg
            print(f"| {task.title} | {task.split} | {method} | {measures} | {ratio:.2f} | {settings} |", flush=True)


def evaluate_product(task: Task, holdout: Holdout) -> list[ResultRow]:
    """Return the rows of the blend (first), of each of its personal signals alone, and of the baseline."""
    context = FitContext(holdout.train).catalogue_context
    users = select_test_users(holdout)
    candidates = Candidates(repeats=task.repeats)

    def evaluate_model(model: Model) -> Quality:
        def recommend_batch(batch: np.ndarray) -> ScoredItems:
            return model.recommend_top_n(context.dataset.get_histories(batch), candidates, LIST_LENGTH)

        return measure_quality(holdout, users, recommend_batch)

    blend = Blend(task.tuning_split, task.repeats).fit(context)
    rows = [("blend", evaluate_model(blend), blend.describe())]
    for reason in ("taste", "next", "again"):
        if blend.get_learned_weights().get(reason):
            rows.append((f"{reason} alone", evaluate_model(isolate_signal(blend, reason)), ""))
    baseline = Trending() if holdout.train.has_dates else Popular()
    rows.append((type(baseline).__name__.lower(), evaluate_model(baseline.fit(context)), ""))
    return rows


def isolate_signal(blend: BlendModel, reason: str) -> BlendModel:
    """Return `blend` with zero weight on all terms but those of `reason`, and without its multiplicative boost."""
    weights = blend.parameters.weights
    keys = {signal.get_term_key(term) for signal in blend.signals for term in signal.terms if term.reason == reason}
    terms = {key: weight * (key in keys) for key, weight in weights.terms.items()}
    return blend.with_weights(replace(weights, terms=terms, exponents=dict.fromkeys(weights.exponents, 0.0)))


def evaluate_peer(peer: Peer, task_name: str, holdout: Holdout, ignore_cache: bool) -> ResultRow:
    task = TASKS[task_name]
    cache_path = CACHE_DIRECTORY / "quality" / f"{task_name}-{peer.name}.json"
    if ignore_cache or not cache_path.exists():
        options = peer.tune_options(task.split_validation(holdout), task.repeats)
        recommend_batch = peer.fit_recommender(holdout.train, task.repeats, options)
        quality = measure_quality(holdout, select_test_users(holdout), recommend_batch)
        cache_path.parent.mkdir(parents=True, exist_ok=True)
        cache_path.write_text(json.dumps({"quality": asdict(quality), "options": options}))
    result = json.loads(cache_path.read_text())
    settings = ", ".join(f"{option} {value}" for option, value in result["options"].items())
    return peer.name, Quality(**result["quality"]), settings


if __name__ == "__main__":
    main()
