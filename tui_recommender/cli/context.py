"""The steps that all data commands share: loading the sources, resolving the user and writing the results."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any
lazy import logging

from ..api.history import OrderedHistory, parse_event
from ..api.recommender import Recommender
from ..api.records import RecommenderDescription
from ..api.results import Results, RowCount
from ..core.data.dataset import Dataset
from ..core.messages import format_count
from ..core.settings import Settings
from ..output.atomic_write import check_output_path
from ..output.export import EXPORT_SUFFIXES, export_record, export_rows, to_json, write_csv, write_json
from ..sources.loading import load_dataset
from ..sources.options import ReadOptions
from ..sources.tables.files import SourceFile
from ..sources.tables.locations import expand_archive, locate_files
from .ignored_options import find_ignored_options
from .options import build_options
from .terminal import configure_stdout, print_lines, print_messages, show_progress
lazy from ..output.batch_export import BATCH_SUFFIXES

_INPUT_FILE_OPTIONS = ("test", "include", "exclude")
_PAIR_FILE_OPTIONS = ("lists", "previous", "exclude_pairs")  # their rows look like data, but never are


class CommandContext:
    """A command's arguments, and a `Recommender` over the sources that they name."""

    def __init__(self, arguments: Namespace, *, single_query: bool = True, suffixes: Sequence[str] = EXPORT_SUFFIXES):
        """Load the sources, print their notices, and check --output against `suffixes` before any long computation."""
        options, settings = build_options(ReadOptions, arguments), build_options(Settings, arguments)
        source = arguments.sources[0] if len(arguments.sources) == 1 else arguments.sources
        pair_paths = _list_paths(arguments, _PAIR_FILE_OPTIONS)
        with show_progress():
            test_files = _locate_test_file(arguments)
            data = load_dataset(source, options, settings, test_files=test_files, excluded_paths=pair_paths)
            self.recommender = Recommender(data, single_query=single_query)
        self.arguments = arguments
        print_messages(*self.recommender.data.notices, *find_ignored_options(self.recommender, arguments))

        self.protected_paths = [*data.report.source_paths, *_list_paths(arguments, _INPUT_FILE_OPTIONS), *pair_paths]
        if arguments.output:
            check_output_path(arguments.output, suffixes, force=arguments.force, protected_paths=self.protected_paths)

    @property
    def dataset(self) -> Dataset:
        return self.recommender.dataset

    @cached_property
    def user_kwargs(self) -> dict[str, Any]:
        """The `user` or `text` argument for the API. Unlike the API, it rejects an unknown --user or --rate item."""
        if self.arguments.history:
            items = self.dataset.with_catalogue_items().items
            events = tuple(parse_event(text, items) for text in self.arguments.history)
            return {"user": OrderedHistory(events, self.arguments.user)}
        if self.arguments.user is not None:
            return {"user": self.recommender.resolve_user_id(self.arguments.user)}
        if self.arguments.rate:
            return {"user": {self.recommender.resolve_item_id(item): value for item, value in self.arguments.rate}}
        return {"text": self.arguments.text}

    @property
    def user_name(self) -> str:
        return "Newcomer" if self.arguments.user is None else self.recommender.resolve_user_id(self.arguments.user)

    @property
    def item_title(self) -> str:
        items = self.dataset.with_catalogue_items().items
        return items.get_title(items.resolve(self.arguments.item, self.dataset.traits.item_noun))

    @property
    def prints_table(self) -> bool:
        return self.arguments.format == "table" and not self.arguments.output

    def describe_recommender(self) -> RecommenderDescription:
        model_options = {name: getattr(self.arguments, name) for name in ("metric", "k", "repeats", "split")}
        return self.recommender.describe_recommender(**model_options)

    def write_results[R: Results[Any]](self, results: R, render: Callable[[CommandContext, R], Iterable[str]]) -> None:
        """Write `results` to --output or in --format, then print their notices. `render` returns the table's lines."""
        arguments, columns = self.arguments, results.field_names
        rows = ({column: getattr(record, column) for column in columns} for record in results)
        if arguments.output:
            export_rows(rows, columns, arguments.output, force=arguments.force, protected_paths=self.protected_paths)
            self.print_row_count(len(results))
        elif arguments.format != "table":
            write = write_csv if arguments.format == "csv" else write_json
            write(rows, columns, configure_stdout())
        elif results:
            print_lines(render(self, results))
        sys.stdout.flush()
        print_messages(*results.notices)

    def write_record(self, row: Mapping[str, Any], render: Callable[[], Iterable[str]]) -> None:
        """Write the one `row` to --output or in --format. `render` returns the table's lines."""
        arguments = self.arguments
        if arguments.output:
            export_record(row, arguments.output, force=arguments.force, protected_paths=self.protected_paths)
            self.print_row_count(1)
        elif arguments.format == "json":
            print(to_json(row), file=configure_stdout())
        elif arguments.format == "csv":
            write_csv([row], list(row), configure_stdout())
        else:
            print_lines(render())
        sys.stdout.flush()

    def print_row_count(self, row_count: int) -> None:
        print_messages(f"Wrote {format_count(row_count, 'row')} to {self.arguments.output}.")


def _list_paths(arguments: Namespace, names: Iterable[str]) -> list[str]:
    """Return the values of those of the options `names` that the command has. A repeatable one is a list."""
    values = (getattr(arguments, name, None) or [] for name in names)
    return [path for value in values for path in (value if isinstance(value, list) else [value])]


def _locate_test_file(arguments: Namespace) -> list[SourceFile]:
    """Return the file of --test, if it is one table. `evaluate` excludes other test data by reloading."""
    path = Path(getattr(arguments, "test", None) or ".")
    files = expand_archive(locate_files(path)).files if path.is_file() else []
    return files if len(files) == 1 else []


def run_batch_job(arguments: Namespace, write: Callable[..., RowCount], **options: Any) -> None:
    """Call `write`, a batch method of `Recommender`, with `options` and the options that all such methods take."""
    context = CommandContext(arguments, single_query=False, suffixes=BATCH_SUFFIXES)
    if arguments.scheduler:
        logging.disable()  # Dask logs tracebacks for a lost cluster, which the InputError reports in one line
    options |= {name: getattr(arguments, name) for name in ("metric", "k", "force", "scheduler")}
    with show_progress():
        row_count = write(context.recommender, arguments.output, **options)
    context.print_row_count(row_count)
    print_messages(*row_count.notices)
