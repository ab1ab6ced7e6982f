import numpy as np

from tests.core.factories import make_csr_matrix
from tui_recommender.core.linalg.sparse import binarise, find_positions, get_values, normalise_rows, sum_by_row

MATRIX = make_csr_matrix([0, 0, 2], [0, 1, 1], [3, -4, 0], (4, 2))  # row 2 stores a zero; rows 1 and 3 are empty


def test_find_positions_locates_stored_values_in_one_row_or_many():
    is_stored = np.random.default_rng(0).random((9, 40)) < np.linspace(0, 1, 9)[:, None]
    matrix = make_csr_matrix(*is_stored.nonzero(), np.ones(is_stored.sum()), is_stored.shape)
    expected = np.where(is_stored, is_stored.cumsum().reshape(is_stored.shape) - 1, -1)
    rows, columns = np.indices(is_stored.shape)
    assert find_positions(matrix, rows.ravel(), columns.ravel()).tolist() == expected.ravel().tolist()
    assert [find_positions(matrix, *pair).tolist() for pair in zip(rows, columns, strict=True)] == expected.tolist()


def test_get_values_tells_a_stored_zero_from_a_missing_value():
    np.testing.assert_array_equal(get_values(MATRIX, np.array([2, 2, 0]), np.array([1, 0, -1])), [0, np.nan, np.nan])


def test_binarise_includes_stored_zeros():
    assert binarise(MATRIX).toarray().tolist() == [[1, 1], [0, 0], [0, 1], [0, 0]]


def test_empty_rows_sum_to_zero():
    assert sum_by_row(MATRIX, np.array([1, 2, 4])).tolist() == [3, 0, 4, 0]


def test_normalising_leaves_zero_rows_unchanged():
    assert normalise_rows(MATRIX, 2).toarray().tolist() == [[0.6, -0.8], [0, 0], [0, 0], [0, 0]]
