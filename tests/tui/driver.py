"""Run the browser headless, send it keys, and wait for its workers instead of sleeping."""

import asyncio
import re
import threading
from contextlib import asynccontextmanager

import pytest

from tui_recommender.core.settings import Settings
from tui_recommender.sources.options import ReadOptions
from tui_recommender.tui.app import RecommenderApp
from tui_recommender.tui.open_request import OpenRequest
from tui_recommender.tui.worker import LatestWorker

NARROW = (80, 24)
WIDE = (140, 38)
TIMEOUT = 60  # seconds

parametrize_sizes = pytest.mark.parametrize("size", [NARROW, WIDE], ids=["narrow", "wide"])


def make_app(source="bands", **options):
    """Return the app for `source`. `options` are read options, settings, or fields of `OpenRequest`."""
    read_options, settings = (
        group(**{name: options.pop(name) for name in group.get_declarations() if name in options})
        for group in (ReadOptions, Settings)
    )
    return RecommenderApp(OpenRequest([str(source)], read_options, settings, **options))


def is_busy(app):
    nodes = [app, *(node for screen in app.screen_stack for node in screen.walk_children(with_self=True))]
    workers = [value for node in nodes for value in vars(node).values() if isinstance(value, LatestWorker)]
    is_exporting = any(thread.name == "LatestWorker" and not thread.daemon for thread in threading.enumerate())
    is_starting = isinstance(app, RecommenderApp) and app.browser.is_loading  # before any job has been submitted
    return app.is_running and (is_starting or is_exporting or any(worker.is_busy for worker in workers))


async def wait_until_idle(pilot):
    """Return once no worker has had a job for three consecutive passes over the message queues."""
    inactive_count = 0
    async with asyncio.timeout(TIMEOUT):
        while inactive_count < 3:
            await pilot.pause(0.005)
            inactive_count = 0 if is_busy(pilot.app) else inactive_count + 1


async def press_keys(pilot, *keys):
    """Press each key and wait until idle. A key in single quotes, such as "'Han'", is text to type."""
    for key in keys:
        await pilot.press(*(key[1:-1] if len(key) > 2 and key[0] == "'" else [key]))
        await wait_until_idle(pilot)


async def take_screenshot(app, keys, size, theme=None):
    """Return the screen after `keys` as SVG, without the run-specific number in Rich's class names."""
    async with app.run_test(size=size, notifications=True) as pilot:
        app.theme = theme or app.theme
        await wait_until_idle(pilot)
        await press_keys(pilot, *keys)
        await pilot.wait_for_scheduled_animations()
        return re.sub(r"\bterminal-\d+-", "terminal-", app.export_screenshot(simplify=True))


class BrowserDriver:
    def __init__(self, pilot):
        self.pilot = pilot
        self.app = pilot.app
        self.browser = pilot.app.browser

    @property
    def session(self):
        return self.browser.session

    @property
    def text(self):
        """The rendered screen, as plain text."""
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    @property
    def toasts(self):
        return "\n".join(notification.message for notification in self.app._notifications)

    async def press(self, *keys):
        await press_keys(self.pilot, *keys)

    async def wait_for_text(self, text):
        """Return once `text` is on the screen, even if workers are still busy."""
        async with asyncio.timeout(TIMEOUT):
            while text not in self.text:
                await self.pilot.pause(0.01)

    def get_pane(self, pane_id):
        """Return the widget `pane_id`, preferably of the active view."""
        selector = f"#{pane_id}"
        return (self.browser.view.query(selector) or self.browser.query(selector)).first()

    def get_records(self, pane_id):
        return list(self.get_pane(pane_id).content.iter_records())

    def get_column(self, pane_id, field):
        return [record[field] for record in self.get_records(pane_id)]

    def get_post_texts(self, pane_id):
        return [post.text for post in self.get_pane(pane_id).content.posts]

    def get_profile(self):
        """Return the ad hoc user's values by item title, as the What if view displays them."""
        return {record["title"]: record["value"] for record in self.get_records("profile")}

    async def rate_item(self, title, value):
        await self.press(f"'{title}'", "enter", f"'{value}'", "enter")


@asynccontextmanager
async def run_browser(source="bands", size=NARROW, **options):
    async with make_app(source, **options).run_test(size=size, notifications=True) as pilot:
        await wait_until_idle(pilot)
        yield BrowserDriver(pilot)
