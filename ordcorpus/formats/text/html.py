"""Saved web pages, without their menus and other boilerplate. Nothing is ever fetched."""

import codecs
import re
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ordcorpus.errors import SourceError
from ordcorpus.formats.io.decoding import TextFile, detect_encoding
from ordcorpus.formats.text.records import Page, Record

LARGEST_PAGE = 20 << 20

_OPENING = re.compile(r"\s*(?:<\?xml[^>]*>\s*|<!--[^>]*>\s*)*+<(?:!doctype html|html)\b", re.I)
_SAVED_FROM = re.compile(r"<!--\s*saved from url=\(\d+\)(\S+?)\s*-->")
_OWN_PAGE = re.compile(rb'<meta name="generator" content="ordcorpus')
_INLINE = ("hi", "ref", "del", "code")
_SPACE = re.compile(r"[ \t\r\n\f]+")
# A browser shows no space where the source of Japanese text is wrapped.
_WRAPPED_JAPANESE = re.compile(r"(?<=[\u3001-\u9fff\uff01-\uff9f])\r?\n[ \t]*+(?=[\u3001-\u9fff])")


def is_html(start: str) -> bool:
    return bool(_OPENING.match(start))


def is_own_page(start: bytes) -> bool:
    """Whether ordcorpus wrote this page, as a report."""
    return bool(_OWN_PAGE.search(start))


def read_html(file: TextFile) -> Record:
    def refuse_large(text: str) -> int:
        if len(text) > LARGEST_PAGE:
            raise SourceError(file.path, f"a web page may take {LARGEST_PAGE >> 20} MB at most")
        return 0

    [html] = file.blocks(LARGEST_PAGE + 1, refuse_large)
    source = _SAVED_FROM.search(html, 0, 2000)
    return _main_text(html, {"url": source[1]} if source else {})


def read_page(page: Page) -> Record | None:
    """None for a page whose bytes are no text."""
    try:
        encoding = page.encoding or detect_encoding(page.content, Path(), served_as=page.served_as)
        # Crawlers cut long pages off, in the middle of a character too.
        html = codecs.getincrementaldecoder(encoding)().decode(page.content)
    except (SourceError, UnicodeError):
        return None
    return _main_text(html.removeprefix("\ufeff").replace("\0", ""), page.fields)


def _main_text(html: str, known: Mapping[str, str]) -> Record:
    with warnings.catch_warnings():
        # Its downloader, which is never used here, asks for a SOCKS library.
        warnings.filterwarnings("ignore", "SOCKS support")
        import trafilatura

    extracted: Any = trafilatura.bare_extraction(
        _WRAPPED_JAPANESE.sub("", html),
        url=known.get("url"),
        with_metadata=True,
        include_comments=False,
        favor_precision=True,
        # A wider search takes any date on the page, such as a copyright's, for the page's own.
        date_extraction_params={"extensive_search": False, "original_date": True},
    )
    if extracted is None:
        return Record("", known)
    fields = {name: getattr(extracted, name) for name in ("url", "title", "author", "date")}
    fields["site"] = extracted.hostname
    stated = {name: value for name, value in fields.items() if value}
    return Record(_paragraphs(extracted.body), {**stated, **known})


def _paragraphs(body: Any) -> str:
    """A line for each paragraph, item and cell. trafilatura's own text has - and | for those."""
    from lxml.etree import iterwalk

    pieces = []
    for event, element in iterwalk(body, events=("start", "end")):
        text = element.text if event == "start" else element.tail
        pieces += ["" if element.tag in _INLINE else "\n", _SPACE.sub(" ", text or "")]
    lines = (" ".join(filter(None, line.split(" "))) for line in "".join(pieces).split("\n"))
    return "".join(f"{line}\n" for line in lines if line.strip())
