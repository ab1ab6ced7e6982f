"""A weighted mean of two cosines: that of two users' mean sentence embeddings, and that of their word counts."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..data.dataset import PostDataset, Posts
from ..data.histories import AD_HOC_USER, Histories
from ..linalg.arrays import Array, compute_row_dots
from ..linalg.quantization import QuantizedVectors
from ..linalg.sparse import CsrMatrix
from .base import TIE_TOLERANCE, Contributions, Distances, MetricLabels
from .cosine import Cosine

_FLOAT32_TOLERANCE = 1e-5  # bounds the error of a float32 dot product of unit vectors


@dataclass(frozen=True, eq=False)
class UserEmbeddings:
    vectors: Array  # (users, dimensions) float32: each user's centred mean at unit length, or 0 without posts
    centre: Array  # (dimensions,), subtracted from every post's vector


@dataclass(frozen=True, eq=False)
class Semantic(Cosine):
    """The value is at most 1, and negative if two users deviate from the centre in opposite directions."""

    word_share: float = 0.1  # the weight of the cosine of words; that of the embeddings has the rest
    centring: float = 1.0  # the fraction of the mean over all users that is subtracted
    centre_prior: float = 20.0  # pseudo-users at the origin, since the mean of a few users is their own content

    requires_overlap = False
    uses_texts = True
    min_batch_size = 32

    @property
    def posts(self) -> Posts:
        assert isinstance(self.dataset, PostDataset)
        return self.dataset.posts

    @cached_property  # without a lock, so that a thread that waits for the embeddings can be cancelled
    def user_embeddings(self) -> UserEmbeddings:
        """Pickled with this object, so that a cluster's workers need neither the posts nor the model."""
        author, user_count = self.posts.author, len(self.dataset.users)
        post_counts = np.bincount(author[author >= 0], minlength=user_count)
        means = self.context.post_vectors.sum_by_author(author, user_count)
        means /= np.maximum(post_counts, 1)[:, None]
        scale = self.centring / (np.count_nonzero(post_counts) + self.centre_prior)
        centre = (scale * means.sum(axis=0, dtype=np.float64)).astype(np.float32)
        return UserEmbeddings(_centre_and_normalise(means, centre), centre)

    def get_mixed_vectors(self) -> tuple[Array, CsrMatrix]:
        """Return the dense and the sparse columns of the users' vectors, whose dot products are the metric's values."""
        inverse_norms = 1 / np.where(self.user_norms > 0, self.user_norms, np.inf)
        words = self.index.by_row.multiply(self.word_share**0.5 * inverse_norms[:, None]).tocsr()
        return (1 - self.word_share) ** 0.5 * self.user_embeddings.vectors, words

    def prepare(self) -> None:
        _ = self.user_embeddings
        super().prepare()

    def embed_queries(self, queries: Histories) -> Array:
        """Return (queries, dimensions) vectors like those of `user_embeddings`."""
        return queries.memoize((self, "embeddings"), lambda: self._compute_query_embeddings(queries))

    def get_added_text(self, queries: Histories, row: int) -> str:
        """Return the text that a query has beyond any stored posts. Word counts without a text are joined into one."""
        if queries.texts is not None:
            return queries.texts[row].strip()
        counts = queries.values[[row]]
        if queries.users[row] != AD_HOC_USER:
            counts = counts - self.dataset.matrix[[queries.users[row]]]
        return " ".join(self.dataset.items.ids[word] for word in counts.indices[counts.data > 0])

    def embed_text(self, text: str) -> Array:
        """Return the (1, dimensions) vector that a stored post with this `text` has."""
        return QuantizedVectors.from_vectors(self.context.text_encoder.encode([text])).take(slice(None))

    def compute_distances(self, queries: Histories) -> Distances:
        vectors, query_vectors = self.user_embeddings.vectors, self.embed_queries(queries)
        words = self._get_word_distances(queries)
        distances = self.word_share * words.values
        distances -= (1 - self.word_share) * (query_vectors @ vectors.T)
        distances[~query_vectors.any(axis=1)] = np.nan
        distances[:, self._users_without_posts] = np.nan
        return Distances(distances, words.shared, absolute_tolerance=_FLOAT32_TOLERANCE)

    def compute_exact_distances(
        self, queries: Histories, query_rows: Array, users: Array, approximate: Array
    ) -> tuple[Array, Array | float]:
        query_vectors = self.embed_queries(queries)[query_rows]
        cosines = np.einsum("ij,ij->i", query_vectors, self.user_embeddings.vectors[users], dtype=np.float64)
        word_distances = self._get_word_distances(queries).values[query_rows, users]
        distances = self.word_share * word_distances - (1 - self.word_share) * cosines
        return np.where(np.isnan(approximate), np.nan, distances), TIE_TOLERANCE

    def compute_contributions(self, query: Histories, other: Histories) -> Contributions:
        word_terms = super().compute_contributions(query, other).by_item
        assert word_terms is not None
        embedding_term = (1 - self.word_share) * self.compute_embedding_cosine(query, other)
        return Contributions(self.word_share * word_terms, embedding_term=embedding_term)

    def compute_embedding_cosine(self, query: Histories, other: Histories) -> float:
        return float(self.embed_queries(query)[0].astype(np.float64) @ self.embed_queries(other)[0])

    def get_labels(self) -> MetricLabels:
        return MetricLabels("Semantic", f"{1 - self.word_share:.0%} meaning + {self.word_share:.0%} words")

    def estimate_work_per_query(self) -> float:
        return super().estimate_work_per_query() + 8 * len(self.dataset.users)

    def build_pair_formula(self) -> None:  # type: ignore[override]
        """The compiled search visits only the pairs that share a word."""

    @cached_property
    def _users_without_posts(self) -> Array:
        return np.flatnonzero(~self.user_embeddings.vectors.any(axis=1))

    def _get_word_distances(self, queries: Histories) -> Distances:
        """Return the negated cosines of the words, with 0 where either user has none."""

        def compute() -> Distances:
            with np.errstate(divide="ignore", invalid="ignore"):
                distances = Cosine.compute_distances(self, queries)
            return replace(distances, values=np.nan_to_num(distances.values, copy=False))

        return queries.memoize((self, "words"), compute)

    def _compute_query_embeddings(self, queries: Histories) -> Array:
        stored = self.user_embeddings
        if queries.embeddings is not None:
            return _centre_and_normalise(queries.embeddings.astype(np.float32), stored.centre)
        vectors: Array = stored.vectors[queries.users]
        for row in np.flatnonzero(queries.stored_rows == AD_HOC_USER):
            post_vectors = np.empty((0, len(stored.centre)), np.float32)
            if queries.users[row] != AD_HOC_USER:
                posts = np.flatnonzero(self.posts.author == queries.users[row])
                post_vectors = self.context.post_vectors.get_post_vectors(posts)
            if text := self.get_added_text(queries, int(row)):
                post_vectors = np.vstack([post_vectors, self.embed_text(text)])
            mean = post_vectors.sum(axis=0, keepdims=True) / max(len(post_vectors), 1)
            vectors[row] = _centre_and_normalise(mean, stored.centre)[0]
        return vectors


def _centre_and_normalise(means: Array, centre: Array) -> Array:
    """Modify `means` in place, and return it. A row of zeros, which stands for no posts, is unchanged."""
    np.subtract(means, centre, out=means, where=means.any(axis=1, keepdims=True))
    norms = np.sqrt(compute_row_dots(means, means))
    means /= np.where(norms > 0, norms, 1)[:, None]
    return means
