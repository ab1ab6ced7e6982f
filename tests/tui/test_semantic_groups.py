from tests.semantic_posts import TopicEncoder, inject_encoder, write_posts
from tests.tui.driver import WIDE, run_browser


async def test_groups_map_and_leaderboard_follow_the_metric(monkeypatch, tmp_path):
    inject_encoder(monkeypatch, TopicEncoder())
    async with run_browser(str(write_posts(tmp_path / "posts.csv")), WIDE, metric="semantic") as ui:
        names = [group.name for group in ui.session.recommender.groups(metric="semantic")]
        await ui.press("u")
        assert len(names) == 2
        assert all(name.partition(",")[0] in ui.text for name in names)
        await ui.press("p")
        assert ui.get_pane("plot").content.layout.partition.names == names
        await ui.press("e")
        assert "Semantic" in ui.text and "Cosine" in ui.text
