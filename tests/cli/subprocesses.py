"""Helpers that run the command in a child process, for tests of signals, pipes, full disks and terminals."""

import os
import subprocess
import sys

import pytest

COMMAND = [sys.executable, "-m", "tui_recommender"]
_ENTRY_POINT = "\nfrom tui_recommender.cli.main import run; run()"

requires_posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and pseudo-terminals")


def run_process(*argv, prelude=None, **options):
    """Run the command with `argv`, after the Python code in `prelude`. `options` go to `subprocess.run`."""
    command = COMMAND if prelude is None else [sys.executable, "-c", prelude + _ENTRY_POINT]
    options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.run([*command, *argv], text=True, timeout=60, **options)


def run_on_terminal(prelude, *argv, keys=b""):
    """Return the exit status and output of a run with a pseudo-terminal as stdout and stderr, and a pipe as stdin."""
    controller, terminal = os.openpty()
    acquire_terminal = "import fcntl, termios; fcntl.ioctl(1, termios.TIOCSCTTY, 0)\n"
    os.write(controller, keys)
    streams = {"stdin": None, "input": "piped\n", "stdout": terminal, "stderr": terminal}
    result = run_process(*argv, prelude=acquire_terminal + prelude, start_new_session=True, **streams)
    os.set_blocking(controller, False)
    output = os.read(controller, 1 << 16).decode()
    os.close(controller)
    os.close(terminal)
    return result.returncode, output
