"""The vector space in which users are clustered and plotted."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Protocol

from ..data.histories import Histories
from ..fit_context import FitContext
from ..linalg.arrays import Array
from ..linalg.pca import PrincipalComponents
from ..similarity.pca_distance import list_loading_titles, project_queries
from .config import GroupingConfig
lazy from .parallel_analysis import has_structure


class UserSpace(Hashable, Protocol):
    @property
    def context(self) -> FitContext: ...

    @property
    def components(self) -> PrincipalComponents:
        """The PCA of the users' vectors, with the coordinates of every user."""

    @property
    def has_values(self) -> Array:
        """The (users,) mask of those whose vector is not 0."""

    def has_query_values(self, query: Histories) -> bool:
        """Return whether the vector of one ad hoc user is not 0."""

    def project_queries(self, queries: Histories) -> Array:
        """Return the (queries, components) coordinates of stored or ad hoc users."""

    def list_loading_titles(self, component: int, sign: int) -> list[str]:
        """Return the titles of the items with the largest positive (`sign` 1) or negative (`sign` -1) loadings."""

    def has_structure(self, config: GroupingConfig) -> bool:
        """Return whether the vectors have more structure than shuffled copies of them."""


@dataclass(frozen=True)
class ItemSpace:
    """The `UserSpace` of the weighted values, with one dimension per item."""

    context: FitContext

    @property
    def components(self) -> PrincipalComponents:
        return self.context.components

    @property
    def has_values(self) -> Array:
        return self.context.dataset.activity > 0

    def has_query_values(self, query: Histories) -> bool:
        return bool(query.item_counts[0])

    def project_queries(self, queries: Histories) -> Array:
        return project_queries(self.context, queries)

    def list_loading_titles(self, component: int, sign: int) -> list[str]:
        return list_loading_titles(self.context, component, sign)

    def has_structure(self, config: GroupingConfig) -> bool:
        return has_structure(self.context.dataset.matrix, config)
