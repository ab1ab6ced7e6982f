import pytest

from tests.sources.file_contents import RATINGS, RATINGS_CSV, make_ratings_csv
from tests.sources.loaders import get_error_message, load_source, render_notices, to_dict
from tui_recommender.output.export import export_rows


def test_multiline_id_is_unwrapped(write_file):
    assert list(to_dict(load_source(write_file('name,Fern,Moss\n"Ilka\nM",4,2\nOren,3,5\n')))) == ["Ilka M", "Oren"]


def test_single_row_needs_no_final_newline(write_file):
    assert to_dict(load_source(write_file(make_ratings_csv() + "Ilka,Fern,4"))) == {"Ilka": {"Fern": 4}}


def test_backslash_escapes_are_detected_after_the_first_chunk(write_file, small_blocks):
    rows = [f'"u{n}","Fern","3"' for n in range(100)]
    text = make_ratings_csv(*rows, r'"Ilka","The \"Owl\"","4"', *rows, r'"Oren","12\", live","2"')
    ratings = to_dict(load_source(write_file(text)))
    assert (ratings["Ilka"], ratings["Oren"]) == ({'The "Owl"': 4}, {'12", live': 2})


def test_thousands_separator_after_the_sample_is_not_a_decimal_point(write_file, small_blocks):
    path = write_file("user,artist,plays\n" + "".join(f"u{n},x,30\n" for n in range(1100)) + "Ilka,x,1.200\n")
    assert "--decimal" in get_error_message(path)
    assert to_dict(load_source(path, decimal="comma"))["Ilka"] == {"x": 1200}


@pytest.mark.parametrize("padded", ["007", "+7", '"007"', " 07"])
@pytest.mark.parametrize("time", ["5", "2024-01-05 08:00"])
def test_padded_id_after_the_sample_stays_distinct(write_file, padded, time):
    rows = "".join(f"{n},1,3,{time}\n" for n in range(1100)) + f"{padded},1,5,{time}\n"
    assert to_dict(load_source(write_file("user,item,rating,time\n" + rows)))["7"] == {"1": 3}


def test_multibyte_separator_is_preserved_within_quotes(write_file):
    assert to_dict(load_source(write_file('Ilka::"std::vector"::4\nOren::Fern::3\n')))["Ilka"] == {"std::vector": 4}


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("Uma,Salt, Sea,4", "4 fields, not 3"),
        ("Uma,4", "2 fields, not 3"),
        ('"Salt, Sea",4', "2 fields, not 3"),
        ("Uma,Fern,great", "“great” is not a number"),
        ("Uma,Fern,1e20", "“1e20” is too large"),
    ],
)
def test_invalid_row_is_skipped_and_reported(write_file, row, reason):
    loaded = load_source(write_file(RATINGS_CSV + row + "\n"))
    assert to_dict(loaded) == RATINGS
    assert f"skipped 1 unreadable row (line 6: {reason})" in render_notices(loaded)


def test_line_numbers_account_for_chunks_and_quoted_newlines(write_file, small_blocks):
    rows = [f'u{n},"a\nb",3' for n in range(100)]
    text = "Title\n\n" + make_ratings_csv(*rows[:40], "Uma,Fern,x", "", *rows[40:], "Uma,a,b,4")
    loaded = load_source(write_file(text))
    assert len(loaded.dataset.users) == 100
    assert "line 84: “x” is not a number; line 206: 4 fields, not 3" in render_notices(loaded)


def test_row_may_omit_unused_columns(write_file):
    assert (
        to_dict(load_source(write_file(RATINGS_CSV.replace("rating", "rating,note").replace("4", "4,nice")))) == RATINGS
    )


def test_exported_formula_escapes_round_trip(tmp_path):
    names = ["=1+1", "'=1+1", "-dash", "@home", "+1", "'tis", "plain"]
    rows = [{"user": name, "item": name, "rating": -2} for name in names]
    export_rows(rows, ["user", "item", "rating"], tmp_path / "out.csv", force=False, protected_paths=[])
    assert to_dict(load_source(tmp_path / "out.csv")) == {name: {name: -2} for name in names}
