"""Finds and joins the tables of labels: those that options name, and a catalogue next to the data."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from ...core.data.dataset import Dataset
from ...core.data.id_index import IdIndex
from ...core.errors import InputError
from ...core.messages import Notice, OptionRef, format_count, quote_names
from ..column_names import has_id_suffix, matches_category
from ..options import ReadOptions
from ..report import ReadReport
from ..schema.label_columns import can_be_catalogue, infer_label_columns
from ..schema.table_selection import CatalogueCandidate
from ..tables.cells import are_columns, format_cell
from ..tables.containers import open_label_file
from ..tables.files import SourceFile
from ..tables.formats.records import format_value
from ..tables.locations import is_catalogue_name
from ..tables.reader import open_table
from ..tables.table import Table
from .catalogue import build_catalogue
from .labels import LabelJoin, is_mostly_unlabelled, join_label_table

_MAX_ROWS_PER_ITEM = 1.25  # on average, in a catalogue


def attach_explicit_labels(
    dataset: Dataset, report: ReadReport, options: ReadOptions, option_files: dict[str, SourceFile]
) -> tuple[Dataset, ReadReport]:
    """Apply the options `labels` and `user_labels`. Raise `InputError` if one matches no id."""
    rows = dataset.get_labelled_rows()
    id_indices = {"user": rows.users, "item": rows.items}
    for role, option in (("item", "labels"), ("user", "user_labels")):
        labels, id_index = getattr(options, option), id_indices[role]
        if labels is None:
            continue
        file = option_files.get(option)
        table = _open_label_object(labels, option, id_index) if file is None else open_label_file(file)
        join = join_label_table(id_index, table, infer_label_columns(table, role, report.columns.get(role, "")))
        if not join.matched_id_count:
            examples = quote_names(id_index.ids[index] for index in range(min(len(id_index), 3)))
            raise InputError(
                f"{table.name} labels none of the {role}s. It should have a column of their ids, such as {examples}."
            )
        id_indices[role] = join.id_index
        if role == "item" and dataset.post_source is None and _is_catalogue(join, report):
            dataset = replace(dataset, catalogue=build_catalogue(join))
        report = _report_join(report, join, role)
    return dataset.with_labels(id_indices["user"], id_indices["item"]), report


def attach_catalogue(
    dataset: Dataset, report: ReadReport, candidates: Sequence[CatalogueCandidate]
) -> tuple[Dataset, ReadReport]:
    """Join the first candidate with one row each for at least half of the items, preferring one with titles."""
    rows = dataset.get_labelled_rows()
    items, role = (rows.users, "user") if report.transposed else (rows.items, "item")  # the source's items
    item_name = report.columns.get(role, "")
    matches, notices = [], []
    for candidate in candidates:
        try:
            table = candidate.open()
            if not can_be_catalogue(table, item_name):
                continue
            columns = infer_label_columns(table, "item", item_name, is_explicit=False)
            # Titles in the data take precedence.
            join = join_label_table(items, table, columns, keep_labels=not is_mostly_unlabelled(items))
        except InputError as error:
            if is_catalogue_name(candidate.name):
                notices.append(Notice("catalogue_unreadable", t"Read no titles from an adjacent file. {error.message}"))
            continue
        id_count = join.matched_id_count
        if 2 * id_count >= len(items) and join.matched_row_count <= _MAX_ROWS_PER_ITEM * id_count:
            matches.append((join, candidate.file.disk_path))
            if not is_mostly_unlabelled(join.id_index):
                break
    if not matches:
        return dataset, report.with_notices(*notices)

    join, path = min(matches, key=lambda match: is_mostly_unlabelled(match[0].id_index))
    paths = [] if path is None else [str(path)]
    report = replace(report, catalogue=join.table.name, source_paths=paths)
    id_indices = (join.id_index, rows.items) if report.transposed else (rows.users, join.id_index)
    if not report.transposed:
        dataset = replace(dataset, catalogue=build_catalogue(join))
    return dataset.with_labels(*id_indices), _report_join(report, join, "item")


def _is_catalogue(join: LabelJoin, report: ReadReport) -> bool:
    """Return whether the table of `labels` lists items: it has no column of users, and its ids are like the data's."""
    if report.columns.get("user") in join.cells.attributes:
        return False
    return 2 * join.matched_id_count >= min(len(join.id_index), join.cells.ids.n_unique())


def _report_join(report: ReadReport, join: LabelJoin, role: str) -> ReadReport:
    table = join.table
    encoding = f"{table.get_encoding()}, " if table.get_encoding() else ""
    total = format_count(len(join.id_index), role)
    summary = f"{table.name}: {encoding}labels for {join.matched_id_count:,} of {total}"
    return replace(report, file_summaries=[*report.file_summaries, summary]).with_notices(*table.notices)


def _open_label_object(labels: Any, option: str, id_index: IdIndex) -> Table:
    """Open a frame, a series, {id: label}, {id: {attribute: value}} or a dict of columns."""
    if hasattr(labels, "iloc") and labels.ndim == 1:
        labels = labels.to_frame(labels.name or "label").reset_index(names="id")
    elif hasattr(labels, "iloc") and _is_indexed_by_ids(labels, id_index):
        labels = labels.reset_index(names="id")
    elif isinstance(labels, Mapping) and labels:
        labels = _convert_to_frame(labels, id_index)
    if not (hasattr(labels, "iloc") or isinstance(labels, pl.DataFrame | pl.LazyFrame)):
        raise InputError(t"{OptionRef(option)} takes a path, a frame, or a dict from each id to its label.")
    return replace(open_table(labels, ReadOptions()), name=str(OptionRef(option)))


def _is_indexed_by_ids(frame: Any, id_index: IdIndex) -> bool:
    """Row numbers also match integer ids, so treat an unnamed index as the ids only if no column can be."""
    if frame.index.nlevels > 1 or frame.index.name is not None or frame.shape[1] == 0:
        return False  # a named index becomes a column anyway
    names = map(str, frame.columns)
    has_id_column = any(has_id_suffix(name) or matches_category(name, "user", "id") for name in names)
    return not has_id_column and not _contains_ids(frame.iloc[:, 0], id_index)


def _contains_ids(values: Iterable[Any], id_index: IdIndex) -> bool:
    return any(id_index.find(format_cell(value)) is not None for value in values)


def _convert_to_frame(labels: Mapping[Any, Any], id_index: IdIndex) -> pl.DataFrame:
    if are_columns(labels.values()) and not _contains_ids(labels, id_index):
        cells = {str(name): [_format_cell(value) for value in column] for name, column in labels.items()}
        return pl.DataFrame(cells, schema=dict.fromkeys(cells, pl.String))
    records = []
    for id_value, label in labels.items():
        fields = label if isinstance(label, Mapping) else {"label": label}
        record = {str(name): _format_cell(value) for name, value in fields.items()}
        records.append({"id": format_cell(id_value)} | record)
    names = dict.fromkeys(name for record in records for name in record)
    return pl.DataFrame(records, schema=dict.fromkeys(names, pl.String))


def _format_cell(value: object) -> str | None:
    return None if str(value) in ("nan", "<NA>") else format_value(value, is_text=True)
