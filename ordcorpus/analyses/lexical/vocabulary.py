"""A vocabulary's spectrum, and the measures of its shape and richness."""

from typing import Annotated, Any

import numpy as np
import pyarrow as pa

from ordcorpus.analyses.counting.listed_hits import describe_group
from ordcorpus.analyses.framework.definition import (
    AllTokens,
    By,
    Help,
    Per,
    TableKind,
    Topic,
    analysis,
)
from ordcorpus.analyses.framework.drilldown import Drilldown, Options, RowKey
from ordcorpus.analyses.framework.table_input import InputTable
from ordcorpus.analyses.lexical.outliers import outliers
from ordcorpus.analyses.lexical.preparation import (
    CodedTexts,
    Cut,
    ErrorKindOption,
    Errors,
    Preparation,
    Seed,
    VariantOption,
)
from ordcorpus.analyses.lexical.results import Spectrum, VocabularyMeasures
from ordcorpus.analyses.lexical.spectra import counted_texts
from ordcorpus.analyses.lexical.type_hits import types_by_frequency
from ordcorpus.errors import UsageError
from ordcorpus.search.matches import Matches
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.stats.lexical import richness
from ordcorpus.stats.lexical.spectra import (
    Spectra,
    pareto_continuous,
    pareto_discrete,
    pareto_regression,
    zipf_regimes,
    zipf_slope,
)
from ordcorpus.util.arrays import as_table, take

_OF_FREQUENCIES = {
    "ttr": richness.type_token_ratio,
    "yules_k": richness.yules_k,
    "entropy": richness.entropy,
    "h_point": richness.h_point,
    "repeat_rate": richness.repeat_rate,
}


def _row_hits(subject: Subcorpus | Matches, row: RowKey, **options: Any) -> Matches:
    preparation = Preparation(**options)
    return types_by_frequency(subject, preparation, row, lambda counts: counts == row.number("m"))


def _describe(row: RowKey, options: Options) -> str:
    return f"each type of frequency {row.number('m')}{describe_group(row, options)}"


@analysis(
    topic=Topic.VOCABULARY,
    gives=TableKind.SPECTRUM,
    takes=(TableKind.FREQUENCIES,),
    title="Frequency spectrum",
    drilldown=Drilldown(_row_hits, _describe, ("m",), group_is_first=True, counts=("Vm",)),
)
def spectrum(
    subject: Subcorpus | Matches | InputTable,
    *,
    by: By = "lc",
    per: Per = None,
    all_tokens: AllTokens = False,
    variant: VariantOption = None,
    cut: Cut = None,
    errors: Errors = 0,
    error_kind: ErrorKindOption = "typos",
    seed: Seed = 0,
) -> Spectrum:
    """Count the types (Vm) that occur once, twice, and m times.

    Example:
        >>> spectrum = corpus.where(language="en").spectrum()
        >>> {row["m"]: row["Vm"] for row in spectrum.head(3)}
        {1: 488, 2: 120, 3: 64}
    """
    preparation = Preparation(by, per, all_tokens, variant, cut, errors, error_kind, seed)
    spectra, labels, notes, _ = counted_texts(subject, preparation, in_order=False)
    named = {name: take(values, spectra.texts) for name, values in labels.items()}
    return Spectrum(as_table(named | {"m": spectra.m, "Vm": spectra.Vm}), notes=notes)


@analysis(
    topic=Topic.VOCABULARY,
    gives=(TableKind.NUMBERS, TableKind.FEATURE_MATRIX),
    takes=(TableKind.FREQUENCIES, TableKind.SPECTRUM),
)
def vocabulary(
    subject: Subcorpus | Matches | InputTable,
    *,
    by: By = "lc",
    per: Per = None,
    chunk: Annotated[int | None, Help("Give a row for every N tokens of a text.", least=10)] = None,
    window: Annotated[int, Help("The tokens in a window of MATTR.", least=2)] = 500,
    xmin: Annotated[
        int | None, Help("Fit the Pareto exponent from this frequency, not the best one.", least=1)
    ] = None,
    twins: Annotated[bool, Help("Add the twin score, a simple sign of misspellings.")] = False,
    all_tokens: AllTokens = False,
    variant: VariantOption = None,
    cut: Cut = None,
    errors: Errors = 0,
    error_kind: ErrorKindOption = "typos",
    seed: Seed = 0,
) -> VocabularyMeasures:
    """Measure a vocabulary: Zipf's slope, Pareto exponents, TTR, MATTR, MTLD, Yule's K and more.

    Example:
        >>> [measures] = corpus.where(language="en").vocabulary()
        >>> measures["tokens"], measures["types"], measures["hapaxes"]
        (2582, 789, 488)
    """
    preparation = Preparation(by, per, all_tokens, variant, cut, errors, error_kind, seed)
    spectra, labels, notes, texts = counted_texts(subject, preparation, in_order=True)
    if texts is None and (chunk or twins):
        raise UsageError("a table has no word order; chunk and twins need a corpus")
    if texts is not None and chunk:
        texts = texts.chunks(chunk)
        spectra, labels, notes = texts.spectra(), texts.labels, texts.notes
    columns = {**labels, **shape_of(spectra, xmin), **_richness(spectra)}
    if texts is not None:
        columns |= _in_order(texts, window, twins) | (outliers(texts) if labels else {})
    return VocabularyMeasures(pa.table(columns), notes=notes)


def measured(values: Any, kind: str = "float64") -> pa.Array:
    """A column that is empty where a measure is NaN."""
    return pa.array(np.asarray(values, float), from_pandas=True).cast(kind, safe=False)


def shape_of(spectra: Spectra, xmin: int | None = None) -> dict[str, pa.Array]:
    (slope, r2), (head, tail, rank) = zipf_slope(spectra), zipf_regimes(spectra)
    law = pareto_discrete(spectra, xmin)
    return {
        "tokens": pa.array(spectra.tokens),
        "types": pa.array(spectra.types),
        "hapaxes": pa.array(spectra.hapaxes),
        "zipf_slope": measured(slope),
        "zipf_r2": measured(r2),
        "zipf_head": measured(head),
        "zipf_tail": measured(tail),
        "zipf_break": measured(rank, "int64"),
        "pareto": measured(law.alpha),
        "pareto_xmin": measured(law.xmin, "int64"),
        "pareto_types": measured(law.tail, "int64"),
        "pareto_ks": measured(law.ks),
        "pareto_regression": measured(pareto_regression(spectra)),
        "pareto_continuous": measured(pareto_continuous(spectra)),
    }


def _richness(spectra: Spectra) -> dict[str, pa.Array]:
    rows = np.full((spectra.size, len(_OF_FREQUENCIES)), np.nan)
    # A model's expected spectrum has fractions of types, which make no list of frequencies.
    for text in range(spectra.size if spectra.Vm.dtype.kind == "i" else 0):
        frequencies = np.repeat(*spectra[text])
        rows[text] = [measure(frequencies) for measure in _OF_FREQUENCIES.values()]
    return dict(zip(_OF_FREQUENCIES, map(measured, rows.T), strict=True))


def _in_order(texts: CodedTexts, window: int, twins: bool) -> dict[str, pa.Array]:
    columns = {
        "mattr": measured([richness.mattr(text, window) for text in texts]),
        "mtld": measured([richness.mtld(text) for text in texts]),
        "heaps": measured([richness.heaps_exponent(text) for text in texts]),
    }
    if twins:
        from ordcorpus.analyses.lexical.twin_score import twin_score

        columns["twin_score"] = measured([twin_score(text, texts.forms) for text in texts])
    return columns
