"""Reading the tag patterns of `patterns.toml`, and following them from some tokens."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from string import Template
from typing import NamedTuple

import numpy as np

from ordcorpus.analyses.counting.tagsets import Tagset
from ordcorpus.analyses.dictionary.run_choice import NOWHERE
from ordcorpus.index.segment import Segment
from ordcorpus.util.arrays import Ints, Mask

_MOST_REPEATS = 8
_STEP = re.compile(r"([\[<!]?)([a-z|-]+)[\]>]?([?*]?)")
_WORD, _PARTICLE, _NOT = "[<!"
FUNCTION = "function"


class Step(NamedTuple):
    mark: str
    classes: str
    repeat: str


class Pattern(NamedTuple):
    """A pattern as it is seen from one of its words. Steps lead away from that word."""

    anchor: str
    left: Sequence[Step]
    right: Sequence[Step]
    listed_in: str

    @property
    def looks_left(self) -> bool:
        return any(step.mark == _WORD for step in self.left)


class Grammar(NamedTuple):
    pairs: Sequence[Pattern]
    edges: Sequence[Pattern]


@cache
def grammar(name: str) -> Grammar:
    every = tomllib.loads(Path(__file__).with_name("patterns.toml").read_text(encoding="utf-8"))

    def read(section: str, *lists: str) -> Iterator[Pattern]:
        for listed_in, text in ((n, text) for n in lists for text in every[section].get(n, ())):
            steps = [Step(*s) for s in _STEP.findall(Template(text).substitute(every["gaps"]))]
            words = [at for at, step in enumerate(steps) if step.mark == _WORD]
            for at in [n for n in words if steps[n].classes == FUNCTION] or words:
                yield Pattern(steps[at].classes, steps[:at][::-1], steps[at + 1 :], listed_in)

    pairs = [*read(name, "either_order", "this_order", "passive"), *read("any", "this_order")]
    return Grammar(pairs, list(read(name, "opening", "closing")))


class Places(NamedTuple):
    """Runs of tokens, and how far patterns may reach from each."""

    starts: Ints
    ends: Ints
    floors: Ints
    ceilings: Ints

    def only(self, rows: Ints) -> "Places":
        return Places(*(column.take(rows) for column in self))


class Found(NamedTuple):
    rows: Ints
    words: Ints
    particles: Ints
    """The positions of the pattern's other word and of its particle, or `NOWHERE`."""
    starts: Ints
    ends: Ints


class Matcher:
    def __init__(self, rules: Tagset, segment: Segment, is_word: Mask) -> None:
        self._rules, self._segment, self._is_word = rules, segment, is_word
        self._known: dict[str, Mask] = {}

    def _token_types(self, classes: str) -> Mask:
        if classes not in self._known:
            make = partial(self._of_classes, classes)
            self._known[classes] = self._rules.kept((Matcher, classes), self._segment, make)
        return self._known[classes]

    def _of_classes(self, classes: str) -> Mask:
        """Punctuation and marks are of no class."""
        wanted, minus, unwanted = classes.partition("-")
        if minus:
            return self._token_types(wanted) & ~self._token_types(unwanted)
        if "|" in classes:
            return np.logical_or.reduce(list(map(self._token_types, classes.split("|"))))
        if classes == "content":
            return self._token_types("noun|verb|adjective|adverb")
        if classes == FUNCTION:
            return self._is_word & ~self._token_types("content|barrier|affix")
        return self._is_word & self._rules.token_types(classes, self._segment)

    def are(self, classes: str, positions: Ints) -> Mask:
        return self._token_types(classes).take(self._segment.stream.take(positions, mode="clip"))

    def find(self, pattern: Pattern, places: Places, anchors: Ints) -> Found:
        """`anchors` are the tokens whose classes stand for those of the places."""
        rows: Ints = np.flatnonzero(self.are(pattern.anchor, anchors))
        if not len(rows):
            return Found(rows, rows, rows, rows, rows)
        marked = {mark: np.full(len(anchors), NOWHERE) for mark in (_WORD, _PARTICLE)}
        before, after = places.starts - 1, places.ends.astype(np.int64)
        for steps, cursor, way in ((pattern.left, before, -1), (pattern.right, after, 1)):

            def fit(step: Step, rows: Ints, cursor: Ints = cursor) -> Mask:
                at = cursor[rows]
                is_inside = (at >= places.floors[rows]) & (at < places.ceilings[rows])
                return is_inside & self.are(step.classes, at)

            for step in steps:
                if not len(rows):
                    break
                if step.mark == _NOT:
                    rows = rows[~fit(step, rows)]
                elif step.repeat:
                    going = rows
                    for _ in range(_MOST_REPEATS if step.repeat == "*" else 1):
                        if not len(going := going[fit(step, going)]):
                            break
                        cursor[going] += way
                else:
                    rows = rows[fit(step, rows)]
                    if step.mark:
                        marked[step.mark][rows] = cursor[rows]
                    cursor[rows] += way
        return Found(
            rows, marked[_WORD][rows], marked[_PARTICLE][rows], before[rows] + 1, after[rows]
        )

    def completed(self, grammar: Grammar, places: Places) -> Places:
        """With the negation, preposition and endings without which a phrase would mislead."""
        starts, ends = places.starts.copy(), places.ends.copy()
        for pattern in grammar.edges:
            found = self.find(pattern, places, places.starts if pattern.left else places.ends - 1)
            starts[found.rows] = np.minimum(starts[found.rows], found.starts)
            ends[found.rows] = np.maximum(ends[found.rows], found.ends)
        return places._replace(starts=starts, ends=ends)
