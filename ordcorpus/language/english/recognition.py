"""Telling English from the other languages that are written in Latin letters."""

import re
from collections import Counter
from functools import lru_cache
from typing import Literal

from ordcorpus.language.english.dictionary import english_dictionary
from ordcorpus.language.english.morphology import known_lemmas, split_contraction

_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)*")
_MOST_WORDS = 300
_SHORT_WORD, _SHORT_TEXT = 2, 12
"""In letters, and in words."""
_ENGLISH_SHARE, _AMONG_ENGLISH_TEXTS = 0.8, 0.6
_FEWEST_COMMON = 2
"""A single word may be any language's: mama, hand, animal."""


def is_english(text: str, *, is_expected: bool = False) -> bool:
    """Whether four fifths of the words are English. Among English texts, fewer will do.

    Names tell nothing, and nor do words of a letter or two, which every language and every
    phonetic alphabet has.

    >>> is_english("Mary rolled the barrel."), is_english("Hij was in de war, of niet?")
    (True, False)
    """
    words = _WORD.findall(text.replace("’", "'"))
    if is_expected and len(words) <= _SHORT_TEXT:
        return "".join(words).isascii()
    verdicts = Counter(map(_verdict, words[:: len(words) // _MOST_WORDS + 1]))
    english = verdicts["common"] + verdicts["rare"]
    share = _AMONG_ENGLISH_TEXTS if is_expected else _ENGLISH_SHARE
    return (
        verdicts["common"] >= max(_FEWEST_COMMON, verdicts.total() / 5)
        and english >= share * (english + verdicts["foreign"])
        and english >= verdicts["name"]
    )


@lru_cache(50_000)
def _verdict(word: str) -> Literal["short", "common", "rare", "name", "foreign"]:
    if len(word) <= _SHORT_WORD:
        return "short" if word.isascii() else "foreign"
    dictionary, host = english_dictionary(), split_contraction(word.lower())[0]
    if any(reading.pos != "PROPN" for reading in dictionary.attested(host)):
        return "common"
    if known_lemmas(host, dictionary).keys() - {"PROPN"}:
        return "rare"
    # In a transcript, names have no capitals.
    return "foreign" if word.islower() and host not in dictionary else "name"
