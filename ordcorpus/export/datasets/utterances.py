"""Utterances: what one speaker says in one phrase or, where there are no phrases, a sentence."""

import numpy as np
import pyarrow.compute as pc

from ordcorpus.analyses.counting.phrases import phrase_rows
from ordcorpus.index.index import Index
from ordcorpus.index.regions import Regions
from ordcorpus.index.segment import Segment
from ordcorpus.model.kinds import SPEECH_KINDS
from ordcorpus.search.match.conditions import one_of, type_test
from ordcorpus.search.spans.joins import meeting
from ordcorpus.search.spans.stretches import Annotations, Stretches, TokenRanges
from ordcorpus.util.arrays import Ints, Mask, as_mask, as_numpy, sorted_unique

# On a word tier, a label here and there holds two tokens.
_SINGLE_WORDS = 0.8


class Utterances(TokenRanges):
    phrases: Ints
    """The annotation that each is the whole of, or -1."""


class Speech:
    """A segment's phrases, and who speaks when."""

    def __init__(self, index: Index, segment: Segment) -> None:
        self._segment = segment
        self._spoken = segment.positions(type_test(one_of("kind", SPEECH_KINDS), index)(segment))
        every = Annotations(segment, annotations=phrase_rows(segment))
        firsts = as_numpy(every.column("first_token")).astype(np.int64)
        regions = Regions(firsts, firsts + as_numpy(every.column("tokens")))
        real = ~_on_word_tiers(every, regions) & (regions.lengths > 0)
        self._rows, self._regions = every.annotations[real], regions[real]

    def utterances(self, within: Regions | None) -> Utterances:
        """A whole phrase has its own times, and anything else those of its first and last word."""
        segment, phrases = self._segment, self._regions
        sentences = segment.sentences.starts
        unphrased = sentences[~phrases.hold(sentences, sentences + 1)]
        turns = segment.turns
        edges = sorted_unique(unphrased, phrases.starts, phrases.ends, turns.starts, turns.ends)
        regions = Regions.between(edges) if within is None else Regions.between(edges) & within
        heard = self._heard(regions)
        columns = ("start_times", "end_times", "starts_measured", "ends_measured")
        times = {name: np.array(getattr(heard, name)) for name in columns}
        rows = phrases.last_started(regions.starts)
        whole = np.append(phrases.starts, -1)[rows] == regions.starts
        whole &= np.append(phrases.ends, -1)[rows] == regions.ends
        wholes = Annotations(segment, annotations=self._rows[rows[whole]])
        # A phrase that nobody aligned may still have aligned words.
        timed = as_mask(pc.and_(wholes.column("start_measured"), wholes.column("end_measured")))
        for name, values in times.items():
            values[np.flatnonzero(whole)[timed]] = getattr(wholes, name)[timed]
        annotations = np.where(whole, np.append(self._rows, -1)[rows], -1)
        return Utterances(
            segment, starts=regions.starts, ends=regions.ends, phrases=annotations, **times
        )

    def _heard(self, regions: Regions) -> TokenRanges:
        """Each region without the marks at its edges, unless it has nothing else."""
        firsts, lasts = (np.searchsorted(self._spoken, e) for e in (regions.starts, regions.ends))
        spoken, speaks = np.append(self._spoken, 0), lasts > firsts
        return TokenRanges(
            self._segment,
            starts=np.where(speaks, spoken[firsts], regions.starts),
            ends=np.where(speaks, spoken[lasts - 1] + 1, regions.ends),
        )

    def voices(self) -> "Voices":
        everyone = self.utterances(None)
        starts, ends = everyone.starts, everyone.ends
        speaks = np.searchsorted(self._spoken, ends) > np.searchsorted(self._spoken, starts)
        _, phrases, _ = self._regions.overlaps(self._segment.turns)
        shared = self._regions[np.bincount(phrases, minlength=len(self._regions)) > 1]
        is_timed = self._segment.is_recording[everyone.documents] & ~everyone.are_untimed()
        return Voices(everyone[speaks & is_timed], shared)


class Voices:
    """When each of a segment's speakers is heard, selected or not."""

    def __init__(self, utterances: Stretches, shared_phrases: Regions) -> None:
        self._lows, self._highs = utterances.lows, utterances.highs
        self._speakers, self._shared = utterances.speakers, shared_phrases
        self._turns = utterances.segment.turns.last_started(utterances.starts)

    def overlap(self, units: Stretches) -> Mask:
        """Where a second voice is heard, or may be: in a phrase that speakers share."""
        overlapped = np.zeros(len(units), bool)
        overlapped[Regions(units.starts, units.ends).overlaps(self._shared)[1]] = True
        turns = units.segment.turns.last_started(units.starts)
        timed = np.flatnonzero(~units.are_untimed())
        lows, highs = units.lows[timed], units.highs[timed]
        for found, other in meeting(lows, highs - 1, self._lows, self._highs - 1):
            rows = timed[found]
            known = units.speakers[rows] >= 0
            same = known & (units.speakers[rows] == self._speakers[other])
            overlapped[rows[~same & (turns[rows] != self._turns[other])]] = True
        return overlapped


def _on_word_tiers(phrases: Annotations, regions: Regions) -> Mask:
    tiers = as_numpy(phrases.column("tier"))
    single = regions.lengths <= 1
    return (np.bincount(tiers, single) >= _SINGLE_WORDS * np.bincount(tiers))[tiers]
