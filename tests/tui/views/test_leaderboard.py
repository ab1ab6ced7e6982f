import re
import threading

import pytest

from tests.tui.driver import WIDE, make_app, parametrize_sizes, run_browser, take_screenshot, wait_until_idle
from tui_recommender import Recommender
from tui_recommender.tui.session import RuleOptions


def get_scores(leaderboard):
    return [(row.metric, row.ndcg, row.ndcg_margin, row.behind) for row in leaderboard.best()]


def get_displayed_scores(ui):
    return [(row["metric"], row["ndcg"], row["ndcg_margin"], row["behind"]) for row in ui.get_records("leaderboard")]


async def test_leaderboard_matches_api(films):
    leaderboard = Recommender(films).evaluate()
    async with run_browser(films, (200, 40)) as ui:
        await ui.press("e")
        assert get_displayed_scores(ui) == get_scores(leaderboard)
        assert ui.get_pane("verdict").content[0][0] == leaderboard.verdict
        assert leaderboard.verdict[:100] in ui.text
        assert "Blend's weights" in ui.text
        rank_labels = re.findall(r" (best|ties) +(?:\d+ +)?0\.\d{3}", ui.text.partition("Verdict")[0])
        assert rank_labels == ["best"] + ["ties"] * sum(not row.behind for row in leaderboard.best()[1:])
        assert re.search(r"Most popular .{0,16}0\.\d{3}", ui.text)
        await ui.press("right")
        assert "the typical error of a predicted rating" in ui.text


async def test_split_cut_and_repeats_are_configurable(shop):
    recommender = Recommender(shop)
    async with run_browser(shop) as ui:
        await ui.press("e")
        assert "Hold out: auto (latest)" in ui.text
        await ui.press("H", "4")
        assert get_displayed_scores(ui) == get_scores(recommender.evaluate(split="last"))
        await ui.press("H", "G", "enter", "'soon'", "enter")
        assert "must be a date" in ui.text
        await ui.press("H", "enter", "'2024-04-01'", "enter", "R")
        assert get_displayed_scores(ui) == get_scores(
            recommender.evaluate(split="date", cut="2024-04-01", repeats=True)
        )


@pytest.mark.parametrize("method", ["blend", "trending", "popular", "jaccard"])
async def test_enter_adopts_method_under_cursor(shop, method):
    async with run_browser(shop, WIDE) as ui:
        await ui.press("e", "H", "4")
        row_index = ui.get_column("leaderboard", "metric").index(method)
        k = ui.get_column("leaderboard", "k")[row_index]
        await ui.pilot.press(*["j"] * row_index)
        await ui.press("enter")
        rows = Recommender(shop).recommend("c0", method, k, n=5, split="last")
        assert ui.browser.view.NAME == "recommend"
        assert ui.get_column("recommendations", "score")[:5] == [row.score for row in rows]


async def test_list_file_has_a_row_and_charts(shop, write_lines):
    rows = [f"c{user},g{3 * rank + user % 3}" for user in range(60) for rank in range(10)]
    path = str(write_lines("[b]als.csv", "user,item", *rows))
    async with run_browser(shop, WIDE, list_paths=(path,)) as ui:
        await ui.press("e")
        assert get_displayed_scores(ui) == get_scores(Recommender(shop).evaluate(lists=[path]))
        await ui.press(*"j" * ui.get_column("leaderboard", "metric").index("[b]als"))
        assert "[b]als gives half of its list slots" in ui.text
        assert set(ui.get_column("segments", "metric")) == {"[b]als"}
        assert "⏎ Show its lists" in ui.text
        await ui.press("enter")
        assert ui.browser.view.NAME == "lists"
        write_lines("[b]als.csv", "user,item", *rows[::2])
        await ui.press("e")
        assert get_displayed_scores(ui) == get_scores(Recommender(shop).evaluate(lists=[path]))


async def test_rules_apply_beside_the_blend_without_them(shop):
    leaderboard = Recommender(shop).evaluate(max_per="shelf=1")
    async with run_browser(shop, WIDE) as ui:
        ui.browser.update_session(rules=RuleOptions(max_per=("shelf=1",)))
        await ui.press("e")
        assert get_displayed_scores(ui) == get_scores(leaderboard)
        methods = ui.get_column("leaderboard", "metric")
        await ui.press("g", *"j" * methods.index("blend"))
        assert [series.title for series in ui.get_pane("exposure").content.series] == ["Blend", "Blend without rules"]
        await ui.press("g", *"j" * methods.index("blend-no-rules"), "enter")
        assert ui.browser.view.NAME == "leaderboard"
        assert "⏎" not in ui.text


async def test_rows_stream_in_until_escape_cancels(films, monkeypatch):
    evaluate_incrementally = Recommender.evaluate_incrementally
    resume_event = threading.Event()

    def evaluate_with_pause(self, **options):
        for leaderboard in evaluate_incrementally(self, **options):
            yield leaderboard
            resume_event.wait(30)

    monkeypatch.setattr(Recommender, "evaluate_incrementally", evaluate_with_pause)
    async with run_browser(films) as ui:
        await ui.pilot.press("e")
        await ui.wait_for_text("Most popular")
        assert "does best" not in ui.text
        await ui.pilot.press("escape")
        resume_event.set()
        await wait_until_idle(ui.pilot)
        assert ui.get_column("leaderboard", "metric") == ["popular"]
        assert "Cancelled" in ui.text
        assert not re.search("Most popular +best", ui.text)


async def test_posts_are_evaluated_by_self_match(chat):
    best = Recommender(chat).evaluate().best()
    async with run_browser(chat) as ui:
        await ui.press("e", "H")
        assert ui.get_column("leaderboard", "self_match") == [row.self_match for row in best]
        await ui.press("j", "enter")
        assert (ui.browser.view.NAME, ui.session.metric) == ("neighbours", best[1].metric)


async def test_empty_test_set_shows_error(write_lines):
    async with run_browser(write_lines("few.csv", "user,item,rating", "Ada,a,1", "Bo,a,2")) as ui:
        await ui.press("e")
        assert "nothing can be held out" in ui.get_pane("leaderboard").message


@parametrize_sizes
async def test_snapshot(svg_snapshot, size):
    assert await take_screenshot(make_app(), ["e"], size) == svg_snapshot
