import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from tests.core.recommenders.datasets import (
    COMPILED_CONFIG,
    fit_blend,
    property_settings,
    random_catalogue_datasets,
    random_datasets,
)
from tui_recommender.core.data.histories import AD_HOC_USER, Histories
from tui_recommender.core.recommenders.top_n import Candidates, select_top_n, shortlist_scores


@property_settings
@given(
    random_datasets | random_catalogue_datasets,
    st.booleans(),
    st.sampled_from([1, 5, 100]),
    st.sampled_from([None, 0.3]),
)
def test_compiled_lists_equal_the_numpy_lists(dataset, repeats, n, allowed_share):
    model = fit_blend(dataset, COMPILED_CONFIG, repeats=repeats)
    allowed = None if allowed_share is None else np.random.default_rng(n).random(len(dataset.items)) < allowed_share
    candidates = Candidates(allowed, repeats)
    users = np.arange(64) % len(dataset.users)
    histories = dataset.get_histories(users)

    compiled = model.recommend_top_n(histories, candidates, n)
    expected = select_top_n(shortlist_scores(model.score(histories), histories, candidates, n), n)

    np.testing.assert_array_equal(compiled.query, expected.query)
    np.testing.assert_array_equal(compiled.item, expected.item)
    np.testing.assert_allclose(compiled.score, expected.score, rtol=1e-5, atol=1e-6)


@property_settings
@given(random_catalogue_datasets, st.booleans(), st.booleans())
def test_compiled_lists_rank_cold_items_as_numpy_does(dataset, repeats, is_cold_only):
    model = fit_blend(dataset, COMPILED_CONFIG, repeats=repeats)
    candidates = Candidates(dataset.popularity == 0 if is_cold_only else None, repeats)
    has_item = np.random.default_rng(0).random((64, len(dataset.items))) < 0.1  # cold items too
    histories = Histories(csr_array(5.0 * has_item), np.full(64, AD_HOC_USER))

    compiled = model.recommend_top_n(histories, candidates, 5)
    expected = select_top_n(shortlist_scores(model.score(histories), histories, candidates, 5), 5)

    assert model.min_batch_size > 1
    np.testing.assert_array_equal(compiled.item, expected.item)
    np.testing.assert_array_equal(compiled.score, expected.score)
