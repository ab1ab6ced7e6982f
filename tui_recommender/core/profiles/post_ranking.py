"""Scores posts against a query by BM25, and selects the best. Posts are identified by `PostIndex` rank."""

from collections.abc import Iterable

import numpy as np

from ..linalg.arrays import Array
from ..linalg.top_k import select_smallest_per_row
from .post_index import PostIndex

_SATURATION = 1.2  # BM25's k1 and b, at their customary values
_LENGTH_NORMALISATION = 0.75


def compute_bm25_scores(index: PostIndex, postings: Iterable[tuple[Array, Array]]) -> tuple[Array, Array]:
    """Return the ranks and scores of the posts with any term. `postings` has each term's distinct ranks and counts."""
    lengths = index.relative_lengths
    scores = np.zeros(len(lengths))
    for ranks, counts in postings:
        idf = np.log1p((len(lengths) - len(ranks) + 0.5) / (len(ranks) + 0.5))
        length_factors = 1 - _LENGTH_NORMALISATION + _LENGTH_NORMALISATION * lengths[ranks]
        scores[ranks] += idf * counts * (_SATURATION + 1) / (counts + _SATURATION * length_factors)
    matches = np.flatnonzero(scores)
    return matches, scores[matches]


def select_best_posts(ranks: Array, scores: Array, n: int) -> tuple[Array, Array]:
    """Return the ranks and scores of the `n` highest `scores` that are not NaN. The newer post wins a tie."""
    _, candidates = select_smallest_per_row(-scores[None], n)
    best = candidates[np.lexsort((ranks[candidates], -scores[candidates]))[:n]]
    return ranks[best], scores[best]
