"""What a word is, and the attributes that follow from a token's spelling."""

import re
from unicodedata import normalize

import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.language.counting_forms import INVISIBLE, JOINERS, counting_forms
from ordcorpus.model.batch import with_columns
from ordcorpus.model.kinds import PUNCTUATION, WORD
from ordcorpus.model.values import composed
from ordcorpus.util.arrays import encode, flat

SPELLINGS = ("word", "lc", "lemma")
"""The attributes whose values are words, and not tags."""

EDITORS_CHOICES = {"ё": "е", "’": "'"}
"""Signs that one edition prints, and what another has instead."""

SPACES = (
    "\t\n\v\f\r \x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000"
)
"""Unicode's white space."""
BLANKS = SPACES + INVISIBLE + JOINERS
"""What may stand between tokens."""

_LETTERS = r"[\p{L}\p{N}][\p{L}\p{N}\p{M}\u00ad\u200c\u200d]*+"
_WIDE_SEPARATOR = "(?<=[０-９])(?:[．：](?=[０-９])|，(?=[０-９]{3}(?![０-９])))"
WORD_PATTERN = rf"{_LETTERS}(?:(?:[-‐‑'’_]|(?<=\d)[.,:](?=\d)|{_WIDE_SEPARATOR}){_LETTERS})*+"
"""Letters and digits, with inner hyphens and apostrophes: кто-то, don't, 3.14. For `regex`."""

_SIGN_PARTS = r"[\p{M}\u200d\p{Emoji_Modifier}\U000e0020-\U000e007f]|(?<=\u200d)\p{So}"
_SIGN = rf"\p{{Regional_Indicator}}{{2}}|\S(?:{_SIGN_PARTS})*+"
TOKEN_PATTERN = rf"{WORD_PATTERN}|\.{{2,}}|-{{2,}}|{_SIGN}"
"""A word, a row of dots or hyphens, or any other sign, such as a whole emoji. For `regex`."""

# Where words have no spaces between them, an address ends at the first letter of the text.
_IN_ADDRESS = r"0-9A-Za-zÀ-ÖØ-öø-ɏͰ-ԯ"
_LABEL = rf"[{_IN_ADDRESS}][{_IN_ADDRESS}-]{{0,62}}+"
_PATH_END = rf"[{_IN_ADDRESS}/#=&%+~@$_-]|\([{_IN_ADDRESS}%_.,-]*+\)"
_PATH = rf"(?:[.,:;!?*'|]{{0,3}}+(?:{_PATH_END}))"
_DOMAINS = "com|org|net|edu|gov|info|io|ru|su|рф|ua|kz|uk|de|fr|jp|cn|eu"
ADDRESS_PATTERN = (
    rf"(?:(?i:(?:https?|ftp)://|www\.(?=[{_IN_ADDRESS}])){_PATH}++"
    rf"|(?:mailto:)?[0-9A-Za-z][0-9A-Za-z_.%+-]{{0,63}}+@{_LABEL}(?:\.{_LABEL}){{1,8}}+"
    rf"|(?:{_LABEL}\.){{1,8}}(?:{_DOMAINS})(?![{_IN_ADDRESS}])(?:(?=/){_PATH}++)?)"
)
"""A URL or an e-mail address, without the punctuation that follows it. For `regex`."""

JAPANESE_LETTERS = "\u3005\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\uff66-\uff9f"
"""Kana and kanji, as the inside of a character class."""
JAPANESE_LETTER = re.compile(f"[{JAPANESE_LETTERS}]")

_THAI_AND_LAO = "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ece\u0edc-\u0edf"
_KHMER_AND_BURMESE = "\u1780-\u17d3\u17d7\u1000-\u103f\u104c-\u108f"
UNSPACED_LETTERS = f"{JAPANESE_LETTERS}〇\U00020000-\U0003ffff{_THAI_AND_LAO}{_KHMER_AND_BURMESE}"
BEFORE_ADDRESS = rf"(?=[{UNSPACED_LETTERS}])\w+?(?<=[{UNSPACED_LETTERS}])(?={ADDRESS_PATTERN})"
"""The letters of the scripts without spaces, as the inside of a character class."""
UNSPACED_LETTER = re.compile(f"[{UNSPACED_LETTERS}]")

_KANA_VOICING = "\u3099\u309a"
# A breve stays on и alone: й is a letter of its own, where ă is an a.
_DIACRITIC = re.compile(r"[\u0300-\u0305\u0307-\u036f\u1ab0-\u1aff\u1dc0-\u1dff]|(?<![иИ])\u0306")


def fold_diacritics(text: str) -> str:
    """Drop accents, but keep й and the voicing of kana.

    >>> fold_diacritics("всё моё мой café パン")
    'все мое мой cafe パン'
    """
    return composed(_DIACRITIC.sub("", normalize("NFD", text)))


def visible_spaces(spaces: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Tokens' white space without the characters of no width, which part nothing."""
    distinct, rows = encode(flat(spaces).fill_null(""))
    return pc.replace_substring_regex(distinct, f"[{INVISIBLE}{JOINERS}]", "").take(rows)


def compose_kana(text: str) -> str:
    """Join kana with their voicing marks, which MeCab cannot read apart, and change no more."""
    if not any(mark in text for mark in _KANA_VOICING):
        return text
    return re.sub(f".[{_KANA_VOICING}]", lambda match: composed(match[0]), text)


def with_spelling_attributes(token_types: pa.Table) -> pa.Table:
    """Add `lc` and, unless it is there, `kind`: a token with a letter or a digit is a word."""
    words = flat(token_types["word"])
    columns = {"lc": counting_forms(words)}
    if "kind" not in token_types.column_names:
        has_letter = pc.match_substring_regex(words, r"[\pL\pN]")
        columns["kind"] = pc.if_else(has_letter, WORD, PUNCTUATION)
    return with_columns(token_types, **columns)
