"""The job that scores one item for many users."""

from dataclasses import dataclass

import numpy as np

from ..linalg.arrays import Array
from ..linalg.sparse import expand_row_indices
from .runner import RowRange
from .scoring import ScoringJob


@dataclass(frozen=True, eq=False)
class AudienceJob(ScoringJob):
    item: int
    user_indices: Array  # the users to score, ascending

    label = "Scoring the users"

    def plan_batches(self) -> list[RowRange]:
        return self._split_users(len(self.user_indices))

    def run(self, row_range: RowRange) -> Array:
        """Return the item's float64 score for this range of `user_indices`, with NaN where it is excluded."""
        batches = []
        for histories in self._iter_histories(self.user_indices[slice(*row_range)]):
            scores = self.model.score_item(histories, self.item).astype(np.float64)
            for excluded in self.candidates.get_exclusions(histories):
                scores[expand_row_indices(excluded)[excluded.indices == self.item]] = np.nan
            batches.append(scores)
        return np.concatenate(batches)
