"""Measure what the content signal adds to the blend, and how it ranks items that training never saw.

    python -m benchmarks.quality_content DIRECTORY [gain] [cold] [scale] [--validation]

DIRECTORY is as for `benchmarks.quality`. The peer of `cold` needs scikit-learn.
"""

import argparse
import resource
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array
lazy from sklearn.feature_extraction.text import TfidfVectorizer

from tui_recommender import load
from tui_recommender.core.data.catalogue import Catalogue
from tui_recommender.core.data.dataset import Dataset
from tui_recommender.core.data.id_index import IdIndex
from tui_recommender.core.data.merging import merge_subset
from tui_recommender.core.evaluation.holdout import Holdout, RelevanceRule, build_holdout
from tui_recommender.core.evaluation.measures import LIST_LENGTH
from tui_recommender.core.fit_context import FitContext
from tui_recommender.core.linalg.sparse import binarise
from tui_recommender.core.recommenders.blend.algorithm import Blend
from tui_recommender.core.recommenders.top_n import Candidates, ItemScores, ScoredItems, select_top_n, shortlist_scores

from .library_data import get_library_path
from .quality_tasks import TASKS, Quality, Task, measure_quality, select_test_users

FOLD_COUNT = 5
EVALUATED_FOLD_COUNT = 3
NEIGHBOUR_COUNT = 100
SCALE_USER_COUNT = 100_000


def main() -> None:
    reports: dict[str, Callable[[Path, bool], None]] = {"gain": report_gain, "cold": report_cold, "scale": report_scale}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("directory", type=Path, metavar="DIRECTORY")
    parser.add_argument("reports", nargs="*", choices=list(reports))
    parser.add_argument("--validation", action="store_true", help="use none of the test rows")
    arguments = parser.parse_intermixed_args()
    for name in arguments.reports or reports:
        reports[name](arguments.directory, arguments.validation)


def report_gain(directory: Path, is_validation: bool) -> None:
    tasks = [TASKS[name] for name in ("movielens-latest", "movielens-last", "retail", "movietweetings")]
    tasks.append(Task("MovieTweetings", "movietweetings", "last"))
    tasks.append(Task("Generated library", str(get_library_path(20_000, 4000)), "last"))
    print("| Data | Split | Without content | With content | ± | Gain |\n" + "|---" * 6 + "|")
    for task in tasks:
        holdout = load_holdout(task, directory, is_validation)
        bare_items = replace(holdout.train.items, labels=None, attributes={})
        baseline = evaluate_blend(task, holdout, replace_items(holdout.train, bare_items))
        quality = evaluate_blend(task, holdout, holdout.train.with_catalogue_items())
        measures = f"{baseline.ndcg:.4f} | {quality.ndcg:.4f} | {quality.margin:.4f}"
        print(f"| {task.title} | {task.split} | {measures} | {quality.ndcg / baseline.ndcg - 1:+.1%} |", flush=True)


def report_cold(directory: Path, is_validation: bool) -> None:
    """A few popular items decide each result, so several disjoint fifths are hidden in turn."""
    header = f"| Data | Fifth | Blend | TF-IDF, all neighbours | TF-IDF, {NEIGHBOUR_COUNT} neighbours |"
    print(header + "\n" + "|---" * 5 + "|")
    for task in (TASKS[name] for name in ("movielens-latest", "retail", "movietweetings")):
        dataset = task.load_test_holdout(directory).train if is_validation else load(directory / task.path).dataset
        for fold in range(EVALUATED_FOLD_COUNT):
            holdout = hide_items(dataset, fold, seed=int(is_validation))
            train = holdout.train.with_catalogue_items()
            is_hidden = train.popularity == 0
            qualities = [evaluate_blend(task, holdout, train, Candidates(is_hidden))]
            qualities += [evaluate_tfidf(holdout, is_hidden, count) for count in (is_hidden.sum(), NEIGHBOUR_COUNT)]
            measures = " | ".join(f"{quality.ndcg:.4f}" for quality in qualities)
            print(f"| {task.title} | {fold + 1} | {measures} |", flush=True)


def report_scale(_directory: Path, _is_validation: bool) -> None:
    print("| Catalogue | Fit, CPU s | All top tens, CPU s | Content arrays, MB | Peak MB |\n" + "|---" * 5 + "|")
    for book_count in (100_000, 1_000_000):
        dataset = load(get_library_path(book_count, SCALE_USER_COUNT)).dataset.with_catalogue_items()
        start_time = time.process_time()
        model = Blend().fit(FitContext(dataset))
        fit_end_time = time.process_time()
        for users in np.array_split(np.arange(len(dataset.users)), len(dataset.users) // model.min_batch_size):
            model.recommend_top_n(dataset.get_histories(users), Candidates(), LIST_LENGTH)
        times = f"{fit_end_time - start_time:.1f} | {time.process_time() - fit_end_time:.1f}"
        size = sum(array.nbytes for array in model.signal_arrays["content"].values()) / 1e6
        peak_size = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
        print(f"| {book_count:,} | {times} | {size:.0f} | {peak_size:.0f} |", flush=True)


def load_holdout(task: Task, directory: Path, is_validation: bool) -> Holdout:
    holdout = task.load_test_holdout(directory)
    return task.split_validation(holdout) if is_validation else holdout


def replace_items(dataset: Dataset, items: IdIndex) -> Dataset:
    """Return `dataset` without a catalogue, and with `items` in its rows too."""
    rows = dataset.interactions
    row_items = replace(rows.items, labels=items.labels, attributes=items.attributes)
    return replace(dataset, items=items, interactions=replace(rows, items=row_items), catalogue=None)


def hide_items(dataset: Dataset, fold: int, seed: int) -> Holdout:
    """Hold out all rows of a random fifth of the items, which stay in the catalogue."""
    rows = dataset.get_labelled_rows()
    is_hidden = (np.random.default_rng(seed).integers(FOLD_COUNT, size=len(rows.items)) == fold)[rows.item]
    dataset = replace(dataset, catalogue=Catalogue(rows.items, np.ones(len(rows.items), bool)))
    train, test = (merge_subset(rows.select(mask), dataset) for mask in (~is_hidden, is_hidden))
    return build_holdout("test", "a fifth of the items", train, test, RelevanceRule())


def evaluate_blend(task: Task, holdout: Holdout, train: Dataset, candidates: Candidates | None = None) -> Quality:
    model = Blend(task.tuning_split).fit(FitContext(train))

    def recommend_batch(users: np.ndarray) -> ScoredItems:
        return model.recommend_top_n(train.get_histories(users), candidates or Candidates(), LIST_LENGTH)

    return measure_quality(replace(holdout, train=train), select_test_users(holdout), recommend_batch)


def evaluate_tfidf(holdout: Holdout, is_hidden: np.ndarray, neighbour_count: int) -> Quality:
    """Score a hidden item by its summed cosines to the history items that have it among their nearest hidden ones."""
    train = holdout.train.with_catalogue_items()
    items = train.items
    documents = [
        " ".join([items.get_label(item), *(tag for tags in items.attributes.values() for tag in tags.get_tags(item))])
        for item in range(len(items))
    ]
    vectors = csr_array(TfidfVectorizer(stop_words="english").fit_transform(documents))
    cosines = (vectors @ vectors[is_hidden].T).toarray()
    cosines[cosines < np.partition(cosines, -neighbour_count)[:, [-neighbour_count]]] = 0

    def recommend_batch(users: np.ndarray) -> ScoredItems:
        histories = train.get_histories(users)
        scores = np.zeros(histories.values.shape)
        scores[:, is_hidden] = binarise(histories.values) @ cosines
        shortlist = shortlist_scores(ItemScores(scores), histories, Candidates(is_hidden), LIST_LENGTH)
        return select_top_n(shortlist, LIST_LENGTH)

    return measure_quality(replace(holdout, train=train), select_test_users(holdout), recommend_batch)


if __name__ == "__main__":
    main()
