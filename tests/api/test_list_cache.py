from operator import setitem

import numpy as np
import pandas as pd
import polars as pl
import pytest

from tests.api.shop_data import list_item_ids
from tui_recommender.api import list_cache
from tui_recommender.api.list_cache import memoize_list


@pytest.mark.parametrize(
    ("source", "mutate"),
    [
        (["pot"], lambda ids: setitem(ids, 0, "saw")),
        ([["pot"]], lambda rows: setitem(rows[0], 0, "saw")),
        ([{"item": "pot"}], lambda rows: setitem(rows[0], "item", "saw")),
        ({"pot"}, lambda ids: ids.symmetric_difference_update({"pot", "saw"})),
        (np.array(["pot"]), lambda ids: setitem(ids, 0, "saw")),
        (np.array(["pot"], np.dtypes.StringDType()), lambda ids: setitem(ids, 0, "saw")),
        (pd.Series(["pot"]), lambda ids: setitem(ids, 0, "saw")),
        (pl.Series(["pot"]), lambda ids: setitem(ids, 0, "saw")),
        (pd.DataFrame({"item": ["pot"]}), lambda frame: setitem(frame, "item", ["saw"])),
        (pl.DataFrame({"item": ["pot"]}), lambda frame: setitem(frame, (0, "item"), "saw")),
    ],
)
def test_mutated_list_is_matched_again(shop, source, mutate):
    assert list_item_ids(shop.recommend("Ilka", include=source)) == ["pot"]
    mutate(source)
    assert list_item_ids(shop.recommend("Ilka", include=source)) == ["saw"]


def test_rewritten_file_is_read_again_even_with_equal_metadata(shop, tmp_path, monkeypatch):
    path = tmp_path / "stock.txt"
    path.write_text("pot\n")
    fingerprint = list_cache.fingerprint_path(str(path))
    monkeypatch.setattr(list_cache, "fingerprint_path", lambda _: fingerprint)
    monkeypatch.setattr(list_cache.time, "time_ns", lambda: fingerprint.ctime_ns)
    assert list_item_ids(shop.recommend("Ilka", include=path)) == ["pot"]
    path.write_text("saw\n")
    assert list_item_ids(shop.recommend("Ilka", include=path)) == ["saw"]


def test_iterator_is_consumed_once(shop):
    assert list_item_ids(shop.recommend("Ilka", include=iter(["saw"]))) == ["saw"]


@pytest.mark.parametrize("make_list", [list, set, np.array, pd.Series, pl.Series, pd.DataFrame, pl.DataFrame])
def test_equal_list_is_matched_once_for_each_parameter(shop, make_list):
    def get_result(parameters):
        return memoize_list(shop.dataset.items, make_list(["pot", "saw"]), parameters, object)

    assert get_result("first") is get_result("first")
    assert get_result("first") is not get_result("second")
