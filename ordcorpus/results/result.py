"""A table that remembers its origin."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import pyarrow as pa

from ordcorpus.errors import UsageError, suggestion
from ordcorpus.results import display, saving

if TYPE_CHECKING:
    import pandas
    from matplotlib.figure import Figure

SHOWN_ROWS = 50
"""How many rows a terminal or a notebook shows unless more are asked for."""


class Chart(NamedTuple):
    """Which columns name a result's bars, and which gives their length."""

    labels: tuple[str, ...]
    value: str
    axis: str


@dataclass(frozen=True, repr=False)
class Result:
    """What every command returns."""

    table: pa.Table
    tables: Mapping[str, pa.Table] = field(default_factory=dict)
    """Side tables, by name."""
    provenance: Mapping[str, Any] = field(default_factory=dict)
    """The query, the subcorpus and its size, the options, the corpus revision and the version."""
    notes: tuple[str, ...] = ()
    """What a reader of the table should know."""
    available: int | None = None
    """How many rows there are in all, if `table` may hold only some."""
    ok: bool = True
    """False if a file was refused."""
    chart: Chart | None = None

    def __len__(self) -> int:
        return len(self.table)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        """The rows, as dictionaries."""
        return (row for batch in self.table.to_batches(10_000) for row in batch.to_pylist())

    @property
    def total(self) -> int:
        """The number of rows, before any limit."""
        return len(self) if self.available is None else self.available

    def head(self, rows: int | None) -> "Result":
        return replace(self, table=self.table[:rows], available=self.total)

    def side(self, name: str) -> "Result":
        """A side table, as a result of its own."""
        if name not in self.tables:
            raise UsageError(f'there is no table "{name}". {suggestion(name, self.tables)}')
        return replace(self, table=self.tables[name], tables={}, available=None, chart=None)

    def to_arrow(self) -> pa.Table:
        return self.table

    def to_pandas(self) -> "pandas.DataFrame":
        frame = self.table.to_pandas()
        frame.attrs.update(self.provenance)
        return frame

    def save(self, path: str | os.PathLike[str], format: str | None = None) -> None:
        """Write every row. The extension chooses the format; .png, .svg and .pdf save the plot."""
        path = Path(path)
        format = format or saving.format_of(path)
        with saving.replacing(path) as file:
            if format in saving.PICTURES:
                self.plot().savefig(file, format=format, dpi=150)
            else:
                saving.write(self.table, file, format, self.provenance, self.tables, to_file=True)

    def plot(self, *, top: int = 20) -> "Figure":
        """A bar chart of the first rows."""
        from ordcorpus.results.plotting import bar_chart

        if self.chart is None:
            raise UsageError("this result has no plot")
        return bar_chart(self.table[:top], *self.chart, self.provenance)

    def _footnotes(self) -> list[str]:
        shown = min(len(self), SHOWN_ROWS)
        cut = [f"Showing {shown:,} of {self.total:,} rows."] if shown < self.total else []
        return [*self.notes, *cut]

    def __repr__(self) -> str:
        return "\n".join([*display.text_lines(self.table[:SHOWN_ROWS]), *self._footnotes()])

    def _repr_html_(self) -> str:
        return display.html(self.table[:SHOWN_ROWS], self._footnotes())
