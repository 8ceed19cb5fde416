"""Letters that look the same in the Latin and the Cyrillic alphabet."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ordcorpus.errors import listing

_LATIN = "aceopxykëABCEHKMOPTXYË"
_CYRILLIC = "асеорхукёАВСЕНКМОРТХУЁ"
TO_CYRILLIC = str.maketrans(_LATIN, _CYRILLIC)
_TO_LATIN = str.maketrans(_CYRILLIC, _LATIN)

_ANY_LATIN, _ANY_CYRILLIC = "A-Za-z\u00c0-\u02af", "\u0400-\u04ff"
_has_cyrillic = re.compile(f"[{_ANY_CYRILLIC}]").search
has_latin = re.compile(f"[{_ANY_LATIN}]").search
_has_plain_latin = re.compile(f"(?![{_LATIN}])[{_ANY_LATIN}]").search
_WORD = re.compile(r"(?:[^\W\d_]\u0301?)+")
_WORD_EDGE = r'\s,.!?/…()\[\]{}<>«»„“”"'
# A word of nothing but look-alikes, with whatever hyphens join to it: (a-a), a-то.
_LONE_WORD = re.compile(
    rf"(?<![^{_WORD_EDGE}])(?:[{_ANY_CYRILLIC}]+-)*(?P<latin>[{_LATIN}]+)"
    rf"(?:-[{_LATIN}]+|-[{_ANY_CYRILLIC}]+)*(?=-?(?![^{_WORD_EDGE}]))"
)


class LookAlike(NamedTuple):
    span: tuple[int, int]
    message: str
    meant: str


def mixes_alphabets(text: str) -> bool:
    return bool(_has_cyrillic(text) and has_latin(text))


def is_mostly_cyrillic(text: str) -> bool:
    """Look-alikes have no say, since they are what is in doubt."""
    sample = re.sub(f"[{_LATIN}{_CYRILLIC}]", "", text[:2000])
    return len(re.findall(f"[{_ANY_CYRILLIC}]", sample)) > len(re.findall("[A-Za-z]", sample))


def look_alikes(label: str, *, in_cyrillic_speech: bool) -> Iterator[LookAlike]:
    """The words with letters from the wrong alphabet. SMS-ка and iPhoneом have none."""
    for match in _WORD.finditer(label):
        if mixes_alphabets(word := match[0]):
            cyrillic, latin = word.translate(TO_CYRILLIC), word.translate(_TO_LATIN)
            if not has_latin(cyrillic):
                yield _described(match, cyrillic, "Latin")
            elif not _has_cyrillic(latin) and sum(map(str.__ne__, word, latin)) == 1:
                yield _described(match, latin, "Cyrillic")
    if in_cyrillic_speech and not _has_plain_latin(label):
        for match in _LONE_WORD.finditer(label):
            # Capitals may be meant as they are: витамин C, XX век. So may ok.
            if not (match["latin"].isupper() or "k" in match[0]) or match.span() == (0, 1):
                yield _described(match, match[0].translate(TO_CYRILLIC), "Latin")


def _described(match: re.Match[str], meant: str, alphabet: str) -> LookAlike:
    wrong = dict.fromkeys(old for old, new in zip(match[0], meant, strict=True) if old != new)
    return LookAlike(match.span(), f'"{match[0]}" has the {alphabet} {listing(wrong)}', meant)


def skeleton(name: str) -> str:
    """What names share if they differ only by case, spaces or look-alikes.

    >>> skeleton("Sреaker "), skeleton("М1") == skeleton("m1")
    ('speaker', True)
    """
    return "".join(name.upper().translate(_TO_LATIN).casefold().split())
