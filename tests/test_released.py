"""What version 0.1.0 documented still works, and what it stored still opens.

`released/` holds that version's examples, a config file and saved ratings in its formats, and exports that it wrote.
"""

import csv
import io
import json
import re
import shlex
import shutil
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import pytest

from tests.test_docs import BLOCK, run_python
from tests.tui.driver import run_browser
from tui_recommender import Recommender
from tui_recommender.cli.main import main
from tui_recommender.tui.config import get_config_path
from tui_recommender.tui.keymap import ACTIONS

RELEASED = Path(__file__).parent / "released"
# The source of the exported files.
SPECIAL_IDS = {
    "=1+1": {"Fern, the": 4, "-Moss": 2.5},
    "007": {"Fern, the": 3, "-Moss": 5, '山田 "さくら"': 4},
    "7": {"Fern, the": 1, "@Reed": 2},
}
ACTION_NAMES = """up down page_up page_down top bottom choose next_pane find back pin unpin sort neighbours recommend
what_if map compare leaderboard flip metrics manhattan pca euclidean pearson residual cosine jaccard regression settings
swap open export info help palette close quit zoom_in zoom_out across upward rate_higher rate_lower unrate save_ratings
load_ratings"""
# Commands that the manual gave without their output.
COMMANDS = [
    "evaluate train.csv",
    "evaluate train.csv --test test.csv --liked 4 --metric cosine --metric residual -k 50",
    "evaluate train.csv --seed 3 --format json",
    "neighbors train.csv --user 1 --classic --format csv",
    "neighbours train.csv --user 1 --components 3 --min-overlap 2 --weighting raw --vocabulary 9 --no-cache",
    "info train.csv --user-column user --item-column 2 --value-column none --separator , --encoding utf-8",
    "info train.csv --kind counts --decimal point --missing none --transpose --output info.json --force",
    "download",
    "cache --clear",
]


@pytest.fixture(autouse=True)
def empty_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run_command(line):
    with redirect_stdout(io.StringIO()) as stream, redirect_stderr(stream):
        status = main(shlex.split(line, comments=True))
    return status, stream.getvalue()


def check_console(block):
    """Assert that each documented line is still printed, in order. New lines may be interleaved."""
    for command in re.split(r"^\$ tui-recommender ", block, flags=re.MULTILINE)[1:]:
        line, *documented = command.splitlines()
        status, output = run_command(line)
        assert status == (2 if "tui-recommender: " in command else 0), output
        remaining = iter(output.splitlines())
        assert all(expected in remaining for expected in documented if expected != "..."), f"{command}\n{output}"


@pytest.mark.parametrize("page", sorted(RELEASED.glob("*.md")), ids=lambda page: page.name)
def test_released_examples_give_the_documented_output(page):
    names = {"__name__": "__main__"}
    for _, language, block in BLOCK.findall(page.read_text("utf-8")):
        if language == "console":
            check_console(block)
        else:
            run_python(block, names, page.name)


@pytest.mark.parametrize("line", COMMANDS)
def test_released_commands_succeed(line):
    rows = [f"{user},{item},{1 + user * item % 5}\n" for user in range(12) for item in range(12) if (user + item) % 3]
    Path("train.csv").write_text("user,item,rating\n" + "".join(rows))
    Path("test.csv").write_text("user,item,rating\n1,2,5\n2,1,4\n")
    status, output = run_command(line)
    assert status == 0, output


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_an_exported_graph_loads_completely(suffix):
    links = Recommender(RELEASED / f"graph.{suffix}", item_column="neighbour", value_column="value", kind="ratings")
    stored = {(user, row.item): row.value for user in SPECIAL_IDS for row in links.show(user)}
    assert stored == {(link.user, link.neighbour): link.value for link in Recommender(SPECIAL_IDS).graph()}


@pytest.mark.parametrize("suffix", ["csv", "json", "parquet"])
def test_exported_items_work_as_an_include_list(suffix):
    model = Recommender(SPECIAL_IDS)
    for export, items in [("show", set(SPECIAL_IDS["007"])), ("recommend", {"-Moss", '山田 "さくら"'})]:
        rows = model.recommend(metric="popular", include=RELEASED / f"{export}.{suffix}")
        assert ({row.item for row in rows}, rows.notices) == (items, [])


def test_exports_keep_their_columns_and_values():
    Path("odd.json").write_text(json.dumps(SPECIAL_IDS), "utf-8")
    for name, line in [("show", "--user 007"), ("graph", ""), ("recommend", "--user 7 --metric manhattan")]:
        assert run_command(f"{name} odd.json {line} --output {name}.csv")[0] == 0
        old, new = (list(csv.reader(io.StringIO((at / f"{name}.csv").read_text("utf-8")))) for at in (RELEASED, Path()))
        unchanged = min(len(old[0]), 4)  # a voter has gained a weight
        assert new[0][: len(old[0])] == old[0]
        assert [row[:unchanged] for row in new] == [row[:unchanged] for row in old]


async def test_a_released_config_file_is_applied():
    assert set(ACTION_NAMES.split()) <= set(ACTIONS)
    get_config_path().parent.mkdir(parents=True)
    shutil.copy(RELEASED / "config.toml", get_config_path())
    async with run_browser() as ui:
        assert (ui.app.theme, ui.toasts) == ("textual-light", "")
        await ui.press("R")
        assert "[R Recommend]" in ui.text and "Phoenix" in ui.text
        await ui.press("u")
        assert "nDCG" in ui.text


async def test_released_saved_ratings_survive_a_round_trip():
    saved = Path(shutil.copy(RELEASED / "my-ratings.csv", "."))
    async with run_browser() as ui:
        await ui.press("w", "ctrl+l", "enter")
        saved.unlink()
        await ui.press("ctrl+s", "enter")
    assert sorted(saved.read_text().splitlines()) == sorted((RELEASED / saved.name).read_text().splitlines())
    assert Recommender(["bands", saved]).info().values == 53
