import pytest

from tests.sources.file_contents import RATINGS, RATINGS_CSV, make_ratings_csv
from tests.sources.loaders import get_error_message, load_source, to_dict
from tests.sources.tables.example_inputs import DELIMITED_VARIANTS


@pytest.mark.parametrize("text", DELIMITED_VARIANTS.values(), ids=DELIMITED_VARIANTS)
def test_text_variants_yield_the_same_ratings(write_file, text):
    assert to_dict(load_source(write_file(text))) == RATINGS


@pytest.mark.parametrize("separator", ["~", "<>", "§", "tab"])
def test_separator_option_is_applied(write_file, separator):
    assert (
        to_dict(load_source(write_file(RATINGS_CSV.replace(",", separator.replace("tab", "\t"))), separator=separator))
        == RATINGS
    )


@pytest.mark.parametrize("item", ["a;b", "a::b", "a|b", "a b c d"])
def test_other_separator_in_every_name_is_not_selected(write_file, item):
    assert to_dict(load_source(write_file(f"Ilka,{item},4\nOren,{item},3\n"))) == {"Ilka": {item: 4}, "Oren": {item: 3}}


@pytest.mark.parametrize(
    ("content", "expected_text"),
    [
        ("", "empty"),
        (" \n\n", "empty"),
        ("\ufeff", "empty"),
        (",,\n,,\n", "empty"),
        ("user,item,rating\n", "empty below its header"),
        (make_ratings_csv("Ilka,Fern,", "Oren,Fern,"), "empty of values"),
        (make_ratings_csv("Ilka,Fern,good", "Oren,Fern,bad", "Pia,Fern,4"), "--scale"),
        (RATINGS_CSV + "Pia,Fe", "truncated"),
        ("user,text,source\nIlka,tea,web\nOren,jam and br", "truncated"),
        ("name,Fern,Moss,Reed\nIlka,4,,1\nOren,3,2", "truncated"),
        ('user,text\nIlka,tea\nOren,"jam and', "truncated"),
        ('user,text\nIlka,tea\nOren,"jam and\nbre', "truncated"),
        ("Ilka\nOren\n", "not a table"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a table"),
        (b"%PDF-1.7\n", "not a table"),
        ("<!DOCTYPE html>\n<p>a, b</p>\n", "not a table"),
    ],
)
def test_error_message_names_the_file(write_file, content, expected_text):
    message = get_error_message(write_file(content, "mine.csv"))
    assert expected_text in message
    assert "mine.csv" in message
