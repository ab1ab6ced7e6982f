from pathlib import Path

import pytest

from tests.tui.driver import run_browser
from tui_recommender import Recommender
from tui_recommender.tui.selection import AdHocProfile, ItemRef, Selection, UserRef


@pytest.fixture
def tracks(write_lines):
    """Each user plays three consecutive tracks of twelve."""
    rows = [f"u{user},t{(user + step) % 12},{step + 1}" for user in range(120) for step in range(3)]
    return write_lines("tracks.csv", "user,item,timestamp", *rows)


def get_item_order(ui):
    return list(ui.session.selection.ad_hoc_profile.ratings)


def assert_recommends(ui, source, **query):
    expected = Recommender(source).recommend(n=50, **query)
    assert ui.get_column("recommendations", "item") == [row.item for row in expected]


async def test_order_is_used_remembered_saved_and_loaded(tracks, write_lines):
    async with run_browser(tracks) as ui:
        await ui.press("w")
        await ui.rate_item("t8", 1)
        await ui.rate_item("t2", 1)
        assert_recommends(ui, tracks, history=["t8", "t2"])
        assert ui.get_column("recommendations", "item")[0] == "t3"
    write_lines("my-ratings.csv", "user,item,title,count", "me,t2,t2,1", "me,zz,zz,1", "me,t8,t8,1")
    async with run_browser(tracks) as ui:
        await ui.press("w")
        assert get_item_order(ui) == ["t8", "t2"]
        await ui.press("ctrl+l", "y", "enter")
        assert ui.get_column("recommendations", "item")[0] == "t9"
        await ui.press("ctrl+s", "enter", "y")
        assert [line.split(",")[1] for line in Path("my-ratings.csv").read_text().split()] == ["item", "t2", "zz", "t8"]
    async with run_browser(tracks) as ui:
        assert get_item_order(ui) == ["t2", "t8"]


async def test_loaded_order_is_not_that_of_the_ids(tracks, write_lines):
    write_lines("my-ratings.csv", "user,item,title,count", "me,t8,t8,1", "me,t11,t11,1", "me,t2,t2,1")
    async with run_browser(tracks) as ui:
        await ui.press("w", "ctrl+l", "enter")
        assert get_item_order(ui) == ["t8", "t11", "t2"]


@pytest.mark.parametrize("user", [None, "u0"])
async def test_history_option_fills_what_if(tracks, user):
    async with run_browser(tracks, user=user, history=("t9", "t5=2", "Ivy")) as ui:
        assert "unknown item" in ui.text
        assert_recommends(ui, tracks, user=user, history=["t9", ("t5", 2)])
        await ui.rate_item("t7", 1)
        assert_recommends(ui, tracks, user=user, history=["t9", ("t5", 2), "t7"])


@pytest.mark.parametrize("user", [None, "u0"])
async def test_repeated_history_item_keeps_its_events_until_it_is_edited(write_lines, user):
    rows = [f"u{n},t{(n + step % 3) % 12},{step + 1}" for n in range(120) for step in range(3 + n % 4)]
    plays = write_lines("plays.csv", "user,item,timestamp", *rows)

    def assert_scores(history):
        expected = Recommender(plays).recommend(user, n=50, history=history, repeats=True)
        assert ui.get_column("recommendations", "score") == [row.score for row in expected]

    async with run_browser(plays, user=user, history=("t9", "t5", "t9=2", "t9")) as ui:
        await ui.press("escape", "R", "/")  # with repeats, an item's own score always depends on its number of events
        assert_scores(["t9", "t5", ("t9", 2), "t9"])
        await ui.rate_item("t7", 1)
        assert_scores(["t9", "t5", ("t9", 2), "t9", "t7"])
        await ui.rate_item("t9", 5)
        assert_scores(["t5", ("t9", 5), "t7"])


def test_date_range_preserves_the_order_and_the_base_user():
    profile = AdHocProfile({"c": 1, "a": 2, "b": 3}, base_user=UserRef("Oren"))
    selection = Selection(UserRef("Ilka"), ad_hoc_profile=profile)
    restricted = selection.restrict_to(lambda entity: entity not in (ItemRef("a"), UserRef("Oren")), UserRef("Ilka"))
    assert restricted.ad_hoc_profile == AdHocProfile({"c": 1, "b": 3})
    assert restricted.restrict_to(lambda _: True, UserRef("Ilka")).ad_hoc_profile == profile
