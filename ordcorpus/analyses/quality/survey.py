"""Going through a subcorpus's documents for duplicates, foreign passages, debris and errors."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from ordcorpus.analyses.counting.items import NOT_COUNTED, Items
from ordcorpus.analyses.counting.passage import Passage
from ordcorpus.analyses.counting.token_stream import TokenStream
from ordcorpus.analyses.lexical.preparation import CodedTexts
from ordcorpus.analyses.quality.debris import debris
from ordcorpus.analyses.quality.duplicates import copies
from ordcorpus.analyses.quality.foreign import foreign_passages
from ordcorpus.analyses.quality.main_language import MainLanguage
from ordcorpus.analyses.quality.spelling.features import broken_words
from ordcorpus.analyses.quality.spelling.suspects import is_alphabetic, judged
from ordcorpus.search.subcorpus import Subcorpus, threaded
from ordcorpus.util.arrays import Floats, Ints, changes, edges_of, ranges, run_of
from ordcorpus.util.progress import stage

SHORTEST = 10_000
"""The fewest words that get an error rate. With half as many, clean Russian can get over 1%."""
_LONGEST = 240_000
"""Longer documents are judged in equal parts of at most so many tokens."""
_SECTION = 2000
_MOSTLY = 0.75


class Span(NamedTuple):
    """Tokens of the stream."""

    kind: str
    start: int
    end: int
    original: int = -1


class _Reading(NamedTuple):
    """Runs of tokens that are judged together: a part of a long document, or many short ones."""

    starts: Ints
    ends: Ints
    is_pooled: bool


@dataclass
class _Outcome:
    spans: list[Span]
    documents: Ints
    sums: dict[str, np.ndarray] = field(default_factory=dict)
    """For each of `documents`."""
    suspects: pa.Table | None = None
    sections: pa.Table | None = None


class Survey:
    def __init__(self, subcorpus: Subcorpus, least_duplicate: int) -> None:
        self.stream = stream = TokenStream(subcorpus, "document")
        items = Items(subcorpus, "lc")
        codes = stream.codes(items)
        places = np.flatnonzero(codes != NOT_COUNTED).astype(np.int32)
        labels = {"document": stream.groups.labels}
        self._places = places
        self.texts = CodedTexts(
            codes[places], pa.nulls(0), self._words_before(stream.edges), labels
        )
        stage("Looking for duplicates")
        self.spans = [
            Span("duplicate", int(places[start]), int(places[end - 1]) + 1, int(places[original]))
            for start, end, original in copies(self.texts.codes, self.texts.edges, least_duplicate)
        ]
        self._copies = np.array([span[1:] for span in self.spans], np.int64).reshape(-1, 3)
        self._language = MainLanguage(self.texts.codes, self.texts.edges)
        self._is_foreign = self._language.wholly_foreign()
        """Long documents only. Their errors are judged all the same, in their own language."""
        self._is_foreign &= self.texts.lengths >= SHORTEST
        self.spans += [
            Span("foreign", *stream.edges[n : n + 2]) for n in np.flatnonzero(self._is_foreign)
        ]
        names = ("alphabetic", "judged", "wrong", "malformed", "scanned", "broken", "suspect")
        self.sums = {name: np.zeros(len(stream.groups)) for name in names}
        """Numbers of words, for each document."""
        self.suspects: list[pa.Table] = []
        self.sections: list[pa.Table] = []
        readings = list(self._readings())
        advance = stage("Looking for errors", len(readings))
        # The threads of linear algebra would spin idle on the cores that ours need.
        with threadpool_limits(1, "blas"):
            for outcome in threaded(self._read, readings, subcorpus.threads):
                self._add(outcome)
                advance(1)

    def words_in(self, starts: Ints, ends: Ints) -> Ints:
        return self._words_before(ends) - self._words_before(starts)

    def _words_before(self, tokens: ArrayLike) -> Ints:
        # For keys of a wider type, NumPy would copy all the places at every call.
        return self._places.searchsorted(np.asarray(tokens, self._places.dtype))

    def documents_at(self, tokens: Ints) -> Ints:
        return run_of(self.stream.edges, tokens)

    def _readings(self) -> Iterator[_Reading]:
        edges, words = self.stream.edges, self.texts.lengths
        for document in np.flatnonzero(words >= SHORTEST).tolist():
            start, end = edges[document : document + 2]
            cuts = np.linspace(start, end, -((start - end) // _LONGEST) + 1).astype(np.int64)
            yield from (_Reading(cuts[[n]], cuts[[n + 1]], False) for n in range(len(cuts) - 1))
        short = np.flatnonzero((words < SHORTEST) & (np.diff(edges) > 0))
        before = edges_of(np.diff(edges)[short])
        pools = before[:-1] * -(-before[-1] // _LONGEST) // max(before[-1], 1)
        for pool in np.split(short, np.flatnonzero(changes(pools)))[1:]:
            yield _Reading(edges[pool], edges[pool + 1], True)

    def _read(self, reading: _Reading) -> _Outcome:
        tokens = ranges(reading.starts, reading.ends - reading.starts)
        passage, seams = self.stream.passage(tokens), edges_of(reading.ends - reading.starts)
        runs = np.repeat(np.arange(len(reading.starts)), np.diff(seams))
        outcome, kept = _Outcome([], self.documents_at(reading.starts)), ~self._repeated(tokens)
        foreign = [("foreign", *bounds) for bounds in self._foreign(reading, tokens, passage)]
        is_reported = not self._is_foreign[outcome.documents[0]]
        for kind, start, end in foreign + debris(passage):
            for run in range(runs[start], runs[end - 1] + 1):
                first, after = max(start, seams[run]), min(end, seams[run + 1])
                span = Span(kind, int(tokens[first]), int(tokens[after - 1]) + 1)
                if kind == "foreign" and self._is_bystander(span, tokens[[start, end - 1]]):
                    continue
                kept[first:after] &= kind == "encoding"
                if kind != "foreign" or is_reported:
                    outcome.spans.append(span)
        outcome.sums["broken"] = np.bincount(runs, broken_words(passage))
        if not is_alphabetic(passage):
            return outcome
        outcome.sums["alphabetic"] = np.bincount(runs, passage.is_word)
        passage, tokens, runs = passage[kept], tokens[kept], runs[kept]
        if passage.is_word.sum() < SHORTEST or not is_alphabetic(passage):
            return outcome
        verdict = judged(passage)
        amounts = {
            "judged": passage.is_word,
            "wrong": verdict.chances,
            "malformed": verdict.malformed,
            "suspect": np.isin(np.arange(len(passage)), verdict.suspects),
            "scanned": passage.is_word & verdict.is_scan,
        }
        outcome.sums |= {
            n: np.bincount(runs, amount, len(seams) - 1) for n, amount in amounts.items()
        }
        outcome.suspects = pa.table({"token": tokens[verdict.suspects], **verdict.columns})
        if not reading.is_pooled:
            outcome.sections = _sections(tokens[passage.is_word], verdict.chances[passage.is_word])
        return outcome

    def _foreign(self, reading: _Reading, tokens: Ints, passage: Passage) -> list[tuple[int, int]]:
        """Where a reading cannot show the main language by itself, a specimen is put before it."""
        language, places = self._language, self._places
        starts, ends = self._words_before(reading.starts), self._words_before(reading.ends)
        if self._is_foreign[self.documents_at(reading.starts[:1])[0]] or (
            (ends - starts).sum() >= min(SHORTEST, len(places))
            and language.native_share(starts, ends) >= _MOSTLY
        ):
            return foreign_passages(passage)
        specimen = places[language.specimen]
        spans = foreign_passages(self.stream.passage(np.append(specimen, tokens)), len(specimen))
        spans = [(start - len(specimen), end - len(specimen)) for start, end in spans]
        return [(max(start, 0), end) for start, end in spans if end > 0]

    def _is_bystander(self, span: Span, ends: Ints) -> bool:
        """Whether a short document's share in a foreign passage comes only of its neighbours."""
        if ends.tolist() == [span.start, span.end - 1]:
            return False
        [document] = self.documents_at(np.array([span.start]))
        half = np.diff(self.stream.edges[document : document + 2])[0] / 2
        part, whole = (slice(*self._words_before(bounds)) for bounds in (span[1:3], ends))
        return span.end - span.start < min(40, half) or self._language.stands_out(part, whole)

    def _repeated(self, tokens: Ints) -> np.ndarray:
        """Which tokens copy others among them. They would make every error look like a word."""
        starts, ends, originals = self._copies.T
        at = tokens.searchsorted(originals).clip(0, len(tokens) - 1)
        repeated = np.zeros(len(tokens), bool)
        inside = tokens[at] == originals
        firsts, afters = tokens.searchsorted(starts[inside]), tokens.searchsorted(ends[inside])
        repeated[ranges(firsts, afters - firsts)] = True
        return repeated

    def _add(self, outcome: _Outcome) -> None:
        self.spans += outcome.spans
        for name, values in outcome.sums.items():
            self.sums[name][outcome.documents] += values
        self.suspects += [] if outcome.suspects is None else [outcome.suspects]
        self.sections += [] if outcome.sections is None else [outcome.sections]


def _sections(words: Ints, chances: Floats) -> pa.Table:
    edges = np.linspace(0, len(words), len(words) // _SECTION + 1).astype(np.int64)
    rates = 100 * np.add.reduceat(chances, edges[:-1]) / np.diff(edges)
    return pa.table({"start": words[edges[:-1]], "last": words[edges[1:] - 1], "error_rate": rates})
