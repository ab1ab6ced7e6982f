import pytest

from tests.tui.driver import make_app, parametrize_sizes, run_browser, take_screenshot
from tests.tui.recommendations import get_expected_records
from tui_recommender.tui.session import RuleOptions


@pytest.fixture
def store(shop, write_lines):
    """`shop`, in which item n costs n + 0.5."""
    shelves = ("Tea", "Toys", "Tools")
    rows = [f"g{n},{shelves[n % 3]} no {n},{shelves[n % 3]},{n}.5" for n in range(30)]
    write_lines("items.csv", "item,title,shelf,price", *rows)
    return shop


def find_line(ui, text):
    return next(line for line in ui.text.splitlines() if text in line)


@pytest.mark.parametrize(
    ("text", "condition", "item_count"),
    [
        ("price<7", "price<7", 7),
        ("ric<7", "price<7", 7),
        ("price>=12.5", "price>=12.5", 18),
        ("shelf!=Tools", "shelf!=Tools", 20),
        ("shelf!=too", "shelf!=Tools", 20),
        ("shelf=Tea|Toys", "shelf=Tea|Toys", 20),
        ("Tea|toy", "shelf=Tea|Toys", 20),
    ],
)
async def test_typed_condition_is_counted_and_applied(store, text, condition, item_count):
    async with run_browser(store) as ui:
        await ui.press("r", "F", f"'{text}'")
        assert f" {item_count} " in find_line(ui, f"[ ] {condition}")
        await ui.press("enter")
        assert ui.get_records("recommendations") == get_expected_records(store, "c0", where=condition)


async def test_count_includes_the_conditions_in_use(store):
    async with run_browser(store, rules=RuleOptions(where=("shelf=Tea",))) as ui:
        await ui.press("r", "F", "'price<10'")
        assert " 4 " in find_line(ui, "[ ] price<10")
        await ui.press("enter")
        assert "[F Tea + price<10]" in ui.text


@pytest.mark.parametrize(
    ("text", "expected"), [("price<cheap", "cheap"), ("[/b]<3", "shelf"), ("0 per shelf", "at least 1")]
)
async def test_invalid_rule_shows_its_error_and_is_not_applied(store, text, expected):
    async with run_browser(store) as ui:
        await ui.press("r", "F", f"'{text}'", "enter")
        assert expected in ui.app.screen.query_one("TablePane").message
        assert ui.session.rules == RuleOptions()


async def test_number_is_listed_with_its_range_and_starts_a_condition(store):
    async with run_browser(store) as ui:
        await ui.press("r", "F")
        assert "0.5 to 29.5" in find_line(ui, "<=> price")
        assert ("1 per shelf" in ui.text, "1 per price" in ui.text) == (True, False)
        await ui.press("enter")
        assert "Type the value to compare with" in ui.text
        await ui.press("'10'", "enter")
        assert ui.session.rules.where == ("price<10",)


async def test_limit_is_added_replaced_and_removed(store):
    async with run_browser(store) as ui:
        await ui.press("r", "F", "'2 per sh'", "enter")
        assert ui.get_records("recommendations") == get_expected_records(store, "c0", max_per="shelf=2")
        assert "[F 2 per shelf]" in ui.text
        await ui.press("F", "'at most 1 per shelf'", "enter")
        assert ui.session.rules.max_per == ("shelf=1",)
        await ui.press("F", "enter")
        assert ui.session.rules == RuleOptions()


async def test_invalid_condition_from_the_command_line_can_be_removed(store):
    async with run_browser(store, rules=RuleOptions(where=("weight<3",))) as ui:
        await ui.press("r")
        assert "weight" in ui.get_pane("recommendations").message
        await ui.press("F", "enter")
        assert ui.get_records("recommendations") == get_expected_records(store, "c0")


async def test_enter_waits_for_the_count(store):
    async with run_browser(store) as ui:
        await ui.press("r", "F")
        dialog = ui.app.screen
        dialog.query_one("Input").value = "price<7"
        await dialog.query_one("Input").action_submit()
        await ui.press("shift+f12")  # an unbound key, to wait until idle
        assert ui.session.rules.where == ("price<7",)


@parametrize_sizes
async def test_snapshot(svg_snapshot, store, size):
    app = make_app(store, rules=RuleOptions(where=("price<20",)))
    assert await take_screenshot(app, ["r", "F"], size) == svg_snapshot
