import numpy as np
import pytest
from scipy.sparse import random_array

from tui_recommender.core.recommenders.blend.tiled_product import multiply_tiled, split_into_tiles


@pytest.mark.parametrize(("row_count", "size"), [(1, 1), (5, 32), (20, 512), (70, 1100)])
def test_tiled_product_is_bit_identical_to_scipy(row_count, size):
    rng = np.random.default_rng(0)
    inputs = random_array((row_count, size), density=0.1, format="csr", dtype=np.float32, rng=rng)
    matrix = rng.standard_normal((size, size), np.float32)
    product = multiply_tiled(inputs, split_into_tiles(matrix))
    np.testing.assert_array_equal(product[:, :size], inputs @ matrix)
    assert not product[:, size:].any()
