"""Predicts ratings beside a model that has catalogue-only items, with a predictor that was fitted without them."""

from dataclasses import dataclass

import numpy as np

from ..data.histories import Histories
from ..data.id_index import MISSING_INDEX
from ..fit_context import FitContext
from ..linalg.arrays import Array
from .base import Algorithm, RatingPredictor


@dataclass(frozen=True, eq=False)
class _TruncatingPredictor(RatingPredictor):
    predictor: RatingPredictor
    item_count: int  # that `predictor` knows

    def predict(self, histories: Histories, query: Array, item: Array) -> Array:
        known_item = np.where(item < self.item_count, item, MISSING_INDEX)
        return self.predictor.predict(histories.truncate_items(self.item_count), query, known_item)


def fit_rating_predictor(algorithm: Algorithm, context: FitContext) -> RatingPredictor | None:
    """Return the predictor of `algorithm`. Catalogue-only items have no ratings, so they take no part in its fit."""
    base_context = context.base_context or context
    predictor = algorithm.fit_rating_predictor(base_context)
    if predictor is None or base_context is context:
        return predictor
    return _TruncatingPredictor(predictor, len(base_context.dataset.items))
