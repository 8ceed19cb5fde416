"""How a vocabulary grows with its text: observed, interpolated and extrapolated."""

from typing import Annotated, Any, Literal

import numpy as np
import pyarrow as pa

from ordcorpus.analyses.framework.definition import (
    AllTokens,
    By,
    Help,
    Per,
    TableKind,
    Topic,
    analysis,
)
from ordcorpus.analyses.framework.table_input import InputTable
from ordcorpus.analyses.lexical.preparation import (
    Cut,
    ErrorKindOption,
    Errors,
    Preparation,
    Seed,
    VariantOption,
)
from ordcorpus.analyses.lexical.results import Growth
from ordcorpus.analyses.lexical.spectra import TextSpectra, counted_texts
from ordcorpus.analyses.lexical.vocabulary import measured
from ordcorpus.errors import UsageError, counted
from ordcorpus.search.matches import Matches
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.stats.lexical.interpolation import (
    growth_exponent,
    interpolated_class,
    interpolated_types,
    observed_growth,
)
from ordcorpus.util.arrays import NO_INTS, Floats, Ints, changes

MOST_POINTS = 1_000_000
_MODELS = ("zm", "fzm", "gigp")
_FORECASTS = 20
_FIT_COLUMNS = ("alpha", "A", "B", "gamma", "b", "c", "S", "X2", "df", "P")


@analysis(
    topic=Topic.VOCABULARY,
    gives=TableKind.NUMBERS,
    takes=(TableKind.FREQUENCIES, TableKind.SPECTRUM),
    title="Vocabulary growth",
)
def growth(
    subject: Subcorpus | Matches | InputTable,
    *,
    by: By = "lc",
    per: Per = None,
    step: Annotated[int, Help("Give a point after every N tokens.", least=1)] = 500,
    batch: Annotated[
        str | None, Help("Instead, add the text by this field, with a point for each value.")
    ] = None,
    model: Annotated[
        Literal["zm", "fzm", "gigp", "all"] | None, Help("Add this model's expectations.")
    ] = None,
    until: Annotated[
        int | None, Help("Extrapolate to N tokens, by gigp unless a model is named.", most=10**13)
    ] = None,
    all_tokens: AllTokens = False,
    variant: VariantOption = None,
    cut: Cut = None,
    errors: Errors = 0,
    error_kind: ErrorKindOption = "typos",
    seed: Seed = 0,
) -> Growth:
    """Follow the numbers of types and hapaxes as a text goes on, and forecast them.

    The side table `exponents` sums up each curve, and `models` tests each model.

    Example:
        >>> curve = corpus.where(language="en").growth(step=1000)
        >>> {row["tokens"]: row["types"] for row in curve}
        {1000: 408, 2000: 670, 2582: 789}
    """
    preparation = Preparation(by, per, all_tokens, variant, cut, errors, error_kind, seed, batch)
    counts = counted_texts(subject, preparation, in_order=True)
    totals = counts.spectra.tokens
    if not batch and totals.sum() / step > MOST_POINTS:
        raise UsageError(f"a step of {step:,} gives over {MOST_POINTS:,} points; take a longer one")
    names = _MODELS if model == "all" else (model or "gigp",) if model or until else ()
    curves = _Curves(counts, names)
    for text in np.flatnonzero(totals).tolist():
        curves.add(text, _sizes(counts, text, int(totals[text]), None if batch else step), until)
    notes = [*counts.notes, *curves.notes()]
    if counts.texts is None:
        notes.append("A table has no word order, so types and hapaxes are interpolated.")
    if until and (until > 2 * totals[totals > 0]).any():
        notes.append("Forecasts beyond twice a text's size are unreliable, and usually too low.")
    return Growth(curves.table(), curves.side_tables(), notes=tuple(notes))


def _sizes(counts: TextSpectra, text: int, total: int, step: int | None) -> Ints:
    if step or counts.texts is None:
        return np.append(np.arange(step or total, total, step), total)
    start = counts.texts.edges[text]
    return np.append(
        np.flatnonzero(changes(counts.texts.batches[start : start + total]))[1:], total
    )


class _Curves:
    def __init__(self, counts: TextSpectra, models: tuple[str, ...]) -> None:
        self._counts, self._models = counts, models
        self._points: list[tuple[int, dict[str, np.ndarray]]] = []
        self._exponents: list[tuple[int, str, tuple[float, ...]]] = []
        self._fits: list[tuple[int, str, tuple[float, ...]]] = []
        self._unfitted: set[int] = set()

    def add(self, text: int, sizes: Ints, until: int | None) -> None:
        (m, Vm), texts = self._counts.spectra[text], self._counts.texts
        curves = {
            "interpolated": (interpolated_types(m, Vm, sizes), interpolated_class(1, m, Vm, sizes))
        }
        points: dict[str, np.ndarray] = {"tokens": sizes}
        points["types"], points["hapaxes"] = curves["interpolated"]
        if texts is not None:
            tokens = texts.codes[texts.edges[text] : texts.edges[text + 1]]
            points["types"], points["hapaxes"] = observed_growth(tokens, sizes)
            self._exponents.append((text, "observed", growth_exponent(sizes, points["types"])))
            new, expected = (
                np.diff(curve, prepend=0) for curve in (points["types"], curves["interpolated"][0])
            )
            points["residual"] = (new - expected) / np.sqrt(
                np.where(expected > 0, expected, np.nan)
            )
        if until and until > sizes[-1]:
            later = np.linspace(sizes[-1], until, _FORECASTS + 1).round().astype(np.int64)
            points["tokens"] = np.append(sizes, np.unique(later)[1:])
        for name in self._models:
            curves[name] = self._modelled(text, name, points["tokens"])
        for name, (types, hapaxes) in curves.items():
            points |= {f"{name}_types": types, f"{name}_hapaxes": hapaxes}
            self._exponents.append((text, name, growth_exponent(sizes, types[: len(sizes)])))
        self._points.append((text, points))

    def _modelled(self, text: int, name: str, sizes: Ints) -> tuple[Floats, Floats]:
        from ordcorpus.stats.lexical import lnre

        try:
            fit = lnre.fit(name, *self._counts.spectra[text])
        except UsageError:
            if self._counts.spectra.size == 1:
                raise
            self._unfitted.add(text)
            return np.full(len(sizes), np.nan), np.full(len(sizes), np.nan)
        population = fit.model.population if name != "zm" else np.nan
        values = fit.model.parameters | {"S": population, "X2": fit.X2, "df": fit.df, "P": fit.p}
        self._fits.append((text, name, tuple(values.get(key, np.nan) for key in _FIT_COLUMNS)))
        return fit.model.types(sizes), fit.model.spectrum(1, sizes)

    def notes(self) -> list[str]:
        texts = counted(len(self._unfitted), "text")
        return [f"Too few different frequencies for a model: {texts}."] if self._unfitted else []

    def _named(self, texts: Any, columns: dict[str, pa.Array]) -> pa.Table:
        rows = np.asarray(texts, np.int64)
        return pa.table(
            {n: column.take(rows) for n, column in self._counts.labels.items()} | columns
        )

    def table(self) -> pa.Table:
        in_order = self._counts.texts is not None
        names = ["tokens", "types", "hapaxes"]
        whole = names if in_order else names[:1]
        curves = ("interpolated", *self._models) if in_order else self._models
        names = (
            names
            + [f"{curve}_{of}" for curve in curves for of in names[1:]]
            + (["residual"] if in_order else [])
        )
        lengths = [len(points["tokens"]) for _, points in self._points]

        def column(name: str) -> pa.Array:
            values = np.full(sum(lengths), np.nan)
            for (_, points), start in zip(self._points, np.cumsum([0, *lengths]), strict=False):
                values[start : start + len(points[name])] = points[name]
            return measured(values, "int64" if name in whole else "float64")

        texts = np.repeat([text for text, _ in self._points], lengths) if lengths else NO_INTS
        return self._named(texts, {name: column(name) for name in names})

    def side_tables(self) -> dict[str, pa.Table]:
        def table(rows: list[Any], heading: str, names: tuple[str, ...]) -> pa.Table:
            columns = {heading: pa.array([row[1] for row in rows], pa.string())}
            for number, name in enumerate(names):
                values = [row[2][number] for row in rows]
                columns[name] = measured(values, "int64" if name == "df" else "float64")
            return self._named([row[0] for row in rows], columns)

        tables = {"exponents": table(self._exponents, "curve", ("exponent", "intercept"))}
        return tables | (
            {"models": table(self._fits, "model", _FIT_COLUMNS)} if self._models else {}
        )
