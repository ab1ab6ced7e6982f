from pathlib import Path

import pytest


@pytest.fixture
def shop(run_cli):
    Path("shop").mkdir()
    Path("shop/log.csv").write_text("user,item\nIlka,tea\nOren,jam\nPia,jam\n")
    Path("shop/mine.csv").write_text("user,item\nIlka,jam\nOren,tea\n")
    Path("shop/old.csv").write_text("user,item\nIlka,jam\nOren,figs\n")
    return "audit shop --lists shop/mine.csv --previous shop/old.csv"


def test_json_is_one_object(run_cli, shop):
    assert run_cli(f"{shop} -n 1 --format json").json == {
        "name": "mine",
        "users": 2,
        "users_without_list": 1,
        "rows": 2,
        "coverage": 1,
        "gini": 0,
        "already_had": 0,
        "unknown_items": 0,
        "most_exposed": [{"item": "jam", "title": "jam", "share": 0.5}],
        "changed": 0.5,
        "notices": [],
    }


@pytest.mark.parametrize("name", ["mine.csv", "old.csv"])
def test_a_list_file_is_never_overwritten(run_cli, shop, name):
    assert "is never overwritten" in run_cli(f"{shop} --output shop/{name} --force").stderr


@pytest.mark.parametrize("suffix", ["csv", "json", "parquet"])
def test_an_exported_audit_is_not_data(run_cli, shop, suffix):
    before = run_cli(shop).stdout
    for _ in range(2):
        assert run_cli(f"{shop} --output shop/audit.{suffix} --force").status == 0
    assert run_cli(shop).stdout == before


def test_errors_name_the_option(assert_rejected):
    assert_rejected("audit bands --lists nothing.csv", "--lists: nothing.csv does not exist")
    assert_rejected("audit bands --lists ratings.csv --previous texts.csv", "--previous: texts.csv has no item column")
    assert_rejected("audit texts.csv --lists ratings.csv", "--lists needs ratings or counts")
