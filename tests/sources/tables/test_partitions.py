import pytest

from tests.sources.file_contents import RATINGS, make_zip
from tests.sources.loaders import load_source, to_dict
from tests.sources.tables.example_inputs import FRAME


@pytest.mark.parametrize("partition_columns", [["rating"], ["item", "rating"], ["year", "month", "day", "user"]])
def test_partition_directories_become_columns(tmp_path, write_file, partition_columns):
    FRAME.assign(year=2024, month=1, day=2).to_parquet(tmp_path / "set", partition_cols=partition_columns)
    archive = make_zip({str(path.relative_to(tmp_path)): path.read_bytes() for path in tmp_path.rglob("*.parquet")})
    assert to_dict(load_source(tmp_path / "set")) == to_dict(load_source(write_file(archive, "set.zip"))) == RATINGS


def test_partitioned_text_files_are_read(write_file, tmp_path):
    write_file("item,rating\nFern,4\n", "user=Ilka%20M/part.csv")
    write_file("item,rating\nFern,3\nbroken\n", "user=Oren/part.csv")
    assert to_dict(load_source(tmp_path)) == {"Ilka M": {"Fern": 4}, "Oren": {"Fern": 3}}
