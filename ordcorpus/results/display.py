"""Tables for reading: cells as they are shown, and aligned text."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.errors import listing
from ordcorpus.results.column_text import as_text, batches, is_number, joined, utf8
from ordcorpus.util.arrays import Ints, as_arrow, as_numpy, edges_of, encode, scalar, strings, take

_BREAKS = "[\t-\r\x85\u2028\u2029]"
_CONTROLS = "[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"
_BEFORE_THE_MATCH = ("left", "pre")
_TIMES = ("start", "end")
_GAP = "  "
_ENOUGH_CONTEXT = 20
_LEAST_CONTEXT = 6
_LONGEST_NAME = 14
# One long cell would otherwise pad every other row to its length.
_WIDEST_PADDING = 200


def printable(text: str) -> str:
    """Users' text may hold line breaks, or codes that a terminal would obey."""
    return re.sub(_CONTROLS, "\ufffd", re.sub(_BREAKS, " ", text))


def shown_decimal(value: float, column: str) -> str:
    if column in _TIMES:
        return f"{value:.3f}"
    return f"{value:.2f}" if abs(value) >= 0.1 or not value else f"{value:.2g}"


def _cells(column: pa.Array, name: str) -> pa.Array:
    if pa.types.is_floating(column.type):
        distinct, numbers = encode(column)
        spelled = strings(["", *(shown_decimal(value, name) for value in distinct.to_pylist())])
        return take(spelled, numbers + 1)
    text = as_text(column).fill_null(scalar(""))
    if is_number(column.type) or _is_printable(text):
        return text
    return strings(list(map(printable, text.to_pylist())))


def _is_printable(text: pa.Array) -> bool:
    return all(printable(chr(code)) == chr(code) for code in _distinct(_characters(text)))


def _characters(text: pa.Array) -> Ints:
    return np.frombuffer(str(utf8(text), "utf-8").encode("utf-32-le"), np.int32)


def _distinct(characters: Ints) -> list[int]:
    return np.flatnonzero(np.bincount(characters)).tolist()


def _screen_widths(text: pa.Array) -> Ints:
    """A kanji takes two cells of a screen, and a stress mark none."""
    lengths = as_numpy(pc.utf8_length(text))
    if lengths.sum() == len(utf8(text)):
        return lengths
    from rich.cells import cell_len

    characters = _characters(text)
    codes = _distinct(characters)
    sizes = np.zeros(codes[-1] + 1, np.int8)
    sizes[codes] = [cell_len(chr(code)) for code in codes]
    if (sizes[codes] == 1).all():
        return lengths
    return np.diff(edges_of(sizes[characters])[edges_of(lengths)])


class _Column:
    """A column's heading and cells, in batches, with the width of each."""

    def __init__(self, table: pa.Table, name: str) -> None:
        self.name = name
        self.right_aligned = name in _BEFORE_THE_MATCH or is_number(table[name].type)
        self.texts = [strings([printable(name)])]
        self.texts += [_cells(column, name) for [column] in batches(table.select([name]))]
        self.sizes = list(map(_screen_widths, self.texts))
        self.width = min(max(int(sizes.max()) for sizes in self.sizes), _WIDEST_PADDING)

    def padded(self, batch: int) -> pa.Array:
        padding = pc.binary_repeat(
            scalar(" "), as_arrow(np.maximum(self.width - self.sizes[batch], 0))
        )
        text = self.texts[batch]
        return joined(padding, text) if self.right_aligned else joined(text, padding)

    def cut(self, width: int, *, at_start: bool) -> bool:
        """Shorten the cells that are wider, and say whether there were any."""
        from rich.cells import cell_len

        def shortened(text: str) -> str:
            text = text[-2 * width :] if at_start else text[: 2 * width]
            while cell_len(text) > width:
                text = "…" + text[2:] if at_start else text[:-2] + "…"
            return text

        if self.width <= width:
            return False
        self.texts = [strings(list(map(shortened, text.to_pylist()))) for text in self.texts]
        self.sizes, self.width = list(map(_screen_widths, self.texts)), width
        return True


def _lines(columns: Sequence[_Column]) -> Iterator[pa.Array]:
    for batch in range(len(columns[0].texts) if columns else 0):
        yield pc.ascii_rtrim(joined(*(c.padded(batch) for c in columns), separator=_GAP), " ")
        if batch == 0:
            # A message may be longer than the screen is wide.
            rules = ("-" * (len(c.name) if c.name == "message" else c.width) for c in columns)
            yield strings([_GAP.join(rules)])


def aligned(table: pa.Table) -> Iterator[pa.Array]:
    """The lines of a whole table, in batches, with nothing left out."""
    return _lines([_Column(table, name) for name in table.column_names])


def view(table: pa.Table, width: int | None, optional: Sequence[str]) -> tuple[str, list[str]]:
    """A table for a screen, and what was left out to fit its `width`.

    That may be the last `optional` columns, or parts of a concordance.
    """
    columns = {name: _Column(table, name) for name in table.column_names}
    left_out: list[str] = []
    if width and {"left", "match", "right"} <= set(columns):
        left_out = _fit(columns, width)
    for name in reversed(optional):
        if width and _width(columns) > width:
            left_out.insert(0, columns.pop(name).name)
    notes = [f"Left out to fit the screen: {listing(left_out)}."] if left_out else []
    lines = (line for batch in _lines(list(columns.values())) for line in batch.to_pylist())
    return "\n".join(lines), notes


def _width(columns: dict[str, _Column]) -> int:
    return sum(column.width + len(_GAP) for column in columns.values()) - len(_GAP)


def _fit(columns: dict[str, _Column], width: int) -> list[str]:
    """Make room for the context, giving up what matters least first."""
    left, right = columns["left"], columns["right"]
    hidden, cut = [], False

    def room() -> int:
        return width - _width(columns) + left.width + right.width

    def is_tight(context: int) -> bool:
        return room() < min(left.width + right.width, 2 * context)

    def hide(names: Sequence[str], context: int) -> None:
        for name in names:
            if name in columns and is_tight(context):
                hidden.append(columns.pop(name).name)

    hide(("position", "timing", "end"), 2 * _ENOUGH_CONTEXT)
    # Documents' names tend to differ at the end: ordS01-02.
    for name in ("document", "speaker"):
        if name in columns and is_tight(_ENOUGH_CONTEXT):
            cut |= columns[name].cut(_LONGEST_NAME, at_start=True)
    if is_tight(_ENOUGH_CONTEXT):
        cut |= columns["match"].cut(max(width // 4, _LEAST_CONTEXT), at_start=False)
    hide(("start",), _ENOUGH_CONTEXT * 3 // 4)
    context = max(room(), 2 * _LEAST_CONTEXT)
    cut |= left.cut(max(context // 2, context - right.width), at_start=True)
    cut |= right.cut(context - left.width, at_start=False)
    return ["long text (…)", *hidden[::-1]] if cut else hidden[::-1]


def shown_cells(table: pa.Table) -> tuple[list[tuple[str, ...]], list[str]]:
    """The headings and then each row as text, and the headings that are aligned to the right."""
    columns = [_Column(table, name) for name in table.column_names]
    rows = zip(*(pa.chunked_array(column.texts).to_pylist() for column in columns), strict=True)
    return list(rows), [printable(column.name) for column in columns if column.right_aligned]
