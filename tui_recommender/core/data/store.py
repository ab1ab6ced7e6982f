"""Caches for fitted arrays that are expensive to compute."""

from collections.abc import Callable

from ..linalg.arrays import Array

type Arrays = dict[str, Array]

_MAX_ENTRIES = 4


class ArrayStore:
    """An in-memory cache of the most recent results for one dataset. The disk cache extends it."""

    def __init__(self) -> None:
        self._results: dict[str, Arrays] = {}

    def load_or_compute(self, key: str, compute: Callable[[], Arrays]) -> Arrays:
        """Return `compute()` or its cached result. `key` must identify all its inputs except the dataset."""
        arrays = self._results.get(key) or self._load_missing(key, compute)
        results = self._results | {key: arrays}
        self._results = dict(list(results.items())[-_MAX_ENTRIES:])  # atomic, since threads share the store
        return arrays

    def _load_missing(self, key: str, compute: Callable[[], Arrays]) -> Arrays:
        return compute()

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return ArrayStore, ()  # the receiving process has no access to this cache


class PrefixedArrayStore(ArrayStore):
    """Stores the results for a derived dataset in the original's store, with `prefix` added to each key."""

    def __init__(self, store: ArrayStore, prefix: str) -> None:
        self._store = store
        self._prefix = prefix

    def load_or_compute(self, key: str, compute: Callable[[], Arrays]) -> Arrays:
        return self._store.load_or_compute(self._prefix + key, compute)
