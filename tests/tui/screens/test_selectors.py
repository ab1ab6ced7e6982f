import pytest

from tests.tui.driver import NARROW, make_app, parametrize_sizes, run_browser, take_screenshot


async def test_split_dialog_lists_only_supported_splits():
    async with run_browser() as ui:
        await ui.press("e", "H")
        assert "2  random" in ui.text
        assert ui.app.screen.query_one("TablePane").content.row_count == 2


@parametrize_sizes
async def test_snapshot(svg_snapshot, size):
    assert await take_screenshot(make_app(user="Hailey"), ["r", "M"], size) == svg_snapshot


@parametrize_sizes
@pytest.mark.parametrize("keys", [["r", "F"], ["e", "H"]], ids=["filter", "split"])
async def test_orders_snapshot(svg_snapshot, shop, keys, size):
    assert await take_screenshot(make_app(shop.name), keys, size) == svg_snapshot


async def test_metric_dialog_snapshot(svg_snapshot):
    assert await take_screenshot(make_app(), ["M"], NARROW) == svg_snapshot
