import pytest

from tui_recommender import Recommender
from tui_recommender.core.settings import DEFAULT_TEXT_MODEL
from tui_recommender.output.flags import render_with_flags
from tui_recommender.sources.embedding.encoder import get_encoder
from tui_recommender.sources.embedding.language import is_english_only

ENGLISH = "My suitcase never arrived and nobody answers the phone"
SPANISH = "Mi maleta nunca llegó y nadie contesta el teléfono"


def list_notices(texts):
    return get_encoder(DEFAULT_TEXT_MODEL).list_notices(texts)


@pytest.mark.parametrize(
    "text",
    [
        SPANISH,
        "Ich habe meinen Koffer verloren und niemand antwortet",
        "Мой чемодан потерялся",
        "行李丢了 https://example.com/luggage",
        "กระเป๋าหาย",
        "मेरा सामान खो गया",
    ],
)
def test_other_language_gets_a_notice_that_names_the_option(text):
    [notice] = list_notices([text])
    assert notice.code == "text_not_english"
    assert "--text-model" in render_with_flags(notice)


@pytest.mark.parametrize(
    "text",
    [ENGLISH, "", "🙂 42", "soccer", "Met Zbigniew Wojciechowski at the café @xqzt #qwrtz", "𝐛𝐢𝐠 𝐧𝐞𝐰𝐬 today"],
)
def test_english_gets_no_notice(text):
    assert list_notices([text]) == []


def test_notice_needs_a_share_of_the_texts():
    assert list_notices([SPANISH] + [ENGLISH] * 99) == []
    [notice] = list_notices([SPANISH, ENGLISH] * 2000)
    assert notice.parameters["share"] == pytest.approx(0.5, abs=0.1)


def test_notice_reaches_neighbours_and_search_results(write_lines):
    recommender = Recommender(write_lines("posts.csv", "user,text", f"Ana,{SPANISH}", f"Eva,{SPANISH} hoy"))
    for rows in (recommender.neighbours("Ana", "semantic"), recommender.search_posts("luggage", metric="semantic")):
        assert "text_not_english" in [notice.code for notice in rows.notices]


def test_multilingual_vocabulary_is_not_english_only():
    assert not is_english_only(lambda word: [0])
