"""Records the type of the ids in a Python object, so that results can return ids of the same type."""

from collections.abc import Iterable, Mapping
from itertools import islice
from numbers import Integral, Real
from typing import Any

import numpy as np
import polars as pl

from ...core.data.dataset import Dataset
from ...core.data.string_array import StringArray
from ..schema.schema import Schema, TableWithSchema

_SAMPLE_SIZE = 100
_NUMERIC_DTYPES = {"integer": pl.Int128, "float": pl.Float64}


def infer_id_types(data: Any, source: TableWithSchema, dataset: Dataset) -> dict[str, str]:
    """Return "integer", "float" or "text" for "user" and "item". A type is numeric only if every id converts to it."""
    table, schema = source
    types = {}
    for role, id_index in (("user", dataset.users), ("item", dataset.items)):
        if table.matrix_shape is not None or (role == "user" and role not in schema.roles):  # positions
            types[role] = "integer"
        elif role == "item" and schema.content == "posts":
            types[role] = "text"
        else:
            types[role] = _classify_values(_sample_original_ids(data, schema, role))
        dtype = _NUMERIC_DTYPES.get(types[role])
        if dtype and _to_series(id_index.ids).cast(dtype, strict=False).has_nulls():
            types[role] = "text"
    return types


def _to_series(ids: StringArray) -> pl.Series:
    """Convert without a Python object per id. No id contains a line feed, so that can separate them."""
    lines = np.insert(ids.utf8, ids.offsets[1:-1], ord("\n")).tobytes().decode()
    series: pl.Series = pl.Series([lines]).str.split("\n")[0]
    return series


def _sample_original_ids(data: Any, schema: Schema, role: str) -> Iterable[Any]:
    is_pandas = hasattr(data, "iloc")
    if role not in schema.roles:  # the items of a wide table
        return data.columns[-1:] if is_pandas else []
    column, name = schema.roles[role], schema.role_labels[role]
    if is_pandas:
        return _sample_entries(_get_pandas_column(data, name, column).dropna())
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        frame = data.lazy().select(pl.selectors.by_name(name, require_all=False))
        return [value for series in frame.drop_nulls().head(1).collect() for value in series]
    if isinstance(data, Mapping):
        if name in data and not isinstance(data[name], Mapping):  # a dict of columns
            return _sample_entries(data[name])
        if role == "user":
            return data
        data = [entry for entries in islice(data.values(), _SAMPLE_SIZE) for entry in _sample_entries(entries)]
        column = 0
    return [_get_field(record, name, column) for record in data[:_SAMPLE_SIZE]]


def _sample_entries(value: Any) -> list[Any]:
    is_collection = isinstance(value, Iterable) and not isinstance(value, str | bytes)
    return list(islice(value, _SAMPLE_SIZE)) if is_collection else [value]


def _get_pandas_column(frame: Any, name: str, column: int) -> Any:
    frame = frame.to_frame() if frame.ndim == 1 else frame
    labels = [str(label).strip() for label in frame.columns]
    if name in labels:
        return frame.iloc[:, labels.index(name)]
    if name in frame.index.names:
        return frame.index.get_level_values(name)
    if name == "index" or labels != [str(position) for position in range(len(labels))]:
        return frame.index.get_level_values(min(column, frame.index.nlevels - 1))
    return frame.iloc[:, column]


def _get_field(record: Any, name: str, column: int) -> Any:
    if isinstance(record, Mapping):
        return record.get(name)
    if isinstance(record, list | tuple):
        return record[column] if column < len(record) else None
    return record


def _classify_values(values: Iterable[Any]) -> str:
    sample = [value for value in islice(values, _SAMPLE_SIZE) if value is not None]
    if not sample or not all(isinstance(value, Real) and not isinstance(value, bool) for value in sample):
        return "text"
    return "integer" if all(isinstance(value, Integral) for value in sample) else "float"
