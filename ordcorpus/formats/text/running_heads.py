"""Running heads and page numbers, which stand apart at a page's edge and recur on other pages."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from heapq import nsmallest
from itertools import chain, pairwise
from math import inf
from statistics import median
from typing import NamedTuple

from ordcorpus.formats.text.pdf_pages import Line, PdfPage

_MARGIN = 0.22
"""The share of a page's height, at its top and at its foot, in which they are looked for."""
_MOST_ROWS, _MOST_LINES = 3, 20
_SAME_ROW, _ALWAYS_APART = 3.0, 24.0
"""Points."""
_APART = 1.3
"""Times the usual distance between lines."""
_NEARBY_PAGES = 4
_NUMBER = re.compile(r"(?<!\d)\d{1,5}(?!\d)")
_OUTER_NUMBER = re.compile(r"^\W*(\d{1,4})(?![\d.,)]|\w)|(?<![\w.,])(\d{1,4})\W*$")
_PAGE_NUMBER = re.compile(
    r"[\s\-–—\[(]*(?:(?i:page|p\.|стр\.|страница|seite) ?)?"
    r"(?:\d{1,4}(?: ?(?:/|of|из|von) ?\d{1,4})?|(?=[ivx])x{0,3}(?:i[xv]|v?i{0,3}))[\s\-–—\])]*"
)

_Insets = list[tuple[float, Line]]
"""The lines nearest to one edge of a page, with their distances from it."""


class _Candidate(NamedTuple):
    page: int
    line: Line
    inset: float
    """Its distance from the edge."""
    wording: list[str]
    numbers: list[int]
    offsets: set[int]
    """By how much a number at its start or end exceeds its page's place in the file."""


def line_distance(pages: Sequence[PdfPage]) -> float:
    """The usual one between two lines of a paragraph, in points."""
    steps = [b.depth - a.depth for page in pages for a, b in pairwise(page.lines)]
    steps = sorted(step for step in steps if step > _SAME_ROW)
    return median(steps[: len(steps) * 2 // 3 + 1]) if steps else 12.0


def without_running_heads(pages: Sequence[PdfPage]) -> list[list[Line]]:
    apart = min(_APART * line_distance(pages), _ALWAYS_APART)
    heads: list[_Candidate] = []
    numbers: list[_Candidate] = []
    for is_at_top in (True, False):
        insets = [_insets(page, is_at_top) for page in pages]
        by_page = [list(_candidates(n, insets[n], page, apart)) for n, page in enumerate(pages)]
        recurring = _outside_the_text(list(_recurring(by_page)), insets)
        candidates = list(chain.from_iterable(by_page))
        heads += [*recurring, *_level_with(recurring, candidates, len(pages))]
        numbers += [c for c in candidates if _PAGE_NUMBER.fullmatch(c.line.text)]
    # A chapter's first page often has its number in another place.
    offsets = {offset for head in heads for offset in head.offsets} or {1}
    heads += [c for c in numbers if c.numbers and c.numbers[0] - c.page in offsets]
    dropped = {(head.page, head.line) for head in heads}
    return [[line for line in p.lines if (n, line) not in dropped] for n, p in enumerate(pages)]


def _insets(page: PdfPage, is_at_top: bool) -> _Insets:
    insets = ((line.depth if is_at_top else page.height - line.depth, line) for line in page.lines)
    return nsmallest(_MOST_LINES, insets)


def _candidates(number: int, insets: _Insets, page: PdfPage, apart: float) -> Iterator[_Candidate]:
    """The lines of an edge's first rows, as far as a gap parts those from the rest."""
    rows = end = 0
    for place, (inset, line) in enumerate(insets):
        if inset > _MARGIN * page.height or rows == _MOST_ROWS:
            break
        gap = insets[place + 1][0] - inset if place + 1 < len(insets) else page.height
        rows += gap > _SAME_ROW
        if gap > apart or (not place and gap > _SAME_ROW and _PAGE_NUMBER.fullmatch(line.text)):
            end = place + 1
    for inset, line in insets[:end]:
        outer = [int(first or last) for first, last in _OUTER_NUMBER.findall(line.text)]
        wording = _NUMBER.split("".join(line.text.split()))
        numbers = list(map(int, _NUMBER.findall(line.text)))
        yield _Candidate(number, line, inset, wording, numbers, {n - number for n in outer})


def _recurring(by_page: list[list[_Candidate]]) -> Iterator[_Candidate]:
    for number, candidates in enumerate(by_page):
        nearby = by_page[max(number - _NEARBY_PAGES, 0) : number + _NEARBY_PAGES + 1]
        others = [other for other in chain.from_iterable(nearby) if other.page != number]
        yield from (c for c in candidates if _recurs(c, others, len(by_page)))


def _outside_the_text(recurring: list[_Candidate], insets: list[_Insets]) -> list[_Candidate]:
    """The headings of short chapters recur too, but where other pages have their text."""
    known = {(candidate.page, candidate.line) for candidate in recurring}
    text_edges = [
        next((inset for inset, line in of_page if (number, line) not in known), inf)
        for number, of_page in enumerate(insets)
    ]
    edge = median(text_edges) - _SAME_ROW if text_edges else inf
    return [candidate for candidate in recurring if candidate.inset < edge]


def _level_with(
    heads: list[_Candidate], candidates: list[_Candidate], pages: int
) -> list[_Candidate]:
    """Where half the pages have a head, the others have nothing else."""
    counts = Counter(inset for inset, _ in {(round(head.inset), head.page) for head in heads})
    levels = [inset for inset, count in counts.items() if count >= max(3, pages / 2)]
    return [c for c in candidates if any(abs(c.inset - level) <= 1 for level in levels)]


def _recurs(candidate: _Candidate, others: list[_Candidate], pages: int) -> bool:
    level = [other for other in others if abs(other.inset - candidate.inset) <= 2 * _SAME_ROW]
    repeating = {other.page for other in level if _is_repeated(candidate, other)}
    # A head that names the section changes, but its page number keeps in step.
    in_step = {other.page for other in level if candidate.offsets & other.offsets}
    is_numbered = bool(in_step) and bool(_PAGE_NUMBER.fullmatch(candidate.line.text))
    return len(repeating) >= (1 if pages <= 5 else 2) or len(in_step) >= 2 or is_numbered


def _is_repeated(one: _Candidate, other: _Candidate) -> bool:
    """Whether two lines are the same, but for numbers that count the pages."""
    steps = (0, other.page - one.page)
    pairs = zip(one.numbers, other.numbers, strict=False)
    return one.wording == other.wording and all(b - a in steps for a, b in pairs)
