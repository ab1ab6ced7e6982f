"""The command-line options that several commands share. This module must not import NumPy."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ..core.errors import InputError
from ..core.evaluation.split_names import SPLIT_DESCRIPTIONS
from ..core.messages import quote_name
from ..core.options import Options
from ..core.recommenders.registry import DEFAULT_RECOMMENDER
from ..core.settings import DEFAULT_VOTER_COUNT, Settings
from ..core.similarity.registry import DEFAULT_METRICS, METRICS
from ..output.flags import format_flag
from ..sources.options import ReadOptions

_HISTORY_CONFLICTS = ("rate", "text", "all", "crossovers", "pairs")
_RULE_OPTIONS = ("where", "include", "exclude", "exclude_pairs", "max_per", "diversity", "max_exposure")


def add_sources(parser: ArgumentParser, required: bool = True) -> None:
    """Add the positional sources, and a flag for each field of `ReadOptions` and `Settings`."""
    parser.usage = parser.usage or "%(prog)s SOURCE... [options]"
    help_text = "a file, a directory, - for standard input, or a sample: bands, posts"
    parser.add_argument("sources", nargs="+" if required else "*", metavar="SOURCE", help=help_text)
    for title, declarations in (("reading", ReadOptions.get_declarations()), ("settings", Settings.get_declarations())):
        group = parser.add_argument_group(title)
        for name, option in declarations.items():
            flag, help_text = format_flag(name), option.help.replace("%", "%%")
            if option.type is bool:
                group.add_argument(flag, help=help_text, action="store_true")
            else:
                choices = option.choices or None
                group.add_argument(flag, help=help_text, type=option.type, metavar=option.metavar, choices=choices)


def build_options[T: Options](options_class: type[T], arguments: Namespace) -> T:
    return options_class(**{name: getattr(arguments, name) for name in options_class.get_declarations()})


def add_user(parser: ArgumentParser, required: bool = True) -> Any:
    """Add --user, --rate and --text as a mutually exclusive group, which is returned, and --history."""
    group = parser.add_mutually_exclusive_group()
    parser.set_defaults(requires_user=required)
    hint = "For all users, use recommend --all or graph"
    group.add_argument("--user", const=hint, metavar="U", help="a user's id")
    help_text = "a newcomer's rating (repeatable)"
    group.add_argument("--rate", type=_parse_rating, action="append", metavar="ITEM=VALUE", help=help_text)
    group.add_argument("--text", metavar="TEXT", help="a newcomer's sentence, for posts")
    help_text = "an event of a newcomer, or a further one of --user (repeatable, oldest first)"
    parser.add_argument("--history", action="append", metavar="ITEM[=VALUE]", help=help_text)
    return group


def check_user_options(parser: ArgumentParser, arguments: Namespace) -> None:
    """Report what the group of `add_user` cannot express: --history combines with --user, and with no other member."""
    if arguments.requires_user and not has_user(arguments):
        parser.error("one of the arguments --user --rate --text --history is required")
    for name in _HISTORY_CONFLICTS:
        if arguments.history and getattr(arguments, name, None) not in (None, False):
            parser.error(f"argument --history: not allowed with argument {format_flag(name)}")


def has_user(arguments: Namespace) -> bool:
    return any(value is not None for value in (arguments.user, arguments.rate, arguments.text, arguments.history))


def add_item(parser_or_group: Any, required: bool = False) -> None:
    hint = "For all items, use similar --all"
    parser_or_group.add_argument("--item", const=hint, required=required, metavar="X", help="an item's id or title")


def add_metric(parser: ArgumentParser, names: Iterable[str] = METRICS, note: str = "", action: str = "store") -> None:
    choices = list(names)
    if not note:
        defaults = [f"{name} for {kind}" for kind, name in DEFAULT_METRICS.items()]
        note = "default: " + ", ".join(defaults)
    help_text = f"{', '.join(choices)} ({note})"
    parser.add_argument("--metric", action=action, type=str.lower, choices=choices, metavar="NAME", help=help_text)


def add_recommender(parser: ArgumentParser, names: Iterable[str]) -> None:
    add_metric(parser, names, f"default: {DEFAULT_RECOMMENDER}; a similarity gives the neighbours' vote")
    add_count(parser, "-k", f"how many neighbours vote (default {DEFAULT_VOTER_COUNT})")


def add_count(parser: ArgumentParser, flag: str, help_text: str, default: int | None = None, **kwargs: Any) -> None:
    if default is not None:
        help_text += f" (default {default})"
    parser.add_argument(flag, type=parse_integer, default=default, metavar="N", help=help_text, **kwargs)


def add_groups(parser: ArgumentParser) -> None:
    add_count(parser, "--groups", "how many groups (default: chosen from the data)")


def add_split(parser: ArgumentParser, purpose: str = "what the blend holds out to fit its weights") -> None:
    listing = "; ".join(f"{name}: {description}" for name, description in SPLIT_DESCRIPTIONS.items())
    help_text = f"{purpose} (default auto). {listing}"
    parser.add_argument("--split", choices=list(SPLIT_DESCRIPTIONS), metavar="NAME", help=help_text)


def add_repeats(parser: ArgumentParser, help_text: str = "allow items that the user already has") -> None:
    parser.add_argument("--repeats", action="store_true", help=help_text)


def add_filters(parser: ArgumentParser, plural_noun: str = "items", with_pairs: bool = True) -> None:
    group = parser.add_argument_group(f"which {plural_noun} may be listed")
    help_text = "NAME=VALUE, NAME!=VALUE, NAME=A|B, or <, <=, >, >= with a number or a date (repeatable)"
    group.add_argument("--where", action="append", metavar="CONDITION", help=help_text)
    help_text = f"only these: an id a line, or a table with a column of {plural_noun}"
    group.add_argument("--include", metavar="FILE", help=help_text)
    group.add_argument("--exclude", metavar="FILE", help="none of these")
    if with_pairs:
        help_text = "a table of users and items: an item is not offered to the user in its row"
        group.add_argument("--exclude-pairs", metavar="FILE", help=help_text)


def add_rules(parser: ArgumentParser, with_pairs: bool = True, exposure_condition: str | None = "with --all, ") -> None:
    """Add the filters on items, and the rules on a list as a whole. `exposure_condition=None` omits the cap."""
    add_filters(parser, with_pairs=with_pairs)
    group = parser.add_argument_group("rules for a list as a whole")
    help_text = "at most N items in a list share a value or tag of this attribute (repeatable)"
    group.add_argument("--max-per", action="append", metavar="NAME=N", help=help_text)
    help_text = "trade score for items that are unlike those already listed (default 0: off)"
    group.add_argument("--diversity", type=_parse_fraction, metavar="0..1", help=help_text)
    if exposure_condition is not None:
        help_text = f"{exposure_condition}no item is in more than this share of the lists, such as 0.2"
        group.add_argument("--max-exposure", type=_parse_fraction, metavar="SHARE", help=help_text)


def get_rules(arguments: Namespace) -> dict[str, Any]:
    """Return the keyword arguments for those flags of `add_rules` that the command has."""
    return {name: value for name, value in vars(arguments).items() if name in _RULE_OPTIONS}


def get_list_options(arguments: Namespace) -> dict[str, Any]:
    """Return the keyword arguments that `recommend` and `audience` share."""
    return {"n": arguments.n, "repeats": arguments.repeats, "split": arguments.split, **get_rules(arguments)}


def add_output(parser: ArgumentParser) -> None:
    formats = ("table", "csv", "json")
    parser.add_argument("--format", choices=formats, default="table", help="of standard output (default table)")
    add_output_file(parser, "write a .csv, .json or .parquet file instead", required=False)


def add_output_file(parser: ArgumentParser, help_text: str, required: bool = True) -> None:
    parser.add_argument("--output", type=Path, required=required, metavar="FILE", help=help_text)
    parser.add_argument("--force", action="store_true", help="replace the output file if it exists")


def add_scheduler(parser: ArgumentParser, condition: str = "") -> None:
    help_text = f"{condition}run on this Dask cluster, such as tcp://HOST:8786"
    parser.add_argument("--scheduler", metavar="ADDRESS", help=help_text)


def check_batch_options(arguments: Namespace) -> None:
    """Raise `InputError` for an option that requires --all or conflicts with it."""
    if not arguments.all:
        if arguments.scheduler:
            raise InputError("--scheduler requires --all: a single query runs locally.")
    elif arguments.output is None:
        raise InputError("--all requires --output, with the path of a .csv or .parquet file.")
    elif arguments.format != "table":
        raise InputError(f"--format {arguments.format} conflicts with --all: the suffix of --output sets the format.")


def parse_integer(text: str, min_value: int = 1) -> int:
    if not text.isdecimal() or int(text) < min_value:
        raise ArgumentTypeError(f"must be a whole number of at least {min_value}, got {quote_name(text)}")
    return int(text)


def _parse_fraction(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise ArgumentTypeError(f"must be a number from 0 to 1, such as 0.2, got {quote_name(text)}") from None


def _parse_rating(text: str) -> tuple[str, str]:
    item, _, value = text.rpartition("=")
    if not item.strip():
        raise ArgumentTypeError(f"must be ITEM=VALUE, such as Phoenix=5, got {quote_name(text)}")
    return item, value
