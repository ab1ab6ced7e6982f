from dataclasses import asdict

import numpy as np
import polars as pl
import pytest

from tests.core.batch.factories import make_shop_recommender
from tui_recommender import InputError, Recommender
from tui_recommender.output.batch_export import BatchTable, TextColumn, export_batch_table
from tui_recommender.output.export import escape_csv_cell


@pytest.mark.parametrize("name", ["top[1].csv", "a=b/top[1].parquet"])
@pytest.mark.parametrize(
    ("list_method", "write_method"),
    [("graph", "write_graph"), ("recommend_all", "write_recommendations"), ("similar_all", "write_similar")],
)
def test_file_equals_the_in_memory_rows(tmp_path, name, list_method, write_method):
    recommender = make_shop_recommender()
    path = tmp_path / name
    path.parent.mkdir(exist_ok=True)
    row_count = getattr(recommender, write_method)(path)
    read = pl.read_csv if name.endswith("csv") else pl.read_parquet
    frame = read(path.read_bytes())
    assert frame.to_dicts() == [asdict(row) for row in getattr(recommender, list_method)()]
    assert row_count == len(frame)
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(("name", "read"), [("a.csv", pl.read_csv), ("a.parquet", pl.read_parquet)])
def test_a_file_is_written_in_batches(tmp_path, name, read):
    batches = [{"rank": np.array([1, 2]), "name": np.array([batch, -1])} for batch in range(5)]
    table = BatchTable(batches, {"name": "abcde"})
    export_batch_table(table, tmp_path / name, force=False, protected_paths=[], rows_per_frame=3)
    assert (table.row_count, table.list_count) == (10, 5)
    assert read(tmp_path / name)["name"].to_list() == ["a", None, "b", None, "c", None, "d", None, "e", None]


def test_concatenated_text_is_escaped_as_one_csv_cell(tmp_path):
    texts = ["", " ", "'", "=1", "@x", "＋", "a", "b, c", 'say "hi"', ";", "\t", "\n", "\r"]
    column = TextColumn(texts, np.indices([len(texts)] * 2).reshape(2, -1))
    table = BatchTable([{"rank": np.ones(len(texts) ** 2, int), "text": column}], {})
    export_batch_table(table, tmp_path / "a.csv", force=False, protected_paths=[])
    lines = [f"1,{escape_csv_cell(first + second)}\n" for first in texts for second in texts]
    assert (tmp_path / "a.csv").read_bytes().decode() == "".join(["rank,text\n", *lines])


@pytest.mark.parametrize("name", ["a.csv", "a.parquet"])
def test_failure_preserves_the_existing_file(tmp_path, name):
    def iter_batches():
        yield from [{"rank": np.array([1])}] * 3
        raise KeyboardInterrupt

    path = tmp_path / name
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt):
        export_batch_table(BatchTable(iter_batches(), {}), path, force=True, protected_paths=[], rows_per_frame=1)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "old"


def test_exclusion_file_is_never_overwritten(tmp_path):
    path = tmp_path / "sold-out.csv"
    path.write_text("item\nsku-1\n")
    with pytest.raises(InputError, match="never overwritten"):
        make_shop_recommender().write_recommendations(path, exclude=path, force=True)


def test_csv_escapes_formulas_and_empty_results_keep_the_header(tmp_path):
    Recommender({"=1+1": {"a": 1}, "b,c": {"a": 2}}).write_graph(tmp_path / "two.csv")
    assert (tmp_path / "two.csv").read_text().splitlines()[1] == '\'=1+1,1,"b,c",1.0,1'
    alone = Recommender({"alone": {"a": 1}})
    assert alone.write_graph(tmp_path / "none.csv") == 0
    assert (tmp_path / "none.csv").read_text() == "user,rank,neighbour,value,shared\n"
    assert alone.write_similar(tmp_path / "none.parquet") == 0
    assert pl.read_parquet(tmp_path / "none.parquet").columns == ["item", "rank", "similar", "title", "value", "shared"]
