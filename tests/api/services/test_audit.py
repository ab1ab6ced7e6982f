import numpy as np
import polars as pl
import pytest

from tui_recommender import InputError, Recommender

LOG = ["user,item,quantity", "Ilka,tea,1", "Ilka,jam,1", "Ilka,jam,-1", "Oren,jam,1", "Oren,figs,1", "Pia,rye,1"]
LISTS = {"Ilka": ["tea", "jam", "figs", "green"], "Oren": ["tea", "typo"], "Uma": ["tea", "typo"]}


@pytest.fixture
def shop(write_lines):
    write_lines("items.csv", "item,title", "tea,Tea", "jam,Jam", "figs,Figs", "rye,Rye", "green,Green Tea")
    return Recommender(write_lines("log.csv", *LOG))


def test_every_figure(shop):
    audit = shop.audit_lists(LISTS, {"Ilka": ["rye", "tea", "jam", "green"], "Oren": ["typo", "tea"]}, n=2)
    assert (audit.users, audit.users_without_list, audit.rows, audit.coverage) == (3, 1, 8, 0.75)
    assert (audit.already_had, audit.unknown_items) == (2, 2)
    assert audit.exposure.tolist() == [3, 1, 1, 0]
    assert audit.changed == pytest.approx((0.25 + 0 + 1) / 3)
    assert [(row.item, row.title, row.share) for row in audit.most_exposed] == [
        ("tea", "Tea", 1),
        ("typo", "typo", 2 / 3),
    ]
    assert [notice.code for notice in audit.notices] == ["unknown_list_users", "no_previous_list"]


def test_gini_is_half_the_relative_mean_difference(shop):
    audit = shop.audit_lists(LISTS)
    differences = np.abs(np.subtract.outer(audit.exposure, audit.exposure))
    assert audit.gini == pytest.approx(differences.mean() / audit.exposure.mean() / 2)
    assert audit.changed is None


def test_a_models_indices_are_pointed_out(shop):
    audit = shop.audit_lists(pl.DataFrame({"user": [0, 1], "item": [2, 3]}))
    assert (audit.coverage, audit.gini, audit.unknown_items, audit.users_without_list) == (0, None, 2, 3)
    assert [notice.parameters["role"] for notice in audit.notices] == ["user", "item"]


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_our_own_export_is_clean(tmp_path, suffix):
    bands = Recommender("bands")
    row_count = bands.write_recommendations(tmp_path / f"blend.{suffix}")
    audit = bands.audit_lists(tmp_path / f"blend.{suffix}")
    assert (audit.name, audit.rows, audit.already_had, audit.unknown_items) == ("blend", row_count, 0, 0)


def test_a_list_file_in_the_source_directory_is_not_data(tmp_path, write_lines):
    write_lines("log.csv", "user,item", "Ilka,tea", "Oren,jam")
    lists = write_lines("mine.csv", "user,item", "Ilka,jam")
    assert Recommender(tmp_path).audit_lists(lists).already_had == 0


def test_excluded_pairs_in_the_source_directory_are_not_data(tmp_path, write_lines):
    write_lines("log.csv", "user,item", "Ilka,tea", "Oren,jam")
    pairs = write_lines("sent.csv", "user,item", "Oren,figs")
    assert [row.item for row in Recommender(tmp_path).recommend("Ilka", "popular", exclude_pairs=pairs)] == ["jam"]


def test_an_audit_takes_one_model(shop):
    with pytest.raises(InputError, match="one model's lists for an audit, got 2"):
        shop.audit_lists({"als": LISTS, "bpr": LISTS})
