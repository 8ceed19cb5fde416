"""The annotations that morphemes go under: words or, where nobody cut them apart, phrases."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from ordcorpus.analyses.counting.tier_rows import TierRows
from ordcorpus.index.regions import Regions
from ordcorpus.index.segment import Segment
from ordcorpus.index.timeline import Link
from ordcorpus.index.word_parts import letters
from ordcorpus.language.counting_forms import counting_form
from ordcorpus.model.kinds import COMMENT, PAUSE, WORD
from ordcorpus.search.spans.stretches import Annotations, Stretches
from ordcorpus.search.spans.ties import tied
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.util.arrays import Mask, as_mask, edges_of, scalar, take

_PUNCTUATION = ' .,;!?"«»“”„()[]…'


class Word(NamedTuple):
    written: str
    form: str
    """Its counting form. A mark, a filled pause or a number has none, and no morphemes."""


@dataclass(frozen=True)
class Hosts:
    """The selected ones of a segment, in order."""

    annotations: Annotations
    are_words: Mask
    words: list[list[Word]]

    @classmethod
    def of(cls, subcorpus: Subcorpus, segment: Segment) -> "Hosts":
        tiers = segment.table("tiers")
        speech, cut_up = (as_mask(pc.equal(tiers["role"], scalar(r))) for r in ("speech", "words"))
        names = tiers["name"].filter(speech | cut_up).unique().to_pylist()
        rows = TierRows(subcorpus, segment, names).rows if names else np.zeros(0, np.int64)
        every = Annotations(segment, annotations=rows)
        every = every[(speech | cut_up)[every.numbers("tier")]]
        words = _on_one_tier(every[every.word_level])
        phrases = every[~every.word_level & (every.links == Link.EXACT)]
        phrases = phrases[
            ~np.isin(np.arange(len(phrases)), tied(phrases, words, to_others=False)[0])
        ]
        hosts = Annotations(segment, np.sort(np.append(words.annotations, phrases.annotations)))
        spoken = _spoken(subcorpus, hosts)
        for row, label in zip(
            np.flatnonzero(hosts.word_level), words.labels().to_pylist(), strict=True
        ):
            spoken[row] = _as_one_word(label.strip(), spoken[row], hosts.links[row] > Link.AMONG)
        kept = np.flatnonzero([any(word.form for word in some) for some in spoken])
        return cls(hosts[kept], hosts.word_level[kept], [spoken[row] for row in kept])

    def occurrences(self, subcorpus: Subcorpus, form: str) -> Stretches:
        """A word's own annotations, and those of phrases, narrowed to each token of it."""
        index, hosts = subcorpus.index, self.annotations
        segment, places = hosts.segment, list[tuple[int, int, int]]()
        wanted = {
            "lc": index.vocabulary("lc").find(form),
            "kind": index.vocabulary("kind").find(WORD),
        }
        fits = np.logical_and.reduce([segment.ids(name) == id_ for name, id_ in wanted.items()])
        for row, words in enumerate(self.words):
            if any(word.form == form for word in words):
                start, end = hosts.starts[row], hosts.ends[row]
                if self.are_words[row]:
                    places.append((row, start, end))
                else:
                    tokens = start + np.flatnonzero(fits[segment.stream[start:end]])
                    places += [(row, token, token + 1) for token in tokens]
        rows, starts, ends = np.array(places, np.int64).reshape(-1, 3).T
        return hosts[rows].with_tokens(starts, ends).in_order()


def _on_one_tier(words: Annotations) -> Annotations:
    """Where two tiers have the same word, as in an ELAN file and its TextGrid, the first counts."""
    tiers = words.numbers("tier")
    _, firsts, places = np.unique(words.starts, return_index=True, return_inverse=True)
    return words[(tiers == tiers[firsts][places]) | (words.links == Link.NEAR)]


def _spoken(subcorpus: Subcorpus, hosts: Annotations) -> list[list[Word]]:
    """What is said in each."""
    index, segment = subcorpus.index, hosts.segment
    regions = Regions(hosts.starts, np.where(hosts.links > Link.AMONG, hosts.ends, hosts.starts))
    types, numbers = np.unique(segment.types_in(regions), return_inverse=True)
    spellings = (
        take(index.vocabulary(name).values, segment.ids(name)[types]).to_pylist()
        for name in ("word", "lc", "kind")
    )
    words = list(map(_word, *spellings))
    tokens, edges = [words[n] for n in numbers.tolist()], edges_of(regions.lengths).tolist()
    return [list(filter(None, tokens[a:b])) for a, b in pairwise(edges)]


def _word(written: str, lc: str, kind: str) -> Word | None:
    """Pauses and noises are kept, or a phrase's only word would seem to last as long as it does."""
    if kind == WORD:
        return Word(written, lc if any(map(str.isalpha, lc)) else "")
    takes_time = kind in (PAUSE, "hesitation") or (kind != COMMENT and bool(letters(written)))
    return Word(written, "") if takes_time else None


def _as_one_word(label: str, tokens: list[Word], is_placed: bool) -> list[Word]:
    """A token is without signs such as ну(:), but a word tier may spell the word otherwise."""
    if is_placed and not any(token.form for token in tokens):
        return []
    if len(tokens) == 1 and letters(label) == letters(tokens[0].form):
        return [Word(label, tokens[0].form)]
    form = counting_form(label).strip(_PUNCTUATION)
    return [Word(label, form if any(map(str.isalpha, form)) else "")]
