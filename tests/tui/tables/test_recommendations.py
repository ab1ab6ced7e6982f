import pytest

from tests.tui.driver import NARROW, run_browser


@pytest.mark.parametrize(
    ("size", "features"), [(NARROW, "“wonderful”…"), ((200, 40), "“wonderful”, “gardening” and the year 1999")]
)
async def test_content_reason_names_the_history_item_at_any_width(write_lines, size, features):
    titles = ["a,Wonderful Gardening 1 (1999)", "b,Wonderful Gardening 2 (1999)", "c,Saw", "d,Pot"]
    write_lines("items.csv", "item,title", *titles)
    orders = write_lines("orders.csv", "user,item", "Ann,a", "Bo,c", "Bo,d", "Cy,c")
    async with run_browser(orders, size) as ui:
        await ui.press("r", "enter")
        assert ui.text.count(f"shares {features} with Wonderful Gard") == 2  # in the list and in the breakdown
