"""The frequencies on the two sides of a comparison, item by item."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.analyses.counting.items import Items
from ordcorpus.util.arrays import Ints, as_numpy, encode


@dataclass(frozen=True)
class Sides:
    """Each item's frequency on both sides, in the order of the items' spelling."""

    spell: Callable[[Ints], pa.Array]
    target: Ints
    reference: Ints
    size: int
    """That of the reference."""
    provenance: dict[str, Any]
    notes: Sequence[str]
    unlisted_at_most: int = 0
    """How often a word may occur in the reference although its list lacks it."""
    respelled: pa.Array | None = None
    """Against a list: the target's `occurring` values, spelled as they are compared."""


def occurring(items: Items, frequencies: Ints) -> tuple[pa.Array, Ints]:
    codes = np.flatnonzero(frequencies)
    return items.values(codes), frequencies[codes]


def paired(
    ours: tuple[pa.Array, Ints], theirs: tuple[pa.Array, Ints]
) -> tuple[Callable[[Ints], pa.Array], Ints, Ints]:
    """Number the values of both sides together, and add up those that a side repeats."""
    values, numbers = encode(pa.concat_arrays([ours[0], theirs[0]]))
    order = as_numpy(pc.sort_indices(values))
    our_counts, other = (
        np.bincount(side, counts, len(values)).astype(np.int64)[order]
        for side, counts in zip(
            np.split(numbers, [len(ours[1])]), (ours[1], theirs[1]), strict=True
        )
    )
    return lambda codes: values.take(order[codes]), our_counts, other
