"""The options that select the held-out rows, which `evaluate`, `split` and `report` share."""

from argparse import ArgumentParser, Namespace
from functools import partial
from typing import Any

from . import options

_NAMES = ("split", "cut", "seed", "liked", "repeats")


def add_holdout(parser: ArgumentParser) -> None:
    options.add_split(parser, "what to hold out")
    parser.add_argument("--cut", metavar="DATE", help="hold out everything from this date on, such as 2024-01-31")
    parse_seed = partial(options.parse_integer, min_value=0)
    parser.add_argument("--seed", type=parse_seed, default=0, metavar="N", help="the random seed (default 0)")
    parser.add_argument("--liked", type=float, metavar="X", help="the lowest relevant rating (default: the mean)")
    options.add_repeats(parser)


def get_holdout_options(arguments: Namespace) -> dict[str, Any]:
    return {name: getattr(arguments, name) for name in _NAMES}
