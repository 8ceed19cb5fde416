"""Choosing between two sides' changes, and noting where they disagree."""

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from ordcorpus.merging.outline import Details

BASE, STORED, INCOMING = range(3)
"""The places in every triple of versions."""
SIDES = (STORED, INCOMING)
DELETED_AND_CHANGED = "one side deleted it and the other changed it"

_T = TypeVar("_T", bound=Hashable)


class Clash(NamedTuple):
    """Two changes that cannot both be kept. A version that lacks the thing has None.

    `tier` is empty for what concerns the whole file. Times are in seconds.
    """

    tier: str
    start: float | None
    end: float | None
    base: str | None
    stored: str | None
    incoming: str | None
    cause: str

    @property
    def is_of_whole_files(self) -> bool:
        """Whether the two cannot be merged at all, so that one side must be taken whole."""
        return not self.tier and self.base is self.stored is self.incoming is None


def other(side: int) -> int:
    return STORED + INCOMING - side


def changed_side(base: object, stored: object, incoming: object) -> int | None:
    """The side whose value holds both sides' changes, if there is one."""
    if incoming in (base, stored):
        return STORED
    return INCOMING if stored == base else None


def merged_details(versions: Sequence[Details], winner: int) -> tuple[Details, list[str]]:
    """The details with both sides' changes, and the names of those that clash."""
    if side := changed_side(*versions):
        return versions[side], []
    merged, disputed = {}, []
    for name in {**versions[STORED], **versions[INCOMING]}:
        values = [details.get(name) for details in versions]
        if not (side := changed_side(*values)):
            disputed.append(name)
        if (value := values[side or winner]) is not None:
            merged[name] = value
    return merged, disputed


def merged_order(versions: Sequence[Iterable[_T]], winner: int) -> tuple[list[_T], bool]:
    """All that either side has, in the order of the side that changed it; and whether both did."""
    orders = [list(version) for version in versions]
    common = set(orders[BASE]).intersection(*orders[1:])
    side = changed_side(*([key for key in order if key in common] for order in orders))
    leading = orders[side or winner]
    placed = set(leading)
    followers: dict[_T | None, list[_T]] = {}
    anchor = None
    for key in orders[other(side or winner)]:
        if key in placed:
            anchor = key
        else:
            followers.setdefault(anchor, []).append(key)
    merged = followers.get(None, [])
    for key in leading:
        merged += [key, *followers.get(key, [])]
    return merged, side is None
