"""The `info` command: summarise the data and how it was read."""

from argparse import ArgumentParser, Namespace
from dataclasses import fields

from ...api.records import Info
from ...core.messages import join_truncated, quote_name
from ...output.flags import render_with_flags
from .. import options
from ..context import CommandContext
from ..terminal import print_messages

_MAX_TAGS = 5


def add_arguments(parser: ArgumentParser) -> None:
    options.add_output(parser)
    options.add_sources(parser)


def run(arguments: Namespace) -> None:
    context = CommandContext(arguments)
    info = context.recommender.info()
    print_messages(*info.notices[len(context.recommender.data.notices) :])  # the context printed the data's notices
    row = {field.name: getattr(info, field.name) for field in fields(info)}
    row["notices"] = [render_with_flags(notice) for notice in info.notices]
    context.write_record(row, lambda: _render_info(context, info))


def _render_info(context: CommandContext, info: Info) -> list[str]:
    recommender = context.recommender
    report = recommender.data.report
    item_count = f"{info.items:,}"
    total_item_count = len(recommender.data.dataset.items)
    if info.items < total_item_count:
        item_count += f" in use, of {total_item_count:,}"
    if info.catalogue_only:
        item_count += f", and {info.catalogue_only:,} only in the catalogue"
    facts = [
        ("Source", report.name),
        *[("Read", summary) for summary in report.file_summaries],
        ("Columns", ", ".join(f"{role} = {column}" for role, column in report.columns.items())),
        ("Kind", info.kind),
        ("Users", f"{info.users:,}"),
        (f"{context.dataset.traits.item_noun.capitalize()}s", item_count),
        ("Values", f"{info.values:,}"),
        ("Scale", recommender.describe_rating_scale()),
        ("Range", str(recommender.date_range or "")),
        ("Times", recommender.describe_time_span()),
    ]
    for attribute in info.attributes:
        tags = join_truncated([quote_name(tag) for tag in attribute.commonest[:_MAX_TAGS]], attribute.tags)
        facts.append((f"Of {attribute.of}s", f"{attribute.name}: {tags}"))
    return [f"{name:<9}{fact}" for name, fact in facts if fact]
