from tests.tui.driver import run_browser


async def test_transposed_users_are_displayed_by_title(films):
    async with run_browser(films, transpose=True) as ui:
        assert ui.get_pane("nearest").title_text == "Nearest to Star Story 0"
        assert "transposed" in ui.text
