"""Thread-safe memoization, for fitted values that are too expensive to compute twice."""

import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from . import progress

_LOCK_TIMEOUT = 0.1  # seconds between the polls of a waiting thread


class _PicklableLock:
    """A reentrant lock that does not prevent pickling its owner. It is unpickled unlocked."""

    def __init__(self) -> None:
        self.lock = threading.RLock()

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return _PicklableLock, ()


@contextmanager
def acquire_cancellably(
    lock: threading.RLock, poll: Callable[[], None] = progress.raise_if_cancelled
) -> Iterator[None]:
    """Hold `lock` during a `with` block. While another thread has it, call `poll`, which may raise to stop waiting."""
    while not lock.acquire(timeout=_LOCK_TIMEOUT):
        poll()
    try:
        yield
    finally:
        lock.release()


def compute_once[T](results: dict[Any, Any], key: Hashable, compute: Callable[[], T]) -> T:
    """Return `results[key]`. If it is missing, one thread computes it while the others wait."""
    if key not in results:
        key_lock = results.setdefault(f"lock for {key}", _PicklableLock())
        with acquire_cancellably(key_lock.lock), progress.mark_reusable():
            if key not in results:
                results[key] = compute()
    result: T = results[key]
    return result


class locked_cached_property[T]:
    """Like `functools.cached_property`, but computed by only one thread, and not cancelled by a newer request."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        return compute_once(vars(instance), self._compute.__name__, partial(self._compute, instance))
