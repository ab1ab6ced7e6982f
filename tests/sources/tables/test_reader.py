import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse

from tests.sources.file_contents import HEADER, RATINGS, RATINGS_CSV, ROWS, make_database, make_workbook
from tests.sources.loaders import get_error_message, load_source, to_dict
from tests.sources.tables.example_inputs import FORMAT_VARIANTS, FRAME, OBJECT_VARIANTS
from tui_recommender.sources.errors import EmptyFileError
from tui_recommender.sources.options import ReadOptions
from tui_recommender.sources.samples import get_sample_path
from tui_recommender.sources.tables.files import SourceFile
from tui_recommender.sources.tables.reader import list_tables, open_table
from tui_recommender.sources.tables.table import ColumnRequest


@pytest.mark.parametrize("user", ["x^", "x\x01", "PAR1", "[Deleted]", "{curly}", "BZh"])
def test_first_id_that_resembles_magic_bytes_is_text(write_file, user):
    assert user in to_dict(load_source(write_file(f"{user},Fern,4\nOren,Fern,3\n")))


def test_matrix_market_file_is_rejected(write_file):
    assert "Matrix Market" in get_error_message(
        write_file("%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 4\n2 2 3\n")
    )


@pytest.mark.parametrize("content", FORMAT_VARIANTS.values(), ids=FORMAT_VARIANTS)
def test_format_is_detected_by_content(write_file, content):
    assert to_dict(load_source(write_file(content, "g[1] #%20.bin"))) == RATINGS


@pytest.mark.parametrize("source", OBJECT_VARIANTS.values(), ids=OBJECT_VARIANTS)
def test_python_objects_yield_the_same_ratings(source):
    assert to_dict(load_source(source)) == RATINGS


@pytest.mark.parametrize(
    "name", ["JSON array", "JSON Lines", "by user", "Parquet", "xlsx", "SQLite", "gzip", "xz", "Zstandard", "zip"]
)
def test_truncated_file_is_rejected(write_file, name):
    content = FORMAT_VARIANTS[name]
    assert "truncated" in get_error_message(write_file(content[: len(content) * 3 // 5], "part"))


@pytest.mark.parametrize("source", [{}, pd.DataFrame(), FRAME[:0], pl.DataFrame(), scipy.sparse.csr_array((2, 2))])
def test_empty_object_is_rejected(source):
    assert "empty" in get_error_message(source)


@pytest.mark.parametrize("source", [5, None, {1, 2}, np.zeros(3), [], ""])
def test_unsupported_source_is_rejected(source):
    assert get_error_message(source)


@pytest.mark.parametrize("sample", ["bands", "posts"])
def test_samples_load_equally_from_other_formats(write_file, sample):
    frame = pd.read_csv(get_sample_path(sample)).head(2000)
    contents = [
        frame.to_csv(sep=";", decimal=",", index=False, lineterminator="\r\n").encode("utf-8-sig"),
        frame.to_csv(sep="\t", index=False, lineterminator="\r\n").encode("utf-16"),
        frame.to_csv(),
        frame.to_json(),
        frame.to_parquet(),
        make_workbook(Sheet=[list(frame), *frame.to_numpy().tolist()]),
    ]
    expected = to_dict(load_source(write_file(frame.to_csv(index=False))))
    assert len(expected) == frame["user"].nunique()
    for content in contents:
        assert to_dict(load_source(write_file(content))) == expected


def test_open_table_returns_the_header_a_sample_and_the_requested_columns():
    table = open_table(SourceFile("data.csv", RATINGS_CSV.encode()), ReadOptions())
    assert (table.column_names, table.sample_rows[0]) == (list(HEADER), ["Ilka", "Fern", "4"])
    (batch,) = [task() for task in table.iter_tasks(ColumnRequest({2: "number"}))]
    assert {column: cells.to_list() for column, cells in batch.columns.items()} == {2: [4, 2.5, 3, 5]}


def test_container_lists_all_tables_and_opens_the_first():
    file = SourceFile("data.db", make_database(first=[HEADER, *ROWS], second=[HEADER, *ROWS]))
    assert list(list_tables(file, ReadOptions())) == ["first", "second"]
    assert open_table(file, ReadOptions()).name == "data.db (table first)"


def test_container_without_tables_is_empty(tmp_path):
    with closing(sqlite3.connect(tmp_path / "data.db")) as connection:
        connection.execute("PRAGMA user_version = 1")
    with pytest.raises(EmptyFileError):
        list_tables(SourceFile("data.db", tmp_path / "data.db"), ReadOptions())


def test_opening_a_csv_imports_no_later_stage_and_no_other_format_library():
    script = f"""
import sys
from tui_recommender.sources.options import ReadOptions
from tui_recommender.sources.tables.files import SourceFile
from tui_recommender.sources.tables.reader import open_table
open_table(SourceFile("data.csv", {RATINGS_CSV.encode()!r}), ReadOptions())
print(*sys.modules)
"""
    modules = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert not modules & {"tui_recommender.sources.schema", "tui_recommender.sources.dataset", "pyarrow", "fastexcel"}
