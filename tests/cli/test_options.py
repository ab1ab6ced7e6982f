import pytest

from tui_recommender.core.settings import Settings
from tui_recommender.sources.options import ReadOptions


@pytest.mark.parametrize("command", ["browse", "neighbours"])
def test_help_lists_every_declared_option(run_cli, command):
    result = run_cli(f"{command} --help")
    assert result.status == 0
    for name in ReadOptions.get_declarations() | Settings.get_declarations():
        assert f"--{name.replace('_', '-')}" in result.stdout


@pytest.mark.parametrize(
    ("command_line", "expected_message"),
    [
        ("neighbours ratings.csv --user Ilka --text tea", "not allowed"),
        ("neighbours ratings.csv --user Ilka -k 0", "a whole number of at least 1"),
        ("neighbours ratings.csv --user Ilka --metric cosin", "cosine"),
        ("neighbours ratings.csv --rate Fern", "Phoenix=5"),
        ("recommend ratings.csv --user Ilka --user Oren", "--all"),
        ("similar ratings.csv --item Fern --item Moss", "similar --all"),
        ("info ratings.csv --components 0", "--components"),
        ("recommend ratings.csv --all", "--all requires --output"),
        ("recommend ratings.csv --all --output out.csv --format json", "--format json conflicts"),
        ("similar ratings.csv --all --output out.csv --format json", "--format json conflicts"),
        ("recommend ratings.csv --all --output out.json", ".csv or .parquet"),
        ("recommend ratings.csv --all --output out.csv --user Ilka", "not allowed with"),
        ("recommend ratings.csv --user Ilka --scheduler somewhere", "requires --all"),
    ],
)
def test_invalid_option_is_rejected(assert_rejected, command_line, expected_message):
    assert_rejected(command_line, expected_message)
