import json
from pathlib import Path

from rich.cells import cell_len

from tests.cli.subprocesses import requires_posix, run_on_terminal
from tui_recommender.cli.terminal import print_messages
from tui_recommender.core.messages import Notice, OptionRef


def test_option_references_are_printed_as_flags(capsys):
    print_messages(Notice("example", t"Pass {OptionRef('min_overlap', 2)}."))
    assert capsys.readouterr() == ("", "Pass --min-overlap 2.\n")


def test_unsafe_names_are_sanitised_and_aligned(run_cli):
    names = ["[/oops]", "山田さくら", "\x1b[2Jwipe", "two\nlines", "x\u0301"]
    Path("names.json").write_text(json.dumps({name: {"Fern": 4} for name in ["Ilka", *names]}))
    lines = run_cli("neighbours names.json --user Ilka").stdout.splitlines()[1:]
    assert len(lines) == 6 and len(set(map(cell_len, lines))) == 1
    assert "\x1b" not in "".join(lines) + run_cli("show names.json --user 2Jwip").stderr
    assert {row["user"] for row in run_cli("neighbours names.json --user Ilka --format json").json} == set(names)


@requires_posix
def test_progress_is_drawn_on_a_terminal_and_erased():
    prelude = """
import threading
from tui_recommender import Recommender
from tui_recommender.cli import terminal
from tui_recommender.core import progress
drawn, sanitize_text, initialize = threading.Event(), terminal.sanitize_text, Recommender.__init__
def record_label(text):
    if text == "Loading slowly":
        drawn.set()
    return sanitize_text(text)
terminal.sanitize_text = record_label
def initialize_after_drawing(*args, **kwargs):
    progress.report("Loading slowly", 0.5)
    drawn.wait(30)
    initialize(*args, **kwargs)
Recommender.__init__ = initialize_after_drawing"""
    status, output = run_on_terminal(prelude, "info", "bands")
    assert status == 0
    progress_output, _, table = output.rpartition("\x1b[2K")  # the last erase-line sequence
    assert "50%" in progress_output and "Loading slowly" in progress_output
    assert table.startswith("Source")
