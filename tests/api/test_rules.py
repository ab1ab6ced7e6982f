from collections import Counter

import polars as pl
import pytest

from tests.core.batch.factories import generate_orders
from tui_recommender import InputError, Recommender

USER = "customer-1"
KINDS = {f"sku-{item}": f"kind{item // 10}" for item in range(30)} | {"new-0": "kind0", "new-1": "kind0"}
LIST_RULES = [{"max_per": {"kind": 1}}, {"diversity": 0.8}, {"max_per": "kind=2", "diversity": 0.5}]


@pytest.fixture(scope="module")
def shop():
    catalogue = pl.DataFrame({"item": list(KINDS), "title": list(KINDS), "kind": list(KINDS.values())})
    return Recommender(generate_orders(60), labels=catalogue)


def list_items(rows):
    return [row.item for row in rows]


@pytest.mark.parametrize("metric", ["blend", "cosine", "popular"])
@pytest.mark.parametrize("rules", [*LIST_RULES, {"exclude_pairs": [(USER, f"sku-{item}") for item in range(20)]}])
def test_one_list_equals_its_rows_in_all_lists(shop, metric, rules):
    rows = shop.recommend(USER, metric, n=5, **rules)
    batch_rows = [row for row in shop.recommend_all(metric, n=5, **rules) if row.user == USER]
    assert list_items(rows) == list_items(batch_rows)
    scores = {row.item: row.score for row in shop.recommend(USER, metric, n=99)}
    assert [row.score for row in rows] == [scores[row.item] for row in rows]


@pytest.mark.parametrize("rules", LIST_RULES)
def test_similar_items_equal_their_rows_in_all_lists(shop, rules):
    items = list_items(shop.similar("sku-3", k=5, **rules))
    assert items == [row.similar for row in shop.similar_all(k=5, **rules) if row.item == "sku-3"]
    assert items != list_items(shop.similar("sku-3", k=5))


def test_a_limit_applies_to_a_catalogue_only_item(shop):
    assert len(shop.similar("new-0")) > 2
    assert len(shop.similar("new-0", max_per="kind=2")) == 2


def test_a_limit_shortens_a_list(shop):
    assert sorted(KINDS[row.item] for row in shop.recommend(USER, max_per="kind=1")) == ["kind0", "kind1", "kind2"]


def test_diversity_works_without_a_catalogue():
    recommender = Recommender(generate_orders())

    def count_kinds(diversity):
        return len({(row.user, KINDS[row.item]) for row in recommender.recommend_all(n=3, diversity=diversity)})

    assert count_kinds(0.9) > 1.2 * count_kinds(0)


@pytest.mark.parametrize(
    ("method", "column", "list_count"), [("recommend_all", "item", 60), ("similar_all", "similar", 30)]
)
def test_a_low_cap_holds_and_names_the_lowest_one_that_works(shop, method, column, list_count):
    def compute_lists(share):
        return getattr(shop, method)(None, *([None] if column == "item" else []), 5, max_exposure=share)

    def find_notices(rows):
        return [notice for notice in rows.notices if notice.code == "exposure_shortens_lists"]

    rows = compute_lists(0.1)
    assert max(Counter(getattr(row, column) for row in rows).values()) == list_count // 10
    min_share = find_notices(rows)[0].parameters["min_share"]
    assert len(compute_lists(min_share)) == 5 * list_count
    assert find_notices(compute_lists(round(min_share - 0.01, 2)))
    with pytest.raises(InputError, match=f"cannot be met.*max_exposure={min_share}"):
        compute_lists(0.001)


def test_the_share_counts_only_the_lists_that_are_not_empty(shop):
    with pytest.raises(InputError, match=r"cannot be met.*max_exposure=1"):
        shop.recommend_all(include=["sku-1"], max_exposure=0.5)


@pytest.mark.parametrize("rules", [{"max_per": "kind=1"}, {"diversity": 1}, {"exclude_pairs": None}])
def test_item_names_the_rule_that_removed_it(shop, rules):
    plain_items = list_items(shop.recommend(USER, n=3))
    [option] = rules
    if option == "exclude_pairs":
        rules = {option: [(USER, plain_items[0])]}
    items = list_items(shop.recommend(USER, n=3, **rules))
    removed_item = next(item for item in plain_items if item not in items)
    rows = shop.recommend(USER, n=3, item=removed_item, **rules)
    assert (rows, rows.notices[-1].option) == ([], option)
    if option == "max_per":
        assert next(f"“{item}”" for item in items if KINDS[item] == KINDS[removed_item]) in rows.notices[-1]
    assert [shop.recommend(USER, n=3, item=item, **rules)[0].rank for item in items] == [1, 2, 3]


def test_item_names_the_condition_or_the_file(shop, tmp_path):
    notice = shop.recommend(USER, item="new-0", where=["kind!=kind1", "kind!=kind0"]).notices[-1]
    assert notice.endswith("is excluded by `where='kind!=kind0'`.")
    (tmp_path / "sent.csv").write_text(f"user,item\n{USER},new-0\n")
    assert "sent.csv" in shop.recommend(USER, item="new-0", exclude_pairs=tmp_path / "sent.csv").notices[-1]


def test_excluded_pairs_apply_to_an_audience_and_not_to_a_newcomer(shop):
    first, *others = [row.user for row in shop.audience("sku-3", n=4)]
    assert [row.user for row in shop.audience("sku-3", n=3, exclude_pairs=[(first, "sku-3")])] == others
    all_pairs = [(user, item) for user in shop.dataset.users.ids for item in KINDS]
    assert shop.audience("sku-3", exclude_pairs=all_pairs).notices[-1].option == "exclude_pairs"
    assert shop.recommend(["sku-3"], exclude_pairs=all_pairs) == shop.recommend(["sku-3"])


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"diversity": 2}, "diversity.*from 0.*“2”"),
        ({"diversity": float("nan")}, "diversity.*“nan”"),
        ({"diversity": "much"}, "diversity.*“much”"),
        ({"max_exposure": 20}, "max_exposure.*0.2 for 20%.*“20”"),
        ({"max_exposure": 0.2}, "max_exposure.*--all"),
        ({"max_per": "kind"}, "max_per.*attribute=N.*“kind”"),
        ({"max_per": {"kind": 0}}, "max_per.*at least 1.*“kind=0”"),
        ({"max_per": 3}, "max_per.*“3”"),
        ({"max_per": "size=1"}, "max_per='size=1'.*“kind”"),
    ],
)
def test_invalid_rules_are_rejected(shop, rules, message):
    with pytest.raises(InputError, match=message):
        shop.recommend(USER, **rules)
    with pytest.raises(InputError, match=message):
        shop.similar("sku-3", **rules)
