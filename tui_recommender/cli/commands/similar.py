"""The `similar` command: list the items that are most similar to an item, or write all items' lists."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence

from ...api.recommender import Recommender
from ...api.records import SimilarItem
from ...core.settings import DEFAULT_NEIGHBOUR_COUNT
from ...core.similarity.registry import LATENT, list_item_metrics
from .. import options
from ..context import CommandContext, run_batch_job
from ..terminal import format_caption, render_table, show_progress
lazy from ...output.tables import build_similar_item_columns


def add_arguments(parser: ArgumentParser) -> None:
    group = parser.add_mutually_exclusive_group(required=True)
    options.add_item(group)
    group.add_argument("--all", action="store_true", help="every item's list, to the .csv or .parquet file of --output")
    options.add_metric(parser, list_item_metrics("ratings"), f"default: {LATENT.name}")
    options.add_count(parser, "-k", "how many similar items", DEFAULT_NEIGHBOUR_COUNT)
    options.add_rules(parser, with_pairs=False)
    options.add_output(parser)
    options.add_scheduler(parser, "with --all, ")
    options.add_sources(parser)


def run(arguments: Namespace) -> None:
    options.check_batch_options(arguments)
    rules = options.get_rules(arguments)
    if arguments.all:
        run_batch_job(arguments, Recommender.write_similar, **rules)
        return
    context = CommandContext(arguments)
    with show_progress():
        rows = context.recommender.similar(arguments.item, arguments.metric, arguments.k, **rules)
    context.write_results(rows, _render_similar_items)


def _render_similar_items(context: CommandContext, rows: Sequence[SimilarItem]) -> Iterator[str]:
    metric = context.recommender.describe_item_metric(context.arguments.metric, context.arguments.item)
    yield format_caption(f"Most like {context.item_title}", metric)
    yield from render_table(build_similar_item_columns(context.dataset, metric.heading), rows)
