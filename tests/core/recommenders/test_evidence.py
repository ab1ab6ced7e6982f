import numpy as np
import pytest
from hypothesis import given

from tests.core.recommenders.datasets import (
    COMPILED_CONFIG,
    fit_blend,
    generate_dataset,
    property_settings,
    random_datasets,
)
from tui_recommender.core.data.histories import AD_HOC_USER
from tui_recommender.core.fit_context import FitContext
from tui_recommender.core.recommenders.evidence import PAIR_REASONS, PairCounter


def assert_fitted_supports_equal_counted_ones(dataset):
    pairs = fit_blend(dataset, COMPILED_CONFIG).get_citable_pairs()
    item_count = len(dataset.items)
    sources, targets = np.divmod(np.arange(item_count**2), item_count)
    users = np.random.default_rng(0).integers(AD_HOC_USER, len(dataset.users), len(sources))
    fitted, on_demand = PairCounter(FitContext(dataset), pairs), PairCounter(FitContext(dataset), None)
    for reason in PAIR_REASONS if dataset.times is not None else ["taste"]:
        expected = on_demand.count_support(reason, sources, targets, users)
        fitted.fit_support(reason)
        np.testing.assert_array_equal(fitted.count_support(reason, sources, targets, users), expected)


@property_settings
@given(random_datasets)
def test_fitted_supports_equal_those_counted_from_the_rows(dataset):
    assert_fitted_supports_equal_counted_ones(dataset)


@pytest.mark.parametrize("kind", ["ratings", "counts"])
def test_fitted_supports_are_exact_beyond_one_tile_and_one_byte(kind):
    assert_fitted_supports_equal_counted_ones(generate_dataset(0, kind, "dates", users=2500, items=15))


@pytest.mark.parametrize("kind", ["ratings", "counts"])
@pytest.mark.parametrize("user_count", [40, 2500])
def test_next_support_threshold_agrees_with_the_exact_count(kind, user_count):
    dataset = generate_dataset(0, kind, "dates", users=user_count, items=15)
    sources, targets = np.divmod(np.arange(len(dataset.items) ** 2), len(dataset.items))
    users = np.random.default_rng(0).integers(AD_HOC_USER, len(dataset.users), len(sources))
    counter = PairCounter(FitContext(dataset), None)
    counts = counter.count_support("next", sources, targets, users)
    for min_support in (1, 3, int(np.median(counts)), counts.max(), counts.max() + 1):
        has_support = counter.has_next_support(sources, targets, users, min_support)
        np.testing.assert_array_equal(has_support, counts >= min_support)


@pytest.mark.parametrize("reason", PAIR_REASONS)
def test_fitted_support_has_every_pair_with_a_contribution(reason):
    dataset = generate_dataset(0, "ratings", "dates")
    model = fit_blend(dataset, COMPILED_CONFIG)
    support = PairCounter(FitContext(dataset), model.get_citable_pairs()).fit_support(reason)
    for user in range(len(dataset.users)):
        history = dataset.get_history(user)
        rows, targets = model.compute_history_contributions(history, np.arange(len(dataset.items)))[reason].nonzero()
        if len(rows):
            assert support.get_counts(history.values.indices[rows], targets).min() >= 0
    assert support.arrays["sparse"].dtype == np.uint8


def test_supports_are_fitted_only_for_many_requests(monkeypatch):
    dataset = generate_dataset(0, "ratings", "dates")
    pairs = fit_blend(dataset, COMPILED_CONFIG).get_citable_pairs()
    fitted_reasons = []
    monkeypatch.setattr(PairCounter, "fit_support", lambda _, reason: fitted_reasons.append(reason))
    counter = PairCounter(FitContext(dataset), pairs)
    counter.prepare_requests("taste", 1)
    counter.prepare_requests("next", pairs.sparse.nnz)
    assert fitted_reasons == ["next"]
