"""Each `content` clause agrees with the raw rows and the raw catalogue."""

import re
from collections import Counter

import numpy as np
import polars as pl
import pytest

from tui_recommender import Recommender

_ITEM_COUNT = 40
_COLD_COUNT = 10
_WORDS = ["Tea", "Garden", "Night", "River", "Winter", "Glass", "Stone", "Paper"]
_TAGS = ["food", "gift", "tools", "books", "unknown"]


def generate_catalogue(rng):
    """Return each item's title and tags. Every seventh item has no title, so its id, a title word, stands in."""
    catalogue = {}
    for index in range(_ITEM_COUNT + _COLD_COUNT):
        first, second = rng.choice(_WORDS, 2, replace=False)
        title = f"The {first} of the {second}" if index % 7 else ""
        catalogue[f"{first} {index}"] = (title, rng.choice(_TAGS, rng.integers(1, 3), replace=False).tolist())
    return catalogue


@pytest.mark.parametrize(("seed", "user_count"), [(0, 12), (1, 90)])
@pytest.mark.parametrize("value_column", ["rating", "quantity"])
def test_content_clauses_agree_with_the_raw_tables(seed, user_count, value_column):
    rng = np.random.default_rng(seed)
    catalogue = generate_catalogue(rng)
    ids = list(catalogue)
    rows = []
    for user in range(user_count):
        for day, item in enumerate(rng.choice(ids[:_ITEM_COUNT], 6, replace=False).tolist()):
            time = 1_600_000_000 + 86_400 * day
            rows.append((f"u{user}", item, 1 if day == 4 and value_column == "rating" else 5, time))
            if day == 4 and value_column == "quantity":
                rows.append((f"u{user}", item, -2, time + 1))  # a partial return keeps the item
                rows.append((f"u{user}", item, -3, time + 2))
    accepted = {(user, item) for user, item, *_ in rows} - {(user, item) for user, item, value, _ in rows if value < 5}
    features = {
        item: {*title.lower().split(), *tags} - {"the", "of", "unknown"} for item, (title, tags) in catalogue.items()
    }
    unsold = {item for _, item, *_ in rows} - {item for _, item in accepted} if value_column == "quantity" else set()
    item_counts = Counter(feature for item in features.keys() - unsold for feature in features[item])
    labels = [(item, title, "|".join(tags)) for item, (title, tags) in catalogue.items()]
    recommender = Recommender(
        pl.DataFrame(rows, ["user", "item", value_column, "timestamp"], orient="row"),
        labels=pl.DataFrame(labels, ["item", "title", "tags"], orient="row"),
    )
    results = [(row.user, ids[-1], row) for row in recommender.audience(ids[-1])]
    for user in ("u0", "u1", "u2"):
        results += [(user, row.item, row) for row in recommender.recommend(user, n=len(ids), repeats=True)]

    cited_targets = set()
    for user, target, row in results:
        assert sum(row.totals.values()) == pytest.approx(row.score, abs=1e-9)
        has_match = any(
            features[item] & features[target] for other, item in accepted if other == user and item != target
        )
        assert (row.totals["content"] > 1e-6) == has_match
        for reason in (reason for reason in row.because if reason.reason == "content"):
            shared = features[reason.item] & features[target]
            names = re.findall("“(.*?)”", reason.phrase)
            assert (user, reason.item) in accepted
            assert reason.item != target
            assert set(names) <= shared
            assert sorted(item_counts[name] for name in names) == sorted(item_counts[name] for name in shared)[:3]
            cited_targets.add(target)
    assert cited_targets & set(ids[_ITEM_COUNT:])
    assert cited_targets & set(ids[:_ITEM_COUNT])
