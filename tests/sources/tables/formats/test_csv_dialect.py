import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.sources.file_contents import RATINGS, make_ratings_csv
from tests.sources.loaders import load_source, render_notices, to_dict

NAMES = st.text('ab7 0,;"\t|:é😀\\', min_size=1, max_size=6).map(str.strip).filter(bool)


@pytest.mark.parametrize(
    ("raw_field", "expected"),
    [
        ('"Owl, The"', "Owl, The"),
        ('"The ""Owl"", two"', 'The "Owl", two'),
        (r'"The \"Owl\", two"', 'The "Owl", two'),
        ('12" Single', '12" Single'),
        ('"Weird Al" Live', '"Weird Al" Live'),
        ('"Unclosed', '"Unclosed'),
        ('"Two\nlines"', "Two lines"),
        ('"C:\\"', "C:\\"),
    ],
)
def test_quoted_field_is_unescaped(write_file, raw_field, expected):
    loaded = load_source(write_file(make_ratings_csv("Ada,Fern,1", f"Ilka,{raw_field},4", "Oren,Fern,3")))
    assert to_dict(loaded) == {"Ada": {"Fern": 1}, "Ilka": {expected: 4}, "Oren": {"Fern": 3}}
    assert not loaded.notices


def test_stray_quotes_in_posts_merge_no_rows(write_file):
    texts = ['"half a thought', "plain", 'twelve inches"', '"so" to speak', '"whole"']
    loaded = load_source(write_file("user\ttext\n" + "".join(f"u{n}\t{text}\n" for n, text in enumerate(texts))))
    assert list(loaded.dataset.posts.texts) == texts


@pytest.mark.parametrize("separator", [",", ";", "\t", "::"])
@pytest.mark.parametrize("padding_count", [0, 1500])
def test_two_stray_quotes_merge_no_rows(write_file, separator, padding_count):
    rows = [*(f"u{n},Fern,3" for n in range(padding_count)), 'Ilka,"Odd Owl,4', "Oren,Fern,3", 'Pia,Single 12",1']
    ratings = to_dict(load_source(write_file(make_ratings_csv(*rows).replace(",", separator))))
    assert [ratings[user] for user in ("Ilka", "Oren", "Pia")] == [{'"Odd Owl': 4}, {"Fern": 3}, {'Single 12"': 1}]


def test_stray_quotes_in_an_unused_column_merge_no_rows(write_file):
    text = 'user,item,rating,note\nIlka,Fern,4,"so\nIlka,Moss,2.5,\nOren,Fern,3,\nOren,Moss,5,12"\n'
    assert to_dict(load_source(write_file(text))) == RATINGS


@pytest.mark.parametrize("padding_count", [0, 1500])
def test_stray_quotes_in_tab_separated_posts_merge_no_rows(write_file, padding_count):
    texts = ["tea"] * padding_count + ['"rye bread', "oats", 'a screen of 27"']
    loaded = load_source(write_file("user\ttext\n" + "".join(f"u{n}\t{text}\n" for n, text in enumerate(texts))))
    assert list(loaded.dataset.posts.texts) == texts


@pytest.mark.parametrize("separator", [",", "\t"])
def test_quoted_post_may_span_lines(write_file, separator):
    post = "Lovely bread\n\nThanks, Oren"
    loaded = load_source(write_file(f'user{separator}text\nIlka{separator}"{post}"\nOren{separator}oats\n'))
    assert list(loaded.dataset.posts.texts) == [post, "oats"]


def test_multiline_row_is_not_split(write_file):
    text = 'order,user,item,note,rating,a,b\n1,Ilka,Fern,"white\nlamp",4,2,3\n2,Oren,Fern,,3,2,3\n'
    assert to_dict(load_source(write_file(text))) == {"Ilka": {"Fern": 4}, "Oren": {"Fern": 3}}


def test_stray_quote_does_not_affect_quoted_fields_in_its_row(write_file):
    assert to_dict(load_source(write_file(make_ratings_csv('"Ilka","Weird Al" Live,"4"')))) == {
        "Ilka": {'"Weird Al" Live': 4}
    }


def test_stray_quote_does_not_affect_other_rows(write_file):
    loaded = load_source(write_file('"user","item","rating"\n"Ilka","Fern",4\n"Oren","Fern",3\n"Pia",12" Single,2\n'))
    assert to_dict(loaded) == {"Ilka": {"Fern": 4}, "Oren": {"Fern": 3}, "Pia": {'12" Single': 2}}


@settings(max_examples=80, derandomize=True, deadline=None)
@given(
    st.dictionaries(
        NAMES, st.dictionaries(NAMES, st.sampled_from([1, 2.5, 3.7, -4]), min_size=1, max_size=4), min_size=1
    ),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
)
def test_csv_module_output_round_trips(tmp_path_factory, ratings, separator, quoting):
    text = io.StringIO()
    rows = [(user, item, value) for user, values in ratings.items() for item, value in values.items()]
    csv.writer(text, delimiter=separator, quoting=quoting).writerows([("user", "item", "rating"), *rows])
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_bytes(text.getvalue().encode())
    assert to_dict(load_source(path)) == ratings


@pytest.mark.parametrize("invalid_row", ["Sam,a,b,4", 'Sam,"a",b,4', "Sam"])
def test_stray_quotes_next_to_an_invalid_row_merge_no_rows(write_file, invalid_row):
    loaded = load_source(write_file(make_ratings_csv('Ilka,"Heroes,4', 'Oren,12",3', 'Pia,7" single,2', invalid_row)))
    assert to_dict(loaded) == {"Ilka": {'"Heroes': 4}, "Oren": {'12"': 3}, "Pia": {'7" single': 2}}
    assert "line 5" in render_notices(loaded)
