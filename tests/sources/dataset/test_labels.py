"""Labels and attributes of users and items."""

import json

from tests.sources.file_contents import RATINGS_CSV, join_lines
from tests.sources.loaders import get_labels, get_tags_by_id, load_source


def test_commas_separate_tags_only_in_tag_columns(write_file):
    write_file(join_lines("item,title,genres,origin", 'Fern,A,"Tea, Cake","Lima, Peru"', "Moss,B,,"), "stock.csv")
    items = load_source(write_file(RATINGS_CSV)).dataset.items
    assert (get_tags_by_id(items, "genres")["Fern"], get_tags_by_id(items, "origin")["Fern"]) == (
        ["Cake", "Tea"],
        ["Lima, Peru"],
    )


def test_user_label_is_also_attribute(write_file):
    label_path = write_file(join_lines("user,party,state", "Ilka,Green,NY", "Oren,Blue,"), "who.csv")
    users = load_source(write_file(RATINGS_CSV), user_labels=label_path).dataset.users
    assert get_labels(users) == {"Ilka": "Green", "Oren": "Blue"}
    assert (get_tags_by_id(users, "party")["Oren"], get_tags_by_id(users, "state")) == (
        ["Blue"],
        {"Ilka": ["NY"], "Oren": []},
    )


def test_attributes_from_data_columns(write_file):
    rows = ["Ilka,7,Tea,Peru", "Ilka,8,Tools,Peru", "Oren,7,Tea,Chad"]
    dataset = load_source(write_file(join_lines("customer,sku,category,Country", *rows))).dataset
    assert get_tags_by_id(dataset.items, "category") == {"7": ["Tea"], "8": ["Tools"]}
    assert get_tags_by_id(dataset.users, "Country") == {"Ilka": ["Peru"], "Oren": ["Chad"]}


def test_review_title_is_not_an_item_label(write_file):
    reviews = ({"user_id": n, "asin": "B1", "rating": 4, "title": f"Lovely {n}", "text": "Yes"} for n in range(6))
    assert load_source(write_file(join_lines(*map(json.dumps, reviews)))).dataset.items.labels is None


def test_labels_are_read_from_columns_of_the_table(write_file):
    loaded = load_source(
        write_file("user_id,user_name,movie_id,title,rating\n1,Sam,7,Owl,4\n2,Sam,8,Owl,3\n30,Pia,900,Elk,\n")
    )
    assert (get_labels(loaded.dataset.users), get_labels(loaded.dataset.items)) == (
        {"1": "Sam", "2": "Sam"},
        {"7": "Owl", "8": "Owl"},
    )
