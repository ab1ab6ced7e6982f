"""The `explain` command: list each item's or component's part of two users' similarity, or pairs of posts."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

from ...api.post_pair_records import PostPair
from ...api.records import Part
from ...api.results import Results
from ...core.messages import format_count
from ...core.similarity.registry import SEMANTIC_METRIC
from ...output.flags import render_with_flags
from .. import options
from ..context import CommandContext
from ..terminal import format_caption, print_lines, render_table, show_progress, wrap_paragraph
lazy from ...output.tables import PART, build_comparison_columns, build_component_columns
lazy from ...output.text_table import format_cells

_MAX_COMMON_ITEMS = 20


def add_arguments(parser: ArgumentParser) -> None:
    options.add_user(parser)
    parser.add_argument("--other", required=True, metavar="V", help="the user to compare with")
    options.add_metric(parser)
    options.add_output(parser)
    options.add_sources(parser)


def run(arguments: Namespace) -> None:
    context = CommandContext(arguments)
    user_kwargs = context.user_kwargs
    other_id = context.recommender.resolve_user_id(arguments.other)
    with show_progress():
        rows: Results[Any] = context.recommender.explain(other=other_id, metric=arguments.metric, **user_kwargs)
    is_semantic = context.recommender.resolve_metric_name(arguments.metric) == SEMANTIC_METRIC
    render = _render_post_pairs if is_semantic else _render_parts
    if context.prints_table:  # also without rows, and with the notices as its footer, since they state the total
        print_lines(render(context, rows))
    else:
        context.write_results(rows, render)


def _render_post_pairs(context: CommandContext, pairs: Results[PostPair]) -> Iterator[str]:
    """Yield each pair as paragraphs, since a table's cells would truncate the posts."""
    other_id = context.recommender.resolve_user_id(context.arguments.other)
    yield format_caption(f"{context.user_name} beside {other_id}", context.recommender.describe_metric(SEMANTIC_METRIC))
    for pair, part in zip(pairs, format_cells(PART, pairs), strict=True):
        yield ""
        if pair.identical:
            yield f"Adds {part}, the same text"
            yield from wrap_paragraph(f"Both: {pair.text}")
        else:
            yield f"Adds {part}, similarity {pair.similarity:z.2f}"
            yield from wrap_paragraph(f"{context.user_name}: {pair.text}")
            yield from wrap_paragraph(f"{other_id}: {pair.other_text}")
    yield ""
    yield from map(render_with_flags, pairs.notices)


def _render_parts(context: CommandContext, parts: Results[Part]) -> Iterator[str]:
    recommender, metric = context.recommender, context.arguments.metric
    other_id = recommender.resolve_user_id(context.arguments.other)
    comparison = recommender.compare_users(other=other_id, metric=metric, **context.user_kwargs)
    if comparison.components is None:
        columns = build_comparison_columns(context.dataset, context.user_name, other_id)
    else:
        columns = build_component_columns(context.user_name, other_id)
    yield format_caption(f"{context.user_name} beside {other_id}", recommender.describe_metric(metric))
    yield recommender.likeness(other=other_id, **context.user_kwargs).sentence
    yield from render_table(columns, parts)
    yield from map(render_with_flags, parts.notices)
    if comparison.components is not None:
        yield ""
        yield from _render_common_items(context, other_id)


def _render_common_items(context: CommandContext, other_id: str) -> Iterator[str]:
    other_values = {entry.item: entry.value for entry in context.recommender.show(other_id)}
    entries = [entry for entry in context.recommender.show(**context.user_kwargs) if entry.item in other_values]
    rows = [Part(entry.item, entry.title, entry.value, other_values[entry.item], part=None) for entry in entries]
    rows.sort(key=lambda row: -min(row.a, row.b))
    heading = f"{format_count(len(rows), context.dataset.traits.item_noun)} in common"
    if len(rows) > _MAX_COMMON_ITEMS:
        heading += f"; the top {_MAX_COMMON_ITEMS}"
    yield heading
    columns = build_comparison_columns(context.dataset, context.user_name, other_id)
    yield from render_table(columns, rows[:_MAX_COMMON_ITEMS])
