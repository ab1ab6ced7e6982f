"""Detects texts that an English sentence model cannot read, from their script and from how they are tokenised."""

import re
import unicodedata
from collections.abc import Callable

type Tokenize = Callable[[str], list[int]]

_MARKUP = re.compile(r"https?://\S+|www\.\S+|[@#&]\w+")
_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?")
_ENGLISH_PROBE = ["because", "people", "should", "through", "yesterday", "which"]
_FOREIGN_PROBE = ["человек", "который", "también", "zwischen", "toujours", "não"]
_MIN_WORD_COUNT = 4  # fewer words do not distinguish another language from rare English words
_MIN_SPLIT_SHARE = 0.5


def is_english_only(tokenize: Tokenize) -> bool:
    """Return whether the vocabulary has common English words, and lacks those of other major languages."""
    return _compute_split_share(_ENGLISH_PROBE, tokenize) == 0 and _compute_split_share(_FOREIGN_PROBE, tokenize) > 0.5


def is_foreign(text: str, tokenize: Tokenize) -> bool:
    """Return whether `text` is mostly in a non-Latin script, or an English vocabulary lacks many of its words."""
    words = _WORD.findall(unicodedata.normalize("NFKC", _MARKUP.sub(" ", text)))
    letters = "".join(words)
    non_latin_count = sum(
        letter.isalpha() and not unicodedata.name(letter, "").startswith("LATIN")
        for letter in letters
        if not letter.isascii()
    )
    if non_latin_count > len(letters) / 2:
        return True
    # Names and contractions are split in English too, and any vocabulary has the words of one or two letters.
    common_words = [word for word in words if word.islower() and word.isalpha() and len(word) > 2]
    return len(common_words) >= _MIN_WORD_COUNT and _compute_split_share(common_words, tokenize) > _MIN_SPLIT_SHARE


def _compute_split_share(words: list[str], tokenize: Tokenize) -> float:
    """Return the share of `words` that take more than one token."""
    return sum(len(tokenize(word)) > 1 for word in words) / len(words)
