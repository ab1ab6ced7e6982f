import pytest

from tests.tui.driver import run_browser
from tui_recommender import Recommender


async def test_metric_is_selected_by_toggle_or_dialog():
    async with run_browser() as ui:
        await ui.press("m")
        assert ui.session.metric == "pca"
        assert sum(ui.get_column("components", "part")) == pytest.approx(ui.get_column("nearest", "value")[0])
        await ui.press("m", "M", "j", "j", "enter")
        assert ui.session.metric == "euclidean"
        await ui.press("M", "7")
        assert ui.session.metric == "jaccard"


async def test_unsupported_metric_is_reported_and_ignored(chat):
    async with run_browser(chat) as ui:
        await ui.press("4")
        assert "pearson needs ratings" in ui.toasts
        assert ui.session.metric == "topical"


async def test_comparison_follows_cursor_and_back_restores_user():
    async with run_browser(user="Hailey") as ui:
        await ui.press("enter", "j")
        assert "Hailey beside Sam" in ui.text
        await ui.press("enter", "enter")
        assert ui.session.get_display_name() == "Veronica"
        await ui.press("backspace")
        assert "Nearest to Sam" in ui.text
        await ui.press("backspace", "backspace")
        assert ui.session.get_display_name() == "Hailey"


async def test_find_filters_user_list_and_escape_restores_selection():
    async with run_browser() as ui:
        await ui.press("/", "'an'")
        assert ui.get_column("users", "user") == ["Angelica", "Dan", "Chan"]
        await ui.press("down")
        assert "Nearest to Dan" in ui.text
        await ui.press("escape")
        assert (ui.session.get_display_name(), ui.get_pane("users").content.row_count) == ("Angelica", 8)
        await ui.press("/", "'qq'")
        assert "Nobody" in ui.text
        await ui.press("escape", "/")
        await ui.pilot.press(*"vero", "enter")
        await ui.press("n")
        assert ui.session.get_display_name() == "Veronica"
        assert ui.get_pane("users").cursor == 7
        assert ui.get_pane("users").content.row_count == 8
        await ui.press("backspace")
        assert ui.session.get_display_name() == "Angelica"


async def test_pinned_user_is_compared_with_every_selection():
    async with run_browser() as ui:
        await ui.press("G", "v", "g", "j")
        assert "Bill beside Veronica" in ui.text
        await ui.press("V")
        assert f"Bill beside {ui.get_column('nearest', 'user')[0]}" in ui.text


async def test_sorting_by_activity_preserves_selection():
    async with run_browser(user="Hailey") as ui:
        await ui.press("a")
        assert ui.get_column("users", "items") == [7, 7, 7, 6, 6, 6, 6, 5]
        assert ui.get_pane("users").cursor_entity.id == ui.session.get_display_name() == "Hailey"


async def test_mouse_selects_user_metric_and_view():
    async with run_browser() as ui:
        await ui.pilot.click("#users", (4, 6))
        await ui.pilot.click("#options", (18, 0))
        await ui.pilot.click("#views", (32, 0))
        await ui.press("x", "escape")
        assert ui.session.get_display_name() == "Hailey"
        assert ui.session.metric == "pca"
        assert ui.browser.view.NAME == "recommend"


async def test_paging_keeps_cursor_visible(films):
    async with run_browser(films) as ui:
        for key, user in [("G", "119"), ("pageup", "103"), ("g", "0"), ("pagedown", "16")]:
            await ui.press(key)
            assert ui.session.get_display_name() == user
            assert f"▸{user} " in ui.text


async def test_back_restores_every_cursor_across_views(films):
    async with run_browser(films, user="5") as ui:
        recommender = ui.session.recommender
        await ui.press("enter", "j", "j", "shift+tab", "j")
        initial_screen = ui.text
        film = ui.get_pane("values").cursor_entity
        await ui.press("enter")
        assert (ui.session.selection.item, ui.get_pane("items").cursor_entity) == (film, film)
        await ui.press("enter", "j", "j", "j")
        fans_screen = ui.text
        fan = ui.get_pane("fans").cursor_entity
        await ui.press("enter")
        assert f"Nearest to user {fan.id}" in ui.text
        await ui.press("backspace")
        assert ui.text == fans_screen
        await ui.press("backspace")
        assert ui.text == initial_screen
        assert ui.session.recommender is recommender


async def test_user_search_falls_back_to_item_title(films):
    async with run_browser(films, user="5") as ui:
        initial_screen = ui.text
        await ui.press("/", "'33 star'")
        assert "goes to the item “Star Story 33”" in ui.get_pane("users").message
        await ui.press("enter")
        assert ui.get_pane("about").title_text == "Star Story 33"
        await ui.press("backspace")
        assert ui.text == initial_screen


async def test_user_list_shows_post_count_and_signature(chat):
    recommender = Recommender(chat)
    async with run_browser(chat, size=(140, 38), user="u0") as ui:
        assert ui.get_column("users", "posts") == [
            len(recommender.find_posts(user).posts) for user in ui.get_column("users", "user")
        ]
        assert "Posts" in ui.text.split("\n")[3]
    async with run_browser("posts", size=(200, 38)) as ui:
        signature = Recommender("posts").signature(ui.session.get_display_name())
        assert ", ".join(signature) in next(line for line in ui.text.split("\n") if line.startswith("│▸"))


async def test_enlarge_maximises_focused_pane(films):
    async with run_browser(films) as ui:
        await ui.press("tab", "z")
        assert ui.get_pane("values").outer_size == (80, 21)
        assert "Nearest to" not in ui.text
        await ui.press("escape")
        assert "Nearest to" in ui.text
        await ui.press("z", "r")
        assert ui.browser.maximized is None
