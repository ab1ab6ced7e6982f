import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests.core.recommenders.datasets import (
    attach_catalogue,
    fit_blend,
    generate_dataset,
    property_settings,
    random_catalogue_datasets,
)
from tui_recommender.core.data.item_content import get_item_content
from tui_recommender.core.recommenders.blend.content import ContentSignal


def find_signal(model):
    return next((signal for signal in model.signals if isinstance(signal, ContentSignal)), None)


@property_settings
@given(random_catalogue_datasets, st.integers(0, 100))
def test_every_scoring_method_agrees_with_the_dense_matrix(dataset, item):
    signal = find_signal(fit_blend(dataset))
    items = np.arange(len(dataset.items))
    item %= len(items)
    histories = dataset.get_histories(np.arange(len(dataset.users)))
    matrix = signal.get_entries(items, items)
    expected = signal.build_input_matrix(histories) @ matrix
    candidates = np.tile([*items, -1], (len(histories), 1))
    by_terms = np.tensordot(list(signal.term_weights.values()), signal.score_terms(histories, candidates), 1)

    np.testing.assert_allclose(signal.compute_scores(histories), expected, atol=1e-5)
    np.testing.assert_allclose(by_terms, np.pad(expected, [(0, 0), (0, 1)]), atol=1e-5)
    np.testing.assert_allclose(signal.score_item(histories, item), expected[:, item], atol=1e-5)
    np.testing.assert_allclose(signal.score_item(histories.get_row(0), item), expected[0, item], atol=1e-5)


@property_settings
@given(random_catalogue_datasets)
def test_an_entry_needs_a_shared_feature_and_no_cold_item_is_pruned(dataset):
    signal = find_signal(fit_blend(dataset))
    items = np.arange(len(dataset.items))
    vectors = get_item_content(dataset.items).matrix
    shares_feature = ((vectors @ vectors.T).toarray() > 0) & ~np.eye(len(items), dtype=bool)
    has_entry = signal.get_entries(items, items) != 0
    is_cold = dataset.popularity == 0

    assert not (has_entry & ~shares_feature).any()
    np.testing.assert_array_equal(has_entry[:, is_cold], shares_feature[:, is_cold])


def test_the_postings_of_a_frequent_feature_are_bounded():
    signal = find_signal(fit_blend(attach_catalogue(generate_dataset(0, "counts", "dates"), cold_count=5000)))
    assert np.diff(signal.postings.indptr).max() <= 2 * 4
    assert signal.tail_vectors.nnz > 5000


def test_a_dataset_without_a_catalogue_has_no_content_signal():
    model = fit_blend(generate_dataset(0, "counts", "dates"))
    assert find_signal(model) is None
    assert "content" not in model.signal_arrays
