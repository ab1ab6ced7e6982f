"""Ratings, counts and missing-value codes."""

import re

import pytest

from tests.sources.file_contents import join_lines, make_csv_with_column, make_value_tsv
from tests.sources.loaders import get_error_message, get_question, load_source, to_dict


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("value", [40000 // n for n in range(1, 200)], "counts"),
        ("rating", [40000 // n for n in range(1, 200)], "ratings"),
        ("value", [0] * 300 + [1] * 50 + [2, 3, 15, 40, 90], "counts"),
        ("value", range(101), "ratings"),
        ("value", [1] * 50 + list(range(1, 11)), "ratings"),
        ("plays", [1, 2, 3], "counts"),
    ],
)
def test_kind_is_inferred_from_name_and_values(write_file, name, values, kind):
    assert load_source(write_file(make_value_tsv(values, name))).dataset.kind == kind


def test_all_ones_are_counts(write_file):
    loaded = load_source(write_file(make_csv_with_column("rating", 1, 1, 1) + "Ilka,Fern,1\n"))
    assert (loaded.dataset.kind, to_dict(loaded)["Ilka"]) == ("counts", {"Fern": 2, "Moss": 1})
    assert load_source(write_file(make_csv_with_column("rating", 1, 1, 1)), kind="ratings").dataset.kind == "ratings"


def test_integers_without_common_scale_raise_question(write_file):
    path = write_file(join_lines("name,a,b,c", *(f"u{n},{n + 9},{30 - n},{2 * n + 5}" for n in range(12))))
    assert get_question(path).missing_options[0].candidates == ["counts", "ratings"]
    assert load_source(path, kind="counts").dataset.matrix.nnz == 36


def test_zeros_below_gap_raise_question(write_file):
    assert "--missing 0" in get_error_message(
        write_file(join_lines("name,A,B,C,D,E", "Ilka,5,0,4,0,3", "Oren,0,4,4,5,0", "Pia,3,5,0,4,4"))
    )
    assert load_source(write_file(join_lines("name,A,B,C", "Ilka,0,1,2", "Oren,3,0,4"))).dataset.matrix.nnz == 6


def test_spike_at_zero_raises_question(write_file):
    ratings = [0] * 30 + [1, 2] + [6, 7, 8, 9] * 12
    path = write_file(join_lines("user,item,rating", *(f"{n % 7},{n},{rating}" for n, rating in enumerate(ratings))))
    assert get_question(path).missing_options[0].option == "missing"


@pytest.mark.parametrize("outlier", [99, -1, -99])
def test_outlier_rating_raises_question(write_file, outlier):
    path = write_file(make_value_tsv([1, 2, 3, 4, 5, outlier]))
    assert re.search(f"--missing[ =]{outlier}", get_error_message(path))
    assert load_source(path, missing=str(outlier)).dataset.scale == (1, 5)


def test_majority_of_zeros_raises_question(write_file):
    path = write_file(make_value_tsv([0, 0, 0, 7, 9], "rating"))
    assert "--missing 0" in get_error_message(path)
    assert (load_source(path, missing=0).dataset.matrix.nnz, load_source(path, missing="none").dataset.matrix.nnz) == (
        2,
        5,
    )
    assert load_source(write_file(make_value_tsv([0, 0, 0, 1], "rating"))).dataset.matrix.nnz == 4
