"""Properties of a fitted blend on any dataset."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.core.factories import make_recommender
from tests.core.recommenders.datasets import fit_blend, generate_dataset, property_settings, random_datasets
from tui_recommender.core.recommenders.blend.model import BlendModel


@property_settings
@given(random_datasets, st.booleans())
def test_contributions_sum_to_every_score(dataset, repeats):
    model = fit_blend(dataset, repeats=repeats)
    items = np.arange(len(dataset.items))
    for user in range(min(len(dataset.users), 5)):
        history = dataset.get_history(user)
        personal = sum(parts.sum(axis=0) for parts in model.compute_history_contributions(history, items).values())
        prior = sum(model.prior_contributions.values()) * model.boost
        np.testing.assert_allclose(personal + prior, model.compute_blend_scores(history)[0], rtol=1e-4, atol=1e-5)


@property_settings
@given(random_datasets, st.booleans())
def test_reasons_sum_to_the_score_and_name_only_history_items(dataset, repeats):
    recommender = make_recommender(dataset)
    for user in range(min(len(dataset.users), 5)):
        history = dataset.get_history(user).values
        own_values = {dataset.items.ids[item]: value for item, value in zip(history.indices, history.data, strict=True)}
        for row in recommender.recommend(dataset.users.ids[user], repeats=repeats, predict=False):
            assert sum(reason.part for reason in row.because) == pytest.approx(row.score, abs=1e-9)
            assert row.voters == []
            for reason in row.because:
                is_personal = reason.reason in ("taste", "next", "again")
                assert reason.item in own_values if is_personal else reason.item is None
                assert reason.reason != "again" or (repeats and reason.item == row.item)
                assert reason.reason != "next" or dataset.times is not None
                assert reason.reason != "trending" or dataset.has_dates


@property_settings
@given(st.integers(0, 10_000), st.sampled_from([None, "dates"]))
def test_low_rating_never_contributes_positive_taste(seed, times):
    dataset = generate_dataset(seed, "ratings", times)
    model = fit_blend(dataset)
    for user in range(5):
        history = dataset.get_history(user)
        taste = model.compute_history_contributions(history, np.arange(len(dataset.items)))["taste"]
        assert (taste[history.values.data <= 2] <= 0).all()


@property_settings
@given(random_datasets, st.booleans())
def test_score_is_independent_of_the_batch(dataset, repeats):
    model = fit_blend(dataset, repeats=repeats)
    all_users = dataset.get_histories(np.arange(len(dataset.users)))
    table = model.score(all_users).values
    assert np.isfinite(table).all()
    for user in range(min(len(dataset.users), 5)):
        np.testing.assert_array_equal(model.score(dataset.get_history(user)).values[0], table[user])
    for item in range(0, len(dataset.items), 7):
        np.testing.assert_allclose(model.score_item(all_users, item), table[:, item], rtol=1e-5, atol=1e-6)


def test_fit_is_deterministic_and_picklable():
    dataset = generate_dataset(0, "ratings", "dates", users=200)
    history = dataset.get_history(3)
    model = fit_blend(dataset)
    assert model.parameters.weights.user_count > 0
    scores = model.score(history).values
    np.testing.assert_array_equal(fit_blend(dataset).score(history).values, scores)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).score(history).values, scores)


def test_explanations_are_independent_of_the_chunk_size():
    dataset = generate_dataset(0, "ratings", "dates")
    model = fit_blend(dataset)
    items = np.arange(200) * 7 % len(dataset.items)
    chunked = replace(model, chunk_size=30).explain(dataset.get_history(0), items)
    for actual, expected in zip(chunked, model.explain(dataset.get_history(0), items), strict=True):
        assert actual.contributions == expected.contributions


@pytest.mark.parametrize("kind", ["ratings", "counts"])
def test_arrays_round_trip_without_pickle(kind, tmp_path):
    dataset = generate_dataset(0, kind, "dates", users=200)
    model = fit_blend(dataset, repeats=True)
    assert all(array.dtype.kind in "biuf" for array in model.to_arrays().values())  # or the disk cache skips them
    np.savez(tmp_path / "model.npz", allow_pickle=False, **model.to_arrays())
    with np.load(tmp_path / "model.npz") as arrays:
        loaded = BlendModel.from_arrays(dict(arrays), dataset.items)
    histories = dataset.get_histories(np.arange(20))
    assert loaded.parameters.weights == model.parameters.weights
    np.testing.assert_array_equal(loaded.compute_blend_scores(histories), model.compute_blend_scores(histories))
