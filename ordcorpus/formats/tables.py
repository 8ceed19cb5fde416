"""A user's own table of numbers and labels, for the analyses that need no corpus."""

from pathlib import Path

import pyarrow as pa

from ordcorpus.errors import SourceError
from ordcorpus.formats.sheet import read_sheet


def read_table(path: Path, encoding: str | None = None) -> tuple[pa.Table, list[str]]:
    """The rows, and what the user should know of how they were read."""
    if not path.is_file():
        raise SourceError(path, "there is no such file")
    if path.suffix.lower() == ".parquet":
        from pyarrow import parquet

        return parquet.read_table(path), []
    sheet = read_sheet(path, (), encoding)
    return pa.table({name: _typed(sheet.values(name)) for name in sheet.columns}), sheet.notes


def _typed(cells: list[str]) -> pa.Array:
    texts = pa.array([cell or None for cell in cells], pa.string())
    for kind in (pa.int64(), pa.float64()):
        try:
            return texts.cast(kind)
        except pa.ArrowInvalid:
            continue
    return texts
