from pathlib import Path


def test_item_count_is_that_of_the_limited_vocabulary(run_cli):
    assert run_cli("info texts.csv --vocabulary 2 --format json").json["items"] == 2
    assert "2 in use" in run_cli("info texts.csv --vocabulary 2").stdout


def test_notices_appear_in_json_and_once_on_stderr(run_cli):
    Path("duplicates.csv").write_text(Path("ratings.csv").read_text() + "Ilka,Fern,1\n")
    result = run_cli("info duplicates.csv --format json")
    assert result.json["notices"] == result.stderr.splitlines() != []
