"""The `search` command: list the posts that best match a query, by words or by meaning."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from ...api.search_records import ScoredPost
from ...api.services.search import DEFAULT_POST_COUNT
from ...core.similarity.registry import SEMANTIC_METRIC
from .. import options
from ..context import CommandContext
from ..terminal import render_table, show_progress
lazy from ...output.tables import SCORE, Column, build_user_columns, index_columns


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--query", required=True, metavar="TEXT", help="the words or the sentence to search for")
    options.add_count(parser, "-n", "how many posts", DEFAULT_POST_COUNT)
    options.add_metric(parser, [SEMANTIC_METRIC], "by meaning; default: by words, inflected ones too")
    help_text = "omit posts that start with RT @, and repeats of an earlier post's text"
    parser.add_argument("--no-reposts", action="store_true", help=help_text)
    options.add_output(parser)
    options.add_sources(parser)


def run(arguments: Namespace) -> None:
    context = CommandContext(arguments)
    with show_progress():
        posts = context.recommender.search_posts(
            arguments.query, arguments.n, arguments.metric, reposts=not arguments.no_reposts
        )
    context.write_results(posts, _render_posts)


def _render_posts(context: CommandContext, posts: Sequence[ScoredPost]) -> list[str]:
    columns = build_user_columns(context.recommender.data.dataset) | index_columns(
        Column("time", "Time", getter=lambda post: f"{post.time:%Y-%m-%d %H:%M}" if post.time else ""),
        SCORE,
        Column("text", "Post"),
    )
    return render_table(columns, posts)
