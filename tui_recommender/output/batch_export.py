"""Streaming of a batch job's ranked lists to a CSV or Parquet file, in bounded memory."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import numpy as np
lazy import polars as pl
lazy from pyarrow.parquet import ParquetWriter

from ..core.fork_guard import check_not_forked
from ..core.linalg.arrays import Array
from .atomic_write import write_atomically
from .export import escape_csv_cell, escape_csv_column

BATCH_SUFFIXES = (".csv", ".parquet")

type ColumnBatch = Mapping[str, Array | TextColumn]  # of equal length; "rank" starts at 1 in each list


@dataclass(frozen=True, eq=False)
class TextColumn:
    """Each cell is a concatenation of `texts`. It is null if its only piece is MISSING_INDEX."""

    texts: Sequence[str]
    pieces: Array  # (pieces, rows) indices into `texts`

    def tolist(self) -> list[str | None]:
        cells = np.array([*self.texts, None], object)[self.pieces.T].tolist()
        return [None if pieces[0] is None else "".join(pieces) for pieces in cells]

    def to_series(self) -> pl.Series:
        texts = pl.Series([*self.texts, None], dtype=pl.String)
        return pl.select(pl.concat_str([pl.lit(texts).gather(indices) for indices in self.pieces])).to_series()


@dataclass(eq=False)
class BatchTable:
    """A table that is computed during iteration, and can be iterated once. The counts are final after that."""

    batches: Iterable[ColumnBatch]  # at least one
    labels: Mapping[str, Sequence[str]]  # for each column of indices, the text of each index; MISSING_INDEX is null
    row_count: int = 0
    list_count: int = 0

    def __iter__(self) -> Iterator[ColumnBatch]:
        for batch in self.batches:
            ranks = np.asarray(batch["rank"])
            self.row_count += len(ranks)
            self.list_count += int((ranks == 1).sum())
            yield batch


def export_batch_table(
    table: BatchTable, path: Path, *, force: bool, protected_paths: Sequence[str], rows_per_frame: int = 1 << 18
) -> None:
    """Write `table` atomically, in the format of the suffix of `path`. Raise as `check_output_path` does."""
    check_not_forked("Writing a file of lists")
    with (
        write_atomically(path, BATCH_SUFFIXES, force=force, protected_paths=protected_paths) as temporary_path,
        temporary_path.open("wb") as file,
    ):
        if path.suffix.lower() == ".csv":
            for index, frame in enumerate(_iter_frames(table, rows_per_frame, is_csv=True)):
                frame.rename(escape_csv_cell).write_csv(file, include_header=index == 0, quote_style="never")
        else:
            _write_parquet(_iter_frames(table, rows_per_frame, is_csv=False), file)


def _write_parquet(frames: Iterator[pl.DataFrame], file: BinaryIO) -> None:
    """Write with PyArrow, because polars cannot append to a Parquet file."""
    first = next(frames)
    with ParquetWriter(file, first.to_arrow().schema, compression="zstd", write_page_checksum=True) as writer:
        for frame in chain([first], frames):
            writer.write_table(frame.to_arrow())


def _iter_frames(table: BatchTable, rows_per_frame: int, *, is_csv: bool) -> Iterator[pl.DataFrame]:
    labels = {}
    for name, texts in table.labels.items():
        cells = map(escape_csv_cell, texts) if is_csv else texts
        labels[name] = pl.Series([*cells, None], dtype=pl.String)  # MISSING_INDEX, −1, selects the null

    def convert_batch(batch: ColumnBatch) -> pl.DataFrame:
        columns = {}
        for name, values in batch.items():
            if isinstance(values, TextColumn):
                columns[name] = values.to_series()
            elif name in labels:
                columns[name] = labels[name].gather(values.astype(np.int64))
            else:
                columns[name] = pl.Series(values.astype(np.int64) if values.dtype.kind in "iu" else values)
        text_names = [name for name, values in batch.items() if is_csv and isinstance(values, TextColumn)]
        return pl.DataFrame(columns).with_columns(map(escape_csv_column, text_names))

    group: list[pl.DataFrame] = []
    row_count = 0
    for frame in map(convert_batch, table):
        if row_count >= rows_per_frame:
            yield pl.concat(group)
            group, row_count = [], 0
        group.append(frame)
        row_count += len(frame)
    yield pl.concat(group)
