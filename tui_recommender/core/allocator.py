"""Avoids repeated page faults in queries on large data."""

_ALLOCATION_BYTES = 30 << 20  # glibc does not adapt its thresholds beyond 32 MB


def raise_malloc_trim_threshold() -> None:
    """Allocate and free one large untouched block, so that glibc keeps freed memory for reuse.

    glibc returns freed memory to the system until a large block has been freed (see mallopt(3)). Until then, each
    query on 32 million values faults its pages in again, which doubles its time. Parsing a large file frees such
    blocks anyway, but memory-mapping data from the cache does not.
    """
    bytes(_ALLOCATION_BYTES)
