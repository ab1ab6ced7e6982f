from tests.tui.driver import run_browser
from tui_recommender.tui.keymap import KEYMAP, VIEW_GROUP
from tui_recommender.tui.views import import_view_class


def test_every_view_action_has_class_with_its_name():
    names = [action.id for action in KEYMAP[VIEW_GROUP]]
    assert [import_view_class(name, None).NAME for name in names] == names


async def test_view_classes_follow_dataset_type(chat):
    async def list_view_classes():
        class_names = []
        for key in "rtew":
            await ui.press(key)
            class_names.append(type(ui.browser.view).__name__)
        await ui.press("escape")
        return class_names

    rating_classes = ["RecommendView", "ItemsView", "LeaderboardView", "RatingWhatIfView"]
    async with run_browser() as ui:
        assert await list_view_classes() == rating_classes
        await ui.press("o", "'chat'", "enter")
        assert await list_view_classes() == ["PostRecommendView", "WordsView", "PostLeaderboardView", "PostWhatIfView"]
        await ui.press("o", "'bands'", "enter")
        assert await list_view_classes() == rating_classes
