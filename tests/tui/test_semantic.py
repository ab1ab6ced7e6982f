"""The metric `semantic` and the search by meaning, across the views."""

import json
from pathlib import Path

import pytest

from tests.tui.driver import NARROW, WIDE, make_app, parametrize_sizes, run_browser, take_screenshot
from tui_recommender.core.errors import InputError

SELECT_SEMANTIC = ("M", "end", "enter")
SHARED_TEXT = "The coffee was cold again"


@pytest.fixture
def flights(write_lines, encoder):
    rows = [
        "Ada,2024-01-01,They lost my suitcase",
        f"Ada,2024-01-02,{SHARED_TEXT}",
        "Bo,2024-01-03,Our luggage never arrived in Lisbon",
        f"Bo,2024-01-04,{SHARED_TEXT}",
        "Cy,2024-01-05,Flight delayed and still waiting",
        "Di,2024-01-06,Three hours late with no apology from the crew",
        "Ed,2024-01-07,RT @Cy: Flight delayed and still waiting",
    ]
    return write_lines("flights.csv", "user,time,text", *rows)


@pytest.fixture
def many_posts(write_lines, encoder, monkeypatch):
    """Posts that are embedded in three parts, of which the second blocks."""
    monkeypatch.setattr("tui_recommender.core.embedding.get_core_count", lambda: 1)
    encoder.open_call_count = 1
    return write_lines("many.csv", "user,text", *(f"u{n % 9},suitcase lost{n % 5} number {n}" for n in range(300)))


async def test_no_other_key_or_view_embeds(flights, encoder):
    async with run_browser(flights) as ui:
        await ui.press("m", "m", "c", *"123456789", *"rhtlupen", "w", "'bag'", "escape", "f", "'lost'")
        assert encoder.call_count == 0


async def test_middle_pane_lists_the_pairs_of_the_api(flights):
    async with run_browser(flights, WIDE) as ui:
        await ui.press(*SELECT_SEMANTIC)
        assert ui.get_pane("post-pairs").content.pairs == ui.session.recommender.post_pairs("Ada", "Bo")
        assert "Ada: They lost my suitcase" in ui.text
        assert "Bo: Our luggage never arrived in Lisbon" in ui.text
        await ui.press("m")
        assert ui.session.metric == "manhattan"
        assert "ranks moved from Semantic" in ui.text
        assert not ui.get_pane("post-pairs").display


async def test_identical_text_is_displayed_once(flights):
    async with run_browser(flights, metric="semantic") as ui:
        assert "Both posted this text" in ui.text
        assert ui.text.count(SHARED_TEXT) == 1


async def test_focus_follows_the_middle_pane(flights):
    async with run_browser(flights, metric="semantic") as ui:
        await ui.press("tab", "b")
        assert ui.browser.focused.id == "values"
        assert "coffee" in ui.get_column("values", "item")
        await ui.press("b", "j", "enter")
        assert "Bo beside Ada" in ui.text
        await ui.press("backspace")
        assert (ui.browser.focused.id, ui.browser.focused.cursor) == ("post-pairs", 1)


async def test_pairs_are_exported(flights):
    async with run_browser(flights, metric="semantic") as ui:
        await ui.press("tab", "x", "'pairs.json'", "enter")
    identical, similar = json.loads(Path("pairs.json").read_text())
    assert (identical["text"], identical["identical"]) == (SHARED_TEXT, True)
    assert similar["other_text"] == "Our luggage never arrived in Lisbon"
    assert similar["other_time"].startswith("2024-01-03")


async def test_embedding_yields_to_keys_and_resumes(many_posts, encoder):
    async with run_browser(many_posts) as ui:
        await ui.pilot.press(*SELECT_SEMANTIC)
        await ui.wait_for_text("43%")
        assert "Embedding posts" in ui.text
        await ui.pilot.press("j")
        assert ui.session.get_display_name() == "u1"
        await ui.press("9", "c")  # would time out if the comparison resumed the embedding
        assert "Nearest to u1" in ui.text
        assert "ranks moved from Manhattan" in ui.text
        encoder.gate.set()
        await ui.press(*SELECT_SEMANTIC)
        assert ui.get_pane("post-pairs").content.pairs
        assert len(encoder.encoded_texts) == 300


async def test_quit_does_not_wait_for_the_embedding(many_posts, encoder):
    async with run_browser(many_posts) as ui:
        await ui.pilot.press(*SELECT_SEMANTIC)
        await ui.wait_for_text("43%")
        await ui.pilot.press("q")
    assert ui.app.return_code == 0
    assert len(encoder.encoded_texts) < 300


async def test_model_error_is_displayed_and_the_browser_recovers(flights, encoder):
    encoder.error = InputError("The model is damaged.")
    async with run_browser(flights) as ui:
        await ui.press(*SELECT_SEMANTIC)
        assert "The model is damaged." in ui.text
        await ui.press("9")
        assert "Nearest to Ada" in ui.text
        assert "damaged" not in ui.text
        encoder.error = None
        await ui.press(*SELECT_SEMANTIC)
        assert "Both posted this text" in ui.text


async def test_posts_are_searched_by_words_or_by_meaning(flights):
    async with run_browser(flights) as ui:
        await ui.press("f", "'suitcase'")
        assert ui.get_post_texts("matching-posts") == ["They lost my suitcase"]
        await ui.press("ctrl+t")
        assert "[^t Meaning]" in ui.text
        expected = ui.session.recommender.search_posts("suitcase", metric="semantic")
        assert list(ui.get_pane("matching-posts").content.posts) == expected
        assert expected[1].text == "Our luggage never arrived in Lisbon"
        assert ui.get_pane("matching-posts").content.to_table().fields == ["user", "time", "text", "score"]
        assert ui.session.metric == "topical"
        await ui.press("ctrl+t")
        assert ui.get_post_texts("matching-posts") == ["They lost my suitcase"]


async def test_search_follows_the_metric(flights):
    async with run_browser(flights, metric="semantic") as ui:
        await ui.press("f", "'bag'")
        assert "Posts about “bag”" in ui.text
        await ui.press("escape", "m")
        assert "No post has “bag”" in ui.text


async def test_search_by_words_does_not_wait_for_the_embedding(many_posts):
    async with run_browser(many_posts) as ui:
        await ui.press("f", "'suitcase'")
        await ui.pilot.press("ctrl+t")
        await ui.wait_for_text("43%")
        await ui.press("ctrl+t")
        assert "300 posts by 9 users" in ui.text


async def test_search_displays_the_model_error(flights, encoder):
    encoder.error = InputError("The model is damaged.")
    async with run_browser(flights) as ui:
        await ui.press("f", "ctrl+t", "'lost'")
        assert "The model is damaged." in ui.text
        await ui.press("ctrl+t")
        assert ui.get_post_texts("matching-posts") == ["They lost my suitcase"]


@pytest.mark.parametrize("keys", [["f"], ["f", "ctrl+t"], [*SELECT_SEMANTIC, "w"]], ids=["words", "meaning", "what if"])
async def test_reposts_can_be_left_out(flights, keys):
    repost = "RT @Cy: Flight delayed and still waiting"
    async with run_browser(flights) as ui:
        await ui.press(*keys, "'delayed'")
        assert repost in ui.get_post_texts("matching-posts")
        await ui.press("ctrl+r")
        assert "[^r No reposts]" in ui.text
        assert repost not in ui.get_post_texts("matching-posts")
        assert "Flight delayed and still waiting" in ui.get_post_texts("matching-posts")


async def test_more_like_this_from_another_view_and_back(flights):
    async with run_browser(flights, metric="semantic") as ui:
        await ui.press("tab", "j", "ctrl+n")
        assert "Posts like “Our luggage" in ui.text
        assert ui.get_post_texts("matching-posts")[0] == "They lost my suitcase"
        await ui.press("ctrl+n")
        assert "Posts like “They lost my suitcase”" in ui.text
        await ui.press("backspace")
        assert "Posts like “Our luggage" in ui.text
        await ui.press("backspace")
        assert (ui.browser.focused.id, ui.browser.focused.cursor) == ("post-pairs", 1)


@pytest.mark.parametrize("keys", [["escape"], ["/", "'waiting'"]], ids=["escape", "typing"])
async def test_more_like_this_by_words_ends(flights, encoder, keys):
    async with run_browser(flights) as ui:
        await ui.press("f", "'waiting'", "ctrl+n")
        assert ui.get_post_texts("matching-posts") == ["Flight delayed and still waiting"]
        assert encoder.call_count == 0
        await ui.press(*keys)
        assert "Posts with “waiting”" in ui.text


async def test_more_like_this_requires_a_post():
    async with run_browser() as ui:
        await ui.press("ctrl+n")
        assert "Move to a post" in ui.toasts


async def test_what_if_lists_matching_posts_only_under_semantic(flights):
    async with run_browser(flights, metric="semantic") as ui:
        await ui.press("w", "'my bag'")  # no post has either word in the vocabulary
        assert ui.get_post_texts("matching-posts")[:2] == [
            "They lost my suitcase",
            "Our luggage never arrived in Lisbon",
        ]
        assert set(ui.get_column("nearest", "user")[:2]) == {"Ada", "Bo"}
        await ui.press("enter", "enter")
        assert "you: my bag" in ui.text
        await ui.press("backspace", "tab", "m")
        assert "Posts like yours" not in ui.text
        assert ui.browser.focused.id == "nearest"


async def test_search_snapshot(svg_snapshot, flights):
    assert await take_screenshot(make_app(flights), ["f", "'bag'", "ctrl+t", "ctrl+r"], NARROW) == svg_snapshot


@parametrize_sizes
async def test_pairs_snapshot(svg_snapshot, flights, size):
    assert await take_screenshot(make_app(flights, metric="semantic"), ["tab"], size) == svg_snapshot
