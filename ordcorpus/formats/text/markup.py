"""Text with tags of no known kind. Like most corpora from the web, it need not be well-formed."""

import re
from collections.abc import Iterator
from html import unescape

from ordcorpus.formats.text.records import Record, standard_moment
from ordcorpus.model.values import field_name

_NAME = r"[^\W\d][\w:.-]{0,60}+"
_TAG = re.compile(rf"<(/?)({_NAME})((?:\s[^<>]{{0,2000}}+)?)/?>")
_CLOSING = re.compile(rf"</({_NAME})\s*>")
_DECLARATION = re.compile(r"<!--(?s:.*?)(?:-->|\Z)|<\?[^<>]*+>|<![A-Z][^<>]*+>?|<!\[CDATA\[|\]\]?>")
_ATTRIBUTE = re.compile(rf"""(?<!\S)({_NAME})\s*=\s*(?:"([^"]*)"|'([^']*)')""")
CHARACTER_REFERENCE = re.compile(r"&(?:#\d{1,7}|#x[\da-fA-F]{1,6}|[A-Za-z]{2,8});")
_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
_DOCUMENT = re.compile(r"(?=<doc\s)", re.IGNORECASE)
_NO_TEXT = re.compile(r"(?i)\w*header|head|meta(?:data)?|script|style")
_WITHIN_WORDS = {"a", "b", "i", "u", "em", "strong", "hi", "span", "font", "sub", "sup", "small"}
_WITHIN_SENTENCES = {"w", "c", "pc", "word", "token", "tok", "name", "term", "q", "ref", "mw"}
_FEWEST_PAIRS = 3
_UNREAD = {
    r"\{\\rtf": "it seems to be RTF, whose codes would be counted as words; save it as .docx",
    r"(?:%.*\s+)*+\\documentclass": "it seems to be LaTeX; convert it to plain text first",
    r'(?:\[\s*)?\{\s*"[^"\n]*"\s*:': (
        "it is JSON, but neither a recogniser's output nor JSON Lines, with a text on each line"
    ),
}


def unread_markup(start: str) -> str | None:
    """Why a file is no plain text, if it has codes that no reader takes out."""
    return next((cause for sign, cause in _UNREAD.items() if re.match(sign, start.lstrip())), None)


def has_markup(start: str) -> bool:
    """A transcriber's <laugh> has no closing tag.

    >>> has_markup("<p>So</p>"), has_markup("<laugh> so <laugh>"), has_markup("as <i>we</i> do")
    (True, False, False)
    """
    if "</" not in start:
        return start.lstrip().startswith("<?xml")
    pairs = sum(f"<{name}" in start for name in _CLOSING.findall(start)[:50])
    return pairs >= (1 if start.lstrip().startswith("<") else _FEWEST_PAIRS)


def with_characters(text: str) -> str:
    """Unlike a browser, this wants the semicolon, and so leaves addresses alone.

    >>> with_characters("fish &amp; chips &#8230; a.org/?b&copy=1")
    'fish & chips … a.org/?b&copy=1'
    """
    return CHARACTER_REFERENCE.sub(lambda reference: unescape(reference[0]), text)


def without_html(text: str) -> str:
    """Reviews and posts are often saved with some of their page's HTML.

    >>> without_html("So <i>good</i>.<br />I <3 it &amp; <sigh> you")
    'So good.\\nI <3 it & <sigh> you'
    """
    if "<" in text:
        closed = {name.lower() for name in _CLOSING.findall(text)}
        text = _TAG.sub(
            lambda tag: _gap(name) if (name := tag[2].lower()) in closed else tag[0],
            _BREAK.sub("\n", text),
        )
    return with_characters(text)


def _gap(name: str) -> str:
    return "" if name in _WITHIN_WORDS else " " if name in _WITHIN_SENTENCES else "\n\n"


def read_markup(text: str) -> Iterator[Record]:
    """Each <doc> is a document, and its attributes are its fields."""
    parts = _DOCUMENT.split(_DECLARATION.sub("", text))
    for part in parts:
        tag, fields = _TAG.match(part), {}
        for name, double, single in _ATTRIBUTE.findall(tag[3]) if tag and len(parts) > 1 else ():
            fields[field_name(name)] = standard_moment(unescape(double or single).strip())
        if (words := _without_tags(part)).strip() or len(parts) == 1:
            yield Record(words, fields, fields.get("id"))


def _without_tags(text: str) -> str:
    closed = {name.lower() for name in _CLOSING.findall(text)}
    # In HTML a head is no text, and elsewhere it is a heading.
    hiding = {n for n in closed if _NO_TEXT.fullmatch(n) and (n != "head" or "body" in closed)}
    pieces, place, hidden_by = [], 0, None
    for tag in _TAG.finditer(text):
        name = tag[2].lower()
        if hidden_by is None:
            gap = _gap(name)
            # A tag that nothing closes, such as <unclear>, may stand inside a sentence.
            is_in_line = gap and name not in closed and name not in ("p", "br")
            pieces += [text[place : tag.start()], " " if is_in_line else gap]
            if name in hiding and not tag[1] and not tag[0].endswith("/>"):
                hidden_by = name
        elif tag[1] and name == hidden_by:
            hidden_by = None
        place = tag.end() if hidden_by is None or name == hidden_by else place
    # A header that is never closed hides nothing.
    return unescape("".join(pieces) + _TAG.sub(" ", text[place:]))
