"""The `reason` and `explanation` of a batch equal those of each user's own list."""

import numpy as np
import polars as pl
import pytest

from tests.core.batch.factories import make_shop_recommender
from tui_recommender import Recommender
from tui_recommender.core.recommenders.blend.config import BlendConfig
from tui_recommender.output.reasons import summarise_reasons

_ITEM_COUNT = 40
_COLOURS = ["red", "blue", "green", "{0}", "white"]


def generate_recommender(seed, value_column, has_times, user_count=48):
    """Return data with tied times and values, repeats, a trend, and titles that need quoting or look like templates."""
    rng = np.random.default_rng(seed)
    size = 7 * user_count
    item = (_ITEM_COUNT * rng.random(size) ** 2).astype(int)
    columns = {
        "user": [f"u{user}" for user in rng.integers(user_count, size=size)],
        "item": [f"i{index}" for index in item],
        value_column: rng.choice([1, 3, 3.5, 4, 5, 5] if value_column == "rating" else [1, 1, 2, 5, -1], size),
    }
    if has_times:
        columns["timestamp"] = 1_600_000_000 + 86_400 * np.where(item == 2, 30, rng.integers(31, size=size))
    catalogue = {
        "item": [f"i{index}" for index in range(_ITEM_COUNT + 4)],
        "title": [f'={{1}} "Ware" {index % 30}, The (199{index % 7})' for index in range(_ITEM_COUNT + 4)],
        "colour": rng.choice(_COLOURS, _ITEM_COUNT + 4).tolist(),
    }
    return Recommender(pl.DataFrame(columns), labels=pl.DataFrame(catalogue))


def list_single_sentences(recommender, **options):
    expected = []
    for user in recommender.dataset.users.ids:
        ratings = recommender.own_ratings(user)
        for row in recommender.recommend(user, predict=False, **options):
            reason = max(row.totals, key=row.totals.get)
            expected.append(
                (user, row.item, reason if row.totals[reason] > 0 else None, summarise_reasons(row, ratings))
            )
    return expected


def list_batch_sentences(recommender, **options):
    return [(row.user, row.item, row.reason, row.explanation) for row in recommender.recommend_all(**options)]


@pytest.mark.parametrize("is_compiled", [False, True])
@pytest.mark.parametrize(
    ("seed", "value_column", "has_times", "repeats"),
    [
        (0, "rating", True, False),
        (1, "rating", False, False),
        (2, "rating", True, True),
        (3, "quantity", True, True),
        (4, "quantity", True, False),
        (5, "plays", False, True),
    ],
)
def test_blend_sentences_equal_those_of_single_lists(monkeypatch, is_compiled, seed, value_column, has_times, repeats):
    options = {"n": _ITEM_COUNT, "repeats": repeats}
    expected = list_single_sentences(generate_recommender(seed, value_column, has_times), **options)
    monkeypatch.setattr(BlendConfig, "should_compile", lambda *_: is_compiled)
    assert list_batch_sentences(generate_recommender(seed, value_column, has_times), **options) == expected
    assert len({sentence for *_, sentence in expected}) > 100
    assert any("people went on" in sentence for *_, sentence in expected) == has_times
    assert any("shares " in sentence for *_, sentence in expected)
    assert any("the year 199" in sentence for *_, sentence in expected)


@pytest.mark.parametrize("metric", make_shop_recommender().recommenders())
def test_sentences_of_every_recommender_equal_those_of_single_lists(metric):
    recommender = generate_recommender(6, "quantity", has_times=True, user_count=32)
    assert list_batch_sentences(recommender, metric=metric) == list_single_sentences(recommender, metric=metric)


@pytest.mark.parametrize(("name", "read"), [("top.csv", pl.read_csv), ("top.parquet", pl.read_parquet)])
def test_file_holds_the_sentences(tmp_path, name, read):
    recommender = generate_recommender(0, "rating", has_times=True)
    recommender.write_recommendations(tmp_path / name)
    frame = read(tmp_path / name)
    assert frame.columns == ["user", "rank", "item", "title", "score", "because", "reason", "explanation"]
    assert frame.select("user", "item", "reason", "explanation").rows() == list_single_sentences(recommender)


@pytest.mark.parametrize("metric", [None, "cosine", "popular"])
def test_job_without_any_list_writes_only_the_header(tmp_path, metric):
    recommender = Recommender({"Ilka": {"tea": 4}, "Oren": {"tea": 5}})
    assert recommender.recommend_all(metric) == []
    assert recommender.write_recommendations(tmp_path / "top.csv", metric) == 0
    assert (tmp_path / "top.csv").read_text() == "user,rank,item,title,score,because,reason,explanation\n"


def test_similar_all_counts_the_catalogue_only_items_that_it_omits():
    recommender = generate_recommender(0, "rating", has_times=False)
    [notice] = [notice for notice in recommender.similar_all().notices if notice.code == "catalogue_items_omitted"]
    assert notice.parameters == {"item_count": _ITEM_COUNT + 4 - len(recommender.dataset.items)}
