"""zipfR's type-frequency lists (.tfl), spectra (.spc) and growth curves (.vgc).

Each is a table with tabs and no quoting. Its columns have this project's names once it is read.
"""

import re
from pathlib import Path
from typing import IO

import pyarrow as pa

from ordcorpus.errors import SourceError, UsageError, counted
from ordcorpus.formats.io.compression import unpacked
from ordcorpus.formats.tables.grid import Grid, read_text, under_header, without_collecting
from ordcorpus.formats.tables.headings import find_column
from ordcorpus.formats.tables.numbers import AmbiguousValueError, read_numbers
from ordcorpus.formats.tables.rows import find_header, split_rows
from ordcorpus.messages import advise
from ordcorpus.util.arrays import as_numpy

_COLUMNS = {
    "tfl": {"k": "rank", "f": "frequency", "type": "item"},
    "spc": {"m": "m", "Vm": "Vm"},
    "vgc": {"N": "tokens", "V": "types", "V1": "hapaxes"}
    | {f"V{m}": f"V{m}" for m in range(2, 10)},
}
_NEEDED = {"tfl": ("f",), "spc": ("m", "Vm"), "vgc": ("N", "V")}
_MADE_BY = {"tfl": "freq", "spc": "spectrum", "vgc": "growth"}
_WHOLE = ("k", "f", "m")


def zipfr_format(path: Path) -> str | None:
    """The format that a file's name shows, if it is one of zipfR's.

    >>> zipfr_format(Path("Dickens.SPC.gz")), zipfr_format(Path("dickens.csv"))
    ('spc', None)
    """
    extension = unpacked(path).suffix.lower()[1:]
    return extension if extension in _COLUMNS else None


def read_zipfr(path: Path, encoding: str | None = None) -> tuple[pa.Table, list[str]]:
    """The rows, and what the user should know of how they were read."""
    format = zipfr_format(path)
    if format is None:
        raise SourceError(path, "the name of a zipfR file ends in .tfl, .spc or .vgc")
    notes: list[str] = []
    text, needed = read_text(path, encoding, notes), _NEEDED[format]
    # R quotes all text or none. Under plain headings, a quote belongs to its word.
    is_quoted = bool(re.search(rf'"{needed[0]}"[\t;, ]|^"', text[:1000], re.IGNORECASE))
    with without_collecting():
        rows = split_rows(text, path, blanks=True, quoting=is_quoted)
        header = find_header(
            rows, lambda cells: None not in (find_column(cells, [n]) for n in needed)
        )
        grid = under_header(rows, header, path)
    if header is None:
        raise SourceError(path, f"a .{format} file needs the headings {', '.join(needed)}")
    if not grid.lines:
        raise SourceError(path, "there are no rows under the headings")
    width = max(at for at, heading in enumerate(grid.headings, 1) if heading)
    for line, cells in rows[header + 1 :]:
        if len(cells) < width or any(cells[width:]):
            cause = f"{counted(len(cells), 'cell')} under {counted(width, 'heading')}"
            raise SourceError(path, cause, line)
    columns = {
        name: _column(grid, heading, at)
        for heading, name in _COLUMNS[format].items()
        if (at := find_column(grid.headings, [heading])) is not None
    }
    return pa.table(columns), notes


def _column(grid: Grid, heading: str, at: int) -> pa.Array:
    cells = pa.array(grid.columns[at], pa.string())
    if heading == "type":
        return cells
    is_whole, least = heading in _WHOLE, 1 if heading == "m" else 0
    try:
        column = read_numbers(cells, "frequency" if is_whole else "number")
    except AmbiguousValueError as error:
        raise SourceError(grid.path, f"{heading}: {error}", grid.lines[error.row]) from None
    numbers = as_numpy(column.cast(pa.float64(), safe=False))
    has_fraction = numbers != numbers.round()
    is_wrong = ~((least <= numbers) & (numbers < 2**53)) | (has_fraction & is_whole)
    if is_wrong.any():
        row, wanted = is_wrong.argmax(), "a whole number" if is_whole else "a number"
        cause = f'{heading} must be {wanted} of {least} or more, not "{grid.columns[at][row]}"'
        raise SourceError(grid.path, cause, grid.lines[row])
    return column if has_fraction.any() else column.cast(pa.int64())


def write_zipfr(table: pa.Table, file: IO[bytes], format: str) -> None:
    """Write the table of `freq` as "tfl", of `spectrum` as "spc", or of `growth` as "vgc"."""
    names = _COLUMNS[format]
    if not {names[heading] for heading in _NEEDED[format]} <= set(table.column_names):
        raise UsageError(f"a .{format} file holds the table of {_MADE_BY[format]}, not this one")
    columns = {
        heading: table[name].to_pylist()
        for heading, name in names.items()
        if name in table.column_names
    }
    keys = columns.get("type" if format == "tfl" else _NEEDED[format][0], [])
    ranks = columns.get("k", [])
    if len(set(keys)) < len(keys) or ranks != sorted(ranks) or _is_grouped(table, format):
        raise UsageError(
            f"a .{format} file holds one text; " + advise("choose it with {where}, not {per}")
        )
    if any(None in columns[heading] for heading in _NEEDED[format]):
        raise UsageError(f"a .{format} file cannot hold empty cells, such as those of a forecast")
    if format == "tfl":
        columns = {"k": [], **columns} | {"k": list(range(1, len(table) + 1))}
    file.write(("\t".join(columns) + "\n").encode())
    for row in zip(*columns.values(), strict=True):
        cells = ("NA" if cell is None else re.sub("[\t\r\n]", " ", str(cell)) for cell in row)
        file.write(("\t".join(cells) + "\n").encode())


def _is_grouped(table: pa.Table, format: str) -> bool:
    """Whether a column with several groups' names stands before the numbers."""
    first = table.column_names[0]
    return format != "tfl" and first not in _COLUMNS[format].values() and len(table[0].unique()) > 1
