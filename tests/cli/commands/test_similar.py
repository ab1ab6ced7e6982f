from dataclasses import asdict

import pytest

from tui_recommender import Recommender


def test_prints_the_records_of_the_api(run_cli):
    rows = Recommender("bands").similar("Phoenix", "cosine", 3)
    command_line = "similar bands --item Phoenix --metric cosine -k 3"
    assert run_cli(f"{command_line} --format json").json == [asdict(row) for row in rows]
    caption, _, *lines = run_cli(command_line).stdout.splitlines()
    assert caption.startswith("Most like Phoenix by ")
    assert [line.split("  ")[0] for line in lines] == [row.title for row in rows]


def test_json_has_ten_rows_with_the_record_fields(run_cli, orders_path):
    rows = run_cli(f"similar {orders_path} --item sku-4 --format json").json
    assert [list(row) for row in rows] == [["item", "title", "value", "shared", "thin"]] * 10


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [("--item sku-1 --metric pearson", "latent, manhattan"), ("--item sku-99", "Closest")],
)
def test_invalid_metric_or_item_is_rejected(run_cli, orders_path, options, expected_message):
    result = run_cli(f"similar {orders_path} {options}")
    assert result.status == 2
    assert expected_message in result.stderr
