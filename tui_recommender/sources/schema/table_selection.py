"""Selects the tables to read from a directory, an archive, a database or a workbook, by their inferred schemas."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

from ...core.errors import InputError
from ...core.messages import Notice, OptionRef, format_count, quote_name, quote_names
from ..cell_values import are_sentences
from ..column_names import matches_category, normalise_name
from ..errors import CorruptFileError, EmptyFileError
from ..options import ReadOptions
from ..questions import AmbiguousSchemaError, TablePreview, make_choice_question
from ..tables.containers import TableSet, open_file, open_label_file
from ..tables.files import SourceFile, find_copies
from ..tables.locations import Location, can_be_log, is_catalogue_name
from ..tables.reader import open_table
from ..tables.source import Source
from ..tables.table import Table, TableOpeners
from .exports import is_result_file
from .format_questions import to_question
from .inference import HeaderOnlyError, attach_pooled_schemas, attach_schema, check_schemas
from .label_columns import is_own_export
from .order_join import OrderTable
from .schema import TableWithSchema
from .split_files import find_derived_splits, report_merged_splits

_DATA_NAME = re.compile(
    r"(.*[-_ ])?(ratings?|user[-_]artists|interactions)([-_ ]?\d[-_\d]*)?(\.\w+)?|.*\.(data|inter)", re.IGNORECASE
)
_DAILY_FILE = re.compile(r"\d{4}-\d\d-\d\d\.\w+")
_VERSION = re.compile(r"backup|copy|archive|raw|clean|processed|train|test|(\b|_)(old|new|v\d+)\b", re.IGNORECASE)
_MAX_UNNAMED_CATALOGUES = 8
_NO_ROWS_ERRORS = (HeaderOnlyError, EmptyFileError)  # such a file is skipped if another has rows


@dataclass(frozen=True)
class CatalogueCandidate:
    """A table next to the data that may describe its items."""

    name: str
    file: SourceFile
    open: Callable[[], Table]


@dataclass(frozen=True)
class TableSelection:
    tables: list[TableWithSchema]
    catalogues: list[CatalogueCandidate] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    ignored_paths: list[str] = field(default_factory=list)  # the files of a directory that are not read as data
    files: list[SourceFile] = field(default_factory=list)  # those that are

    @classmethod
    def concat(cls, selections: list[TableSelection]) -> TableSelection:
        return cls(
            [table for selection in selections for table in selection.tables],
            [candidate for selection in selections for candidate in selection.catalogues],
            [notice for selection in selections for notice in selection.notices],
            [path for selection in selections for path in selection.ignored_paths],
            [file for selection in selections for file in selection.files],
        )


def infer_source_schemas(source: Source, options: ReadOptions) -> TableSelection:
    """Return the data tables of `source` with their schemas, or raise a question. Only sample rows are read."""
    if source.locations:
        selection = _select_from_locations(source.locations, options)
    else:
        selection = TableSelection([attach_schema(open_table(source.data, options), options)])
    check_schemas(selection.tables, options)
    return selection


def _select_from_locations(locations: list[Location], options: ReadOptions) -> TableSelection:
    contents, errors = _open_files([location.files[0] for location in locations if not location.is_directory], options)
    exports = list(filter(is_result_file, contents))
    selections, no_rows_errors = [], []
    for location in locations:
        try:
            if location.is_directory:
                selection = _join_orders(_select_files(location.name, location.files, options), options)
            elif (file := location.files[0]) in errors:
                raise errors[file]
            elif file in exports and len(exports) < len(locations):  # a glob also matches earlier exports
                selection = TableSelection([], ignored_paths=[file.name])
            elif isinstance(content := contents[file], TableSet):
                selection = _join_orders(_select_table(content, options), options)
            else:
                selection = TableSelection([attach_schema(content, options)], files=[file])
        except _NO_ROWS_ERRORS as error:
            no_rows_errors.append(error)
            selection = TableSelection([], ignored_paths=[location.name])
        selections += [selection, TableSelection([], list_catalogue_candidates(location.catalogue_siblings, options))]
    if not any(selection.tables for selection in selections):
        raise no_rows_errors[0]
    return TableSelection.concat(selections)


def _open_files(
    files: list[SourceFile], options: ReadOptions
) -> tuple[dict[SourceFile, Table | TableSet], dict[SourceFile, InputError]]:
    """Return the content of each readable file, and the error of each of the others."""
    contents, errors = {}, {}
    for file in files:
        try:
            contents[file] = open_file(file, options)
        except EmptyFileError as error:  # a file of 0 bytes may be a failed download, so it is not skipped
            errors[file] = error if file.raw_size else InputError(error.message)
        except InputError as error:
            errors[file] = to_question(error)
    # Without rows below it, a header of unknown names is read as a row.
    tables = {file: content for file, content in contents.items() if isinstance(content, Table)}
    headers = {tuple(table.column_names) for table in tables.values() if table.column_names}
    for file, table in tables.items():
        if table.column_names is None and len(table.sample_rows) == 1 and tuple(table.sample_rows[0]) in headers:
            errors[file] = HeaderOnlyError(file.name)
            del contents[file]
    return contents, errors


def list_catalogue_candidates(files: list[SourceFile], options: ReadOptions) -> list[CatalogueCandidate]:
    """Return the `files` that have a catalogue's name, followed by a few of the others."""
    opener = partial(open_label_file, encoding=options.encoding)
    return _rank_candidates([CatalogueCandidate(file.uncompressed_name, file, partial(opener, file)) for file in files])


def _rank_candidates(candidates: list[CatalogueCandidate]) -> list[CatalogueCandidate]:
    named = [candidate for candidate in candidates if is_catalogue_name(candidate.name)]
    unnamed = [candidate for candidate in candidates if not is_catalogue_name(candidate.name)]
    return named + unnamed[:_MAX_UNNAMED_CATALOGUES]


def _join_orders(selection: TableSelection, options: ReadOptions) -> TableSelection:
    """If the user column holds order ids, replace it with the customer column of a table of orders."""
    key_name, *other_names = {schema.role_labels.get("user", "") for _, schema in selection.tables}
    if other_names or options.user_column is not None or not matches_category(key_name, "order"):
        return selection
    for candidate in selection.catalogues:
        try:
            orders = OrderTable.from_table(candidate.open(), key_name)
        except InputError:  # already reported when the tables were ranked
            continue
        if orders is None:
            continue
        joined = [orders.join(table, schema.roles["user"]) for table, schema in selection.tables]
        message = f"Read the customer of each {quote_name(key_name)} from {orders.table.name}."
        notices = [*selection.notices, Notice("orders_joined", message, column=key_name, table=orders.table.name)]
        paths = [path for path in selection.ignored_paths if path != candidate.file.relative_path]
        return replace(selection, tables=attach_pooled_schemas(joined, options), notices=notices, ignored_paths=paths)
    return selection


def _select_table(container: TableSet, options: ReadOptions) -> TableSelection:
    file, openers = container
    if options.table is None:
        selected_name, selected = _select_best_table(file, openers, options)
    else:
        names = [name for name in openers if name == options.table]
        names = names or [name for name in openers if name.casefold() == str(options.table).casefold()]
        if not names:
            raise _make_table_question(f"{file.name} has no table {quote_name(options.table)}.", list(openers), openers)
        selected_name, selected = names[0], attach_schema(openers[names[0]](), options)

    others = [name for name in openers if name != selected_name]
    catalogues = _rank_candidates([CatalogueCandidate(name, file, openers[name]) for name in others])
    ignored = [name for name in others if not is_catalogue_name(name) and options.table is None]
    message = t"Read {selected.table.name}. For {quote_names(ignored)}, pass {OptionRef('table')}."
    notices = [Notice("tables_ignored", message, tables=ignored)] if ignored else []
    return TableSelection([selected], catalogues, notices, files=[file])


def _select_best_table(file: SourceFile, openers: TableOpeners, options: ReadOptions) -> tuple[str, TableWithSchema]:
    named_openers = {name: opener for name, opener in openers.items() if _DATA_NAME.fullmatch(name)}
    tables, errors = _try_tables(named_openers, options)
    if not errors and all(table.is_hidden for table, _ in tables.values()):
        tables, errors = _try_tables(openers, options)
    best_score = max(map(_score_table, tables.values()), default=None)
    best_names = [name for name, table in tables.items() if _score_table(table) == best_score]
    data_questions = list(filter(_is_question_about_data, errors))
    if len(best_names) == 1 and not (data_questions and _is_uncertain(tables[best_names[0]])):
        return best_names[0], tables[best_names[0]]
    errors = data_questions or [error for error in errors if isinstance(error, AmbiguousSchemaError)] or errors
    if not tables and len(errors) == 1:
        raise errors[0]
    names = best_names if len(best_names) > 1 else list(openers)
    raise _make_table_question(f"{file.name} holds several tables.", names, openers)


def _try_tables(openers: TableOpeners, options: ReadOptions) -> tuple[dict[str, TableWithSchema], list[InputError]]:
    tables, errors = {}, []
    for name, opener in openers.items():
        try:
            tables[name] = attach_schema(opener(), options)
        except InputError as error:
            errors.append(to_question(error))
    return tables, errors


def _make_table_question(problem: str, candidates: list[str], openers: TableOpeners) -> AmbiguousSchemaError:
    problem += f" It has {quote_names(openers)}."
    return make_choice_question(problem, TablePreview(), "table", "Table", dict.fromkeys(candidates[:30], ""))


def _score_table(candidate: TableWithSchema) -> tuple[bool, ...]:
    """Return a sort key: roles by name outrank roles by position, and values, events or posts outrank bare pairs."""
    table, schema = candidate
    is_data = not is_own_export(table) and not table.is_hidden
    has_weights = schema.content != "pairs" or "event" in schema.roles
    if schema.roles.keys() == {"user", "text"}:  # {item: title} has these roles too, with one short text per id
        users, texts = (table.get_sample_cells(schema.roles[role]) for role in ("user", "text"))
        has_weights = len(set(users)) < len(users) or are_sentences(texts)
    has_user_name = matches_category(schema.role_labels.get("user", ""), "user")
    return is_data, not schema.notices, has_weights, table.column_names is not None, has_user_name


def _is_uncertain(candidate: TableWithSchema) -> bool:
    """Return whether a question about another table takes precedence over `candidate`."""
    return bool(candidate.schema.notices) or candidate.table.is_hidden


def _is_question_about_data(error: InputError) -> bool:
    """Return whether `error` is a question about a log. In a catalogue, distinct rows have distinct ids."""
    if not isinstance(error, AmbiguousSchemaError):
        return False
    first_cells = [row[0] for row in set(map(tuple, error.preview.rows)) if row]
    has_ids = all(missing.option not in ("user_column", "item_column") for missing in error.missing_options)
    return has_ids or len(set(first_cells)) < len(first_cells)


def _select_files(name: str, files: list[SourceFile], options: ReadOptions) -> TableSelection:
    """Select the files that are named as ratings, or else the best-scoring group of files, preferring shallow ones."""
    if not files:
        raise InputError(f"{name} is empty of tables: it has no CSV, JSON, Parquet, xlsx or SQLite file.")
    copies = _find_compressed_copies(files) | find_derived_splits(files)
    distinct_files = [file for file in files if file not in copies and not is_result_file(file)]
    if not distinct_files:
        raise InputError(f"{name} has no data: its only tables are exported results.")
    named_files = [file for file in distinct_files if _DATA_NAME.fullmatch(file.uncompressed_name)]
    groups, errors = _group_files(named_files, options)
    has_errors = not all(isinstance(error, _NO_ROWS_ERRORS) for error in errors.values())
    has_named_data = has_errors or not all(is_own_export(group.tables[0].table) for group in groups)
    if not has_named_data:
        groups, errors = _group_files(list(filter(can_be_log, distinct_files)) or distinct_files, options)
    other_errors = {file: error for file, error in errors.items() if not isinstance(error, _NO_ROWS_ERRORS)}
    if groups or other_errors:
        errors = other_errors

    best = max(groups, key=_score_group, default=None)
    data_questions = list(filter(_is_question_about_data, errors.values()))
    if (
        best is None
        or (errors and is_own_export(best.tables[0].table))
        or (data_questions and _is_uncertain(best.tables[0]))
    ):
        raise next(iter(data_questions or errors.values()))
    series_keys = set(map(_get_series_key, best.files))
    first_file, selected_files = best.files[0], set(best.files)
    for file, error in errors.items():  # a corrupt partition is not an unrelated file
        extracted = replace(file, name=re.sub(r"(?i)\.zip$", lambda _: first_file.suffix, file.name))
        is_archive_of_data = (
            isinstance(error, CorruptFileError) and f"{first_file.suffix or '.csv'}." in file.name.lower()
        )
        if has_named_data or is_archive_of_data or _get_series_key(extracted) in series_keys:
            raise error

    others = [file for file in files if file not in selected_files]
    directory = first_file.directory_parts
    nearby = [file for file in others if directory[: len(file.directory_parts)] == file.directory_parts]
    nearby.sort(key=lambda file: (file.suffix != first_file.suffix, -len(file.directory_parts)))
    ignored_paths = [file.relative_path for file in others if not is_catalogue_name(file.uncompressed_name)]
    notices = report_merged_splits(best.files)
    if ignored_paths:
        count = len(best.files)
        subject = quote_name(first_file.relative_path) if count == 1 else format_count(count, "file")
        notices.append(Notice("files_selected", f"Read {subject} of {name}.", file_count=count))
    failures = [error for error in errors.values() if not isinstance(error, AmbiguousSchemaError)]
    notices += [Notice("file_unreadable", error.message) for error in failures[:3]]
    remainder = TableSelection([], list_catalogue_candidates(nearby, options), notices, ignored_paths)
    return TableSelection.concat([best, remainder])


def _find_compressed_copies(files: list[SourceFile]) -> set[SourceFile]:
    """Return the compressed `files` that were extracted in place, and would otherwise count twice."""
    plain = {file.relative_path: file for file in files if not file.is_compressed}
    paths = {file: "/".join((*file.directory_parts, file.uncompressed_name)) for file in files if file.is_compressed}
    return {file for file, path in paths.items() if path in plain and find_copies([file], [plain[path]])}


def _group_files(
    files: list[SourceFile], options: ReadOptions
) -> tuple[list[TableSelection], dict[SourceFile, InputError]]:
    """Return the readable `files`, grouped by compatible schemas, and the error of each of the others."""
    parts: list[TableSelection] = []
    contents, errors = _open_files(files, options)
    series: dict[object, dict[SourceFile, Table]] = {}
    for file, content in contents.items():
        try:
            if isinstance(content, TableSet):
                parts.append(_select_table(content, options))
            else:
                series.setdefault(_get_series_key(file), {})[file] = content
        except InputError as error:
            errors[file] = to_question(error)
    for tables in series.values():
        try:
            parts.append(TableSelection(attach_pooled_schemas(list(tables.values()), options), files=list(tables)))
        except InputError as error:
            errors[next(iter(tables))] = to_question(error)

    parts_by_key: dict[object, list[TableSelection]] = {}
    for part in parts:
        parts_by_key.setdefault(_get_group_key(part), []).append(part)
    return [TableSelection.concat(members) for members in parts_by_key.values()], errors


def _score_group(group: TableSelection) -> tuple[object, ...]:
    depth = len(group.files[0].directory_parts)
    first = group.tables[0]
    return _score_table(first), -depth, len(group.files), len(first.table.sample_rows)


def _get_group_key(group: TableSelection) -> object:
    """Return a key that separates copies in other formats, and files in subdirectories with unrelated names."""
    file, (table, schema) = group.files[0], group.tables[0]
    labels = tuple(normalise_name(label) for role, label in schema.role_labels.items() if role != "time")
    columns = "wide" if schema.item_columns else labels
    suffix = file.suffix or ".csv"  # as in january.gz
    return _get_directory_pattern(file), suffix, schema.content, columns, is_own_export(table)


def _get_directory_pattern(file: SourceFile) -> tuple[str, ...]:
    """Return the directory parts, equal for 2023 and 2024, for key=value partitions, and for holders of daily files."""
    parts = [re.sub(r"^[-_\d]+$|=.*", "", part) for part in file.directory_parts]
    if parts and _DAILY_FILE.fullmatch(file.uncompressed_name) and not _VERSION.search(parts[-1]):
        parts[-1] = ""
    return tuple(parts)


def _get_series_key(file: SourceFile) -> object:
    """Return what the files of a series share: their path without numbers and random ids."""
    return _get_directory_pattern(file), re.sub(r"[0-9a-f-]{12,}|\d+", "", file.uncompressed_name)
