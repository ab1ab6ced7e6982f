"""Infers the schema of one table, or of a series of tables from their pooled samples."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ...core.errors import InputError
from ...core.messages import OptionRef, format_count
from ..errors import FileError
from ..options import ReadOptions
from ..tables.table import SAMPLE_ROWS, BatchTask, ColumnRequest, RowBatch, Table
from .column_roles import infer_column_roles
from .schema import ID_ROLES, Schema, TableWithSchema, list_column_labels
from .split_files import has_effect_columns, infer_effect_schema

_MIN_ROWS_PER_TABLE = 20


class HeaderOnlyError(FileError):
    def __init__(self, file_name: str) -> None:
        super().__init__(file_name, "is empty below its header. It should hold rows such as user, item, rating.")


def infer_schema(table: Table, options: ReadOptions) -> Schema:
    """Return the schema of `table`. Raise `AmbiguousSchemaError` if `options` must specify more."""
    if table.column_count < 2:
        hint = t" If it has more, pass {OptionRef('separator')}." if options.separator is None else ""
        raise InputError(t"{table.name} is not a table: it has one column.{hint}")
    if not table.sample_rows:
        raise HeaderOnlyError(table.name)
    if has_effect_columns(table):
        return infer_effect_schema(table, options)
    return infer_column_roles(table, options)


def attach_schema(table: Table, options: ReadOptions) -> TableWithSchema:
    """Pair `table` with its schema. A wide table is rescanned if later records may add item columns."""
    schema = infer_schema(table, options)
    if schema.item_columns and table.scan_all_columns:
        return attach_schema(table.scan_all_columns(), options)
    return TableWithSchema(table, schema)


def attach_pooled_schemas(tables: list[Table], options: ReadOptions) -> list[TableWithSchema]:
    """Pair each non-empty table with a schema inferred from all, so that one atypical partition decides nothing.

    A column that a table lacks is treated as blank. Tables that have all the id columns come first.
    """
    tables = [table for table in tables if table.sample_rows] or tables[:1]
    headers = [table.column_names or list(list_column_labels(table)) for table in tables]
    has_duplicate_names = any(len(set(header)) < len(header) for header in headers)
    if len(tables) == 1 or has_duplicate_names:
        return [attach_schema(table, options) for table in tables]

    all_names = list(dict.fromkeys(name for header in headers for name in header))
    pooled = infer_schema(_pool_samples(tables, headers, all_names), options)
    if pooled.item_columns:
        return [attach_schema(table, options) for table in tables]
    results = []
    for table, header in zip(tables, headers, strict=True):
        index_by_name = {name: index for index, name in enumerate(header)}
        indices = {index: index_by_name[name] for index, name in enumerate(all_names) if name in index_by_name}
        roles = frozendict({role: indices[index] for role, index in pooled.roles.items() if index in indices})
        attributes = frozendict({indices[index]: role for index, role in pooled.attributes.items() if index in indices})
        if roles.keys() & ID_ROLES:
            schema = replace(pooled, column_labels=list_column_labels(table), roles=roles, attributes=attributes)
            results.append(TableWithSchema(table, schema))
        else:  # its columns have entirely different names
            results.append(attach_schema(table, options))
    id_roles = ID_ROLES.intersection(pooled.roles)
    return sorted(results, key=lambda result: not id_roles.issubset(result.schema.roles))


def check_schemas(tables: list[TableWithSchema], options: ReadOptions) -> None:
    """Raise `InputError` unless `tables` can be read as one dataset, and have the columns that `options` refer to."""
    first_table, first = tables[0]
    for table, schema in tables[1:]:
        if schema.content != first.content:
            raise InputError(
                f"{first_table.name} holds {first.content}, but {table.name} holds {schema.content}. "
                "Open one kind at a time."
            )
        if ("action" in schema.roles) != ("action" in first.roles):
            raise InputError(f"Only one of {first_table.name} and {table.name} is part of a split. Open it alone.")
        roles_differ = any(first.roles.get(role) != schema.roles.get(role) for role in (*ID_ROLES, "value"))
        if roles_differ and (first_table.column_names is None) != (table.column_names is None):
            raise InputError(
                t"Of {first_table.name} and {table.name}, one has no header and the other's columns are not in the "
                t"default order. Give both a header, or pass column positions with {OptionRef('user_column')} etc."
            )
    prefix = f"{first_table.name} has no column with"
    if options.events is not None and not any("event" in schema.roles for _, schema in tables):
        raise InputError(t"{prefix} the types in {OptionRef('events')}. Pass {OptionRef('event_column')}.")
    if options.scale is not None and first.content != "values":
        raise InputError(t"{prefix} the words in {OptionRef('scale')}. Pass {OptionRef('value_column')}.")


def _pool_samples(tables: list[Table], headers: list[list[str]], all_names: list[str]) -> Table:
    """Return a table for inference only, whose sample interleaves the first rows of `tables`."""
    rows_per_table = max(SAMPLE_ROWS // len(tables), _MIN_ROWS_PER_TABLE)
    rows = []
    for row_index in range(rows_per_table):
        for table, header in zip(tables, headers, strict=True):
            if row_index < len(table.sample_rows):
                cells = dict(zip(header, table.sample_rows[row_index], strict=False))
                rows.append([cells.get(name, "") for name in all_names])
    name = f"{tables[0].name} and {format_count(len(tables) - 1, 'more file')}"
    has_header = any(table.column_names for table in tables)

    def read_batch(task: BatchTask, indices: dict[int, int]) -> RowBatch:
        batch = task()
        return replace(batch, columns={pooled: batch.columns[index] for pooled, index in indices.items()})

    def iter_tasks(request: ColumnRequest) -> Iterator[BatchTask]:
        """Read the tables that have all the requested columns."""
        for table, header in zip(tables, headers, strict=True):
            if all(all_names[pooled] in header for pooled in request.columns):
                indices = {pooled: header.index(all_names[pooled]) for pooled in request.columns}
                own_request = ColumnRequest({index: request.columns[pooled] for pooled, index in indices.items()})
                yield from (partial(read_batch, task, indices) for task in table.iter_tasks(own_request))

    column_names = all_names if has_header else None
    return replace(tables[0], name=name, column_names=column_names, sample_rows=rows, iter_tasks=iter_tasks)
