import polars as pl
import pytest

from tui_recommender import InputError, Recommender

ORDERS = """customer,sku,Quantity,UnitPrice,TotalPrice
Ilka,tea,1,2.10,2.10
Oren,tea,50,2.20,110
Oren,tea,-1,90,-90
Sefa,tea,1,0,0
Sefa,pot,1,12,12
Oren,pot,1,900,900
Ilka,pot,2,14,28
Sefa,bag,1,0,0
Oren,saw,1,,
"""


def get_prices(items, name="UnitPrice"):
    attribute = items.filter_attributes[name]
    return {items.ids[index]: tags[0] for index in range(len(items)) if (tags := attribute.get_tags(index))}


def load_orders(directory, text=ORDERS, **options):
    path = directory / "orders.csv"
    path.write_text(text, encoding="utf-8")
    return Recommender(path, **options)


def test_median_ignores_returns_and_free_rows(tmp_path):
    for _ in ("cold cache", "warm cache"):
        recommender = load_orders(tmp_path)
        assert get_prices(recommender.dataset.items) == {"tea": "2.15", "pot": "14"}
        assert [row.item for row in recommender.recommend("Ilka", where="unitprice<10", repeats=True)] == ["tea"]
        assert (recommender.item_tags(), recommender.dataset.items.attributes) == ([], {})


def test_refunded_and_cancelled_rows_have_no_price(tmp_path):
    rows = ["customer,sku,price,status", *(f"u{n},tea,3,paid" for n in range(6)), "u1,pot,5,paid"]
    rows += ["u2,pot,70,refunded", "u3,pot,80,cancelled"]
    assert get_prices(load_orders(tmp_path, "\n".join(rows)).dataset.items, "price") == {"tea": "3", "pot": "5"}


def test_price_survives_a_catalogue_with_further_items(tmp_path):
    recommender = load_orders(tmp_path, labels={"tea": "Tea", "pot": "Pot", "saw": "Saw", "jam": "Jam"})
    items = recommender.dataset.with_catalogue_items().items
    assert "jam" in list(items.ids)
    assert get_prices(items) == {"tea": "2.15", "pot": "14"}


def test_catalogue_price_takes_precedence(tmp_path):
    labels = {item: {"title": item.title(), "unitprice": 7} for item in ("tea", "pot", "saw")}
    assert load_orders(tmp_path, labels=labels).count_items("UnitPrice=7") == 3


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        (["£3.50", "£1,299.00"], {}, ["3.5", "1299"]),
        (["3,50 €", "1.299 €"], {}, ["3.5", "1299"]),
        (["1,299", "899"], {"decimal": "point"}, ["1299", "899"]),
        ([1.299, 899.0], {}, ["1.2990", "899"]),
    ],
)
def test_prices_are_parsed_as_saved(cells, options, expected):
    rows = pl.DataFrame({"user": ["Ilka", "Oren"], "item": ["a", "b"], "quantity": [1, 2], "price": cells})
    assert list(get_prices(Recommender(rows, **options).dataset.items, "price").values()) == expected


def test_mixed_currencies_are_reported_and_not_compared(tmp_path):
    recommender = load_orders(tmp_path, "customer,sku,quantity,price\nIlka,tea,1,£3\nOren,tea,1,$4\n")
    (notice,) = (notice for notice in recommender.info().notices if notice.code == "prices_unparsable")
    assert "different units" in notice
    with pytest.raises(InputError, match="no “price” to filter by"):
        recommender.count_items("price<5")
