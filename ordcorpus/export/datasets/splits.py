"""Train, dev and test sets that share no document and, on request, no speaker or other value."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.errors import UsageError, counted
from ordcorpus.messages import advise
from ordcorpus.search.fields import documents_at, find_field
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.util.arrays import NO_INTS, Floats, Ints, Mask, edges_of, encode, flat, strings

_NAMES = {2: ("train", "test"), 3: ("train", "dev", "test")}
_DRAWS = 200
# As a share of what it was asked to hold: a draw this close will do, and a set this small won't.
_CLOSE_ENOUGH, _TOO_SMALL = 0.1, 0.25


@dataclass(frozen=True)
class Split:
    sets: dict[str, Mask]
    """The catalogue's documents in each set."""
    notes: list[str]


def shares_in(text: str) -> dict[str, float]:
    """
    >>> shares_in("80/10/10"), shares_in("0.9, 0, 0.1")
    ({'train': 0.8, 'dev': 0.1, 'test': 0.1}, {'train': 0.9, 'test': 0.1})
    """
    # Beside another separator, a comma is a decimal point.
    plain = text.replace(",", ".") if re.search(r"[/:;]", text) else text
    parts = re.split(r"[\s/:;,%]+", plain.strip(" %"))
    numbers = [float(part) for part in parts if re.fullmatch(r"\d*\.?\d+", part, re.ASCII)]
    is_whole = any(abs(sum(numbers) - whole) <= 0.011 * whole for whole in (1, 100))
    if len(numbers) < len(parts) or len(numbers) not in _NAMES or not is_whole:
        raise UsageError(
            f'cannot split by "{text}"; give percentages that add up to 100, '
            "as train/dev/test (80/10/10) or train/test (90/10)"
        )
    named = zip(_NAMES[len(numbers)], numbers, strict=True)
    return {name: number / sum(numbers) for name, number in named if number}


def split(
    subcorpus: Subcorpus, weights: Ints, shares: dict[str, float], by: str | None, seed: int
) -> Split:
    """Deal out the documents that have a weight, so that the sets' weights fit the shares."""
    groups, notes = _groups(subcorpus, weights > 0, by or "document")
    sizes = np.bincount(groups[weights > 0], weights[weights > 0]) / weights.sum()
    wanted = np.array(list(shares.values()))
    unit = "document" if by in (None, "document") else "group"
    cause, advice = counted(len(sizes), unit), "ask for other shares"
    if unit == "group":
        cause += f" of documents that no {by} links to another"
        advice += advise(", or leave out {split_by}")
    cause += f", and the largest holds {sizes.max():.0%} of the data"
    if len(sizes) < len(wanted):
        raise UsageError(f"cannot make {len(wanted)} sets: there is only {cause}; " + advice)
    owners = _dealt(sizes, wanted, seed)
    got = np.bincount(owners, sizes)
    spelled = ", ".join(f"{name} {share:.1%}" for name, share in zip(shares, got, strict=True))
    if (got < _TOO_SMALL * wanted).any():
        raise UsageError(f"the nearest split is {spelled}: there are {cause}; " + advice)
    sets = {name: (owners[groups] == n) & (weights > 0) for n, name in enumerate(shares)}
    return Split(sets, [f"The split is {spelled}.", *notes])


def _dealt(sizes: Floats, wanted: Floats, seed: int) -> Ints:
    """Shuffle the groups and cut the row, again and again while the cuts fall badly."""
    # Unlike NumPy's newer generators, this one gives the same numbers in every version.
    chance, best, least = np.random.RandomState(seed % 2**32), NO_INTS, np.inf
    for _ in range(_DRAWS):
        order = chance.permutation(len(sizes))
        reached, cuts = np.append(0, np.cumsum(sizes[order])), [0]
        for done, goal in enumerate(np.cumsum(wanted)[:-1], 1):
            nearest = int(np.abs(reached - goal).argmin())
            cuts.append(min(max(nearest, cuts[-1] + 1), len(sizes) - len(wanted) + done))
        cuts.append(len(sizes))
        error = np.abs(np.log(np.diff(reached[cuts]) / wanted)).max()
        if error < least:
            best, least = np.empty(len(sizes), np.int64), error
            best[order] = np.repeat(np.arange(len(wanted)), np.diff(cuts))
        if least <= _CLOSE_ENOUGH:
            break
    return best


def _groups(subcorpus: Subcorpus, included: Mask, by: str) -> tuple[Ints, list[str]]:
    """Number the groups of documents that must stay together, in order of their first name."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    rows = np.flatnonzero(included)
    # A document that was too large for one part was cut into name#1, name#2 and so on.
    names = flat(subcorpus.index.catalogue.documents["name"]).take(rows)
    links = [(rows, encode(pc.replace_substring_regex(names, r"#\d+$", ""))[1])]
    notes = []
    if (field := find_field(subcorpus.index, by)).name != "document":
        owners, values = [NO_INTS], [strings([])]
        for scope in subcorpus.scopes:
            regions, region_values = field.in_segment(subcorpus.index, scope.segment)
            held = np.unique(regions.overlaps(scope.clip(scope.segment.documents))[1])
            owners.append(documents_at(subcorpus.index, scope.segment, regions.starts[held]))
            values.append(region_values.take(held))
        documents = np.concatenate(owners)
        # Where two spellings may be one person, it is safer to take them for one.
        numbers = encode(pc.utf8_lower(pa.concat_arrays(values)))[1][included[documents]]
        documents = documents[included[documents]]
        if (numbers < 0).all():
            raise UsageError(f"cannot keep the sets apart by {by}: none of this data has one")
        if unknown := len(np.unique(documents[numbers < 0])):
            notes.append(
                f"Some {by} is unknown in {counted(unknown, 'document')}, and may be in two sets."
            )
        links.append((documents[numbers >= 0], numbers[numbers >= 0]))
    firsts = edges_of([len(included), *(codes.max() + 1 for _, codes in links)])
    ends = (
        np.concatenate([documents for documents, _ in links]),
        np.concatenate(
            [codes + first for (_, codes), first in zip(links, firsts[1:], strict=False)]
        ),
    )
    graph = coo_array((np.ones(len(ends[0]), bool), ends), (firsts[-1], firsts[-1]))
    groups = np.zeros(len(included), np.int64)
    groups[rows] = encode(pa.array(connected_components(graph, directed=False)[1][rows]))[1]
    return groups, notes
