"""The vector space of the metric `semantic`: the users' sentence embeddings, followed by their words."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array, hstack

from .. import progress
from ..data.histories import AD_HOC_USER, Histories
from ..fit_context import FitContext
from ..linalg import pca
from ..linalg.arrays import Array, split_range
from ..linalg.sparse import CsrMatrix, normalise_rows
from ..similarity.pca_distance import TITLES_PER_POLE
from ..similarity.semantic import Semantic
from .config import GroupingConfig
from .parallel_analysis import has_dense_structure, has_structure

_MAX_FIT_USERS = 10_000  # the PCA is fitted on a sample, since each of its iterations reads every dense row
_CHUNK_SIZE = 1 << 14  # users projected at a time


@dataclass(frozen=True, eq=False)
class SemanticSpace:
    """A `UserSpace`. The `axes` of its `components` are only the words' rows, so that loadings index the items."""

    similarity: Semantic
    components: pca.PrincipalComponents
    embedding_axes: Array  # (dimensions, components)
    has_values: Array

    @classmethod
    def from_similarity(cls, similarity: Semantic) -> SemanticSpace:
        embeddings, words = similarity.get_mixed_vectors()
        has_values = np.any(embeddings, axis=1)
        sample = np.sort(np.random.default_rng(0).permutation(np.flatnonzero(has_values))[:_MAX_FIT_USERS])
        matrix = hstack([csr_array(embeddings[sample]), words[sample]], format="csr", dtype=np.float32)
        fitted = pca.fit(matrix, similarity.context.settings.get_effective("components"))
        embedding_axes, word_axes = np.split(fitted.axes, [embeddings.shape[1]])
        coordinates = np.empty((len(embeddings), len(fitted.centre)))
        space = cls(similarity, replace(fitted, axes=word_axes, coordinates=coordinates), embedding_axes, has_values)
        for users in split_range(len(coordinates), _CHUNK_SIZE):
            progress.raise_if_cancelled()
            coordinates[users] = space._project(embeddings[users], words[users])
        return space

    @property
    def context(self) -> FitContext:
        return self.similarity.context

    def has_query_values(self, query: Histories) -> bool:
        return bool(self.similarity.embed_queries(query).any())

    def project_queries(self, queries: Histories) -> Array:
        if (queries.stored_rows != AD_HOC_USER).all():
            return self.components.coordinates[queries.users]
        word_share = self.similarity.word_share
        embeddings = (1 - word_share) ** 0.5 * self.similarity.embed_queries(queries)
        words = word_share**0.5 * normalise_rows(self.similarity.weighting.apply(queries.values), 2)
        return self._project(embeddings, words)

    def list_loading_titles(self, component: int, sign: int) -> list[str]:
        words = self.components.find_top_loadings(component, sign, TITLES_PER_POLE)
        return [self.context.dataset.items.get_title(word) for word in words]

    def has_structure(self, config: GroupingConfig) -> bool:
        embeddings = self.similarity.user_embeddings.vectors
        return has_dense_structure(embeddings, self.has_values, config) or has_structure(
            self.context.dataset.matrix, config
        )

    def _project(self, embeddings: Array, words: CsrMatrix) -> Array:
        coordinates: Array = embeddings @ self.embedding_axes + self.components.project(words)
        return coordinates
