"""Splitting text into words."""

from collections import Counter

import pytest

from tests.sources.loaders import load_source, to_dict
from tui_recommender.sources.dataset.tokenizer import count_words

TEXTS = {
    "@oren Jam &amp; #jam https://example.org/a1 42": "jam jam",
    "RT @a_b: the tea, (www.tea.org) t.co/x1 me@tea.org 3.5 1,000 50%": "tea",
    "tea josé.núñez@example.org O’Neil@example.org a%b+c@bücher-stube.example иван@пример.рф": "tea",
    "再见me@example.org你好": "再见 你好",
    "baker's baker’s BAKER&#39;S 'baker'": "baker baker baker baker",
    "dog's dogs' @oren's 2020's let's it’s": "dog dogs",
    "we’ve tea\njam\ttea\u00a0jam": "tea jam tea jam",
    "Straße STRASSE ｔｅａ Tea™ ﬁg": "strasse strasse tea tea fig",
    "café cafe\u0301 किताब": "café café किताब",
    "ΟΔΟΣ οδος": "οδοσ οδοσ",
    "covid-19 b12 U.S. tea/jam": "covid b12 u.s tea jam",
    "tea👩‍👩‍👧👍🏽 ❤️❤ 🇩🇪🇫🇷 ©": "tea 👩‍👩‍👧 👍🏽 ❤ ❤ 🇩🇪 🇫🇷",
    "我喜欢茶。茶 iPhoneが好き": "我喜 喜欢 欢茶 茶 iphone が好 好き",
    "@oren你好 https://a.cn/x再见": "你好 再见",
    '<b>tea</b><br />jam <a href="https://a.org">figs</a> \x1b[31mrye\x1b[0m': "tea jam figs rye",
    "ชาดี": "ชา าดี",
}


@pytest.mark.parametrize(("text", "words"), TEXTS.items())
def test_posts_and_ad_hoc_text_have_same_words(text, words):
    loaded = load_source({"Ilka": text})
    assert to_dict(loaded)["Ilka"] == Counter(words.split())
    assert {
        loaded.dataset.items.ids[item]: count for item, count in count_words(text, loaded.dataset.items).items()
    } == Counter(words.split())


def test_count_words_ignores_unknown_words():
    assert (
        count_words("the figs \udc80", load_source({"Ilka": "tea"}).dataset.items)
        == count_words("", load_source({"Ilka": "tea"}).dataset.items)
        == {}
    )


@pytest.mark.parametrize(
    ("post", "words"),
    [
        ('<p>rye <a class="mention" rel=tag>bread</a></p><p>oats</p>', {"rye", "bread", "oats"}),
        ("r<b>y</b>e<br/>oats<script>var x</script>", {"rye", "oats"}),
        ("rye <b and oats> bread", {"rye", "b", "oats", "bread"}),
        ("rye QT @oren bread", {"rye", "bread"}),
    ],
)
def test_markup_is_stripped(post, words):
    assert set(to_dict(load_source([{"user": "Ilka", "text": post}]))["Ilka"]) == words
