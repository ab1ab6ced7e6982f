"""Forecasts how active each user will be, which a recommender's scores do not say, as they are normalised per user.

The forecast is a Poisson regression of a user's number of relevant items in a validation split on the features of
their earlier rows. It is then applied to all rows.
"""

from dataclasses import dataclass, field, replace

import numpy as np
lazy from scipy.optimize import minimize
lazy from scipy.special import log_softmax, softmax

from .. import progress
from ..data.dataset import Dataset
from ..data.sampling import sample_users
from ..data.store import Arrays
from ..evaluation.holdout import RelevanceRule
from ..evaluation.splits import EmptyTestSetError, Split
from ..fit_context import FitContext
from ..linalg.arrays import Array, compute_chunk_bounds
from ..linalg.sparse import CHUNK_SIZE, CsrMatrix, count_per_row, slice_rows, sum_by_row
from ..parallel import parallel_map
from .popularity import estimate_time_range

_PERIOD_COUNT = 64  # one bit of a uint64 each


@dataclass(frozen=True)
class ActivityForecast:
    """A frozen configuration. Ages and horizons are fractions of the dataset's time range."""

    split: Split = field(default_factory=Split)  # the task that the weights are learned for
    repeats: bool = False
    horizons: tuple[float, ...] = (0.03, 0.3)  # time constants of the decayed item counts
    age_offset: float = 0.01  # added to the age of a user's latest row, before its logarithm is taken
    penalty: float = 2.0  # L2 penalty towards equal activity, relative to a loss with a weight of 1 per active user
    min_users: int = 30
    min_active_users: int = 10  # with a relevant item in the validation split
    max_values: int = 1_000_000  # a larger dataset is sampled by user before it is split
    min_sample_users: int = 2000

    def predict(self, context: FitContext) -> Array | None:
        """Return each user's float64 activity, with a mean of 1, or None without times or with too few users."""
        arrays = context.memoize(self, lambda: context.load_or_compute(repr(self), lambda: self._fit(context.dataset)))
        return arrays["activity"] if len(arrays["activity"]) else None

    def _fit(self, dataset: Dataset) -> Arrays:
        no_forecast = {"activity": np.zeros(0)}
        # Without times, only the length of a history is known, and the blend's scores account for that already.
        if dataset.times is None or len(dataset.users) < self.min_users:
            return no_forecast
        progress.report("Forecasting the users' activity")
        split = self.split
        if split.name == "auto" and dataset.has_dates:  # no other split shows which users come back
            split = replace(split, name="date")
        sample = sample_users(dataset, self.max_values, self.min_sample_users, split.seed)
        try:
            holdout = split.apply(sample, RelevanceRule(repeats=self.repeats))
        except EmptyTestSetError:
            return no_forecast
        counts = holdout.count_relevant_items()
        if np.count_nonzero(counts) < self.min_active_users:
            return no_forecast

        uses_dates = holdout.split == "date"
        features = self._compute_features(holdout.train, uses_dates)
        if not uses_dates:  # these splits skip a short history by design, which is no evidence of inactivity
            is_tested = count_per_row(holdout.test_matrix) > 0
            features, counts = features[is_tested], counts[is_tested]
        weights = _fit_weights(features, counts, self.penalty)
        shares = softmax(self._compute_features(dataset, uses_dates) @ weights)
        return {"activity": shares * len(shares)}

    def _compute_features(self, dataset: Dataset, uses_dates: bool) -> Array:
        """Return float64 (users, features) logarithms. A feature that `dataset` lacks is constant."""
        matrix = dataset.matrix
        times = dataset.times if uses_dates else None
        start_time, end_time = (0.0, 0.0) if times is None else estimate_time_range(times)
        min_liked_value = matrix.data.mean(dtype=np.float64) if dataset.traits.has_ratings else None

        def compute_for_chunk(bounds: tuple[int, int]) -> Array:
            rows = slice_rows(matrix, *bounds)
            stored = slice(*matrix.indptr[list(bounds)])
            item_counts = np.maximum(count_per_row(rows), 1)
            rows_per_item = liked_shares = np.ones(len(item_counts))
            if dataset.repeat_counts is not None:
                rows_per_item = np.maximum(sum_by_row(rows, dataset.repeat_counts[stored]) / item_counts, 1)
            if min_liked_value is not None:
                liked_shares = (sum_by_row(rows, rows.data >= min_liked_value) + 1) / (item_counts + 2)
            features = [item_counts, rows_per_item, liked_shares]
            if times is not None:
                ages = (end_time - times[stored].astype(np.float64)) / (end_time - start_time or 1.0)
                ages = np.maximum(np.fmin(ages, 1), 0)  # an unknown time counts as the oldest
                features += self._compute_date_features(rows, ages.astype(np.float32))
            return np.log(np.column_stack(features))

        return np.concatenate(list(parallel_map(compute_for_chunk, compute_chunk_bounds(matrix.indptr, CHUNK_SIZE))))

    def _compute_date_features(self, rows: CsrMatrix, ages: Array) -> list[Array]:
        """Return positive (rows,) arrays: the decayed counts, the latest row's age, and the count of active periods."""
        is_nonempty = count_per_row(rows) > 0
        starts = rows.indptr[:-1][is_nonempty]
        latest_ages, period_counts = np.ones((2, len(is_nonempty)))
        latest_ages[is_nonempty] = np.minimum.reduceat(ages, starts)
        periods = np.minimum(ages * _PERIOD_COUNT, _PERIOD_COUNT - 1).astype(np.uint64)
        period_counts[is_nonempty] = np.bitwise_count(np.bitwise_or.reduceat(1 << periods, starts))
        decayed_counts = [1 + sum_by_row(rows, np.exp(ages / -horizon)) for horizon in self.horizons]
        return [*decayed_counts, latest_ages + self.age_offset, period_counts]


def _fit_weights(features: Array, counts: Array, penalty: float) -> Array:
    """Return the weights under which `softmax(features @ weights)` best predicts each user's share of `counts`."""
    # A user's items come in bursts, so the evidence is the number of active users, not of items.
    active_count = np.count_nonzero(counts)
    targets = counts * (active_count / counts.sum())

    def compute_loss(weights: Array) -> tuple[float, Array]:
        log_shares = log_softmax(features @ weights)
        loss = penalty * weights @ weights - targets @ log_shares
        return float(loss), 2 * penalty * weights + (active_count * np.exp(log_shares) - targets) @ features

    weights: Array = minimize(compute_loss, np.zeros(features.shape[1]), jac=True, method="L-BFGS-B").x
    return weights
