"""Datasets of posts."""

import runpy

import numpy as np
import polars as pl

from tests.sources.file_contents import MIDNIGHT, join_lines
from tests.sources.loaders import get_error_message, get_notice, load_source, to_dict
from tui_recommender.core.settings import Settings
from tui_recommender.sources.loading import load_dataset
from tui_recommender.sources.options import ReadOptions
from tui_recommender.sources.samples import get_sample_path


def test_stop_words_option(write_file):
    posts = {"Ilka": "The tea, the jam"}
    assert to_dict(load_source(posts, stop_words="none"))["Ilka"] == {"the": 2, "tea": 1, "jam": 1}
    assert to_dict(load_source(posts, stop_words=write_file("TEA\nfigs, jam\n")))["Ilka"] == {"the": 2}
    assert to_dict(load_source(posts, stop_words=write_file("")))["Ilka"] == {"the": 2, "tea": 1, "jam": 1}


def test_user_without_words_is_retained(write_file):
    loaded = load_source(write_file("user,text\nIlka,tea\nOren,!!!\nPia,\n"))
    assert to_dict(loaded) == {"Ilka": {"tea": 1}, "Oren": {}, "Pia": {}}
    assert get_notice(loaded, "users_without_words").parameters == {"user_count": 2}


def test_posts_without_words_raise_error(write_file):
    assert "no words" in get_error_message(write_file("user,text\nIlka,!!!\nOren,the 42\n"))


def test_posts_retain_authors_and_words(write_file, small_blocks):
    loaded = load_source(write_file("user,text\n" + "".join(f'u{n % 7},"tea,\nw{n}"\n' for n in range(100))))
    posts = loaded.dataset.posts
    assert [posts.texts[post] for post in np.flatnonzero(posts.author == 3)[:2]] == ["tea,\nw3", "tea,\nw10"]
    by_author = [loaded.dataset.posts.words[loaded.dataset.posts.author == user].sum(axis=0) for user in range(7)]
    assert np.array_equal(by_author, loaded.dataset.matrix.toarray())
    assert loaded.dataset.matrix.has_canonical_format


def test_posts_retain_times(write_file):
    loaded = load_source(
        write_file(join_lines("user,text,created_at", "Ilka,rye,2021-03-14", ",spam,2021-01-01", "Oren,oats,"))
    )
    np.testing.assert_array_equal(loaded.dataset.posts.time, [MIDNIGHT, np.nan])


def test_transposed_posts_are_limited_to_vocabulary():
    loaded = load_dataset({"Ilka": "tea tea jam", "Oren": "tea"}, ReadOptions(transpose=True), Settings(vocabulary=1))
    assert to_dict(loaded) == {"tea": {"Ilka": 2, "Oren": 1}}


def test_posts_sample_matches_its_generator(tmp_path):
    runpy.run_path(str(get_sample_path("posts").with_name("make_posts.py")))["write_posts"](tmp_path / "posts.csv")
    assert pl.read_csv(tmp_path / "posts.csv").equals(pl.read_csv(get_sample_path("posts")))
    posts = np.bincount(load_source("posts").dataset.posts.author)
    assert len(posts) == 25_000
    assert (posts <= 2).mean() > 0.8
    assert posts.max() > 30
