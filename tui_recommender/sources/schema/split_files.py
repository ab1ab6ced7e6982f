"""Recognises the two files of a split, so that they are neither merged silently nor taken for the data."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ...core.messages import Notice, OptionRef, quote_name
from ...core.split_format import EFFECT_COLUMNS, TEST_FILE_NAME, TRAIN_FILE_NAME
from ..options import ReadOptions
from ..tables.files import SourceFile
from ..tables.locations import can_be_log
from ..tables.table import Table
from .column_roles import infer_column_roles
from .schema import Schema, list_column_labels

_HEADER = re.compile(f"user,item(,rating|,count)?(,time)?(?P<effects>,{','.join(EFFECT_COLUMNS)})?")
_MAX_HEADER_BYTES = 100


def has_effect_columns(table: Table) -> bool:
    match = _HEADER.fullmatch(",".join(table.column_names or []))
    return bool(match and match["effects"])


def infer_effect_schema(table: Table, options: ReadOptions) -> Schema:
    """Return the schema of a table that `has_effect_columns`. Its values are weighted already."""
    width = table.column_count - len(EFFECT_COLUMNS)
    labels = list_column_labels(table)
    leading = replace(table, column_names=list(labels[:width]), sample_rows=[row[:width] for row in table.sample_rows])
    schema = infer_column_roles(leading, options)
    return replace(schema, column_labels=labels, roles=schema.roles | {"action": width, "quantity": width + 1})


def find_derived_splits(files: Sequence[SourceFile]) -> set[SourceFile]:
    """Return the files of each split in a subdirectory below a log, whose rows they repeat."""
    log_depth = min((len(file.directory_parts) for file in files if can_be_log(file)), default=0)
    pairs = [pair for pair in _find_pairs(files) if len(pair[0].directory_parts) > log_depth]
    return {file for pair in pairs if all(map(_has_split_header, pair)) for file in pair}


def report_merged_splits(files: Sequence[SourceFile]) -> list[Notice]:
    """Return a notice if the data `files` of a directory include both parts of a split."""
    for train, test in _find_pairs(files):
        message = (
            t"Merged {quote_name(train.relative_path)} with {quote_name(test.relative_path)}, so models see the test "
            t"rows. To keep them apart, open the first, and evaluate with the second as {OptionRef('test')}."
        )
        return [Notice("split_merged", message, files=[train.relative_path, test.relative_path])]
    return []


def _find_pairs(files: Sequence[SourceFile]) -> list[tuple[SourceFile, SourceFile]]:
    tests = {file.directory_parts: file for file in files if file.uncompressed_name.lower() == TEST_FILE_NAME}
    trains = [file for file in files if file.uncompressed_name.lower() == TRAIN_FILE_NAME]
    return [(train, tests[train.directory_parts]) for train in trains if train.directory_parts in tests]


def _has_split_header(file: SourceFile) -> bool:
    first_line = file.read_prefix(_MAX_HEADER_BYTES).partition(b"\n")[0]
    return bool(_HEADER.fullmatch(first_line.decode(errors="replace")))
