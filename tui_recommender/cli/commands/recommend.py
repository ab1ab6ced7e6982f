"""The `recommend` command: list the top items for a user with their reasons, or write all users' lists."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence

from ...api.recommender import Recommender
from ...api.records import Recommendation
from ...core.data.dataset import PostDataset
from ...core.errors import InputError
from ...core.recommenders.registry import RECOMMENDERS
from ...core.settings import DEFAULT_RECOMMENDATION_COUNT
from .. import options
from ..context import CommandContext, run_batch_job
from ..terminal import format_caption, render_table, show_progress
lazy from ...output import tables
lazy from ...output.reasons import list_breakdown_lines


def add_arguments(parser: ArgumentParser) -> None:
    user_group = options.add_user(parser, required=False)
    user_group.add_argument("--all", action="store_true", help="every user, to the .csv or .parquet file of --output")
    options.add_recommender(parser, RECOMMENDERS)
    options.add_count(parser, "-n", "how many items to recommend", DEFAULT_RECOMMENDATION_COUNT)
    parser.add_argument("--item", metavar="X", help="say where this item ranks and why, or what rules it out")
    options.add_repeats(parser)
    options.add_split(parser)
    options.add_rules(parser)
    options.add_output(parser)
    options.add_scheduler(parser, "with --all, ")
    options.add_sources(parser)


def run(arguments: Namespace) -> None:
    options.check_batch_options(arguments)
    list_options = options.get_list_options(arguments)
    if arguments.all:
        if arguments.item is not None:
            raise InputError("--item conflicts with --all. To find the users for an item, use the audience command.")
        run_batch_job(arguments, Recommender.write_recommendations, **list_options)
        return
    needs_user = arguments.metric is None or RECOMMENDERS[arguments.metric].is_personal
    if needs_user and not options.has_user(arguments):
        raise InputError("One of --user, --rate, --text, --history or --all is required, except with --metric popular.")
    context = CommandContext(arguments)
    with show_progress():
        rows = context.recommender.recommend(
            metric=arguments.metric, k=arguments.k, item=arguments.item, **list_options, **context.user_kwargs
        )
    context.write_results(rows, _render_recommendations)


def _render_recommendations(context: CommandContext, rows: Sequence[Recommendation]) -> Iterator[str]:
    recommender, arguments, dataset = context.recommender, context.arguments, context.dataset
    description = context.describe_recommender()
    user_name, ratings = "anybody", None
    if options.has_user(arguments):
        user_name, ratings = context.user_name, recommender.own_ratings(**context.user_kwargs)
    columns = tables.build_recommendation_columns(dataset, ratings)
    del columns["because" if description.has_voters else "voters"]
    if arguments.item is None:
        del columns["rank"]
    yield format_caption(f"Next for {user_name}", description)
    yield from render_table(columns, rows)

    if arguments.item is not None:
        yield ""
        if rows[0].voters:
            yield from render_table(tables.build_voter_columns(dataset), rows[0].voters)
        else:
            yield from render_table(tables.build_breakdown_columns(), list_breakdown_lines(rows[0], ratings))
    elif isinstance(dataset, PostDataset):
        people = recommender.people_to_follow(
            metric=arguments.metric, k=arguments.k, n=arguments.n, **context.user_kwargs
        )
        yield ""
        yield from render_table(tables.build_person_columns(dataset, "To follow"), people)
