import os
import signal
import subprocess
lazy import fcntl
lazy import termios

from tests.cli.subprocesses import COMMAND, requires_posix, run_on_terminal, run_process


def test_mistyped_command_gets_a_suggestion(assert_rejected):
    assert_rejected("recomend bands", "Did you mean recommend")


@requires_posix
def test_error_without_a_terminal_lists_the_commands():
    result = run_process()
    assert result.returncode == 2
    assert "terminal" in result.stderr and "neighbours" in result.stderr


@requires_posix
def test_app_starts_with_piped_data_and_terminal_keys_before_numpy_is_imported():
    prelude = """
import sys
from tui_recommender.tui.app import RecommenderApp
RecommenderApp.run = lambda _: print(
    [sys.stdin.buffer.read(), sys.__stdin__.readline(), {"numpy", "scipy", "polars"} & set(sys.modules)]
)"""
    status, output = run_on_terminal(prelude, "-", keys=b"typed\n")
    assert status == 0
    assert r"[b'piped\n', 'typed\n', set()]" in output


@requires_posix
def test_hang_up_terminates_the_browser_without_a_crash_report():
    controller, terminal = os.openpty()
    streams = {"stdin": terminal, "stdout": terminal, "stderr": subprocess.PIPE}
    ioctl, request = fcntl.ioctl, termios.TIOCSCTTY  # imported before the fork
    session = {"start_new_session": True, "preexec_fn": lambda: ioctl(1, request, 0)}
    with subprocess.Popen(COMMAND, **streams, **session, env=os.environ | {"COLUMNS": "100", "LINES": "24"}) as child:
        output = b""
        while b"Angelica beside" not in output:
            output += os.read(controller, 1 << 16)
        os.close(controller)
        os.close(terminal)
        assert child.wait(30) == -signal.SIGHUP
        assert b"bug" not in child.stderr.read()


@requires_posix
def test_rule_holdout_and_list_flags_reach_the_request():
    prelude = """
from dataclasses import astuple
from tui_recommender.tui.app import RecommenderApp
def print_request(_, request):
    print(astuple(request.rules), astuple(request.holdout), request.list_paths, request.id_lists.exclude_pairs)
RecommenderApp.__init__ = print_request
RecommenderApp.run = lambda _: None"""
    rules = ["--where", "price<3", "--max-per", "kind=2", "--diversity", "0.5", "--exclude-pairs", "p.csv"]
    holdout = ["--split", "last", "--test", "t.csv", "--seed", "3", "--liked", "4"]
    status, output = run_on_terminal(prelude, "-", *rules, *holdout, "--lists", "a.csv", "--lists", "b.csv")
    assert status == 0
    assert "(('price<3',), ('kind=2',), 0.5) ('last', None, 't.csv', 3, 4.0) ('a.csv', 'b.csv') p.csv" in output
