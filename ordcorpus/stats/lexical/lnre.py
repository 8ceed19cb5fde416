"""Models of large numbers of rare events: how many types a sample of any size should hold.

Evert, S. (2004). A simple LNRE model for random character sequences. JADT 2004, 411-422.
Baayen, R. H. (2001). Word Frequency Distributions. Kluwer.
"""

from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass, fields
from functools import cache
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg, optimize, special

from ordcorpus.errors import UsageError
from ordcorpus.util.arrays import Floats

CLASSES = 15
"""The fit looks at V and at this many frequency classes, unless some are nearly empty."""
_SMALLEST_CLASS = 5
_HOPELESS = 1e8
_STARTS_FOLLOWED = 2


@dataclass(frozen=True)
class LnreModel(ABC):
    name: ClassVar[str]

    @property
    def parameters(self) -> dict[str, float]:
        return asdict(self)

    @property
    @abstractmethod
    def population(self) -> float:
        """S, the number of types in an endless sample."""

    @abstractmethod
    def types(self, n: ArrayLike) -> Floats:
        """E[V] in samples of `n` tokens."""

    @abstractmethod
    def spectrum(self, m: ArrayLike, n: ArrayLike) -> Floats:
        """E[Vm], the types that occur `m` times in `n` tokens. The two are broadcast."""

    @classmethod
    @abstractmethod
    def _from_free(cls, free: Floats) -> Self:
        """The model for any real numbers, so that the search needs no bounds."""

    @classmethod
    @abstractmethod
    def _starts(cls, tokens: float, types: float, exponent: float) -> list[list[float]]:
        """Rough guesses, as free numbers."""


@dataclass(frozen=True)
class _PowerDensity(LnreModel):
    """Types' probabilities have a density that falls as a power, between A and B."""

    alpha: float

    @property
    @abstractmethod
    def _limits(self) -> tuple[float, float]: ...

    @property
    def _scale(self) -> float:
        low, high = self._limits
        return (1 - self.alpha) / (np.power(high, 1 - self.alpha) - np.power(low, 1 - self.alpha))

    @property
    def population(self) -> float:
        low, high = self._limits
        if not low:
            return np.inf
        return float(self._scale / self.alpha * (low**-self.alpha - high**-self.alpha))

    def types(self, n: ArrayLike) -> Floats:
        n = np.asarray(n, float)
        low, high = (-np.expm1(-n * x) / x**self.alpha if x else 0 for x in self._limits)
        return (self.spectrum(1, n) + self._scale * (low - high)) / self.alpha

    def spectrum(self, m: ArrayLike, n: ArrayLike) -> Floats:
        m, n = np.asarray(m, float), np.asarray(n, float)
        shape, (low, high) = m - self.alpha, self._limits
        share = special.gammainc(shape, n * high) - special.gammainc(shape, n * low)
        ratio = np.exp(special.gammaln(shape) - special.gammaln(m + 1))
        return self._scale * n**self.alpha * share * ratio


def _upper_limit(tokens: float, types: float, alpha: float) -> float:
    """The ln B at which ZM expects about this many types."""
    return float(np.log(special.gamma(2 - alpha) * tokens**alpha / (alpha * types)) / (1 - alpha))


@dataclass(frozen=True)
class ZipfMandelbrot(_PowerDensity):
    name: ClassVar[str] = "zm"
    B: float

    @property
    def _limits(self) -> tuple[float, float]:
        return 0, self.B

    @classmethod
    def _from_free(cls, free: Floats) -> Self:
        return cls(special.expit(free[0]), np.exp(free[1]))

    @classmethod
    def _starts(cls, tokens: float, types: float, exponent: float) -> list[list[float]]:
        alphas = (exponent, 0.1, 0.3, 0.5, 0.7, 0.9)
        return [[special.logit(a), _upper_limit(tokens, types, a)] for a in alphas]


@dataclass(frozen=True)
class FiniteZipfMandelbrot(_PowerDensity):
    name: ClassVar[str] = "fzm"
    A: float
    B: float

    @property
    def _limits(self) -> tuple[float, float]:
        return self.A, self.B

    @classmethod
    def _from_free(cls, free: Floats) -> Self:
        low = np.exp(free[1])
        return cls(special.expit(free[0]), low, low + np.exp(free[2]))

    @classmethod
    def _starts(cls, tokens: float, types: float, exponent: float) -> list[list[float]]:
        return [
            [special.logit(alpha), np.log(rarest / tokens), _upper_limit(tokens, types, exponent)]
            for alpha in (exponent, (1 + 2 * exponent) / 3, (2 + exponent) / 3)
            for rarest in (0.01, 0.1, 0.4, 2)
        ]


@dataclass(frozen=True)
class Gigp(LnreModel):
    """Sichel's generalised inverse Gauss-Poisson model."""

    name: ClassVar[str] = "gigp"
    gamma: float
    b: float
    c: float

    @property
    def _scale(self) -> float:
        return 2 / (self.b * self.c * special.kv(self.gamma + 1, self.b))

    @property
    def population(self) -> float:
        return float(self._scale * special.kv(self.gamma, self.b))

    def types(self, n: ArrayLike) -> Floats:
        root = np.sqrt(1 + self.c * np.asarray(n, float))
        unseen = special.kv(self.gamma, self.b * root) / root**self.gamma
        return self.population - self._scale * unseen

    def spectrum(self, m: ArrayLike, n: ArrayLike) -> Floats:
        m, n = np.asarray(m, float), np.asarray(n, float)
        root = np.sqrt(1 + self.c * n)
        order, x = m + self.gamma, self.b * root
        bessel = np.log(special.kve(order, x)) - x
        if np.isinf(bessel).any():
            # K overflows at high orders, where the first term of Debye's expansion is enough.
            hypotenuse = np.hypot(order, x)
            debye = np.log(np.pi / (2 * hypotenuse)) / 2 - hypotenuse
            bessel = np.where(np.isinf(bessel), debye + order * np.arcsinh(order / x), bessel)
        power = special.xlogy(m, self.b * self.c * n / (2 * root)) - special.gammaln(m + 1)
        return self._scale * np.exp(power + bessel) / root**self.gamma

    @classmethod
    def _from_free(cls, free: Floats) -> Self:
        return cls(-special.expit(free[0]), np.exp(free[1]), np.exp(free[2]))

    @classmethod
    def _starts(cls, tokens: float, types: float, exponent: float) -> list[list[float]]:
        log_c = _upper_limit(tokens, types, exponent) + 1
        return [
            [special.logit(alpha), (np.log(4 * rarest / tokens) - log_c) / 2, log_c]
            for alpha in (exponent, (1 + 2 * exponent) / 3, (2 + exponent) / 3)
            for rarest in (0.01, 0.1, 0.4, 2)
        ]


MODELS: dict[str, type[LnreModel]] = {
    model.name: model for model in (ZipfMandelbrot, FiniteZipfMandelbrot, Gigp)
}


@dataclass(frozen=True)
class LnreFit:
    """A model, and its multivariate chi-squared test on V and the first `classes` of Vm."""

    model: LnreModel
    tokens: float
    classes: int
    X2: float
    df: int
    p: float


def fit(name: str, m: ArrayLike, Vm: ArrayLike) -> LnreFit:
    """Find the parameters of "zm", "fzm" or "gigp" with the least X² for a whole spectrum."""
    kind = MODELS[name]
    tokens, observed = _observed(m, Vm, len(fields(kind)))

    def misfit(free: Floats) -> Floats:
        return _misfit(kind._from_free(np.clip(free, -100, 30)), tokens, observed)

    # Under ZM, the share of hapaxes among the types tends to alpha.
    exponent = float(np.clip(observed[1] / observed[0], 0.05, 0.9))
    with np.errstate(all="ignore"):
        starts = np.array(kind._starts(tokens, observed[0], exponent))
        best = np.argsort([np.square(misfit(start)).sum() for start in starts])
        ends = [
            optimize.leastsq(misfit, start, full_output=True, ftol=1e-10, factor=1)[0]
            for start in starts[best[:_STARTS_FOLLOWED]]
        ]
        end = min(ends, key=lambda free: np.square(misfit(free)).sum())
        if (misfit(end) == _HOPELESS).all():
            raise UsageError(f"{name} cannot be fitted to this spectrum")
    model = kind._from_free(np.clip(end, -100, 30))
    return goodness_of_fit(kind(*map(float, model.parameters.values())), m, Vm)


def goodness_of_fit(model: LnreModel, m: ArrayLike, Vm: ArrayLike) -> LnreFit:
    """Test a model whose parameters were estimated from this spectrum."""
    estimated = len(fields(model))
    tokens, observed = _observed(m, Vm, estimated)
    with np.errstate(all="ignore"):
        statistic = float(np.square(_misfit(model, tokens, observed)).sum())
    df = len(observed) - estimated
    return LnreFit(model, tokens, len(observed) - 1, statistic, df, special.chdtrc(df, statistic))


def _observed(m: ArrayLike, Vm: ArrayLike, parameters: int) -> tuple[float, Floats]:
    """N, and V followed by the sizes of the classes that are used."""
    m, Vm = np.asarray(m, float), np.asarray(Vm, float)
    if not (np.isfinite(m + Vm).all() and (m >= 1).all() and (m % 1 == 0).all()) or (Vm < 0).any():
        raise UsageError("a spectrum has whole frequencies m of 1 or more, and counts of types Vm")
    low = m <= CLASSES
    sizes = np.bincount(m[low].astype(int), Vm[low], CLASSES + 1)[1:]
    if np.count_nonzero(sizes) < parameters or not sizes[0]:
        raise UsageError(
            f"this model needs words that occur once, and {parameters} or more "
            f"different frequencies up to {CLASSES}"
        )
    full = int(np.argmax(np.append(sizes, 0) < _SMALLEST_CLASS))
    return float(m @ Vm), np.append(Vm.sum(), sizes[: max(full, parameters + 2)])


@cache
def _pairs(classes: int) -> tuple[np.ndarray, Floats]:
    """For classes m and k: m + k, and binom(m + k, m) / 2^(m + k)."""
    m = np.arange(classes + 1)
    sums = m[:, None] + m
    return sums, special.binom(sums, m) / 2.0**sums


def _misfit(model: LnreModel, tokens: float, observed: Floats) -> Floats:
    """Observed less expected, decorrelated, so that the squares add up to X²."""
    classes = len(observed) - 1
    m = np.arange(1, 2 * classes + 1)
    types, doubled_types = model.types([tokens, 2 * tokens])
    expected = np.append(types, model.spectrum(m[:classes], tokens))
    sums, weights = _pairs(classes)
    covariance = np.diag(expected) - weights * np.append(0, model.spectrum(m, 2 * tokens))[sums]
    covariance[0] *= -1
    covariance[:, 0] *= -1
    covariance[0, 0] = doubled_types - types
    lower, failed = linalg.lapack.dpotrf(covariance, lower=True)
    misfit, _ = linalg.lapack.dtrtrs(lower, observed - expected, lower=True)
    return np.full(classes + 1, _HOPELESS) if failed or not np.isfinite(misfit).all() else misfit
