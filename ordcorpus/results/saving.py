"""Tables for other programs: CSV, TSV, JSON, Parquet and xlsx."""

import codecs
import csv
import io
import json
import math
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.errors import UsageError
from ordcorpus.results.display import text_lines

FORMATS = ("table", "csv", "tsv", "json", "parquet", "xlsx")
BINARY_FORMATS = ("parquet", "xlsx")
PICTURES = ("png", "svg", "pdf")

_SHEET_ROWS = 1_048_576
_CELL_CHARACTERS = 32_767
_ROWS_AT_A_TIME = 20_000
# A lone sign and a plain number are safe as they are.
_FORMULA = r"(?s)^\s*[=+@-]."
_SIGNED_NUMBER = r"^[+-]\d+([.,]\d+)?$"


def format_of(path: Path) -> str:
    extension = path.suffix.lower().removeprefix(".")
    if extension == "txt":
        return "table"
    if extension not in (*FORMATS, *PICTURES):
        choices = ", ".join(f".{name}" for name in (*FORMATS[1:], "txt", *PICTURES))
        raise UsageError(f"cannot tell a format from the name {path.name}; end it in {choices}")
    return extension


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Write a file whole or not at all, so that a failure leaves an older one as it was."""
    target = path.resolve()
    direct = target.exists() and not target.is_file()
    draft = target if direct else target.with_name(f".{os.getpid()}.{target.name[-100:]}")
    try:
        with draft.open("wb") as file:
            yield file
        if not direct:
            draft.replace(target)
    except OSError as error:
        advice = "; is it open in another program?" if isinstance(error, PermissionError) else ""
        raise UsageError(f"cannot write {path}: {error.strerror}{advice}") from None
    finally:
        if not direct and draft.exists():
            draft.unlink()


def write(
    table: pa.Table,
    file: IO[bytes],
    format: str,
    provenance: Mapping[str, Any],
    side_tables: Mapping[str, pa.Table],
    *,
    to_file: bool,
) -> None:
    if format in ("csv", "tsv"):
        # Without a byte-order mark, Excel reads Cyrillic and Japanese as nonsense.
        file.write(codecs.BOM_UTF8 if to_file else b"")
        _write_delimited(table, file, "," if format == "csv" else "\t")
    elif format == "json":
        _write_json(table, file)
    elif format == "parquet":
        import pyarrow.parquet

        described = table.replace_schema_metadata({"ordcorpus": json.dumps(dict(provenance))})
        pyarrow.parquet.write_table(described, file)
    elif format == "xlsx":
        _write_workbook({"result": table, **side_tables}, provenance, file)
    elif format == "table":
        file.writelines(f"{line}\n".encode() for line in text_lines(table))
    else:
        raise UsageError(f'unknown format "{format}". Choose from: {", ".join(FORMATS)}.')


def _rows(table: pa.Table) -> Iterator[Iterator[tuple[Any, ...]]]:
    for batch in table.to_batches(_ROWS_AT_A_TIME):
        yield zip(*(column.to_pylist() for column in batch.columns), strict=True)


def _inert(column: pa.ChunkedArray | pa.Array) -> pa.ChunkedArray | pa.Array:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if not pa.types.is_string(column.type):
        return column
    risky = pc.and_not(
        pc.match_substring_regex(column, _FORMULA), pc.match_substring_regex(column, _SIGNED_NUMBER)
    )
    return pc.if_else(risky, pc.binary_join_element_wise("'", column, ""), column)


def _write_delimited(table: pa.Table, file: IO[bytes], separator: str) -> None:
    text = io.TextIOWrapper(file, encoding="utf-8", newline="")
    writer = csv.writer(text, delimiter=separator, lineterminator="\n")
    quoting = csv.writer(
        text, delimiter=separator, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC
    )
    writer.writerow(_inert(pa.array(table.column_names)).to_pylist())
    table = pa.table([_inert(column) for column in table.columns], table.column_names)
    # Excel parts CSV at semicolons in much of the world, and csv leaves a lone CR unquoted.
    splittable = any(
        pc.any(pc.match_substring_regex(column, r"\r|;\s*[=+@-]")).as_py()
        for column in table.columns
        if pa.types.is_string(column.type)
    )
    for rows in _rows(table):
        (quoting if splittable else writer).writerows(rows)
    text.detach()


def _plain(value: Any) -> Any:
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _write_json(table: pa.Table, file: IO[bytes]) -> None:
    encode = json.JSONEncoder(ensure_ascii=False, default=str).encode
    names, separator = table.column_names, "\n"
    file.write(b"[")
    for rows in _rows(table):
        objects = [encode(dict(zip(names, map(_plain, row), strict=True))) for row in rows]
        if objects:
            file.write((separator + ",\n".join(objects)).encode())
            separator = ",\n"
    file.write(b"\n]\n")


def _write_workbook(
    tables: Mapping[str, pa.Table], provenance: Mapping[str, Any], file: IO[bytes]
) -> None:
    import xlsxwriter

    if (longest := max(map(len, tables.values()))) >= _SHEET_ROWS:
        raise UsageError(
            f"{longest:,} rows do not fit on a sheet, which holds {_SHEET_ROWS - 1:,}; "
            "save as CSV or Parquet, or use --limit or --min-frequency"
        )
    if provenance:
        values = [
            v if isinstance(v, str) else json.dumps(v, ensure_ascii=False)
            for v in provenance.values()
        ]
        tables = {**tables, "provenance": pa.table({"property": list(provenance), "value": values})}
    options = {
        "constant_memory": True,
        "default_date_format": "yyyy-mm-dd",
        "remove_timezone": True,
    }
    with xlsxwriter.Workbook(file, options) as workbook:
        bold = workbook.add_format({"bold": True})
        for name, table in tables.items():
            sheet = workbook.add_worksheet(name)
            sheet.freeze_panes(1, 0)
            for column, heading in enumerate(table.column_names):
                sample = [heading, *map(str, table[column][:200].to_pylist())]
                sheet.set_column(column, column, min(max(map(len, sample)) + 3, 60))
                sheet.write_string(0, column, heading, bold)
            for number, row in enumerate((row for rows in _rows(table) for row in rows), 1):
                for column, value in enumerate(map(_plain, row)):
                    _write_cell(sheet, number, column, value)


def _write_cell(sheet: Any, row: int, column: int, value: Any) -> None:
    if isinstance(value, int | float) or (isinstance(value, date) and value.year >= 1900):
        sheet.write(row, column, value)
    elif value is not None:
        if len(text := str(value)) > _CELL_CHARACTERS:
            raise UsageError(
                f"row {row} has a text of {len(text):,} characters, and a cell holds "
                f"{_CELL_CHARACTERS:,}; save as CSV, JSON or Parquet"
            )
        sheet.write_string(row, column, text)
