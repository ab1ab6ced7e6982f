import asyncio
import threading
from dataclasses import replace

from tests.tui.driver import run_browser, wait_until_idle
from tests.tui.recommendations import get_expected_records
from tui_recommender.core import progress
from tui_recommender.core.recommenders.blend.algorithm import Blend
from tui_recommender.core.recommenders.registry import RECOMMENDERS


async def test_blend_is_default_and_vote_toggles(films):
    async with run_browser(films) as ui:
        await ui.press("r")
        assert ui.get_records("recommendations") == get_expected_records(films, "0")
        assert "[0 Blend]" in ui.text
        assert "shares “star” with Star Story 33 (5)" in ui.text
        assert "Score: sum of reasons · Rating: predicted" in ui.text
        await ui.press("0")
        assert ui.get_records("recommendations") == get_expected_records(films, "0", metric="manhattan")
        await ui.press("0", "j")
        assert ui.get_records("recommendations") == get_expected_records(films, "1")
        await ui.press("6")
        assert ui.get_records("recommendations") == get_expected_records(films, "1", metric="cosine")


async def test_recommender_name_as_metric_opens_recommend_view(shop):
    async with run_browser(shop, metric="trending") as ui:
        assert ui.get_records("recommendations") == get_expected_records(shop, "c0", metric="trending")
    async with run_browser(metric="trending") as ui:
        assert "needs dates" in ui.toasts
        assert ui.session.method == "blend"


async def test_new_registry_entry_is_selectable(monkeypatch):
    monkeypatch.setitem(RECOMMENDERS, "classics", replace(RECOMMENDERS["popular"], name="classics", title="Classics"))
    async with run_browser() as ui:
        await ui.press("r", "M", "G", "enter")
        assert "[0 Classics]" in ui.text
        assert ui.get_records("recommendations") == get_expected_records("bands", "Angelica", metric="classics")
        await ui.press("M", "up", "up", "enter")
        assert "needs dates" in ui.toasts
        assert ui.session.method == "classics"


async def test_filters_list_values_and_combine(shop):
    async with run_browser(shop) as ui:
        await ui.press("r", "F")
        assert all(value in ui.text for value in ("Tea", "Toys", "Tools", "red", "blue"))
        await ui.press("'toy'", "enter")
        assert ui.get_records("recommendations") == get_expected_records(shop, "c0", where="shelf=Toys")
        await ui.press("F")
        assert "Tools" not in ui.text
        await ui.press("'blu'", "enter")
        assert ui.get_records("recommendations") == get_expected_records(
            shop, "c0", where={"shelf": "Toys", "colour": "blue"}
        )
        assert "[F Toys + blue]" in ui.text
        await ui.press("F", "enter", "F", "enter")
        assert ui.get_records("recommendations") == get_expected_records(shop, "c0")


async def test_repeats_toggle_only_for_counts(shop):
    async with run_browser(shop) as ui:
        await ui.press("r", "R")
        assert ui.get_records("recommendations") == get_expected_records(shop, "c0", repeats=True)
    async with run_browser(shop, repeats=True) as ui:
        await ui.press("r")
        assert "[R Repeats]" in ui.text
    async with run_browser() as ui:
        await ui.press("r", "R", "F")
        assert "R Repeats" not in ui.text
        assert "Repeats are for counts" in ui.toasts
        assert "no attributes" in ui.toasts


async def test_slow_fit_shows_progress_without_blocking(films, monkeypatch):
    stop_event = threading.Event()

    def run_until_cancelled(self, context):
        while not stop_event.wait(0.005):
            progress.report("Fitting slowly", 0.4)

    monkeypatch.setattr(Blend, "fit", run_until_cancelled)
    async with run_browser(films) as ui, asyncio.timeout(60):
        await ui.pilot.press("r", "j")
        await ui.wait_for_text("Fitting slowly")
        await ui.press("0")
        assert "Recommended for user 1" in ui.text
        await ui.pilot.press("0", "w", "enter", "enter")
        await ui.wait_for_text("Mean gap")
        await ui.pilot.press("escape", "n")
        await wait_until_idle(ui.pilot)
        assert "Nearest to you" in ui.text
