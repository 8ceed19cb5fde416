"""Tables as an xlsx workbook, in which text stays text."""

import json
import math
from collections.abc import Mapping
from datetime import date, datetime
from itertools import chain, islice
from typing import IO, Any

import pyarrow as pa
import xlsxwriter

from ordcorpus.errors import UsageError
from ordcorpus.results.column_text import SHEET_ROWS, Rows
from ordcorpus.util.arrays import strings

_CELL_CHARACTERS = 32_767
_EXACT_INTEGERS = 10**15


def write_workbook(
    tables: Mapping[str, Rows], provenance: Mapping[str, Any], file: IO[bytes]
) -> None:
    if (longest := max(table.size for table in tables.values())) > SHEET_ROWS:
        raise UsageError(
            f"{longest:,} rows do not fit on a sheet, which holds {SHEET_ROWS:,}; "
            "save as CSV or Parquet, or ask for fewer rows"
        )
    if provenance:
        values = [
            v if isinstance(v, str) else json.dumps(v, ensure_ascii=False, default=str)
            for v in provenance.values()
        ]
        described = pa.table({"property": strings(list(provenance)), "value": strings(values)})
        tables = {**tables, "provenance": Rows.of(described)}
    options = {
        "constant_memory": True,
        "default_date_format": "yyyy-mm-dd",
        "remove_timezone": True,
    }
    with xlsxwriter.Workbook(file, options) as workbook:
        bold = workbook.add_format({"bold": True})
        with_time = workbook.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        for name, table in tables.items():
            sheet = workbook.add_worksheet(name)
            sheet.freeze_panes(1, 0)
            rows = (
                row
                for columns in table.batches()
                for row in zip(*(column.to_pylist() for column in columns), strict=True)
            )
            first_rows = list(islice(rows, 200))
            for column, heading in enumerate(table.schema.names):
                sample = [heading, *(str(row[column]) for row in first_rows)]
                sheet.set_column(column, column, min(max(map(len, sample)) + 3, 60))
                _write_text(sheet, 0, column, heading, bold)
            for number, row in enumerate(chain(first_rows, rows), 1):
                for column, value in enumerate(row):
                    if _has_own_cell_type(value):
                        style = with_time if isinstance(value, datetime) else None
                        sheet.write(number, column, value, style)
                    elif value is not None:
                        _write_text(sheet, number, column, str(value))


def _has_own_cell_type(value: Any) -> bool:
    """Excel has no infinity, no sixteenth digit and no year before 1900."""
    if isinstance(value, int):
        return abs(value) < _EXACT_INTEGERS
    if isinstance(value, float):
        return math.isfinite(value)
    return isinstance(value, date) and value.year >= 1900


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> None:
    # Excel counts in UTF-16, where an emoji or a rare kanji is two.
    is_long = 2 * len(text) > _CELL_CHARACTERS
    if is_long and (size := len(text.encode("utf-16-le")) // 2) > _CELL_CHARACTERS:
        raise UsageError(
            f"row {row} has a text of {size:,} characters as Excel counts, and a cell holds "
            f"{_CELL_CHARACTERS:,}; save as CSV, JSON or Parquet"
        )
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own markup, and write it unescaped.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], *style)
    else:
        sheet.write_string(row, column, text, *style)
