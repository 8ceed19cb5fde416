"""What every fit shares: parameters' ranges, the search for the best values, and its verdict.

Searches run over unbounded coordinates, which each range maps to its values. An open end lies at
infinity there, so a parameter that runs to it stops moving the model, which `Search.spread` sees.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from scipy import optimize, special

from ordcorpus.errors import UsageError, listing, suggestion
from ordcorpus.util.arrays import Floats

Values = dict[str, float]
ParameterBound = float | Callable[[Values], float]
"""A number, or one that follows from the parameters before."""

LEAST_EFFECT = 2e-5
"""Parameters are undetermined if some change by a factor of e moves the model less than this."""
WALL = 21
"""The `Search.wall` of distributions."""

_STEP = 1e-5
_ON_EDGE = 1e-3


class FitError(UsageError):
    """The data cannot carry the model, or the search for its parameters did not converge."""


class UnidentifiedParameterError(FitError):
    def __init__(self, parameters: list[str]) -> None:
        super().__init__(parameters)
        self.parameters = parameters

    @property
    def message(self) -> str:
        return f"the fit does not converge: the data settle no value for {listing(self.parameters)}"


@dataclass(frozen=True)
class Range:
    low: float = -math.inf
    high: ParameterBound = math.inf
    closed: bool = False
    """Whether an estimate may lie on the ends."""
    unit: float = 1
    """The usual size of a parameter that may take any value."""

    def top(self, earlier: Values) -> float:
        return self.high(earlier) if callable(self.high) else self.high

    def holds(self, value: float, values: Values) -> bool:
        top = self.top(values)
        return self.low <= value <= top * (1 + 1e-12) if self.closed else self.low < value < top

    def value(self, coordinate: float, earlier: Values) -> float:
        if self.low == -math.inf:
            return coordinate * self.unit
        if self.high == math.inf:
            return self.low + (coordinate**2 if self.closed else np.exp(coordinate))
        share = np.sin(coordinate) ** 2 if self.closed else special.expit(coordinate)
        return self.low + share * (self.top(earlier) - self.low)

    def coordinate(self, value: float, earlier: Values) -> float:
        if self.low == -math.inf:
            return value / self.unit
        if self.high == math.inf:
            return np.sqrt(value - self.low) if self.closed else np.log(value - self.low)
        share = (value - self.low) / (self.top(earlier) - self.low)
        if self.closed:
            return np.arcsin(np.sqrt(np.clip(share, 0, 1)))
        return special.logit(np.clip(share, 1e-12, 1 - 1e-12))

    def edge_near(self, coordinate: float) -> float | None:
        """The coordinate of the closed end that has been reached, if any."""
        edge = 0 if self.high == math.inf else round(coordinate / (math.pi / 2)) * math.pi / 2
        return edge if self.closed and abs(coordinate - edge) < _ON_EDGE else None


REAL, POSITIVE, FRACTION = Range(), Range(0), Range(0, 1)


@dataclass(frozen=True)
class Fit:
    parameters: Values
    errors: Values
    """The standard errors that there are: a parameter that is held, or on an edge, has none."""
    statistics: dict[str, float | None]
    expected: Floats
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Search:
    """Over those parameters in `ranges` that are not `fixed`."""

    ranges: Mapping[str, Range]
    fixed: Mapping[str, float] = field(default_factory=dict)
    wall: float = math.inf
    """A coordinate this far towards an open end has run away, even if the model still feels it."""

    def __post_init__(self) -> None:
        if unknown := self.fixed.keys() - self.ranges.keys():
            name = min(unknown)
            advice = suggestion(name, self.ranges, "The model has")
            raise UsageError(f'there is no parameter "{name}" to fix. {advice}')
        for name, value in self.fixed.items():
            allowed = self.ranges[name]
            # An end that depends on other parameters is checked once they are known.
            if not (replace(allowed, high=math.inf) if callable(allowed.high) else allowed).holds(
                value, {}
            ):
                raise FitError(f"{name} = {value:g} lies outside the model's range")

    @property
    def free(self) -> list[str]:
        return [name for name in self.ranges if name not in self.fixed]

    def values(self, point: Floats) -> Values:
        values: Values = {}
        coordinates = iter(point)
        for name, allowed in self.ranges.items():
            held = self.fixed.get(name)
            values[name] = allowed.value(next(coordinates), values) if held is None else held
        return values

    def point(self, values: Values) -> Floats:
        values = {**values, **self.fixed}
        return np.array([self.ranges[name].coordinate(values[name], values) for name in self.free])

    def start(self, values: Values) -> Floats:
        """A point near `values`, off any closed end, which no search would leave."""
        point = self.point(values)
        edges = [self.ranges[name].edge_near(at) for name, at in zip(self.free, point, strict=True)]
        return point + [0.0 if edge is None else 0.1 for edge in edges]

    def starts(self, guesses: Iterable[Iterable[float]]) -> list[Floats]:
        return [self.start(dict(zip(self.ranges, guess, strict=True))) for guess in guesses]

    def checked(self, values: Values) -> Values:
        for name, allowed in self.ranges.items():
            if not allowed.holds(values[name], values):
                ends = f"{allowed.low:.4g} to {allowed.top(values):.4g}"
                raise FitError(f"{name} would be {values[name]:.4g}, outside its range of {ends}")
        return {name: float(value) for name, value in values.items()}

    def minimum(self, cost: Callable[[Values], float], starts: Iterable[Floats]) -> Floats:
        """The least cost that the simplex method finds from any of the starts."""

        walls = np.array([self._wall(name) for name in self.free])

        def walled(point: Floats) -> float:
            price = cost(self.values(point)) if (np.abs(point) < walls + 2).all() else math.nan
            return price if math.isfinite(price) else math.inf

        def descend(start: Floats, step: float, tolerance: float) -> optimize.OptimizeResult:
            simplex = np.vstack([start, start + step * np.eye(len(start))])
            options = {"initial_simplex": simplex, "xatol": tolerance, "fatol": 1, "maxfev": 3000}
            return optimize.minimize(walled, start, method="Nelder-Mead", options=options)

        if not self.free:
            return np.empty(0)
        rough = [descend(start, 0.3, 1e-3) for start in starts if walled(start) < math.inf]
        if not rough:
            raise FitError("the model gives these data no chance at all")
        # A fresh simplex goes on where a collapsed one has stopped short.
        return self._ended(descend(min(rough, key=lambda run: run.fun).x, 0.02, 1e-7))

    def least_squares(
        self, residuals: Callable[[Values], Floats], starts: Iterable[Floats]
    ) -> Floats:
        """The least sum of squares that is found from any of the starts."""

        def finite(point: Floats) -> Floats:
            misfits = residuals(self.values(point))
            return misfits if np.abs(misfits).max() < 1e50 else np.full(len(misfits), 1e50)

        if not self.free:
            return np.empty(0)
        tolerances = {"xtol": 1e-12, "ftol": 1e-14, "gtol": 1e-15}
        runs = [
            optimize.least_squares(finite, start, x_scale=1, max_nfev=300, **tolerances)
            for start in starts
            if np.isfinite(start).all() and finite(start)[0] < 1e50
        ]
        if not runs:
            raise FitError("the model cannot come near these data")
        return self._ended(min(runs, key=lambda run: run.cost))

    def _wall(self, name: str) -> float:
        allowed = self.ranges[name]
        return math.inf if allowed.closed or allowed.low == -math.inf else self.wall

    def _ended(self, optimum: optimize.OptimizeResult) -> Floats:
        if not optimum.success:
            raise UnidentifiedParameterError(self.free)
        point = optimum.x.copy()
        for number, name in enumerate(self.free):
            if (edge := self.ranges[name].edge_near(point[number])) is not None:
                point[number] = edge
            elif abs(point[number]) > self._wall(name):
                raise UnidentifiedParameterError([name])
        return point

    def edge_notes(self, values: Values) -> tuple[str, ...]:
        return tuple(
            f"{name} lies at the end of its range, so it has no standard error."
            for name in self._on_edges(values)
        )

    def _on_edges(self, values: Values) -> list[str]:
        return [
            name
            for name in self.free
            if (allowed := self.ranges[name]).closed
            and np.isclose(values[name], (allowed.low, allowed.top(values)), 1e-9, 1e-12).any()
        ]

    def spread(self, model: Callable[[Values], Floats], point: Floats) -> Values:
        """Standard errors, if each of the model's outputs is measured with unit variance.

        It refuses parameters that the outputs do not determine.
        """
        edges = self._on_edges(self.values(point))
        inner = [name for name in self.free if name not in edges]
        if not inner:
            return {}
        effects, changes = [], []
        for name in inner:
            step = _STEP * (np.array(self.free) == name)
            step *= np.maximum(np.abs(point), 1) if self.ranges[name].low == -math.inf else 1
            above, below = self.values(point + step), self.values(point - step)
            effects.append((model(above) - model(below)) / (2 * _STEP))
            changes.append([(above[name] - below[name]) / (2 * _STEP) for name in inner])
        if not np.isfinite(effects).all():
            raise UnidentifiedParameterError(inner)
        _, strengths, directions = np.linalg.svd(np.transpose(effects), full_matrices=False)
        if (idle := strengths < LEAST_EFFECT).any():
            loads = np.abs(directions[idle]).max(axis=0)
            raise UnidentifiedParameterError(
                [name for name, load in zip(inner, loads, strict=True) if load > 0.2]
            )
        errors = np.linalg.norm(directions @ np.array(changes) / strengths[:, None], axis=0)
        return dict(zip(inner, errors.tolist(), strict=True))


def determination(observed: Floats, expected: Floats) -> float | None:
    """R² = 1 − SSE/SST, which data that never vary do not have.

    >>> determination(np.array([1.0, 2, 3]), np.array([1.0, 2, 4]))
    0.5
    """
    if np.ptp(observed) == 0:
        return None
    return float(1 - np.sum((observed - expected) ** 2) / np.sum((observed - observed.mean()) ** 2))
