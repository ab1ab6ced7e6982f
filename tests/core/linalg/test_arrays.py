import numpy as np
import pytest

from tui_recommender.core.linalg.arrays import find_max_magnitude, split_range


@pytest.mark.parametrize(("length", "expected"), [(0, []), (2, [[0, 1]]), (5, [[0, 1], [2, 3], [4]])])
def test_split_range_covers_each_index_once(length, expected):
    assert [list(range(length)[chunk]) for chunk in split_range(length, 2)] == expected


@pytest.mark.parametrize(("values", "expected"), [([], 0), ([1, -3], 3), ([2.5, -1], 2.5)])
def test_max_magnitude_ignores_sign(values, expected):
    assert find_max_magnitude(np.array(values)) == expected
