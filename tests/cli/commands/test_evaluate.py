from pathlib import Path

import pytest

from tui_recommender import Recommender


def test_leaderboard_has_the_documented_fields_and_is_sorted(run_cli):
    rows = run_cli("evaluate bands --format json").json
    released_fields = "metric,k,ndcg,precision,recall,coverage,rmse,mae,ndcg_margin,rmse_margin,behind"
    assert ",".join(rows[0]) == f"{released_fields},map,mrr,novelty,segment,users,at"
    assert {row["metric"] for row in rows} == set(Recommender("bands").recommenders())
    assert [row["ndcg"] for row in rows] == sorted((row["ndcg"] for row in rows), reverse=True)


def test_test_file_is_not_overwritten(run_cli):
    content = "user,item,rating\nIlka,a=b,5\n"
    Path("test.csv").write_text(content)
    assert "source" in run_cli("evaluate ratings.csv --test test.csv --output test.csv --force").stderr
    assert Path("test.csv").read_text() == content


@pytest.mark.parametrize(("flag", "value"), [("--liked", "nan"), ("--seed", "-1")])
def test_invalid_value_is_rejected(assert_rejected, flag, value):
    assert_rejected(f"evaluate bands {flag} {value}", flag)


def test_list_files_are_named_by_stem_unless_it_clashes(run_cli):
    for name in ("mine.csv", "blend.csv", "a/als.csv", "b/als.csv"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text("user,item\nDan,Phoenix\n")
    flags = "--lists mine.csv --lists blend.csv --lists a/als.csv --lists b/als.csv"
    rows = run_cli(f"evaluate bands --metric blend {flags} --format json").json
    assert {row["metric"] for row in rows} == {"blend", "popular", "mine", "blend.csv", "a/als.csv", "b/als.csv"}


def test_tables_with_rules_and_segments_fit_80_columns(run_cli):
    lines = run_cli("evaluate bands --diversity 0.5 --by activity --at 3").stdout.splitlines()
    tables = lines[: next(index for index, line in enumerate(lines) if line.startswith("Tested on"))]
    assert max(map(len, tables)) <= 80
    headings = [line.split() for line in tables if line.startswith("Method")]
    assert headings[0] == ["Method", "Voters", "nDCG@3", "Margin", "Precision", "Recall", "MAP", "MRR"]
    assert headings[1] == ["Method", "Coverage", "Novelty", "RMSE", "MAE"]
    assert len(headings) - 2 == sum(line.startswith("activity: ") for line in tables) > 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("bands --at 0", "--at"),
        ("bands --by age", "--user-labels"),
        ("bands --lists-only", "--lists-only requires --lists"),
        ("bands --lists absent.csv", "--lists: absent.csv does not exist"),
        ("texts.csv --at 5 --diversity 0.5", "Omit --at, --diversity."),
    ],
)
def test_invalid_list_option_is_rejected(assert_rejected, arguments, message):
    assert_rejected(f"evaluate {arguments}", message)
