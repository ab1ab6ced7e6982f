"""Fits the blend: learns the weights and the ridge on a validation split, and the signals on the whole dataset."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from ... import progress
from ...data.dataset import Dataset
from ...data.sampling import sample_users
from ...evaluation.holdout import Holdout, RelevanceRule
from ...evaluation.measures import LIST_LENGTH
from ...evaluation.splits import EmptyTestSetError, Split
from ...fit_context import FitContext
from ...linalg.arrays import Array
from ...linalg.sparse import CsrMatrix, broadcast_by_row, count_per_row, replace_values
from ...parallel import run_in_background
from ..base import Algorithm, RatingPredictor
from ..catalogue_ratings import fit_rating_predictor
from ..vote.model import NeighbourVote
from .base import BlendParameters, BlendWeights, Capability, SignalData
from .config import BlendConfig
from .model import BlendModel
from .preference import PreferenceScale
from .signals import BOOST_FEATURES, SIGNALS, detect_capabilities, select_terms
lazy from ...linalg.blas import limit_blas_threads
lazy from .weight_fitting import ExampleBuilder, fit_weights, select_candidates

_RATING_PREDICTOR = NeighbourVote("residual")  # the vote with the lowest rating error


@dataclass(frozen=True)
class _RidgeFit:
    weights: BlendWeights
    loss: float


@dataclass(frozen=True)
class Blend(Algorithm):
    split: Split = field(default_factory=Split)  # the task that the weights are learned for
    repeats: bool = False
    config: BlendConfig = field(default_factory=BlendConfig)

    def fit(self, context: FitContext) -> BlendModel:
        dataset = context.dataset
        arrays = context.load_or_compute(repr(self), lambda: self._fit_model(dataset).to_arrays())
        model = BlendModel.from_arrays(arrays, dataset.items)
        return replace(model, prefers_kernels=self.config.should_compile(dataset), chunk_size=context.chunk_size)

    def fit_rating_predictor(self, context: FitContext) -> RatingPredictor | None:
        return fit_rating_predictor(_RATING_PREDICTOR, context)

    def estimate_work_per_user(self, context: FitContext) -> float:
        scoring_work = self.config.ease.max_items + len(context.dataset.items)
        if context.dataset.traits.has_ratings:
            return scoring_work + _RATING_PREDICTOR.estimate_work_per_user(context.base_context or context)
        return scoring_work

    def _fit_model(self, dataset: Dataset) -> BlendModel:
        progress.report("Sorting the histories")
        scale = PreferenceScale.from_dataset(dataset)
        is_large = self.config.is_large(dataset)
        capabilities = detect_capabilities(dataset, self.repeats)

        def build_fitter(train: Dataset) -> _SignalFitter:
            # Nothing else refers to the `SignalData`, so its large intermediate arrays are freed on return.
            return _SignalFitter(SignalData(train, scale, self.config, self.split.seed, is_large), capabilities)

        tune = partial(self._tune_weights, dataset, capabilities, build_fitter)
        with limit_blas_threads(), run_in_background(tune) as tuning:
            fitter = build_fitter(dataset)
            progress.report("Fitting the weights of the signals")
            return fitter.fit_model(tuning.result())

    def _tune_weights(
        self, dataset: Dataset, capabilities: Capability, build_fitter: Callable[[Dataset], _SignalFitter]
    ) -> BlendWeights:
        """Return the weights that rank a validation split best, or the defaults if it has too few users."""
        config = self.config.tuning
        terms = select_terms(capabilities)
        features = [feature for feature in BOOST_FEATURES if feature.requires in capabilities]
        defaults = BlendWeights(
            {key: term.default_weight for key, term in terms.items()},
            {feature.name: feature.default_exponent for feature in features},
        )
        holdout = self._split_validation(dataset)
        if holdout is None or len(users := self._select_validation_users(holdout)) < config.min_users:
            return defaults

        train = holdout.train.with_catalogue_items()
        fitter = build_fitter(train)
        prefers_kernels = len(users) * len(train.items) > self.config.large_cell_count
        initial_model = replace(fitter.fit_model(defaults), prefers_kernels=prefers_kernels)
        candidates = select_candidates(initial_model, train, users, self.repeats, config.candidate_count)
        builder = ExampleBuilder(train, users, _compute_gains(holdout.select_relevant_items()[users]), candidates)
        if builder.user_count < config.min_users:
            return defaults

        def fit_for_ridge(multiple: float) -> _RidgeFit:
            progress.raise_if_cancelled()
            model = initial_model if multiple == 1 else fitter.fit_model(replace(defaults, ridge_multiple=multiple))
            weights, loss = fit_weights(builder.build_examples(model), terms, features, config)
            return _RidgeFit(replace(weights, ridge_multiple=multiple), loss)

        # Try the base ridge, one step below it, and a second step in the direction that lowers the loss.
        lower_multiple = 1 / config.ridge_step
        base, lower = fit_for_ridge(1.0), fit_for_ridge(lower_multiple)
        next_multiple = lower_multiple / config.ridge_step if lower.loss < base.loss else config.ridge_step
        return min(base, lower, fit_for_ridge(next_multiple), key=lambda fit: fit.loss).weights

    def _split_validation(self, dataset: Dataset) -> Holdout | None:
        config = self.config.tuning
        if len(dataset.users) < config.min_users:
            return None
        split = self.split
        if split.cut is not None:  # the training data ends before an evaluation's cut, so it needs an earlier one
            split = replace(split, name="date", cut=None)
        sample = sample_users(dataset, config.max_values, config.min_sample_users, split.seed)
        if sample.catalogue is not None:
            catalogue = sample.catalogue.sample_items(sample.interactions.items, config.max_catalogue_items, split.seed)
            sample = replace(sample, catalogue=catalogue)
        try:
            return split.apply(sample, RelevanceRule(repeats=self.repeats))
        except EmptyTestSetError:
            return None

    def _select_validation_users(self, holdout: Holdout) -> Array:
        """Return the ascending indices of as many users with a relevant item as the limits allow."""
        config = self.config.tuning
        rng = np.random.default_rng(self.split.seed)
        users = rng.permutation(np.flatnonzero(holdout.count_relevant_items()))[: config.max_users]
        keep_mask = np.cumsum(holdout.train.activity[users]) <= config.max_history_values
        keep_mask[: config.min_sample_users] = True
        return np.sort(users[keep_mask])


class _SignalFitter:
    """Does the work that is independent of the ridge once, and then fits a model for any weights."""

    def __init__(self, data: SignalData, capabilities: Capability) -> None:
        self._items = data.dataset.items
        self._scale = data.scale
        self._statistics = data.item_statistics
        self._fit_functions = {
            name: signal.prepare_fit(data)
            for name, signal in reversed(SIGNALS.items())  # EASE last, as its solver retains the most memory
            if any(term.requires in capabilities for term in signal.terms)
        }

    def fit_model(self, weights: BlendWeights) -> BlendModel:
        parameters = BlendParameters(weights, self._scale, self._statistics.features, self._statistics.disliked)
        signal_arrays = {name: fit(weights.ridge_multiple) for name, fit in self._fit_functions.items()}
        return BlendModel(self._items, parameters, signal_arrays)


def _compute_gains(relevant: CsrMatrix) -> CsrMatrix:
    """Return what a hit at rank 1 adds to its user's nDCG, which is less for a user with many relevant items."""
    ideal_dcg = np.cumsum(1 / np.log2(np.arange(LIST_LENGTH) + 2))
    gains = 1 / ideal_dcg[np.minimum(count_per_row(relevant), LIST_LENGTH) - 1]
    return replace_values(relevant, broadcast_by_row(relevant, gains))
