"""An inverted index that sums arbitrary terms over the columns that query rows share with each row of a matrix."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy.sparse import vstack

from .. import progress
from ..parallel import parallel_map
from .arrays import Array, compute_chunk_bounds, compute_offsets
from .sparse import CHUNK_SIZE, CsrMatrix, count_per_row, make_csr_view, split_rows


@dataclass(frozen=True, eq=False)
class Matches:
    """Pairs of a query's stored value and an indexed row's stored value in the same column."""

    query_values: Array  # (matches,)
    row_values: Array  # (matches,)
    rows: Array  # (matches,) indices of the indexed rows
    columns: Array  # the column of each consecutive run of matches
    run_lengths: Array  # the number of matches in each run

    def broadcast_by_column(self, column_values: Array) -> Array:
        """Expand the (columns,) `column_values` to (matches,)."""
        return np.repeat(column_values[self.columns], self.run_lengths)


type TermFunction = Callable[[Matches], Iterable[Array]]  # a generator holds only one (matches,) term in memory


@dataclass(frozen=True, eq=False)
class InvertedIndex:
    """Without `by_column`, each lookup scans `by_row`. For one query, that costs a fifth of transposing it."""

    by_row: CsrMatrix
    by_column: CsrMatrix | None  # the transpose
    chunk_size: int = CHUNK_SIZE

    def get_postings(self, columns: Array) -> tuple[CsrMatrix, Array]:
        """Return a matrix whose rows are posting lists, and the row that belongs to each of `columns`."""
        if self.by_column is not None:
            return self.by_column, columns
        unique_columns, positions = np.unique(columns, return_inverse=True)
        chunks = parallel_map(lambda chunk: chunk[:, unique_columns], split_rows(self.by_row, 4 * self.chunk_size))
        return vstack(list(chunks)).tocsc().T, positions

    def sum_over_shared(self, queries: CsrMatrix, compute_terms: TermFunction, dtype: type = np.float64) -> list[Array]:
        """Return (queries, rows) arrays: the int32 count of shared columns, then each term's sum over those columns.

        `compute_terms` receives values of `dtype`.
        """
        postings, positions = self.get_postings(queries.indices)
        row_count = self.by_row.shape[0]
        posting_lengths = postings.indptr[positions + 1] - postings.indptr[positions]
        chunk_size = max(self.chunk_size // 2, queries.shape[0] * row_count)
        totals: list[Array] = []
        for start, stop in compute_chunk_bounds(compute_offsets(posting_lengths), chunk_size):
            progress.raise_if_cancelled()
            chunk = postings[positions[start:stop]]
            run_lengths = count_per_row(chunk)
            matches = Matches(
                query_values=np.repeat(queries.data[start:stop].astype(dtype), run_lengths),
                row_values=chunk.data.astype(dtype, copy=False),
                rows=chunk.indices,
                columns=queries.indices[start:stop],
                run_lengths=run_lengths,
            )
            # With all of a query's matches in one CSR row, `toarray` sums the duplicate entries.
            query_offsets = chunk.indptr[np.clip(queries.indptr, start, stop) - start]
            ones = np.ones(chunk.nnz, np.int32)
            for index, term in enumerate(chain([ones], compute_terms(matches))):
                sums = make_csr_view(term, chunk.indices, query_offsets, row_count).toarray()
                if index < len(totals):
                    totals[index] += sums
                else:
                    totals.append(sums)
        return totals

    def count_shared(self, queries: CsrMatrix) -> Array:
        """Return the (queries, rows) int32 numbers of columns in which both have a stored value."""
        return self.sum_over_shared(queries, lambda _: (), np.float32)[0]
