"""Word length against sentence length: reading ease, difficulty, and the law of Arens."""

import tomllib
from importlib.resources import files
from typing import Annotated, Any, NamedTuple

import numpy as np
import pyarrow as pa

from ordcorpus.analyses.counting.grouped_tokens import GroupedTokens, table_of
from ordcorpus.analyses.framework.columns import Columns
from ordcorpus.analyses.framework.definition import Help, Per, TableKind, Topic, analysis
from ordcorpus.analyses.framework.table_input import InputTable
from ordcorpus.analyses.laws.corpus_word_length import CorpusWordMeasurer
from ordcorpus.analyses.laws.lengths import (
    by_text,
    count_unit_lengths,
    count_word_lengths,
    measured,
)
from ordcorpus.analyses.laws.points import PointsTable
from ordcorpus.analyses.laws.units import UnitSizes
from ordcorpus.analyses.laws.word_length import (
    Lang,
    LanguageOptions,
    LanguageVariant,
    OwnRules,
    Vowelless,
    shortest,
)
from ordcorpus.errors import UsageError, suggestion
from ordcorpus.language.scripts import language_code
from ordcorpus.messages import advise
from ordcorpus.search.matches import Matches
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.stats.lexical.lengths import flesch, tuldava
from ordcorpus.util.arrays import Floats, Ints, flat

_X, _Y = "sentence_length", "word_length"
_AXES: dict[str, Any] = {
    "x": _X,
    "y": _Y,
    "x_label": "words per sentence",
    "y_label": "syllables per word",
}


class _Means(NamedTuple):
    """A row for each text or, pooled, for each group."""

    groups: Ints
    names: dict[str, pa.Array]
    """The columns that name each row: its group's, and then any others."""
    sentence_lengths: Floats
    word_lengths: Floats
    sizes: dict[str, Ints]
    language: str | None
    notes: tuple[str, ...] = ()


def _in_table(given: InputTable, per: str | None, lang: str | None) -> _Means:
    columns = Columns(given)
    groups, labels = columns.groups(per)
    x, y = columns.needed(_X, "SeL"), columns.needed(_Y, "WoL")
    sentences, words = columns.amounts(x), columns.amounts(y)
    if len(too_short := np.flatnonzero(sentences < 1)):
        raise columns.wrong(int(too_short[0]), x, "is below 1")
    others = [name for name in columns.table.column_names if name not in (x, y)]
    naming = [name for name in others if pa.types.is_string(columns.table[name].type)]
    names = {name: flat(columns.table[name]) for name in (*labels, *(naming or others[:1]))}
    language = language_code(lang) if lang else given.provenance().get("lang")
    return _Means(groups, names, sentences, words, {}, language)


def _in_corpus(
    texts: GroupedTokens, given: LanguageOptions, vowelless: str, *, pooled: bool
) -> _Means:
    sentences = count_unit_lengths(texts, "sentence", "words", UnitSizes(texts, given, vowelless))
    measurer = CorpusWordMeasurer(texts, "syllables", given)
    words, notes = measured(
        texts, measurer, count_word_lengths(texts, measurer), shortest(vowelless)
    )
    if pooled:
        for counts in (sentences, words):
            counts.keys[1][:] = 0
    groups, documents, *in_sentences = by_text(sentences)
    their_groups, their_documents, *in_words = by_text(words)
    _, rows, others = np.intersect1d(
        groups << 32 | documents, their_groups << 32 | their_documents, return_indices=True
    )
    number, total = (column[rows] for column in in_sentences)
    known, syllables = (column[others] for column in in_words)
    sizes = {"sentences": number, "words": total}
    names = texts.groups.column(groups[rows], [_X, _Y, *sizes])
    names |= {} if pooled else texts.named(documents[rows])
    return _Means(
        groups[rows], names, total / number, syllables / known, sizes, measurer.language, notes
    )


def _formula(name: str | None, language: str | None) -> tuple[str | None, dict[str, Any]]:
    formulas = tomllib.loads((files("ordcorpus.language") / "flesch.toml").read_text("utf-8"))
    if name is None:
        return next(((n, f) for n, f in formulas.items() if f["language"] == language), (None, {}))
    if (known := name.lower().replace("_", "-")) not in formulas:
        raise UsageError(f'unknown formula "{name}". {suggestion(name, formulas)}')
    return known, formulas[known]


@analysis(
    topic=Topic.LAWS,
    gives=(TableKind.TEXT_LENGTHS, TableKind.FEATURE_MATRIX),
    takes=(TableKind.TEXT_LENGTHS,),
)
def readability(
    subject: Subcorpus | Matches | InputTable,
    *,
    per: Per = None,
    formula: Annotated[
        str | None, Help("Another variant of Flesch's formula than the language's own.")
    ] = None,
    vowelless: Vowelless = "keep",
    lang: Lang = None,
    variant: LanguageVariant = None,
    rules: OwnRules = None,
) -> PointsTable:
    """Give the mean lengths of sentences and words, Flesch's ease and Tuldava's difficulty.

    Example:
        >>> [means] = corpus.where(language="en").readability(formula="flesch")
        >>> round(means["sentence_length"]), round(means["flesch"])
        (15, 85)
    """
    if isinstance(subject, InputTable):
        means = _in_table(subject, per, lang)
    else:
        means = _in_corpus(
            GroupedTokens(subject, per, sentences=True),
            LanguageOptions(lang, variant, rules),
            vowelless,
            pooled=True,
        )
    x, y = means.sentence_lengths, means.word_lengths
    name, weights = _formula(formula, means.language)
    ease = flesch(y, x, weights["constant"], weights["a"], weights["b"]) if name else x * np.nan
    columns = {_X: x, _Y: y, "flesch": ease, "tuldava": tuldava(y, x), **means.sizes}
    lacking = advise("No Flesch formula is known for this language; {lang} or {formula} names one.")
    return PointsTable(
        table_of(means.names | columns),
        provenance={"lang": means.language, "formula": name},
        notes=(*means.notes, lacking) if name is None else means.notes,
        joined=False,
        **_AXES,
    )


@analysis(
    topic=Topic.LAWS, gives=(TableKind.TEXT_LENGTHS, TableKind.FEATURE_MATRIX), title="Arens's law"
)
def arens(
    subject: Subcorpus | Matches,
    *,
    per: Per = None,
    vowelless: Vowelless = "join",
    lang: Lang = None,
    variant: LanguageVariant = None,
    rules: OwnRules = None,
) -> PointsTable:
    """Set each text's mean word length against its mean sentence length, for Arens's law.

    Example:
        >>> texts = corpus.where(language="en").arens()
        >>> [(row["document"], round(row["sentence_length"])) for row in texts.head(2)]
        [('piano', 13), ('bicycle-reviews', 14)]
    """
    means = _in_corpus(
        GroupedTokens(subject, per, sentences=True),
        LanguageOptions(lang, variant, rules),
        vowelless,
        pooled=False,
    )
    names = list(means.names.items())
    columns = dict(names[: bool(per)]) | {_X: means.sentence_lengths, _Y: means.word_lengths}
    table = table_of(columns | dict(names[bool(per) :]) | means.sizes)
    return PointsTable(
        table.take(np.lexsort((means.sentence_lengths, means.groups))),
        provenance={"lang": means.language},
        notes=means.notes,
        joined=False,
        **_AXES,
    )
