"""Scores lists and predicted ratings per test user, so that any segment of the users can be summarised later."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..data.catalogue import pad_matrix
from ..data.dataset import Dataset
from ..data.histories import AD_HOC_USER, Histories
from ..fit_context import FitContext
from ..linalg.arrays import Array, gather_group_positions
from ..linalg.sparse import CsrMatrix, count_per_row, filter_values, sum_by_row
from ..memoization import locked_cached_property
from ..messages import Notice
from .holdout import Holdout
from .measures import ACCURACY_MEASURES, LIST_LENGTH, compute_margin_of_error, compute_novelty, find_hits
from .top_lists import TopLists


@dataclass(frozen=True)
class RatingError:
    rmse: float
    rmse_margin: float
    mae: float


@dataclass(frozen=True, eq=False)
class RatingErrorSums:
    """Arrays with one entry per sampled user."""

    squared: Array
    absolute: Array
    rating_counts: Array

    def summarise(self, rows: Array) -> RatingError:
        squared, counts = self.squared[rows], self.rating_counts[rows]
        rmse = float(np.sqrt(squared.sum() / counts.sum()))
        # A user's errors are correlated, so each user counts as one observation (the delta method).
        residuals = (squared - counts * rmse**2) / counts.mean()
        rmse_margin = compute_margin_of_error(residuals) / (2 * rmse or 1)
        return RatingError(rmse, rmse_margin, mae=float(self.absolute[rows].sum() / counts.sum()))


@dataclass(frozen=True, eq=False)
class EvaluationResult:
    """The scores of one method at one k."""

    name: str
    k: int | None
    per_user: dict[str, Array]  # by measure, one value per sampled user; the first measure ranks the methods
    lists: TopLists | None = None  # None for posts
    rating_errors: RatingErrorSums | None = None
    weights: dict[str, float] = field(default_factory=dict)  # from `Model.get_learned_weights`
    notices: Sequence[Notice] = ()


@dataclass(frozen=True, eq=False)
class UserSample:
    """The users on whom every method is tested. A row is an index into `users`."""

    holdout: Holdout
    users: Array  # ascending rows of `holdout.test_matrix`, so the new users are last
    cutoff: int = LIST_LENGTH

    @locked_cached_property
    def held_out(self) -> CsrMatrix:
        return self.holdout.test_matrix[self.users]

    @locked_cached_property
    def relevant(self) -> CsrMatrix:
        positions, _ = gather_group_positions(self.holdout.test_matrix.indptr, self.users)
        return filter_values(self.held_out, self.holdout.is_relevant[positions])

    @locked_cached_property
    def is_scored(self) -> Array:
        """A mask of the rows with a relevant item. The others only have ratings to predict."""
        return count_per_row(self.relevant) > 0

    @locked_cached_property
    def known_count(self) -> int:
        """The number of leading rows whose users are in the training data."""
        return int(np.searchsorted(self.users, len(self.holdout.train.users)))

    @property
    def overall_rows(self) -> Array:
        """The rows of the known users, or all rows if only new users have a relevant item."""
        return np.arange(self.known_count if self.is_scored[: self.known_count].any() else len(self.users))

    def select_scored(self, rows: Array) -> Array:
        scored_rows: Array = rows[self.is_scored[rows]]
        return scored_rows

    def split_into_batches(self, context: FitContext, min_batch_size: int) -> list[slice]:
        """Return slices over the rows, none of which has both known and new users."""
        offset = self.known_count
        new_batches = context.split_into_batches(len(self.users) - offset, min_batch_size)
        known_batches = context.split_into_batches(offset, min_batch_size)
        return known_batches + [slice(offset + batch.start, offset + batch.stop) for batch in new_batches]

    def get_histories(self, train: Dataset, batch: slice) -> Histories:
        """Return the histories in `train` of one of `split_into_batches`. Those of new users are empty."""
        users = self.users[batch]
        if batch.start < self.known_count:
            return train.get_histories(users)
        empty = train.get_histories(users[:0])
        values = pad_matrix(empty.values, (len(users), len(train.items)))
        return replace(empty, values=values, users=np.full(len(users), AD_HOC_USER), excluded=None)

    def score_lists(self, name: str, lists: TopLists) -> EvaluationResult:
        """`lists` has a row per user, with columns of `holdout.test_matrix`, or larger indices for unknown items."""
        hits = find_hits(lists, self.relevant, self.cutoff)
        per_user = {key: measure(hits) for key, measure in ACCURACY_MEASURES.items()}
        train = self.holdout.train
        per_user["novelty"] = compute_novelty(lists, train.popularity, len(train.users))
        return EvaluationResult(name, None, per_user, lists)

    def sum_rating_errors(self, predictions: Array) -> RatingErrorSums:
        """`predictions` is aligned with the values of `held_out`."""
        ratings = self.held_out
        errors = predictions - ratings.data
        squared, absolute = sum_by_row(ratings, errors**2), sum_by_row(ratings, np.abs(errors))
        return RatingErrorSums(squared, absolute, count_per_row(ratings))
