"""The matrix of ratings or counts: repeats, returns and row order."""

import random

import numpy as np
import polars as pl
import pytest

from tests.sources.file_contents import join_lines, make_ratings_csv, make_timed_tsv, make_value_tsv
from tests.sources.loaders import get_error_message, get_labels, get_notice, get_rejected_pairs, load_source, to_dict


def test_matrix_is_independent_of_row_order(write_file, small_blocks):
    rows = [f"{user},{item},{(user * item) % 5 + 1}" for user in range(1, 30) for item in range(1, 12)]
    in_order = load_source(write_file(make_ratings_csv(*rows)))
    random.Random(0).shuffle(rows)
    shuffled = load_source(write_file(make_ratings_csv(*rows)))
    for part in ("data", "indices", "indptr"):
        assert np.array_equal(getattr(in_order.dataset.matrix, part), getattr(shuffled.dataset.matrix, part))
    assert shuffled.dataset.matrix.indices.dtype == np.int32
    assert list(shuffled.dataset.users.ids) == [str(user) for user in range(1, 30)]


@pytest.mark.parametrize("shuffled", [False, True])
def test_large_file_round_trips(tmp_path, monkeypatch, shuffled):
    monkeypatch.setattr("tui_recommender.sources.tables.files.BLOCK_BYTES", 1 << 19)
    monkeypatch.setattr("tui_recommender.sources.dataset.rows._ARENA_BLOCK_BYTES", 1 << 19)
    rng = np.random.default_rng(0)
    dense = rng.integers(1, 11, (900, 700)) / 2 * (rng.random((900, 700)) < 0.5)
    user, item = np.nonzero(dense)
    frame = pl.DataFrame({"user": user, "item": item * 3, "rating": dense[user, item]})
    frame.sample(fraction=1, shuffle=shuffled, seed=0).write_csv(tmp_path / "large.csv")
    assert np.array_equal(load_source(tmp_path / "large.csv").dataset.matrix.toarray(), dense)


def test_counts_are_summed_and_positive(write_file):
    loaded = load_source(write_file("user,artist,plays\nIlka,Fern,16777216\nIlka,Fern,1\nOren,Moss,0\nPia,Fern,-2\n"))
    assert to_dict(loaded) == {"Ilka": {"Fern": 16777217}}
    assert get_notice(loaded, "repeats_merged").parameters == {"row_count": 1}
    assert get_notice(loaded, "negative_amounts_subtracted").parameters == {"row_count": 1}


def test_batch_of_only_zero_counts(write_file, small_blocks):
    assert to_dict(load_source(write_file(make_value_tsv([0] * 200 + [3], "plays")))) == {"u": {"200": 3}}


def test_last_rating_wins_without_times(write_file, small_blocks):
    loaded = load_source(write_file(make_ratings_csv(*(f"Ilka,{n % 3},{n}" for n in range(300)), "Ilka,2,")))
    assert to_dict(loaded) == {"Ilka": {"0": 297, "1": 298, "2": 299}}
    assert get_notice(loaded, "repeats_merged").parameters == {"row_count": 297}


@pytest.mark.parametrize(
    ("later", "earlier"),
    [
        ("900", "80"),
        ("2024-01-10", "2024-01-09"),
        ("2024/1/10", "2024/1/9"),
        ("2024-01-01T10:00:00-04:00", "2024-01-01T12:00:00Z"),
        ("01/02/2024", "13/01/2024"),
        ("02/01/2024", "01/13/2024"),
        ("01.02.2024", "03.01.2023"),
        ("Thu Apr 01 10:00:00 +0000 2021", "Wed Mar 31 10:00:00 +0000 2021"),
        ("1 Feb 2024", "9 Jan 2024"),
        ("1", ""),
    ],
)
def test_latest_rating_wins(write_file, later, earlier):
    assert to_dict(load_source(write_file(make_timed_tsv(later, earlier))))["Ilka"] == {"Fern": 2}


def test_last_row_wins_on_equal_times(write_file):
    assert to_dict(load_source(write_file(make_timed_tsv(80, 80))))["Ilka"] == {"Fern": 5}


def test_negative_amounts_are_subtracted(write_file):
    rows = ["7,TIN LAMP,8,Ilka", "7,TIN LAMP,-6,Ilka", "8,MUG,3,Ilka", "8,MUG,-3,Ilka", "8,MUG,1,Oren", "8,damaged,-1,"]
    loaded = load_source(write_file(join_lines("StockCode,Description,Quantity,CustomerID", *rows)))
    assert to_dict(loaded) == {"Ilka": {"7": 2}, "Oren": {"8": 1}}
    assert (get_rejected_pairs(loaded), get_labels(loaded.dataset.items)) == (
        {("Ilka", "8")},
        {"7": "TIN LAMP", "8": "MUG"},
    )
    assert len(loaded.dataset.interactions) == 5


def test_only_negative_amounts_raise_error(write_file):
    assert "none is above 0" in get_error_message(write_file(join_lines("user,item,quantity", "Ilka,7,-1")))


def test_online_retail(real_data):
    dataset = load_source(real_data / "online-retail").dataset
    assert (*dataset.matrix.shape, dataset.matrix.nnz) == (4326, 3649, 265_220)
    assert dataset.items.get_title(dataset.items.find("85123A")) == "WHITE HANGING HEART T-LIGHT HOLDER"
    assert dataset.users.resolve(17850.0, "user") == dataset.users.resolve("17850", "user")
    assert dataset.has_dates
