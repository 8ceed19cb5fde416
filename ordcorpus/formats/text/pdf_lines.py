"""A PDF page's lines as a reader sees them, without what is drawn and cannot be seen."""

import ctypes
import re
from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import pairwise
from math import dist
from statistics import median_low
from typing import Any

_Point = tuple[float, float]

# PDFium puts one of these two for a hyphen at a line's end, and no line break after it.
_LINE = re.compile("[^\\s\x02\ufffe](?:[^\r\n\x02\ufffe]*[^\\s\x02\ufffe])?([\x02\ufffe])?")
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_SPACE_AFTER_LIGATURE = re.compile(r" (?<=f[fil] |.[\ufb00-\ufb04] |Th )(?=[^\W\d_])")
_SPACED_LETTERS = re.compile(r"[^\W\d_](?: +[^\W\d_]){4,}")
_WIDER_THAN_SPACING = 1.4
_SAME_SPOT = 0.8
"""In points. Bold type and shadows are faked by drawing a text again, this near."""
_NARROWER_THAN_A_LIGATURE = 0.3
"""As a share of the height of its type."""
_TELLING_END, _LONGEST_LINE, _MOST_SPOTS = 3, 2000, 100


class DrawnText:
    def __init__(self, text_page: Any, box: tuple[float, float, float, float]) -> None:
        """The box has the page's left, bottom, right and top edges."""
        from pypdfium2 import raw

        self._box = box
        self._raw, self._page, self._handle = raw, text_page, text_page.raw
        self._text: str = text_page.get_text_range(errors="replace")
        self._astral = [match.start() for match in _ASTRAL.finditer(self._text)]
        self._x, self._y = ctypes.c_double(), ctypes.c_double()

    def lines(self) -> Iterator[tuple[str, _Point]]:
        """Each with a point on its baseline."""
        text = self._text
        spots: dict[str, deque[_Point]] = defaultdict(lambda: deque(maxlen=_MOST_SPOTS))
        for line in _LINE.finditer(text):
            start, end = line.start(), line.end() - bool(line[1])
            # A line's middle is seldom raised, as the number of a note at its start is.
            point = self._origin(max(text.rfind(" ", start, (start + line.end()) // 2) + 1, start))
            if self._sides_passed(point) and self._is_off_the_page(start, end):
                continue
            words = text[start:end]
            unseen = self._within_ligatures(start, end) | self._overprinted(start, end)
            if unseen := unseen | self._letter_spacing(start, end):
                kept = (text[place] for place in range(start, end) if place not in unseen)
                words = " ".join("".join(kept).split())
            if all(dist(point, spot) > _SAME_SPOT for spot in spots[words]):
                yield words + "-" if line[1] else words, point
                spots[words].append(point)

    def _index(self, place: int) -> int:
        # PDFium counts in UTF-16, where some characters take two places.
        units = place + bisect_left(self._astral, place)
        return int(self._raw.FPDFText_GetCharIndexFromTextIndex(self._handle, units))

    def _origin(self, place: int) -> _Point:
        self._raw.FPDFText_GetCharOrigin(self._handle, self._index(place), self._x, self._y)
        return self._x.value, self._y.value

    def _sides_passed(self, point: _Point) -> set[int]:
        (x, y), (left, bottom, right, top) = point, self._box
        return {
            side for side, by in enumerate((left - x, bottom - y, x - right, y - top)) if by > 0
        }

    def _is_off_the_page(self, start: int, end: int) -> bool:
        """A printer's marks lie there, and whatever was cropped away."""
        first, last = (self._sides_passed(self._origin(place)) for place in (start, end - 1))
        return bool(first & last)

    def _letter_spacing(self, start: int, end: int) -> set[int]:
        """The spaces that PDFium reads into a title such as T H E  E N D, within its words."""
        if not (
            _SPACED_LETTERS.fullmatch(self._text, start, end) and self._text[start:end].isupper()
        ):
            return set()
        letters = [place for place in range(start, end) if self._text[place] != " "]
        if min(indexes := list(map(self._index, letters))) < 0:
            return set()
        boxes = [self._page.get_charbox(index, loose=True) for index in indexes]
        gaps = [after[0] - before[2] for before, after in pairwise(boxes)]
        # The cells of a table are farther apart than their type is high.
        widest = min(_WIDER_THAN_SPACING * median_low(gaps), boxes[0][3] - boxes[0][1])
        close = (pair for pair, gap in zip(pairwise(letters), gaps, strict=True) if gap < widest)
        spaces = (space for before, after in close for space in range(before + 1, after))
        return {s for s in spaces if self._raw.FPDFText_IsGenerated(self._handle, self._index(s))}

    def _within_ligatures(self, start: int, end: int) -> set[int]:
        """InDesign draws a space in the middle of a ligature, which would divide its word."""
        spaces = (space.start() for space in _SPACE_AFTER_LIGATURE.finditer(self._text, start, end))
        return set(filter(self._takes_no_room, spaces))

    def _takes_no_room(self, space: int) -> bool:
        first, (x, y), (inner, _), (after, level) = map(self._origin, range(space - 2, space + 2))
        is_ligature = first == (x, y) or not self._text[space - 1].isascii()
        if not is_ligature or abs(level - y) > _SAME_SPOT or (index := self._index(space - 1)) < 0:
            return False
        _, bottom, right, top = self._page.get_charbox(index, loose=True)
        is_inside = _SAME_SPOT < inner - x < _NARROWER_THAN_A_LIGATURE * (top - bottom)
        return bool(is_inside and after < right + _SAME_SPOT)

    def _overprinted(self, start: int, end: int) -> set[int]:
        """Asking for every letter's place is slow, so the line's end must show it first."""
        text, ending = self._text, self._text[max(end - _TELLING_END, start) : end]
        earlier = text.rfind(ending, start, end - len(ending))
        if earlier < 0 or end - start > _LONGEST_LINE:
            return set()
        if dist(self._origin(earlier), self._origin(end - len(ending))) > _SAME_SPOT:
            return set()
        drawn: dict[str, list[_Point]] = {}
        again = set()
        for place in (place for place in range(start, end) if not text[place].isspace()):
            point, points = self._origin(place), drawn.setdefault(text[place], [])
            # The letters of a ligature such as ff have one origin.
            is_twin = place > start and text[place - 1] == text[place] and place - 1 not in again
            if not is_twin and any(dist(point, other) <= _SAME_SPOT for other in points):
                again.add(place)
            points.append(point)
        return again
