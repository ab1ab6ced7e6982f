"""Latent factors for the columns of a sparse matrix, by a randomised truncated SVD."""

from dataclasses import dataclass

import numpy as np

from .. import progress
from ..parallel import parallel_map
from .arrays import Array, find_max_magnitude
from .blas import limit_blas_threads
from .chunked import sum_arrays
from .sparse import CsrMatrix, broadcast_by_row, count_per_row, make_transposed_view, replace_values, split_rows

_CHUNK_SIZE = 1 << 21  # large, since each chunk produces a dense (columns, factors) array
_MIN_EIGENVALUE_RATIO = 1e-6  # relative to the largest; smaller ones are float32 rounding error


@dataclass(frozen=True)
class SvdConfig:
    factor_count: int = 24
    oversampling: int = 8  # extra factors that speed up convergence and are then dropped
    iterations: int = 4
    row_damping: float = 0.25  # a row's weight is its number of stored values ** -row_damping
    max_values: int = 2_000_000  # above this, the power iterations use a row sample, and only the final pass all rows


def compute_column_factors(matrix: CsrMatrix, log_transform: bool, config: SvdConfig) -> Array:
    """Return (columns, factors) float64 right singular vectors, scaled by the square roots of the singular values."""
    column_count = matrix.shape[1]
    sample_step = matrix.nnz // config.max_values + 1
    sample = matrix if sample_step == 1 else matrix[::sample_step]
    max_value = find_max_magnitude(matrix.data) or 1.0

    def scale_values(values: Array) -> Array:
        """Return values of at most 1, so that no product overflows float32."""
        if not log_transform:
            return values / max_value
        scaled: Array = np.log1p(values) / np.log1p(max_value)
        return scaled

    def multiply_gram(rows: CsrMatrix, dense: Array) -> Array:
        def multiply_chunk(chunk: CsrMatrix) -> Array:
            values = scale_values(chunk.data)
            damping = np.maximum(count_per_row(chunk), 1) ** -config.row_damping
            weights = values.astype(np.float32) * broadcast_by_row(chunk, damping.astype(np.float32))
            weighted = replace_values(chunk, weights)
            product: Array = make_transposed_view(weighted) @ (weighted @ dense)
            return product

        return sum_arrays(parallel_map(multiply_chunk, split_rows(rows, _CHUNK_SIZE))).astype(np.float64)

    sketch_size = min(config.factor_count + config.oversampling, column_count)
    sketch = np.random.default_rng(0).standard_normal((column_count, sketch_size))
    with limit_blas_threads():
        for iteration in range(config.iterations + 1):
            progress.report("Finding latent factors", iteration / (config.iterations + 1))
            basis = _compute_orthonormal_basis(sketch)
            sketch = multiply_gram(sample if iteration < config.iterations else matrix, basis.astype(np.float32))

    eigenvalues, rotation = np.linalg.eigh(basis.T @ sketch)
    selected = np.argsort(-eigenvalues)[: config.factor_count]
    selected = selected[eigenvalues[selected] > _MIN_EIGENVALUE_RATIO * eigenvalues.max(initial=0)]
    # The sketch holds each singular vector scaled by its eigenvalue, which is the squared singular value.
    coefficients: Array = rotation[:, selected] * eigenvalues[selected] ** -0.75
    return sketch @ coefficients


def _compute_orthonormal_basis(vectors: Array) -> Array:
    """Return an orthonormal basis of a tall array's columns via their Gram matrix, at a tenth of the cost of QR."""
    eigenvalues, eigenvectors = np.linalg.eigh(vectors.T @ vectors)
    keep_mask = eigenvalues > _MIN_EIGENVALUE_RATIO**2 * eigenvalues.max(initial=0)
    coefficients: Array = eigenvectors[:, keep_mask] / np.sqrt(eigenvalues[keep_mask])
    return vectors @ coefficients
