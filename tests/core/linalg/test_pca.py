import numpy as np
import pytest

from tests.core import reference
from tests.core.factories import generate_table, make_table_recommender

SHAPES = {"small": (30, 40), "large": (420, 300), "few items": (9000, 12), "few users": (12, 9000), "wide": (90, 1500)}


def fit_pca(table, kind, **settings):
    return make_table_recommender(table, kind, **settings).fit_context.components


@pytest.mark.parametrize("kind", ["ratings", "counts"])
@pytest.mark.parametrize("shape", SHAPES)
def test_coordinates_and_variance_ratios_match_a_dense_svd(shape, kind):
    table = generate_table(kind, *SHAPES[shape], density=0.2)
    pca = fit_pca(table, kind, components=6)
    expected = reference.compute_pca_coordinates(table, kind, None)
    signs = np.sign(np.sum(pca.coordinates * expected[:, :6], axis=0))
    np.testing.assert_allclose(pca.coordinates, expected[:, :6] * signs, atol=1e-6)
    np.testing.assert_allclose(pca.variance_ratios, np.sum(expected**2, axis=0)[:6] / np.sum(expected**2), atol=1e-9)


@pytest.mark.parametrize("shape", ["small", "large", "wide"])
def test_largest_loading_of_each_axis_is_positive(shape):
    axes = fit_pca(generate_table("counts", *SHAPES[shape]), "counts").axes
    np.testing.assert_array_equal(axes.max(axis=0), np.abs(axes).max(axis=0))


@pytest.mark.parametrize(("copy_count", "item_count"), [(2, 40), (150, 300), (20, 2000)])
def test_component_count_is_limited_by_rank(copy_count, item_count):
    table = np.tile(generate_table("counts", user_count=4, item_count=item_count), (copy_count, 1))
    variance_ratios = fit_pca(table, "counts").variance_ratios
    assert len(variance_ratios) == 3
    assert variance_ratios.sum() == pytest.approx(1)
