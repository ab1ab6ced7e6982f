"""Splits text into words, identically for the posts of a dataset and for an ad hoc user's text."""

import html
import unicodedata
from collections import Counter

import polars as pl

from ...core.data.id_index import IdIndex
from ...core.data.inflection import CONTRACTIONS, POSSESSIVE_SUFFIX
from ..errors import replace_surrogates

_UNSPACED = r"[[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]&&[\p{L}\p{M}]]"
_LETTER = rf"[\p{{L}}\p{{N}}--{_UNSPACED}]"
_INNER = rf"[\p{{L}}\p{{N}}\p{{M}}_\u200c\u200d--{_UNSPACED}]"
_EMOJI = r"\p{Extended_Pictographic}[\p{Emoji_Modifier}\U000E0020-\U000E007F]*"
_WORD = "|".join(
    [
        rf"{_UNSPACED}+",
        r"[0-9#*]\u20e3",  # a keycap
        r"[a-z](?:\.[a-z])+(?-u:\b)",  # u.s.
        rf"{_LETTER}{_INNER}*(?:'{_LETTER}{_INNER}*)*",
        r"\p{Regional_Indicator}{2}",
        rf"{_EMOJI}(?:\u200d{_EMOJI})*",
    ]
)
_NON_WORDS = "|".join(
    [
        rf"(?:https?://|(?-u:\b)www\.|[a-z0-9][a-z0-9.-]*\.[a-z]{{2,}}/)[^\s<>{_UNSPACED}]*",
        rf"{_LETTER}[{_INNER}.+'%\-]*@[{_INNER}\-]+(?:\.[{_INNER}\-]+)+",  # e-mail addresses
        r"\x1b\[[0-9;]*m",  # ANSI colour codes
        rf"@(?:{_INNER}+|{_UNSPACED}+)(?:'s(?-u:\b))?",
    ]
)
# An attribute must have a value, so that "a <b and c> d" keeps its words.
_ATTRIBUTE = r"""\s+[a-z][\w:-]*\s*=\s*(?:"[^"]*"|'[^']*'|[^\s<>]+)(?:\s+[a-z][\w:-]*)*?"""
_INLINE_TAGS = rf"(?i)</?(?:a|b|i|u|s|em|strong|span|font|mark|code|small|sub|sup)(?:{_ATTRIBUTE})*\s*/?>"
_BLOCK_TAGS = "(?is)" + "|".join(
    [
        r"<!--.*?-->|<script\b.*?</script>|<style\b.*?</style>",
        r"</[a-z][a-z0-9]*>",
        r"<(?:p|br|hr|div|li|ul|ol|h[1-6]|pre|blockquote|table|thead|tbody|tr|td|th|html|head|body|del|figure)\s*/?>",
        rf"<[a-z][a-z0-9]*(?:{_ATTRIBUTE})+\s*/?>",
    ]
)
# NFKC would turn trademark signs into letters, and format characters would split a word or duplicate an emoji.
_CHARACTER_MAP = str.maketrans(
    dict.fromkeys("’‘ʼ´", "'") | dict.fromkeys("©®™℠", " ") | dict.fromkeys("\ufe0e\ufe0f\xad\u2060", "")
)


def strip_markup(texts: pl.Series) -> pl.Series:
    """Return `texts` without HTML tags. An inline tag does not split a word, and a block tag does."""
    if not texts.str.contains("<", literal=True).any():
        return texts
    return texts.str.replace_all(_INLINE_TAGS, "").str.replace_all(_BLOCK_TAGS, " ")


def tokenize_texts(texts: pl.Series) -> pl.DataFrame:
    """Return one row per occurrence of a word, with the columns "word" and "text", an index into `texts`."""
    non_ascii = texts.str.contains(r"[&[:^ascii:]]").arg_true()  # an HTML entity may encode any character
    normalised = pl.Series([*map(_normalise_text, texts.gather(non_ascii))], dtype=pl.String)
    folded = texts.str.to_lowercase().scatter(non_ascii, normalised)
    matches = folded.str.replace_all(_NON_WORDS, " ").str.extract_all(_WORD)
    words = matches.to_frame("word").with_row_index("text").explode("word")
    word = pl.col("word")
    noun = word.str.strip_suffix(POSSESSIVE_SUFFIX)
    words = words.with_columns(pl.when(word.is_in(CONTRACTIONS)).then(word).otherwise(noun))
    words = words.filter(word.str.contains(r"[^\p{N}'_]"))
    is_unspaced = words["word"].str.contains(f"^{_UNSPACED}")
    if not is_unspaced.any():
        return words
    return pl.concat([words.filter(~is_unspaced), _split_into_bigrams(words.filter(is_unspaced))])


def count_words(text: str, vocabulary: IdIndex) -> dict[int, float]:
    """Return how often `text` contains each word of `vocabulary`, by the word's index."""
    counts = Counter(tokenize_texts(strip_markup(pl.Series([replace_surrogates(text)])))["word"])
    return {item: float(count) for word, count in counts.items() if (item := vocabulary.find(word)) is not None}


def split_query(query: str) -> tuple[list[str], list[str]]:
    """Return the words of `query`, and its tokens that have none, such as numbers, links and @mentions."""
    tokens = strip_markup(pl.Series([query])).item().split()
    occurrences = tokenize_texts(pl.Series(tokens, dtype=pl.String))
    has_words = set(occurrences["text"])
    non_words = [token for index, token in enumerate(tokens) if index not in has_words]
    # Punctuation between words is not a term.
    return occurrences["word"].to_list(), [token for token in non_words if any(map(str.isalnum, token))]


def _normalise_text(text: str) -> str:
    normalised = unicodedata.normalize("NFKC", html.unescape(text).translate(_CHARACTER_MAP))
    return unicodedata.normalize("NFKC", normalised.casefold())


def _split_into_bigrams(runs: pl.DataFrame) -> pl.DataFrame:
    """Return overlapping character bigrams, which serve as the words of a script without spaces."""
    word, run = pl.col("word"), pl.col("run")
    characters = runs.with_row_index("run").with_columns(word.str.extract_all(r".\p{M}*")).explode("word")
    has_next = run.eq_missing(run.shift(-1))
    has_previous = run.eq_missing(run.shift(1))
    bigram = pl.when(has_next).then(word + word.shift(-1)).when(~has_previous).then(word)
    return characters.select("text", word=bigram).drop_nulls()
