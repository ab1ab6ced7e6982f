"""Memoizes the result of matching a caller's list of ids, for as long as the list's content is unchanged."""

import hashlib
import os
import threading
import time
from collections.abc import Callable, Collection, Hashable, Mapping
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from ..core.data.id_index import IdIndex
from ..sources.cache.fingerprints import fingerprint_path

_MAX_ENTRIES = 8  # per `IdIndex`
_TIMESTAMP_RESOLUTION_NS = 2 * 10**9  # that of FAT, the coarsest among file systems

_CACHE: WeakKeyDictionary[IdIndex, dict[Hashable, Any]] = WeakKeyDictionary()
_LOCK = threading.Lock()


def memoize_list[T](id_index: IdIndex, source: object, parameters: Hashable, compute: Callable[[], T]) -> T:
    """Return `compute()`, cached by `parameters` and the content of `source`. Callers must not mutate the result."""
    try:
        key = (parameters, _make_content_key(source))
        hash(key)
    except TypeError, OSError:  # `compute` reports an unreadable source
        return compute()
    with _LOCK:
        entries = _CACHE.setdefault(id_index, {})
        result: T | None = entries.get(key)
    if result is None:
        result = compute()
        with _LOCK:
            entries[key] = result
            if len(entries) > _MAX_ENTRIES:
                del entries[next(iter(entries))]
    return result


def _make_content_key(source: Any) -> Hashable:
    """Return an immutable snapshot of `source`. Raise `TypeError` for a lazy or single-use source, or a mapping."""
    if isinstance(source, str | os.PathLike):
        return _make_file_key(os.path.expanduser(source))  # noqa: PTH111 (Path's raises for unknown users)
    if isinstance(source, np.ndarray):
        content = tuple(source.flat) if source.dtype.hasobject else source.tobytes()
        return source.dtype, source.shape, content
    if hasattr(source, "hash_rows"):  # a polars frame
        return tuple(source.schema.items()), source.hash_rows().to_numpy().tobytes()
    if hasattr(source, "iloc") and source.ndim == 2:
        columns = [source.index, *(column for _, column in source.items())]
        return tuple(source.index.names), tuple(source.columns), *map(_make_content_key, columns)
    if hasattr(source, "to_numpy") and hasattr(source, "dtype"):  # a series or an index
        return str(source.dtype), _make_content_key(source.to_numpy())
    if isinstance(source, Collection) and not isinstance(source, Mapping):
        return tuple(source)
    raise TypeError(f"{type(source).__name__} has no snapshot")


def _make_file_key(path: str) -> Hashable:
    fingerprint = fingerprint_path(path)
    if fingerprint is None or not Path(path).is_file():
        raise TypeError("Only a non-empty regular file has a snapshot")
    digest = None
    # Another write within the timestamps' resolution would leave the fingerprint unchanged.
    if time.time_ns() - max(fingerprint.mtime_ns, fingerprint.ctime_ns) < _TIMESTAMP_RESOLUTION_NS:
        with Path(path).open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").digest()
    return path, fingerprint, fingerprint_path(f"{path}-wal"), digest
