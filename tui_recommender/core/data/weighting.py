"""Row weightings that normalise for a user's activity before users are compared."""

import numpy as np

from ..linalg.arrays import Array
from ..linalg.sparse import CsrMatrix, normalise_rows, replace_values, sum_by_column
from ..memoization import locked_cached_property
from .dataset import Dataset


class Weighting:
    """The identity weighting. Subclasses are fitted on `dataset`, and apply to stored and ad hoc users alike."""

    name = "raw values"

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset

    def apply(self, rows: CsrMatrix) -> CsrMatrix:
        return rows


class LogIdf(Weighting):
    """TF-IDF with a logarithmic term frequency, normalised to unit L1 (`power` 1) or L2 (`power` 2) norm."""

    def __init__(self, dataset: Dataset, power: int) -> None:
        super().__init__(dataset)
        self.power = power
        norm = "sum" if power == 1 else "length"
        self.name = f"log count × idf, {norm} 1"

    @locked_cached_property
    def idf(self) -> Array:
        user_count = len(self.dataset.users)
        idf: Array = 1 + np.log((1 + user_count) / (1 + self.dataset.popularity))
        return idf

    def apply(self, rows: CsrMatrix) -> CsrMatrix:
        weighted = np.log1p(rows.data, dtype=np.float64)
        weighted *= self.idf[rows.indices]
        return normalise_rows(replace_values(rows, weighted), self.power)


class UnitLength(Weighting):
    name = "each user at length 1"

    def apply(self, rows: CsrMatrix) -> CsrMatrix:
        return normalise_rows(rows, 2)


class ItemMeanFilled(Weighting):
    """Subtracts each item's mean, so that a missing rating, stored as 0, is imputed with that mean."""

    name = "unrated = the item's mean"

    @locked_cached_property
    def means(self) -> Array:
        totals = sum_by_column(self.dataset.matrix, self.dataset.matrix.data)
        means: Array = totals / np.maximum(self.dataset.popularity, 1)
        return means

    def apply(self, rows: CsrMatrix) -> CsrMatrix:
        return replace_values(rows, rows.data - self.means[rows.indices])
