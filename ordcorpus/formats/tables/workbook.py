"""The rows of one worksheet of a workbook: xlsx, xls or ods."""

import zipfile
import zlib
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime, time
from pathlib import Path
from typing import Any, NamedTuple

from ordcorpus.errors import SourceError
from ordcorpus.formats.io.archives import GREATEST_RATIO, swells
from ordcorpus.formats.io.decoding import LARGEST_WHOLE, refuse_large
from ordcorpus.formats.tables.numbers import NUMBER
from ordcorpus.formats.tables.rows import (
    NumberedRow,
    filled_rows,
    filled_width,
    find_header,
    has_heading,
    refuse_many_cells,
)
from ordcorpus.model.values import composed, field_name

_EXTENSIONS = (".xlsx", ".xlsm", ".xls", ".ods")
# What is wrong with a workbook, or that it is no zip file at all, is for its reader to say.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
    *(KeyError, SyntaxError, ValueError),
)


class Worksheet(NamedTuple):
    name: str
    rows: list[NumberedRow]
    first_column: int
    """How many empty columns lie before the rows' first cells."""


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in _EXTENSIONS


def worksheet_of(
    path: Path, key_headings: Collection[str], notes: list[str], *, skips_cover: bool = False
) -> Worksheet:
    """The first that has a key heading, or else the first."""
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
            if is_shown and (page := _worksheet(workbook, sheet.name, path, key_headings)).rows:
                pages[sheet.name] = page
    except CalamineError as error:
        raise SourceError(path, f"not a spreadsheet that can be read: {error}") from None
    is_header = has_heading(key_headings)
    keyed = [name for name, page in pages.items() if find_header(page.rows, is_header) is not None]
    tables = [
        name for name, page in pages.items() if skips_cover and not _is_cover(name, page.rows)
    ]
    chosen = next(iter(keyed or tables or pages), None)
    if len(pages) > 1:
        notes.append(f'read the worksheet "{chosen}" alone')
    return pages[chosen] if chosen else Worksheet("", [], 0)


def _is_cover(name: str, rows: list[NumberedRow]) -> bool:
    """A worksheet with a few lines of prose, and no numbers or columns. Ours is never one."""
    if name == "result":
        return False
    return all(filled_width(c) == 1 and not NUMBER.fullmatch("".join(c)) for _, c in rows)


def _worksheet(workbook: Any, name: str, path: Path, key_headings: Collection[str]) -> Worksheet:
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
    numbered = [(number + 1, cells) for number, cells in rows.items()]
    return Worksheet(name, filled_rows(numbered), page.start[1] if page.start else 0)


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
    return composed(str(cell)).replace("\0", "")
