from tests.output.report.html_page import HtmlPage
from tests.planted_groups import generate_planted_groups
from tui_recommender import Recommender


def test_user_text_is_escaped_and_no_resource_is_fetched(tmp_path):
    markup = '"><script src=//example.org/x></script>{{7*7}}山田さくら'
    values = {
        markup + user: {markup + item: count for item, count in counts.items()}
        for user, counts in generate_planted_groups().items()
    }
    labels = {user: markup + user[-1] for user in values}
    Recommender(values, kind="counts", user_labels=labels).report(tmp_path / "out.html", markup + "tea1")
    page = HtmlPage(tmp_path / "out.html")
    assert markup + "tea1" in page.text and "<script" not in page.source
    assert not page.tags & {"script", "img", "link", "iframe"}
    assert all(value.startswith("#") for name, value in page.attributes if name in ("href", "src"))
