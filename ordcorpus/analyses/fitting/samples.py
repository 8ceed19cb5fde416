"""A table's points, group by group, and the refusal of a table that is only part of the data."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pyarrow as pa

from ordcorpus.analyses.fitting.columns import FitColumns, Kind, choose_columns
from ordcorpus.analyses.fitting.values import numbers
from ordcorpus.analyses.framework.columns import is_numeric
from ordcorpus.analyses.framework.table_input import InputTable
from ordcorpus.errors import UsageError, counted, listing
from ordcorpus.messages import advise
from ordcorpus.util.arrays import Floats, Ints, as_numpy, flat

_LEAST_BINS = 4
_SIDES: tuple[Literal["left", "right"], ...] = ("left", "right")


@dataclass(frozen=True)
class Sample:
    label: Any
    x: Floats
    y: Floats
    coda: Floats | None = None

    def only(self, rows: Any) -> "Sample":
        coda = None if self.coda is None else self.coda[rows]
        return Sample(self.label, self.x[rows], self.y[rows], coda)

    @property
    def is_binned(self) -> bool:
        """Whether x runs like 5, 10, 15, 20 or 1, 2, 4, 8, 16, and so stands for intervals."""
        x = np.unique(self.x)
        if len(x) < _LEAST_BINS:
            return False
        steps = np.diff(x)
        grows = len(x) > _LEAST_BINS and (x[1:-1] ** 2 == x[:-2] * x[2:]).all()
        return bool(grows or steps.min() == steps.max() > 1)


@dataclass(frozen=True)
class Data:
    kind: Kind
    x_name: str
    y_name: str
    group_name: str | None
    samples: list[Sample]
    cut_by: str | None
    """What removed the rarest rows on purpose, if anything did."""
    notes: tuple[str, ...]
    broader: dict[str, dict[Any, Any]] = field(default_factory=dict)
    """By heading, any column that sorts the groups as genre does texts: each one's value."""

    @cached_property
    def has_class_zero(self) -> bool:
        return any(sample.y[sample.x == 0].any() for sample in self.samples)


def read_data(
    given: InputTable, x: str | None, y: Sequence[str], per: str | None, up_to: float | None
) -> Data:
    cut_by = _cut_by(given)
    if not len(given.table):
        raise UsageError("the table has no rows")
    columns = choose_columns(given, x, y, per)
    if columns.group and len(columns.y) > 1:
        raise UsageError(f"fit one y for each {columns.group}, or several y without groups")
    samples, notes = _samples(columns)
    kind = columns.kind or _kind_of_values(samples)
    if kind == "classes" and any(sample.is_binned for sample in samples):
        kind = "points"
    if kind == "ranks":
        samples = list(map(_with_ties_resolved if columns.x else _ranked, samples))
    lists = len(samples) if columns.group else 1
    if kind in ("ranks", "classes") and not cut_by and (shortfall := given.shortfall(lists)):
        cut_by = f"a cut ({shortfall})"
    if not (y or "analysis" in given.result.provenance):
        notes += _chosen_columns(columns)
    if up_to is not None and any((sample.x > up_to).any() for sample in samples):
        samples, cut_by = [sample.only(sample.x <= up_to) for sample in samples], "up_to"
    if cut_by:
        notes.append(f"This fits only the rows that {cut_by} has left.")
    x_name = columns.x or ("rank" if columns.kind == "ranks" else "row")
    group, y_name = ("column", "y") if len(columns.y) > 1 else (columns.group, columns.y[0])
    return Data(kind, x_name, y_name, group, samples, cut_by, tuple(notes), _broader(columns))


def _broader(columns: FitColumns) -> dict[str, dict[Any, Any]]:
    table, group = columns.table, columns.group
    for name in table.column_names if group else ():
        is_label = pa.types.is_string(table[name].type) or name == table.column_names[0]
        if is_label and name not in (group, columns.x, columns.coda, *columns.y):
            pairs = table.select([group, name]).group_by([group, name]).aggregate([])
            if len(pairs[name].unique()) < len(pairs) == len(pairs[group].unique()):
                values = zip(pairs[group].to_pylist(), pairs[name].to_pylist(), strict=True)
                return {name: dict(values)}
    return {}


def _cut_by(given: InputTable) -> str | None:
    origin, result = given.result.provenance, given.result
    if len(result) < result.total:
        raise UsageError(
            f"the table holds only {len(result):,} of {result.total:,} rows, which would distort "
            "the fit. Make it without a limit; "
            + advise("to fit the first ranks alone, use {up_to}.")
        )
    is_side_table_cut = origin.get("analysis") in ("terms", "term-patterns", "phonosemantics")
    if origin.get("top") is not None and (origin.get("table") or not is_side_table_cut):
        return "top"
    if origin.get("analysis") == "valency":
        # Its threshold says what counts as a frame, and removes no class.
        return None
    return "min_frequency" if (origin.get("min_frequency") or 1) > 1 else None


def _samples(columns: FitColumns) -> tuple[list[Sample], list[str]]:
    table = columns.table
    x = np.arange(1.0, len(table) + 1) if columns.x is None else numbers(table, columns.x)
    coda = numbers(table, columns.coda) if columns.coda else None
    samples = [Sample(name, x, numbers(table, name), coda) for name in columns.y]
    if columns.group:
        samples = [
            replace(samples[0].only(rows), label=label)
            for label, rows in _groups(table[columns.group])
        ]
    if columns.x is None:
        samples = [replace(sample, x=np.arange(1.0, len(sample.y) + 1)) for sample in samples]
    filled = [
        sample.only(~np.isnan(sample.x + sample.y + (0 if sample.coda is None else sample.coda)))
        for sample in samples
    ]
    empty = sum(len(sample.x) - len(kept.x) for sample, kept in zip(samples, filled, strict=True))
    return filled, [f"Left out {counted(empty, 'row')} with an empty cell."] if empty else []


def _groups(column: pa.ChunkedArray) -> list[tuple[Any, Ints]]:
    """Each distinct value with its rows, in order of first appearance."""
    encoded = flat(column).dictionary_encode("encode")
    codes = as_numpy(encoded.indices)
    rows = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
    return list(zip(encoded.dictionary.to_pylist(), rows, strict=False))


def _ranked(sample: Sample) -> Sample:
    return Sample(sample.label, np.arange(1.0, len(sample.y) + 1), -np.sort(-sample.y))


def _with_ties_resolved(sample: Sample) -> Sample:
    """Equal frequencies may share a rank, as in 1, 2.5, 2.5, 4 or 1, 2, 2, 4."""
    before, after = (np.searchsorted(np.sort(-sample.y), -sample.y, side) for side in _SIDES)
    return _ranked(sample) if ((before < sample.x) & (sample.x <= after)).all() else sample


def _chosen_columns(columns: FitColumns) -> list[str]:
    """Where a user's table has more numbers than were needed."""
    table, used = columns.table, (columns.x, columns.group, columns.coda, *columns.y)
    others = [name for name in table.column_names if name not in used and is_numeric(table[name])]
    note = (
        f"This fits {columns.y[0]} by {columns.x or 'rank'}; "
        + advise("{y} may name ")
        + f"{listing(others, 5)}."
    )
    return [note] if others else []


def _kind_of_values(samples: list[Sample]) -> Kind:
    x, y = (np.concatenate([getattr(sample, axis) for sample in samples]) for axis in "xy")
    if not len(x) or (x % 1).any() or (y % 1).any() or min(x.min(), y.min()) < 0:
        return "points"
    if any(len(np.unique(sample.x)) < len(sample.x) for sample in samples):
        return "points"
    peaks_last = all(
        len(sample.x) and sample.y[sample.x.argmax()] >= 0.9 * sample.y.max() for sample in samples
    )
    if peaks_last and (y <= x).all() and x.max() > max(2 * x.min(), 100):
        return "growth"
    return "classes" if x.min() <= 10 else "points"
