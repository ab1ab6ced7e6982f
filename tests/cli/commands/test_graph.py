import pytest


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ("", "--output"),
        ("--output out.json", ".parquet"),
        ("--output ratings.csv --force", "source"),
        ("--output out.csv --metric regression", "cosine"),
    ],
)
def test_invalid_options_are_rejected(assert_rejected, options, expected_message):
    assert_rejected(f"graph ratings.csv {options}", expected_message)
