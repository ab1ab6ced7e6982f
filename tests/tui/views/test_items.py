import pytest

from tests.tui.driver import make_app, parametrize_sizes, run_browser, take_screenshot
from tui_recommender import Recommender


async def test_enter_on_word_lists_posts_containing_it(diary):
    async with run_browser(diary, user="Ada") as ui:
        await ui.press("b", "tab", "enter")
        assert (ui.get_column("fans", "user"), len(ui.get_post_texts("word-posts"))) == (["Ada", "Bo"], 2)
        assert not ui.get_pane("post-pair").display


async def test_panes_match_api(films):
    recommender = Recommender(films)
    async with run_browser(films, size=(140, 38)) as ui:
        await ui.press("t", "/", "'star story 33'", "enter")
        assert ui.get_pane("about").title_text == "Star Story 33"
        assert ui.get_column("fans", "user") == [row.user for row in recommender.fans(33, 200)]
        similar = recommender.similar(33)
        assert ui.get_column("similar", "item")[:10] == [row.item for row in similar]
        assert ui.get_pane("similar").content.notes == [recommender.describe_item_similarity(33, similar[0].item)]
        assert ui.get_column("audience", "user")[:10] == [row.user for row in recommender.audience(33)]
        for field in ("score", "activity", "priority"):
            assert ui.get_column("audience", field)[:10] == [getattr(row, field) for row in recommender.audience(33)]
        await ui.press("7")
        assert ui.get_column("similar", "value")[:10] == [row.value for row in recommender.similar(33, "jaccard")]


async def test_ad_hoc_profile_survives_view_switch():
    async with run_browser(ratings={"Phoenix": "5"}) as ui:
        await ui.press("escape", "t")
        assert "Its fans" in ui.text
        await ui.press("t")
        assert "Nearest to you" in ui.text


async def test_word_has_activity_chart_and_no_audience(diary):
    async with run_browser(diary, size=(140, 38)) as ui:
        await ui.press("t")
        expected = Recommender(diary).get_timeline(item=ui.session.selection.item.id)
        assert ui.get_pane("item-activity").content.counts == [row.count for row in expected]
        assert "Audience" not in ui.text


async def test_activity_chart_is_hidden_without_dates():
    async with run_browser() as ui:
        await ui.press("t")
        assert not ui.get_pane("item-activity").display


async def test_audience_uses_active_recommender(films):
    async with run_browser(films, size=(140, 38)) as ui:
        await ui.press("r", "4", "t")
        expected = Recommender(films).audience(ui.session.selection.item.id, "pearson", n=30)
        assert ui.get_column("audience", "score") == [row.score for row in expected]
        assert ui.get_pane("audience").title_text == "Audience by Pearson"


async def test_empty_audience_shows_reason():
    async with run_browser() as ui:
        await ui.press("t")
        assert ui.get_pane("audience").message == "Everybody has it already."


async def test_untitled_item_is_qualified_in_reasons(films):
    films.with_name("movies.csv").unlink()
    async with run_browser(films, size=(140, 38)) as ui:
        await ui.press("t")
        assert ui.get_column("audience", "because")[0].startswith("item ")


@parametrize_sizes
@pytest.mark.parametrize(
    ("options", "keys"),
    [
        pytest.param({"source": "posts"}, ["tab", "enter"], id="word"),
        pytest.param({}, ["t", "j"], id="item"),
    ],
)
async def test_snapshot(svg_snapshot, options, keys, size):
    assert await take_screenshot(make_app(**options), keys, size) == svg_snapshot
