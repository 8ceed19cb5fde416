"""A file to a grid of cells: where the table stands among titles, a header, totals and remarks."""

import gc
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import pairwise, zip_longest
from pathlib import Path

from ordcorpus.errors import SourceError
from ordcorpus.formats.io.decoding import LARGEST_WHOLE, TextFile, encoding_note, unix_lines
from ordcorpus.formats.tables.columns import is_missing_number
from ordcorpus.formats.tables.headings import FREQUENCY_HEADINGS, NAMING
from ordcorpus.formats.tables.numbers import NUMBER, as_count
from ordcorpus.formats.tables.rows import (
    HeaderTest,
    NumberedRow,
    filled_width,
    find_header,
    split_rows,
    spread,
)
from ordcorpus.formats.tables.workbook import is_workbook, worksheet_of
from ordcorpus.model.values import as_number, composed

TOTAL_LABEL = (
    r"totals?|tokens|corpus size|running words|sum|всего|итого?|сумма|объ[её]м|словоупотреблени\w"
    r"|総語数|延べ語数|合計"
)
_TOTAL = re.compile(
    rf"\W*(?:grand |word )?(?:{TOTAL_LABEL})(\W+\w+){{0,3}}\W*|[nΣ∑計]:?", re.IGNORECASE
)
_USUAL_HEADING = re.compile(
    "|".join([NAMING.pattern, *FREQUENCY_HEADINGS, "x|y|length|rank"]), re.IGNORECASE
)
_HEADER_WITHIN = 200
_WORD = re.compile(r"[^\W\d]|['#(]|%$")
_LIKE_A_NUMBER = re.compile(r"[\d.,lIOoОЗ]+")


@dataclass(frozen=True)
class Grid:
    """Columns of text, as they stand in the file. Row `i` stood on line `lines[i]`."""

    path: Path
    header: NumberedRow | None
    headings: list[str]
    """One for each column, and empty where there is none."""
    columns: list[tuple[str, ...]]
    lines: list[int]
    used: range = range(1)
    """From the first column that most rows fill to the last."""
    numeric: list[int] = field(default_factory=list)
    totals: list[NumberedRow] = field(default_factory=list)
    remarks: list[NumberedRow] = field(default_factory=list)
    """The rows above and below the table."""

    @property
    def has_labels(self) -> bool:
        return any(any(cells) for at, cells in enumerate(self.columns) if at not in self.numeric)

    def unheaded_cell(self, since: int) -> tuple[int, int, str] | None:
        """The line, column and text of a cell that has no heading, from the column `since` on."""
        for at in range(since, len(self.columns)):
            if not self.headings[at] and any(self.columns[at]):
                cell = next(filter(None, self.columns[at]))
                return self.lines[self.columns[at].index(cell)], at, cell
        return None

    def by_heading(self, key: Callable[[str], str] = str) -> dict[str, tuple[str, ...]]:
        """A first column, or all if there is no header, are called column_1, column_2, ..."""
        if stray := self.unheaded_cell(self.used.start + 1 if self.header else self.used.stop):
            line, at, cell = stray
            cause = f'"{cell}" stands in column {at + 1}, which has no heading; '
            advice = "add one, or put quotes around a value that holds the separator"
            raise SourceError(self.path, cause + advice, line)
        named: dict[str, tuple[str, ...]] = {}
        for heading, cells in zip(self.headings, self.columns, strict=True):
            name = key(heading) or f"column_{len(named) + 1}"
            if name in named and self.header:
                raise SourceError(self.path, f'two columns are headed "{heading}"', self.header[0])
            if heading or any(cells):
                named[name] = cells
        return named


def read_text(
    path: Path, encoding: str | None, notes: list[str], largest: int = LARGEST_WHOLE
) -> str:
    file = TextFile(path, encoding)
    notes += encoding_note(file.encoding)
    return unix_lines(composed(file.read(largest)))


def read_rows(
    path: Path, encoding: str | None, notes: list[str], key_headings: Collection[str] = ()
) -> list[NumberedRow]:
    """The rows of a text file, or of the worksheet that has a key heading."""
    if is_workbook(path):
        return worksheet_of(path, key_headings, notes).rows
    return split_rows(read_text(path, encoding, notes), path)


@contextmanager
def without_collecting() -> Iterator[None]:
    """Rows make no cycles, and looking for some would triple the time for a long table."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def under_header(rows: list[NumberedRow], header: int | None, path: Path) -> Grid:
    """A table of text: all the rows under its header, except where that is repeated."""
    if header is None:
        return _grid(path, None, rows)
    return _grid(
        path, rows[header], [row for row in rows[header + 1 :] if row[1] != rows[header][1]]
    )


def _grid(path: Path, header: NumberedRow | None, body: list[NumberedRow]) -> Grid:
    headings = header[1] if header else []
    columns = list(zip_longest(*(cells for _, cells in body), fillvalue=""))
    columns += [("",) * len(body)] * (len(headings) - len(columns))
    headings = headings + [""] * (len(columns) - len(headings))
    return Grid(path, header, headings, columns, [line for line, _ in body])


def lay_out(
    rows: list[NumberedRow],
    path: Path,
    notes: list[str],
    is_header: HeaderTest | None = None,
    *,
    gaps: bool = True,
) -> Grid:
    """A table of numbers, which show where it starts and ends. It may have no header.

    Unless it may have `gaps`, any closing row with a label alone is a remark.
    """
    if not rows:
        raise SourceError(path, "the file has no table in it")
    sample = spread(rows)
    lower = list(zip_longest(*sample[len(sample) // 2 :], fillvalue=""))
    numeric = [at for at, cells in enumerate(lower) if _holds_numbers(cells)]
    used = [at for at, cells in enumerate(lower) if 2 * filled_width(cells) >= len(cells)]
    left = min(used + numeric, default=0)
    if (header := find_header(rows, is_header) if is_header else None) is not None:
        first = header + 1
    else:
        top = [cells for _, cells in rows[:_HEADER_WITHIN]]
        header, first = _header_and_first_row(top, numeric, left, len(used))
        if (
            header
            and len(used) > 1
            and _filled_places(top[header - 1]) == _filled_places(top[header])
        ):
            notes.append(
                f"took line {rows[header][0]} for the headings, and left out what is above it"
            )
    headings = [] if header is None else rows[header][1]
    body = [row for row in rows[first:] if row[1] != headings]
    if headings and body and _is_row_of_units(body[0][1], numeric, left):
        notes.append(f"left out line {body.pop(0)[0]}, which has no numbers")
    totals, footer = _take_totals_and_footer(body, numeric, left, gaps)
    for line, cells in (*totals, *footer):
        notes.append(
            f"left out line {line}, " + (f'"{label}"' if (label := _label(cells)) else "a sum")
        )
    return replace(
        _grid(path, None if header is None else rows[header], body),
        used=range(left, max([left, *used]) + 1),
        numeric=numeric,
        totals=totals,
        remarks=rows[:first] + footer,
    )


def _holds_numbers(cells: tuple[str, ...]) -> bool:
    filled = [cell for cell in cells if cell]
    numbers = sum(bool(NUMBER.fullmatch(cell)) for cell in filled)
    return numbers > 0 and 2 * numbers >= len(filled)


def _filled_places(cells: list[str]) -> list[int]:
    return [at for at, cell in enumerate(cells) if cell]


def _header_and_first_row(
    rows: list[list[str]], numeric: list[int], left: int, width: int
) -> tuple[int | None, int]:
    """The header is the last row of words above the numbers. What stands above it is titles."""
    if not numeric:
        wide = (at for at, cells in enumerate(rows) if filled_width(cells) >= min(width, 2))
        return (top := next(wide, 0)), top + 1
    header = None
    for at, cells in enumerate(rows):
        over_numbers = [cells[column] for column in numeric if column < len(cells)]
        words = [cell for cell in over_numbers if _WORD.match(cell)]
        has_words = not all(map(is_missing_number, words))
        lacks_number = header is None and bool(words) and not has_words and width > 1
        if lacks_number or any(map(NUMBER.fullmatch, over_numbers)):
            if header is not None and 2 * len(words) <= len(over_numbers):
                break
            is_mistyped = left in numeric and _LIKE_A_NUMBER.fullmatch("".join(cells[left:][:1]))
            if is_mistyped or not has_words:
                return (at, at + 1) if _has_numbers_as_headings(cells, left) else (None, at)
        is_wide = filled_width(cells[left + 1 :]) >= max(width - 2, min(width - 1, 1))
        gives_units = header is not None and not any(cells[left:][:1]) and all(rows[header][left:])
        if has_words and is_wide and not gives_units:
            if header is not None and _is_bad_row_under(rows[header], cells, numeric):
                break
            header = at
    return header, 0 if header is None else header + 1


def _is_bad_row_under(above: list[str], cells: list[str], numeric: list[int]) -> bool:
    """Data with text for a number, rather than the header under a title."""
    if _filled_places(above) != _filled_places(cells) or any(map(_USUAL_HEADING.fullmatch, cells)):
        return False
    has_digits = any(re.search(r"\d", cells[at]) for at in numeric if at < len(cells))
    is_headed = any(_USUAL_HEADING.fullmatch(above[at]) for at in numeric if at < len(above))
    return is_headed or (has_digits and not re.search(r"\d", "".join(above)))


def _has_numbers_as_headings(cells: list[str], left: int) -> bool:
    """Such as years, after an empty corner or a heading like "document"."""
    corner, *rest = cells[left:]
    if not rest or NUMBER.fullmatch(corner):
        return False
    if not corner:
        return True
    if len(rest) < 2 or not all(cell.isdecimal() for cell in rest):
        return False
    steps = {int(after) - int(before) for before, after in pairwise(rest)}
    return bool(NAMING.fullmatch(corner)) or (len(rest) > 2 and len(steps) == 1 and min(steps) > 0)


def _is_row_of_units(cells: list[str], numeric: list[int], left: int) -> bool:
    has_label = left not in numeric and any(cells[left:][:1])
    return bool(numeric) and not has_label and not re.search(r"\d", "".join(cells))


def _take_totals_and_footer(
    body: list[NumberedRow], numeric: list[int], left: int, gaps: bool
) -> tuple[list[NumberedRow], list[NumberedRow]]:
    """Remove the totals at either end, and the remarks under the table."""
    totals, footer = [], []
    while len(body) > 2 and numeric:
        label, *rest = body[-1][1][left:] or [""]
        is_prose = label[:1].isalpha() if left in numeric else bool(re.search(r": |^\W{3}", label))
        if (is_prose or not gaps) and not any(rest) and len(body[-2][1]) > left + 1:
            footer.append(body.pop())
        elif _is_total(body, -1, numeric, left):
            totals.append(body.pop())
        else:
            break
    if len(body) > 2 and _label(body[0][1]) and _is_total(body, 0, numeric, left):
        totals.append(body.pop(0))
    return totals, footer


def _label(cells: Sequence[str]) -> str:
    return " ".join(cell for cell in cells if cell and not NUMBER.fullmatch(cell))


def _is_total(body: list[NumberedRow], row: int, numeric: list[int], left: int) -> bool:
    """In a list of words, "total" may be one of them. It is a total if it outweighs the rest."""
    cells = body[row][1]
    label, corner = _label(cells), "".join(cells[left:][:1])
    # Excel's AutoSum writes no label.
    if (label or corner) and not _TOTAL.fullmatch(label):
        return False
    if left in numeric and label and corner == label and row == -1:
        return True
    columns = [at for at in numeric if at != left or len(numeric) == 1]
    columns = [at for at in columns if re.search("[1-9]", "".join(cells[at:][:1]))]
    if label:
        surplus = _surplus(body, row, columns[0]) if columns else -1
        # A lone n is as likely to be a letter.
        return surplus == 0 or (surplus > 0 and len(label) > 1)
    whole = [at for at in columns if as_count(cells[at]) is not None]
    return bool(whole) and all(_surplus(body, row, at) == 0 for at in whole)


def _surplus(body: list[NumberedRow], row: int, column: int) -> float:
    """By how much a row's number exceeds the sum of the others."""
    cells = [cells[column] if column < len(cells) else "" for _, cells in body]
    numbers = {
        cell: as_count(cell) or as_number(cell.replace(",", ".")) or 0 for cell in set(cells)
    }
    return round(2 * numbers[cells[row]] - sum(map(numbers.__getitem__, cells)), 6)
