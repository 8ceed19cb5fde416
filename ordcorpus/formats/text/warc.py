"""Web archives: WARC, and the WET files in which Common Crawl gives its pages' text."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from ordcorpus.errors import SourceError
from ordcorpus.formats.io.compression import open_content
from ordcorpus.formats.text.html import LARGEST_PAGE, is_html
from ordcorpus.formats.text.records import Page, Record, standard_moment

_HTML = ("text/html", "application/xhtml+xml")
_CONTENTS = ("response", "resource", "conversion", "revisit")
_UNREAD = ("br", "zstd")
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)


def read_warc(
    path: Path, encoding: str | None, left_out: Counter[str], on_read: Callable[[int], None] | None
) -> Iterator[Page | Record]:
    """The pages. Responses that are none are counted in `left_out`, by the reason."""
    from warcio.archiveiterator import ArchiveIterator
    from warcio.exceptions import ArchiveLoadFailed
    from warcio.statusandheaders import StatusAndHeadersParserException

    number = 0
    with open_content(path, on_read) as content:
        records = ArchiveIterator(content)
        try:
            for number, record in enumerate(records, 1):
                outcome = _page(record, encoding) if record.rec_type in _CONTENTS else None
                while record.raw_stream.read(1 << 16):
                    pass
                length = record.rec_headers.get_header("Content-Length") or ""
                if not length.isdecimal() or record.raw_stream.tell() < int(length):
                    raise SourceError(path, f"record {number} is cut off")
                if isinstance(outcome, str):
                    left_out[outcome] += 1
                elif outcome:
                    yield outcome
            # warcio stops in silence, or fails in several ways, at a header that is incomplete.
            is_whole = records.offset >= content.tell()
        except (ArchiveLoadFailed, StatusAndHeadersParserException, AttributeError):
            is_whole = False
        if not is_whole:
            cause = f"record {number + 1} is cut off or damaged, or this is no WARC file"
            raise SourceError(path, cause)


def _page(record: Any, encoding: str | None) -> Page | Record | str:
    """A record's page, or why it has none."""
    if record.rec_type == "revisit":
        return "unchanged since an earlier visit"
    http = record.http_headers
    if http and http.get_statuscode() != "200":
        return "an error or a redirection"
    header = (http or record.rec_headers).get_header("Content-Type") or ""
    kind = header.partition(";")[0].strip().lower()
    is_extract = record.rec_type == "conversion" and kind == "text/plain"
    if kind and kind not in _HTML and not is_extract:
        return "not HTML"
    if http and (transfer := http.get_header("Transfer-Encoding")):
        # warcio knows "chunked" only in small letters.
        http.replace_header("Transfer-Encoding", transfer.lower())
    content = record.content_stream().read(LARGEST_PAGE + 1)
    if len(content) > LARGEST_PAGE:
        return f"over {LARGEST_PAGE >> 20} MB"
    if not is_html(content[:1000].decode("latin-1")):
        # Some crawlers unpack a page, and keep the header that says it is packed.
        if http and (http.get_header("Content-Encoding") or "").lower() in _UNREAD:
            return "packed in an unknown way"
        if not kind:
            return "not HTML"
    fields = {
        "url": (record.rec_headers.get_header("WARC-Target-URI") or "").strip("<>"),
        "crawled": standard_moment(record.rec_headers.get_header("WARC-Date") or ""),
    }
    if is_extract:
        return Record(content.decode(encoding or "utf-8", "replace").replace("\0", ""), fields)
    charset = _CHARSET.search(header)
    return Page(content, encoding, fields, charset[1] if charset else None)
