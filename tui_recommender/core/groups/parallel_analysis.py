"""Tests for cluster structure by Horn's parallel analysis, since k-means partitions even random data.

Structure is significant if one of the top eigenvalues clearly exceeds its counterpart in every shuffled copy.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy.sparse import csr_array
from scipy.sparse.linalg import svds

from .. import progress
from ..linalg.arrays import Array
from ..linalg.blas import limit_blas_threads
from ..linalg.sparse import (
    CsrMatrix,
    binarise,
    broadcast_by_row,
    count_per_row,
    expand_row_indices,
    replace_values,
    sum_by_column,
    sum_by_row,
)
from .config import GroupingConfig

_EIGENVALUE_COUNT = 4
_SWAP_ROUNDS = 8
_MAX_DENSE_SIZE = 20_000  # rows × columns
_EPSILON = 1e-9


def has_structure(matrix: CsrMatrix, config: GroupingConfig) -> bool:
    """Return whether the (users, items) `matrix` has significant structure in its sparsity pattern or its values."""
    rng = np.random.default_rng(config.seed)
    sample = _sample_rows(matrix, config.test_sample_nnz, rng)
    if min(sample.shape) < 2:
        return False
    shuffle_count = int(np.clip(config.test_sample_nnz // sample.nnz, 1, config.max_shuffle_count))

    def is_significant(observed: CsrMatrix, shuffle: Callable[[CsrMatrix, Generator], CsrMatrix]) -> bool:
        progress.report("Comparing with chance")
        null_eigenvalues = [_compute_eigenvalues(shuffle(observed, rng)) for _ in range(shuffle_count)]
        return _exceeds_null(_compute_eigenvalues(observed), null_eigenvalues, config)

    return is_significant(binarise(sample), _swap_edges) or is_significant(_normalise_values(sample), _shuffle_values)


def has_dense_structure(vectors: Array, row_mask: Array, config: GroupingConfig) -> bool:
    """Return whether the columns of the rows of `vectors` in `row_mask` are significantly correlated."""
    progress.report("Comparing with chance")
    rng = np.random.default_rng(config.seed)
    row_count = config.test_sample_nnz // vectors.shape[1]
    sample = vectors[rng.permutation(np.flatnonzero(row_mask))[:row_count]].astype(np.float64)
    sample -= sample.mean(axis=0)

    def compute_eigenvalues(rows: Array) -> Array:
        return np.linalg.svdvals(rows)[:_EIGENVALUE_COUNT] ** 2

    with limit_blas_threads():
        null_eigenvalues = [compute_eigenvalues(rng.permuted(sample, axis=0)) for _ in range(config.max_shuffle_count)]
        return _exceeds_null(compute_eigenvalues(sample), null_eigenvalues, config)


def _exceeds_null(eigenvalues: Array, null_eigenvalues: list[Array], config: GroupingConfig) -> bool:
    return bool((eigenvalues > config.min_eigenvalue_ratio * np.max(null_eigenvalues, axis=0) + _EPSILON).any())


def _sample_rows(matrix: CsrMatrix, nnz: int, rng: Generator) -> CsrMatrix:
    """Return random rows with at least two values each and about `nnz` in total, without the empty columns."""
    sizes = count_per_row(matrix)
    users = rng.permutation(np.flatnonzero(sizes > 1))
    offsets = np.cumsum(sizes[users]) - sizes[users]
    rows = matrix[users[offsets < nnz]]
    return rows[:, np.unique(rows.indices)]


def _normalise_values(matrix: CsrMatrix) -> CsrMatrix:
    """Return the log-scaled values, centred per item and then standardised per user."""
    values = matrix.data.astype(np.float64)
    values = np.log1p(values - values.min())  # limits the influence of a few huge counts
    values -= (sum_by_column(matrix, values) / sum_by_column(matrix))[matrix.indices]
    sizes = count_per_row(matrix)
    values -= broadcast_by_row(matrix, sum_by_row(matrix, values) / sizes)
    deviations = np.sqrt(sum_by_row(matrix, values**2) / sizes)
    values /= broadcast_by_row(matrix, np.where(deviations > _EPSILON, deviations, np.inf))
    return replace_values(matrix, values)


def _compute_eigenvalues(matrix: CsrMatrix) -> Array:
    """Return the top squared singular values, degree-normalised so that no active user or popular item dominates."""
    squares = matrix.data**2
    if not squares.any():
        return np.zeros(1)
    row_sums = sum_by_row(matrix, squares)
    column_sums = sum_by_column(matrix, squares)
    scale = broadcast_by_row(matrix, row_sums + row_sums.mean())
    scale *= (column_sums + column_sums.mean())[matrix.indices]
    scaled = replace_values(matrix, matrix.data / np.sqrt(scale))
    if matrix.shape[0] * matrix.shape[1] <= _MAX_DENSE_SIZE or min(matrix.shape) <= 2 * _EIGENVALUE_COUNT:
        singular_values = np.linalg.svd(scaled.toarray(), compute_uv=False)
    else:
        singular_values = svds(scaled, _EIGENVALUE_COUNT, tol=0.03, return_singular_vectors=False, rng=0)
    eigenvalues: Array = np.sort(singular_values)[::-1][:_EIGENVALUE_COUNT] ** 2
    return eigenvalues


def _swap_edges(matrix: CsrMatrix, rng: Generator) -> CsrMatrix:
    """Return a copy randomised by double edge swaps, which preserve every row's and column's number of values."""
    item_count = matrix.shape[1]
    users = expand_row_indices(matrix).astype(np.int64)
    items = matrix.indices
    pair_count = matrix.nnz // 2
    for _ in range(_SWAP_ROUNDS):
        first, second = rng.permutation(matrix.nnz)[: 2 * pair_count].reshape(2, pair_count)
        proposed = [users[second] * item_count + items[first], users[first] * item_count + items[second]]
        existing = users * item_count + items
        _, inverse, counts = np.unique(np.concatenate([*proposed, existing]), return_inverse=True, return_counts=True)
        is_unique = counts[inverse[: 2 * pair_count]] == 1
        can_swap = is_unique.reshape(2, pair_count).all(axis=0)
        first, second = first[can_swap], second[can_swap]
        users[first], users[second] = users[second], users[first]
    return csr_array((matrix.data, (users, items)), shape=matrix.shape)


def _shuffle_values(matrix: CsrMatrix, rng: Generator) -> CsrMatrix:
    """Return a copy with the stored values permuted within each column."""
    column_order = np.argsort(matrix.indices, kind="stable")
    shuffled_order = np.lexsort((rng.random(matrix.nnz), matrix.indices))
    values = np.empty_like(matrix.data)
    values[column_order] = matrix.data[shuffled_order]
    return replace_values(matrix, values)
