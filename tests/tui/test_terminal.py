"""End-to-end tests of the browser in a subprocess on a pseudo-terminal."""

import os
import select
import subprocess
import sys

import pytest

termios, fcntl = pytest.importorskip("termios"), pytest.importorskip("fcntl")


def read_until(terminal, text):
    output = b""
    while text not in output:
        assert select.select([terminal], [], [], 60)[0], output[-500:]
        output += os.read(terminal, 1 << 16)


@pytest.mark.parametrize(
    ("closes_stdin", "expected_text", "redirects_stderr"),
    [(True, b"Nearest to Ada", False), (False, b"Reading standard input", False), (True, b"Nearest to Ada", True)],
    ids=["loaded", "loading", "stderr-redirected"],
)
def test_keys_work_with_piped_data_and_quit_restores_terminal(closes_stdin, expected_text, redirects_stderr):
    master_fd, slave_fd = os.openpty()
    initial_attributes = termios.tcgetattr(slave_fd)
    child = subprocess.Popen(
        [sys.executable, "-m", "tui_recommender", "-"],
        stdin=subprocess.PIPE,
        stdout=slave_fd,
        stderr=subprocess.DEVNULL if redirects_stderr else slave_fd,
        env=os.environ | {"COLUMNS": "100", "LINES": "24", "TERM": "xterm"},
        start_new_session=True,
        preexec_fn=lambda: fcntl.ioctl(1, termios.TIOCSCTTY, 0),
    )
    try:
        os.write(child.stdin.fileno(), b"user,item,rating\nAda,tea,1\nBo,tea,2\n")
        if closes_stdin:
            child.stdin.close()
        read_until(master_fd, expected_text)
        os.write(master_fd, b"q")
        read_until(master_fd, b"\x1b[?1049l")
        assert child.wait(30) == 0
        assert termios.tcgetattr(slave_fd) == initial_attributes
    finally:
        child.kill()
        child.stdin.close()
        os.close(master_fd)
        os.close(slave_fd)
