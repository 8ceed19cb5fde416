"""zipfR's type-frequency lists (.tfl), spectra (.spc) and growth curves (.vgc).

Each is a table with tabs and no quoting. Its columns have this project's names once it is read.
"""

import re
from pathlib import Path
from typing import IO

import pyarrow as pa

from ordcorpus.errors import SourceError, UsageError, counted
from ordcorpus.formats.io.compression import unpacked
from ordcorpus.formats.io.decoding import TextFile, encoding_note, unix_lines
from ordcorpus.formats.tables.sheet import unquoted
from ordcorpus.messages import advise
from ordcorpus.model.values import composed

_COLUMNS = {
    "tfl": {"k": "rank", "f": "frequency", "type": "item"},
    "spc": {"m": "m", "Vm": "Vm"},
    "vgc": {"N": "tokens", "V": "types", "V1": "hapaxes"}
    | {f"V{m}": f"V{m}" for m in range(2, 10)},
}
_NEEDED = {"tfl": ("f",), "spc": ("m", "Vm"), "vgc": ("N", "V")}
_MADE_BY = {"tfl": "freq", "spc": "spectrum", "vgc": "growth"}
_WHOLE = ("k", "f", "m")
_NUMBER = re.compile(r"\d+(\.\d*)?([eE][+-]?\d{1,2})?", re.ASCII)
# Before three digits, a comma or a dot may as well part thousands.
_DECIMAL_COMMA = re.compile(r",(?!\d{3}$)")
_DOTTED_THOUSAND = re.compile(r"[1-9]\d{0,2}\.\d{3}")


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
    file = TextFile(path, encoding)
    lines = list(enumerate(unix_lines(composed(file.read())).split("\n"), 1))
    start, separator, headings = _header(path, lines, format)
    rows = [(n, line.split(separator)) for n, line in lines[start:] if line.strip("\t ;,")]
    if '"' in lines[start - 1][1]:
        # R quotes all text or none. Under plain headings, a quote belongs to its word.
        rows = [(number, list(map(unquoted, cells))) for number, cells in rows]
    if not rows:
        raise SourceError(path, "there are no rows under the headings")
    for number, cells in rows:
        if len(cells) < len(headings) or "".join(cells[len(headings) :]).strip():
            cause = f"{counted(len(cells), 'cell')} under {counted(len(headings), 'heading')}"
            raise SourceError(path, cause, number)
    columns = {
        name: _column(path, heading, [(n, cells[headings.index(heading)]) for n, cells in rows])
        for heading, name in _COLUMNS[format].items()
        if heading in headings
    }
    return pa.table(columns), encoding_note(file.encoding)


def _header(
    path: Path, lines: list[tuple[int, str]], format: str
) -> tuple[int, str | None, list[str]]:
    """The number of the line with the headings, its separator, and the headings."""
    spelled = {heading.lower(): heading for heading in _COLUMNS[format]}
    for number, line in lines[:20]:
        separator = next((sign for sign in "\t;," if sign in line), None)
        cells = line.rstrip("\t ;,").split(separator)
        headings = [spelled.get(cell.strip(' "').lower(), cell) for cell in cells]
        if set(headings).issuperset(_NEEDED[format]):
            return number, separator, headings
    raise SourceError(path, f"a .{format} file needs the headings {', '.join(_NEEDED[format])}")


def _column(path: Path, heading: str, cells: list[tuple[int, str]]) -> pa.Array:
    if heading == "type":
        return pa.array([cell for _, cell in cells], pa.string())
    numbers = []
    for line, cell in cells:
        text = cell.strip().strip('"')
        plain = _DECIMAL_COMMA.sub(".", text)
        number = float(plain) if _NUMBER.fullmatch(plain) else -1.0
        if heading in _WHOLE and _DOTTED_THOUSAND.fullmatch(text):
            raise SourceError(path, f"write {text} without a thousands separator", line)
        if not (heading == "m") <= number < 2**53 or (heading in _WHOLE and number % 1):
            wanted = "a whole number" if heading in _WHOLE else "a number"
            cause = f'{heading} must be {wanted} of {int(heading == "m")} or more, not "{text}"'
            raise SourceError(path, cause, line)
        numbers.append(number)
    column = pa.array(numbers)
    return column.cast(pa.int64()) if all(map(float.is_integer, numbers)) else column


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
