"""Words and marks of any notation, spelled for a CHAT main line."""

import re

import regex

from ordcorpus.formats.speech.spoken import SpokenToken
from ordcorpus.formats.speech.tier_writing import ConversionLosses
from ordcorpus.model.kinds import COUNTED_KINDS, PAUSE

_CONTROL = re.compile("[\0-\x1f\x7f\ud800-\udfff]")
_SECONDS = re.compile(r"(\d+)[.,](\d+)")
_NOT_IN_A_CODE = re.compile(r"[\[\]<>()]")
_NOT_IN_A_NAME = regex.compile(r"(?:[^\p{L}\p{M}\p{N}'’-]|(?<=[^\p{L}\p{M}\p{N}])['’-])+")
# CHAT takes these for syntax: a word that was not said, unintelligible speech, and separators.
_RESERVED = re.compile(
    r"^0(?:[0-9]*\.(?=[0-9]))?|^(?:xxx?|yyy?|www)(?![^\W\d])|(?<=[0-9])[,:/](?=[0-9])",
    re.IGNORECASE,
)
_WIDE = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}
_WORD = regex.compile(
    r"['’]?[\p{L}\p{N}](?:[\p{L}\p{N}\p{M}'’+_~=#˥-˩꜀-꜖-]|[·´](?=\p{L})|(?<=\d)[.．，：／](?=\d))*"
)
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]")
_UNSPACED_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}+_-]*")
_SIGNS_OF_PROSODY = regex.compile(r"[ˈˌºΫ]|(?<=\p{Latin})Ἡ")
_REFUSED_BY_CHECK = re.compile(r"[0-9=#]|[-_+~](?![^\W_])")


def one_line(text: str) -> str:
    return " ".join(_CONTROL.sub(" ", text).split())


def as_name(text: str) -> str:
    """One word, with CHAT's underscore for whatever else it had.

    >>> as_name("Ann (Lee)"), as_name("U.S.")
    ('Ann_Lee', 'U_S')
    """
    return _NOT_IN_A_NAME.sub("_", text).strip("_-")


def spelling(word: str) -> str | None:
    """One that is counted as this word, if CHAT has any. A wide sign counts as the narrow one.

    >>> [spelling(word) for word in ("1.5", "0", "10:30", "AT&T")]
    ['1.5', '０', '10：30', None]
    """
    widened = _RESERVED.sub(lambda reserved: reserved[0].translate(_WIDE), word)
    pattern = _UNSPACED_WORD if _UNSPACED.search(word) else _WORD
    return widened if pattern.fullmatch(widened) and not _SIGNS_OF_PROSODY.search(word) else None


def nearest_spelling(word: str) -> str:
    """Empty for a word without a letter or a digit."""
    plainer = as_name(_SIGNS_OF_PROSODY.sub("", word))
    return spelling(word) or spelling(plainer) or spelling(re.sub("['’]", "", plainer)) or ""


def in_chat(token: SpokenToken, tier: str, changes: ConversionLosses) -> str:
    if token.kind == PAUSE:
        seconds = _SECONDS.search(token.word)
        return f"({seconds[1]}.{seconds[2]})" if seconds else "(.)"
    if token.kind == "unintelligible":
        return "xxx"
    if token.kind == "fragment" and (fragment := as_name(token.plain)):
        return f"&+{fragment}"
    as_code = one_line(_NOT_IN_A_CODE.sub(" ", token.word)) or "mark"
    if token.kind not in COUNTED_KINDS:
        changes.add("other marks written as events, such as [^ laughs]", tier, 1)
        return f"[^ {as_code}]"
    if not (word := nearest_spelling(token.plain)):
        changes.add("words that CHAT cannot spell written as events, and not counted", token.word)
        return f"[^ {as_code}]"
    if _REFUSED_BY_CHECK.search(word):
        changes.add("words kept, whose digits or signs CLAN's CHECK wants spelled out", word)
    if not spelling(token.plain):
        changes.add("words that CHAT cannot spell respelled", f"{token.plain} as {word}")
        return f"{word} [= {as_code}]"
    if word != token.plain:
        changes.add("words given wide signs, so that CHAT counts them", f"{token.plain} as {word}")
    if token.plain != token.word:
        changes.add("signs within words left out", tier, 1)
    return word
