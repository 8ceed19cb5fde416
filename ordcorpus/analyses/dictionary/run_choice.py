"""Choosing the run of tokens beside a hit that a dictionary would list."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ordcorpus.analyses.counting.tagsets import WordRole, plays
from ordcorpus.util.arrays import Ints, Mask, picked

Side = Literal["left", "right"]

NOWHERE = -1
_PARTICLES = WordRole.PARTICLE | WordRole.LINK


@dataclass(frozen=True)
class SideTokens:
    """The tokens on one side of some hits. A distance of 0 is the token that touches a hit."""

    stream: Ints
    nearest: Ints
    room: Ints
    """How many tokens of the sentence lie on this side."""
    side: Side

    def positions(self, distances: Ints | int, rows: Ints | slice = slice(None)) -> Ints:
        nearest = self.nearest[rows]
        return nearest + distances if self.side == "right" else nearest - distances

    def token_types(self, distances: Ints | int, rows: Ints | slice = slice(None)) -> Ints:
        """Beyond a hit's `room` they mean nothing."""
        return picked(self.stream, self.positions(distances, rows))


@dataclass(frozen=True)
class ChosenRuns:
    """Each hit's run: its length, or 0, and the distances of some of its tokens, or `NOWHERE`."""

    lengths: Ints
    content: Ints
    particle: Ints
    lemma: Ints
    """The token that is counted as its lemma."""


def chosen_runs(
    beside: SideTokens,
    roles: Ints,
    is_word: Mask,
    most: int,
    *,
    prepositions: bool,
    frame: bool = False,
) -> ChosenRuns:
    """Go out from each hit through the nearest content word, over at most `most` words.

    One side of a `frame` passes over names, and in Japanese keeps the form that it has.
    """
    # In 目には, on the left, the case is told by the particle that touches the noun.
    farthest_particle = beside.side == "left" and not prepositions
    content, particle = np.full((2, len(beside.room)), NOWHERE)
    going: Ints = np.arange(len(content))
    for distance in range(most):
        if not len(going := going[beside.room[going] > distance]):
            break
        token_types = beside.token_types(distance, going)
        own = roles[token_types]
        passable = is_word[token_types] & ~plays(own, WordRole.BARRIER)
        arrived = plays(own, WordRole.CONTENT) & ~(frame & plays(own, WordRole.NAME))
        content[going[passable & arrived]] = distance
        met = going[plays(own, _PARTICLES)]
        particle[met if farthest_particle else met[particle[met] == NOWHERE]] = distance
        going = going[passable & ~arrived]
    lengths = content + 1

    def followed_by(role: WordRole, rows: Ints) -> Ints:
        rows = rows[lengths[rows] < beside.room[rows]]
        token_types = beside.token_types(lengths[rows], rows)
        return rows[plays(roles[token_types], role) & is_word[token_types]]

    rows: Ints = np.flatnonzero(lengths)
    lemma = np.full(len(content), NOWHERE)
    if prepositions:
        lemma[:] = content
        if beside.side == "left":
            nouns = rows[plays(roles[beside.token_types(content[rows], rows)], WordRole.NOUN)]
            led = followed_by(WordRole.PARTICLE, nouns[particle[nouns] == NOWHERE])
            led = led[lengths[led] < most]
            particle[led], lemma[led] = lengths[led], NOWHERE
            lengths[led] += 1
        else:
            # The case after a preposition is part of the meaning: в карман, в кармане.
            lemma[particle != NOWHERE] = NOWHERE
    elif beside.side == "right" and not frame:
        while len(rows := followed_by(WordRole.SUFFIX, rows)):
            lengths[rows] += 1
        # To cut a passive short would be to report the active.
        lengths[lengths > most] = 0
        lemma = lengths - 1
    return ChosenRuns(lengths, content, particle, lemma)
