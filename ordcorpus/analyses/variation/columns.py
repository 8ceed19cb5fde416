"""Taking named columns from a user's table, with errors that say where."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.analyses.framework.table_input import GivenTable
from ordcorpus.errors import UsageError, suggestion
from ordcorpus.model.values import as_number, field_name
from ordcorpus.util.arrays import Floats, as_numpy, flat


def origin(given: GivenTable) -> str:
    return given.result.provenance.get("file", "the table")


def column_among(given: GivenTable, names: Sequence[str]) -> str | None:
    """The column that has the first of these names, in any letter case."""
    columns = {field_name(column): column for column in given.table.column_names}
    return next((columns[name] for name in map(field_name, names) if name in columns), None)


def column_named(given: GivenTable, names: Sequence[str]) -> str:
    if (column := column_among(given, names)) is None:
        advice = suggestion(names[0], given.table.column_names, "It has")
        raise UsageError(f'{origin(given)}: there is no column "{names[0]}". {advice}')
    return column


def texts_in(given: GivenTable, column: str) -> pa.Array:
    """An empty cell is null."""
    texts = pc.utf8_trim_whitespace(flat(given.table[column]).cast(pa.string()))
    return pc.if_else(pc.equal(texts, ""), None, texts)


def numbers_in(given: GivenTable, column: str, *, gaps: bool = False) -> Floats:
    """An empty cell is NaN, if `gaps` allows it."""
    try:
        values = as_numpy(given.table[column].cast(pa.float64(), safe=False))
    except pa.ArrowException:
        cells = texts_in(given, column).to_pylist()
        values = np.array([as_number(cell or "") for cell in cells], float)
        values[np.isnan(values) & np.array(list(map(bool, cells)))] = np.inf
    if len(wrong := np.flatnonzero(np.isinf(values) if gaps else ~np.isfinite(values))):
        row = wrong[0]
        cell = given.table[column][row].as_py()
        has = "nothing" if cell is None else f'"{cell}"'
        raise UsageError(
            f"{origin(given)}: {column} must be a number, but row {row + 1} of the data has {has}"
        )
    return values
