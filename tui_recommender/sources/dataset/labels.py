"""Attaches labels and attributes to an `IdIndex`, from columns of the data or from a table with one row per id."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from ...core.data.attribute import Attribute
from ...core.data.id_index import IdIndex
from ...core.linalg.arrays import Array
from ..schema.label_columns import LabelColumns
from ..tables.containers import read_text_columns
from ..tables.table import Table
from .encoding import LabelCounts
from .ids import build_natural_index, count_pairs, normalise_ids, to_string_array
from .tags import split_tags

_HEXADECIMAL_ID = r"(?i)^(0x|\\x|\{)?[0-9a-f]{8}(-?[0-9a-f]{4}){4,}\}?$"  # a UUID or a digest


@dataclass(frozen=True)
class LabelCells:
    """The text columns of a table of labels."""

    id_name: str
    ids: pl.Series
    labels: pl.Series | None
    attributes: dict[str, pl.Series]


@dataclass(frozen=True)
class LabelJoin:
    table: Table
    id_index: IdIndex  # with the table's labels and attributes
    cells: LabelCells
    matches: pl.DataFrame  # for each distinct matched `row`: its join `key`, and its `index` in `id_index`

    @property
    def matched_id_count(self) -> int:
        return self.matches["index"].n_unique()

    @property
    def matched_row_count(self) -> int:
        return len(self.matches)


def attach_inline_labels(id_index: IdIndex, label_counts: list[LabelCounts], index_by_code: Array) -> IdIndex:
    """Return `id_index` with the most frequent text of each id, for each label or attribute column."""
    for attribute in dict.fromkeys(batch.attribute for batch in label_counts):
        counts = pl.concat(batch.counts for batch in label_counts if batch.attribute == attribute)
        has_text = pl.col("text").str.strip_chars() != ""
        counts = counts.filter(pl.col("code") < len(index_by_code), has_text)
        counts = counts.with_columns(index=index_by_code[counts["code"].to_numpy()])
        counts = counts.filter(pl.col("index") >= 0)
        totals = counts.group_by("index", "text", maintain_order=True).agg(pl.col("len").sum())
        modes = totals.sort("len", descending=True, maintain_order=True).unique("index", keep="first")
        if attribute is None:
            id_index = _set_labels(id_index, modes["index"], modes["text"])
        else:
            id_index = _set_attribute(id_index, attribute, modes["index"], modes["text"])
    return id_index


def join_label_table(id_index: IdIndex, table: Table, columns: LabelColumns, keep_labels: bool = False) -> LabelJoin:
    """Read `table`, and attach its labels and attributes to the ids that its key column matches.

    With `keep_labels`, attach only the attributes.
    """
    indices = [index for index in (columns.key, *columns.attributes, columns.label) if index is not None]
    cells = read_text_columns(table, indices)
    names = {index: table.get_column_label(index) for index in cells}
    if table.column_names and id_index.find(table.column_names[columns.key]) is not None:  # the header is a data row
        cells = {index: pl.concat([pl.Series([table.column_names[index]]), cells[index]]) for index in cells}
        names = {index: f"column {index + 1}" for index in cells}

    keys = normalise_ids(cells[columns.key].str.strip_chars().replace("", None))
    is_distinct = pl.DataFrame({str(index): cells[index] for index in cells}).select(pl.struct("*").is_first_distinct())
    rows = build_join_keys(keys, "row").filter(is_distinct.to_series())
    ids = build_join_keys(pl.Series(list(id_index.ids), dtype=pl.String), "index")
    matches = rows.join(ids, "key", maintain_order="left")
    labels = None if columns.label is None else cells[columns.label]
    label_cells = LabelCells(names[columns.key], keys, labels, {names[i]: cells[i] for i in columns.attributes})
    attached_cells = replace(label_cells, labels=None) if keep_labels else label_cells
    return LabelJoin(table, attach_label_cells(id_index, attached_cells, matches), label_cells, matches)


def attach_label_cells(id_index: IdIndex, cells: LabelCells, matches: pl.DataFrame) -> IdIndex:
    """Return `id_index` with the texts of each `row` of `matches` attached to the id at its `index`."""
    if cells.labels is not None:
        id_index = _set_labels(id_index, matches["index"], cells.labels.gather(matches["row"]))
    for name, texts in cells.attributes.items():
        id_index = _set_attribute(id_index, name, matches["index"], texts.gather(matches["row"]))
    return id_index


def is_mostly_unlabelled(id_index: IdIndex) -> bool:
    if id_index.labels is None:
        return True
    label_lengths = np.diff(id_index.labels.offsets)
    return 2 * int(np.count_nonzero(label_lengths)) < len(id_index)


def build_join_keys(ids: pl.Series, index_name: str) -> pl.DataFrame:
    """Return numbered keys, which are equal for a binary id in any letter case and with any punctuation."""
    digits = ids.str.to_lowercase().str.replace_all(r"^0x|[^0-9a-f]", "")
    keys = pl.when(ids.str.contains(_HEXADECIMAL_ID)).then(digits).otherwise(ids)
    return pl.select(key=keys).with_row_index(index_name)


def _set_labels(id_index: IdIndex, indices: pl.Series, texts: pl.Series) -> IdIndex:
    """Replace the label of each id with its first non-blank text."""
    pairs = pl.DataFrame({"index": indices, "text": texts.str.strip_chars()})
    pairs = pairs.filter(pl.col("text") != "").unique("index", keep="first")
    if pairs.is_empty():
        return id_index
    labels = pl.repeat("", len(id_index), eager=True)
    if id_index.labels is not None:
        labels = pl.Series(list(id_index.labels))
    return replace(id_index, labels=to_string_array(labels.scatter(pairs["index"], pairs["text"])))


def _set_attribute(id_index: IdIndex, name: str, indices: pl.Series, texts: pl.Series) -> IdIndex:
    pairs = pl.DataFrame({"index": indices, "tag": split_tags(texts, name)}).explode("tag")
    pairs = pairs.with_columns(pl.col("tag").str.strip_chars())
    pairs = pairs.filter(pl.col("tag") != "").unique()
    if pairs.is_empty():
        return id_index
    distinct_tags = pairs["tag"].unique()
    tags, tag_indices = build_natural_index(distinct_tags)
    tag = pairs["tag"].replace_strict(distinct_tags, tag_indices).to_numpy()
    membership = count_pairs(pairs["index"].to_numpy(), tag, (len(id_index), len(tags)))
    return replace(id_index, attributes={**id_index.attributes, name: Attribute(tags.ids, membership)})
