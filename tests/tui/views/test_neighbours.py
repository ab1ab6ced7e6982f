import json
import re
from pathlib import Path

import pytest

from tests.tui.driver import make_app, parametrize_sizes, run_browser, take_screenshot
from tui_recommender import Recommender
from tui_recommender.core.similarity.registry import METRICS


async def test_displays_textbook_reference_result():
    async with run_browser() as ui:
        await ui.press("j", "down", "j", "j")
        assert ui.get_column("nearest", "user") == ["Chan", "Sam", "Veronica", "Dan", "Angelica", "Bill", "Jordyn"]
        assert ui.get_column("nearest", "value") == [4, 4, 4, 4.5, 5, 5.5, 7.5]
        assert "Hailey beside Chan" in ui.text
        assert "3 shared items add up to 4" in ui.text


async def test_every_metric_matches_api_for_same_user(films):
    recommender = Recommender(films)
    async with run_browser(films, user="17") as ui:
        for key, name in enumerate(recommender.metrics(), 1):
            await ui.press(str(key))
            expected = recommender.neighbours("17", name, k=50)
            await ui.press("escape")
            assert ui.get_column("nearest", "user") == [row.user for row in expected]
            assert ui.get_column("nearest", "value") == [row.value for row in expected]
            assert f"[{key} {METRICS[name].title}]" in ui.text


async def test_empty_neighbour_table_shows_reason(write_lines, chat):
    async with run_browser(write_lines("apart.csv", "user,item,rating", "Ada,a,1", "Bo,b,2"), size=(200, 24)) as ui:
        assert "no other user has any item in common" in ui.get_pane("nearest").message
    async with run_browser(chat, user="silent") as ui:
        assert "no words in the vocabulary" in ui.get_pane("nearest").message


async def test_classic_posts_show_components_under_any_metric(chat):
    async with run_browser(chat, user="u0", metric="manhattan", classic=True) as ui:
        assert ui.get_column("components", "item")[:2] == ["PC1", "PC2"]
        await ui.press("escape")  # the reader's notice covers the posts
        assert ui.get_pane("user-posts").content.posts[0].text in ui.text


async def test_classic_mode_lists_entire_vocabulary():
    async with run_browser("posts", classic=True) as ui:
        data = ui.session.dataset
        assert ui.get_column("values", "item") == [data.items.ids[word] for word in data.rank_items_by_total()]
        assert len(data.items) == 25
        assert 0 in ui.get_column("values", "a")


async def test_truncated_title_is_expanded_under_cursor():
    async with run_browser(user="Hailey", size=(66, 24)) as ui:
        assert "Slightly Stoopid" not in ui.text
        await ui.press("tab", "G")
        assert "Slightly Stoopid" in ui.text


async def test_labels_are_visible_at_80_columns(chat, write_lines):
    groups = write_lines("groups.csv", "user,group", *(f"u{n},{'ABC'[n % 3]}" for n in range(30)))
    async with run_browser(chat, user="u0", user_labels=groups) as ui:
        assert re.search(rf"▸{ui.get_column('nearest', 'user')[0]} +A ", ui.text)


async def test_post_drawer_follows_word_under_cursor(diary):
    async with run_browser(diary, user="Ada", size=(120, 38)) as ui:
        assert ui.get_column("nearest", "user")[0] == "Bo"
        await ui.press("b", "tab")
        assert ui.get_pane("values").cursor_entity.id == "quince"
        assert ui.get_post_texts("user-posts")[0] == "Entry 3 on quince jam"
        assert len(ui.get_post_texts("user-posts")) == 28
        assert all(text in ui.text for text in ("3 Jan 2024", "Tea & Quince: ↗example.org", "1 of 28 posts"))
        await ui.press("j")
        assert ui.get_post_texts("user-posts")[0] == "Entry 28 on tea"


async def test_post_drawer_pages_maximises_and_exports(diary):
    async with run_browser(diary, user="Ada") as ui:
        post_pane = ui.get_pane("user-posts")
        ui.browser.set_focus(post_pane)
        posts = ui.get_post_texts("user-posts")
        await ui.press("pagedown")
        assert post_pane.cursor > 1
        assert posts[0] not in ui.text
        for key, post in [("G", posts[-1]), ("g", posts[0]), ("end", posts[-1])]:
            await ui.press(key)
            assert post in ui.text
        await ui.press("z")
        assert post_pane.outer_size == ui.get_pane("neighbour-posts").outer_size == (40, 21)
        await ui.press("x", "'posts.json'", "enter")
        assert [row["text"] for row in json.loads(Path("posts.json").read_text())] == posts


async def test_post_taller_than_pane_scrolls_to_its_end(diary):
    async with run_browser(diary, user="Cy") as ui:
        ui.browser.set_focus(ui.get_pane("user-posts"))
        assert "finis" not in ui.get_pane("user-posts").render_line(5).text
        await ui.press(*["pagedown"] * 14)
        assert "finis" in ui.get_pane("user-posts").render_line(5).text


async def test_likeness_is_default_and_breakdown_toggles(films):
    recommender = Recommender(films)
    async with run_browser(films, size=(140, 38)) as ui:
        other = ui.get_column("nearest", "user")[0]
        likeness = recommender.likeness("0", other)
        assert ui.get_pane("values").content.intro == likeness.sentence
        assert ui.text.index("Both love ·") < ui.text.index(f"Only user {other} ·")
        assert ui.get_column("values", "item")[0] == likeness.sections["both"][0].item
        assert not ui.get_pane("components").display
        await ui.press("b")
        parts = [row.part for row in recommender.explain("0", other)]
        assert ui.get_column("values", "part")[: len(parts)] == parts
        await ui.press("j")
        assert "add up to" in ui.text
        await ui.press("b", "m")
        assert "Both love" in ui.text
        assert ui.get_pane("components").display


async def test_collapsed_section_expands_on_enter_and_exports_in_full(films):
    async with run_browser(films) as ui:
        sections = Recommender(films).likeness("0", ui.get_column("nearest", "user")[0]).sections
        expander_row = ui.get_column("values", "item").index(None)
        name = ui.get_column("values", "section")[expander_row]
        await ui.press("tab", "x", "'all.json'", "enter")
        exported = json.loads(Path("all.json").read_text())
        assert sorted(row["item"] for row in exported) == sorted(row.item for rows in sections.values() for row in rows)
        await ui.press(*["j"] * expander_row, "enter")
        assert ui.get_column("values", "section").count(name) == len(sections[name])
        assert ui.get_pane("values").cursor_entity is not None


@pytest.mark.parametrize("keys", [[], ["m"]], ids=["manhattan", "pca"])
async def test_textbook_breakdown_fits_without_scrolling(keys):
    async with run_browser(user="Hailey") as ui:
        await ui.press(*keys, "escape")
        assert ui.get_pane("values").content.row_count == 8
        assert ui.get_pane("values").max_scroll_y == ui.get_pane("components").max_scroll_y == 0
        assert "add up to" in ui.text


async def test_tie_for_nearest_is_reported():
    async with run_browser(user="Hailey", size=(160, 24)) as ui:
        assert "Chan, Sam and Veronica tie for nearest." in ui.text
        await ui.press("j")
        assert "tie" not in ui.text


async def test_components_show_both_poles_and_variance(films):
    async with run_browser(films, size=(200, 38), metric="pca") as ui:
        recommender = Recommender(films)
        components = recommender.compare_users("0", ui.get_column("nearest", "user")[0], "pca").components
        for y, component in enumerate(components[:5], 1):
            left, right = ui.get_pane("components").render_line(y).text.split("↔")
            assert component.negative in left
            assert component.positive in right
        assert f"20 components keep {sum(recommender.variance_shares()):.0%} of the variance" in ui.text


async def test_footer_follows_focused_pane(films):
    async with run_browser(films, size=(140, 38)) as ui:
        await ui.press("tab")
        assert "b Breakdown" in ui.text
        await ui.press(*["j"] * ui.get_column("values", "item").index(None))
        assert "⏎ Show all" in ui.text
        await ui.press("tab")
        assert "v Pin" in ui.text
        assert "b Breakdown" not in ui.text


async def test_titles_are_truncated_in_common_prefix(write_lines):
    titles = [f"ALARM CLOCK BAKELIKE {colour}" for colour in ("PINK", "GREEN", "IVORY")]
    rows = [f"{user},{title},2" for user in ("Ann", "Bo") for title in titles]
    others = [f"Cy,thing {number},1" for number in range(50)]
    async with run_browser(write_lines("orders.csv", "customer,item,quantity", *rows, *others)) as ui:
        assert all(f"…{colour} " in ui.text for colour in ("PINK", "GREEN", "IVORY"))


async def test_emoji_modifier_is_stripped_to_preserve_alignment(write_lines):
    rows = [f"{user},clap 👏🏼,{rating}" for user, rating in (("Ann", 4), ("Bo", 5))]
    async with run_browser(write_lines("emoji.csv", "user,item,rating", *rows)) as ui:
        assert "clap 👏 " in ui.text
        assert "🏼" not in ui.text


@parametrize_sizes
@pytest.mark.parametrize(
    ("options", "keys"),
    [
        pytest.param({"user": "Hailey"}, [], id="bands-manhattan"),
        pytest.param({"user": "Hailey"}, ["m", "escape"], id="bands-pca"),
        pytest.param({"user": "Hailey"}, ["b"], id="bands-likeness"),
        pytest.param({"source": "posts"}, [], id="posts-topical"),
        pytest.param({"source": "posts"}, ["2", "escape"], id="posts-pca"),
        pytest.param({"source": "posts"}, ["a", "g", "enter", "tab", "z"], id="posts-maximised"),
        pytest.param({"source": "posts", "classic": True}, [], id="posts-classic"),
        pytest.param({"ratings": {"Phoenix": "5", "Deadmau5": "1"}}, ["escape", "n"], id="ad-hoc-user"),
    ],
)
async def test_snapshot(svg_snapshot, options, keys, size):
    assert await take_screenshot(make_app(**options), keys, size) == svg_snapshot


@parametrize_sizes
async def test_generated_ratings_snapshot(svg_snapshot, films, size):
    assert await take_screenshot(make_app(films), [], size) == svg_snapshot
