"""A user's own table of numbers and labels, for the analyses that need no corpus.

Headings stay as they are spelled. A table without them gets column_1, column_2, ...
"""

import json
import re
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.errors import SourceError
from ordcorpus.formats.io.compression import unpacked
from ordcorpus.formats.tables.columns import is_missing_number, typed_column, unguarded
from ordcorpus.formats.tables.grid import lay_out, read_text, without_collecting
from ordcorpus.formats.tables.headings import NAMING, is_frequency_heading
from ordcorpus.formats.tables.numbers import (
    AmbiguousValueError,
    Expected,
    any_matches,
    has_decimal_commas,
    plain_numbers,
    refuse_dotted_thousands,
)
from ordcorpus.formats.tables.rows import NumberedRow, refuse_many_cells, split_rows
from ordcorpus.formats.tables.workbook import is_workbook, worksheet_of
from ordcorpus.formats.tables.zipfr import read_zipfr, zipfr_format
from ordcorpus.util.arrays import strings

MOST_PARQUET_CELLS = 500_000_000


def read_table(path: Path, encoding: str | None = None) -> tuple[pa.Table, list[str]]:
    """The rows, and what the user should know of how they were read.

    A result's provenance, where its file has one, is in the schema's metadata "ordcorpus".
    """
    if not path.is_file():
        raise SourceError(path, "this is a folder" if path.is_dir() else "there is no such file")
    if zipfr_format(path):
        return read_zipfr(path, encoding)
    extension = unpacked(path).suffix.lower()
    if extension == ".parquet":
        return _read_parquet(path), []
    if is_workbook(path):
        return _read_workbook(path)
    notes: list[str] = []
    text = read_text(path, encoding, notes)
    if extension == ".json":
        return _read_json(text, path), notes
    with without_collecting():
        return _typed_table(split_rows(text, path, blanks=True), path, notes), notes


def _typed_table(rows: list[NumberedRow], path: Path, notes: list[str]) -> pa.Table:
    grid = lay_out(rows, path, notes)
    if not grid.lines:
        raise SourceError(path, "there are no rows under the headings", rows[-1][0])
    named, is_text = grid.by_heading(), not is_workbook(path)
    if grid.header and "column_1" not in grid.headings and _are_row_numbers(named.get("column_1")):
        del named["column_1"]
    columns = [pa.array(cells, pa.string()) for cells in named.values()]
    is_word_list = grid.header is None and grid.has_labels
    commas, typed = has_decimal_commas(columns), []
    for at, (heading, cells) in enumerate(zip(named, columns, strict=True)):
        if NAMING.fullmatch(heading):
            is_item = at == 1 and list(named)[:3] == ["rank", "item", "frequency"]
            numbers = None if at == 0 or is_item else plain_numbers(cells, commas)
            column = cells if numbers is None else numbers
        elif all(map(is_missing_number, named[heading])) and (at > 0 or not any(named[heading])):
            column = pa.nulls(len(cells), pa.int64())
        else:
            try:
                column = _typed(
                    cells, is_word_list or is_frequency_heading(heading), commas, is_text
                )
            except AmbiguousValueError as error:
                raise SourceError(path, f"{heading}: {error}", grid.lines[error.row]) from None
        if column.type == pa.string():
            column = pc.if_else(
                pc.equal(column, ""), None, unguarded(column) if is_text else column
            )
        typed.append(column)
    return pa.table(typed, unguarded(strings(list(named))).to_pylist() if is_text else list(named))


def _typed(cells: pa.Array, is_frequency: bool, decimal_commas: bool, is_text: bool) -> pa.Array:
    # A workbook's numbers are spelled by us, so their points are decimal ones.
    may_be_grouped = is_text or not any_matches(cells, r"\.")
    expected: Expected = "frequency" if is_frequency and may_be_grouped else "number"
    column = typed_column(cells, expected, decimal_commas=decimal_commas)
    if is_text and pa.types.is_floating(column.type):
        refuse_dotted_thousands(cells)
    return column


def _are_row_numbers(cells: tuple[str, ...] | None) -> bool:
    """R and pandas write them in a first column without a heading."""
    if not cells:
        return False
    return all(cell == str(number) for number, cell in enumerate(cells, int(cells[0] == "1")))


def _read_parquet(path: Path) -> pa.Table:
    from pyarrow import parquet

    try:
        with parquet.ParquetFile(path) as file:
            shape = file.metadata.num_rows, file.metadata.num_columns
            refuse_many_cells(path, *shape, most=MOST_PARQUET_CELLS)
            table = file.read()
    except (pa.ArrowException, OSError) as error:
        raise SourceError(path, f"not a Parquet file that can be read: {error}") from None
    # These are pandas' row numbers, and no data.
    return table.drop_columns([n for n in table.column_names if re.match(r"__index_level_\d", n)])


def _read_workbook(path: Path) -> tuple[pa.Table, list[str]]:
    from python_calamine import CalamineWorkbook

    notes: list[str] = []
    rows, provenance = worksheet_of(path, (), notes, skips_cover=True).rows, {}
    with path.open("rb") as file:
        workbook = CalamineWorkbook.from_filelike(file)
    if workbook.sheet_names[:1] == ["result"] and "provenance" in workbook.sheet_names:
        notes.clear()
        sheet = workbook.get_sheet_by_name("provenance", load_merged_cells=False)
        for key, value, *_ in sheet.to_python()[1:]:
            provenance[str(key)] = str(value)
            with suppress(ValueError):
                provenance[str(key)] = json.loads(str(value))
    table = _typed_table(rows, path, notes)
    metadata = {"ordcorpus": json.dumps(provenance)} if provenance else None
    return table.replace_schema_metadata(metadata), notes


def _read_json(text: str, path: Path) -> pa.Table:
    try:
        rows = json.loads(text)
    except json.JSONDecodeError as error:
        raise SourceError(path, f"not JSON: {error.msg}", error.lineno) from None
    except (RecursionError, ValueError):
        raise SourceError(
            path, "not a table: it is nested too deep, or a number is too long"
        ) from None
    if not (isinstance(rows, list) and rows and all(isinstance(row, dict) for row in rows)):
        raise SourceError(path, 'a table in JSON is a list of rows: [{"x": 1, "y": 815}, ...]')
    names = dict.fromkeys(name for row in rows for name in row)
    refuse_many_cells(path, len(rows), len(names))
    columns = {}
    for name in names:
        cells = [row.get(name) for row in rows]
        try:
            columns[name.encode().decode()] = pa.array(cells)
        except UnicodeError:
            raise SourceError(path, f"the column {name!a} holds half a character") from None
        except (pa.ArrowException, OverflowError):
            odd = next((n for n, cell in enumerate(cells) if isinstance(cell, str)), None)
            cause = f'row {odd + 1} has the text "{cells[odd]}"' if odd is not None else "they vary"
            raise SourceError(path, f"{name} needs values of one kind, and {cause}") from None
        if columns[name].type == pa.string() and not NAMING.fullmatch(name):
            columns[name] = plain_numbers(columns[name]) or columns[name]
    return pa.table(columns)
