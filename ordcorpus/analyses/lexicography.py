"""Choosing the runs of tokens beside a hit that a dictionary would list."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np

from ordcorpus.analyses.definition import Help
from ordcorpus.index.segment import Segment
from ordcorpus.language.words import fold_case
from ordcorpus.model.arrays import Ints, Mask
from ordcorpus.search.conditions import EntryTest, entry_test
from ordcorpus.search.matches import Matches, search
from ordcorpus.search.syntax import Token

Raw = Annotated[bool, Help("Count every run, even where a tag set's rules could pick the best.")]
RuleMinimum = Annotated[
    int | None, Help("Leave out what is rarer than this; 2 under a tag set's rules, or else 1.")
]


@dataclass(frozen=True)
class Rules:
    name: str
    tagged: EntryTest
    content: EntryTest
    proper_name: EntryTest
    verb: EntryTest
    voice_suffix: EntryTest


def rules_for(hits: Matches, *, raw: bool) -> tuple[Matches, Rules | None, tuple[str, ...]]:
    """The rules of the hits' tag set if it has any, the hits to use, and what to say of both."""
    index = hits.selection.index
    hits, left_out = hits.in_text()
    if raw or "pos" not in index.attributes:
        return hits, None, left_out
    tagsets = tomllib.loads(Path(__file__).with_name("tagsets.toml").read_text(encoding="utf-8"))
    for name, tagset in tagsets.items():
        if not set(tagset.pop("attributes")) <= set(index.attributes):
            continue
        rules = Rules(name, **{key: _test(hits, token) for key, token in tagset.items()})
        for candidate, note in _readings(hits):
            tagged = sum(
                int(rules.tagged(scope.segment)[scope.segment.stream[spans.starts]].sum())
                for scope, spans in candidate.spans.items()
            )
            if 2 * tagged > candidate.total:
                chosen = "Runs are chosen by part of speech; --raw counts them all."
                return candidate, rules, (*left_out, *note, chosen)
    return hits, None, left_out


def _test(hits: Matches, text: str) -> EntryTest:
    from ordcorpus.search.cql import parse

    token = parse(text)
    if not isinstance(token, Token) or token.condition is None:
        raise ValueError(f"tagsets.toml: {text} is not one token's condition")
    return entry_test(token.condition, hits.selection.index, text)


def _readings(hits: Matches) -> list[tuple[Matches, tuple[str, ...]]]:
    """A bare dictionary form stands for its lemma, since its other forms have the best company."""
    word = fold_case(hits.query.strip())
    if not word.isalnum():
        return [(hits, ())]
    lemma = search(hits.selection, f'[lemma="{word}"]')
    if lemma.total <= hits.total:
        return [(hits, ())]
    note = f"{word} was taken as a lemma: {lemma.total:,} hits, {hits.total:,} in that form."
    return [(lemma, (note,)), (hits, ())]


def length_to(
    segment: Segment, goal: Mask, allowed: Mask, first: Ints, step: int, room: Ints, most: int
) -> Ints:
    """How many tokens lead from `first` through the nearest `goal` entry; 0 if none is in reach.

    Every token on the way must be `allowed`.
    """
    lengths = np.zeros(len(first), np.int64)
    going = np.arange(len(first))
    for length in range(1, most + 1):
        going = going[room[going] >= length]
        entries = segment.stream[first[going] + step * (length - 1)]
        lengths[going[goal[entries] & allowed[entries]]] = length
        going = going[~goal[entries] & allowed[entries]]
    return lengths
