import csv

import pytest

from tests.tui.driver import WIDE, make_app, parametrize_sizes, run_browser, take_screenshot
from tui_recommender import Recommender
from tui_recommender.tui.selection import ItemRef, UserRef
from tui_recommender.tui.session import HoldoutOptions


@pytest.fixture
def options(shop, write_lines):
    """The `run_browser` arguments for a test source in which c0 takes two new items, and c1 takes one."""
    recommender = Recommender(shop)
    first, second, third = (row.item for row in recommender.recommend("c0", n=3))
    owned = recommender.show("c0")[0].item
    test_rows = [f"c0,{first}", f"c0,{second}", f"c1,{recommender.recommend('c1')[0].item}"]
    test = write_lines("held.csv", "customer,item", *test_rows)
    als = write_lines("als.csv", "user,item", f"c0,{third}", f"c0,{second}", f"c0,{owned}", "c0,[/gone]")
    knn = write_lines("[b]knn.csv", "user,item", *test_rows)
    return {"source": shop, "holdout": HoldoutOptions(test=str(test)), "list_paths": (str(als), str(knn))}


def list_items(ui, name):
    return [row.item for row in ui.get_pane("lists").content.lists[name].items]


async def test_opens_on_the_lists_with_hits_marked_and_counted(options):
    async with run_browser(**options, size=WIDE) as ui:
        first, second, third = Recommender(options["source"]).recommend("c0", n=3)
        assert list_items(ui, "blend")[:3] == [first.item, second.item, third.item]
        assert all(text in ui.text for text in ("Blend 2 hits", "als 1 hit", "[b]knn 2 hits", "?[/gone]"))
        assert ui.text.count(f"✓{second.title}") == 3
        assert f"✓{third.title}" not in ui.text
        assert "= already had" in ui.text
        assert ui.get_column("held-out", "listed_by") == ["Blend #2, als #2, [b]knn #2", "Blend #1, [b]knn #1"]


async def test_users_without_a_list_or_test_rows(options):
    async with run_browser(**options, user="c1") as ui:
        assert ui.text.count("no list") == 1
        await ui.press("j")
        assert ui.text.splitlines()[4].count("no list") == 2
        assert "no list can hit" in ui.get_pane("held-out").message
        assert list_items(ui, "blend")


async def test_history_excludes_the_held_out_items_of_the_shared_split(shop):
    async with run_browser(shop) as ui:
        await ui.press("B", "H", "'2'", ">")
        split = ui.session.holdout.split
        user = ui.session.selection.user.id
        expected = Recommender(shop).compare_lists(None, split=split).get_user_lists(user)
        held_out = set(ui.get_column("held-out", "item"))
        assert held_out == {row.item for row in expected.relevant} != set()
        assert held_out.isdisjoint(ui.get_column("training-history", "item"))
        assert list_items(ui, "blend") == [row.item for row in expected.lists["blend"].items]
        await ui.press("e")
        assert f"Hold out: {split}" in ui.text


async def test_difference_keys_step_through_the_tested_users(options):
    async with run_browser(**options, user="c7") as ui:
        await ui.press(">")
        assert "no. 1 of 2" in ui.text
        first_user = ui.session.selection.user
        await ui.press(">", ">")
        assert {first_user, ui.session.selection.user} == {UserRef("c0"), UserRef("c1")}
        await ui.press("<")
        assert ui.get_pane("users").cursor_entity == first_user


async def test_cursor_spells_out_an_item_and_opens_it(options):
    async with run_browser(**options) as ui:
        item = list_items(ui, "als")[1]
        await ui.press("enter", "right", "down")
        assert "Blend #2, als #2, [b]knn #2" in ui.text
        await ui.press("down", "down", "enter")  # an unknown item
        assert ui.browser.view.NAME == "lists"
        await ui.press("up", "up", "enter")
        assert (ui.browser.view.NAME, ui.session.selection.item) == ("swap", ItemRef(item))
        await ui.press("backspace")
        assert ui.get_pane("lists").cursor_item.item == item


async def test_lists_that_do_not_fit_scroll_sideways(options, write_lines):
    paths = tuple(str(write_lines(f"model{index}.csv", "user,item", "c0,g1")) for index in range(6))
    async with run_browser(**options | {"list_paths": paths}) as ui:
        assert "3 more" in ui.text
        assert "model5" not in ui.text
        await ui.press(*["right"] * 7)
        assert "model5 ✓" in ui.text


async def test_attach_and_detach_a_file(options, write_lines):
    write_lines("broken.csv", "only", "word")
    async with run_browser(**options | {"list_paths": ()}) as ui:
        await ui.press("I", "'broken.csv'", "enter")
        assert "broken.csv" in ui.toasts
        assert ui.session.list_paths == ()
        await ui.press("I", "'als.csv'", "enter")
        assert list(ui.get_pane("lists").content.lists) == ["blend", "als"]
        await ui.press("I", "enter")
        assert list(ui.get_pane("lists").content.lists) == ["blend"]


async def test_export_has_every_list_and_protects_the_files(options, tmp_path):
    async with run_browser(**options) as ui:
        await ui.press("x", "enter")
        rows = list(csv.DictReader((tmp_path / "lists-for-c0.csv").read_text().splitlines()))
        assert [row["item"] for row in rows if row["list"] == "als"] == list_items(ui, "als")
        assert [row["list"] for row in rows if row["hit"].lower() == "true"] == [*["blend"] * 2, "als", *["[b]knn"] * 2]
        assert {*options["list_paths"], options["holdout"].test} <= set(ui.session.protected_paths)


async def test_report_includes_the_files(options, tmp_path):
    async with run_browser(**options | {"holdout": HoldoutOptions(split="last")}) as ui:
        await ui.press("x", "'r.html'", "enter", "enter")
        assert "[b]knn" in (tmp_path / "r.html").read_text()


async def test_rules_apply_to_the_blend(options):
    async with run_browser(**options) as ui:
        await ui.press("F", "'shelf=Toys'", "enter")
        expected = Recommender(options["source"]).recommend("c0", where="shelf=Toys")
        assert list_items(ui, "blend") == [row.item for row in expected]


async def test_posts_have_no_lists(chat):
    async with run_browser(chat) as ui:
        await ui.press("r", "B", "I")
        assert ui.toasts.count("This dataset has posts") == 2
        assert "B Lists" not in ui.text


@parametrize_sizes
async def test_snapshot(svg_snapshot, options, size):
    assert await take_screenshot(make_app(**options), ["r", "B", "enter", "down"], size) == svg_snapshot


async def test_shows_a_suspected_leak_first(shop, write_lines):
    test = write_lines("held.csv", "customer,item", "c0,unseen")
    leaky = write_lines("leaky.csv", "user,item", "c0,unseen")
    async with run_browser(shop, holdout=HoldoutOptions(test=str(test)), list_paths=(str(leaky),)) as ui:
        ui.app.clear_notifications()  # the load notice covers the pane
        await ui.press("j", "k")
        assert "leaky lists 1 item" in ui.text
        assert ui.get_pane("training-history").content.notes[0].code == "lists_leak"
