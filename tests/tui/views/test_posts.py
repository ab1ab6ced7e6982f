from tests.tui.driver import make_app, parametrize_sizes, run_browser, take_screenshot


async def test_long_post_opens_at_first_match(diary):
    async with run_browser(diary) as ui:
        await ui.press("f", "'finis'")
        assert "goals finis" in ui.text
        assert "Cy  2 Feb 2024, 09:00 …" in ui.text


async def test_search_lists_authors_and_back_restores_it(diary):
    async with run_browser(diary) as ui:
        await ui.press("f", "'quin'")
        assert ui.get_column("authors", "user") == ["Ada", "Bo"]
        assert "2 posts by 2 users" in ui.text
        await ui.press("enter", "enter")
        assert "Nearest to Bo" in ui.text
        await ui.press("backspace")
        assert "Posts with “quin”" in ui.text
        await ui.press("/", "'zebra'")
        assert "No post has “zebra”" in ui.text


async def test_view_is_unavailable_without_posts():
    async with run_browser() as ui:
        await ui.press("f")
        assert "no posts" in ui.toasts


@parametrize_sizes
async def test_snapshot(svg_snapshot, size):
    assert await take_screenshot(make_app(source="posts"), ["f", "'lisbon ferr'"], size) == svg_snapshot
