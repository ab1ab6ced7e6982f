"""The EASE signal (Steck, 2019): a ridge regression of each popular item on all the others."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.linalg import lapack  # eager, because `limit_blas_threads` affects only libraries that are already loaded

from ... import progress
from ...data.dataset import Dataset
from ...data.histories import Histories
from ...data.id_index import MISSING_INDEX
from ...data.store import Arrays
from ...linalg.arrays import Array, split_range
from ...linalg.sparse import (
    CsrMatrix,
    broadcast_by_row,
    count_per_row,
    filter_values,
    make_csr_view,
    replace_values,
    sum_by_column,
)
from ...linalg.top_k import argsort_descending
from ...memoization import locked_cached_property
from ...parallel import parallel_map
from .base import Capability, HistorySignal, SignalData, Term, compute_unit
from .config import EaseConfig
from .preference import PreferenceScale

_USERS_PER_BATCH = 3000
_WORK_SAMPLE_SIZE = 5000  # users


class EaseSignal(HistorySignal):
    """`arrays["matrix"][a, b]` is the coefficient of `arrays["items"][a]` in the regression of `arrays["items"][b]`.

    `arrays["slots"]` maps each item to its row and column of the matrix, or to MISSING_INDEX.
    """

    name = "ease"
    terms = (
        Term("preference", "taste", 1.0, min_weight=0.1),
        Term("summed_preference", "taste", 0.0),
        Term("cubed_preference", "taste", 0.5, Capability.RATINGS),
        Term("amount", "taste", 0.3, Capability.AMOUNTS),
        Term("frequency", "taste", 0.3, Capability.REPEAT_COUNTS),
        Term("medium_term_preference", "taste", 0.3, Capability.TIMES),
        Term("long_term_preference", "taste", 0.5, Capability.TIMES),
    )

    @classmethod
    def fit(cls, data: SignalData) -> Arrays:
        return cls.prepare_fit(data)(1.0)

    @classmethod
    def prepare_fit(cls, data: SignalData) -> Callable[[float], Arrays]:
        solver = EaseSolver(data.dataset, data.scale, data.config.ease)
        slots = np.full(len(data.dataset.items), MISSING_INDEX, np.int32)
        slots[solver.items] = np.arange(len(solver.items))
        sample = _map_to_slots(data.sample_feature("preference"), slots, len(solver.items))

        def solve(ridge_multiple: float) -> Arrays:
            matrix = solver.solve(ridge_multiple)
            return {"items": solver.items, "slots": slots, "matrix": matrix, "unit": compute_unit(sample @ matrix)}

        return solve

    @locked_cached_property
    def transposed_matrix(self) -> Array:
        """The matrix with the coefficients of each target contiguous in memory."""
        return np.ascontiguousarray(self.arrays["matrix"].T)

    def get_slot_inputs(self, histories: Histories) -> CsrMatrix:
        """Return the non-zero inputs of the items that the matrix covers, with shape (batch, slots)."""

        def compute() -> CsrMatrix:
            inputs = replace_values(histories.values, self.get_inputs(histories)["taste"])
            return _map_to_slots(inputs, self.arrays["slots"], len(self.arrays["items"]))

        return histories.memoize((self, "slots"), compute)

    def get_entries(self, sources: Array, targets: Array) -> Array:
        matrix = self.arrays["matrix"]
        rows, columns = self.arrays["slots"][sources], self.arrays["slots"][targets]
        row_starts = np.maximum(rows, 0) * len(matrix)
        entries: Array = matrix.take(np.add.outer(row_starts, np.maximum(columns, 0)))
        entries[rows == MISSING_INDEX] = 0
        entries *= columns != MISSING_INDEX
        return entries

    def add_scores(self, histories: Histories, scores: Array) -> None:
        scores[:, self.arrays["items"]] += self.get_slot_inputs(histories) @ self.arrays["matrix"]


class EaseSolver:
    """Computes the Gram matrix once, and then solves for any ridge."""

    def __init__(self, dataset: Dataset, scale: PreferenceScale, config: EaseConfig) -> None:
        self._config = config
        self.items = np.sort(argsort_descending(dataset.popularity)[: config.max_items])
        rows = self._sample_users(dataset.matrix)
        popularity = sum_by_column(rows).astype(np.float64)
        mean_popularity = max(float(popularity @ popularity) / max(rows.nnz, 1), 1.0)  # scales the Gram matrix
        self._base_ridge = config.ridge_factor * mean_popularity**config.ridge_power
        self._rows = self._weight_rows(rows, scale)[:, self.items]
        self._uses_dual_form = 2 * rows.shape[0] < len(self.items)
        if self._uses_dual_form:
            self._rows = self._rows.toarray()
            self._gram = self._rows @ self._rows.T
        else:
            self._gram = _compute_item_gram(self._rows, config.min_dense_history_length)

    def solve(self, ridge_multiple: float) -> Array:
        """Return the float32 coefficients among `self.items`, with a zero diagonal."""
        matrix = _invert_with_ridge(self._gram, ridge_multiple * self._base_ridge)
        if self._uses_dual_form:  # the Woodbury identity gives the same solution from the smaller system
            matrix = self._rows.T @ (matrix @ self._rows)
            matrix /= 1 - matrix.diagonal()
        else:
            matrix /= -matrix.diagonal()
        np.fill_diagonal(matrix, 0)
        return matrix

    def _sample_users(self, matrix: CsrMatrix) -> CsrMatrix:
        """Return all rows, or as many evenly spaced rows as `max_products` allows."""
        user_count = matrix.shape[0]
        stride = user_count // _WORK_SAMPLE_SIZE + 1
        lengths = count_per_row(matrix[::stride][:, self.items])
        work = stride * np.sum(np.minimum(lengths, self._config.min_dense_history_length) ** 2, dtype=np.float64)
        if work <= self._config.max_products:
            return matrix
        sample_size = int(user_count * self._config.max_products / work) + 1
        return matrix[np.linspace(0, user_count - 1, sample_size).astype(np.int64)]

    def _weight_rows(self, rows: CsrMatrix, scale: PreferenceScale) -> CsrMatrix:
        """Normalise the ratings, down-weight active users, and rescale to a mean square of 1."""
        user_weights = np.maximum(count_per_row(rows), 1) ** (-self._config.activity_damping / 2)
        values = scale.normalise(rows.data) * broadcast_by_row(rows, user_weights.astype(np.float32))
        if values.any():
            values /= np.sqrt(np.mean(values * values, dtype=np.float64))
        return replace_values(rows, values)


def _map_to_slots(inputs: CsrMatrix, slots: Array, slot_count: int) -> CsrMatrix:
    mapped = make_csr_view(inputs.data, slots[inputs.indices], inputs.indptr, slot_count)
    return filter_values(mapped, (mapped.indices != MISSING_INDEX) & (mapped.data != 0))


def _compute_item_gram(rows: CsrMatrix, min_dense_length: int) -> Array:
    """Return rowsᵀ @ rows as a dense float32 array."""
    is_dense = count_per_row(rows) >= min_dense_length
    dense_users = np.flatnonzero(is_dense)
    batches = [np.flatnonzero(~is_dense)]
    batches += [dense_users[batch] for batch in split_range(len(dense_users), _USERS_PER_BATCH)]

    def multiply_batch(users: Array) -> Any:
        batch = rows[users]
        if not is_dense[users].any():
            return (batch.T.tocsr() @ batch).toarray()
        dense_batch = batch.toarray()
        return dense_batch.T @ dense_batch

    gram = np.zeros((rows.shape[1], rows.shape[1]), np.float32)
    for index, product in enumerate(parallel_map(multiply_batch, batches)):
        progress.report("Learning tastes", index / len(batches))
        gram += product
    return gram


def _invert_with_ridge(gram: Array, ridge: float) -> Array:
    """Return (gram + ridge × I)⁻¹ by Cholesky decomposition, which takes half the time of `scipy.linalg.inv`."""
    regularised = gram.copy()
    regularised[np.diag_indices_from(regularised)] += ridge
    factor, status = lapack.spotrf(regularised.T, overwrite_a=True)  # the transpose is Fortran-ordered, so no copy
    if status:
        raise np.linalg.LinAlgError(f"The Gram matrix is not positive definite with ridge={ridge:g}.")
    upper, _ = lapack.spotri(factor, overwrite_c=True)
    inverse: Array = np.add(upper, upper.T, order="C")
    np.fill_diagonal(inverse, upper.diagonal())
    return inverse
