import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tui_recommender.core import progress
from tui_recommender.core.memoization import compute_once


def test_a_superseded_request_stops_waiting_for_another_threads_result():
    results, started, released = {}, threading.Event(), threading.Event()

    def compute_value():
        started.set()
        released.wait()
        return 7

    with ThreadPoolExecutor(1) as pool:
        pool.submit(compute_once, results, "key", compute_value)
        started.wait()
        monitor = progress.ProgressMonitor(superseded=True)
        try:
            with progress.attach_monitor(monitor), pytest.raises(progress.CancelledError):
                compute_once(results, "key", compute_value)
        finally:
            released.set()
    assert results["key"] == 7
