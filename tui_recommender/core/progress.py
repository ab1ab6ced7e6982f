"""Progress reporting and cooperative cancellation for long tasks."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from contextvars import ContextVar
from dataclasses import dataclass


class CancelledError(Exception):
    """The task's monitor was cancelled or superseded."""


@dataclass
class ProgressMonitor:
    """The state that a task shares with the thread that displays its progress."""

    label: str = ""
    fraction: float | None = None
    partial_lines: tuple[str, ...] = ()  # finished lines of the result, displayed above the progress bar
    cancelled: bool = False
    superseded: bool = False  # a newer request is pending, which cancels the task outside `mark_reusable`


_monitor: ContextVar[ProgressMonitor | None] = ContextVar("monitor", default=None)
_is_reusable: ContextVar[bool] = ContextVar("is_reusable", default=False)
_is_suppressed: ContextVar[bool] = ContextVar("is_suppressed", default=False)


def attach_monitor(monitor: ProgressMonitor) -> AbstractContextManager[object]:
    """Send the reports made within a `with` block to `monitor`."""
    return _monitor.set(monitor)


def mark_reusable() -> AbstractContextManager[object]:
    """Mark a `with` block whose result later requests need too, such as a fit, so that they do not cancel it."""
    return _is_reusable.set(True)


def mark_resumable() -> AbstractContextManager[object]:
    """Mark a `with` block that keeps its finished work, so that a newer request cancels it even within a fit."""
    return _is_reusable.set(False)


def suppress_reports() -> AbstractContextManager[object]:
    """Mark a `with` block as a subtask: it can be cancelled, but its parent task reports the progress."""
    return _is_suppressed.set(True)


def raise_if_cancelled() -> None:
    monitor = _monitor.get()
    if monitor and (monitor.cancelled or (monitor.superseded and not _is_reusable.get())):
        raise CancelledError


def report(label: str, fraction: float | None = None) -> None:
    """Publish the current step and its completed `fraction`, or raise `CancelledError`."""
    raise_if_cancelled()
    monitor = _monitor.get()
    if monitor and not _is_suppressed.get():
        monitor.label, monitor.fraction = label, fraction


def report_partial_result(lines: Iterable[str]) -> None:
    monitor = _monitor.get()
    if monitor:
        monitor.partial_lines = tuple(lines)
