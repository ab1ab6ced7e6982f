"""A signal that is added to the registry is fitted, weighted, scored and explained."""

import numpy as np
import pytest

from tests.core.recommenders.datasets import COMPILED_CONFIG, SMALL_EASE_CONFIG, fit_blend, generate_dataset
from tui_recommender.core.data.query import UserQuery
from tui_recommender.core.recommenders.blend.base import HistorySignal, Term
from tui_recommender.core.recommenders.blend.signals import SIGNALS
from tui_recommender.core.recommenders.top_n import Candidates


class SuccessorSignal(HistorySignal):
    """Item i predicts item i + 1."""

    name = "successor"
    terms = (Term("preference", "successor", 0.5, min_weight=0.1),)

    @classmethod
    def fit(cls, data):
        return {"matrix": np.eye(len(data.dataset.items), k=1, dtype=np.float32)}

    def get_entries(self, sources, targets):
        return self.arrays["matrix"][np.ix_(sources, targets)]

    def add_scores(self, histories, scores):
        scores += self.build_input_matrix(histories) @ self.arrays["matrix"]


@pytest.mark.parametrize("config", [SMALL_EASE_CONFIG, COMPILED_CONFIG], ids=["small", "large"])
def test_registered_signal_contributes_to_lists_and_explanations(monkeypatch, config):
    monkeypatch.setitem(SIGNALS, SuccessorSignal.name, SuccessorSignal)
    dataset = generate_dataset(0, "counts", "dates", users=200)
    model = fit_blend(dataset, config)
    assert model.parameters.weights.user_count > 0
    assert model.get_learned_weights()["successor"] > 0

    histories = dataset.get_histories(np.arange(64))
    scores = model.compute_blend_scores(histories)
    top = model.recommend_top_n(histories, Candidates(), 5)
    np.testing.assert_allclose(top.score, scores[top.query, top.item])
    np.testing.assert_allclose(model.score_item(histories, 3), scores[:, 3], rtol=1e-5)

    (explanation,) = model.explain(UserQuery.from_values({2: 1}).to_histories(len(model.items)), np.array([3]))
    assert ("successor", 2) in [(part.reason, part.item) for part in explanation.contributions]
