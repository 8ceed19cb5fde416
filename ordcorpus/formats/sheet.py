"""Metadata sheets, as people save them: CSV, TSV and spreadsheets."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, time
from pathlib import Path

from ordcorpus.errors import SourceError
from ordcorpus.formats.decoding import TextFile, encoding_note
from ordcorpus.formats.sheet_values import AmbiguousValueError, standard_column
from ordcorpus.model.values import composed, field_name

LARGEST_SHEET = 256 << 20
SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")

_HEADER_WITHIN = 50

_Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Sheet:
    """Columns of text under their field names. Row `i` stood on line `lines[i]`."""

    path: Path
    columns: dict[str, list[str]]
    lines: list[int]
    notes: list[str]

    def values(self, field: str) -> list[str]:
        """A column with its numbers and dates in the standard spelling."""
        try:
            return standard_column(self.columns[field])
        except AmbiguousValueError as error:
            raise SourceError(self.path, f"{field}: {error}", self.lines[error.row]) from None


def read_sheet(path: Path, key_headings: Collection[str], encoding: str | None = None) -> Sheet:
    """Read a table, skipping titles and empty rows. A key heading marks the header row."""
    if path.stat().st_size > LARGEST_SHEET:
        raise SourceError(path, f"a sheet may take {LARGEST_SHEET >> 20} MB at most")
    notes: list[str] = []
    if path.suffix.lower() in SPREADSHEETS:
        rows = _spreadsheet_rows(path, key_headings, notes)
    else:
        file = TextFile(path, encoding)
        rows = _delimited_rows(file.read(), path)
        notes += encoding_note(file.encoding)
    header = _header_row(rows, key_headings)
    if header is None:
        raise SourceError(path, "no header row with at least two columns")
    (header_line, headings), body = rows[header], rows[header + 1 :]
    body = [row for row in body if row[1] != headings]
    columns: dict[str, list[str]] = {}
    for number in range(max(len(cells) for _, cells in rows[header:])):
        values = [cells[number] if number < len(cells) else "" for _, cells in body]
        name = field_name(headings[number]) if number < len(headings) else ""
        if name in columns:
            raise SourceError(path, f'two columns are headed "{headings[number]}"', header_line)
        if name:
            columns[name] = values
        elif any(values) and number == 0:
            columns["column_1"] = values
        elif any(values):
            line, value = next((r[0], v) for r, v in zip(body, values, strict=True) if v)
            cause = (
                f'"{value}" stands in column {number + 1}, which has no heading; '
                "add one, or put quotes around a value that holds the separator"
            )
            raise SourceError(path, cause, line)
    return Sheet(path, columns, [line for line, _ in body], notes)


def _filled(rows: list[_Row]) -> list[_Row]:
    cleaned = ((line, [composed(cell).strip() for cell in cells]) for line, cells in rows)
    return [(line, cells) for line, cells in cleaned if any(cells)]


def _width(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _keyed_row(rows: list[_Row], key_headings: Collection[str]) -> int | None:
    widest = max((_width(cells) for _, cells in rows[:_HEADER_WITHIN]), default=0)
    keyed = [
        number
        for number, (_, cells) in enumerate(rows[:_HEADER_WITHIN])
        if _width(cells) >= max(2, widest - 1)
        and any(field_name(cell) in key_headings for cell in cells)
    ]
    return max(keyed, key=lambda number: _width(rows[number][1]), default=None)


def _header_row(rows: list[_Row], key_headings: Collection[str]) -> int | None:
    """The row with a key heading, or else the first that is as wide as the table."""
    if (keyed := _keyed_row(rows, key_headings)) is not None:
        return keyed
    widths = [_width(cells) for _, cells in rows[:_HEADER_WITHIN]]
    usual = Counter(width for width in widths if width > 1).most_common(1)
    return next((n for n, width in enumerate(widths) if usual and width >= usual[0][0]), None)


def _delimited_rows(text: str, path: Path) -> list[_Row]:
    if declared := re.match(r'"?sep=(.)"?(?=[\r\n])', text):
        return _split(text[declared.end() :], declared[1], path)

    def regularity(separator: str) -> tuple[int, int]:
        """How many of the first rows agree on a width, and that width."""
        reader = csv.reader(io.StringIO(text[:100_000], newline=""), delimiter=separator)
        widths = Counter(len(cells) for cells in reader if len(cells) > 1)
        return max(((rows, width) for width, rows in widths.items()), default=(0, 0))

    return _split(text, max("\t;,|", key=regularity), path)


def _split(text: str, separator: str, path: Path) -> list[_Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    rows: list[_Row] = []
    line = 1
    try:
        for cells in reader:
            if reader.line_num > line and _swallowed_rows(cells, separator, rows):
                raise SourceError(path, "a quote opens here and is not closed", line)
            rows.append((line, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise SourceError(path, f"not a table: {error}", line) from None
    return _filled(rows)


def _swallowed_rows(cells: list[str], separator: str, earlier: list[_Row]) -> bool:
    """Whether a cell's further lines are really the table's next rows."""
    width = max((len(row) for _, row in earlier[-5:]), default=0)
    further = [line for cell in cells for line in cell.splitlines()[1:] if line]
    return width > 1 and bool(further) and all(x.count(separator) == width - 1 for x in further)


def _spreadsheet_rows(path: Path, key_headings: Collection[str], notes: list[str]) -> list[_Row]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with path.open("rb") as file:
            workbook = CalamineWorkbook.from_filelike(file)
        pages = {}
        for name in workbook.sheet_names:
            page = workbook.get_sheet_by_name(name)
            first_line = (page.start or (0, 0))[0] + 1
            cells = [[_cell_text(cell) for cell in row] for row in page.to_python()]
            if rows := _filled(list(enumerate(cells, first_line))):
                pages[name] = rows
    except CalamineError as error:
        raise SourceError(path, f"not a spreadsheet that can be read: {error}") from None
    keyed = [name for name, rows in pages.items() if _keyed_row(rows, key_headings) is not None]
    chosen = next(iter(keyed or pages), None)
    if len(pages) > 1:
        notes.append(f'read the worksheet "{chosen}" alone')
    return pages[chosen] if chosen else []


def _cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}" if abs(cell) >= 1e-4 or not cell else f"{cell:.15f}".rstrip("0")
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date().isoformat()
    return str(cell).replace("\0", "")
