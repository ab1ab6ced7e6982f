"""The latency from a key press to new content in each view of the browser, on a pseudo-terminal.

A key press is complete when the terminal has received the words that the API returns for the new cursor position.
"""

import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass

lazy from tui_recommender import Recommender

from .browser import PseudoTerminal
from .datasets import get_source_path
from .report import ResultRow
from .runner import PRODUCT_COMMAND, Measurement, run_in_subprocess

type WordGetter = Callable[[Recommender, int], list[str]]  # maps a step to the words expected on the screen

DOWN_KEY = b"\x1b[B"
RIGHT_KEY = b"\x1b[C"
HOME_KEY = b"\x1b[H"
ESCAPE_KEY = b"\x1b"
KEY_PRESS_COUNT = 40
MAX_LATENCY = 0.033  # seconds
MAX_RECOMMEND_LATENCY = 0.05
CHECKED_ROW_COUNT = 3  # leading rows of a result that must be on the screen
BROWSER_NEIGHBOUR_COUNT = 50


@dataclass(frozen=True)
class Scenario:
    """After `setup_keys`, the screen shows step 0. Each press of `step_key` advances by one step."""

    description: str
    setup_keys: list[bytes]
    get_expected_words: WordGetter
    teardown_keys: list[bytes]
    max_latency: float = MAX_LATENCY
    step_key: bytes = DOWN_KEY


def get_user_id(recommender: Recommender, step: int) -> str:
    return recommender.dataset.users.ids[step]


def get_item_id(recommender: Recommender, step: int) -> str:
    dataset = recommender.dataset
    return dataset.items.ids[(-dataset.popularity).argsort(kind="stable")[step]]


def list_neighbours(recommender: Recommender, step: int, metric: str | None = None) -> list[str]:
    return [row.user for row in recommender.neighbours(get_user_id(recommender, step), metric, CHECKED_ROW_COUNT)]


def list_neighbours_after_switch(recommender: Recommender, step: int) -> list[str]:
    return list_neighbours(recommender, 0, "pca" if step % 2 else "manhattan")


def list_history_words(recommender: Recommender, step: int) -> list[str]:
    user = get_user_id(recommender, step)
    return [f"of user {user}" if user.isdigit() else f"by {user}"]


def list_interval_count(recommender: Recommender, step: int) -> list[str]:
    timeline = recommender.get_timeline(interval="month")
    return [f"{timeline[step].count:,}"]


def list_likeness_words(recommender: Recommender, step: int) -> list[str]:
    user = get_user_id(recommender, 0)
    other = recommender.neighbours(user, k=BROWSER_NEIGHBOUR_COUNT)[step].user
    sections = recommender.likeness(user, other).sections
    return [f"beside {other}", *(row.title for row in sections["both"][:CHECKED_ROW_COUNT])]


def list_recommendations(recommender: Recommender, step: int) -> list[str]:
    user = get_user_id(recommender, step)
    return [row.title for row in recommender.recommend(user, n=CHECKED_ROW_COUNT, predict=False)]


def list_fans(recommender: Recommender, step: int) -> list[str]:
    return [row.user for row in recommender.fans(get_item_id(recommender, step), CHECKED_ROW_COUNT)]


def list_neighbours_and_shared_word(recommender: Recommender, step: int) -> list[str]:
    neighbours = list_neighbours(recommender, step)
    word = recommender.likeness(get_user_id(recommender, step), neighbours[0]).sections["both"][0].item
    return [*neighbours, f"“{word}”"]


def list_word_authors(recommender: Recommender, step: int) -> list[str]:
    posts = recommender.find_posts(search=get_item_id(recommender, step), inflect=False).posts
    return [post.user for post in posts[:CHECKED_ROW_COUNT]]


def list_post_author(recommender: Recommender, step: int) -> list[str]:
    return [recommender.find_posts().posts[step].user]


SCENARIOS = {
    "32m": [
        Scenario("neighbours", [], list_neighbours, [b"g"]),
        Scenario("another neighbour's likeness", [b"\r"], list_likeness_words, [b"\t"]),
        Scenario("recommendations", [b"r"], list_recommendations, [b"g"], MAX_RECOMMEND_LATENCY),
        Scenario("an item's fans", [b"t"], list_fans, []),
        Scenario("a profile", [b"h"], list_history_words, [b"g"]),
        Scenario("the timeline", [b"l", b"+", HOME_KEY], list_interval_count, [b"n"], step_key=RIGHT_KEY),
        Scenario("the other metric", [], list_neighbours_after_switch, [], step_key=b"m"),
        Scenario("compared neighbours", [], list_neighbours, [b"g", ESCAPE_KEY]),
        Scenario("the map", [b"p"], list_neighbours, []),
    ],
    "posts-1m": [
        Scenario("neighbours and their posts", [], list_neighbours_and_shared_word, [b"g"]),
        Scenario("a profile", [b"h"], list_history_words, [b"g"]),
        Scenario("a word's posts", [b"t"], list_word_authors, []),
        Scenario("the next post", [b"f", b"\r"], list_post_author, []),
        Scenario("the map", [b"p"], list_neighbours, []),
    ],
}


def benchmark_keys_on_ratings() -> Iterator[ResultRow]:
    return _benchmark_keys("32m", "32M ratings")


def benchmark_keys_on_posts() -> Iterator[ResultRow]:
    return _benchmark_keys("posts-1m", "1M users' posts")


def _benchmark_keys(size: str, dataset_label: str) -> Iterator[ResultRow]:
    path = get_source_path(size)
    scenarios = SCENARIOS[size]
    expected_words = run_in_subprocess(compute_expected_words, path, size)
    terminal = PseudoTerminal([*PRODUCT_COMMAND, path])
    terminal.wait_for_words(*expected_words[0][0])
    latencies = [_run_scenario(terminal, *pair) for pair in zip(scenarios, expected_words, strict=True)]
    peak_bytes = terminal.quit_app()
    for scenario, seconds in zip(scenarios, latencies, strict=True):
        task = f"a key to {scenario.description}, {dataset_label}"
        median = Measurement(statistics.median(seconds), peak_bytes)
        percentile_95 = Measurement(statistics.quantiles(seconds, n=20)[-1], peak_bytes)
        yield ResultRow(f"{task}, median", median, results_agree=True, max_seconds=scenario.max_latency)
        yield ResultRow(f"{task}, 95th percentile", percentile_95, results_agree=True)


def _run_scenario(terminal: PseudoTerminal, scenario: Scenario, words_by_step: list[list[str]]) -> list[float]:
    """Return the latency of each step, in seconds."""
    for key in scenario.setup_keys:
        terminal.press_key(key)
        terminal.wait_until_idle(0.5)
    terminal.wait_until_idle(2)  # the progress bar keeps the terminal busy while a model is being fitted
    latencies = []
    for words in words_by_step[1:]:
        terminal.press_key(scenario.step_key)
        latencies.append(terminal.wait_for_words(*words))
        terminal.wait_until_idle(0.1)
    for key in scenario.teardown_keys:
        terminal.press_key(key)
        terminal.wait_until_idle(0.5)
    return latencies


def compute_expected_words(path: str, size: str) -> list[list[list[str]]]:
    """Return the words by scenario and step. This also fills the cache, so the browser need not fit any model."""
    recommender = Recommender(path)
    steps = range(KEY_PRESS_COUNT + 1)
    return [[scenario.get_expected_words(recommender, step) for step in steps] for scenario in SCENARIOS[size]]
