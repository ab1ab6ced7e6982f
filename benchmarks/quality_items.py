"""Compare the similar items with those of implicit's ALS factors, by their overlap in genres, which no method sees.

The films with at least ten ratings are scored. Half of them (--validation) were used to choose constants, and the other
half are reported.
"""

import argparse

import numpy as np
from implicit.als import AlternatingLeastSquares
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

from tui_recommender import Recommender

K = 10
MIN_RATING_COUNT = 10
ALS_SETTINGS = [(64, 0.01), (32, 10), (64, 30), (16, 10)]  # (factor count, regularisation)


def compute_genre_overlap(genres: np.ndarray, items: np.ndarray, similar_lists: list) -> np.ndarray:
    """Return each item's mean Jaccard index of genres over its list. A list shorter than K is padded with zeros."""
    means = []
    for item, similar_items in zip(items, similar_lists, strict=True):
        intersection = (genres[similar_items] & genres[item]).sum(axis=1)
        union = (genres[similar_items] | genres[item]).sum(axis=1)
        means.append((intersection / np.maximum(union, 1)).sum() / K)
    return np.array(means)


def find_similar_by_metric(recommender: Recommender, items: np.ndarray, metric: str) -> list:
    index = recommender.dataset.items
    return [[index.find(row.item) for row in recommender.similar(index.ids[item], metric, K)] for item in items]


def find_similar_by_als(recommender: Recommender, items: np.ndarray, factor_count: int, regularisation: float) -> list:
    with threadpool_limits(1, "blas"):
        model = AlternatingLeastSquares(factor_count, regularisation, random_state=0, num_threads=1)
        model.fit(csr_matrix(recommender.dataset.matrix, copy=True), show_progress=False)
        similar_lists, _ = model.similar_items(items, N=K + 1)
    return [similar[similar != item][:K] for item, similar in zip(items, similar_lists, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.quality_items", description=__doc__)
    parser.add_argument("source", help="a dataset with genres, such as the directory ml-latest-small")
    parser.add_argument("--attribute", default="genres", help="the item attribute that contains the genres")
    parser.add_argument("--validation", action="store_true", help="score the validation half of the films")
    arguments = parser.parse_args()
    recommender = Recommender(arguments.source)
    genres = recommender.dataset.items.attributes[arguments.attribute].membership.toarray().astype(bool)
    items = np.flatnonzero(recommender.dataset.popularity >= MIN_RATING_COUNT)[0 if arguments.validation else 1 :: 2]

    metrics = ("latent", "cosine", "jaccard", "manhattan")
    lists_by_method = {metric: find_similar_by_metric(recommender, items, metric) for metric in metrics}
    for factor_count, regularisation in ALS_SETTINGS:
        method = f"ALS, {factor_count} factors, regularisation {regularisation:g}"
        lists_by_method[method] = find_similar_by_als(recommender, items, factor_count, regularisation)

    print(f"{len(items):,} films\n")
    print("| Method | Genres' Jaccard | Behind `latent` by, with a 95% interval |\n|---|---|---|")
    latent_overlaps = compute_genre_overlap(genres, items, lists_by_method["latent"])
    for method, similar_lists in lists_by_method.items():
        overlaps = compute_genre_overlap(genres, items, similar_lists)
        differences = latent_overlaps - overlaps
        margin = 1.96 * differences.std(ddof=1) / np.sqrt(len(differences))
        print(f"| {method} | {overlaps.mean():.3f} | {differences.mean():.3f} ± {margin:.3f} |")


if __name__ == "__main__":
    main()
