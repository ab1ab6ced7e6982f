import pytest

from tests.tui.driver import run_browser


async def test_invalid_user_or_metric_is_reported_and_dataset_opens():
    async with run_browser(user="Haley", metric="nope") as ui:
        assert "Hailey" in ui.toasts
        assert "nope" in ui.toasts
        assert ui.session.get_display_name() == "Angelica"


@pytest.mark.parametrize(
    ("options", "method"),
    [({"k": 7}, "manhattan"), ({"classic": True}, "manhattan"), ({"metric": "pca"}, "pca"), ({}, "blend")],
)
async def test_neighbour_options_select_vote(options, method):
    async with run_browser(**options) as ui:
        assert ui.session.method == method
        await ui.press("m", "m", "r", "0")
        assert ui.session.is_vote == (method == "blend")
