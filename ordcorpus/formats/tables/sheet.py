"""Metadata sheets, as people save them: CSV, TSV and spreadsheets."""

import csv
import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, time
from functools import cached_property
from pathlib import Path
from typing import Any

from ordcorpus.errors import SourceError, listing
from ordcorpus.formats.io.archives import GREATEST_RATIO, swells
from ordcorpus.formats.io.decoding import LARGEST_WHOLE, TextFile, encoding_note, refuse_large
from ordcorpus.formats.tables.sheet_values import AmbiguousValueError, standard_column, why_text
from ordcorpus.model.values import composed, field_name

MOST_CELLS = 50_000_000
"""Filled rows times the width of the widest."""
SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")

_HEADER_WITHIN = 50
_DATE_HEADING = re.compile(r"(^|_)(date|born|dob|birthday|birthdate|дата)(_|$)|日付|.日$")
_DAY_NUMBER = re.compile(r"[1-5]\d{4}")
_DECIMAL_COMMA = re.compile(r"-?\d+([.\s]\d{3})*,\d\d?")
# What is wrong with a workbook, or that it is no zip file at all, is for its reader to say.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
    *(KeyError, SyntaxError, ValueError),
)

Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Sheet:
    """Columns of text under their field names. Row `i` stood on line `lines[i]`."""

    path: Path
    columns: dict[str, list[str]]
    lines: list[int]
    notes: list[str]

    @cached_property
    def _has_decimal_commas(self) -> bool:
        # A spreadsheet's own numbers are spelled by us, with a point.
        columns = () if self.path.suffix.lower() in SPREADSHEETS else self.columns.values()
        return any(any(map(_DECIMAL_COMMA.fullmatch, cells)) for cells in columns)

    def keyed_by(self, key: str) -> "Sheet":
        """Blank the rows that name nobody, so that a row of units cannot make numbers text."""
        keys = self.columns[key]
        columns = {
            name: [cell if who else "" for cell, who in zip(cells, keys, strict=True)]
            for name, cells in self.columns.items()
        }
        return replace(self, columns=columns)

    def values(self, field: str) -> list[str]:
        """A column with its numbers and dates in the standard spelling."""
        cells = self.columns[field]
        if _DATE_HEADING.search(field):
            # Such numbers would all pass "born>=1990".
            for line, cell in zip(self.lines, cells, strict=True):
                if _DAY_NUMBER.fullmatch(cell):
                    cause = (
                        f"{field}: {cell} looks like Excel's number of a day; format it as a date"
                    )
                    raise SourceError(self.path, cause, line)
        try:
            return standard_column(cells, decimal_commas=self._has_decimal_commas)
        except AmbiguousValueError as error:
            raise SourceError(self.path, f"{field}: {error}", self.lines[error.row]) from None

    def remarks(self, field: str, values: list[str]) -> list[str]:
        """What the user should know about a column that was read as `values`."""
        blanked = {c for c, v in zip(self.columns[field], values, strict=True) if c and not v}
        notes = [f"{field}: took {listing(sorted(blanked))} as missing"] if blanked else []
        if obstacle := why_text(values):
            row, cause = obstacle
            notes.append(f'{field} stays text: "{values[row]}" (line {self.lines[row]}) {cause}')
        return notes


def read_sheet(path: Path, key_headings: Collection[str], encoding: str | None = None) -> Sheet:
    """Read a table, skipping titles and empty rows. A key heading marks the header row."""
    notes: list[str] = []
    if path.suffix.lower() in SPREADSHEETS:
        rows = spreadsheet_rows(path, key_headings, notes)
    else:
        file = TextFile(path, encoding)
        rows = delimited_rows(file.read(), path)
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


def refuse_many_cells(
    path: Path, rows: int, columns: int, line: int | None = None, most: int = MOST_CELLS
) -> None:
    if rows * columns > most:
        cause = f"{rows:,} rows of up to {columns:,} cells; a table may have {most:,} at most"
        raise SourceError(path, cause, line)


def _filled(rows: list[Row]) -> list[Row]:
    cleaned = ((line, [composed(cell).strip() for cell in cells]) for line, cells in rows)
    return [(line, cells) for line, cells in cleaned if any(cells)]


def _width(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _keyed_row(rows: list[Row], key_headings: Collection[str]) -> int | None:
    widest = max((_width(cells) for _, cells in rows[:_HEADER_WITHIN]), default=0)
    keyed = [
        number
        for number, (_, cells) in enumerate(rows[:_HEADER_WITHIN])
        if _width(cells) >= max(2, widest - 1)
        and any(field_name(cell) in key_headings for cell in cells)
    ]
    return max(keyed, key=lambda number: _width(rows[number][1]), default=None)


def _header_row(rows: list[Row], key_headings: Collection[str]) -> int | None:
    """The row with a key heading, or else the first that is as wide as the table."""
    if (keyed := _keyed_row(rows, key_headings)) is not None:
        return keyed
    widths = [_width(cells) for _, cells in rows[:_HEADER_WITHIN]]
    usual = Counter(width for width in widths if width > 1).most_common(1)
    return next((n for n, width in enumerate(widths) if usual and width >= usual[0][0]), None)


def delimited_rows(text: str, path: Path) -> list[Row]:
    if declared := re.match(r'"?sep=([^"\r\n])"?(?=[\r\n])', text):
        return split_rows(text[declared.end() :], declared[1], path)

    def regularity(separator: str) -> tuple[int, int]:
        """How many of the first rows agree on a width, and that width."""
        reader = csv.reader(io.StringIO(text[:100_000], newline=""), delimiter=separator)
        widths = Counter(len(cells) for cells in reader if len(cells) > 1)
        return max(((rows, width) for width, rows in widths.items()), default=(0, 0))

    return split_rows(text, max("\t;,|", key=regularity), path)


def split_rows(text: str, separator: str, path: Path) -> list[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    rows: list[Row] = []
    line = 1
    try:
        for cells in reader:
            if reader.line_num > line and _swallowed_rows(cells, separator, rows):
                raise SourceError(path, "a quote opens here and is not closed", line)
            rows.append((line, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise SourceError(path, f"not a table: {error}", line) from None
    line, widest = max(rows, key=lambda row: len(row[1]), default=(1, []))
    rows = _filled(rows)
    refuse_many_cells(path, len(rows), len(widest), line)
    return rows


def unquoted(cell: str) -> str:
    is_quoted = len(cell) > 1 and cell[0] == cell[-1] == '"'
    return cell[1:-1].replace('""', '"') if is_quoted else cell


def _swallowed_rows(cells: list[str], separator: str, earlier: list[Row]) -> bool:
    """Whether a cell's further lines are really the table's next rows."""
    width = max((len(row) for _, row in earlier[-5:]), default=0)
    further = [line for cell in cells for line in cell.splitlines()[1:] if line]
    return width > 1 and bool(further) and all(x.count(separator) == width - 1 for x in further)


def spreadsheet_rows(path: Path, key_headings: Collection[str], notes: list[str]) -> list[Row]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    from ordcorpus.formats.tables.stray_cells import refuse_stray_cells

    refuse_large(path, size := path.stat().st_size, LARGEST_WHOLE)
    with suppress(*_DAMAGE), zipfile.ZipFile(path) as archive:
        if swells(archive, size):
            cause = f"it unpacks to over {GREATEST_RATIO} times its size; save it as CSV"
            raise SourceError(path, cause)
        refuse_stray_cells(archive, path)
    try:
        with path.open("rb") as file:
            workbook = CalamineWorkbook.from_filelike(file)
        pages = {}
        # A hidden worksheet is often an old version, or the lists behind drop-down cells.
        for sheet in workbook.sheets_metadata:
            is_shown = sheet.visible == SheetVisibleEnum.Visible
            if is_shown and (rows := _worksheet_rows(workbook, sheet.name, path, key_headings)):
                pages[sheet.name] = rows
    except CalamineError as error:
        raise SourceError(path, f"not a spreadsheet that can be read: {error}") from None
    keyed = [name for name, rows in pages.items() if _keyed_row(rows, key_headings) is not None]
    chosen = next(iter(keyed or pages), None)
    if len(pages) > 1:
        notes.append(f'read the worksheet "{chosen}" alone')
    return pages[chosen] if chosen else []


def _worksheet_rows(
    workbook: Any, name: str, path: Path, key_headings: Collection[str]
) -> list[Row]:
    tells_merges = path.suffix.lower() != ".ods"
    page = workbook.get_sheet_by_name(name, load_merged_cells=tells_merges)
    rows: dict[int, list[str]] = {}
    # One stray cell can make a worksheet a million rows long, so empty ones are never kept.
    for number, cells in enumerate(page.iter_rows() if page.start else ()):
        if cells.count("") < len(cells):
            rows[number] = list(map(_cell_text, cells))
            refuse_many_cells(path, len(rows), len(cells), number + 1)
    for (first, column), (last, _) in page.merged_cell_ranges if tells_merges and rows else ():
        _fill_down(rows, first, last, column - page.start[1], key_headings)
    return _filled([(number + 1, cells) for number, cells in rows.items()])


def _fill_down(
    rows: dict[int, list[str]], first: int, last: int, column: int, key_headings: Collection[str]
) -> None:
    """A cell merged over several rows holds for each of them, unless it is a heading."""
    is_filled = 0 <= column < len(rows.get(first, ()))
    if is_filled and field_name(rows[first][column]) not in key_headings:
        for number in filter(rows.__contains__, range(first + 1, last + 1)):
            rows[number][column] = rows[first][column]


def _cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}" if abs(cell) >= 1e-4 or not cell else f"{cell:.15f}".rstrip("0")
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date().isoformat()
    return str(cell).replace("\0", "")
