import threading

import pytest

from tui_recommender.core.parallel import run_in_background


def test_an_interrupt_does_not_wait_for_the_background_task():
    has_exited = threading.Event()
    with pytest.raises(KeyboardInterrupt), run_in_background(lambda: has_exited.wait(5)) as future:
        raise KeyboardInterrupt
    has_exited.set()
    assert future.result()
