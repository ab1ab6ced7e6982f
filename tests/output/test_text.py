import pytest

from tui_recommender.output.text import choose_decimal_count, format_number, format_percent, sanitize_text


def test_whitespace_controls_become_spaces_and_other_controls_are_replaced():
    assert sanitize_text("a\tb\nc\x1b[2J\u202e山") == "a b c�[2J�山"


def test_percentage_is_0_or_100_only_if_exact():
    assert [format_percent(fraction) for fraction in (0, 0.001, 0.5, 0.999, 1)] == ["0%", "<1%", "50%", ">99%", "100%"]


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (None, ""),
        (float("nan"), ""),
        (-0.0, "0"),
        (5, "5"),
        (3.14159, "3.142"),
        (123456, "123,456"),
        (2e-5, "0.00002000"),
    ],
)
def test_format_number(value, expected):
    assert format_number(value) == expected


@pytest.mark.parametrize(("values", "expected"), [([4.0], 1), ([4.0, 12.25], 2), ([1 / 3], 3), ([1 / 3000], 6)])
def test_choose_decimal_count(values, expected):
    assert choose_decimal_count(values) == expected
