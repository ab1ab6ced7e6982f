import csv
from pathlib import Path

import polars as pl
import pytest


@pytest.fixture
def search_dated(run_cli):
    Path("dated.csv").write_text(
        "user,time,text\nIlka,2024-03-01T10:00:00Z,=[b]dogs[/b] \x1b[2J\nOren,2024-03-02,tea\n"
    )
    return lambda options: run_cli(f"search dated.csv --query dog {options}")


def test_formats_agree_on_the_time_and_keep_text_as_text(search_dated):
    [post] = search_dated("--format json").json
    assert list(post) == ["user", "time", "text", "score"]
    assert post["time"].startswith("2024-03-01T10:00:00")
    [row] = csv.DictReader(search_dated("--format csv").stdout.splitlines())
    assert row["time"] == post["time"]
    assert row["text"].startswith("'=[b]dogs[/b]")
    table = search_dated("").stdout
    assert "2024-03-01 10:00" in table
    assert "=[b]dogs[/b]" in table
    assert "\x1b" not in table
    assert search_dated("--output posts.parquet").status == 0
    assert pl.read_parquet("posts.parquet").to_dicts() == [post]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("texts.csv --query ' '", "--query is empty"),
        ("ratings.csv --query tea", "has no posts"),
        ("texts.csv --query tea --metric cosine", "semantic"),
        ("texts.csv", "--query"),
    ],
)
def test_invalid_input_is_rejected(assert_rejected, arguments, message):
    assert_rejected(f"search {arguments}", message)
