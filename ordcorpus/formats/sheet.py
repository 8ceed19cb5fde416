"""Metadata sheets, as people save them: CSV, TSV and spreadsheets."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime, time
from functools import cached_property
from pathlib import Path

from ordcorpus.errors import SourceError, listing
from ordcorpus.formats.decoding import TextFile, encoding_note
from ordcorpus.formats.sheet_values import AmbiguousValueError, standard_column, why_text
from ordcorpus.model.values import composed, field_name

LARGEST_SHEET = 256 << 20
SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")

_HEADER_WITHIN = 50
_TELLING_LETTERS = 20
# Only Excel's usual encodings are believed on little evidence.
_EXPECTED_LETTERS = {"cp1252": "[A-Za-z]", "cp1251": "[A-Za-zЁА-яё]", "cp932": "[A-Za-zぁ-ヿ一-鿿]"}
_DATE_HEADING = re.compile(r"(^|_)(date|born|dob|birthday|birthdate|дата)(_|$)|日付|.日$")
_DAY_NUMBER = re.compile(r"[1-5]\d{4}")
_DECIMAL_COMMA = re.compile(r"-?\d+([.\s]\d{3})*,\d\d?")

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
    if path.stat().st_size > LARGEST_SHEET:
        raise SourceError(path, f"a sheet may take {LARGEST_SHEET >> 20} MB at most")
    notes: list[str] = []
    if path.suffix.lower() in SPREADSHEETS:
        rows = spreadsheet_rows(path, key_headings, notes)
    else:
        file = TextFile(path, encoding)
        rows = delimited_rows(file.read(), path)
        notes += encoding_note(file.encoding)
        if notes and encoding is None:
            _refuse_doubtful_encoding(rows, file)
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


def _refuse_doubtful_encoding(rows: list[Row], file: TextFile) -> None:
    """A sheet whose only Russian letters are Ж and М is also good cp1252, with Æ and Ì."""
    cells = [(line, cell) for line, row in rows for cell in row if not cell.isascii()]
    if len({char for _, cell in cells for char in cell if not char.isascii()}) >= _TELLING_LETTERS:
        return
    for line, cell in cells:
        is_western = cell.encode(file.encoding, "replace") == cell.encode("cp1252", "replace")
        expected = _EXPECTED_LETTERS.get("cp1252" if is_western else file.encoding.lower())
        if any(map(str.isalpha, cell)) and not (expected and re.search(expected, cell)):
            cause = (
                f'too few letters to tell the encoding: as {file.encoding}, a cell is "{cell}". '
                "Save the sheet as xlsx or CSV UTF-8, or import it alone with --encoding "
                "(cp1251 for Russian, cp932 for Japanese)"
            )
            raise SourceError(file.path, cause, line)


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
    if declared := re.match(r'"?sep=(.)"?(?=[\r\n])', text):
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
    return _filled(rows)


def _swallowed_rows(cells: list[str], separator: str, earlier: list[Row]) -> bool:
    """Whether a cell's further lines are really the table's next rows."""
    width = max((len(row) for _, row in earlier[-5:]), default=0)
    further = [line for cell in cells for line in cell.splitlines()[1:] if line]
    return width > 1 and bool(further) and all(x.count(separator) == width - 1 for x in further)


def spreadsheet_rows(path: Path, key_headings: Collection[str], notes: list[str]) -> list[Row]:
    from python_calamine import CalamineError, CalamineWorkbook

    tells_merges = path.suffix.lower() != ".ods"
    try:
        with path.open("rb") as file:
            workbook = CalamineWorkbook.from_filelike(file)
        pages = {}
        for name in workbook.sheet_names:
            page = workbook.get_sheet_by_name(name, load_merged_cells=tells_merges)
            top, left = page.start or (0, 0)
            cells = [[_cell_text(cell) for cell in row] for row in page.to_python()]
            for (first, column), (last, _) in page.merged_cell_ranges if tells_merges else ():
                _fill_down(cells, first - top, last - top, column - left, key_headings)
            if rows := _filled(list(enumerate(cells, top + 1))):
                pages[name] = rows
    except CalamineError as error:
        raise SourceError(path, f"not a spreadsheet that can be read: {error}") from None
    keyed = [name for name, rows in pages.items() if _keyed_row(rows, key_headings) is not None]
    chosen = next(iter(keyed or pages), None)
    if len(pages) > 1:
        notes.append(f'read the worksheet "{chosen}" alone')
    return pages[chosen] if chosen else []


def _fill_down(
    cells: list[list[str]], first: int, last: int, column: int, key_headings: Collection[str]
) -> None:
    """A cell merged over several rows holds for each of them, unless it is a heading."""
    is_filled = 0 <= first < len(cells) and 0 <= column < len(cells[first])
    if is_filled and field_name(cells[first][column]) not in key_headings:
        for row in cells[first + 1 : last + 1]:
            row[column] = cells[first][column]


def _cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}" if abs(cell) >= 1e-4 or not cell else f"{cell:.15f}".rstrip("0")
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date().isoformat()
    return str(cell).replace("\0", "")
