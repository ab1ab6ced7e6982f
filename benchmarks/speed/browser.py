"""Run the browser on a pseudo-terminal, and time its start-up."""

import fcntl
import os
import re
import select
import struct
import subprocess
import sys
import termios
import time
from collections.abc import Iterator

from .report import ResultRow
from .runner import PRODUCT_COMMAND, Measurement, measure_interleaved, wait_for_exit

_MINIMAL_APP = """
from textual.app import App
from textual.widgets import Static
class MinimalApp(App):
    BINDINGS = [("q", "quit")]
    def compose(self):
        yield Static("Users")
MinimalApp().run()
"""
_ESCAPE_SEQUENCE = re.compile(rb"\x1b\[[0-9;?<>=$ ]*[A-Za-z]")
_OUTPUT_TIMEOUT = 60  # seconds


class PseudoTerminal:
    def __init__(self, command: list[str]) -> None:
        self._parent_fd, child_fd = os.openpty()
        fcntl.ioctl(child_fd, termios.TIOCSWINSZ, struct.pack("4H", 40, 140, 0, 0))
        self._start_time, self._output = time.perf_counter(), b""
        environment = os.environ | {"TERM": "xterm-256color", "COLUMNS": "140", "LINES": "40"}
        self._child = subprocess.Popen(command, stdin=child_fd, stdout=child_fd, stderr=child_fd, env=environment)
        os.close(child_fd)

    def press_key(self, key: bytes) -> None:
        self._start_time, self._output = time.perf_counter(), b""
        os.write(self._parent_fd, key)

    def wait_for_words(self, *words: str) -> float:
        """Return the seconds from process start, or from the last key press, until the output contains all `words`."""
        patterns = [re.compile(rf"(?<![\w.]){re.escape(word)}(?![\w.])".encode()) for word in words]
        while not all(pattern.search(_ESCAPE_SEQUENCE.sub(b" ", self._output)) for pattern in patterns):
            if not self._read_output(_OUTPUT_TIMEOUT):
                self._child.kill()
                raise TimeoutError(f"the output did not contain {words} within {_OUTPUT_TIMEOUT} s")
        return time.perf_counter() - self._start_time

    def wait_until_idle(self, idle_seconds: float) -> None:
        while self._read_output(idle_seconds):
            pass

    def quit_app(self) -> int:
        """Press q, and return the process's peak memory in bytes."""
        self.press_key(b"q")
        self.wait_until_idle(10)
        os.close(self._parent_fd)
        return wait_for_exit(self._child)

    def _read_output(self, timeout: float) -> bool:
        try:
            is_readable = select.select([self._parent_fd], [], [], timeout)[0]
            chunk = os.read(self._parent_fd, 1 << 16) if is_readable else b""
        except OSError:  # the child has closed the terminal
            return False
        self._output += chunk
        return bool(chunk)


def _measure_startup(command: list[str], *expected_words: str) -> Measurement:
    terminal = PseudoTerminal(command)
    seconds = terminal.wait_for_words(*expected_words)
    terminal.wait_until_idle(0.2)
    return Measurement(seconds, terminal.quit_app())


def benchmark_startup() -> Iterator[ResultRow]:
    command = [*PRODUCT_COMMAND, "bands", "--user", "Hailey"]
    baseline, first_frame, first_result = measure_interleaved(
        7,
        lambda: _measure_startup([sys.executable, "-c", _MINIMAL_APP], "Users"),
        lambda: _measure_startup(command, "Users"),
        lambda: _measure_startup(command, "Chan", "Jordyn", "7.5"),
    )
    peer = "a bare Textual app", baseline
    yield ResultRow("start to the first frame", first_frame, *peer, max_seconds=1.5 * baseline.seconds)
    yield ResultRow("start to Hailey's neighbours", first_result, *peer, True, max_seconds=4 * baseline.seconds)
