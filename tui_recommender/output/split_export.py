"""Writes the rows of a split as CSV files that the reader reads back to the same `Interactions`."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np
lazy import polars as pl

from ..core import progress
from ..core.data.dataset import Dataset
from ..core.data.exclusions import Action
from ..core.data.id_index import IdIndex
from ..core.data.interactions import UNIX_TIME_RANGE, Interactions
from ..core.linalg.arrays import Array, split_range
from ..core.split_format import EFFECT_COLUMNS
from .atomic_write import create_output_directory, write_atomically
from .export import escape_csv_column

SPLIT_SUFFIXES = (".csv",)
_ROWS_PER_FRAME = 1 << 20
_TIME_FORMAT = "%Y-%m-%d %H:%M:%S%.f"


def export_split(
    parts: Mapping[Path, Interactions], dataset: Dataset, *, force: bool, protected_paths: Sequence[str]
) -> None:
    """Write each of `parts`, which are rows of `dataset`. No file is replaced until all are complete."""
    with ExitStack() as stack:
        for path, rows in parts.items():
            create_output_directory(path.parent)
            draft = write_atomically(path, SPLIT_SUFFIXES, force=force, protected_paths=protected_paths)
            with stack.enter_context(draft).open("wb") as file:
                for index, frame in enumerate(_iter_frames(rows, dataset, path.name)):
                    frame.write_csv(file, include_header=index == 0, quote_style="never", datetime_format=_TIME_FORMAT)


def _iter_frames(rows: Interactions, dataset: Dataset, file_name: str) -> Iterator[pl.DataFrame]:
    """All of `dataset` decides the columns and their types, so that every part has the same."""
    source = dataset.interactions
    # The name tells the reader the kind, which it could not always infer from a part's values.
    has_values = dataset.traits.has_ratings or source.action is not None or bool((source.value != 1).any())
    value_type = _select_number_type(source.value)
    time_type = None if source.time is None else _select_time_type(source.time, dataset.has_calendar_dates)
    user_ids, item_ids, users = _escape_ids(rows.users), _escape_ids(rows.items), rows.expand_user_indices()
    action_names = pl.Series([action.name.lower() for action in Action])

    for chunk in split_range(len(rows), _ROWS_PER_FRAME):
        progress.report(f"Writing {file_name}", chunk.start / len(rows))
        columns = {"user": user_ids.gather(users[chunk]), "item": item_ids.gather(rows.item[chunk])}
        if has_values:
            columns[dataset.traits.value_noun] = pl.Series(rows.value[chunk]).cast(value_type)
        if rows.time is not None and time_type is not None:
            times = pl.Series(rows.time[chunk].astype(np.float64), nan_to_null=True)
            columns["time"] = ((times * 1e6).round().cast(pl.Int64) if time_type == pl.Datetime else times).cast(
                time_type
            )
        if rows.action is not None and rows.quantity is not None:
            quantities = pl.Series(rows.quantity[chunk]).cast(pl.Float64) + 0.0  # turns -0.0 into 0.0
            columns |= zip(EFFECT_COLUMNS, (action_names.gather(rows.action[chunk]), quantities), strict=True)
        yield pl.DataFrame(columns)


def _escape_ids(id_index: IdIndex) -> pl.Series:
    return pl.DataFrame({"id": list(id_index.ids)}).select(escape_csv_column("id")).to_series()


def _select_number_type(values: Array) -> type[pl.DataType]:
    has_fractions = values.dtype.kind == "f" and bool((values > np.floor(values)).any())
    return pl.Float64 if has_fractions else pl.Int64


def _select_time_type(times: Array, are_dates: bool) -> type[pl.DataType]:
    is_in_range = (
        UNIX_TIME_RANGE[0] <= float(np.fmin.reduce(times)) and float(np.fmax.reduce(times)) < UNIX_TIME_RANGE[1]
    )
    return pl.Datetime if are_dates and is_in_range else _select_number_type(times)
