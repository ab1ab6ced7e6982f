import pytest

from tui_recommender.tui.widgets.post_pane import normalise_post_text, render_post_lines


def test_entities_are_decoded_and_links_shortened():
    assert normalise_post_text("Q&amp;A\n\nhttps://www.example.org/a/b?c=1 now") == "Q&A ↗example.org now"


@pytest.mark.parametrize(
    ("term", "expected_matches"), [("tea", ["TEA", "tea"]), ("teah", ["teah"]), ("it's", ["It’s"]), ("eam", [])]
)
def test_term_is_highlighted_as_word_or_else_as_prefix(term, expected_matches):
    lines = render_post_lines("It’s TEA, steam and #tea at the teahouse", [term], 14)
    assert [text for line in lines for text, colour in line if colour == "match"] == expected_matches
