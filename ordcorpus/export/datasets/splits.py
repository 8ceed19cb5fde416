"""Train, dev and test sets that share no document and, on request, no speaker or other value."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.random import RandomState
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ordcorpus.errors import UsageError, counted
from ordcorpus.export.options import ExportOptions
from ordcorpus.messages import advise
from ordcorpus.search.fields import Field, documents_at, find_field
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.util.arrays import (
    NO_INTS,
    Floats,
    Ints,
    Mask,
    as_mask,
    as_numpy,
    edges_of,
    encode,
    flat,
    strings,
)

_NAMES = {2: ("train", "test"), 3: ("train", "dev", "test")}
MOST_STRATA = 1000
_DRAWS, _LARGE_PART = 200, 1_000_000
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
    subcorpus: Subcorpus,
    weights: Ints,
    shares: dict[str, float],
    options: ExportOptions,
    lists_of_records: Collection[str],
) -> Split:
    """Deal out the documents that have a weight, so that the sets' weights fit the shares."""
    by = options.split_by
    groups, notes = _groups(subcorpus, weights > 0, by or "document", lists_of_records)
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
    # Unlike NumPy's newer generators, this one gives the same numbers in every version.
    chance = RandomState(options.seed % 2**32)
    if options.stratify:
        strata = _strata(subcorpus, options.stratify, groups, weights > 0)
        owners, too_small = _dealt_by_strata(sizes, strata, wanted, chance)
        if too_small:
            notes.append(
                f"Not every set has {counted(too_small, 'value')} of {options.stratify}: "
                f"each has under {len(wanted)} {unit}s."
            )
    else:
        owners = _dealt(sizes, wanted, chance)
    got = np.bincount(owners, sizes, len(wanted))
    spelled = ", ".join(f"{name} {share:.1%}" for name, share in zip(shares, got, strict=True))
    if (got < _TOO_SMALL * wanted).any():
        raise UsageError(f"the nearest split is {spelled}: there are {cause}; " + advice)
    sets = {name: (owners[groups] == n) & (weights > 0) for n, name in enumerate(shares)}
    return Split(sets, [f"The split is {spelled}.", *notes])


def _dealt(sizes: Floats, wanted: Floats, chance: RandomState) -> Ints:
    """Shuffle the groups and cut the row, again and again while the cuts fall badly."""
    best, least = NO_INTS, np.inf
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


def _dealt_by_strata(
    sizes: Floats, strata: Ints, wanted: Floats, chance: RandomState
) -> tuple[Ints, int]:
    """Each stratum is dealt out by itself. Also how many had too few groups for all the sets."""
    owners, too_small = np.empty(len(sizes), np.int64), 0
    order = np.argsort(strata, kind="stable")
    for members in np.split(order, np.flatnonzero(np.diff(strata[order])) + 1):
        # A model must have seen a value, and after that it matters most that it is tested.
        sets = np.sort(np.roll(np.arange(len(wanted))[::-1], 1)[: len(members)])
        too_small += len(sets) < len(wanted)
        shares = sizes[members] / sizes[members].sum(), wanted[sets] / wanted[sets].sum()
        owners[members] = sets[_dealt(*shares, chance)]
    return owners, too_small


def _strata(subcorpus: Subcorpus, name: str, groups: Ints, included: Mask) -> Ints:
    """For each group, the value of a field that most of its tokens have. To have none is one."""
    documents, values, tokens = _values_in_documents(subcorpus, find_field(subcorpus.index, name))
    distinct, numbers = encode(values)
    if not 0 < len(distinct) <= MOST_STRATA:
        has = counted(len(distinct), "value")
        raise UsageError(f"cannot stratify by {name}: it has {has} here, not 1 to {MOST_STRATA:,}")
    kept = included[documents]
    places = groups[documents[kept]], numbers[kept] + 1
    shape = groups.max() + 1, len(distinct) + 1
    return coo_array((tokens[kept] + 1, places), shape).tocsr().argmax(axis=1)


def _values_in_documents(subcorpus: Subcorpus, field: Field) -> tuple[Ints, pa.Array, Ints]:
    """For each stretch that has one value: its document, that value in lower case, and its size."""
    owners, values, sizes = [NO_INTS], [strings([])], [NO_INTS]
    for scope in subcorpus.scopes:
        regions, region_values = field.in_segment(subcorpus.index, scope.segment)
        held = np.unique(regions.overlaps(scope.clip(scope.segment.documents))[1])
        owners.append(documents_at(subcorpus.index, scope.segment, regions.starts[held]))
        values.append(region_values.take(held))
        sizes.append(regions.lengths[held])
    # Where two spellings may be one person, it is safer to take them for one.
    return np.concatenate(owners), pc.utf8_lower(pa.concat_arrays(values)), np.concatenate(sizes)


def _wholes(documents: pa.Table, lists_of_records: Collection[str]) -> Ints:
    """A number that the parts of a document share: one too large was cut into name#1, name#2."""
    names = flat(documents["name"])
    stems = pc.replace_substring_regex(names, r"#\d+$", "")
    numbers = encode(stems)[1]
    has_large_part = np.bincount(numbers, as_numpy(documents["tokens"]) >= _LARGE_PART)[numbers] > 0
    is_record = as_mask(pc.is_in(stems, strings(list(lists_of_records)))) & ~has_large_part
    return encode(pc.if_else(is_record, names, stems))[1]


def _groups(
    subcorpus: Subcorpus, included: Mask, by: str, lists_of_records: Collection[str]
) -> tuple[Ints, list[str]]:
    """Number the groups of documents that must stay together, in order of their first name."""
    rows = np.flatnonzero(included)
    links: list[tuple[Ints, Ints]] = [
        (rows, _wholes(subcorpus.index.catalogue.documents.take(rows), lists_of_records))
    ]
    notes = []
    if (field := find_field(subcorpus.index, by)).name != "document":
        documents, values, _ = _values_in_documents(subcorpus, field)
        numbers = encode(values)[1][included[documents]]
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
