import csv
import io
import json
from dataclasses import asdict
from pathlib import Path

import polars as pl
import pytest

from tui_recommender import Recommender
from tui_recommender.core.similarity.registry import list_metrics


@pytest.mark.parametrize("metric", list_metrics("ratings"))
def test_commands_print_the_records_of_the_api(run_cli, metric):
    recommender = Recommender("bands", components=3)
    for command, rows in [
        ("neighbours", recommender.neighbours("Hailey", metric)),
        ("explain --other Dan", recommender.explain("Hailey", "Dan", metric)),
        ("recommend", recommender.recommend("Hailey", metric)),
    ]:
        command_line = f"{command} bands --user Hailey --components 3 --metric {metric}"
        assert run_cli(f"{command_line} --format json").json == [asdict(row) for row in rows]
        table = run_cli(command_line).stdout
        assert all((getattr(row, "title", None) or row.user) in table for row in rows)


@pytest.mark.parametrize(
    "command_line",
    [
        "info bands",
        "show bands --user Hailey",
        "neighbours bands --user Hailey",
        "explain bands --user Hailey --other Chan",
        "recommend bands --user Hailey",
        "evaluate bands --metric cosine",
    ],
)
def test_every_format_contains_the_same_rows(run_cli, command_line):
    printed_json = run_cli(f"{command_line} --format json").json
    rows = [printed_json] if isinstance(printed_json, dict) else printed_json
    printed_csv = run_cli(f"{command_line} --format csv").stdout
    assert [list(row) for row in csv.DictReader(io.StringIO(printed_csv))] == [list(row) for row in rows]
    for suffix in ("csv", "json", "parquet"):
        result = run_cli(f"{command_line} --output out.{suffix}")
        assert (result.status, result.stdout) == (0, "")
    assert Path("out.csv").read_text() == printed_csv
    assert json.loads(Path("out.json").read_text()) == printed_json
    assert pl.read_parquet("out.parquet").to_dicts() == rows


def test_ad_hoc_user_is_defined_by_ratings_or_text(run_cli):
    rows = run_cli("recommend ratings.csv --rate Fern=5 --rate a=b=4 --metric cosine --format json").json
    assert [row["item"] for row in rows] == ["Moss"]
    rows = run_cli("neighbours texts.csv --text 'Rye, please' --metric cosine --format json").json
    assert rows[0]["user"] == "Pia"


@pytest.mark.parametrize("command", ["neighbours", "recommend"])
@pytest.mark.parametrize("query", ["ratings.csv --user Pia", "texts.csv --user Uma", "texts.csv --text unheard"])
def test_empty_result_prints_a_notice_and_no_table(run_cli, command, query):
    result = run_cli(f"{command} {query} -k 5 --format json")
    assert result.json == []
    assert "no neighbours" in result.stderr
    assert run_cli(f"{command} {query} -k 5").stdout == ""


def test_empty_result_has_a_csv_header(run_cli):
    assert run_cli("neighbours ratings.csv --user Pia --format csv").stdout == "user,value,shared,thin\n"


@pytest.mark.parametrize(
    ("command_line", "expected_message"),
    [
        ("info absent.csv", "absent.csv"),
        ("neighbours ratings.csv --user Ilkka", "Ilka"),
        ("neighbours texts.csv --user 'tea and jam'", "no user"),
        ("neighbours ratings.csv --text tea", "needs posts"),
        ("neighbours ratings.csv --rate Fern=lots", "range from 1 to 5"),
        ("neighbours ratings.csv --rate Fernn=4", "Fern"),
        ("info ratings.csv --output out.xlsx", ".csv"),
        ("info ratings.csv --output nowhere/out.csv", "directory"),
        ("info ratings.csv --output ratings.csv --force", "source"),
        ("info ratings.csv --output texts.csv", "--force"),
    ],
)
def test_invalid_source_user_or_output_is_rejected(assert_rejected, command_line, expected_message):
    assert_rejected(command_line, expected_message)


@pytest.mark.parametrize("command", ["recommend bands --user Hailey", "recommend bands --all", "similar bands --all"])
def test_id_list_with_a_tilde_path_is_not_overwritten(run_cli, isolated_home, command):
    id_list = isolated_home / "sold-out.csv"
    id_list.write_text("Phoenix\n")
    assert "source" in run_cli(f"{command} --exclude=~/sold-out.csv --output {id_list} --force").stderr
    assert id_list.read_text() == "Phoenix\n"
