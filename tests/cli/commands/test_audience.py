from pathlib import Path


def test_excluded_users_are_omitted(run_cli):
    first, *others = run_cli("audience bands --item Phoenix --format json").json
    Path("opted-out.csv").write_text(f"since,customer\n2024,{first['user']}\n")
    assert run_cli("audience bands --item Phoenix --exclude opted-out.csv --format json").json == others


def test_json_has_ten_rows_with_the_record_fields(run_cli, orders_path):
    rows = run_cli(f"audience {orders_path} --item sku-4 --format json").json
    assert [list(row) for row in rows] == [["user", "score", "because", "totals", "activity", "priority"]] * 10


def test_table_shows_both_factors_only_with_a_forecast(run_cli, orders_path):
    assert "Score  Activity  Priority" in run_cli(f"audience {orders_path} --item sku-4").stdout
    assert "Priority" not in run_cli("audience bands --item Phoenix").stdout
