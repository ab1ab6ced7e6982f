import re

import numpy as np
import pytest

from tests.tui.driver import NARROW, WIDE, make_app, parametrize_sizes, run_browser, take_screenshot, wait_until_idle
from tui_recommender import Recommender


@pytest.fixture
def customers(write_lines):
    """The attributes of the users of `shop`."""
    rows = [f"c{n},{('north', 'south', 'west')[n % 3]},{'pro' if n < 20 else 'free'}" for n in range(60)]
    return str(write_lines("people.csv", "customer,region,plan", *rows))


def get_expected_segments(leaderboard, method):
    expected = []
    for segment in leaderboard.segments:
        rows = leaderboard.best(segment)
        ndcg = next(row.ndcg for row in rows if row.metric == method)
        expected.append((segment, rows[0].users, rows[0].metric, ndcg))
    return expected


def get_displayed_segments(ui):
    return [(row["segment"], row["users"], row["best_metric"], row["ndcg"]) for row in ui.get_records("segments")]


def list_displayed_panes(ui):
    return [pane.id for pane in ui.browser.view.panes if pane.display]


@parametrize_sizes
async def test_each_method_has_an_interval_in_score_order(films, size):
    async with run_browser(films, size) as ui:
        await ui.press("e")
        lines = [line for line in ui.text.splitlines() if re.search(r"0\.\d{3} .*├─*●─*┤", line)]
        columns = [line.index("●") for line in lines[: ui.get_pane("leaderboard").content.row_count]]
        assert len(columns) == len(ui.get_records("leaderboard"))
        assert columns == sorted(columns, reverse=True)
        assert columns[0] > columns[-1]


async def test_pages_turn_in_both_directions_and_merge_on_a_large_screen(films):
    async with run_browser(films) as ui:
        await ui.press("e")
        for pane_id in ("segments", "exposure", "legend", "verdict"):
            await ui.press("right")
            assert list_displayed_panes(ui) == ["leaderboard", pane_id]
        await ui.press("left", "left", "tab")
        assert ui.browser.focused.id == "exposure"
        await ui.pilot.resize_terminal(*WIDE)
        await wait_until_idle(ui.pilot)
        assert list_displayed_panes(ui) == ["leaderboard", "verdict", "segments", "exposure"]
        await ui.press("right")
        assert list_displayed_panes(ui) == ["leaderboard", "legend"]
        assert ui.browser.focused.id == "leaderboard"


async def test_click_opens_a_page(films):
    async with run_browser(films) as ui:
        await ui.press("e")
        await ui.pilot.click("#pages", offset=(ui.text.splitlines()[2].index("Exposure"), 0))
        await wait_until_idle(ui.pilot)
        assert list_displayed_panes(ui) == ["leaderboard", "exposure"]


async def test_narrow_screen_shows_and_explains_the_other_measures(films):
    best = Recommender(films).evaluate().best()[0]
    async with run_browser(films) as ui:
        await ui.press("e", "left")
        assert re.search(rf"{best.map:.3f} +{best.mrr:.3f} +{best.coverage:.3f} +{best.novelty:.3f}", ui.text)
        await ui.press("tab", "z")
        assert all(re.search(rf"│ {term} +[a-z1]", ui.text) for term in ("MAP", "MRR", "Novelty", "RMSE", "ties"))


async def test_segments_follow_the_cursor_and_the_key_without_another_evaluation(shop, customers, monkeypatch):
    recommender = Recommender(shop, user_labels=customers)
    expected = {by: recommender.evaluate(by=by) for by in ("activity", "region", "plan")}
    async with run_browser(shop, user_labels=customers) as ui:
        await ui.press("e", "j")
        monkeypatch.delattr(Recommender, "evaluate_incrementally")
        methods = ui.get_column("leaderboard", "metric")
        for by in ("activity", "region", "plan", "activity"):
            await ui.press("S")
            assert f"Segments by {by}" in ui.text
            assert get_displayed_segments(ui) == get_expected_segments(expected[by], methods[1])
        await ui.press("G")
        assert get_displayed_segments(ui) == get_expected_segments(expected["activity"], methods[-1])
        await ui.press("tab", "enter")
        assert ui.browser.view.NAME == "leaderboard"


async def test_equal_win_counts_name_no_overall_winner():
    async with run_browser() as ui:
        await ui.press("e", "S")
        assert ui.get_column("segments", "best_metric") == ["blend", "popular"]
        assert "The best method differs between the segments, but that could be chance." in ui.text


async def test_segment_key_says_how_to_attach_attributes():
    async with run_browser() as ui:
        await ui.press("e", "S", "S")
        assert "no attributes to divide them by. Press L" in ui.toasts


async def test_exposure_compares_the_cursor_with_the_blend(films):
    def count_half_items(method):
        counts = leaderboard.get_exposure(rows[method]).counts
        return next(count for count in range(1, 61) if np.sum(counts[:count]) * 2 >= np.sum(counts))

    leaderboard = Recommender(films).evaluate()
    rows = {row.metric: row for row in leaderboard.best()}
    async with run_browser(films) as ui:
        await ui.press("e", "right", "right", *"j" * list(rows).index("popular"))
        assert ui.get_pane("exposure").content.sentence == (
            f"Most popular gives half of its list slots to {count_half_items('popular')} of 60 items, "
            f"and Blend to {count_half_items('blend')}."
        )
        assert "Most popular gives half" in ui.text


@pytest.mark.parametrize("size", [(20, 6), (40, 12), (60, 16)])
async def test_every_page_renders_on_a_small_screen(hostile, size):
    async with run_browser(hostile, size) as ui:
        await ui.press("e", "right", "j", "right", "right")
        assert list_displayed_panes(ui) == ["leaderboard", "legend"]


async def test_posts_have_intervals_and_no_other_page(chat):
    async with run_browser(chat) as ui:
        await ui.press("e", "right", "S")
        assert list_displayed_panes(ui) == ["leaderboard", "verdict", "legend"]
        assert "Same author and its 95% interval" in ui.text
        assert "Charts" not in ui.text


@pytest.mark.parametrize(
    ("keys", "size", "theme"),
    [
        (["S", "S", "j"], NARROW, None),
        (["right", "right", "G"], NARROW, None),
        (["left"], NARROW, None),
        (["G"], WIDE, "textual-light"),
    ],
    ids=["segments", "exposure", "measures", "overview"],
)
async def test_snapshot(svg_snapshot, shop, customers, keys, size, theme):
    app = make_app(shop.name, user_labels=customers)
    assert await take_screenshot(app, ["e", *keys], size, theme) == svg_snapshot
