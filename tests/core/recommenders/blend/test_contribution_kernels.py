from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.core.recommenders.datasets import (
    COMPILED_CONFIG,
    fit_blend,
    property_settings,
    random_catalogue_datasets,
    random_datasets,
)
from tui_recommender.core.recommenders.base import Model
from tui_recommender.core.recommenders.top_n import Candidates


@pytest.mark.parametrize("fields", [{}, {"prefers_kernels": False, "chunk_size": 100}], ids=["compiled", "numpy"])
@property_settings
@given(random_datasets | random_catalogue_datasets, st.booleans(), st.sampled_from([1, 5, 100]))
def test_batch_table_equals_the_table_of_the_explanations(fields, dataset, repeats, n):
    model = replace(fit_blend(dataset, COMPILED_CONFIG, repeats=repeats), **fields)
    histories = dataset.get_histories(np.arange(32) % len(dataset.users))
    top = model.recommend_top_n(histories, Candidates(repeats=repeats), n)

    actual = model.tabulate_contributions(histories, top)
    expected = Model.tabulate_contributions(model, histories, top)

    if len(top.item) == 0:
        assert actual.totals.size == expected.totals.size == 0
        return
    assert actual.reasons == expected.reasons
    np.testing.assert_array_equal(actual.parts, expected.parts)
    np.testing.assert_array_equal(actual.sources, expected.sources)
    np.testing.assert_allclose(actual.totals, expected.totals, rtol=1e-12, atol=1e-15)
