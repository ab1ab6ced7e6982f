from collections import Counter, defaultdict

import numpy as np
import polars as pl
import pytest

from tui_recommender import Recommender
from tui_recommender.api.services.explanations import MAX_REASONS, select_contributions
from tui_recommender.core.recommenders.base import Contribution, Explanation, tabulate_explanations
from tui_recommender.output.reasons import summarise_reasons

_ITEM_COUNT = 50
_DAY_COUNT = 100
_START_TIME = 1_600_000_000


def make_rows(seed, user_count, has_ratings):
    """Return (user, item, value, time) rows with tied times, one trending item, and repeats unless `has_ratings`."""
    rng = np.random.default_rng(seed)
    weights = 1 / np.arange(1, _ITEM_COUNT + 1) ** 1.3
    rows = []
    for user in range(user_count):
        days = rng.integers(_DAY_COUNT, size=4)
        items = rng.choice(_ITEM_COUNT, 8, replace=not has_ratings, p=weights / weights.sum())
        events = [(f"i{item}", rng.choice(days)) for item in items] + [("new", _DAY_COUNT)] * (user % 3 == 0)
        for item, day in events:
            rows.append((f"u{user}", item, int(rng.choice([1, 3, 4, 5, 5])), _START_TIME + 86_400 * int(day)))
    return rows


def count_support(rows, user, reason, target, has_ratings):
    times = defaultdict(lambda: defaultdict(list))
    for other, item, value, time in rows:
        if other != user and not (reason.reason == "taste" and has_ratings and value < 3):
            times[other][item].append(time)
    return sum(
        any(reason.reason == "taste" or first < second for first in by_item[reason.item] for second in by_item[target])
        for by_item in times.values()
    )


def check_phrase(rows, user, reason, target, verb, min_support):
    own_values = {item: value for other, item, value, _ in rows if other == user}
    start_time = _START_TIME + 86_400 * 97 if reason.reason == "trending" else 0
    pairs = {(other, item) for other, item, _, time in rows if time >= start_time}
    counts = Counter(item for _, item in pairs)
    other_count = counts[target] - ((user, target) in pairs)
    match reason.phrase:
        case "you liked":
            assert verb == "rated"
            assert own_values[reason.item] >= 4
        case "people went on to this from":
            assert reason.item in own_values
            assert reason.support >= min_support
        case "you have had it before":
            assert target in own_values
        case "popular" | "trending now":
            assert other_count >= min_support
            assert sum(count > counts[target] for count in counts.values()) <= _ITEM_COUNT / 10
            if reason.phrase == "trending now":
                all_pairs = {row[:2] for row in rows}
                assert counts[target] / len(pairs) > sum(item == target for _, item in all_pairs) / len(all_pairs)
        case None:
            assert other_count < min_support
        case phrase if reason.item is None:
            assert other_count >= min_support
            assert phrase.startswith(f"{other_count} other user")
            assert phrase.endswith(f"{verb} it recently" if start_time else f"{verb} it")
        case phrase:
            assert phrase == f"you {verb}"
            assert reason.item in own_values


@pytest.mark.parametrize(("seed", "user_count"), [(0, 12), (1, 45), (2, 90)])
@pytest.mark.parametrize(("value_column", "verb"), [("rating", "rated"), ("quantity", "bought"), ("plays", "played")])
def test_totals_supports_and_phrases_agree_with_the_raw_rows(seed, user_count, value_column, verb):
    has_ratings = value_column == "rating"
    rows = make_rows(seed, user_count, has_ratings)
    recommender = Recommender(pl.DataFrame(rows, ["user", "item", value_column, "timestamp"], orient="row"))
    results = [(row.user, "i3", row) for row in recommender.audience("i3")]
    for user in ("u0", "u1", "u2", "u3"):
        results += [(user, row.item, row) for row in recommender.recommend(user, n=25, repeats=not has_ratings)]

    phrases = set()
    for user, target, row in results:
        assert sum(row.totals.values()) == pytest.approx(row.score, abs=1e-9)
        for reason in row.because[:-1]:
            has_support = reason.reason in ("taste", "next")
            assert reason.support == (count_support(rows, user, reason, target, has_ratings) if has_support else None)
            if reason.item is None:
                assert row.totals[reason.reason] == pytest.approx(reason.part, abs=1e-5)
            if reason.part > 0:
                check_phrase(rows, user, reason, target, verb, min_support=3 if user_count >= 30 else 1)
                phrases.add(reason.phrase)
        largest_reason = max(row.totals, key=row.totals.get)
        if row.totals[largest_reason] > 0:
            phrase = next(reason.phrase for reason in row.because if reason.reason == largest_reason)
            assert summarise_reasons(row).startswith(phrase or "")
    assert {"people went on to this from", f"you {verb}", "trending now"} <= phrases


def test_selection_includes_the_highest_part_of_each_main_reason():
    small_terms = [Contribution("next", 0.5, item=0), Contribution("taste", 0.1, item=1)]
    negative_terms = [Contribution("taste", -1.0, item) for item in range(2, 2 + MAX_REASONS)]
    explanations = [Explanation(negative_terms + small_terms, totals={"next": 0.5, "taste": 2.0})]
    [selected] = select_contributions(explanations, tabulate_explanations(explanations))
    assert selected == small_terms + negative_terms[: MAX_REASONS - 2]
