def test_the_leaderboard_on_the_files_is_that_on_the_source(run_cli):
    assert "Ignored" not in run_cli("split bands --seed 3 --output parts --force").stderr
    options = "--seed 3 --metric manhattan --format json"
    expected = run_cli(f"evaluate bands {options}").json
    assert run_cli(f"evaluate parts/train.csv --test parts/test.csv {options}").json == expected
    assert run_cli(f"evaluate parts --test parts/test.csv {options}").json == expected


def test_a_failed_split_creates_nothing(assert_rejected):
    assert_rejected("split bands --cut 2024-01-31 --output parts", "needs a time for each row")
    assert_rejected("split texts.csv --output parts", "Posts have no rows")
    assert_rejected("split bands --output ratings.csv --force", "“ratings.csv” is not a directory")
