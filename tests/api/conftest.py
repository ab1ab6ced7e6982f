import numpy as np
import pandas as pd
import pytest

from tests.api.shop_data import PRODUCTS, make_purchases
from tui_recommender import Recommender, load


@pytest.fixture(scope="module")
def bands():
    return Recommender(load("bands"))


@pytest.fixture(scope="module")
def shop():
    return Recommender(make_purchases(), labels=PRODUCTS)


@pytest.fixture(scope="module")
def orders():
    """Return an order log as pandas reads it: the missing ids of guests make the customer column float."""
    rng = np.random.default_rng(0)
    customers = 17800.0 + rng.integers(60, size=900)
    customers[::50] = np.nan
    timestamps = 1_600_000_000 + 3600 * np.arange(900)
    return pd.DataFrame({"CustomerID": customers, "item_id": rng.geometric(0.05, 900), "timestamp": timestamps})
