"""The features that a user names: words, patterns, queries, tiers, measures, and sets of them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ordcorpus.analyses.stylometry.features.counts import refuse_large_table
from ordcorpus.analyses.stylometry.features.feature_names import (
    CHARACTERS,
    MEASURE,
    QUERY,
    SPACE,
    TIER,
    Feature,
)
from ordcorpus.analyses.stylometry.features.hit_features import hits_in_rows, labels_in_rows
from ordcorpus.analyses.stylometry.features.measures import (
    FOLLOWING_LENGTH,
    GROUPS,
    MEASURES,
    Measures,
)
from ordcorpus.analyses.stylometry.features.ngrams import Ngrams, word_ngrams
from ordcorpus.analyses.stylometry.features.words import CodedWords
from ordcorpus.errors import UsageError, listing, suggestion
from ordcorpus.messages import advise
from ordcorpus.util.arrays import Floats

# Poddubnyj & Kravcova (2010). Our tokens keep кто-нибудь whole, so нибудь is an ending here.
_RUSSIAN_FUNCTION_WORDS = (
    "в,на,с,за,к,по,из,у,от,для,во,без,до,о,через,со,при,про,об,ко,над,из-за,из-под,под,"
    "и,что,но,а,да,хотя,когда,чтобы,если,тоже,или,то есть,зато,будто,"
    "не,как,же,даже,бы,ли,только,вот,то,ни,лишь,ведь,вон,то-есть,*нибудь,уже,либо"
)
SETS = {
    "russian-function-words": [f"lc:{word}" for word in _RUSSIAN_FUNCTION_WORDS.split(",")],
    **{group: [f"{MEASURE}:{name}" for name in names] for group, names in GROUPS.items()},
}
LONGEST_NGRAM = 10


class NamedFeatures:
    """Counts features by their names. `words` gives an attribute's values."""

    def __init__(
        self,
        by: str,
        lang: str | None,
        words: Callable[[str], CodedWords],
        characters: Callable[[int], Ngrams],
        notes: list[str],
    ) -> None:
        self._by, self._words, self._characters, self._notes = by, words, characters, notes
        self._rows, self._lang = words(by).rows, lang

    def counted(self, asked: Sequence[str], listed: Sequence[str]) -> dict[Feature, Floats]:
        """A column for each feature that is asked for or listed.

        In a file, which gives `listed`, a set's name is a word like any other.
        """
        typed = [*(member for name in asked for member in SETS.get(name, [name])), *listed]
        features = list(dict.fromkeys(map(self._parsed, typed)))
        refuse_large_table(len(self._rows), len(features))
        values: dict[str, list[str]] = defaultdict(list)
        for kind, value in features:
            values[kind].append(value)
        by_feature: dict[Feature, dict[Feature, Floats]] = defaultdict(dict)
        for kind, of_kind in values.items():
            for wanted, value, column in self._of_kind(kind, of_kind):
                by_feature[Feature(kind, wanted)][Feature(kind, value)] = column
        columns = {
            name: column for feature in features for name, column in by_feature[feature].items()
        }
        if absent := [
            str(name) for name, column in columns.items() if name.unit and not column.any()
        ]:
            self._notes.append(f"Never found: {listing(absent)}.")
        return columns

    def _parsed(self, text: str) -> Feature:
        text, index = text.strip(), self._rows.subcorpus.index
        if not text:
            raise UsageError("a feature is empty")
        if text[0] in '["<(' and len(text) > 1:
            return Feature(QUERY, text)
        # 12:30 is a word.
        feature = Feature.of(text) if text[0].isalpha() else None
        kind, value = feature or (self._by, text)
        if kind in (CHARACTERS, QUERY, TIER):
            return Feature(kind, value.replace(" ", SPACE) if kind == CHARACTERS else value)
        if kind == MEASURE:
            if value not in MEASURES:
                raise UsageError(f'unknown measure "{value}". {suggestion(value, MEASURES)}')
            return Feature(kind, value)
        if kind not in index.attributes:
            kinds = [*index.attributes, CHARACTERS, QUERY, TIER, MEASURE]
            raise UsageError(f'unknown kind of feature in "{text}". {suggestion(kind, kinds)}')
        return Feature(kind, " ".join(self._words(kind).normal(value).split()))

    def _of_kind(self, kind: str, values: list[str]) -> Iterator[tuple[str, str, Floats]]:
        """For each column: what was asked for, what it holds, and its numbers."""
        if kind == TIER:
            yield from self._labels(values)
            return
        if kind == QUERY:
            columns = {query: hits_in_rows(self._rows, query, self._notes) for query in values}
        elif kind == MEASURE:
            columns = self._measures(values)
        elif kind == CHARACTERS:
            columns = _runs({value: list(value) for value in values}, self._characters)
        else:
            columns = self._values_of(self._words(kind), values)
        yield from ((value, value, column) for value, column in columns.items())

    def _measures(self, names: list[str]) -> dict[str, Floats]:
        risky = [name for name in names if name in FOLLOWING_LENGTH]
        if risky and np.ptp(self._rows.words):
            self._notes.append(
                advise("These depend on a text's length, which {fragment} makes equal: ")
                + f"{listing(risky)}."
            )
        return Measures(self._words(self._by), self._lang, self._notes).of(names)

    def _labels(self, values: list[str]) -> Iterator[tuple[str, str, Floats]]:
        tiers: dict[str, dict[str, Floats]] = {}
        for value in values:
            tier, is_one, label = value.partition("=")
            if tier not in tiers:
                tiers[tier] = labels_in_rows(self._rows, tier, self._notes)
            for spelled in [label] if is_one else tiers[tier]:
                yield (
                    value,
                    f"{tier}={spelled}",
                    tiers[tier].get(spelled, np.zeros(len(self._rows))),
                )

    def _values_of(self, words: CodedWords, values: list[str]) -> dict[str, Floats]:
        """A value that the corpus has is taken as it is, even with a space or a * in it."""
        known = dict(zip(values, words.codes_of(values) > 0, strict=True))
        patterns = {
            v: words.matching(v) for v in values if "*" in v and " " not in v and not known[v]
        }
        runs = {v: [v] if known[v] else v.split() for v in values if v not in patterns}
        starting = np.zeros(len(words.values), bool)
        starting[words.codes_of([run[0] for run in runs.values()])] = True
        columns = _runs(runs, lambda length: word_ngrams(words, length, starting))
        for pattern, matching in patterns.items():
            counts = word_ngrams(words, 1, matching).counts
            columns[pattern] = np.bincount(counts.rows, counts.counts, len(self._rows)).astype(
                float
            )
        return columns


def _runs(wanted: dict[str, list[str]], count: Callable[[int], Ngrams]) -> dict[str, Floats]:
    columns: dict[str, Floats] = {}
    for length in set(map(len, wanted.values())):
        of_length = {name: run for name, run in wanted.items() if len(run) == length}
        if length > LONGEST_NGRAM:
            raise UsageError(
                f'"{next(iter(of_length))}" is too long: a run has {LONGEST_NGRAM} at most'
            )
        ngrams = count(length)
        columns |= zip(
            of_length, ngrams.counts.dense(ngrams.find(list(of_length.values()))).T, strict=True
        )
    return columns
