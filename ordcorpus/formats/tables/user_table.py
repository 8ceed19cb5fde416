"""A user's own table of numbers and labels, for the analyses that need no corpus.

Headings stay as they are spelled. A table without them gets column_1, column_2, ...
"""

import gc
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import pyarrow as pa

from ordcorpus.errors import SourceError
from ordcorpus.formats.io.compression import unpacked
from ordcorpus.formats.io.decoding import TextFile, encoding_note
from ordcorpus.formats.tables.sheet import SPREADSHEETS, Row, refuse_many_cells, spreadsheet_rows
from ordcorpus.formats.tables.table_cells import plain_numbers, typed_table
from ordcorpus.formats.tables.table_layout import NAMING, NUMBER, lay_out, text_rows
from ordcorpus.formats.tables.zipfr import read_zipfr, zipfr_format
from ordcorpus.model.values import composed, field_name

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
    if extension in SPREADSHEETS:
        return _read_workbook(path)
    file = TextFile(path, encoding)
    notes = encoding_note(file.encoding)
    if extension == ".json":
        return _read_json(file.read(), path), notes
    with _without_collecting():
        grid = lay_out(text_rows(file.read(), path), path, notes)
    return typed_table(grid, path, is_text=True), notes


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Rows make no cycles, and looking for some would triple the time for a long table."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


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
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    notes: list[str] = []
    rows, provenance = spreadsheet_rows(path, (), notes), {}
    with path.open("rb") as file:
        workbook = CalamineWorkbook.from_filelike(file)
    is_ours = workbook.sheet_names[:1] == ["result"] and "provenance" in workbook.sheet_names
    if _is_cover(rows) and not is_ours:
        # The headings of a later worksheet make it the one that is read.
        shown = [s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        for name in shown[1:]:
            top = workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(nrows=20)
            wide = ([cell for cell in row if cell and isinstance(cell, str)] for row in top)
            if headings := next((cells for cells in wide if len(cells) > 1), None):
                notes.clear()
                rows = spreadsheet_rows(path, list(map(field_name, headings)), notes)
                break
    if is_ours:
        notes.clear()
        sheet = workbook.get_sheet_by_name("provenance", load_merged_cells=False)
        for key, value, *_ in sheet.to_python()[1:]:
            provenance[str(key)] = str(value)
            with suppress(ValueError):
                provenance[str(key)] = json.loads(str(value))
    table = typed_table(lay_out(rows, path, notes), path, is_text=False)
    metadata = {"ordcorpus": json.dumps(provenance)} if provenance else None
    return table.replace_schema_metadata(metadata), notes


def _is_cover(rows: list[Row]) -> bool:
    """A worksheet with a few lines of prose, and no numbers or columns."""
    filled = [[cell for cell in cells if cell] for _, cells in rows]
    return all(len(cells) == 1 and not NUMBER.fullmatch(cells[0]) for cells in filled)


def _read_json(text: str, path: Path) -> pa.Table:
    try:
        rows = json.loads(composed(text))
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
            columns[name] = plain_numbers(columns[name], False) or columns[name]
    return pa.table(columns)
