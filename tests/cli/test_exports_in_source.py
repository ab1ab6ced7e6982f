"""An export that lies in the source directory is not data, and --force replaces it."""

from itertools import product
from pathlib import Path

import pytest

BATCH_COMMANDS = ["recommend {} --all", "graph {}", "similar {} --all"]
OTHER_COMMANDS = [
    "groups {} --groups 2",
    "groups {} --user u1",
    "groups {} --pairs",
    "recommend {} --user u1",
    "recommend {} --user u1 --metric cosine",
    "neighbours {} --user u1",
    "similar {} --item i1",
    "audience {} --item i1",
    "explain {} --user u1 --other u2",
    "evaluate {} --metric cosine",
    "show {} --user u1",
    "info {}",
    "timeline {}",
]


@pytest.fixture(autouse=True)
def shop(run_cli):
    Path("shop").mkdir()
    rows = [f"u{user},i{(user + step * step) % 17},2024-01-0{step + 1}\n" for user in range(12) for step in range(6)]
    Path("shop/log.csv").write_text("user,item,date\n" + "".join(rows))


@pytest.mark.parametrize(
    ("command", "suffix"),
    [*product(BATCH_COMMANDS, ["csv", "parquet"]), *product(OTHER_COMMANDS, ["csv", "json"]), ("groups {}", "parquet")],
)
def test_export_is_replaced_and_never_read(run_cli, command, suffix):
    output = Path(f"shop/top_ratings.{suffix}")
    command_line = f"{command.format('shop')} --output {output}"
    assert run_cli(command_line).status == 0
    assert "--force" in run_cli(command_line).stderr
    result = run_cli(f"{command_line} --force")
    assert result.status == 0, result.stderr
    info = run_cli("info shop --format json").json
    assert (info["users"], info["values"]) == (12, 72)


def test_export_without_the_reason_columns_is_still_recognised(run_cli):
    Path("shop/top_ratings.csv").write_text("user,rank,item,title,score,because\nu1,1,i3,i3,0.5,i2\n")
    assert run_cli("info shop --format json").json["values"] == 72
    assert run_cli("recommend shop --all --output shop/top_ratings.csv --force").status == 0


def test_trends_that_are_exported_to_the_source_directory_are_never_read(run_cli):
    with Path("shop/log.csv").open("a") as log:
        log.writelines(f"u{user},i0,2024-02-01\n" for user in range(12))
    expected = run_cli("info shop --format json").json["values"]
    command_line = "timeline shop --trends --since 2024-02 --output shop/top_ratings.csv"
    assert "Wrote 1 row" in run_cli(command_line).stderr
    assert run_cli(f"{command_line} --force").status == 0
    assert run_cli("info shop --format json").json["values"] == expected


@pytest.mark.parametrize("source", ["shop/log.csv", "shop/log.csv shop/top_items.csv"])
def test_export_that_is_a_sibling_or_matches_a_glob_is_replaced(run_cli, source):
    output = Path("shop/top_items.csv")
    run_cli(f"recommend shop --all --output {output}")
    expected = output.read_text()
    assert run_cli(f"recommend {source} --all --output {output} --force").status == 0
    assert output.read_text() == expected


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("more.csv", "user,item\nu1,i1\n"),
        ("scores.csv", "user,item,rank,score\nu1,i1,1,4\n"),
        ("items.csv", "item,title,score,voters\ni1,Tea,4,120\n"),
        ("teams.csv", "user,group\nu1,red\nu2,blue\n"),
        ("clubs.csv", "user,group\nu1,1\nu1,2\n"),
        ("my-ratings.csv", "user,item,title,rating\nme,i1,Tea,5\n"),
    ],
)
def test_other_files_stay_protected(run_cli, name, content):
    path = Path("shop", name)
    path.write_text(content)
    assert "never overwritten" in run_cli(f"graph shop --output {path} --force").stderr
    assert path.read_text() == content


def test_export_that_an_option_names_stays_protected(run_cli):
    run_cli("groups shop --groups 2 --output shop/groups.csv")
    result = run_cli("groups shop --user-labels shop/groups.csv --output shop/groups.csv --force")
    assert "never overwritten" in result.stderr


def test_directory_of_only_exports_is_rejected(run_cli):
    run_cli("graph shop --output shop/graph.csv")
    Path("shop/log.csv").unlink()
    assert "exported results" in run_cli("info shop").stderr
