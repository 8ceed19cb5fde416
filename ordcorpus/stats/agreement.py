"""How far two annotators agree."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence

from rapidfuzz.distance import Levenshtein


def matched_boundaries(first: Iterable[float], second: Iterable[float], tolerance: float) -> int:
    """The most pairs of times, one from each side, that lie within the tolerance of each other.

    No time is used twice. On a line, giving each time the earliest partner that is still free
    reaches the maximum, which giving it the nearest does not.

    >>> matched_boundaries([1.0, 1.3], [0.8, 1.1], tolerance=0.25)
    2
    """
    others, place, matched = sorted(second), 0, 0
    for time in sorted(first):
        while place < len(others) and time - others[place] > tolerance:
            place += 1
        if place < len(others) and others[place] - time <= tolerance:
            place, matched = place + 1, matched + 1
    return matched


def cohens_kappa(pairs: Mapping[tuple[str, str], int]) -> float | None:
    """Agreement beyond chance, from how often each pair of labels was given.

        kappa = (p_observed - p_chance) / (1 - p_chance)

    p_chance sums, over the labels, the product of the two annotators' shares of the label. Kappa
    is undefined, and None, if there are no items or both gave all of them the same label.

    Cohen, J. (1960). A coefficient of agreement for nominal scales.
    Educational and Psychological Measurement 20, 37-46.

    >>> cohens_kappa({("yes", "yes"): 20, ("yes", "no"): 5, ("no", "yes"): 10, ("no", "no"): 15})
    0.4
    """
    first: Counter[str] = Counter()
    second: Counter[str] = Counter()
    for (one, other), count in pairs.items():
        first[one] += count
        second[other] += count
    items = first.total()
    observed = items * sum(count for (one, other), count in pairs.items() if one == other)
    chance = sum(count * second[label] for label, count in first.items())
    return (observed - chance) / (items**2 - chance) if items**2 > chance else None


def word_errors(reference: Sequence[Hashable], other: Sequence[Hashable]) -> int:
    """The fewest substitutions, deletions and insertions that turn one text into the other.

    The word error rate is this number divided by the length of the reference.

    >>> word_errors("ну вот и всё".split(), "ну и все так".split())
    3
    """
    # RapidFuzz would compare the words' hashes, and a word of one letter as its code.
    numbers: dict[Hashable, int] = {}
    ours, theirs = ([numbers.setdefault(w, len(numbers)) for w in s] for s in (reference, other))
    # With a hint, the time grows with the number of errors instead of the length squared.
    return Levenshtein.distance(ours, theirs, score_hint=64)
