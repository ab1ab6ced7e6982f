"""Thread pools for array operations, which release the GIL."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from itertools import chain, islice

lazy from loky import cpu_count

from . import progress

_in_pool: ContextVar[bool] = ContextVar("in_pool", default=False)


@cache
def get_core_count() -> int:
    """Return the number of cores available under the process's CPU affinity and its container's quota."""
    return int(cpu_count())


def parallel_map[T, R](function: Callable[[T], R], arguments: Iterable[T]) -> Iterator[R]:
    """Yield `map(function, arguments)` in order, with a bounded number of pending tasks to limit memory."""
    remaining = iter(arguments)
    head = list(islice(remaining, 3))
    all_arguments = chain(head, remaining)
    if len(head) < 2 or _in_pool.get():  # inside another pool's task, all cores are already busy
        for argument in all_arguments:
            progress.raise_if_cancelled()
            yield function(argument)
        return

    def run_task(argument: T) -> R:
        _in_pool.set(True)
        with progress.suppress_reports():
            progress.raise_if_cancelled()
            return function(argument)

    thread_count = 2 if len(head) == 2 else get_core_count()  # small jobs avoid importing loky
    pool = ThreadPoolExecutor(thread_count)
    pending: deque[Future[R]] = deque()
    try:
        for argument in all_arguments:
            pending.append(pool.submit(copy_context().run, run_task, argument))
            if len(pending) > thread_count:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


@contextmanager
def run_in_background[R](task: Callable[[], R]) -> Iterator[Future[R]]:
    """Run `task` on another thread during the `with` block. Only the block reports progress."""

    def run_task() -> R:
        with progress.suppress_reports():
            return task()

    pool = ThreadPoolExecutor(1)
    try:
        yield pool.submit(copy_context().run, run_task)
    finally:
        pool.shutdown(wait=False)  # after Ctrl+C, the task is cancelled only once the block has exited
