"""A short grammar that generates exactly one text. Dębowski, Ł. (2010), in Text and Language.

One sequence holds the text and then every rule's right side, each ended by a separator. Its cost
is T·log2 T - Σ c·log2 c, for its length T and its symbols' counts c. Each round names one pair of
neighbours: the one that lowers the cost most or, in Re-Pair, the commonest.
"""

from array import array
from dataclasses import dataclass

import numpy as np

from ordcorpus.util.arrays import NO_INTS, Floats, Ints, changes

_SEPARATOR = 0
_NO_PAIR = 0
# Savings are differences of numbers near T·log2 T, so equal ones may differ in the last digits.
_TIE = 1e-7


@dataclass(frozen=True)
class Grammar:
    """The rules that are used more than once, without the start symbol."""

    phrases: list[str]
    uses: list[int]
    """How often the grammar names each rule."""
    frequencies: list[int]
    """How often it is expanded in generating the text."""

    @property
    def vocabulary(self) -> int:
        return len(self.phrases) + 1


def shortest_grammar(text: str, *, repair: bool = False) -> Grammar:
    """A greedy approximation. Ties go to the pair that occurs first.

    >>> shortest_grammar("abcabc", repair=True)
    Grammar(phrases=['abc'], uses=[2], frequencies=[2])
    """
    letters, symbols = np.unique(
        np.frombuffer(text.encode("utf-32-le"), "<u4"), return_inverse=True
    )
    sequence = _Sequence(symbols + 1, len(letters) + 1, repair)
    phrases, rules = ["", *map(chr, letters.tolist())], []
    while pair := sequence.best_pair():
        left, right = sequence.replace(pair)
        phrases.append(phrases[left] + phrases[right])
        rules.append((left, right))
    named = range(len(letters) + 1, len(phrases))
    expanded = np.bincount(sequence.symbols[: len(text)], minlength=len(phrases)).tolist()
    # A later round may have rewritten a right side, so these are read as they now stand.
    sides = sequence.symbols[len(text) + 1 :][: 3 * len(rules)].reshape(-1, 3).tolist()
    for rule in sorted(named, key=lambda rule: -len(phrases[rule])):
        for part in sides[rule - named.start]:
            expanded[part] += expanded[rule]
    kept = [rule for rule in named if sequence.counts[rule] > 1]
    return Grammar(
        [phrases[rule] for rule in kept],
        sequence.counts[kept].tolist(),
        [expanded[rule] for rule in kept],
    )


class _Sequence:
    """A linked list of symbols, with a numbered record of each pair that has occurred twice.

    Every new pair holds the newest symbol, so once a pair is recorded its count only falls.
    """

    def __init__(self, text: Ints, alphabet: int, repair: bool) -> None:
        # A round removes two symbols of the text or more, and appends three.
        room = len(text) * 5 // 2 + 4
        self._repair, self._end, self._length = repair, len(text) + 1, len(text) + 1
        self.symbols = np.zeros(room, np.int32)
        self.symbols[: len(text)] = text
        self.counts = np.bincount(self.symbols[: self._end], minlength=alphabet + len(text))
        self._next = np.arange(1, room + 1, dtype=np.int32)
        self._previous = self._next - 2
        self._pair_at = np.full(room, _NO_PAIR, np.int32)
        sizes = np.arange(room + 4)
        self._costs = sizes * np.log2(np.maximum(sizes, 1))
        self._pairs_of = [array("i") for _ in range(alphabet)]
        self._places: list[Ints] = [NO_INTS]
        self._left, self._right, self._number, self._first = np.zeros((4, room), np.int64)
        self._pair_saving = np.full(room, -np.inf)
        """The part of a pair's saving that does not depend on the sequence's length."""
        self._record(np.arange(len(text)))
        self._rate(np.arange(1, len(self._places)))

    def best_pair(self) -> int:
        scores, least = self._scores()
        if (best := scores.max()) <= least + _TIE:
            return _NO_PAIR
        tied = np.flatnonzero(scores >= best - _TIE)
        while True:
            pair = int(tied[self._first[tied].argmin()])
            if self._pair_at[self._first[pair]] == pair:
                return pair
            self._first[pair] = self._occurrences(pair)[0]

    def _scores(self) -> tuple[Floats | Ints, float]:
        """Each pair's score, and the score at which nothing is gained."""
        pairs, costs = len(self._places), self._costs
        if self._repair:
            return self._number[:pairs], 1
        after = costs[self._length + 3 :: -1][self._number[:pairs]]
        separators = self.counts[_SEPARATOR]
        least = costs[separators] - costs[separators + 1] - costs[self._length]
        return np.subtract(self._pair_saving[:pairs], after, out=after), least

    def replace(self, pair: int) -> tuple[int, int]:
        """Name the pair by a new symbol, and give the two that it stands for."""
        left, right, new = int(self._left[pair]), int(self._right[pair]), len(self._pairs_of)
        firsts = self._occurrences(pair)
        seconds = self._next[firsts]
        ended = np.unique(np.concatenate([self._previous[firsts], firsts, seconds]))
        losers = self._pair_at[ended]
        self._pair_at[ended] = _NO_PAIR
        np.subtract.at(self._number, losers, 1)
        self._number[_NO_PAIR] = 0

        self.symbols[firsts], self.symbols[seconds] = new, _SEPARATOR
        self._next[firsts] = self._next[seconds]
        self._previous[self._next[firsts]] = firsts
        self.symbols[self._end : self._end + 2] = left, right
        self._end += 3
        self._length += 3 - len(firsts)
        self.counts[left] -= len(firsts) - 1
        self.counts[right] -= len(firsts) - 1
        self.counts[new] = len(firsts)
        self.counts[_SEPARATOR] += 1

        for doubled_symbol in set(losers[self._left[losers] == self._right[losers]].tolist()) - {
            _NO_PAIR
        }:
            self._number[doubled_symbol] = len(self._occurrences(doubled_symbol))
        self._pairs_of.append(array("i"))
        self._record(ended[self.symbols[ended] != _SEPARATOR])
        if not self._repair:
            self._rate(np.array(self._pairs_of[left] + self._pairs_of[right] + self._pairs_of[new]))
        return left, right

    def _occurrences(self, pair: int) -> Ints:
        """Where the pair starts, from left to right and without overlaps."""
        places = self._places[pair]
        places = self._places[pair] = places[self._pair_at[places] == pair]
        if self._left[pair] != self._right[pair] or len(places) < 2:
            return places
        rows = np.arange(len(places))
        apart = np.append(True, self._next[places[:-1]] != places[1:])
        return places[(rows - np.maximum.accumulate(rows * apart)) % 2 == 0]

    def _record(self, places: Ints) -> None:
        """Note the pairs that start at two or more of these sorted places."""
        places = places[self.symbols[self._next[places]] != _SEPARATOR]
        keys = self.symbols[places].astype(np.int64) << 32 | self.symbols[self._next[places]]
        order = np.argsort(keys, kind="stable")
        keys, places = keys[order], places[order]
        edges = np.append(np.flatnonzero(changes(keys)), len(keys))
        repeated = np.flatnonzero(edges[1:] - edges[:-1] > 1)
        for start, end in zip(edges[repeated].tolist(), edges[repeated + 1].tolist(), strict=True):
            pair, occurrences = len(self._places), places[start:end]
            left, right = divmod(int(keys[start]), 2**32)
            self._places.append(occurrences)
            self._pair_at[occurrences] = pair
            self._left[pair], self._right[pair], self._first[pair] = left, right, occurrences[0]
            self._number[pair] = len(self._occurrences(pair)) if left == right else end - start
            self._pairs_of[left].append(pair)
            self._pairs_of[right].append(pair)

    def _rate(self, pairs: Ints) -> None:
        costs, number = self._costs, self._number[pairs]
        left, right = self._left[pairs], self._right[pairs]
        lefts, rights, lost = self.counts[left], self.counts[right], np.maximum(number - 1, 0)
        # Of two equal symbols, the second is taken from what the first leaves.
        rights -= lost * (left == right)
        saving = costs[lefts - lost] - costs[lefts] + costs[rights - lost] - costs[rights]
        self._pair_saving[pairs] = np.where(number > 1, saving + costs[number], -np.inf)
