"""Principal component analysis of a sparse matrix, with implicit centring so that it stays sparse."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count

import numpy as np
lazy from scipy.sparse.linalg import LinearOperator, eigsh

from .. import progress
from .arrays import Array
from .blas import limit_blas_threads
from .chunked import ChunkedMatrix
from .sparse import CsrMatrix
from .top_k import argsort_descending, select_largest

_MAX_DENSE_SIZE = 100_000  # rows × columns up to which a dense SVD is fastest
_SOLVER_TOLERANCE = 1e-9
_WIDE_ASPECT_RATIO = 4  # columns per row above which the row Gram matrix is the cheaper eigenproblem


@dataclass(frozen=True, eq=False)
class PrincipalComponents:
    """A fitted PCA, in descending order of variance. All arrays are float64."""

    axes: Array  # (columns, components)
    centre: Array  # (components,) projection of the mean row
    variance_ratios: Array  # (components,) fractions of the total variance
    coordinates: Array  # (rows, components) of the training rows

    def project(self, rows: CsrMatrix) -> Array:
        """Return the (n, components) coordinates of the (n, columns) `rows`."""
        coordinates: Array = rows.astype(np.float64) @ self.axes - self.centre
        return coordinates

    def find_top_loadings(self, component: int, sign: int, max_count: int) -> list[int]:
        """Return the columns with the largest positive (`sign` 1) or negative (`sign` -1) loadings on `component`."""
        loadings = np.round(sign * self.axes[:, component], 9)
        return [column for column in select_largest(loadings, max_count).tolist() if loadings[column] > 0]


def fit(matrix: CsrMatrix, max_components: int) -> PrincipalComponents:
    """Fit up to `max_components` components, omitting those whose variance is only rounding error."""
    progress.report("Fitting PCA")
    row_count, column_count = matrix.shape
    component_count = max(min(max_components, row_count - 1, column_count), 0)
    chunked = ChunkedMatrix(matrix)
    mean = chunked.multiply_transposed(np.ones(row_count)) / row_count
    sum_of_squares = float(np.einsum("i,i", matrix.data, matrix.data, dtype=np.float64))
    total_variance = sum_of_squares - row_count * float(mean @ mean)
    min_variance = 1e-14 * sum_of_squares

    if row_count * column_count <= _MAX_DENSE_SIZE:
        svd = np.linalg.svd(matrix.toarray() - mean, full_matrices=False)
        variances, axes = svd.S**2, svd.Vh.T
        total_variance = float(variances.sum())
        min_variance = 1e-26 * sum_of_squares  # an SVD does not square the matrix, so it retains twice the digits
    elif component_count == 0 or total_variance <= min_variance:
        variances, axes = np.zeros(0), np.zeros((column_count, 0))
    elif column_count > _WIDE_ASPECT_RATIO * row_count:
        variances, axes = _solve_row_gram(chunked, component_count, min_variance)
    else:
        variances, axes = _solve_column_gram(chunked, component_count, mean)

    selected = argsort_descending(variances)[:component_count]
    selected = selected[variances[selected] > min_variance]
    axes = np.take(axes, selected, axis=1)
    # The solver's signs are arbitrary, so make each axis's largest loading positive.
    axes *= [np.sign(axis[np.round(np.abs(axis), 7).argmax()]) for axis in axes.T]
    centre = mean @ axes
    coordinates = chunked.multiply(axes)
    coordinates -= centre
    return PrincipalComponents(axes, centre, variances[selected] / (total_variance or 1), coordinates)


def _solve_column_gram(matrix: ChunkedMatrix, component_count: int, mean: Array) -> tuple[Array, Array]:
    """Return the variances and the axes, which are the eigenpairs of the centred columns' Gram matrix."""
    row_count, column_count = matrix.shape

    def multiply(vector: Array) -> Array:
        mean_term: Array = row_count * np.einsum("i,i", mean, vector) * mean
        return matrix.multiply_gram(vector) - mean_term

    return _find_top_eigenpairs(multiply, column_count, component_count)


def _solve_row_gram(matrix: ChunkedMatrix, component_count: int, min_variance: float) -> tuple[Array, Array]:
    """Return the variances and the axes via the centred rows' Gram matrix, whose eigenvectors are unit coordinates."""

    def multiply(vector: Array) -> Array:
        product = matrix.multiply(matrix.multiply_transposed(vector - vector.mean()))
        return product - float(product.mean())

    variances, coordinates = _find_top_eigenpairs(multiply, matrix.shape[0], component_count)
    is_significant = variances > min_variance
    variances, coordinates = variances[is_significant], coordinates[:, is_significant]
    return variances, matrix.multiply_transposed((coordinates - coordinates.mean(axis=0)) / np.sqrt(variances))


def _find_top_eigenpairs(multiply: Callable[[Array], Array], size: int, k: int) -> tuple[Array, Array]:
    """Return at least the k largest eigenvalues of a symmetric (size, size) operator, and eigenvectors as columns."""
    iterations = count()

    def multiply_with_progress(vector: Array) -> Array:
        iteration = next(iterations)
        progress.report("Fitting PCA", iteration / (iteration + 2 * k))
        return multiply(vector)

    if size <= 2 * k + 1:  # too small for the iterative solver
        return np.linalg.eigh([multiply_with_progress(unit_vector) for unit_vector in np.eye(size)])
    # This resolves the lazy import, and so loads SciPy's BLAS before the thread limit is set.
    operator = LinearOperator((size, size), multiply_with_progress, dtype=np.float64)
    with limit_blas_threads():
        eigenvalues, eigenvectors = eigsh(operator, k, which="LA", tol=_SOLVER_TOLERANCE, rng=np.random.default_rng(0))
    return eigenvalues, eigenvectors
