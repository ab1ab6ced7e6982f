import pytest

from tests.tui.driver import NARROW, make_app, parametrize_sizes, run_browser, take_screenshot


def get_labels(ui):
    table = ui.app.screen.query_one("TablePane").content
    return [table.columns[0].get_value(row) for row in range(table.row_count)]


async def test_actions_of_active_view_come_first(shop):
    async with run_browser(shop) as ui:
        await ui.press("r", "ctrl+p")
        assert get_labels(ui)[:4] == ["Vote", "Filter", "Diversity", "Repeats"]
        assert "Zoom in" not in get_labels(ui)


async def test_actions_that_do_not_apply_to_data_are_omitted(chat):
    async with run_browser() as ui:
        await ui.press("r", "ctrl+p")
        assert {"Posts", "Topical", "Filter", "Repeats", "Unpin", "All dates"}.isdisjoint(get_labels(ui))
    async with run_browser(chat) as ui:
        await ui.press("r", "ctrl+p")
        assert {"Posts", "Topical", "Words"} <= set(get_labels(ui))
        assert {"Vote", "Pearson"}.isdisjoint(get_labels(ui))


async def test_search_runs_action_of_another_view():
    async with run_browser() as ui:
        await ui.press("ctrl+p", "'zoom in'", "enter")
        assert (ui.browser.view.NAME, "zoom ×2" in ui.text) == ("map", True)


async def test_search_without_match_runs_nothing():
    async with run_browser() as ui:
        await ui.press("ctrl+p", "'zzzz'", "pageup", "pagedown", "enter")
        assert "No command matches “zzzz”" in ui.text
        await ui.press("escape")
        assert ui.app.screen is ui.browser


async def test_only_session_free_actions_are_listed_after_failed_load():
    async with run_browser("missing.csv") as ui:
        await ui.press("ctrl+p")
        assert get_labels(ui) == ["Open", "Theme", "Help", "Quit"]


async def test_theme_is_selected_from_palette():
    async with run_browser() as ui:
        await ui.press("ctrl+p", "'theme'", "enter", "'textual-l'", "enter")
        assert ui.app.theme == "textual-light"


@parametrize_sizes
async def test_snapshot(svg_snapshot, size):
    assert await take_screenshot(make_app(), ["r", "ctrl+p"], size) == svg_snapshot


@pytest.mark.parametrize("keys", [["'dates'"], ["'theme'", "enter"]], ids=["search", "themes"])
async def test_light_snapshot(svg_snapshot, keys):
    assert await take_screenshot(make_app(), ["ctrl+p", *keys], NARROW, "textual-light") == svg_snapshot
