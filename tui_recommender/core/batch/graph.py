"""The k-nearest-neighbour graph of all users or, under an item similarity, of all items."""

from dataclasses import dataclass, field, replace

import numpy as np

from ..data.histories import Histories
from ..errors import InputError
from ..linalg.arrays import Array, round_significant
from ..linalg.sparse import rank_duplicate_rows
from ..memoization import locked_cached_property
from ..parallel import get_core_count
from ..similarity.base import Similarity
from ..similarity.pairs import Pairs
from ..similarity.search import NeighbourSearch, sort_pairs
from .runner import RowRange, split_into_ranges
lazy from ..linalg.all_pairs.search import AllPairsSearch


@dataclass(frozen=True)
class GraphConfig:
    """Performance thresholds. They do not affect the result."""

    min_work_to_compile: float = 1e8  # values that the NumPy search would read; this many take about a second
    max_entries: int = 1 << 24  # list entries on all cores that the single-pass search may hold in memory
    batch_size: int = 128
    compiled_batch_size: int = 1024
    min_duplicate_rows: int = 1000  # from this many identical rows, their ties dominate the work


@dataclass(frozen=True, eq=False)
class GraphJob:
    similarity: Similarity
    k: int
    allowed: Array | None = None  # mask of the rows that may be listed as neighbours
    is_local: bool = True  # whether all batches run in this process, and so can share a search
    label: str = "Finding everybody's neighbours"
    config: GraphConfig = field(default_factory=GraphConfig)

    uses_times = False

    def __post_init__(self) -> None:
        info = self.similarity.info
        if not info.supports_graph:
            raise InputError(f"{info.name} solves a linear system per list, too slow for all lists. Try cosine.")

    def plan_batches(self) -> list[RowRange]:
        """Do the work that all batches share, and return their ranges."""
        if self._single_pass_entries is None:
            self.similarity.prepare()
        batch_size = self.config.compiled_batch_size if self._is_large else self.config.batch_size
        return split_into_ranges(self._row_count, batch_size, self._list_length)

    def run(self, row_range: RowRange) -> Pairs:
        """Return the neighbours of these rows. `Pairs.query` is the row's index in the dataset."""
        rows = np.arange(*row_range)
        if self._compiled_search is None:
            batches = self.similarity.context.split_into_batches(len(rows))
            pairs = Pairs.concatenate([self._search_with_numpy(rows[batch]) for batch in batches])
        elif self._single_pass_entries is None:
            pairs = self._convert_entries(self._compiled_search.search_rows(rows, self._list_length), rows)
        else:
            pairs = self._convert_entries(self._single_pass_entries[rows], rows)
        return replace(pairs, value=round_significant(pairs.value))

    @property
    def _row_count(self) -> int:
        return len(self.similarity.dataset.users)

    @property
    def _list_length(self) -> int:
        return min(self.k, self._row_count)

    @property
    def _allowed_mask(self) -> Array:
        return np.ones(self._row_count, bool) if self.allowed is None else self.allowed

    def _search_with_numpy(self, rows: Array) -> Pairs:
        search = NeighbourSearch(self.similarity, self.similarity.dataset.get_histories(rows))
        pairs = search.find_nearest(self._list_length, self._candidate_mask).take_first(self._list_length)
        return replace(pairs, query=rows[pairs.query])

    @locked_cached_property
    def _candidate_mask(self) -> Array | None:
        """Shape (1, rows). Ties are broken by index, so only the first few of identical rows can be listed."""
        if self.similarity.uses_texts:  # users with identical rows may have different texts
            return None if self.allowed is None else self.allowed[None, :]
        ranks = rank_duplicate_rows(self.similarity.dataset.matrix, self._allowed_mask)
        if self.allowed is None and ranks.max() < self.config.min_duplicate_rows:
            return None
        mask: Array = self._allowed_mask & (ranks <= self._list_length)
        return mask[None, :]

    @locked_cached_property
    def _is_large(self) -> bool:
        return self._row_count * self.similarity.estimate_work_per_query() > self.config.min_work_to_compile

    @locked_cached_property
    def _min_overlap(self) -> Array:
        all_rows = Histories(self.similarity.dataset.matrix, np.arange(self._row_count))
        min_overlap = NeighbourSearch(self.similarity, all_rows).min_overlap
        return np.ones(self._row_count, int) if min_overlap is None else min_overlap

    @locked_cached_property
    def _compiled_search(self) -> AllPairsSearch | None:
        """None unless the job is large and the metric has a pair formula."""
        formula = self.similarity.build_pair_formula() if self._is_large else None
        if formula is None:
            return None
        return AllPairsSearch.from_formula(formula, self._min_overlap, self._allowed_mask)

    @locked_cached_property
    def _single_pass_entries(self) -> Array | None:
        """The lists of all rows, from a search that visits each pair once. None if batches must search separately."""
        if not self.is_local or self._compiled_search is None:
            return None
        if self._row_count * self._list_length * get_core_count() > self.config.max_entries:
            return None
        return self._compiled_search.search_all(self._list_length, self.label)

    def _convert_entries(self, entries: Array, rows: Array) -> Pairs:
        """Convert the compiled search's structured array, of shape (len(rows), list length), to sorted pairs."""
        query, rank = np.nonzero(entries["shared"])
        matches = entries[query, rank]
        values, tolerance = self.similarity.convert_formula_scores(matches["value"])
        is_thin = matches["shared"] < self._min_overlap[rows[query]]
        pairs = Pairs(query, matches["row"], values, matches["shared"], is_thin)
        pairs = sort_pairs(self.similarity, pairs, tolerance).take_first(self._list_length)
        return replace(pairs, query=rows[pairs.query])
