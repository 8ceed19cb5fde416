"""What is asked of one fit, and what comes of it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from numpy.typing import NDArray

from ordcorpus.util.arrays import Floats

Row = dict[str, Any]


@dataclass(frozen=True)
class FitRequest:
    estimator: str
    fixed: Mapping[str, float]
    min_expected: float
    first_class: int | None
    pool: int | None
    max_index: int
    forecast: Floats
    simulations: int
    """For the check of moments; 0 leaves it out."""
    seed: int


class CurvePoints(NamedTuple):
    x: Floats
    y: Floats


@dataclass(frozen=True)
class FitOutcome:
    model: str
    parameters: Row = field(default_factory=dict)
    statistics: Row = field(default_factory=dict)
    errors: Row = field(default_factory=dict)
    points: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    """Columns: first those that place a point, then "observed" and "expected", and perhaps more."""
    line: CurvePoints | None = None
    """A curve, finely enough to draw."""
    side_rows: Mapping[str, list[Row]] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    problem: str | None = None
    """Why there are no numbers."""
    label: Any = None
    estimator: str = ""


def by_group(outcomes: Iterable[FitOutcome]) -> dict[Any, list[FitOutcome]]:
    """The fits that succeeded."""
    groups: dict[Any, list[FitOutcome]] = {}
    for outcome in outcomes:
        if not outcome.problem:
            groups.setdefault(outcome.label, []).append(outcome)
    return groups
