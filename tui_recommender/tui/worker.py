"""Runs jobs off the UI thread, and delivers only the results of the newest one."""

import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from textual.message_pump import MessagePump

from ..core.errors import InputError
from ..core.progress import CancelledError, ProgressMonitor, attach_monitor

type Callback[T] = Callable[[T], object]

_PROGRESS_DELAY = 0.06  # seconds until progress replaces the previous result; a shorter delay would flicker
_PROGRESS_INTERVAL = 0.12


@dataclass(eq=False)
class _Job:
    task: Callable[[], Iterable[Any]]
    on_result: Callback[Any]
    on_error: Callback[InputError]
    on_complete: Callable[[], object]
    on_progress: Callback[ProgressMonitor] | None
    monitor: ProgressMonitor = field(default_factory=ProgressMonitor)


class LatestWorker:
    """One job runs and at most one is pending, so key repeat never builds a queue. Callbacks run on the UI thread.

    Textual's workers cannot stop a running thread, and they block exit. These threads are daemons, unless `daemon` is
    False, as for writing a file.
    """

    def __init__(self, owner: MessagePump, daemon: bool = True) -> None:
        self._owner = owner
        self._daemon = daemon
        self._latest_job: _Job | None = None
        self._running_job: _Job | None = None
        self._generation = 0  # counts busy periods, so that a timer from an earlier one is ignored

    @property
    def is_busy(self) -> bool:
        return self._latest_job is not None

    def submit[T](
        self,
        task: Callable[[], T],
        on_result: Callback[T],
        on_error: Callback[InputError],
        on_progress: Callback[ProgressMonitor] | None = None,
    ) -> None:
        """Run `task`, superseding earlier jobs. `on_progress` is called periodically while a slow task runs."""
        results: list[T] = []  # `on_result` is deferred to completion, so that it finds `is_busy` false
        self.submit_stream(lambda: [task()], results.append, on_error, lambda: on_result(results[0]), on_progress)

    def submit_stream[T](
        self,
        task: Callable[[], Iterable[T]],
        on_result: Callback[T],
        on_error: Callback[InputError],
        on_complete: Callable[[], object],
        on_progress: Callback[ProgressMonitor] | None = None,
    ) -> None:
        """Like `submit`, but call `on_result` for each value that `task` yields, and then `on_complete`."""
        if not self.is_busy:
            self._generation += 1
            self._owner.set_timer(_PROGRESS_DELAY, partial(self._report_progress, self._generation))
        self._latest_job = _Job(task, on_result, on_error, on_complete, on_progress)
        if self._running_job:
            self._running_job.monitor.superseded = True
        else:
            self._start_job(self._latest_job)

    def cancel(self) -> None:
        """Cancel the running job, even within reusable work. The next job starts without waiting for it."""
        if self._running_job:
            self._running_job.monitor.cancelled = True
        self._latest_job = None
        self._running_job = None

    def _report_progress(self, generation: int) -> None:
        if generation == self._generation and self._running_job and self._latest_job and self._latest_job.on_progress:
            self._latest_job.on_progress(self._running_job.monitor)
            self._owner.set_timer(_PROGRESS_INTERVAL, partial(self._report_progress, generation))

    def _start_job(self, job: _Job) -> None:
        self._running_job = job
        threading.Thread(target=self._run_job, args=(job,), name=type(self).__name__, daemon=self._daemon).start()

    def _run_job(self, job: _Job) -> None:
        error: Exception | None = None
        try:
            with attach_monitor(job.monitor):
                for result in job.task():
                    self._call_on_ui_thread(self._dispatch_result, job, result)
        except MemoryError:
            error = InputError("There is not enough memory for this operation.")
        except Exception as task_error:
            error = task_error
        self._call_on_ui_thread(self._finish_job, job, error)

    def _call_on_ui_thread(self, callback: Callable[..., None], *arguments: object) -> None:
        with suppress(RuntimeError):  # the app has exited
            self._owner.call_later(callback, *arguments)

    def _dispatch_result(self, job: _Job, result: object) -> None:
        if job is self._latest_job:
            job.on_result(result)

    def _finish_job(self, job: _Job, error: Exception | None) -> None:
        if job is not self._running_job:
            return
        self._running_job = None
        if job is not self._latest_job:
            if self._latest_job:
                self._start_job(self._latest_job)
            return
        self._latest_job = None
        if error is None:
            job.on_complete()
        elif isinstance(error, InputError):
            job.on_error(error)
        elif not isinstance(error, CancelledError):
            raise error
