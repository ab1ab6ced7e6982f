import csv
from dataclasses import asdict
from pathlib import Path

import pytest

from tests.semantic_posts import TopicEncoder, inject_encoder, write_posts
from tui_recommender import Recommender

COMMAND = "groups club.csv --user-labels people.csv"


def test_prints_the_records_of_the_api(run_cli, club):
    for options, rows in [
        ("", club.groups()),
        ("--groups 2", club.groups(2)),
        ("--rate bike-1=2", club.group_of({"bike-1": 2})),
        ("--crossovers -k 5", club.crossovers(k=5)),
        ("--pairs -n 3", club.closest_pairs(n=3)),
    ]:
        assert run_cli(f"{COMMAND} {options} --format json").json == list(map(asdict, rows))
    assert "indoors 98%, outdoors 2%" in run_cli(COMMAND).stdout
    assert "10 of 10 are indoors" in run_cli(f"{COMMAND} --crossovers").stdout
    assert "tea-twin" in run_cli(f"{COMMAND} --pairs").stdout


def test_output_file_has_the_group_of_every_user(run_cli, club):
    assert run_cli(f"{COMMAND} --output groups.csv").status == 0
    expected = zip(club.dataset.users.ids, map(str, club.group_numbers()), strict=True)
    assert list(csv.reader(Path("groups.csv").read_text().splitlines())) == [["user", "group"], *map(list, expected)]


def test_semantic_metric_applies_to_groups_and_report(run_cli, monkeypatch):
    inject_encoder(monkeypatch, TopicEncoder())
    groups = Recommender(write_posts(Path("topics.csv"))).groups(metric="semantic")
    assert run_cli("groups topics.csv --metric semantic --format json").json == list(map(asdict, groups))
    assert run_cli("groups topics.csv --metric semantic --output groups.csv").status == 0
    assert {row["group"] for row in csv.DictReader(Path("groups.csv").read_text().splitlines())} == {"1", "2"}
    assert run_cli("report topics.csv --metric semantic --output report.html").status == 0
    assert "The users fall into 2 groups" in Path("report.html").read_text()


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ("--groups 9", "--groups must be at most 8, the number of users with values, got 9"),
        ("--metric cosine", "--pairs"),
        ("-k 3", "--groups"),
        ("-n 3", "-n requires --pairs"),
        ("--pairs --groups 2", "Omit --groups"),
        ("--crossovers", "--user-labels"),
    ],
)
def test_invalid_options_are_rejected(assert_rejected, options, expected_message):
    assert_rejected(f"groups bands {options}", expected_message)
