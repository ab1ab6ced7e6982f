"""The `audience` command: list the users who are most likely to take an item, with their reasons."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence

from ...api.records import Prospect
from ...core.recommenders.registry import RECOMMENDERS
from ...core.settings import DEFAULT_RECOMMENDATION_COUNT
from .. import options
from ..context import CommandContext
from ..terminal import format_caption, render_table, show_progress, wrap_paragraph
lazy from ...output.tables import build_audience_columns


def add_arguments(parser: ArgumentParser) -> None:
    options.add_item(parser, required=True)
    options.add_recommender(parser, [name for name, info in RECOMMENDERS.items() if info.is_personal])
    options.add_count(parser, "-n", "how many users", DEFAULT_RECOMMENDATION_COUNT)
    options.add_repeats(parser, "allow users who have the item already")
    options.add_split(parser)
    options.add_filters(parser, "users")
    options.add_output(parser)
    options.add_sources(parser)


def run(arguments: Namespace) -> None:
    context = CommandContext(arguments, single_query=False)
    list_options = options.get_list_options(arguments)
    with show_progress():
        rows = context.recommender.audience(arguments.item, arguments.metric, arguments.k, **list_options)
    context.write_results(rows, _render_audience)


def _render_audience(context: CommandContext, rows: Sequence[Prospect]) -> Iterator[str]:
    description = context.describe_recommender()
    columns = build_audience_columns(context.dataset, context.recommender.own_ratings)
    if description.has_voters:
        del columns["because"]
    yield format_caption(f"Audience for {context.item_title}", description)
    if rows[0].activity is None:
        del columns["activity"], columns["priority"]
    else:
        yield from wrap_paragraph("Priority is score × forecast activity, which is 1 for the average user.")
    yield from render_table(columns, rows)
