"""The browser shows the items that only the catalogue lists."""

import pytest

from tests.tui.driver import WIDE, run_browser
from tui_recommender import Recommender


@pytest.fixture
def orders(write_lines):
    titles = ["tea,Black Tea,food", "pot,Teapot,kitchen", "saw,Saw,tools", "green,Green Tea,food"]
    write_lines("items.csv", "item,title,kind", *titles)
    rows = ["Ann,tea,2024-01-01", "Bo,tea,2024-01-02", "Bo,pot,2024-01-03", "Cy,saw,2024-01-04", "Cy,pot,2024-01-05"]
    return write_lines("orders.csv", "user,item,date", *rows)


async def test_items_view_shows_shared_content_and_audience(orders):
    async with run_browser(orders, WIDE) as ui:
        await ui.press("t")
        assert ui.get_column("items", "item") == ["pot", "tea", "saw", "green"]
        await ui.press("/", "'green'", "enter")
        assert "only in the catalogue" in ui.text
        assert ui.get_column("similar", "item") == ["tea"]
        assert "“food”" in ui.get_pane("similar").content.notes[0]
        assert ui.get_column("audience", "user") == [row.user for row in Recommender(orders).audience("green")] != []


async def test_what_if_takes_an_item_without_users(orders):
    async with run_browser(orders, WIDE) as ui:
        await ui.press("w")
        await ui.rate_item("green", 1)
        assert ui.get_profile() == {"Green Tea": 1}
        expected = Recommender(orders).recommend(history=["green"])
        assert ui.get_column("recommendations", "item") == [row.item for row in expected]


async def test_other_views_accept_a_history_with_an_item_without_users(orders):
    async with run_browser(orders, WIDE, history=["green", "tea"]) as ui:
        assert ui.get_profile() == {"Green Tea": 1, "Black Tea": 1}
        assert ui.get_column("nearest", "user")[0] == "Ann"
        await ui.press("escape", "n")
        assert "Ann" in ui.text
        await ui.press("h")
        assert "Black Tea" in ui.text
