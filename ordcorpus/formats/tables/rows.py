"""Delimited text to rows of cells: the delimiter, the quoting, and a header with known headings."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from ordcorpus.errors import SourceError, counted
from ordcorpus.formats.tables.headings import heading_key
from ordcorpus.formats.tables.numbers import NUMBER

MOST_CELLS = 50_000_000
"""Filled rows times the width of the widest."""

NumberedRow = tuple[int, list[str]]
"""A line's number, and its cells."""
HeaderTest = Callable[[list[str]], bool]

HEADER_WITHIN = 50
_TELLING_LINES, _TELLING_CHARACTERS = 200, 1 << 20
DECLARED_DELIMITER = re.compile(r'"?sep=([^"\n])"?(?=\n)')
_QUOTED_BETWEEN_TABS = re.compile(r'"(?<![^\t\n]")((?:[^"]++|"")*+)("(?= *(?![^\t\n])))?')
_RULE = re.compile(r"[-=_ ]{3,}")


def split_rows(
    text: str, path: Path, *, blanks: bool = False, quoting: bool = True
) -> list[NumberedRow]:
    """The rows that are not empty. `blanks` allows those as the delimiter, for tables of numbers.

    >>> split_rows('the\\t1,200\\n\\n"\\t7\\n', Path())
    [(1, ['the', '1,200']), (3, ['"', '7'])]
    """
    if declared := DECLARED_DELIMITER.match(text):
        text, delimiter = text[declared.end() :], declared[1]
    else:
        delimiter = _delimiter(text, blanks)
    if delimiter == " ":
        return _blank_separated(text, path)
    is_quoted = quoting and '"' in text
    if is_quoted and not (delimiter == "\t" and _has_quotes_as_words(text)):
        rows = _csv_rows(text, delimiter, path)
    else:
        rows = [(n, line.split(delimiter)) for n, line in enumerate(text.split("\n"), 1)]
        if is_quoted:
            rows = [(n, list(map(unquoted, cells))) for n, cells in rows]
    line, widest = max(rows, key=lambda row: len(row[1]), default=(1, []))
    rows = filled_rows(rows)
    refuse_many_cells(path, len(rows), len(widest), line)
    return rows


def filled_rows(rows: list[NumberedRow]) -> list[NumberedRow]:
    stripped = ((line, list(map(str.strip, cells))) for line, cells in rows)
    return [row for row in stripped if any(row[1])]


def refuse_many_cells(
    path: Path, rows: int, columns: int, line: int | None = None, most: int = MOST_CELLS
) -> None:
    if rows * columns > most:
        cause = f"{rows:,} rows of up to {columns:,} cells; a table may have {most:,} at most"
        raise SourceError(path, cause, line)


def _delimiter(text: str, blanks: bool) -> str:
    """The one that most lines have. A comma comes last, because it may belong to a number."""
    start = re.sub(r'"[^"]*"', "0", text[:_TELLING_CHARACTERS])
    votes = dict.fromkeys("\t;| ,", 0)
    for line in [line for line in start.split("\n") if line.strip()][:_TELLING_LINES]:
        signs = [sign for sign in "\t;|" if sign in line]
        if not signs and blanks and _is_blank_separated(line):
            signs.append(" ")
        if "," in line and (not signs or re.search(r"\D,|,\D", line)):
            signs.append(",")
        for sign in signs:
            votes[sign] += 1
    return max(votes, key=votes.__getitem__)


def _is_blank_separated(line: str) -> bool:
    words = line.split()
    if len(words) < 2 or re.match(r"0\d", words[-1]) or not _has_number_at_an_end(words):
        return False
    return all(NUMBER.fullmatch(word) or "," not in word for word in words)


def _has_number_at_an_end(cells: list[str]) -> bool:
    return bool(NUMBER.fullmatch(cells[-1]) or NUMBER.fullmatch(cells[0]))


def _has_quotes_as_words(text: str) -> bool:
    """Between tabs, most programs write " like any other word. Only spreadsheets quote cells."""
    for match in _QUOTED_BETWEEN_TABS.finditer(text):
        content, is_closed = match[1], bool(match[2])
        if not is_closed or content.startswith("\t") or ("\t" in content and "\n" in content):
            return True
    return False


def unquoted(cell: str) -> str:
    is_quoted = len(cell) > 1 and cell[0] == cell[-1] == '"'
    return cell[1:-1].replace('""', '"') if is_quoted else cell


def _csv_rows(text: str, delimiter: str, path: Path) -> list[NumberedRow]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    rows: list[NumberedRow] = []
    line = 1
    try:
        for cells in reader:
            if reader.line_num > line and _swallowed_rows(cells, delimiter, rows):
                raise SourceError(path, "a quote opens here and is not closed", line)
            rows.append((line, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise SourceError(path, f"not a table: {error}", line) from None
    return rows


def _swallowed_rows(cells: list[str], delimiter: str, earlier: list[NumberedRow]) -> bool:
    """Whether a cell's further lines are really the table's next rows."""
    width = max((len(row) for _, row in earlier[-5:]), default=0)
    further = [line for cell in cells for line in cell.splitlines()[1:] if line]
    return width > 1 and bool(further) and all(x.count(delimiter) == width - 1 for x in further)


def _blank_separated(text: str, path: Path) -> list[NumberedRow]:
    """Blanks cannot show an empty cell, so all rows of numbers must be equally long."""

    def split(line: str) -> list[str]:
        if '"' not in line:
            return line.split()
        return [quoted or bare for quoted, bare in re.findall(r'"([^"]*)"(?!\S)|(\S+)', line)]

    lines = text.split("\n")
    rows = [(n, split(x)) for n, x in enumerate(lines, 1) if x.strip() and not _RULE.fullmatch(x)]
    with_numbers = [cells for cells in spread(rows) if _has_number_at_an_end(cells)]
    if not with_numbers:
        return rows
    # A title with a number in it stands before the rows that it ties with.
    width = Counter(map(len, reversed(with_numbers))).most_common(1)[0][0]
    usual = next(cells for cells in reversed(with_numbers) if len(cells) == width)
    end, has_begun = 0 if NUMBER.fullmatch(usual[0]) else -1, False
    for at, (number, cells) in enumerate(rows):
        if len(cells) == width:
            has_begun = has_begun or bool(NUMBER.fullmatch(cells[end]))
        elif NUMBER.fullmatch(cells[end]) and (has_begun or all(map(NUMBER.fullmatch, cells))):
            cause = f"this row has {counted(len(cells), 'cell')}, where the others have {width}"
            raise SourceError(path, f"{cause}; separate the cells by tabs or semicolons", number)
        else:
            line = lines[number - 1].strip()
            widely = re.split(r"\s{2,}", line)
            rows[at] = (number, widely if len(widely) == width else [line])
    return rows


def spread(rows: list[NumberedRow]) -> list[list[str]]:
    """Rows from all over a table. An alphabetical list starts with signs and numbers."""
    return [cells for _, cells in rows[:: max(len(rows) // _TELLING_LINES, 1)]]


def filled_width(cells: Sequence[str]) -> int:
    return sum(map(bool, cells))


def last_filled(cells: Sequence[str]) -> int:
    """Counted from 1."""
    return max(at for at, cell in enumerate(cells, 1) if cell)


def usual_width(rows: list[NumberedRow]) -> int:
    """How many cells the first rows mostly fill, leaving aside those that fill one."""
    widths = Counter(filled_width(cells) for _, cells in rows[:HEADER_WITHIN])
    return next((width for width, _ in widths.most_common() if width > 1), 1)


def has_heading(headings: Collection[str]) -> HeaderTest:
    return lambda cells: any(heading_key(cell) in headings for cell in cells)


def find_header(rows: list[NumberedRow], is_header: HeaderTest) -> int | None:
    """The widest of the first rows that pass the test, unless it is narrow enough for a title."""
    usual = usual_width(rows)
    least = min(usual, max(2, usual - 1))
    widths = {at: filled_width(cells) for at, (_, cells) in enumerate(rows[:HEADER_WITHIN])}
    passing = [at for at, width in widths.items() if width >= least and is_header(rows[at][1])]
    return max(passing, key=widths.__getitem__, default=None)
