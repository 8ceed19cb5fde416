"""Words as a dictionary would have them, however they were typed or said."""

import re
from functools import lru_cache

import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.export.anonymise.finding.lexicons import entry_of, is_given_name
from ordcorpus.language.counting_forms import counting_forms, without_typography
from ordcorpus.language.tagging.russian_spelling import in_modern_letters
from ordcorpus.util.arrays import Mask, as_mask, strings

_LETTER = r"[^\W\d_]"
_WORD = re.compile(rf"{_LETTER}+(?:-{_LETTER}+)*")
_WORD_START = re.compile(rf"(?<![^-]){_LETTER}")
_SIGNS = r"(?:[:：\[\]⌈⌉⌊⌋°↑↓^`=]|\((?:h+|э+|[:.…\d]+)\)){1,20}"
SIGNED_WORD = re.compile(rf"(?<!{_LETTER}){_LETTER}+(?:{_SIGNS}{_LETTER}+)+")
_DRAWN_OUT = re.compile(r"(?i)([a-zа-яё])(?:-?\1){2,}")
_DOUBLED_VOWEL = re.compile(r"(?i)([aeiouyаеёиоуыэюя])-?\1")
_MAY_BE_RESPELLED = re.compile(r"(?i)-|(.)\1")


@lru_cache(1 << 16)
def plain_spelling(text: str) -> str:
    r"""Without typography, old letters or drawn-out sounds.

    >>> plain_spelling("Ма-а-аша из-за Сидо-\nрова, Ѳедоръ и ﾀﾅｶ")
    'Маша из-за Сидорова, Федор и タナカ'
    """
    return _WORD.sub(lambda word: _respelled(word[0]), without_typography(text))


def without_inner_signs(text: str) -> str:
    """For a label that no notation was applied to.

    >>> without_inner_signs("Ma:ry and Jo[hn: yes]")
    'Mary and John: yes]'
    """
    return plain_spelling(SIGNED_WORD.sub(_joined, text))


def _joined(signed: re.Match[str]) -> str:
    return re.sub(_SIGNS, "", signed[0]) if is_one_word(signed[0]) else signed[0]


def is_one_word(signed: str) -> bool:
    """Whether its signs stand inside what may be a name, and not between two words.

    >>> [is_one_word(signed) for signed in ("Kha:lid", "ната=ша", "Note:see", "Маша=же")]
    [True, True, False, False]
    """
    parts = re.split(_SIGNS, signed)
    entry = entry_of(joined := "".join(parts))
    if entry.is_known:
        return joined.istitle() or (entry.is_listed and not entry.is_common)
    are_words = len(parts[0]) > 2 and all(entry_of(part).is_known for part in parts)
    return joined.istitle() and not (are_words and entry_of(parts[-1]).is_common)


def have_signs(words: pa.Array, counted: pa.Array) -> Mask:
    """Which tokens have more in them than their counting forms and typography."""
    return as_mask(pc.not_equal(counting_forms(words), counted).fill_null(False))


def plain_words(words: pa.Array, counted: pa.Array, are_emphatic: Mask) -> pa.Array:
    """Tokens, given their counting forms. The capitals of emphatic ones show how they were said."""
    bare = pc.if_else(have_signs(words, counted), counted, None).to_pylist()
    tokens = zip(words.to_pylist(), bare, are_emphatic.tolist(), strict=True)
    return strings([_plain_word(*token) for token in tokens])


def _plain_word(word: str, bare: str | None, is_emphatic: bool) -> str:
    letters = "".join(filter(str.isalpha, word))
    plain = without_inner_signs(bare or word)
    if bare and letters[:1].isupper():
        plain = (
            plain.upper() if letters.isupper() else _WORD_START.sub(lambda m: m[0].upper(), plain)
        )
    if not any(map(str.isupper, letters[1:])):
        return plain
    entry = entry_of(plain)
    # In Russian, a capital inside a word marks its stress: АнЕ.
    if not is_emphatic and (
        plain.isupper() or not (entry.is_listed and "russian" in entry.classes)
    ):
        return plain
    return plain.lower() if entry.is_common and not is_given_name(entry) else plain.capitalize()


def _respelled(word: str) -> str:
    if (modern := in_modern_letters(word.lower())) != word.lower():
        word = modern.upper() if word.isupper() else _with_capitals_of(word, modern)
    if not _MAY_BE_RESPELLED.search(word) or entry_of(word).is_known:
        return word
    single, double = (_DRAWN_OUT.sub(letters, word) for letters in (r"\1", r"\1\1"))
    for shorter in (single, double):
        if shorter != word and len(shorter) > 1 and entry_of(shorter).is_known:
            return shorter
    for shorter in (_DOUBLED_VOWEL.sub(r"\1", single), single.replace("-", "")):
        if (entry := entry_of(shorter)).is_listed and not entry.is_common:
            return shorter
    return single if len(single) > 3 else word


def _with_capitals_of(typed: str, small: str) -> str:
    parts = zip(typed.split("-"), small.split("-"), strict=True)
    return "-".join(new.capitalize() if old[0].isupper() else new for old, new in parts)
