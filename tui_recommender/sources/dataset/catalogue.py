"""Builds the `Catalogue` from a table of item labels."""

import numpy as np
import polars as pl

from ...core.data.catalogue import Catalogue
from ..cell_values import NULL_TOKENS
from .ids import NULL_IDS, build_natural_index
from .labels import LabelJoin, attach_label_cells, build_join_keys
from .totals import TOTAL_ID_PATTERN


def build_catalogue(join: LabelJoin) -> Catalogue:
    """Return the items of the joined table. An id that the data also has keeps the data's spelling."""
    ids = pl.Series(list(join.id_index.ids), dtype=pl.String)
    new_rows = _select_new_rows(join, ids)
    new_ids = new_rows.unique("key", keep="first", maintain_order=True).with_row_index("index", len(ids))
    items, indices = build_natural_index(pl.concat([ids, new_ids["id"]]))
    new_matches = new_rows.join(new_ids, "key", maintain_order="left")
    matches = pl.concat([frame.select("row", "index") for frame in (join.matches, new_matches)])
    matches = matches.with_columns(index=indices[matches["index"].to_numpy()])
    is_listed = np.zeros(len(items), bool)
    is_listed[matches["index"].to_numpy()] = True
    return Catalogue(attach_label_cells(items, join.cells, matches), is_listed)


def _select_new_rows(join: LabelJoin, ids: pl.Series) -> pl.DataFrame:
    """Return the `row`, `id` and join `key` of the rows that describe an item which is not among the data's `ids`."""
    cells = join.cells
    texts = [column for column in (cells.labels, *cells.attributes.values()) if column is not None]
    has_text = pl.select(pl.any_horizontal(False, *(column.str.strip_chars() != "" for column in texts))).to_series()
    rows = build_join_keys(cells.ids, "row").with_columns(id=cells.ids).filter(has_text)
    rows = rows.join(join.matches, "key", how="anti", maintain_order="left")

    # An item of the data without a row of its own may be listed under another spelling.
    unmatched_ids = ids.filter(~np.isin(np.arange(len(ids)), join.matches["index"].to_numpy()))
    is_variant = _fold_ids(rows["id"]).is_in(_fold_ids(unmatched_ids).implode()) if len(unmatched_ids) else False
    is_null = pl.col("id").is_in(NULL_IDS) | pl.col("id").str.to_lowercase().is_in(NULL_TOKENS)
    is_header = pl.col("id") == cells.id_name
    return rows.filter(~(is_null | is_header | pl.col("id").str.contains(TOTAL_ID_PATTERN) | is_variant))


def _fold_ids(ids: pl.Series) -> pl.Series:
    """Return `ids` without letter case, letter width, quotes, leading zeros and a trailing `.0`."""
    folded = ids.str.normalize("NFKC").str.to_lowercase().str.strip_chars("\"'=")
    return folded.str.replace(r"\.0*$", "").str.replace_all(r"(^|[^0-9])0+([0-9])", "${1}${2}")
