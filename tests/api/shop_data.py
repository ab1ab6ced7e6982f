"""A purchase log with two disjoint groups of customers. Ilka has tea, and returned her jam."""

import pandas as pd

PRODUCTS = {
    "tea": {"title": "Tea", "tags": "food"},
    "jam": {"title": "Jam", "tags": "food"},
    "pot": {"title": "Teapot, blue", "tags": "kitchen|gift"},
    "nail": {"title": "Nail", "tags": "tools"},
    "saw": {"title": "Saw", "tags": "tools|gift"},
}


def make_purchases(*extra_rows):
    rows = [("Ilka", "tea", 1), ("Ilka", "jam", 2), ("Ilka", "jam", -2), ("b0", "jam", 1)]
    rows += [(f"a{n}", item, 1) for n in range(9) for item in ("tea", "pot")]
    rows += [(f"b{n}", item, 1) for n in range(20) for item in ("nail", "saw")]
    return pd.DataFrame([*rows, *extra_rows], columns=["user", "item", "quantity"])


def list_item_ids(rows):
    return [row.item for row in rows]
