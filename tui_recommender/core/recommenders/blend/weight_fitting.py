"""Fits the blend's weights so that each validation user's held-out items rank first among their candidates.

A candidate's probability is a softmax over logit_scale × asinh(blend score). The signals behave like probabilities,
so it should grow as a power of a high score, not exponentially. A uniform noise component models held-out items that
no signal explains, which focuses the fit on the top of the list.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from ... import progress
from ...data.dataset import Dataset
from ...data.id_index import MISSING_INDEX
from ...data.store import Arrays
from ...linalg.arrays import Array, rank_in_group, split_range
from ...linalg.sparse import CHUNK_SIZE, CsrMatrix
from ...parallel import parallel_map
from ..top_n import Candidates
from .base import BlendWeights, Term
from .config import TuningConfig
from .model import BlendModel
from .signals import BoostFeature

_MAX_EXPONENT = 2.0
_TOLERANCE = 1e-5


@dataclass(frozen=True, eq=False)
class Examples:
    """Float32 training examples. A user with too few candidates is padded, with all values 0."""

    term_scores: Array  # (terms, users, candidates), unweighted
    item_features: Array  # (features, users, candidates)
    gains: Array  # (users, candidates): what a hit adds to the user's nDCG, or 0 if the item was not held out
    is_candidate: Array  # (users, candidates)
    hits_per_item: float = 1.0  # averaged over the hits


class ExampleBuilder:
    """Uses the top items of an initial model as candidates. Users with no hit among them are dropped."""

    def __init__(self, dataset: Dataset, users: Array, gains: CsrMatrix, candidates: Array) -> None:
        """`gains` has shape (users, items), and `candidates` is the result of `select_candidates`."""
        rows = np.broadcast_to(np.arange(len(users))[:, None], candidates.shape)
        candidate_gains = gains[rows, np.maximum(candidates, 0)].toarray() * (candidates != MISSING_INDEX)
        has_hit = candidate_gains.any(axis=1)
        self.user_count = int(has_hit.sum())
        self._candidates = candidates[has_hit]
        self._gains = candidate_gains[has_hit]
        self._histories = dataset.get_histories(users[has_hit])
        self._initial_scores: dict[str, Array] = {}
        self._initial_arrays: dict[str, Arrays] = {}

    def build_examples(self, model: BlendModel) -> Examples:
        """Return the examples for `model`. A signal that is unchanged since the first call is not scored again."""
        term_scores = dict(self._initial_scores)
        for signal in model.signals:
            if self._initial_arrays.get(signal.name) is not signal.arrays:
                scores = signal.score_terms(self._histories, self._candidates)
                term_scores |= zip(map(signal.get_term_key, signal.term_weights), scores, strict=True)
        if not self._initial_arrays:  # later models are not retained, as each has its own large EASE matrix
            self._initial_arrays = model.signal_arrays
            self._initial_scores = term_scores
        parameters = model.parameters
        is_candidate = self._candidates != MISSING_INDEX
        features = [parameters.item_features[name][self._candidates] for name in parameters.weights.exponents]
        hit_counts = np.bincount(self._candidates[self._gains > 0])
        return Examples(
            np.array([term_scores[key] for key in parameters.weights.terms], np.float32),
            np.array(features, np.float32) * is_candidate,
            self._gains.astype(np.float32),
            is_candidate.astype(np.float32),
            hits_per_item=float(hit_counts @ hit_counts / max(int(hit_counts.sum()), 1)),
        )


def select_candidates(model: BlendModel, dataset: Dataset, users: Array, repeats: bool, count: int) -> Array:
    """Return the top `count` items of each of `users`, with short rows padded by MISSING_INDEX."""
    count = min(count, len(dataset.items))

    def select_for_batch(batch: Array) -> Array:
        top = model.recommend_top_n(dataset.get_histories(batch), Candidates(repeats=repeats), count)
        items = np.full((len(batch), count), MISSING_INDEX)
        items[top.query, rank_in_group(top.query)] = top.item
        return items

    batch_size = max(CHUNK_SIZE // len(dataset.items), model.min_batch_size)
    batches = [users[batch] for batch in split_range(len(users), batch_size)]
    return np.concatenate(list(parallel_map(select_for_batch, batches)))


def fit_weights(
    examples: Examples, terms: dict[str, Term], features: list[BoostFeature], config: TuningConfig
) -> tuple[BlendWeights, float]:
    """Return the weights that minimise the penalised loss, and that loss per user."""
    defaults = [term.default_weight for term in terms.values()] + [feature.default_exponent for feature in features]
    initial = np.array([*defaults, config.initial_logit_scale])
    penalties = np.full(len(initial), config.weight_penalty)
    for index, feature in enumerate(features, len(terms)):
        # Many hits on one new item are a single observation of the effect of a volatile feature.
        penalties[index] = config.exponent_penalty * (examples.hits_per_item if feature.is_volatile else 1)
    bounds = [(term.min_weight, np.inf) for term in terms.values()]
    bounds += [(-_MAX_EXPONENT, _MAX_EXPONENT)] * len(features) + [(0, np.inf)]
    likelihood = Likelihood(examples, config.noise_odds)
    user_count = len(examples.gains)

    def compute_penalised_loss(parameters: Array) -> tuple[float, Array]:
        progress.raise_if_cancelled()
        loss, gradient = likelihood.compute_loss(parameters)
        deviation = parameters - initial
        loss += float(penalties @ deviation**2)
        gradient += 2 * penalties * deviation
        return loss / user_count, gradient / user_count

    options = {"maxiter": config.max_iterations, "ftol": _TOLERANCE}
    result = minimize(compute_penalised_loss, initial, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    weights, exponents = np.split(result.x[:-1], [len(terms)])
    term_weights = dict(zip(terms, weights.tolist(), strict=True))
    feature_exponents = dict(zip((feature.name for feature in features), exponents.tolist(), strict=True))
    return BlendWeights(term_weights, feature_exponents, user_count=user_count), float(result.fun)


class Likelihood:
    def __init__(self, examples: Examples, noise_odds: float) -> None:
        self._term_scores = examples.term_scores.reshape(len(examples.term_scores), -1)
        self._item_features = examples.item_features.reshape(len(examples.item_features), -1)
        self._is_candidate = examples.is_candidate
        self._hits = np.nonzero(examples.gains)
        gains = examples.gains[self._hits].astype(np.float64)
        self._gains = gains * (len(examples.gains) / gains.sum())  # the mean weight of a user is 1
        self._noise_probabilities = noise_odds / examples.is_candidate.sum(axis=1)[self._hits[0]]

    def compute_scores(self, weights: Array, exponents: Array) -> tuple[Array, Array]:
        """Return the flattened scores and boosts: `compute_blend_scores` as a function of the parameters."""
        boosts = np.exp(exponents @ self._item_features)
        return boosts * (weights @ self._term_scores), boosts

    def compute_loss(self, parameters: Array) -> tuple[float, Array]:
        """Return the negative log likelihood and its gradient. `parameters` is weights, exponents, logit scale."""
        boundaries = [len(self._term_scores), -1]
        weights, exponents, (logit_scale,) = np.split(parameters.astype(np.float32), boundaries)
        scores, boosts = self.compute_scores(weights, exponents)
        compressed_scores = np.arcsinh(scores)
        logits = (logit_scale * compressed_scores).reshape(self._is_candidate.shape)
        probabilities = np.exp(logits - logits.max(axis=1, keepdims=True))
        probabilities *= self._is_candidate
        probabilities /= probabilities.sum(axis=1, keepdims=True)
        hit_probabilities = probabilities[self._hits] + self._noise_probabilities
        loss = -self._gains @ np.log(hit_probabilities)

        responsibilities = self._gains * probabilities[self._hits] / hit_probabilities
        user_responsibilities = np.bincount(self._hits[0], responsibilities, len(probabilities)).astype(np.float32)
        logit_gradient = probabilities * user_responsibilities[:, None]
        logit_gradient[self._hits] -= responsibilities
        score_gradient = logit_gradient.ravel() * logit_scale / np.sqrt(1 + scores * scores)
        weight_gradient = self._term_scores @ (score_gradient * boosts)
        exponent_gradient = self._item_features @ (score_gradient * scores)
        scale_gradient = logit_gradient.ravel() @ compressed_scores
        return float(loss), np.concatenate([weight_gradient, exponent_gradient, [scale_gradient]], dtype=np.float64)
