"""Which of a vocabulary's values fit an expression, without trying it on them all.

The plain text in an expression rules most values out: at the start by the sorted order, and
elsewhere by one pass over the vocabulary's bytes. That settles a mere prefix, suffix or infix.
"""

import re
from functools import reduce
from operator import or_

import numpy as np

from ordcorpus.index.vocabulary import RARE_CASES, Vocabulary
from ordcorpus.model.values import composed
from ordcorpus.search.cql.ast import Comparison
from ordcorpus.search.match.regexes import escaped, literal, matching
from ordcorpus.util.arrays import NO_INTS, Ints, changes, picked, run_of, sorted_unique, take

FEW = 300
"""So many values are quicker tried than narrowed down."""

_ATOM = re.compile(
    r"(?:(?P<plain>[^\\.^$*+?()\[\]{}|])|\\(?P<sign>[^\w\s])|\.|\\[wdsWDS]|\[\^?[^\\\[\]]+\])"
    r"(?P<times>(?:[*+?]|\{[0-9]+(?:,[0-9]*)?\})\??)?"
)
_AFFIX = re.compile(r"\w+\.\*|\.\*\w+(?:\.\*)?")
_MOST_ALTERNATIVES = 50
_BYTES_IN_A_PASS = 3
_BYTES_AT_A_TIME = 1 << 18


def matching_ids(vocabulary: Vocabulary, comparison: Comparison, query: str) -> Ints:
    """The sorted ids of the values that pass a comparison."""
    if (value := literal(comparison)) is not None:
        type_id = vocabulary.find(value)
        return NO_INTS if type_id is None else np.array([type_id])
    narrowed = _candidates(vocabulary, comparison) if len(vocabulary) > FEW else None
    if narrowed is None:
        return np.flatnonzero(matching(vocabulary.values, comparison, query))
    certain, doubtful = narrowed
    if len(doubtful):
        doubtful = doubtful[matching(take(vocabulary.values, doubtful), comparison, query)]
    return sorted_unique(certain, doubtful)


def _candidates(vocabulary: Vocabulary, comparison: Comparison) -> tuple[Ints, Ints] | None:
    """The ids of values that match, and of those that may. None if the expression is not simple."""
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
    if not any_case and all(len(runs) == 1 for runs in ways):
        known = (vocabulary.find(value) for [value] in ways)
        return np.array([id_ for id_ in known if id_ is not None], np.int64), NO_INTS
    holding = np.concatenate([_holding(vocabulary, runs, any_case) for runs in ways])
    odd_cases = vocabulary.in_rare_cases if any_case else NO_INTS
    if _AFFIX.fullmatch(pattern) and (not any_case or (pattern.isascii() and not ways[0][0])):
        return holding, odd_cases
    return NO_INTS, sorted_unique(holding, odd_cases)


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
    """The values that have one of the runs in its place. In any case, there may be some more."""
    longest = max(runs, key=len)
    if len(runs[0]) >= min(len(longest), 2):
        return _starting(vocabulary, runs[0], any_case)
    if len(runs[-1]) >= min(len(longest), 2):
        return _ending(vocabulary, _bytes_of(runs[-1], any_case))
    return _containing(vocabulary, _bytes_of(longest, any_case))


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
    edges, (loose, value) = vocabulary.utf8[1], wanted[-1]
    last = vocabulary.last_bytes
    ids = ((last | loose if loose else last) == value).nonzero()[0]
    places = picked(edges[1:], ids) - len(wanted)
    rows = _rows_with(vocabulary, places, wanted[:-1])
    ids, places = picked(ids, rows), picked(places, rows)
    return ids.compress(places >= picked(edges, ids))


def _containing(vocabulary: Vocabulary, wanted: list[tuple[int, int]]) -> Ints:
    data, edges = vocabulary.utf8
    # The letters of one script share their first byte, so those bytes tell the least.
    telling = sorted(enumerate(wanted), key=lambda byte: byte[1][1] >= 0xC0)[:_BYTES_IN_A_PASS]
    blocks = [NO_INTS]
    for start in range(0, len(data) - len(wanted) + 1, _BYTES_AT_A_TIME):
        size = min(_BYTES_AT_A_TIME, len(data) - len(wanted) + 1 - start)
        windows = ((data[start + offset :][:size], *byte) for offset, byte in telling)
        fits = ((window | loose if loose else window) == value for window, loose, value in windows)
        blocks.append(reduce(np.logical_and, fits).nonzero()[0] + start)
    places = np.concatenate(blocks).astype(edges.dtype)
    if len(wanted) > len(telling):
        places = picked(places, _rows_with(vocabulary, places, wanted))
    ids = run_of(edges, places)
    ids = ids.compress(places + len(wanted) <= picked(edges[1:], ids))
    return ids[changes(ids)]


def _rows_with(vocabulary: Vocabulary, places: Ints, wanted: list[tuple[int, int]]) -> Ints:
    """Which of some places in the values' bytes are followed by the wanted ones."""
    data, rows = vocabulary.utf8[0], np.arange(len(places))
    for offset, (loose, value) in reversed(list(enumerate(wanted))):
        if len(rows):
            fits = data.take(places + offset, mode="clip") | loose == value
            rows, places = rows.compress(fits), places.compress(fits)
    return rows
