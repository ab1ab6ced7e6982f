import math

import pytest

from tui_recommender.core.messages import Message, OptionRef
from tui_recommender.tui.styled_text import (
    find_common_prefix,
    fit_text,
    render_bar,
    render_message,
    truncate_distinctly,
    truncate_list,
    wrap_and_truncate,
)


@pytest.mark.parametrize(
    ("text", "width", "expected"),
    [("abc", 5, "abc  "), ("abcdef", 4, "abc…"), ("山田さくら", 5, "山田…"), ("a\x1bb", 3, "a�b"), ("abc", 0, "")],
)
def test_fit_text_returns_exactly_the_width_in_cells(text, width, expected):
    assert fit_text(text, width) == expected


@pytest.mark.parametrize(
    ("first", "second", "expected"), [("abc", "abd", "ab"), ("ab", "abc", "ab"), ("abc", "ab", "ab"), ("", "a", "")]
)
def test_find_common_prefix(first, second, expected):
    assert find_common_prefix(first, second) == expected


def test_truncate_distinctly_elides_common_words_only_on_a_collision():
    title = "The Lord of the Rings: Two Towers"
    assert truncate_distinctly(title, ["Heat"], 18) == "The Lord of the R…"
    assert truncate_distinctly(title, ["The Lord of the Rings: Return"], 18) == "The Lor…Two Towers"


@pytest.mark.parametrize(("width", "expected"), [(20, "tea, jam, scones"), (10, "tea, jam"), (2, "t…")])
def test_truncate_list_keeps_whole_elements(width, expected):
    assert truncate_list("tea, jam, scones", ", ", width) == expected


def test_wrap_and_truncate_ends_in_an_ellipsis():
    assert wrap_and_truncate("one two three four five", 8, 2) == ["one two", "three f…"]
    assert wrap_and_truncate("one two three", 8, 0) == []


@pytest.mark.parametrize(("fraction", "expected"), [(0.375, "━╸  "), (2, "━━━━"), (-1, "    "), (math.nan, "    ")])
def test_render_bar_clamps_the_fraction(fraction, expected):
    assert render_bar(fraction, 4) == expected


def test_render_message_spells_options_as_flags_and_ignores_markup():
    content = render_message(Message(t"[b]Pass {OptionRef('min_overlap', 2)}"))
    assert (content.plain, content.spans) == ("[b]Pass --min-overlap 2", [])
