"""How complex a script's characters are, and how many ways it has to spell a phoneme."""

from collections import Counter

import numpy as np

from ordcorpus.analyses.counting.grouped_tokens import table_of
from ordcorpus.analyses.framework.columns import Columns
from ordcorpus.analyses.framework.definition import TableKind, Topic, analysis
from ordcorpus.analyses.framework.table_input import InputTable
from ordcorpus.errors import UsageError, listing
from ordcorpus.formats.tables.headings import FREQUENCY_HEADINGS
from ordcorpus.results.chart import Chart
from ordcorpus.results.result import Result
from ordcorpus.stats.writing_systems import SCORES, pearson, runs_test, uncertainty
from ordcorpus.util.arrays import Ints

_CRITICAL_Z = 1.96
_MOST_COMPLEX = 10_000


@analysis(topic=Topic.LAWS, gives=TableKind.NUMBERS)
def script_complexity(given: InputTable) -> Result:
    """Score characters by their strokes and joins, and test whether the scores are uniform.

    Example:
        >>> letters = ordcorpus.table({"character": ["x", "o", "ö"], "complexity": [7, 8, 8]})
        >>> [tuple(row.values()) for row in letters.script_complexity()]
        [(7, 1), (8, 2)]
    """
    columns = Columns(given)
    name = columns.find("character", "letter", "grapheme")
    characters = columns.texts(name) if name else [str(n + 1) for n in range(len(columns.table))]
    scores = _with_bases(columns, characters, _stroke_scores(columns))
    if scores.max() > _MOST_COMPLEX:
        raise columns.wrong(int(scores.argmax()), "complexity", f"is over {_MOST_COMPLEX:,}")
    test = runs_test(scores)
    verdict = None if np.isnan(test.z) else "yes" if test.z < _CRITICAL_Z else "no"
    summary = {
        "characters": len(scores),
        "mean": scores.mean(),
        **test._asdict(),
        "uniform": verdict,
    }
    each = {"character": characters, "complexity": scores}
    if frequency := columns.find(*FREQUENCY_HEADINGS):
        each["frequency"] = frequencies = columns.amounts(frequency)
        if not np.isclose(frequencies.sum(), [1, 100], rtol=0.02).any():
            # Unless they are shares, 1.250 is a count with a thousands separator.
            columns.counts(frequency)
        summary["r"] = pearson(frequencies, scores)
    classes = {
        "complexity": np.arange(scores.min(), scores.max() + 1),
        "characters": np.bincount(scores - scores.min()),
    }
    return Result(
        table_of(classes),
        {
            "summary": table_of({n: [value] for n, value in summary.items()}),
            "characters": table_of(each),
        },
        notes=("There are too few classes for the runs test.",) if verdict is None else (),
        chart=Chart(("complexity",), "characters", "characters of each complexity"),
    )


def _stroke_scores(columns: Columns) -> Ints:
    headings = {
        name: columns.find(name, f"{name} joins", name.removesuffix("s")) for name in SCORES
    }
    if not any(headings.values()):
        if scored := columns.find("complexity"):
            return columns.counts(scored)
        raise UsageError(f'{columns.called} needs a column "complexity", or {listing(SCORES)}')
    # A misspelled heading would otherwise lower every score.
    named = {headings[name] or columns.needed(name): score for name, score in SCORES.items()}
    return np.sum([score * columns.counts(name, empty=0) for name, score in named.items()], axis=0)


def _with_bases(columns: Columns, characters: list[str], scores: Ints) -> Ints:
    """A row with a `base` describes a diacritic, whose score is added to that character's."""
    if not (name := columns.find("base")):
        return scores
    totals = scores.copy()
    for row, base in enumerate(columns.texts(name, filled=False)):
        if base and base not in characters[:row]:
            raise columns.wrong(row, name, f'is "{base}", which no row above describes')
        totals[row] += totals[characters.index(base)] if base else 0
    return totals


@analysis(topic=Topic.LAWS, gives=TableKind.NUMBERS)
def script_uncertainty(given: InputTable) -> Result:
    """Count the phonemes by their number of spellings, and give the orthographic uncertainty.

    Example:
        >>> spellings = {"phoneme": ["k", "k", "m"], "letters": ["c", "k", "m"]}
        >>> [summary] = ordcorpus.table(spellings).script_uncertainty().side("summary")
        >>> summary["U"]
        0.5
    """
    columns, tables = Columns(given), {}
    if numbers := columns.find("spellings"):
        spellings, phonemes = columns.counts(numbers), columns.counts(columns.needed("phonemes"))
        if len(zeros := np.flatnonzero(spellings == 0)):
            row = zeros[0]
            raise columns.wrong(int(row), numbers, "is 0, but an omitted letter is a spelling too")
        if not phonemes.any():
            raise UsageError(f"{columns.called} counts no phonemes")
    else:
        spoken = columns.texts(columns.needed("phoneme", "phonemes"), filled=False)
        spelled = columns.texts(columns.needed("letters", "spelling", "grapheme"), filled=False)
        pairs = dict.fromkeys(zip(spoken, map(str.lower, spelled), strict=True))
        ways = Counter(phoneme for phoneme, _ in pairs if phoneme)
        if not ways:
            raise UsageError(f"{columns.called} names no phonemes")
        tables["phonemes"] = table_of({"phoneme": list(ways), "spellings": list(ways.values())})
        phonemes = np.bincount(list(ways.values()))[1:]
        spellings = np.arange(len(phonemes)) + 1
    summary = {"phonemes": [phonemes.sum()], "U": [uncertainty(spellings, phonemes)]}
    return Result(
        table_of({"spellings": spellings, "phonemes": phonemes}),
        {"summary": table_of(summary), **tables},
        chart=Chart(("spellings",), "phonemes", "phonemes with so many spellings"),
    )
