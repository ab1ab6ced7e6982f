from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from tests.core.recommenders.datasets import COMPILED_CONFIG, fit_blend, property_settings, random_datasets
from tui_recommender.core.data.exclusions import Exclusion
from tui_recommender.core.data.id_index import MISSING_INDEX
from tui_recommender.core.data.query import UserQuery
from tui_recommender.core.linalg.arrays import take_optional
from tui_recommender.core.linalg.sparse import expand_row_indices, filter_values
from tui_recommender.core.recommenders.blend.base import HistorySignal
from tui_recommender.core.recommenders.blend.history_features import HistoryFeatures
from tui_recommender.core.recommenders.blend.preference import PreferenceScale
from tui_recommender.core.recommenders.top_n import Candidates

USER_COUNT = 16  # the smallest batch that the kernels score
TOLERANCE = 1e-5

seeds = st.integers(0, 10_000)


def generate_histories(dataset, seed):
    """Return a batch with random exclusions, and its dense (batch, items) mask of disliked or returned items."""
    histories = dataset.get_histories(np.arange(USER_COUNT) % len(dataset.users))
    reasons = [Exclusion.NONE, Exclusion.OWNED, Exclusion.DISLIKED, Exclusion.RETURNED]
    excluded = np.random.default_rng(seed).choice(reasons, histories.values.shape, p=[0.7, 0.1, 0.1, 0.1])
    histories = replace(histories, excluded=csr_array(excluded.astype(np.int8)))
    return histories, histories.find_never_offered().toarray() > 0


@property_settings
@given(random_datasets, st.booleans(), seeds)
def test_rejected_item_has_no_positive_contribution(dataset, repeats, seed):
    model = fit_blend(dataset, COMPILED_CONFIG, repeats=repeats)
    histories, is_rejected = generate_histories(dataset, seed)
    for row in range(USER_COUNT):
        history = histories.get_row(row)
        for parts in model.compute_history_contributions(history, np.arange(len(dataset.items))).values():
            assert (parts[is_rejected[row, history.values.indices]] <= 0).all()

    top = model.recommend_top_n(histories, Candidates(repeats=repeats), 5)
    sources = model.tabulate_contributions(histories, top).sources
    assert not is_rejected[top.query, sources][sources != MISSING_INDEX].any()


@property_settings
@given(random_datasets, st.booleans(), seeds)
def test_history_of_rejected_items_raises_no_score(dataset, repeats, seed):
    model = fit_blend(dataset, COMPILED_CONFIG, repeats=repeats)
    histories, is_rejected = generate_histories(dataset, seed)
    keep_mask = is_rejected[expand_row_indices(histories.values), histories.values.indices]
    times, repeat_counts = take_optional(histories.times, keep_mask), take_optional(histories.repeats, keep_mask)
    histories = replace(
        histories, values=filter_values(histories.values, keep_mask), times=times, repeats=repeat_counts
    )
    upper_bounds = model.compute_blend_scores(UserQuery().to_histories(len(dataset.items)))[0] + TOLERANCE

    assert (model.compute_blend_scores(histories) <= upper_bounds).all()
    assert (model.score_item(histories, 0) <= upper_bounds[0]).all()
    compiled = model.recommend_top_n(histories, Candidates(repeats=repeats), 100)
    assert (compiled.score <= upper_bounds[compiled.item]).all()
    candidates = np.tile(np.arange(len(dataset.items)), (USER_COUNT, 1))
    for signal in model.signals:
        if isinstance(signal, HistorySignal):
            assert (signal.score_terms(histories, candidates) <= 0).all()  # the inputs of the weight fitting


def test_longer_history_raises_the_summed_preference_and_lowers_the_short_history_recency():
    short, long = (
        HistoryFeatures(UserQuery.from_history(events, "counts").to_histories(150), PreferenceScale())
        for events in ([(item, 1) for item in range(length)] for length in (30, 150))
    )
    assert long.summed_preference.sum() == pytest.approx(5 * short.summed_preference.sum())
    assert long.medium_term_recency[-1] == pytest.approx(short.medium_term_recency[-1])
    assert long.short_history_recency[-1] == pytest.approx(short.short_history_recency[-1] / 2)
