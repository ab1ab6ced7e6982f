import threading
from itertools import product

import pytest

from tests.tui.driver import WIDE, make_app, parametrize_sizes, run_browser, take_screenshot, wait_until_idle
from tui_recommender import Recommender
from tui_recommender.core import progress
from tui_recommender.tui.widgets.column_widths import allocate_column_widths

KEYS_TO_CROSSOVERS = ["j"] * 3
KEYS_TO_PAIRS = ["j"] * 4


async def test_selecting_group_or_attribute_filters_user_list(club):
    async with run_browser(**club) as ui:
        group = ui.session.recommender.groups()[1]
        await ui.press("u", "j")
        assert ui.get_column("group-detail", "title") == group.items
        assert ui.get_column("group-members", "user") == group.members
        await ui.press("enter")
        assert (ui.browser.view.NAME, ui.session.get_display_name()) == ("neighbours", group.members[0])
        assert ui.get_column("users", "user") == [f"bike{number}" for number in range(40)]
        await ui.press("backspace")
        assert (ui.browser.view.NAME, ui.get_pane("group-list").cursor) == ("groups", 1)
        await ui.press("G", "enter")
        assert (ui.get_pane("users").title_text, ui.get_pane("users").content.row_count) == ("town: Leeds", 41)
        await ui.press("escape")
        assert ui.get_pane("users").content.row_count == 121


async def test_crossovers_are_listed_and_pair_opens_pinned(club):
    async with run_browser(**club) as ui:
        await ui.press("u", *KEYS_TO_CROSSOVERS)
        assert ui.get_column("group-detail", "user") == ["tea0"]
        await ui.press("j")
        assert ui.get_pane("group-detail").content is None
        await ui.press("enter", "enter", "enter")
        assert {ui.session.get_display_name(), ui.session.selection.pinned.id} == {"tea1", "tea-twin"}
        await ui.press("j")
        assert ui.session.selection.pinned is None


async def test_escape_cancels_pair_search(club, monkeypatch):
    stop_event = threading.Event()

    def run_until_cancelled(_, metric):
        try:
            while not stop_event.wait(0.005):
                progress.raise_if_cancelled()
        finally:
            stop_event.set()

    monkeypatch.setattr(Recommender, "closest_pairs", run_until_cancelled)
    async with run_browser(**club) as ui:
        await ui.press("u", *KEYS_TO_PAIRS)
        await ui.pilot.press("enter", "escape")
        await wait_until_idle(ui.pilot)
        assert stop_event.wait(10) and "Cancelled" in ui.text and ui.browser.view.NAME == "groups"


async def test_unclustered_dataset_shows_notice_and_accepts_group_count():
    async with run_browser() as ui:
        await ui.press("u")
        assert "no real groups" in ui.get_pane("group-detail").message
        await ui.press(">", ">", ">", "<", "p")
        assert len(ui.get_pane("plot").content.layout.partition.names) == 3


async def test_label_noun_is_source_column_name(club):
    label_path = club["user_labels"]
    label_path.write_text(label_path.read_text().replace("user,label,", "user,party,"))
    async with run_browser(**club) as ui:
        await ui.press("u")
        assert "Like another party" in ui.text
        await ui.press("p")
        assert "By party" in ui.text


async def test_shows_group_of_selected_or_ad_hoc_user(club):
    async with run_browser(**club, user="tea1", size=WIDE) as ui:
        (group,) = ui.session.recommender.group_of("tea1")
        await ui.press("u")
        assert f"The selected user, tea1, is in group {group.group}." in ui.text
    async with run_browser(**club, ratings=dict.fromkeys(group.items, "3")) as ui:
        await ui.press("escape", "u")
        assert f"You are in group {group.group}." in ui.text


@parametrize_sizes
@pytest.mark.parametrize("keys", [["u"], ["u", *KEYS_TO_PAIRS, "enter"]], ids=["groups", "pairs"])
async def test_snapshot(svg_snapshot, club, keys, size):
    assert await take_screenshot(make_app(**club), keys, size) == svg_snapshot


async def test_footer_follows_the_focused_pane(club):
    async with run_browser(**club) as ui:
        await ui.press("u")
        assert "List users" in ui.text and "Report" in ui.text
        await ui.press("tab")
        assert "Go to item" in ui.text and "Report" not in ui.text and "List users" not in ui.text


async def test_share_bars_have_one_scale_in_all_groups(club):
    async with run_browser(**club, size=WIDE) as ui:
        await ui.press("u")
        bar_by_percentage = {}
        for _ in ui.session.recommender.groups():
            content = ui.get_pane("group-detail").content
            widths = allocate_column_widths(content.visible_columns, 68)
            for column, row in product(content.visible_columns[1:], range(content.row_count)):
                (percentage, _), (bar, _) = column.render_cell(row, widths[column])
                assert bar_by_percentage.setdefault(int(percentage), bar) == bar
            await ui.press("j")
        lengths = [len(bar.strip()) for _, bar in sorted(bar_by_percentage.items())]
        assert lengths == sorted(lengths) and lengths[0] < lengths[-1]
