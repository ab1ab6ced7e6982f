"""The `audit` command: check any model's lists against the data."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import fields

from ...api.services.audit import Audit
from ...output.audit import AUDIT_DEFINITIONS, SHARE, format_audit_figures
from ...output.flags import render_with_flags
from ...output.tables import build_item_columns
from .. import options
from ..context import CommandContext
from ..terminal import print_messages, render_table, show_progress


def add_arguments(parser: ArgumentParser) -> None:
    help_text = "a model's lists: user, item, and rank or score"
    parser.add_argument("--lists", required=True, metavar="FILE", help=help_text)
    parser.add_argument("--previous", metavar="FILE", help="earlier lists, to measure how much has changed")
    options.add_count(parser, "-n", "how many of the most exposed items", 10)
    options.add_output(parser)
    options.add_sources(parser)


def run(arguments: Namespace) -> None:
    context = CommandContext(arguments)
    with show_progress():
        audit = context.recommender.audit_lists(arguments.lists, arguments.previous, n=arguments.n)
    row = {field.name: getattr(audit, field.name) for field in fields(audit) if field.repr}
    row["notices"] = [render_with_flags(notice) for notice in audit.notices]
    context.write_record(row, lambda: _render_audit(context, audit))
    print_messages(*audit.notices)


def _render_audit(context: CommandContext, audit: Audit) -> Iterator[str]:
    figures = {heading: figure for heading, figure in format_audit_figures(audit).items() if figure}
    heading_width, figure_width = max(map(len, figures)), max(map(len, figures.values()))
    yield f"Audit of {audit.name}"
    for heading, figure in figures.items():
        yield f"{heading:<{heading_width}}  {figure:>{figure_width}}  {AUDIT_DEFINITIONS.get(heading, '')}".rstrip()
    yield ""
    yield "The most exposed items"
    yield from render_table(build_item_columns(context.dataset) | {"share": SHARE}, audit.most_exposed)
