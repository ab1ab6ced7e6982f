"""The `browse` command, which is the default: open the interactive browser."""

import io
import os
import signal
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
lazy from difflib import get_close_matches

from ...core.errors import InputError
from ...core.messages import quote_name
from ...core.recommenders.registry import RECOMMENDERS
from ...core.settings import Settings
from ...sources.options import ReadOptions
from ...sources.samples import SAMPLES
from .. import options
from ..holdout_options import add_holdout
from . import COMMANDS, DEFAULT_COMMAND, PROGRAM
lazy from ...tui.app import RecommenderApp
lazy from ...tui.open_request import OpenRequest
lazy from ...tui.session import HoldoutOptions, IdListPaths, RuleOptions

_TERMINAL_DEVICE = "CONIN$" if os.name == "nt" else "/dev/tty"


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = f"{PROGRAM} [SOURCE...] [options]"
    options.add_user(parser, required=False)
    options.add_metric(parser, RECOMMENDERS, "a similarity for the neighbours and their vote, or a recommender")
    options.add_count(parser, "-k", "how many neighbours to list, and to vote")
    options.add_rules(parser, exposure_condition=None)
    parser.add_argument("--exclude-users", metavar="FILE", help="leave the users in this list out of every audience")
    help_text = "another model's lists: a table of user, item, and rank or score (repeatable)"
    parser.add_argument("--lists", action="append", metavar="FILE", help=help_text)
    parser.add_argument("--test", metavar="FILE", help="test on this file in the views Evaluate and Lists")
    add_holdout(parser)
    options.add_sources(parser, required=False)


def run(arguments: Namespace) -> None:
    sources = arguments.sources or ["bands"]
    read_options = options.build_options(ReadOptions, arguments)
    settings = options.build_options(Settings, arguments)
    _reject_mistyped_command(sources[0])
    if not os.isatty(1):
        raise _make_no_terminal_error()
    if "-" in sources:
        _attach_terminal_input()
    elif not os.isatty(0):
        raise _make_no_terminal_error(" To browse piped data, pass - as the source.")

    if hasattr(signal, "SIGHUP"):  # after a hang-up there is no terminal to restore, and drawing would fail
        signal.signal(signal.SIGHUP, signal.SIG_DFL)
    # Textual reads this on import. At its default of 60, a result waits up to 17 ms to be drawn.
    os.environ.setdefault("TEXTUAL_FPS", "250")
    request = OpenRequest(
        sources,
        read_options,
        settings,
        user=arguments.user,
        metric=arguments.metric,
        k=arguments.k,
        repeats=arguments.repeats,
        ratings=dict(arguments.rate or ()),
        text=arguments.text,
        history=tuple(arguments.history or ()),
        id_lists=IdListPaths(arguments.include, arguments.exclude, arguments.exclude_users, arguments.exclude_pairs),
        rules=RuleOptions(tuple(arguments.where or ()), tuple(arguments.max_per or ()), arguments.diversity or 0.0),
        holdout=HoldoutOptions(arguments.split, arguments.cut, arguments.test, arguments.seed, arguments.liked),
        list_paths=tuple(dict.fromkeys(arguments.lists or ())),
    )
    # Textual draws on `sys.__stderr__`, which may be redirected to a log. Errors still reach it through `sys.stderr`.
    original_stderr = sys.__stderr__
    sys.__stderr__ = sys.__stdout__  # type: ignore[misc]
    try:
        RecommenderApp(request).run()
    finally:
        sys.__stderr__ = original_stderr  # type: ignore[misc]


def _make_no_terminal_error(hint: str = "") -> InputError:
    commands = [name for name in COMMANDS if name != DEFAULT_COMMAND]
    return InputError(
        f"The browser needs a terminal.{hint} Without one, use a command: {', '.join(commands)}. "
        f"For example: {PROGRAM} neighbours bands --user Hailey"
    )


def _reject_mistyped_command(source: str) -> None:
    if source.isalpha() and source not in SAMPLES and not os.path.lexists(source):
        matches = get_close_matches(source.lower(), COMMANDS, n=1, cutoff=0.75)
        if matches:
            raise InputError(f"There is no command or file {quote_name(source)}. Did you mean {matches[0]}?")


def _attach_terminal_input() -> None:
    """Move the piped data to a new `sys.stdin`, and open the terminal on descriptor 0, where Textual reads keys."""
    if os.isatty(0):
        raise InputError(f"The source is -, but standard input is a terminal. Try: cat ratings.csv | {PROGRAM} -")
    try:
        with Path(_TERMINAL_DEVICE).open("rb+", buffering=0) as terminal:
            # Unbuffered, because Python aborts at exit if a thread is blocked in a buffered read.
            sys.stdin = io.TextIOWrapper(io.FileIO(os.dup(0)))
            os.dup2(terminal.fileno(), 0)
    except OSError:
        raise _make_no_terminal_error() from None
