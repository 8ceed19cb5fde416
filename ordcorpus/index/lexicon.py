"""A lexicon: the token types of a run of segments, each once, with the segments that hold it.

A word is counted there without a look at any segment, and searched for only in those that have it.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ordcorpus.index.segment import Segment
from ordcorpus.index.token_types import TokenTypes, type_contents
from ordcorpus.util.arrays import Ints
from ordcorpus.util.tally import group_numbers

LEFT_OUT = "space"
"""Users cannot ask for this attribute, which would multiply the types."""

FEWEST_SEGMENTS = 3
MOST_SEGMENTS = 64
# A change in any of its segments builds a lexicon anew, in time that follows their types.
_MOST_TYPES = 4_000_000
_MOST_TOKENS = 2**31 - 1


class Lexicon(TokenTypes):
    def holders(self, token_types: Ints) -> int:
        """A bit for each of its segments, in order, that has any of these types."""
        return int(np.bitwise_or.reduce(self._file.numpy("holders").take(token_types)))


def lexicon_runs(segments: Mapping[str, Segment]) -> Iterator[list[str]]:
    """The versions of each lexicon's segments. The last segment is in none, as it still grows."""
    runs: list[list[str]] = [[]]
    token_types = tokens = 0
    for version, segment in list(segments.items())[:-1]:
        own_types = len(segment.ids("kind"))
        token_types, tokens = token_types + own_types, tokens + len(segment)
        if len(runs[-1]) == MOST_SEGMENTS or token_types > _MOST_TYPES or tokens > _MOST_TOKENS:
            runs.append([])
            token_types, tokens = own_types, len(segment)
        runs[-1].append(version)
    return (run for run in runs if len(run) >= FEWEST_SEGMENTS)


def lexicon_contents(segments: Sequence[Segment]) -> dict[str, Any]:
    """Everything that `Lexicon` reads."""
    names = {name for segment in segments for name in segment.attributes} - {LEFT_OUT}
    # The word tells most types apart, which leaves little for the other attributes to sort.
    ordered = ["word", *sorted(names - {"word"})]
    ids = {name: np.concatenate([s.ids(name) for s in segments]) for name in ordered}
    numbers = group_numbers(list(ids.values()))
    rows = np.zeros(numbers.max(initial=-1) + 1, np.int64)
    rows[numbers] = np.arange(len(numbers))
    frequencies = np.zeros(len(rows), np.int32)
    holders = np.zeros(len(rows), np.min_scalar_type(2 ** len(segments) - 1))
    first = 0
    for place, segment in enumerate(segments):
        own = numbers[first : (first := first + len(segment.frequencies))]
        np.add.at(frequencies, own, segment.frequencies.astype(np.int32))
        holders[own] |= 1 << place
    return {
        **type_contents({name: column.take(rows) for name, column in ids.items()}),
        "frequencies": frequencies,
        "holders": holders,
    }
