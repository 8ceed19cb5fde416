"""A table as the subject of an analysis: a user's own, or another analysis's result."""

import os
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from ordcorpus.errors import UsageError
from ordcorpus.model.paths import user_path
from ordcorpus.results.result import Result
from ordcorpus.store.location import Location


@dataclass(frozen=True)
class GivenTable:
    result: Result

    @property
    def table(self) -> pa.Table:
        return self.result.table

    @property
    def notes(self) -> tuple[str, ...]:
        return self.result.notes

    @property
    def location(self) -> Location | None:
        return self.result.location

    def provenance(self) -> dict[str, Any]:
        origin = dict(self.result.provenance)
        if made_by := origin.pop("analysis", None):
            origin["table of"] = made_by
        return origin


def table(data: Any, *, encoding: str | None = None) -> Result:
    """Your own table, for `fit` and the other analyses that take one.

    `data` is the path of a file, a pandas or Arrow table, or a dictionary of columns.
    """
    if isinstance(data, str | os.PathLike):
        from ordcorpus.formats.tables import read_table

        path = user_path(data)
        rows, notes = read_table(path, encoding)
        return Result(rows, provenance={"file": str(path)}, notes=tuple(notes), inputs=(path,))
    try:
        return Result(pa.table(data))
    except (pa.ArrowException, TypeError, ValueError) as error:
        raise UsageError(f"this is not a table: {error}") from None
