"""Which items of an interlinear line stand under each item of the line above it."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import accumulate
from unicodedata import combining

Cells = list[list[str]]
"""For each item of the upper line, the items of the lower one."""

_ITEM = re.compile(r"[^ \t]+[ \t]*|[ \t]+")
_AFFIX_SIGNS = ("-", "=")
# Toolbox counts the bytes of UTF-8. ELAN may count characters, and a person what takes up room.
_WIDTHS: tuple[Callable[[str], int], ...] = (
    lambda text: len(text.encode(errors="replace")),
    len,
    lambda text: len(text) - sum(map(bool, map(combining, text))),
)


def items_of(line: str) -> list[str]:
    """A no-break space holds an item together."""
    return [item for item in line.replace("\t", " ").split(" ") if item]


def cells_of(upper: str, lower: str, *, may_have_gaps: bool = True) -> Cells | None:
    """By columns if they agree, and otherwise by number. None if neither tells.

    >>> cells_of("mirak   tolu", "mira -k tolu"), cells_of("mirak tolu", "mira -k tolu")
    ([['mira', '-k'], ['tolu']], [['mira', '-k'], ['tolu']])
    >>> cells_of("a   b   c", "x       z"), cells_of("a b", "xyz w v")
    ([['x'], [], ['z']], None)
    """
    above, items = items_of(upper), items_of(lower)
    if len(above) == len(items):
        return [[item] for item in items]
    if not above:
        return None
    with_gaps = None
    for cells in _by_columns(upper, lower, items):
        if all(cells):
            return cells
        with_gaps = with_gaps or cells
    return _by_affixes(above, items) or (with_gaps if may_have_gaps else None)


def _by_columns(upper: str, lower: str, items: list[str]) -> Iterator[Cells]:
    """Each way of counting by which every filled cell starts at its column."""
    # Markers of different lengths may have been padded to make up for it.
    pairs = dict.fromkeys([(upper, lower), (upper.lstrip(" \t"), lower.lstrip(" \t"))])
    for width in _WIDTHS[: 1 if upper.isascii() and lower.isascii() else None]:
        for top, bottom in pairs:
            columns = _starts(top, width)
            cells: Cells = [[] for _ in columns]
            for item, start in zip(items, _starts(bottom, width), strict=True):
                column = bisect_right(columns, start) - 1
                if column < 0 or not (cells[column] or start == columns[column]):
                    break
                cells[column].append(item)
            else:
                yield cells


def _starts(line: str, width: Callable[[str], int]) -> list[int]:
    pieces = _ITEM.findall(line)
    starts = [0, *accumulate(map(width, pieces))][:-1]
    return starts[1:] if line.startswith((" ", "\t")) else starts


def _by_affixes(above: list[str], items: list[str]) -> Cells | None:
    """Hyphens and = tie morphemes into words. Punctuation may have none under it."""
    words: Cells = []
    for item in items:
        if words and (item.startswith(_AFFIX_SIGNS) or words[-1][-1].endswith(_AFFIX_SIGNS)):
            words[-1].append(item)
        else:
            words.append([item])
    if len(words) == len(above):
        return words
    are_words = [any(map(str.isalnum, item)) for item in above]
    if len(words) != sum(are_words):
        return None
    remaining = iter(words)
    return [next(remaining) if is_word else [] for is_word in are_words]
