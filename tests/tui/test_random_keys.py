"""Fuzz test: random keys and resizes, even during a load, never crash the app or leave a stale result."""

import os
import random
from dataclasses import replace
from pathlib import Path

import pytest
from textual import events

from tests.tui.driver import BrowserDriver, make_app, run_browser, wait_until_idle
from tui_recommender.output.text import sanitize_text
from tui_recommender.tui.keymap import ACTIONS
from tui_recommender.tui.screens import file_picker

ROUND_COUNT = int(os.environ.get("RANDOM_KEY_ROUNDS", "1"))
KEYS = [key for action in ACTIONS.values() if action.id != "quit" for key in action.keys.split(",")]
KEYS += ["j", "j", "enter", "escape", "tab", "y", "space"] * 4


def post_key(app, key):
    """Post a key event without waiting for its effects, as a terminal does."""
    character = key if len(key) == 1 else " " if key == "space" else None
    name = key if len(key) > 1 or key.isalnum() else app._normalize_keymap({"": key})[""]
    app.post_message(events.Key(name, character))


def check_panes(ui):
    session, view = ui.session, ui.browser.view
    if session is None or not view.SHOWS_USER_LIST:
        return
    selection = session.selection
    assert selection.user == ui.get_pane("users").cursor_entity or ui.browser.user_list.is_searching

    def check_neighbours(pane, metric):
        expected = session.recommender.neighbours(**session.get_user_arguments(), metric=metric, k=session.k)
        unsorted_content = replace(ui.get_pane(pane).content)  # a copy has the order of the ranking under any sort
        records = [row for row in unsorted_content.iter_records() if (row.get("rank", 1) or session.k + 1) <= session.k]
        listed = [(row["user"], row["value"]) for row in records]
        assert listed == [(row.user, row.value) for row in expected]
        assert session.get_display_name() in ui.get_pane(pane).title_text

    if view.NAME == "neighbours":
        check_neighbours("nearest", session.metric)
        other = ui.get_pane("nearest").cursor_entity if selection.pinned in (None, selection.user) else selection.pinned
        suffix = "" if other is None else f" beside {session.get_display_name(other)}"
        assert ui.get_pane("values").title_text.removesuffix(" ◆ pinned") == session.get_qualified_name() + suffix
        assert view.strip.display == view.is_comparing
        if view.is_comparing and (cursor_user := ui.get_pane("nearest").cursor_entity):
            assert view.strip.text.lower().startswith(sanitize_text(session.get_qualified_name(cursor_user)).lower())
    else:
        assert any(session.get_display_name() in pane.title_text for pane in view.panes)


@pytest.mark.usefixtures("encoder")
@pytest.mark.parametrize("seed", range(ROUND_COUNT))
@pytest.mark.parametrize("source", ["films", "hostile", "chat"])
async def test_random_keys_and_resizes(source, seed, request, monkeypatch):
    rng = random.Random(f"{source} {seed}")
    find_entries = file_picker._find_entries  # confined to the temporary directory
    monkeypatch.setattr(file_picker, "_find_entries", lambda _, *arguments: find_entries("", *arguments))
    async with make_app(request.getfixturevalue(source)).run_test(notifications=True) as pilot:
        ui = BrowserDriver(pilot)
        monkeypatch.setattr(ui.app, "exit", lambda: None)  # the palette can quit
        for _ in range(25):
            for _ in range(rng.randrange(1, 9)):
                post_key(ui.app, rng.choice(KEYS))
                if rng.random() < 0.06:
                    await pilot.resize_terminal(rng.choice([1, 5, 30, 80, 160]), rng.choice([1, 4, 10, 24, 50]))
                elif rng.random() < 0.3:
                    await pilot.pause(0)
            await wait_until_idle(pilot)
            check_panes(ui)
            if rng.random() < 0.7 and len(ui.app.screen_stack) > 1:
                post_key(ui.app, "escape")
        assert ui.app.is_running
        monkeypatch.undo()


async def test_sorted_neighbours_pass_the_pane_checks(films):
    async with run_browser(films) as ui:
        ranked_users = ui.get_column("nearest", "user")
        ui.get_pane("nearest").focus()
        await ui.press("a")
        sorted_users = ui.get_column("nearest", "user")
        assert sorted_users != ranked_users
        assert sorted(sorted_users) == sorted(ranked_users)
        check_panes(ui)


async def test_key_burst_is_handled_in_order():
    async with run_browser() as ui:
        for key in ["/", *"haix", "backspace", "enter", "m", "M", "7", "x", *"a.json", "enter", "r"]:
            post_key(ui.app, key)
        await wait_until_idle(ui.pilot)
        assert ui.session.get_display_name() == "Hailey"
        assert ui.session.metric == "jaccard"
        assert ui.browser.view.NAME == "recommend"
        assert [path.name for path in Path().iterdir()] == ["a.json"]


@pytest.mark.parametrize("size", [(1, 1), (12, 5), (40, 8), (300, 90)])
async def test_every_view_and_dialog_at_any_size(size, chat):
    async with make_app(chat).run_test(size=size) as pilot:
        ui = BrowserDriver(pilot)
        await wait_until_idle(pilot)
        for key in "rpucew?iMsox":
            await ui.press(key, "escape", "escape")
        check_panes(ui)


async def test_cursor_moves_in_zero_size_table(films):
    async with run_browser(films) as ui:
        assert ui.get_pane("users")._has_caption
        await ui.pilot.resize_terminal(1, 1)
        await ui.press("j")
        assert ui.session.get_display_name() == "1"
