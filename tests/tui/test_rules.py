import pytest

from tests.tui.driver import WIDE, make_app, parametrize_sizes, run_browser, take_screenshot
from tui_recommender import Recommender
from tui_recommender.tui.recommendation_controller import RECOMMENDATION_COUNT
from tui_recommender.tui.rules import format_filter, get_next_diversity
from tui_recommender.tui.session import IdListPaths, RuleOptions


def list_items(rows):
    return [row.item for row in rows]


@pytest.mark.parametrize(("diversity", "expected"), [(0, 0.3), (0.3, 0.5), (0.6, 0.8), (0.8, 0), (1, 0)])
def test_next_diversity(diversity, expected):
    assert get_next_diversity(diversity) == expected


def test_short_filter_keeps_every_operator_but_equality():
    rules = RuleOptions(("kind=a|b", "price<=3", "kind!=c", "note=x=y"), ("a=b=2",))
    assert format_filter(rules) == "a|b + price<=3 + kind!=c + x=y + 2 per a=b"


async def test_diversity_key_reranks_and_shows_the_moves(films):
    recommender = Recommender(films)
    baseline = list_items(recommender.recommend("0", n=RECOMMENDATION_COUNT))
    expected = list_items(recommender.recommend("0", n=RECOMMENDATION_COUNT, diversity=0.8))
    assert expected != baseline
    async with run_browser(films) as ui:
        await ui.press("r", "D", "D", "D")
        assert "[D Diversity 0.8]" in ui.text
        assert ui.get_column("recommendations", "item") == expected
        ranks = [baseline.index(item) + 1 if item in baseline else None for item in expected]
        assert ui.get_column("recommendations", "rank_without_diversity") == ranks
        assert f"{len(set(expected[:10]) - set(baseline[:10]))} new in top 10" in ui.text
        assert "▲" in ui.text
        await ui.press("D")
        assert ui.get_column("recommendations", "item") == baseline
        assert "Move" not in ui.text


async def test_rules_apply_to_what_if_and_similar_items(shop):
    recommender = Recommender(shop)
    rules = {"where": "colour=blue", "diversity": 0.3}
    async with run_browser(shop, WIDE, history=("g1",), rules=RuleOptions(where=("colour=blue",))) as ui:
        await ui.press("escape", "D")
        expected = recommender.recommend(history=["g1"], n=RECOMMENDATION_COUNT, **rules)
        assert ui.get_column("recommendations", "item") == list_items(expected)
        await ui.press("t")
        expected = recommender.similar(ui.session.selection.item.id, k=30, **rules)
        assert ui.get_column("similar", "item") == list_items(expected)
        assert "▲▼ by diversity" in ui.text


async def test_why_not_names_the_rule(shop, write_lines):
    second = Recommender(shop).recommend("c0", where="shelf=Toys")[1]
    pairs = write_lines("offered.csv", "customer,item", f"c0,{second.item}")
    cases = [
        ({"rules": RuleOptions(where=("shelf!=Toys", "shelf!=Tea"))}, "by the filter shelf!=Toys, which F"),
        ({"rules": RuleOptions(max_per=("shelf=1",))}, "by the limit of 1 per shelf, which F"),
        ({"id_lists": IdListPaths(exclude_pairs=str(pairs))}, "--exclude-pairs"),
    ]
    for options, expected in cases:
        async with run_browser(shop, **options) as ui:
            await ui.press("r", "/", f"'{second.title}'")
            assert expected in ui.get_pane("explanation").message


@parametrize_sizes
async def test_snapshot(svg_snapshot, shop, size):
    app = make_app(shop, rules=RuleOptions(where=("colour=blue",)))
    assert await take_screenshot(app, ["r", "D", "D"], size) == svg_snapshot
