"""Refusing an encoding that was detected on too little evidence. No other is ever tried instead."""

import re
from pathlib import Path

from ordcorpus.errors import SourceError

TELLING_LETTERS = 20
"""With this many different characters beyond ASCII, any detected encoding is believed."""
_USUALLY_ENOUGH = 2000

# Those of Windows in our users' countries, each with what a word looks like in it.
_USUAL = {
    "cp1252": r"[A-Za-z][À-ÿŒœ]|[À-ÿŒœ][A-Za-z]|\A[^À-ÿ]*\Z",
    "cp1251": "[ЁА-яё]{2}",
    "cp932": "[ぁ-ヿ一-鿿]{2}",
}
_FIRST_DOUBT = re.compile(r"[A-Za-z]{0,20}[^\0-\x7f](?:[A-Za-z]|[^\0-\x7f]){0,20}")


def refuse_doubtful_encoding(data: bytes, encoding: str, path: Path) -> None:
    """The bytes of voilà are also the Baltic voilą, and a lone Ж is also Æ."""
    if encoding.startswith(("utf", "iso2022")):
        return
    text = data.decode(encoding, "replace")
    doubt = _FIRST_DOUBT.search(text)
    if doubt is None or _is_telling(text[:_USUALLY_ENOUGH]) or _is_telling(text):
        return
    for usual, word in _USUAL.items():
        if data.decode(usual, "replace") == text and re.search(word, text):
            return
    cause = (
        f'too few letters to tell the encoding: as {encoding}, this line has "{doubt[0]}". '
        "Save the file as UTF-8, or give it alone with --encoding "
        "(cp1252 for Western Europe, cp1251 for Russian, cp932 for Japanese)"
    )
    raise SourceError(path, cause, len(re.findall(r"\r\n?|\n", text[: doubt.start()])) + 1)


def _is_telling(text: str) -> bool:
    return sum(not char.isascii() for char in set(text)) >= TELLING_LETTERS
