from tests.tui.driver import make_app, parametrize_sizes, run_browser, take_screenshot


async def test_opens_samples_and_navigates_directories(write_lines, tmp_path):
    (tmp_path / "deep").mkdir()
    write_lines("deep/pair.csv", "user,item,rating", "Ada,a,1", "Bo,a,2")
    async with run_browser() as ui:
        await ui.press("o", "down", "enter")
        assert (ui.session.dataset.kind, len(ui.session.dataset.users)) == ("posts", 25_000)
        await ui.press("o", "'dee'", "enter", "'pair'", "enter")
        assert ui.get_column("users", "user") == ["Ada", "Bo"]


@parametrize_sizes
async def test_snapshot(svg_snapshot, size):
    assert await take_screenshot(make_app(), ["o"], size) == svg_snapshot
