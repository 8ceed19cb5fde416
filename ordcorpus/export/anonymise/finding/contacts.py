"""Phone numbers, e-mail addresses, handles and web addresses, as people write and say them."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from ordcorpus.export.anonymise.finding.spans import Spans
from ordcorpus.language.words import JAPANESE_LETTERS
from ordcorpus.util.arrays import as_mask

PHONE, EMAIL, HANDLE, URL = "PHONE", "EMAIL", "HANDLE", "URL"

# Every replacement is one character, so that places stay the same.
_PLAIN = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    dict.fromkeys("‐‑‒–—−", "-") | dict.fromkeys("\u00a0\u2009\u202f\u3000", " ")
)
_LETTER = rf"[\p{{L}}\p{{N}}--[{JAPANESE_LETTERS}]]"
_IN_NAME = rf"[{_LETTER}_.+%'-]"
_DOMAINS = "com|org|net|edu|gov|info|biz|io|me|co|uk|us|ru|su|рф|jp|de|ua|by|kz|ly|tv|be|cc|gl"
_AT = r" ?[(\[{] ?(?:at|собака) ?[)\]}] ?"
_DOT = r"(?:\.| ?[(\[{] ?(?:dot|точка) ?[)\]}] ?| (?:dot|точка) |ドット)"
_HOST = rf"(?:[{_LETTER}-]{{1,63}}+{_DOT}){{1,6}}"
_SAID_DOMAIN = rf"(?:{_DOMAINS}|ру|ком|нет|орг)(?!{_LETTER})"
_MAILBOX = rf"(?<!{_IN_NAME})['.-]*+\K{_IN_NAME}++"
_EMAIL = (
    # A letter or two after the @ are CHAT's marker of a special form, as in doggie@c.
    rf"{_MAILBOX}(?:@(?![a-z]{{1,2}}(?![{_LETTER}-]|{_DOT}{_LETTER}))|{_AT})(?:{_HOST})?{_LETTER}++"
    rf"|{_MAILBOX}(?: ?@ ?|[☆★●]|アット(?:マーク)?){_HOST}{_SAID_DOMAIN}"
    rf"|{_MAILBOX}(?: (?:dot|точка) {_IN_NAME}++){{0,3}} (?:at|собака|собачка) "
    rf"(?=(?:\S{{1,63}} ){{1,3}}(?:dot|точка) )(?:\w++ )?{_HOST}{_SAID_DOMAIN}"
)
_REST_OF_URL = rf"[^\s<>\"«»{JAPANESE_LETTERS}、。「」]*(?<![.,;:!?)\]'])"
_URL = (
    rf"(?<!{_LETTER})(?:h?ttps?://|ftp://|www\.)(?={_LETTER}){_REST_OF_URL}"
    rf"|(?<![{_LETTER}.-])(?:[{_LETTER}-]{{1,63}}+\.){{1,6}}"
    rf"(?:(?-i:{_DOMAINS})(?!{_LETTER})(?:/{_REST_OF_URL})?|[a-z]{{2,6}}/\w{_REST_OF_URL})"
)
_HANDLE = rf"(?<![{_LETTER}@])@[{_LETTER}_]{{2,}}+(?:[.-][{_LETTER}_]++)*+"
_ADDRESSES = {
    placeholder: regex.compile(pattern, regex.V1 | regex.IGNORECASE)
    for placeholder, pattern in {EMAIL: _EMAIL, URL: _URL, HANDLE: _HANDLE}.items()
}

_KANJI_DIGITS = "〇零一二三四五六七八九"
_DIGIT = rf"[\d{_KANJI_DIGITS}]"
_DIGITS = regex.compile(rf"{_DIGIT}+")
_NUMBER = regex.compile(rf"(?:\+ ?)?\(?{_DIGIT}++(?:[ ().ーの/-]{{1,3}}+{_DIGIT}++)*+")
_NO_PHONE = regex.compile(
    r"""\(?(?:
        (?:(?:1\d|20)\d\d\W*)+                                        # years
      | (?:(?:\d\d?[./-]\d\d?[./-](?:\d\d){1,2}|(?:1\d|20)\d\d[./-]\d\d?[./-]\d\d?)
           (?:\W+|$))+(?:\d\d?\W*){0,2}                               # dates, and an hour
      | \d\d?\W+(?:1\d|20)\d\d(?:\W+\d\d?)? | (?:1\d|20)\d\d\W+(?:\d\d?\W*){1,2}
      | (?:\d\d?(?:[ .]\d{3})+\W*){1,2} | \d{1,3}(?:[ .]\d{3})*[ .]?000   # thousands
      | \d+00\W+\d+00
      | (?:\d{1,2}\.\d++\W*)+ | \d+\.\d{1,3}                           # fractions
    )""",
    regex.VERBOSE,
)
_BRACKETED = regex.compile(r"\([^(]*\)")
_SHORT_PHONE = regex.compile(r"\d{1,2}-\d\d-\d\d")
_ANNOUNCED = regex.compile(
    r"(?i)(?:\b(?:тел\b|телефон|моб|факс|звони|позвони|tel\b|telephone|phone|fax)\w*|\b(?:call|ext|номер)\b|電話|番号)\D{0,12}$"
)
_FEWEST_DIGITS, _FEWEST_ANNOUNCED, _LONGEST_JUDGED = 7, 5, 200

_SAID_DIGIT = (
    "ноль|нуль|один|два|три|четыре|пять|шесть|семь|восемь|девять|"
    "zero|oh|o|one|two|three|four|five|six|seven|eight|nine|double|triple|"
    "ゼロ|レイ|マル|イチ|ニー?|サン|ヨン|ゴー?|ロク|ナナ|ハチ|キュ[ウー]"
)
_SAID_TEEN = r"десять|\w{2,7}надцать|ten|eleven|twelve|\w{3,5}teen"
_SAID_TEN = (
    "двадцать|тридцать|сорок|(?:пять|шесть|семь|восемь)десят|девяносто|"
    "(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
)
_SAID_HUNDRED = "сто|двести|триста|четыреста|(?:пять|шесть|семь|восемь|девять)сот"
_PAUSE = r"(?:[\s,/、の-]++|(?<=[ァ-ー]))"
_UP_TO_99 = rf"(?:{_SAID_TEN})(?:[ -](?:{_SAID_DIGIT}))?|{_SAID_TEEN}"
_SAID_NUMBER = regex.compile(
    rf"(?i)(?<![\p{{Latin}}\p{{Cyrillic}}])"
    rf"(?:(?:(?P<three>(?:{_SAID_HUNDRED})(?: (?:{_UP_TO_99}|{_SAID_DIGIT}))?)"
    rf"|(?P<two>{_UP_TO_99}|hundred)|(?P<one>{_SAID_DIGIT}))"
    rf"(?![\p{{Latin}}\p{{Cyrillic}}])(?P<pause>{_PAUSE})?)++"
)

_MAY_HOLD_ADDRESS = r"(?i)[@＠☆★●]|[\pL\pN][.．]\pL\pL|://|\bdot\b|точка|собака|アット|\Wat[)\]}]"
_MAY_HOLD_NUMBER = rf"(?:[\p{{Nd}}{_KANJI_DIGITS}][^\p{{Nd}}]{{0,3}}){{{_FEWEST_ANNOUNCED}}}"
_ANY_SAID = f"{_SAID_DIGIT}|{_SAID_TEEN}|{_SAID_TEN}|{_SAID_HUNDRED}|hundred".replace(r"\w", r"\pL")
_MAY_SAY_NUMBER = rf"(?i)(?:(?:{_ANY_SAID})[\s,/、の-]*){{3}}"


def contacts_in(texts: pa.Array) -> Spans:
    """Only texts with some sign of one are searched.

    >>> texts = pa.array(["in 1990-1995", "call 555-0134 or jo@example.org."])
    >>> contacts_in(texts).replaced_in(texts).to_pylist()
    ['in 1990-1995', 'call PHONE or EMAIL.']
    """
    contacts = []
    for sign, find in (
        (_MAY_HOLD_ADDRESS, _addresses),
        (_MAY_HOLD_NUMBER, _written_phones),
        (_MAY_SAY_NUMBER, _said_phones),
    ):
        rows = np.flatnonzero(as_mask(pc.match_substring_regex(texts, sign)))
        for row, text in zip(rows.tolist(), texts.take(rows).to_pylist(), strict=True):
            for start, end, placeholder in find(text.translate(_PLAIN)):
                contacts.append((row, start, end, text[start:end], placeholder))
    return Spans.of(contacts)


def _addresses(text: str) -> Iterator[tuple[int, int, str]]:
    for placeholder, pattern in _ADDRESSES.items():
        yield from ((*match.span(), placeholder) for match in pattern.finditer(text))


def _written_phones(text: str) -> Iterator[tuple[int, int, str]]:
    for match in _NUMBER.finditer(text):
        start, end = match.span()
        start += match[0][0] == "(" and not _BRACKETED.match(match[0])
        number = text[start:end]
        groups = _DIGITS.findall(number)
        digits = sum(map(len, groups))
        if digits < _FEWEST_ANNOUNCED:
            continue
        is_announced = _ANNOUNCED.search(text[max(start - 30, 0) : start]) and len(groups[-1]) != 4
        is_long = digits >= _FEWEST_DIGITS and not _NO_PHONE.fullmatch(number[:_LONGEST_JUDGED])
        is_dialled = digits > 10 and number[0] in "+80" and not number.endswith("000")
        is_dialled &= "." not in number
        if is_long or is_announced or is_dialled or _SHORT_PHONE.fullmatch(number):
            yield start, end, PHONE


def _said_phones(text: str) -> Iterator[tuple[int, int, str]]:
    for match in _SAID_NUMBER.finditer(text):
        sizes = {"one": 1, "two": 2, "three": 3}
        digits = sum(size * len(match.captures(name)) for name, size in sizes.items())
        words = {word.lower() for name in sizes for word in match.captures(name)}
        if digits >= _FEWEST_DIGITS and not words <= {"o", "oh"}:
            yield match.start(), max(end for name in sizes for end in match.ends(name)), PHONE
