"""The `evaluate` command: rank the recommenders by their accuracy on held-out data."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from ...api.leaderboard import Leaderboard, LeaderboardRow
from ...core.data.dataset import PostDataset
from ...core.evaluation.measures import LIST_LENGTH
from ...core.messages import format_count
from ...core.progress import report_partial_result
from ...core.recommenders.registry import RECOMMENDERS
from ...output.leaderboard import build_leaderboard_columns, describe_ranking_measure, describe_weights
from .. import options
from ..context import CommandContext
from ..holdout_options import add_holdout, get_holdout_options
from ..terminal import print_messages, render_table, show_progress, wrap_paragraph

_EVALUATION_OPTIONS = ("metric", "k", "sample", "lists", "lists_only", "at", "by")
_DETAIL_KEYS = ("coverage", "novelty", "rmse", "mae")  # in a second table, since one would exceed 80 columns
_MAX_PRINTED_SEGMENTS = 8


def add_arguments(parser: ArgumentParser) -> None:
    add_holdout(parser)
    parser.add_argument("--test", metavar="FILE", help="test on this file, and train on the rest of the source")
    options.add_metric(parser, RECOMMENDERS, "try only this one beside the baselines; repeatable", action="append")
    options.add_count(parser, "-k", "try only this number of voters (repeatable)", action="append")
    options.add_count(parser, "--sample", "test this many users (default: what a few seconds allow)")
    help_text = "also score this file of another model's lists: user, item, and rank or score (repeatable)"
    parser.add_argument("--lists", action="append", metavar="FILE", help=help_text)
    parser.add_argument("--lists-only", action="store_true", help="score only those files, on all test users")
    options.add_count(parser, "--at", f"score the first N items of each list (default {LIST_LENGTH})")
    help_text = "give the rows of each segment of the users: by activity, or by one of their attributes"
    parser.add_argument("--by", metavar="activity|ATTRIBUTE", help=help_text)
    options.add_rules(parser, exposure_condition="")
    options.add_output(parser)
    options.add_sources(parser)


def run(arguments: Namespace) -> None:
    context = CommandContext(arguments, single_query=False)
    evaluation_options = {name: getattr(arguments, name) for name in _EVALUATION_OPTIONS}
    evaluation_options |= get_holdout_options(arguments) | options.get_rules(arguments)
    with show_progress():
        test = arguments.test
        if test is not None and not isinstance(context.dataset, PostDataset):
            test = context.recommender.load_test_data(test)
            context.protected_paths += test.report.source_paths
        for leaderboard in context.recommender.evaluate_incrementally(test, **evaluation_options):
            report_partial_result(_render_accuracy(leaderboard.best()))
    context.write_results(leaderboard, _render_leaderboard)
    if not context.prints_table:
        print_messages(leaderboard.verdict, *_describe_all_weights(leaderboard))


def _render_leaderboard(_: CommandContext, leaderboard: Leaderboard) -> Iterator[str]:
    rows = leaderboard.best()
    yield from _render_accuracy(rows)
    columns = build_leaderboard_columns(rows)
    if details := {key: columns[key] for key in _DETAIL_KEYS if key in columns}:
        yield ""
        yield from render_table({"metric": columns["metric"], **details}, rows)
    yield from _render_segments(leaderboard)
    yield ""
    weights = _describe_all_weights(leaderboard)
    for paragraph in (leaderboard.verdict, describe_ranking_measure(leaderboard), *weights):
        yield from wrap_paragraph(paragraph)


def _render_accuracy(rows: list[LeaderboardRow]) -> list[str]:
    omitted_keys = ("title", *_DETAIL_KEYS)  # the `metric` column shows the names that --metric accepts
    columns = {key: column for key, column in build_leaderboard_columns(rows).items() if key not in omitted_keys}
    return render_table(columns, rows)


def _render_segments(leaderboard: Leaderboard) -> Iterator[str]:
    """Yield a table for each of the largest segments, in the leaderboard's order."""
    user_counts = leaderboard.segments
    largest = sorted(user_counts, key=lambda segment: -user_counts[segment])[:_MAX_PRINTED_SEGMENTS]
    for segment, user_count in user_counts.items():
        if segment in largest:
            yield ""
            yield f"{leaderboard.by}: {segment} ({format_count(user_count, 'user')})"
            yield from _render_accuracy(leaderboard.best(segment))
    if omitted_count := len(user_counts) - len(largest):
        yield ""
        yield f"Not shown: {format_count(omitted_count, 'smaller segment')}. --format csv has all."


def _describe_all_weights(leaderboard: Leaderboard) -> list[str]:
    return [describe_weights(RECOMMENDERS[name].title, weights) for name, weights in leaderboard.weights.items()]
