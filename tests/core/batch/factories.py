"""Generated recommenders for the tests of batch jobs."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from tui_recommender import Recommender


def make_tied_recommender(kind, users=270, items=40, step=1.0, **settings):
    """Include duplicate, isolated and nearly empty rows. Ratings are `step` apart, and include 0."""
    rng = np.random.default_rng(0)
    levels = rng.integers(1, 6, (users, items)) * (rng.random((users, items)) < rng.random((users, 1)) ** 3)
    levels[5:25] = levels[-1]
    levels[:, -1] = 0
    levels[3] = np.eye(items)[-1]
    matrix = csr_array(levels * step)
    if kind == "ratings":
        matrix.data -= 2 * step
    return Recommender(matrix, kind=kind, components=4, **settings)


def generate_orders(users=150):
    """Return orders with dates, repeats and returns. Each user mostly buys from one of three clusters of ten items."""
    rng = np.random.default_rng(1)
    user = rng.integers(0, users, 12 * users)
    cluster = np.where(rng.random(len(user)) < 0.85, user % 3, rng.integers(0, 3, len(user)))
    return pl.DataFrame(
        {
            "user": [f"customer-{index}" for index in user],
            "item": [f"sku-{index}" for index in 10 * cluster + rng.integers(0, 10, len(user))],
            "quantity": rng.choice([1, 1, 1, 2, 3, -1], len(user)),
            "timestamp": rng.integers(1_600_000_000, 1_700_000_000, len(user)),
        }
    )


def make_shop_recommender(**settings):
    ids = [f"sku-{item}" for item in range(30)]
    catalogue = {"item": ids, "title": [f"Ware {item}" for item in range(30)], "colour": ["red", "blue"] * 15}
    return Recommender(generate_orders(), labels=pl.DataFrame(catalogue), **settings)
