import numpy as np
import pytest

from tui_recommender.core.linalg.top_k import argsort_descending, select_largest


@pytest.mark.parametrize("n", [1, 2, 4, 10])
def test_lower_index_wins_a_tie(n):
    values = np.array([1, 3, 2, 3, 2, 0])
    assert select_largest(values, n).tolist() == argsort_descending(values)[:n].tolist() == [1, 3, 2, 4, 0, 5][:n]
