"""The baseline predictor of ratings: global mean + user bias + item bias."""

from dataclasses import dataclass

import numpy as np

from . import progress
from .data.dataset import Dataset
from .data.store import Arrays
from .linalg.arrays import Array
from .linalg.chunked import ChunkedMatrix
from .linalg.sparse import CsrMatrix, count_per_row, sum_by_column, sum_by_row


@dataclass(frozen=True)
class BiasConfig:
    user_damping: float = 3.0
    item_damping: float = 4.0
    iterations: int = 10


@dataclass(frozen=True, eq=False)
class Biases:
    config: BiasConfig
    mean: float
    user: Array
    item: Array

    def compute_user_biases(self, rows: CsrMatrix) -> Array:
        """Return each row's bias by the fit's last step, so a copy of a stored user's row gets that user's bias."""
        expected = self.mean + self.item[rows.indices]
        residual_sums = sum_by_row(rows, rows.data - expected)
        biases: Array = residual_sums / (count_per_row(rows) + self.config.user_damping)
        return biases


def fit_biases(dataset: Dataset, config: BiasConfig) -> Arrays:
    """Return the arrays `mean` (1,), `user` (users,) and `item` (items,), fitted by alternating ridge regressions."""
    matrix = dataset.matrix
    is_rated = ChunkedMatrix(matrix, binary=True)
    user_totals = sum_by_row(matrix, matrix.data)
    mean = user_totals.sum() / max(matrix.nnz, 1)
    user_residuals = user_totals - mean * dataset.activity
    item_residuals = sum_by_column(matrix, matrix.data) - mean * dataset.popularity

    user = np.zeros(len(dataset.users))
    item = np.zeros(len(dataset.items))
    for iteration in range(config.iterations):
        progress.report("Fitting rating biases", iteration / config.iterations)
        item = (item_residuals - is_rated.multiply_transposed(user)) / (dataset.popularity + config.item_damping)
        user = (user_residuals - is_rated.multiply(item)) / (dataset.activity + config.user_damping)
    return {"mean": np.array([mean]), "user": user, "item": item}
