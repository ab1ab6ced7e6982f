import numpy as np
import pytest
import scipy.sparse

from tests.sources.file_contents import RATINGS
from tests.sources.loaders import load_source, to_dict
from tests.sources.tables.example_inputs import FRAME, WIDE_FRAME


def test_pandas_index_labels_rows_without_shifting_column_positions():
    assert to_dict(load_source(FRAME.iloc[[3, 1, 0, 2]], user_column=1, item_column=2, value_column=3)) == RATINGS
    assert to_dict(load_source(WIDE_FRAME.reset_index(drop=True))) == {"0": RATINGS["Ilka"], "1": RATINGS["Oren"]}
    assert to_dict(load_source(WIDE_FRAME.set_axis([70, 8]))) == {"70": RATINGS["Ilka"], "8": RATINGS["Oren"]}


@pytest.mark.parametrize("matrix_class", [scipy.sparse.csr_matrix, scipy.sparse.coo_array, scipy.sparse.csc_array])
def test_sparse_matrix_keeps_its_shape_and_explicit_zeros(matrix_class):
    matrix = matrix_class(([4.0, 0.0, 2.0], ([0, 0, 11], [1, 2, 1])), shape=(13, 4))
    loaded = load_source(matrix)
    assert loaded.dataset.matrix.shape == (13, 4)
    assert {user: row for user, row in to_dict(loaded).items() if row} == {"0": {"1": 4, "2": 0}, "11": {"1": 2}}
    assert not np.shares_memory(loaded.dataset.matrix.data, matrix.data)


def test_nan_in_a_dense_matrix_is_missing():
    assert to_dict(load_source(np.array([[4, np.nan], [1, 2]]))) == {"0": {"0": 4}, "1": {"0": 1, "1": 2}}
