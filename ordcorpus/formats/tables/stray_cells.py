"""Finding a value far outside a worksheet's table, before the worksheet is read.

The reader of workbooks takes 32 bytes for every cell between the first value and the last, empty
or not, and cannot be asked for their extent beforehand.
"""

import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple
from zipfile import ZipFile

from lxml import etree

from ordcorpus.errors import SourceError

SPARE_CELLS = 3_000_000
"""A worksheet may span this many cells, and `_SLACK` times its filled rows by filled columns."""
_SLACK = 4

_FILLED_CELL = re.compile(
    rb'<(?:\w{1,9}:)?c\s[^<>]*?\br="([A-Z]{1,3})(\d{1,9})"[^<>]*+(?<!/)>\s*+<[^/]'
)
_BLOCK_BYTES, _LONGEST_TAG = 1 << 20, 1000
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
_MOST_ROWS, _MOST_COLUMNS = 1 << 20, 1 << 14


class _Filled(NamedTuple):
    """The rows and the columns of a worksheet that hold a value, from 1."""

    name: str
    rows: set[int]
    columns: set[int]


def refuse_stray_cells(workbook: ZipFile, path: Path) -> None:
    is_open_document = "content.xml" in workbook.namelist()
    for name, rows, columns in (_in_ods if is_open_document else _in_xlsx)(workbook):
        if not rows:
            continue
        height, width = max(rows) - min(rows) + 1, max(columns) - min(columns) + 1
        if height * width > SPARE_CELLS + _SLACK * len(rows) * len(columns):
            is_below = height / len(rows) > width / len(columns)
            place = f"row {max(rows)}" if is_below else f"column {column_letters(max(columns))}"
            cause = (
                f'the worksheet "{name}" has a value in {place}, far outside its table; '
                "delete it, even if it looks empty"
            )
            raise SourceError(path, cause)


def worksheet_parts(workbook: ZipFile) -> Iterator[tuple[str, str]]:
    """Each worksheet's name and its part in an xlsx file. Hidden ones are never read."""
    links = _elements(workbook.open("xl/_rels/workbook.xml.rels"), "{*}Relationship")
    parts = {link.get("Id"): PurePosixPath("/xl", link.get("Target", "")) for link in links}
    for sheet in _elements(workbook.open("xl/workbook.xml"), "{*}sheet"):
        if sheet.get("state", "visible") == "visible":
            links_to = (sheet.get(key) for key in map(str, sheet.attrib) if key.endswith("}id"))
            yield sheet.get("name", ""), str(parts[next(links_to, None)]).lstrip("/")


def _in_xlsx(workbook: ZipFile) -> Iterator[_Filled]:
    for name, part_name in worksheet_parts(workbook):
        rows, columns, rest = set(), set(), b""
        # Parsing every cell as XML would take longer than reading the table.
        with workbook.open(part_name) as part:
            while block := part.read(_BLOCK_BYTES):
                cells = _FILLED_CELL.findall(rest + block)
                columns |= {column for column, _ in cells}
                rows |= {int(row) for _, row in cells}
                rest = block[-_LONGEST_TAG:]
        yield _Filled(name, rows, set(map(column_number, columns)))


def _in_ods(workbook: ZipFile) -> Iterator[_Filled]:
    rows: set[int] = set()
    columns: set[int] = set()
    row = 1
    for element in _elements(workbook.open("content.xml"), f"{_TABLE}table", f"{_TABLE}table-row"):
        if element.tag == f"{_TABLE}table":
            yield _Filled(element.get(f"{_TABLE}name", ""), rows, columns)
            rows, columns, row = set(), set(), 1
            continue
        column, is_filled = 1, False
        for cell in element:
            repeats = int(cell.get(f"{_TABLE}number-columns-repeated", "1"))
            if cell.get(_VALUE_TYPE):
                columns.update(range(column, min(column + repeats, _MOST_COLUMNS + 1)), [column])
                is_filled = True
            column += repeats
        repeats = int(element.get(f"{_TABLE}number-rows-repeated", "1"))
        if is_filled:
            rows.update(range(row, min(row + repeats, _MOST_ROWS + 1)), [row])
        row += repeats


def _elements(part: IO[bytes], *tags: str) -> Iterator[etree._Element]:
    with part:
        for _, element in etree.iterparse(part, tag=tags, resolve_entities=False):
            yield element
            element.clear()


def column_number(letters: bytes) -> int:
    """
    >>> column_number(b"A"), column_number(b"AA"), column_number(b"XFD")
    (1, 27, 16384)
    """
    return 26 * column_number(letters[:-1]) + letters[-1] - ord("A") + 1 if letters else 0


def column_letters(number: int) -> str:
    """
    >>> column_letters(26), column_letters(16384)
    ('Z', 'XFD')
    """
    return (
        column_letters((number - 1) // 26) + chr(ord("A") + (number - 1) % 26) if number > 0 else ""
    )
