"""Which of a vocabulary's values fit an expression, without trying it on them all.

The plain text in an expression rules most values out: at the start by the sorted order, and
elsewhere by one pass over the vocabulary's bytes.
"""

import re
from functools import reduce
from operator import or_

import numpy as np

from ordcorpus.index.vocabulary import RARE_CASES, Vocabulary
from ordcorpus.model.values import composed
from ordcorpus.search.cql.ast import Comparison
from ordcorpus.search.match.regexes import escaped, literal, matching
from ordcorpus.util.arrays import NO_INTS, Ints, changes, run_of, sorted_unique, take

FEW = 300
"""So many values are quicker tried than narrowed down."""

_ATOM = re.compile(
    r"(?:(?P<plain>[^\\.^$*+?()\[\]{}|])|\\(?P<sign>[^\w\s])|\.|\\[wdsWDS]|\[\^?[^\\\[\]]+\])"
    r"(?P<times>(?:[*+?]|\{[0-9]+(?:,[0-9]*)?\})\??)?"
)
_MOST_ALTERNATIVES = 50
_BYTES_COMPARED = 6
_BYTES_AT_A_TIME = 1 << 18


def matching_ids(vocabulary: Vocabulary, comparison: Comparison, query: str) -> Ints:
    """The sorted ids of the values that pass a comparison."""
    if (value := literal(comparison)) is not None:
        type_id = vocabulary.find(value)
        return NO_INTS if type_id is None else np.array([type_id])
    ids = _candidates(vocabulary, comparison) if len(vocabulary) > FEW else None
    if ids is None:
        return np.flatnonzero(matching(vocabulary.values, comparison, query))
    return ids[matching(take(vocabulary.values, ids), comparison, query)]


def _candidates(vocabulary: Vocabulary, comparison: Comparison) -> Ints | None:
    """The ids of the values that may match, or None if the expression is not simple enough."""
    pattern, any_case = composed(comparison.pattern), "c" in comparison.flags
    if "l" in comparison.flags:
        pattern = escaped(pattern)
    elif pattern.startswith("(?i)"):
        pattern, any_case = pattern[4:], True
    ways = _plain_runs(pattern)
    if "d" in comparison.flags or not 0 < len(ways) <= _MOST_ALTERNATIVES:
        return None
    if any_case and RARE_CASES.search(pattern):
        return None
    if not all(map(any, ways)) or sum(not runs[0] for runs in ways) > 3:
        return None
    return sorted_unique(*(_holding(vocabulary, runs, any_case) for runs in ways))


def _plain_runs(pattern: str) -> list[list[str]]:
    """For each alternative, the plain text in it, from the run at its start to that at its end.

    >>> _plain_runs(r"un.+ables?|.*ing"), _plain_runs("(a)")
    ([['un', 'able', ''], ['', 'ing']], [])
    """
    ways, place = [[""]], 0
    while place < len(pattern):
        if pattern[place] == "|":
            ways.append([""])
            place += 1
            continue
        if not (atom := _ATOM.match(pattern, place)):
            return []
        if (char := atom["plain"] or atom["sign"]) and not atom["times"]:
            ways[-1][-1] += char
        else:
            ways[-1].append("")
        place = atom.end()
    return ways


def _holding(vocabulary: Vocabulary, runs: list[str], any_case: bool) -> Ints:
    longest = max(runs, key=len)
    if len(runs[0]) >= min(len(longest), 2):
        ids = _starting(vocabulary, runs[0], any_case)
    elif len(runs[-1]) >= min(len(longest), 2):
        ids = _ending(vocabulary, _bytes_of(runs[-1], any_case))
    else:
        ids = _containing(vocabulary, _bytes_of(longest, any_case))
    return np.append(ids, vocabulary.in_rare_cases) if any_case else ids


def _cases(char: str, any_case: bool) -> list[str]:
    """The usual ways to write a letter. Values with any other way are always candidates."""
    if not any_case:
        return [char]
    forms = {char, char.lower(), char.upper(), char.title()}
    return [form for form in forms if len(form) == 1 and not RARE_CASES.match(form)]


def _starting(vocabulary: Vocabulary, text: str, any_case: bool) -> Ints:
    spans = [("", 0, len(vocabulary))]
    for piece in text if any_case else [text]:
        spans = [
            (start + form, *span)
            for start, low, high in spans
            for form in _cases(piece, any_case)
            if (span := vocabulary.starting_with(start + form, low, high))[0] < span[1]
        ]
        if sum(high - low for _, low, high in spans) <= FEW:
            break
    return np.concatenate([NO_INTS, *(vocabulary.order[low:high] for _, low, high in spans)])


def _bytes_of(text: str, any_case: bool) -> list[tuple[int, int]]:
    """For each byte, the bits in which the cases differ, and its value with those bits set."""
    masks = []
    for char in text:
        for variants in zip(*(form.encode() for form in _cases(char, any_case)), strict=True):
            loose = reduce(or_, (byte ^ variants[0] for byte in variants))
            masks.append((loose, variants[0] | loose))
    return masks


def _ending(vocabulary: Vocabulary, wanted: list[tuple[int, int]]) -> Ints:
    data, edges = vocabulary.utf8
    (loose, value), *earlier = wanted[::-1][:_BYTES_COMPARED]
    ids = np.flatnonzero(vocabulary.last_bytes | loose == value)
    for back, (loose, value) in enumerate(earlier, 2):
        ids = np.compress(data.take(edges[1:].take(ids) - back, mode="clip") | loose == value, ids)
    return ids


def _containing(vocabulary: Vocabulary, wanted: list[tuple[int, int]]) -> Ints:
    data, edges = vocabulary.utf8
    wanted, blocks = wanted[:_BYTES_COMPARED], [NO_INTS]
    for start in range(0, len(data) - len(wanted) + 1, _BYTES_AT_A_TIME):
        size = min(_BYTES_AT_A_TIME, len(data) - len(wanted) + 1 - start)
        windows = (data[start + offset : start + offset + size] for offset in range(2))
        fits = (
            (window | bits if bits else window) == value
            for window, (bits, value) in zip(windows, wanted, strict=False)
        )
        blocks.append(reduce(np.logical_and, fits).nonzero()[0] + start)
    places = np.concatenate(blocks)
    for offset, (loose, value) in enumerate(wanted[2:], 2):
        places = places.compress(data[offset:].take(places) | loose == value)
    ids = run_of(edges, places.astype(edges.dtype))
    return ids[changes(ids)]
