"""Runs a job over all users or items, in index order and in bounded memory."""

from collections.abc import Iterator
from typing import Protocol

from .. import progress
from ..parallel import parallel_map
lazy from .cluster import run_on_cluster

type RowRange = tuple[int, int]  # start and exclusive stop

_MAX_ENTRIES_PER_BATCH = 1 << 20


class BatchJob[T](Protocol):
    """A job must be picklable for a cluster, and `run` must be thread-safe."""

    @property
    def label(self) -> str: ...

    @property
    def uses_times(self) -> bool:
        """Whether `run` reads the dataset's times and repeat counts."""

    def plan_batches(self) -> list[RowRange]: ...

    def run(self, row_range: RowRange) -> T: ...


def split_into_ranges(row_count: int, batch_size: int, list_length: int = 1) -> list[RowRange]:
    """Return ranges of `batch_size` rows, or fewer if `list_length` results per row would exceed the memory limit."""
    size = min(batch_size, max(_MAX_ENTRIES_PER_BATCH // max(list_length, 1), 1))
    return [(start, min(start + size, row_count)) for start in range(0, row_count, size)]


def run_job[T](job: BatchJob[T], scheduler: str | None = None) -> Iterator[T]:
    """Yield the result of each batch in order. `scheduler` is the address of a Dask cluster, or None for threads."""
    row_ranges = job.plan_batches()
    progress.report(job.label, 0)
    if scheduler is None:
        results = parallel_map(job.run, row_ranges)
    else:
        results = run_on_cluster(job.run, row_ranges, scheduler, with_times=job.uses_times)
    for completed_count, result in enumerate(results, 1):
        progress.report(job.label, completed_count / len(row_ranges))
        yield result
