"""A table of texts, read row by row: CSV, a workbook or Parquet, of any length."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from datetime import datetime, time, timedelta
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from ordcorpus.errors import SourceError, counted, listing
from ordcorpus.formats.io.compression import is_packed, open_file, unpacked
from ordcorpus.formats.io.decoding import LONGEST_LINE, TextFile, encoding_note, unix_lines
from ordcorpus.formats.tables.columns import unguarded_cell
from ordcorpus.formats.tables.rows import (
    DECLARED_DELIMITER,
    HEADER_WITHIN,
    NumberedRow,
    filled_width,
    last_filled,
    unquoted,
)
from ordcorpus.formats.tables.workbook import is_workbook, worksheet_of
from ordcorpus.formats.text.json_lines import file_lines
from ordcorpus.model.values import field_name

TABLE_EXTENSIONS = (".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet")
MOST_COLUMNS = 200

_PARQUET_ROWS = 2000
_DELIMITERS = "\t;,|"
# In a table of one column, commas belong to the text.
_NO_DELIMITER = "\x1f"
_PANDAS_INDEX = re.compile(r"__index_level_\d+__|Unnamed: \d+")


class TextTable(NamedTuple):
    names: list[str]
    """The columns' names as fields, and empty for those without a heading."""
    rows: Iterator[NumberedRow]
    """Each has a cell for every name."""
    header: NumberedRow
    """As it is written."""

    def first_of(self, headings: Iterable[str]) -> str:
        """The name of the first that it has, or an empty one."""
        return next((name for name in map(field_name, headings) if name in self.names), "")


def read_text_table(
    path: Path,
    text_columns: Collection[str],
    notes: list[str],
    encoding: str | None = None,
    on_read: Callable[[int], None] | None = None,
) -> TextTable:
    """The header is the row that has one of `text_columns`, and titles may stand above it."""
    wanted = set(map(field_name, text_columns))
    rows = _rows(path, wanted, notes, encoding, on_read)
    top = list(islice(rows, HEADER_WITHIN))
    places = [at for at, (_, cells) in enumerate(top) if not wanted.isdisjoint(_names(cells))]
    numbered = [f"column_{n}" for n in range(1, max((len(c) for _, c in top), default=0) + 1)]
    if not places and not wanted.isdisjoint(numbered):
        top, places = [(1, numbered), *top], [0]
    if not places:
        has = f"it has {listing(_likely_headings(top))}" if top else "it is empty"
        advice = "; without a header, the columns are column_1, column_2, ..." if top else ""
        raise SourceError(path, f"no column is headed {listing(text_columns)}; {has}{advice}")
    at = max(places, key=lambda at: min(filled_width(top[at][1]), 2))
    line, headings = top[at]
    names = _names(headings)
    if filled_width(names) > MOST_COLUMNS:
        raise SourceError(path, f"a table of texts may have {MOST_COLUMNS} columns at most", line)
    if twice := next((name for name in wanted if names.count(name) > 1), None):
        raise SourceError(path, f'two columns are headed "{twice}"', line)
    uses = Counter[str]()
    for place, name in enumerate(names):
        uses[name] += 1
        if name and uses[name] > 1:
            names[place] = f"{name}.{uses[name]}"
    return TextTable(names, _body(chain(top[at + 1 :], rows), headings, path), top[at])


def headings_of(path: Path) -> list[str]:
    return _likely_headings(list(islice(_rows(path, set(), [], None, None), HEADER_WITHIN)))


def _likely_headings(top: list[NumberedRow]) -> list[str]:
    wide = (cells for _, cells in top if filled_width(cells) > 1)
    return [cell[:40] for cell in next(wide, top[0][1] if top else []) if cell]


def _names(cells: list[str]) -> list[str]:
    return ["" if _PANDAS_INDEX.fullmatch(cell) else field_name(cell[:200]) for cell in cells]


def _body(rows: Iterator[NumberedRow], headings: list[str], path: Path) -> Iterator[NumberedRow]:
    width = last_filled(headings)
    for line, cells in rows:
        if any(cells[width:]):
            cause = (
                f"this row has {counted(len(cells), 'cell')}, and the header {width}; "
                "add a heading, or put quotes around a text that holds the separator"
            )
            raise SourceError(path, cause, line)
        if cells != headings:
            yield line, (cells + [""] * len(headings))[: len(headings)]


def _rows(
    path: Path,
    wanted: set[str],
    notes: list[str],
    encoding: str | None,
    on_read: Callable[[int], None] | None,
) -> Iterator[NumberedRow]:
    if unpacked(path).suffix.lower() == ".parquet":
        return _parquet_rows(path)
    if is_workbook(path):
        if not path.is_file():
            raise SourceError(path, "a workbook cannot be read inside an archive; unpack it")
        return iter(worksheet_of(path, wanted, notes).rows)
    file = TextFile(path, encoding, on_read)
    notes += encoding_note(file.encoding)
    stripped = (
        (line, [(unguarded_cell(cell) if cell[:1] == "'" else cell).strip() for cell in cells])
        for line, cells in _split(file, wanted)
    )
    return (row for row in stripped if any(row[1]))


def _csv_reader(file: TextFile, delimiter: str) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    lines = (f"{line}\n" for line in file_lines(file))
    # Without `strict`, a quote that is not closed would swallow the rows up to the next one.
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != "\t", strict=True)


def dialect_of(file: TextFile, wanted: set[str]) -> tuple[str, bool]:
    """The delimiter, and whether cells may be in quotes. `wanted` has names of columns."""
    start = unix_lines(file.start)
    declared = DECLARED_DELIMITER.match(start)
    delimiter = declared[1] if declared else _delimiter(start, wanted)
    return delimiter, delimiter not in ("\t", _NO_DELIMITER) or not _has_bare_quotes(
        file, delimiter
    )


def _split(file: TextFile, wanted: set[str]) -> Iterator[NumberedRow]:
    delimiter, has_quoting = dialect_of(file, wanted)
    if not has_quoting:
        for number, line in enumerate(file_lines(file), 1):
            yield number, list(map(unquoted, line.split(delimiter)))
        return
    reader, number = _csv_reader(file, delimiter), 1
    try:
        for cells in reader:
            yield number, cells
            number = reader.line_num + 1
    except csv.Error:
        cause = 'a quote opens a cell here and does not close it; write one inside a text as ""'
        raise SourceError(file.path, cause, number) from None


def _has_bare_quotes(file: TextFile, delimiter: str) -> bool:
    """Whether quotes are only part of the texts, as in most programs' tab-separated files."""
    try:
        for cells in _csv_reader(TextFile(file.path, file.encoding), delimiter):
            if any("\t" in cell and "\n" in cell for cell in cells):
                return True
    except csv.Error:
        return True
    return False


def _delimiter(start: str, wanted: set[str]) -> str:
    """The header tells, since a text may hold any of them."""
    top = [line[:20_000] for line in start.split("\n") if line.strip()][:HEADER_WITHIN]
    headers = [
        (len(cells), sign)
        for line in top
        for sign in _DELIMITERS
        if not wanted.isdisjoint(_names(cells := line.split(sign)))
    ]
    if not headers:
        return max(_DELIMITERS, key=lambda sign: sum(sign in line for line in top))
    return next((sign for width, sign in headers if width > 1), _NO_DELIMITER)


def _parquet_rows(path: Path) -> Iterator[NumberedRow]:
    from pyarrow import parquet

    if is_packed(path):
        raise SourceError(path, "Parquet is compressed already; unpack the file")
    try:
        with open_file(path) as content, parquet.ParquetFile(content) as file:
            names = [field.name for field in file.schema_arrow if not _holds_bytes(field.type)]
            yield 0, names
            number = 0
            for batch in file.iter_batches(_PARQUET_ROWS, columns=names):
                for cells in zip(*(c.to_pylist() for c in batch.columns), strict=True):
                    yield (number := number + 1), list(map(cell_text, cells))
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise SourceError(path, f"not a Parquet file that can be read: {error}") from None


def _holds_bytes(kind: pa.DataType) -> bool:
    """Such a column is sound or pictures."""
    inner = (kind.field(number).type for number in range(kind.num_fields))
    return kind in (pa.binary(), pa.large_binary()) or any(map(_holds_bytes, inner))


def cell_text(cell: object) -> str:
    """A typed value as a field spells it.

    >>> list(map(cell_text, [40.0, 1e-05, True, None, ["a", 2], datetime(2009, 3, 21)]))
    ['40', '0.00001', 'true', '', 'a; 2', '2009-03-21']
    """
    if isinstance(cell, str):
        return cell.replace("\0", "").strip()
    if cell is None or cell != cell:
        return ""
    if isinstance(cell, float):
        return f"{Decimal(f'{cell:.15g}'):f}"
    if isinstance(cell, datetime):
        moment = cell.replace(microsecond=0, tzinfo=None)
        return str(moment.date() if moment.time() == time() else moment)
    if isinstance(cell, timedelta):
        return cell_text(cell.total_seconds())
    if isinstance(cell, list | tuple | dict):
        items = cell.values() if isinstance(cell, dict) else cell
        return "; ".join(filter(None, map(cell_text, items)))
    return str(cell).lower() if isinstance(cell, bool) else str(cell)
