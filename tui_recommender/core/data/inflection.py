"""English possessives, plurals and regular verb forms. The rules prefer a missed form to a wrong one."""

import re

from .stop_words import load_stop_words

POSSESSIVE_SUFFIX = "'s"
CONTRACTIONS = tuple(
    f"{word}'s"
    for word in "he here how it let she that there what when where who why".split()  # noqa: SIM905
)

_MIN_BASE_LENGTH = 3
_MAX_SUFFIX_LENGTH = 4  # "ping" in "stopping"
_IRREGULAR_PLURALS = {
    "child": "children",
    "foot": "feet",
    "half": "halves",
    "knife": "knives",
    "man": "men",
    "mouse": "mice",
    "shelf": "shelves",
    "thief": "thieves",
    "tooth": "teeth",
    "wife": "wives",
    "wolf": "wolves",
    "woman": "women",
}
# The rules would derive each of these from an unrelated word, such as "news" from "new".
_FALSE_INFLECTIONS = frozenset(
    {"news", "goods", "odds", "lens", "mars", "alps", "united", "wicked", "evening", "earring", "herring", "inning"}
)
_VOWEL = re.compile("[aeiouy]")
_CONSONANT_AND_Y = re.compile("[^aeiou]y$")
_DOUBLING_ENDING = re.compile("(?:qu|[^aeiou])[aeiou][bdgklmnprt]$")


def strip_possessive(word: str) -> str:
    """Return the case-folded `word` without a trailing 's, unless it is one of `CONTRACTIONS`."""
    return word if word in CONTRACTIONS else word.removesuffix(POSSESSIVE_SUFFIX) or word


def list_word_forms(word: str) -> list[str]:
    """Return `word`, then each spelling that shares a base form with it. Many are not words: filter by a vocabulary."""
    if not (word.isascii() and word.isalpha()) or word in load_stop_words():
        return [word]
    stems = [word[: len(word) - length] for length in range(min(_MAX_SUFFIX_LENGTH + 1, len(word)))]
    bases = [stem + ending for stem in stems for ending in ("", "e", "y", "ie")]
    bases += [base for base, plural in _IRREGULAR_PLURALS.items() if plural == word]
    paradigms = ({base, *_inflect_base(base)} for base in bases if len(base) >= _MIN_BASE_LENGTH)
    forms = {form for paradigm in paradigms if word in paradigm for form in paradigm}
    return [word, *sorted(forms - {word} - load_stop_words())]


def _inflect_base(base: str) -> set[str]:
    if base in load_stop_words():
        return set()
    if base in _IRREGULAR_PLURALS:
        return {_IRREGULAR_PLURALS[base]}
    return {*_list_plurals(base), *_list_participles(base)} - _FALSE_INFLECTIONS


def _list_plurals(base: str) -> list[str]:
    if _CONSONANT_AND_Y.search(base):
        return [f"{base[:-1]}ies"]
    if base.endswith(("s", "x", "z", "sh")):
        return [f"{base}es"]
    if base.endswith(("ch", "o")):  # "techs" and "matches"; "photos" and "heroes"
        return [f"{base}s", f"{base}es"]
    return [f"{base}s"]


def _list_participles(base: str) -> list[str]:
    if _CONSONANT_AND_Y.search(base):
        return [f"{base[:-1]}ied", f"{base}ing"]
    if base.endswith("ie"):
        return [f"{base}d", f"{base[:-2]}ying"]
    if base.endswith("ee"):  # "agreed", but "seed" and "feed" are unrelated to "see" and "fee"
        return [f"{base}ing", f"{base}d"] if len(base) > _MIN_BASE_LENGTH else [f"{base}ing"]
    stems = [base.removesuffix("e")]
    if ending := _DOUBLING_ENDING.search(base):
        # One syllable always doubles, so "caring" is not from "car". In longer words it depends on the stress.
        is_monosyllabic = not _VOWEL.search(base[: ending.start()])
        stems = [base + base[-1]] if is_monosyllabic else [base + base[-1], base]
    return [stem + suffix for stem in stems if _VOWEL.search(stem) for suffix in ("ed", "ing")]
