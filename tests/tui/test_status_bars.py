import pytest

from tests.tui.driver import WIDE, run_browser, wait_until_idle
from tui_recommender.tui.keymap import TABS
from tui_recommender.tui.status_bars import MAX_FOOTER_HINTS


def get_line(ui, index):
    return " ".join(ui.text.splitlines()[index].split())


async def click_label(ui, y, label):
    await ui.pilot.click(offset=(ui.text.splitlines()[y].index(label), y))
    await wait_until_idle(ui.pilot)


async def test_six_tabs_fit_in_80_columns_and_can_be_clicked():
    async with run_browser() as ui:
        assert get_line(ui, 0) == "[n Neighbours] h Profile r Recommend t Items l Timeline u Groups"
        labels = ["Neighbours", "Profile", "Recommend", "Items", "Timeline", "Groups"]
        for name, label in zip(TABS, labels, strict=True):
            await click_label(ui, 0, label)
            await click_label(ui, 0, label)
            assert (ui.browser.view.NAME, f"{label}]" in get_line(ui, 0)) == (name, True)


async def test_mode_is_listed_below_its_tab_and_toggles_back_to_it():
    async with run_browser() as ui:
        await ui.press("r")
        assert get_line(ui, 1) == "w What if e Evaluate B Lists │ [0 Blend] M More D Diversity bands"
        await click_label(ui, 1, "Evaluate")
        assert ("[r Recommend]" in get_line(ui, 0), "[e Evaluate]" in get_line(ui, 1)) == (True, True)
        assert "Manhattan" not in get_line(ui, 1)
        await ui.press("e")
        assert ui.browser.view.NAME == "recommend"


async def test_header_shows_source_columns_and_notice_count(write_lines):
    source = write_lines("r.csv", "member,film,stars", "Ada,a,1", "Bo,a,2", "Cy,a,b,3", "Di,a,3")
    async with run_browser(source, WIDE) as ui:
        assert get_line(ui, 0).endswith("r.csv 3 users (member) · 1 item (film) · 3 ratings (stars)")
        assert ui.session.read_report.notices[0] in ui.toasts
        assert get_line(ui, 1).endswith("1 notice")
        await click_label(ui, 1, "1 notice")
        assert "Notices" in ui.text


async def test_metric_bar_lists_primary_and_active_metrics_only(chat):
    async with run_browser(chat, metric="cosine") as ui:
        assert "t Words" in get_line(ui, 0)
        assert get_line(ui, 1) == "1 Manhattan 2 PCA-Euclidean [6 Cosine] M More chat.csv 1 notice"
        assert "idf" not in ui.text
        await ui.press("i")
        assert "idf" in ui.text


@pytest.mark.parametrize(
    ("keys", "expected_hint"),
    [
        (["r"], "⏎ Reasons"),
        (["r", "enter"], "⏎ Go to item"),
        (["r", "0", "enter", "tab"], "⏎ Go to user"),
        (["r", "/"], "⏎ Select"),
        (["e"], "⏎ Use this method"),
    ],
)
async def test_footer_starts_with_effect_of_enter(keys, expected_hint):
    async with run_browser(user="Hailey") as ui:
        await ui.press(*keys)
        assert get_line(ui, -1).startswith(expected_hint)


async def test_footer_omits_enter_on_row_without_target():
    async with run_browser(user="Hailey") as ui:
        await ui.press("r", "enter", "tab", "j")  # the first row is a total
        assert "⏎ Go to item" in get_line(ui, -1)
        await ui.press("G")
        assert "⏎" not in get_line(ui, -1)


async def test_footer_is_short_in_every_view():
    async with run_browser(size=(200, 40)) as ui:
        assert get_line(ui, -1).startswith("⏎")
        for key in "hrtlupen":
            await ui.press(key)
            hints = [hint for hint in ui.text.splitlines()[-1].split("  ") if hint.strip()]
            assert len(hints) <= MAX_FOOTER_HINTS + 3
            assert get_line(ui, -1).endswith("^p Commands ? Help q Quit")
