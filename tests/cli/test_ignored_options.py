import pytest


@pytest.mark.parametrize(
    ("command_line", "expected_notice"),
    [
        ("neighbours bands --user Hailey --components 3", "--components: not used by manhattan"),
        ("neighbours bands --user Hailey --metric jaccard --weighting raw", "--weighting: not used by jaccard"),
        ("show bands --user Hailey --min-overlap 2 --vocabulary 9", "--vocabulary: the data has no posts"),
        ("recommend bands --user Hailey --weighting raw", "--weighting: not used by blend"),
        ("recommend bands --user Hailey --metric blend -k 3", "-k: not used by blend"),
        ("recommend bands --user Hailey --metric regression -k 3", "-k: not used by regression"),
        ("recommend bands --user Hailey -k 3 --split random", "--split: not used by manhattan"),
        ("recommend bands --user Hailey --item Phoenix -n 3", "-n: --item"),
        ("info bands --force", "--force: there is no --output"),
        ("info bands --format csv --output out.json", "--format: the suffix"),
    ],
)
def test_ineffective_option_is_reported(run_cli, command_line, expected_notice):
    result = run_cli(command_line)
    assert result.status == 0
    assert f"Ignored {expected_notice}" in result.stderr


@pytest.mark.parametrize(
    "command_line",
    [
        "neighbours bands --user Hailey --components 3 --metric pca --weighting raw --min-overlap 2",
        "show texts.csv --user Ilka --vocabulary 9",
        "evaluate bands --components 3",
    ],
)
def test_effective_option_is_not_reported(run_cli, command_line):
    result = run_cli(command_line)
    assert result.status == 0
    assert "Ignored" not in result.stderr
