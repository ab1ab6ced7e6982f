"""The `groups` command: list the groups of users, the crossovers or the closest pairs."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...api.records import ClosePair, Crossover, Group
from ...api.services.groups import DEFAULT_PAIR_COUNT, DEFAULT_PAIR_METRIC, get_group_metric
from ...core.errors import InputError
from ...core.messages import Notice
from ...core.settings import DEFAULT_NEIGHBOUR_COUNT
from ...output.groups import build_activity_column, describe_distributions, describe_group_size
from .. import options
from ..context import CommandContext
from ..terminal import format_caption, print_messages, render_table, show_progress, wrap_paragraph
lazy from ...output.tables import build_close_pair_columns, build_crossover_columns

_MAX_ITEMS = 6


def add_arguments(parser: ArgumentParser) -> None:
    options.add_groups(parser)
    mode = options.add_user(parser, required=False)
    help_text = "list the users whose neighbours mostly carry another label"
    mode.add_argument("--crossovers", action="store_true", help=help_text)
    mode.add_argument("--pairs", action="store_true", help="list the closest pairs, such as duplicate accounts")
    note = f"for --crossovers, by default the data's own, and for --pairs, by default {DEFAULT_PAIR_METRIC}"
    note += "; semantic also forms the groups"
    options.add_metric(parser, note=note)
    options.add_count(parser, "-k", f"neighbours for --crossovers (default {DEFAULT_NEIGHBOUR_COUNT})")
    options.add_count(parser, "-n", f"how many --pairs (default {DEFAULT_PAIR_COUNT})")
    options.add_output(parser)
    options.add_sources(parser)
    parser.epilog = "For one user or newcomer it shows their group. Otherwise --output gets every user's."


def run(arguments: Namespace) -> None:
    _check_option_conflicts(arguments)
    context = CommandContext(arguments, single_query=False)
    if arguments.crossovers:
        with show_progress():
            crossovers = context.recommender.crossovers(arguments.metric, arguments.k or DEFAULT_NEIGHBOUR_COUNT)
        context.write_results(crossovers, _render_crossovers)
    elif arguments.pairs:
        with show_progress():
            pairs = context.recommender.closest_pairs(arguments.metric, arguments.n or DEFAULT_PAIR_COUNT)
        context.write_results(pairs, _render_pairs)
    else:
        _write_groups(context)


def _check_option_conflicts(arguments: Namespace) -> None:
    uses_neighbours = arguments.crossovers or arguments.pairs
    if arguments.groups and uses_neighbours:
        raise InputError("--crossovers and --pairs do not depend on the groups. Omit --groups.")
    if arguments.metric and not (uses_neighbours or get_group_metric(arguments.metric)):
        raise InputError("--metric requires --crossovers or --pairs: the groups depend on no metric but semantic.")
    if arguments.k and not arguments.crossovers:
        raise InputError("-k requires --crossovers. For the number of groups, pass --groups.")
    if arguments.n and not arguments.pairs:
        raise InputError("-n requires --pairs. For the number of groups, pass --groups.")


def _write_groups(context: CommandContext) -> None:
    recommender, arguments = context.recommender, context.arguments
    with show_progress():
        if options.has_user(arguments):
            groups = recommender.group_of(groups=arguments.groups, metric=arguments.metric, **context.user_kwargs)
        else:
            groups = recommender.groups(arguments.groups, metric=arguments.metric)
    if arguments.groups is None and len(recommender.groups(metric=arguments.metric)) == 1:
        groups.notices.append(Notice("single_group_hint", "To divide it anyway, pass a number such as --groups 2."))
    if arguments.output and not options.has_user(arguments):
        row_count = recommender.write_groups(
            arguments.output, arguments.groups, force=arguments.force, metric=arguments.metric
        )
        context.print_row_count(row_count)
        print_messages(*groups.notices)
    else:
        context.write_results(groups, _render_groups)


def _render_groups(context: CommandContext, groups: Sequence[Group]) -> Iterator[str]:
    has_shared_labels = context.recommender.get_shared_labels() is not None
    for group in groups:
        if group is not groups[0]:
            yield ""
        yield from wrap_paragraph(f"{group.group}. {group.name}")
        facts = {
            "Size": describe_group_size(group.size, group.activity, context.dataset),
            "Shared": group.description,
            f"{context.dataset.traits.item_noun.capitalize()}s": " · ".join(group.items[:_MAX_ITEMS]),
            "Tags": ", ".join(group.tags),
            **describe_distributions(group.labels if has_shared_labels else {}, group.attributes, group.size),
            "Typical": ", ".join(group.members),
        }
        yield from (f"   {name:<8} {fact}" for name, fact in facts.items() if fact)


def _render_crossovers(context: CommandContext, rows: Sequence[Crossover]) -> Iterator[str]:
    metric = context.recommender.describe_metric(context.arguments.metric)
    yield f"Users whose neighbours mostly carry another label, by {metric.title}, strongest evidence first"
    columns = build_crossover_columns(context.dataset) | {"activity": build_activity_column(context.dataset)}
    yield from render_table(columns, rows)


def _render_pairs(context: CommandContext, rows: Sequence[ClosePair]) -> Iterator[str]:
    metric = context.recommender.describe_metric(context.arguments.metric or DEFAULT_PAIR_METRIC)
    yield format_caption("The closest pairs", metric)
    columns = build_close_pair_columns(context.dataset, metric.heading)
    if "user_label" in columns and not context.recommender.data.report.transposed:  # there, labels are titles
        get_label = context.recommender.get_shared_label
        columns["user_label"] = replace(columns["user_label"], getter=lambda row: get_label(row.user))
        columns["other_label"] = replace(columns["other_label"], getter=lambda row: get_label(row.other))
    yield from render_table(columns, rows)
