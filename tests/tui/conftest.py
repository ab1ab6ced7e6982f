from pathlib import Path

import numpy as np
import pytest
from syrupy.extensions.image import SVGImageSnapshotExtension

from tests.planted_groups import write_club_files
from tests.tui.topic_encoder import TopicEncoder


@pytest.fixture(autouse=True)
def change_to_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def svg_snapshot(snapshot):
    return snapshot.use_extension(SVGImageSnapshotExtension)


@pytest.fixture
def films(write_lines):
    """Generated ratings: 120 users in three preference clusters, and 60 films with titles."""
    rng = np.random.default_rng(0)
    rows = [
        f"{user},{film},{np.clip(round(2 + 2 * (film % 3 == user % 3) + rng.normal(0, 0.8)), 1, 5)}"
        for user in range(120)
        for film in range(60)
        if rng.random() < (0.6 if film % 3 == user % 3 else 0.12)
    ]
    write_lines(
        "movies.csv", "movieId,title", *(f"{n},{('Star', 'Love', 'Crime')[n % 3]} Story {n}" for n in range(60))
    )
    return write_lines("ratings.csv", "userId,movieId,rating", *rows)


@pytest.fixture
def shop(write_lines):
    """Generated orders with dates and repeats: 60 customers in three clusters, and 30 items with attributes."""
    rng = np.random.default_rng(0)
    shelves = ("Tea", "Toys", "Tools")
    rows = []
    for _ in range(1200):
        customer = rng.integers(60)
        shelf = customer % 3 if rng.random() < 0.8 else rng.integers(3)
        day = np.datetime64("2024-01-01") + rng.integers(120)
        rows.append(f"c{customer},g{3 * rng.integers(10) + shelf},{rng.integers(1, 4)},{day}")
    item_rows = [f"g{n},{shelves[n % 3]} no {n},{shelves[n % 3]},{'red' if n < 9 else 'blue'}" for n in range(30)]
    write_lines("items.csv", "item,title,shelf,colour", *item_rows)
    return write_lines("orders.csv", "customer,item,quantity,date", *rows)


@pytest.fixture
def hostile(write_lines):
    """Ratings whose ids contain markup, control characters, wide characters and a formula."""
    names = ["[/oops]", "[Deleted]", "山田さくら", "esc\x1b[31mred\x07", "=1+1", "\u202eflip", "long " * 40]
    rows = [
        f'"{user}","{item}",{1 + (u * 3 + i * i) % 5}'
        for u, user in enumerate(names)
        for i, item in enumerate(names)
        if (u + i) % 4
    ]
    return write_lines("[b]odd.csv", "user,item,rating", *rows)


@pytest.fixture
def chat(write_lines):
    """Generated posts: 30 users on three topics, and one user without any word."""
    topics = ["tea jam scones butter", "goal match referee league", "guitar chord riff amplifier"]
    rng = np.random.default_rng(0)
    rows = [f"u{n % 30},{' '.join(rng.choice(topics[n % 3].split(), 2))} word{n % 7}x" for n in range(90)]
    return write_lines("chat.csv", "user,text", *rows, "silent,!!!")


@pytest.fixture
def diary(write_lines):
    """Dated posts: 28 short ones by Ada, one with a link by Bo, and a very long one by Cy."""
    rows = [
        f"Ada,2024-01-{day:02}T09:00:00Z,Entry {day} on {'quince jam' if day == 3 else 'tea'}" for day in range(1, 29)
    ]
    rows += ["Bo,2024-02-01T09:00:00Z,Tea &amp; Quince: https://www.example.org/a/long/path"]
    rows += ["Cy,2024-02-02T09:00:00Z,Tea " + "and goals " * 200 + "finis"]
    return write_lines("diary.csv", "user,time,text", *rows)


@pytest.fixture
def club():
    """The `run_browser` arguments for a dataset with three planted groups and user labels."""
    return write_club_files(Path())


@pytest.fixture
def encoder(monkeypatch):
    """A deterministic encoder that replaces the sentence model."""
    fake_encoder = TopicEncoder()
    monkeypatch.setattr("tui_recommender.api.context.get_encoder", lambda _: fake_encoder)
    yield fake_encoder
    fake_encoder.gate.set()
