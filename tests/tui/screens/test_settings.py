from tests.tui.driver import make_app, parametrize_sizes, run_browser, take_screenshot
from tui_recommender import Recommender


async def test_settings_apply_immediately_and_appear_in_header(films):
    async with run_browser(films, metric="pca", size=(100, 30)) as ui:
        await ui.press("s", "'7'", "down", "'3'")
        expected = Recommender(films, components=3).neighbours("0", "pca", k=7)
        assert ui.get_column("nearest", "value") == [row.value for row in expected]
        assert (
            f"keep {ui.session.recommender.fit_context.components.variance_ratios.sum():.0%} of the variance" in ui.text
        )
        await ui.press("down", "down", "space", "escape")
        assert "k 7 · components 3 · weighting raw" in ui.text


async def test_invalid_setting_is_reported_and_ignored():
    async with run_browser() as ui:
        await ui.press("s", "down", "'x'")
        assert "components must be a whole number" in ui.text
        assert ui.session.settings.get_explicit_values() == {}


async def test_classic_checkbox_enables_classic_mode(films):
    async with run_browser(films) as ui:
        await ui.press("s")
        assert "Vocabulary" not in ui.text
        await ui.press("up", "space", "escape")
        assert ui.session.settings.classic
        assert "classic" in ui.text


@parametrize_sizes
async def test_snapshot(svg_snapshot, size):
    assert await take_screenshot(make_app(user="Hailey"), ["s", "'3'"], size) == svg_snapshot


async def test_text_model_applies_on_enter_only():
    async with run_browser("posts") as ui:
        await ui.press("s", "up", "up", "up", "'a/b'")
        assert ui.session.settings.text_model is None
        await ui.press("enter")
        assert ui.session.settings.text_model == "a/b"
