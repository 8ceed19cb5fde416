"""Where the words of a parsed sentence, and the arcs between them, are drawn."""

from typing import NamedTuple

import numpy as np
from rich.cells import cell_len

from ordcorpus.index.index import Index
from ordcorpus.index.parse import UNPARSED
from ordcorpus.index.segment import Segment
from ordcorpus.index.vocabulary import MISSING

LONGEST_TREE = 150

_LETTER, _GAP, _LEVEL, _FOOT = 8, 22, 24, 42


class TreeWord(NamedTuple):
    text: str
    tag: str
    x: float
    is_marked: bool


class Arc(NamedTuple):
    relation: str
    head: float
    dependent: float
    y: int
    """A root's arc comes straight down, from its own `head`."""


class Tree(NamedTuple):
    words: list[TreeWord]
    arcs: list[Arc]
    width: int
    height: int
    baseline: int


def tree_at(index: Index, segment: Segment, position: int) -> Tree | None:
    """That of the sentence which holds a token, if it has a parse."""
    sentence = segment.sentences[segment.sentences.last_started(np.array([position]))]
    start, end = int(sentence.starts[0]), int(sentence.ends[0])
    if segment.parse is None or not start <= position < end <= start + LONGEST_TREE:
        return None
    if ((heads := segment.parse.heads[start:end]) == UNPARSED).all():
        return None

    def column(name: str) -> list[str]:
        if name not in index.vocabularies:
            return [""] * (end - start)
        ids, values = (
            segment.ids(name).take(segment.stream[start:end]),
            index.vocabularies[name].values,
        )
        return ["" if id_ == MISSING else values[id_].as_py() for id_ in ids.tolist()]

    texts, tags, relations = column("word"), column("pos"), column("deprel")
    widths = [
        _LETTER * max(cell_len(text), 0.8 * cell_len(tag), 0.8 * len(relation)) + _GAP
        for text, tag, relation in zip(texts, tags, relations, strict=True)
    ]
    xs = (np.cumsum(widths) - np.array(widths) / 2).round(1).tolist()
    links = {own: head - start for own, head in enumerate(heads.tolist()) if start <= head < end}
    levels = _levels(links)
    baseline = _LEVEL * (max(levels.values(), default=0) + 2)
    arcs = [
        Arc(relations[own], xs[links[own]], xs[own], baseline - _LEVEL * levels[own])
        if own in links
        else Arc(relations[own], xs[own], xs[own], _LEVEL // 2)
        for own in range(end - start)
        if heads[own] != UNPARSED
    ]
    marks = [place == position for place in range(start, end)]
    words = list(map(TreeWord, texts, tags, xs, marks))
    return Tree(words, arcs, round(sum(widths)), baseline + _FOOT, baseline)


def _levels(heads: dict[int, int]) -> dict[int, int]:
    """An arc runs above all the shorter ones that it shares a stretch with.

    >>> _levels({0: 2, 1: 2, 3: 2})
    {1: 1, 3: 1, 0: 2}
    """
    levels, highest = {}, np.zeros(max([*heads, *heads.values()], default=0) + 1, int)
    for own in sorted(heads, key=lambda own: abs(own - heads[own])):
        spanned = highest[min(own, heads[own]) : max(own, heads[own])]
        levels[own] = spanned[:] = int(spanned.max(initial=0)) + 1
    return levels
