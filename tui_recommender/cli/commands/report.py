"""The `report` command: write a self-contained HTML report."""

from argparse import ArgumentParser, Namespace

from ...api.services.groups import get_group_metric
from ...core.errors import InputError
from ...output.report import REPORT_SUFFIXES
from .. import options
from ..context import CommandContext
from ..holdout_options import add_holdout, get_holdout_options
from ..terminal import print_messages, show_progress


def add_arguments(parser: ArgumentParser) -> None:
    options.add_output_file(parser, "an .html file")
    parser.add_argument("--title", metavar="TEXT", help="the heading of the report (default: the name of the data)")
    options.add_user(parser, required=False)
    options.add_metric(
        parser, note="for that user's neighbours; by default the data's own; semantic applies to the whole report"
    )
    options.add_groups(parser)
    help_text = "another model's lists, to audit and to put on the leaderboard (repeatable)"
    parser.add_argument("--lists", action="append", metavar="FILE", help=help_text)
    add_holdout(parser)
    options.add_sources(parser)


def run(arguments: Namespace) -> None:
    if arguments.metric and not (options.has_user(arguments) or get_group_metric(arguments.metric)):
        raise InputError(f"--metric {arguments.metric} applies to a user's neighbours. Pass --user, or omit --metric.")
    context = CommandContext(arguments, single_query=False, suffixes=REPORT_SUFFIXES)
    report_options = {"metric": arguments.metric, "groups": arguments.groups, "title": arguments.title}
    report_options |= {"lists": arguments.lists, **get_holdout_options(arguments)}
    with show_progress():
        context.recommender.report(arguments.output, force=arguments.force, **report_options, **context.user_kwargs)
    print_messages(f"Wrote the report to {arguments.output}.")
