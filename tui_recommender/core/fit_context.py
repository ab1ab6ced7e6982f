"""The input of every fit: a dataset, its settings, and the intermediate results that several methods share."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from . import progress
from .allocator import raise_malloc_trim_threshold
from .biases import BiasConfig, Biases, fit_biases
from .data.catalogue import pad_matrix
from .data.dataset import Dataset
from .data.post_vectors import PostVectors
from .data.store import Arrays, ArrayStore, PrefixedArrayStore
from .data.weighting import ItemMeanFilled, LogIdf, UnitLength, Weighting
from .embedding import Embedder, hash_texts
from .linalg import pca
from .linalg.inverted_index import InvertedIndex
from .linalg.sparse import CHUNK_SIZE, CsrMatrix, make_csr_view
from .memoization import compute_once, locked_cached_property
from .settings import Settings
from .text_encoder import TextEncoder


@dataclass(frozen=True, eq=False)
class FitContext:
    source_dataset: Dataset
    settings: Settings = field(default_factory=Settings)
    store: ArrayStore = field(default_factory=ArrayStore)
    single_query: bool = False  # skip the indexes that amortize only over many queries
    bias_config: BiasConfig = field(default_factory=BiasConfig)
    chunk_size: int = CHUNK_SIZE  # values processed at a time; results do not depend on it
    transposed_matrix: CsrMatrix | None = None  # items × users, if already computed
    base_context: FitContext | None = None  # of a `catalogue_context`: the one without catalogue-only items
    embedder: Embedder | None = None  # None where no model is available, as on a cluster's worker
    _memo: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    @locked_cached_property
    def dataset(self) -> Dataset:
        """`source_dataset`, with the vocabulary of posts limited to the size in `settings`."""
        return self.source_dataset.limit_vocabulary(self.settings.get_effective("vocabulary"))

    @property
    def catalogue_context(self) -> FitContext:
        """The context on `dataset.with_catalogue_items()`, for the methods that can score an item without users."""
        dataset = self.dataset.with_catalogue_items()
        if dataset is self.dataset:
            return self
        return self.memoize("catalogue", lambda: replace(self, source_dataset=dataset, base_context=self))

    @property
    def is_weighted(self) -> bool:
        return bool(self.settings.get_effective("weighting") == "auto")

    def memoize[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        """Return `compute()`, cached in memory under `key` for the lifetime of this context."""
        return compute_once(self._memo, key, compute)

    def load_or_compute(self, key: str, compute: Callable[[], Arrays]) -> Arrays:
        """Return `compute()`, cached under `key` in `store`, which is on disk for a large source."""
        return self.store.load_or_compute(f"{key}, on {len(self.dataset.items)} items", compute)

    def split_into_batches(self, user_count: int, min_batch_size: int = 1) -> list[slice]:
        """Return slices over `user_count` rows, sized so that a dense score matrix per batch fits in the CPU cache."""
        size = max(self.chunk_size // (2 * max(self.dataset.matrix.shape)), min_batch_size)
        return [slice(start, min(start + size, user_count)) for start in range(0, user_count, size)]

    @property
    def text_encoder(self) -> TextEncoder:
        return self._require_embedder().encoder

    @cached_property  # the store has its own lock, under which a waiting thread shows progress and can be cancelled
    def post_vectors(self) -> PostVectors:
        """The sentence embeddings of `dataset.posts`. The first access may take minutes, and can be resumed."""
        dataset = self.source_dataset  # it has the same posts, and spares a search the limiting of the vocabulary
        if dataset.posts is None:
            raise ValueError(f"post_vectors requires a dataset of posts, not of {dataset.kind}")
        embedder, texts = self._require_embedder(), dataset.posts.texts
        text_hashes = self.store.load_or_compute("text hashes", lambda: {"hashes": hash_texts(texts)})["hashes"]
        return embedder.store.embed_texts(texts, text_hashes, embedder.encoder)

    def _require_embedder(self) -> Embedder:
        if self.embedder is None:
            raise ValueError("this FitContext was created without an embedder")
        return self.embedder

    @locked_cached_property
    def item_user_matrix(self) -> CsrMatrix:
        """The dataset's matrix transposed to items × users."""
        if self.base_context is not None:
            return pad_matrix(self.base_context.item_user_matrix, self.dataset.matrix.shape[::-1])
        if self.transposed_matrix is not None:
            return self.transposed_matrix

        def transpose() -> Arrays:
            progress.report("Indexing the items")
            columns = self.dataset.matrix.tocsc()
            return {"values": columns.data, "users": columns.indices, "offsets": columns.indptr}

        arrays = self.load_or_compute("by item", transpose)
        return make_csr_view(arrays["values"], arrays["users"], arrays["offsets"], len(self.dataset.users))

    @locked_cached_property
    def item_context(self) -> FitContext:
        """A context with the items as rows, on which any similarity compares items."""
        dataset = self.dataset
        transposed = Dataset.from_matrix(
            dataset.traits.transposed_kind, self.item_user_matrix, dataset.items, dataset.users
        )
        store = PrefixedArrayStore(self.store, f"of {len(dataset.items)} items: ")
        return FitContext(
            transposed, self.settings, store, chunk_size=self.chunk_size, transposed_matrix=dataset.matrix
        )

    @locked_cached_property
    def inverted_index(self) -> InvertedIndex:
        """The index from items to their users, with unweighted values."""
        return self._build_index(self.dataset.matrix, lambda: self.item_user_matrix)

    def get_weighted_index(self, weighting: Weighting) -> InvertedIndex:
        def build() -> InvertedIndex:
            weighted = weighting.apply(self.dataset.matrix)
            if weighted is self.dataset.matrix:
                return self.inverted_index
            return self._build_index(weighted, lambda: weighted.tocsc().T)

        return self.memoize(("index", weighting.name), build)

    def _build_index(self, matrix: CsrMatrix, transpose: Callable[[], CsrMatrix]) -> InvertedIndex:
        is_large = matrix.nnz > 4 * self.chunk_size
        if is_large and self.single_query:
            return InvertedIndex(matrix, None, self.chunk_size)
        if is_large:
            raise_malloc_trim_threshold()
        return InvertedIndex(matrix, transpose(), self.chunk_size)

    def get_weighting(self, power: int) -> Weighting:
        """Return the row weighting for metrics that are based on the L1 (`power` 1) or L2 (`power` 2) norm."""
        if self.dataset.traits.has_ratings or not self.is_weighted:
            return Weighting(self.dataset)
        return self.memoize(("weighting", power), lambda: LogIdf(self.dataset, power))

    @locked_cached_property
    def pca_weighting(self) -> Weighting:
        if not (self.dataset.traits.has_ratings and self.is_weighted):
            return self.get_weighting(2)
        cell_count = len(self.dataset.users) * len(self.dataset.items)
        is_dense = 2 * self.dataset.matrix.nnz > cell_count
        if is_dense:
            return ItemMeanFilled(self.dataset)
        return UnitLength(self.dataset)

    @locked_cached_property
    def components(self) -> pca.PrincipalComponents:
        component_count = self.settings.get_effective("components")

        def fit() -> Arrays:
            return vars(pca.fit(self.pca_weighting.apply(self.dataset.matrix), component_count))

        key = f"{component_count} components by {self.pca_weighting.name}"
        return pca.PrincipalComponents(**self.load_or_compute(key, fit))

    @locked_cached_property
    def biases(self) -> Biases:
        arrays = self.load_or_compute(repr(self.bias_config), lambda: fit_biases(self.dataset, self.bias_config))
        return Biases(self.bias_config, float(arrays["mean"][0]), arrays["user"], arrays["item"])
