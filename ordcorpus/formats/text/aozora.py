"""Aozora Bunko's text files: a heading, a legend, the text with ruby and notes, and a colophon."""

import re
from collections.abc import Iterator
from itertools import pairwise
from unicodedata import normalize

from ordcorpus.formats.io.decoding import TextFile, unix_lines
from ordcorpus.formats.text.records import Record

UNKNOWN_CHARACTER = "〓"
"""The printer's mark for a character that is not to be had."""

_BLOCK_BYTES = 4 << 20
_LONGEST_HEADING = 6
_LEGEND_WITHIN = 1000
_COLOPHON_WITHIN = 30_000
_FEWEST_RUBIES = 3

_EMPTY_LINE = re.compile(r"\n[ \t\u3000]*\n")
_RULE = r"-{5,}[ \t]*"
_LEGEND = re.compile(
    rf"^(?:{_RULE}\n+【テキスト中に[現表]れる記号について】|［表記について］)(?s:.*?)^{_RULE}$",
    re.MULTILINE,
)
_COLOPHON = re.compile(r"\n(?:［＃本文終わり］|底本[：:・]|翻訳の底本[：:])")
_CREDIT = re.compile(r"\n(?:青空文庫(?:作成|収録)?ファイル|入力者?|入力校正)[：:]")
_LAST_LINE = re.compile(r"青空文庫(?:作成|収録)ファイル：\s*このファイルは.*?[\r\n]++(?=.)")
_FIELDS = {
    "底本": "edition",
    "底本の親本": "parent_edition",
    "初出": "first_published",
    "入力": "input_by",
    "校正": "proofread_by",
}
_FIELD = re.compile(rf"^({'|'.join(_FIELDS)})[：:](.*(?:\n[ \u3000].*)*)", re.MULTILINE)
_YEAR = re.compile(r"(?<!\d)([12][0-9]{3})(?:（[^）]*）)?年")
_CONTRIBUTOR = re.compile(r"(.+?)[ \u3000]*(?:翻?訳)|Translated by (.+)")

_RUBY = re.compile("《[^《》\n]*》")
_KANJI = "\u3005-\u3007\u30f6\u3400-\u9fff\uf900-\ufaff"
# Outside Aozora's own files, 《》 may be quotation marks.
_SURE_RUBY = re.compile(
    f"｜([^｜《》\n]{{1,50}})《[^《》\n]*》|《(?<=[{_KANJI}］]《)[\u3041-\u309f\u30fc／″＼]+》"
)
_INNER_BRACKETS = "［(?:[^［］\n]|［[^［］\n]*］)*+］"
_NOTE_TEXT = f"(?:[^［］\n]++|{_INNER_BRACKETS})*+"
_NOTE = re.compile(f"［(?:＃(?<!※［＃){_NOTE_TEXT}|※\\d+)］")
_DESCRIBED = re.compile(f"※［＃({_NOTE_TEXT})］")
_JIS_PLACE = re.compile(r"(?<![\d-])([12])-(\d\d?)-(\d\d?)(?![\d-])", re.ASCII)
_CODE_POINT = re.compile(r"(?:U\+|[Uu]nicode ?)([0-9A-Fa-f]{4,5})(?![0-9A-Fa-f])")
_MADE_OF = re.compile("「.*」")

_LATIN = re.compile("〔([ -~]+)〕")
_ACCENTS = {"`": "\u0300", "'": "\u0301", "^": "\u0302", "~": "\u0303", ":": "\u0308"}
_ACCENTED = re.compile(r"(?i)[ao]e&|[aeiou][`'^:_]|y[':]|[aon]~|c,|[as]&|o/|[!?]@")
_SPECIAL_LETTERS = {
    **{"ae&": "æ", "oe&": "œ", "a&": "å", "s&": "ß", "o/": "ø", "c,": "ç"},
    **{"!@": "¡", "?@": "¿"},
}


def is_aozora(start: str) -> bool:
    """Whether a text has Aozora Bunko's legend, colophon, notes or ruby."""
    if "［＃" in start or ("《" in start and len(_SURE_RUBY.findall(start)) >= _FEWEST_RUBIES):
        return True
    if "底本" not in start and "について" not in start[:_LEGEND_WITHIN]:
        return False
    start = unix_lines(start)
    return bool(_legend(start)) or _colophon_start(start) < len(start)


def read_aozora(file: TextFile) -> Iterator[Record]:
    """Each work in a file, which may be several joined end to end."""
    works = 0
    for block in file.blocks(_BLOCK_BYTES, _end_of_last_work):
        edges = [0, *(line.end() for line in _LAST_LINE.finditer(block)), len(block)]
        for start, end in pairwise(edges):
            text = block[start:end].lstrip("\ufeff")
            # Some editors left a sign or two after the last line.
            if not works or len(text.split(None, 2)) > 2:
                works += 1
                yield _work(unix_lines(text))


def _end_of_last_work(text: str) -> int:
    return max((line.end() for line in _LAST_LINE.finditer(text)), default=0)


def _legend(text: str) -> re.Match[str] | None:
    match = _LEGEND.search(text, 0, 5 * _LEGEND_WITHIN)
    return match if match and match.start() < _LEGEND_WITHIN else None


def _colophon_start(text: str) -> int:
    """The text's length, if it has none."""
    match = _COLOPHON.search(text, max(0, len(text) - _COLOPHON_WITHIN))
    return match.start() if match and _CREDIT.search(text, match.start()) else len(text)


def _work(text: str) -> Record:
    legend, end = _legend(text), _colophon_start(text)
    if not legend and end == len(text):
        return Record(_without_notes(_SURE_RUBY.sub(r"\1", text)), {})
    heading, body = [*_EMPTY_LINE.split(text[:end].lstrip("\n"), 1), ""][:2]
    if legend:
        heading, body = text[: legend.start()], text[legend.end() : end]
    lines = [line for raw in heading.split("\n") if (line := plain_text(raw).strip())]
    if not legend and (len(lines) > _LONGEST_HEADING or not body.strip()):
        lines, body = [], text[:end]
    return Record(plain_text(body).strip("\n") + "\n", _heading(lines) | _colophon(text[end:]))


def _heading(lines: list[str]) -> dict[str, str]:
    """The title comes first, and the author last but for a translator."""
    fields = {"title": lines[0]} if lines else {}
    lines = lines[1:]
    if len(lines) > 1 and (translator := _CONTRIBUTOR.fullmatch(lines[-1])):
        fields["translator"] = translator[1] or translator[2]
        lines.pop()
    if lines:
        fields["author"] = lines.pop()
    return fields | ({"subtitle": " ".join(lines)} if lines else {})


def _colophon(text: str) -> dict[str, str]:
    fields: dict[str, str] = {}
    for label, value in _FIELD.findall(text):
        fields.setdefault(_FIELDS[label], " ".join(plain_text(value).split()))
    if year := _YEAR.search(fields.get("first_published", "")):
        fields["year"] = year[1]
    return fields


def plain_text(text: str) -> str:
    """Drop ruby and notes, and put in the characters that Shift_JIS could only describe.

    >>> plain_text("一｜疋《ぴき》［＃「疋」に傍点］逃げ※［＃「廴＋囘」、第4水準2-12-11］る")
    '一疋逃げ𢌞る'
    """
    # Ruby goes first, because a note may stand for a real 《 or ｜.
    text = _without_notes(_RUBY.sub("", text).replace("｜", ""))
    return _LATIN.sub(_with_accents, text)


def _without_notes(text: str) -> str:
    return _DESCRIBED.sub(_described_character, _NOTE.sub("", text))


def _described_character(note: re.Match[str]) -> str:
    # A character's parts are quoted, and may be described by codes of their own.
    description = _MADE_OF.sub("", note[1])
    if (code := _CODE_POINT.search(description)) and chr(int(code[1], 16)).isprintable():
        return chr(int(code[1], 16))
    if place := _JIS_PLACE.search(description):
        plane, row, cell = map(int, place.groups())
        if 0 < row <= 94 and 0 < cell <= 94:
            data = b"\x8f" * (plane - 1) + bytes([0xA0 + row, 0xA0 + cell])
            return data.decode("euc_jis_2004", "ignore") or UNKNOWN_CHARACTER
    # Here the sign ※ is the text's own, and the note is about it.
    return "※" if note[1].startswith("「※」") else UNKNOWN_CHARACTER


def _with_accents(bracketed: re.Match[str]) -> str:
    """〔fe^te〕 is fête. Brackets with no such spelling inside are the text's own."""
    text, changes = _ACCENTED.subn(_accented, bracketed[1])
    return text if changes else bracketed[0]


def _accented(match: re.Match[str]) -> str:
    spelling = match[0]
    if letter := _SPECIAL_LETTERS.get(spelling.lower()):
        return letter.upper() if spelling[0].isupper() else letter
    return normalize("NFC", spelling[0] + _ACCENTS.get(spelling[1], "\u0304"))
