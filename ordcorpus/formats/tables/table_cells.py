"""A table's cells as numbers or text, column by column."""

import re
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.errors import SourceError
from ordcorpus.formats.tables.sheet_values import AmbiguousValueError, standard_column
from ordcorpus.formats.tables.table_layout import NAMING, NUMBER, Grid

_PLAIN_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$|^-?inf$"
_WITH_DECIMAL_COMMA = r"^[-+−]?(\d+,(\d\d?|\d{4,})|0,\d+)([eE][-+]?\d+)? ?%?$"
_PERIOD = re.compile(r"\d{3,4}(\D.*)?")
# Our own CSV puts an apostrophe before what a spreadsheet would take for a formula.
_GUARDED = r"^'(\s*[=+@-].)"


def typed_table(grid: Grid, path: Path, *, is_text: bool) -> pa.Table:
    columns = [pa.array(cells, pa.string()) for cells in grid.columns]
    commas = _any(pa.chunked_array(columns, pa.string()), _WITH_DECIMAL_COMMA)
    headings = pa.array(grid.headings, pa.string())
    if is_text:
        headings = _unguarded(headings)
    typed = []
    for at, (heading, cells) in enumerate(zip(grid.headings, columns, strict=True)):
        may_name = bool(NAMING.fullmatch(heading))
        is_item = grid.headings[:3] == ["rank", "item", "frequency"] and at == 1
        numbers = None if is_item or (may_name and at == 0) else plain_numbers(cells, commas)
        try:
            if numbers is None and not may_name:
                cells = _respelled(cells, commas, keeps_words=at == 0)
                numbers = plain_numbers(cells, False)
                if numbers is None:
                    _refuse_bad_number(cells.to_pylist())
            if is_text and numbers is not None and pa.types.is_floating(numbers.type):
                _refuse_dotted_thousands(columns[at], numbers)
        except AmbiguousValueError as error:
            raise SourceError(path, f"{heading}: {error}", grid.lines[error.row]) from None
        if numbers is None:
            cells = _filled(_unguarded(cells) if is_text else cells)
        typed.append(cells if numbers is None else numbers)
    return pa.table(typed, headings.to_pylist())


def _any(cells: pa.Array | pa.ChunkedArray, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(cells, pattern)).as_py())


def _filled(cells: pa.Array) -> pa.Array:
    return pc.if_else(pc.equal(cells, ""), None, cells)


def _unguarded(cells: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(cells, _GUARDED, r"\1")


def plain_numbers(cells: pa.Array, commas: bool) -> pa.Array | None:
    """007 is a name. Beside decimal commas, 1.234 may be a thousand and more."""
    if commas and _any(cells, r"\."):
        return None
    cells = _filled(pc.replace_substring(cells, ",", ".") if commas else cells)
    is_plain = pc.all(pc.match_substring_regex(cells, _PLAIN_NUMBER), min_count=0).as_py()
    if not is_plain or _any(cells, r"^0\d"):
        return None
    return cells.cast(pa.float64() if _any(cells, r"[^-\d]|\d{19}") else pa.int64())


def _respelled(column: pa.Array, commas: bool, keeps_words: bool) -> pa.Array:
    """With standard numbers and dates, and with nothing for the marks of a missing value."""
    cells = column.to_pylist()
    if _any(column, r"^0\d+$") or not _any(column, r"\p{Nd}"):
        is_blank = not any(standard_column([*set(cells), "1"])[:-1]) and not keeps_words
        return pa.array([""] * len(cells)) if is_blank else column
    are_percentages = _any(column, "%$") and not _any(column, r"\d$")
    bare = [cell.rstrip("% \u00a0") for cell in cells] if are_percentages else cells
    # Exponents as programs write them, 1e-05, become those of spreadsheets.
    bare = [c.upper() if "e" in c and NUMBER.fullmatch(c) else c for c in bare]
    if commas and not _any(column, r"\."):
        bare = [c.replace(",", ".") if NUMBER.fullmatch(c) else c for c in bare]
    standard = standard_column(bare, decimal_commas=commas and _any(column, r"\."))
    if all(re.match(_PLAIN_NUMBER, cell) for cell in standard if cell):
        return pa.array(
            [c and str(float(c) / 100) for c in standard] if are_percentages else standard
        )
    has_dates = any(new and new != old for new, old in zip(standard, bare, strict=True))
    return pa.array(standard) if has_dates else column


def _refuse_bad_number(cells: Sequence[str]) -> None:
    """A slip in one cell must not turn a column of numbers into labels."""
    filled = [cell for cell in cells if cell]
    odd = {cell for cell in set(filled) if not NUMBER.fullmatch(cell)}
    if 2 * sum(cell in odd for cell in filled) > len(filled):
        return
    odd = {cell for cell in odd if standard_column([cell, "1"])[0]}
    if odd and all(_PERIOD.fullmatch(c) and re.search(r"\d[-–/]\d", c) for c in odd):
        return
    if not odd and not any(re.fullmatch(r"0\d+", cell) for cell in filled):
        odd = {
            cell for cell in filled if NUMBER.fullmatch(cell) and _mark(cell) != _mark(filled[0])
        }
    for row, cell in enumerate(cells):
        if cell in odd:
            raise AmbiguousValueError(f'"{cell}" is not a number like the others', row)


def _refuse_dotted_thousands(cells: pa.Array, numbers: pa.Array) -> None:
    """Among 850 and 20, a 1.200 is more likely a German thousand than a fraction."""
    dotted = pc.match_substring_regex(cells, r"^[1-9]\d{0,2}\.\d{3}$")
    whole = pc.match_substring_regex(cells, r"^\d{0,3}$")
    if not pc.all(pc.or_(dotted, whole)).as_py():
        return
    least, most = pc.min(numbers.filter(dotted)).as_py(), pc.max(numbers.filter(whole)).as_py()
    if least and most and most > 10 * least:
        cell = cells[row := dotted.index(True).as_py()].as_py()
        plain = cell.replace(".", "")
        raise AmbiguousValueError(f"{cell} may be {plain}; write {plain} or {cell}0", row)


def _mark(number: str) -> str:
    return "".join(sorted(set(number) & set(".,%")))
