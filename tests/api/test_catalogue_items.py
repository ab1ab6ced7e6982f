"""Items that only the catalogue lists: where they count, and that they change nothing else."""

import numpy as np
import polars as pl
import pytest

from tui_recommender import InputError, Recommender
from tui_recommender.core.batch.payload import serialize_payload
from tui_recommender.core.data import item_content
from tui_recommender.core.evaluation.holdout import RelevanceRule
from tui_recommender.core.evaluation.splits import Split
from tui_recommender.sources import loading

TITLES = {"tea": "Black Tea", "pot": "Teapot", "saw": "Hand Saw", "nail": "Nail", "green": "Green Tea", "axe": "Axe"}
KINDS = {"tea": "food", "pot": "kitchen", "saw": "tools", "nail": "tools", "green": "food", "axe": "tools"}
LABELS = {item: {"title": title, "kind": KINDS[item]} for item, title in TITLES.items()}
BASKETS = {"Ann": ["tea"], "Bo": ["tea", "pot"], "Cy": ["saw", "nail"], "Di": ["saw", "nail", "pot"]}


@pytest.fixture
def shop():
    return Recommender(BASKETS, labels=LABELS)


def list_items(rows):
    return [row.item for row in rows]


def list_codes(rows):
    return [notice.code for notice in rows.notices]


def make_dated_rows(*rows):
    return pl.DataFrame([row.split(",") for row in rows], ["user", "item", "date"], orient="row")


def make_random_pair(seed, kind):
    """Return recommenders on the same rows, whose catalogues differ only in the items without rows."""
    rng = np.random.default_rng(seed)
    item = 2 * rng.integers(0, 25, 400)  # the odd ids fall between them in natural order
    times = 1_600_000_000 + rng.integers(0, 10**7, 400)
    rows = pl.DataFrame({"user": rng.integers(0, 40, 400), "item": item, "timestamp": times})
    rows = rows.with_columns(pl.Series("rating" if kind == "ratings" else "count", rng.integers(1, 6, 400)))
    genres = [f"genre {code}" for code in rng.integers(0, 4, 300)]
    catalogue = pl.DataFrame({"item": range(300), "title": [f"Film {n}" for n in range(300)], "genre": genres})
    return [Recommender(rows, labels=labels) for labels in (catalogue.filter(pl.col("item").is_in(item)), catalogue)]


@pytest.mark.parametrize(("seed", "kind"), [(0, "ratings"), (1, "counts")])
def test_extra_items_change_no_result_other_than_the_blend(seed, kind):
    def collect_results(recommender):
        names = [name for name in recommender.recommenders() if name != "blend"]
        info = recommender.info()
        return [
            (info.users, info.items, info.values, info.attributes),
            [recommender.neighbours(1, metric) for metric in recommender.metrics()],
            [recommender.recommend(1, name, n=100) for name in names],
            recommender.recommend_all("popular", n=100),
            recommender.similar(2, k=100),
            recommender.groups(),
            recommender.signature(1),
            recommender.item_profile(2),
            recommender.get_timeline(),
            recommender.find_trends("2020-12-01"),
            list(recommender.evaluate(metric=["cosine", "pca"], k=5)),
            [recommender.predict(1, item) for item in (2, 4, 6)] if kind == "ratings" else None,
        ]

    plain, extended = make_random_pair(seed, kind)
    assert (plain.info().catalogue_only, extended.info().catalogue_only) == (0, 275)
    for actual, expected in zip(collect_results(extended), collect_results(plain), strict=True):
        assert actual == expected


def test_a_catalogue_only_item_is_a_candidate_of_the_blend(shop):
    assert "green" in list_items(shop.recommend("Ann"))
    assert ("Ann", "green") in [(row.user, row.item) for row in shop.recommend_all()]
    assert list_items(shop.recommend("Ann", item="Green Tea")) == ["green"]
    assert shop.audience("green")[0].user in ("Ann", "Bo")


def test_a_report_has_the_list_of_recommend(shop, tmp_path):
    shop.report(tmp_path / "report.html", "Ann")
    assert "Green Tea" in (tmp_path / "report.html").read_text()


def test_a_history_may_have_a_catalogue_only_item(shop):
    rows = shop.recommend(history=["green"])
    assert (rows.notices, "green" in list_items(rows)) == ([], False)
    assert list_items(shop.show(["green"])) == ["green"]


def test_methods_that_need_users_say_that_the_item_has_none(shop):
    with pytest.raises(InputError, match="only in the catalogue"):
        shop.recommend("Ann", "popular", item="green")
    neighbours = shop.neighbours(["green", "tea"])
    assert (neighbours, list_codes(neighbours)) == (shop.neighbours(["tea"]), ["catalogue_items_ignored"])


def test_a_rating_of_a_catalogue_only_item_does_not_change_a_prediction():
    _, recommender = make_random_pair(0, "ratings")
    assert recommender.predict({2: 5, 4: 1, 3: 5}, 6) == recommender.predict({2: 5, 4: 1}, 6)
    assert 1 <= recommender.predict(1, 3) <= 5


def test_similar_compares_the_content_of_an_item_without_users(shop):
    rows = shop.similar("green")
    assert (list_items(rows), list_codes(rows)) == (["tea"], ["similar_by_content"])
    assert shop.describe_item_metric(item="green").name == "content"
    assert sorted(shop.explain_similar("green", "tea").notices[0].parameters["names"]) == ["food", "tea"]
    assert "“food”" in shop.describe_item_similarity("green", "tea")
    assert "which exclude 1 similar item" in shop.similar("green", exclude=["tea"]).notices[0]
    with pytest.raises(InputError, match="nonsense"):
        shop.similar("green", "nonsense")


def test_the_item_with_more_users_wins_a_tie_in_content():
    labels = {item: {"kind": "tools"} for item in "abn"} | {"c": {"kind": "food"}}
    recommender = Recommender({"Ann": ["a", "b"], "Bo": ["b", "c"]}, labels=labels)
    assert list_items(recommender.similar("n")) == ["b", "a"]
    assert list_items(recommender.similar("n", k=1)) == ["b"]


def test_a_title_names_the_item_with_users_before_a_catalogue_only_one():
    recommender = Recommender(BASKETS, labels=TITLES | {"another pot": "Teapot"})
    assert recommender.resolve_item_id("Teapot") == "pot"


@pytest.mark.parametrize(
    ("ignored", "expected"), [("saw", {"green", "axe"}), ("green", {"axe"}), ("Green Tea", {"axe"})]
)
def test_ignored_items_do_not_return_through_the_catalogue(ignored, expected):
    recommender = Recommender(BASKETS, labels=LABELS, ignore=[ignored])
    assert set(recommender.dataset.with_catalogue_items().items.ids) - set(recommender.dataset.items.ids) == expected
    assert "unknown" not in " ".join(list_codes(recommender.info()))


def test_an_item_with_only_earlier_rows_stays_excluded_for_its_users():
    rows = make_dated_rows("Ann,green,2024-01-01", "Ann,tea,2024-03-01", "Bo,tea,2024-03-02", "Bo,pot,2024-03-03")
    recommender = Recommender(rows, labels=LABELS, since="2024-02")
    assert (recommender.info().items, recommender.info().catalogue_only) == (2, 4)
    assert "green" in list_items(recommender.recommend("Bo"))
    assert list_codes(recommender.recommend("Ann", item="green")) == ["item_filtered"]


def test_nobody_is_recommended_to_themselves_through_the_catalogue():
    labels = {name: {"title": name, "town": town} for name, town in zip("abcd", ["Oslo"] * 3 + ["Rome"], strict=True)}
    recommender = Recommender({"a": ["b"], "b": ["d"], "c": ["b"]}, labels=labels, network=True)
    assert "c" in list_items(recommender.recommend("a"))
    assert list_codes(recommender.recommend("a", item="a")) == ["item_is_user"]


def test_a_split_knows_a_test_item_only_from_the_catalogue():
    rows = make_dated_rows("Ann,tea,2024-01-01", "Bo,pot,2024-01-02", "Ann,green,2024-03-01", "Bo,new,2024-03-01")
    rows = rows.with_columns(title=pl.col("item") + " from a row")
    dataset = Recommender(rows, labels=LABELS).dataset
    train = Split("date", cut=1_706_745_600).apply(dataset, RelevanceRule()).train.with_catalogue_items()
    assert list(train.items.ids) == ["pot", "tea", "axe", "green", "nail", "saw"]
    assert not any("row" in label for label in train.items.labels)


def test_titles_in_the_rows_make_no_catalogue():
    rows = make_dated_rows("Ann,tea,2024-01-01", "Bo,pot,2024-01-02", "Ann,green,2024-03-01")
    rows = rows.with_columns(title=pl.col("item").replace(TITLES))
    for options in ({}, {"labels": rows}):
        train = Split("date", cut=1_706_745_600).apply(Recommender(rows, **options).dataset, RelevanceRule()).train
        assert list(train.with_catalogue_items().items.ids) == ["pot", "tea"]


def test_a_catalogue_only_item_can_be_a_hit(shop):
    recalls = {row.metric: row.recall for row in shop.evaluate({"Ann": ["green"]}, metric="blend")}
    assert recalls == {"blend": 1, "popular": 0}


def test_a_payload_has_no_text_of_the_catalogue(shop):
    assert b"Green" not in serialize_payload(shop.fit_context.catalogue_context, with_times=True)


@pytest.mark.parametrize("name", ["items.csv", "range.csv"])
def test_a_cached_fit_follows_a_change_of_the_catalogue(tmp_path, monkeypatch, name):
    monkeypatch.setattr(loading, "MIN_CACHED_SOURCE_BYTES", 0)
    path = tmp_path / "orders.csv"
    path.write_text("user,item\n" + "".join(f"{user},{item}\n" for user in BASKETS for item in BASKETS[user]))
    for new_titles, expected in [(("Green Tea", "Axe"), "x"), (("Axe", "Green Tea"), "y")]:
        titles = {item: TITLES[item] for item in ("tea", "pot", "saw", "nail")} | dict(
            zip("xy", new_titles, strict=True)
        )
        (tmp_path / name).write_text("item,title\n" + "".join(f"{item},{title}\n" for item, title in titles.items()))
        for _ in ("read", "cached"):
            assert Recommender(path).recommend("Ann", include=["x", "y"])[0].item == expected


def test_similar_reads_the_content_from_the_store(shop, monkeypatch):
    expected = shop.similar("green")
    monkeypatch.delattr(item_content.ItemContent, "from_items")
    item_content._CACHE.clear()  # as in a new process, where only the store remains
    assert shop.similar("green") == expected != []
    assert shop.explain_similar("green", "tea").notices[0].code == "shared_content"
