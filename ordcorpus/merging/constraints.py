"""Changes that are sound on their own but not together.

A fault that either side's own file has is not the merge's doing, and stays.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import pairwise

from ordcorpus.merging.clashes import BASE, SIDES, other
from ordcorpus.merging.outline import OutlineAnnotation, by_parent
from ordcorpus.merging.plan import MergePlan, Planned, PlannedTier
from ordcorpus.merging.time_matching import FEWEST_SHIFTED, IntervalIndex, rigid_shifts


def enforce(plan: MergePlan) -> None:
    """Give annotations back to the winning side until the rest fit together."""
    for side in SIDES:
        _check_shift(plan, side)
    settled = None
    while settled != plan.settled:
        settled = plan.settled
        for tier in plan.tiers:
            _check_each(plan, tier)
            _check_overlaps(plan, tier)
            if tier.is_chained and not any(a.item.is_reference for a in tier.annotations[:1]):
                _check_chains(plan, tier)


def _check(
    plan: MergePlan, is_faulty: Callable[..., bool], group: Sequence[Planned], cause: str
) -> bool:
    if not is_faulty(*(annotation.item for annotation in group)):
        return False
    for side in SIDES:
        versions = [annotation.versions[side] for annotation in group]
        if all(versions) and is_faulty(*versions):
            return False
    plan.refuse(group, cause)
    return True


def _check_shift(plan: MergePlan, side: int) -> None:
    """If one side shifted a whole tier, the other's new times are those of the old recording."""
    shifts = {tier: _shift(tier.annotations, side) for tier in plan.tiers}
    everything = [annotation for tier in plan.tiers for annotation in tier.annotations]
    whole_file = _shift(everything, side) if any(shifts.values()) else None
    for tier in plan.tiers:
        shift = whole_file if shifts[tier] is None else shifts[tier]
        if not shift or _shift(tier.annotations, other(side)) == shift:
            continue
        for annotation in tier.annotations:
            is_new = annotation.versions[BASE] is None and annotation.versions[side] is None
            if is_new and annotation.item.span and not annotation.is_settled:
                plan.refuse(
                    [annotation], f"one side added it and the other shifted all by {shift} s"
                )


def _shift(annotations: list[Planned], side: int) -> float | None:
    """How far most of them have moved together; None if they are too few to tell."""
    versions = (
        (annotation.versions[BASE], annotation.versions[side]) for annotation in annotations
    )
    pairs = [(a, b) for a, b in versions if a and b and a.span]
    if len(pairs) < FEWEST_SHIFTED:
        return None
    votes = Counter(rigid_shifts((a, b) for a, b in pairs if a.start != b.start).values())
    return next((shift for shift, count in votes.most_common(1) if 2 * count > len(pairs)), 0.0)


def _has_no_length(item: OutlineAnnotation) -> bool:
    return item.start is not None and item.end is not None and item.start >= item.end


def _sticks_out(child: OutlineAnnotation, parent: OutlineAnnotation) -> bool:
    return any(
        (parent.start is not None and time < parent.start)
        or (parent.end is not None and time > parent.end)
        for time in (child.start, child.end)
        if time is not None
    )


def _overlap(a: OutlineAnnotation, b: OutlineAnnotation) -> bool:
    first, second = a.span, b.span
    if first is None or second is None:
        return False
    return first == second or (first[0] < second[1] and second[0] < first[1])


def _check_each(plan: MergePlan, tier: PlannedTier) -> None:
    for annotation in tier.annotations:
        parent = annotation.parent
        if annotation.is_kept and parent and not parent.is_kept:
            cause = "one side deleted its parent and the other worked under it"
            if annotation.has_clashed or (parent.has_clashed and annotation.versions[BASE]):
                plan.settle(annotation)
                plan.settle(parent)
            else:
                plan.refuse([annotation, parent], cause)
        if not annotation.is_kept or annotation.item.is_reference:
            continue
        _check(plan, _has_no_length, [annotation], "together, the new boundaries leave it no time")
        while parent and parent.is_kept and annotation.is_kept:
            _check(plan, _sticks_out, [annotation, parent], "it would lie outside its parent")
            parent = None if parent.item.span else parent.parent


def _check_overlaps(plan: MergePlan, tier: PlannedTier) -> None:
    timed = [a for a in tier.annotations if a.is_kept and a.item.span]
    # Two that are both where the losing side has them overlap there too, if at all.
    waiting = [a for a in timed if not (b := a.versions[plan.loser]) or b.span != a.item.span]
    if not waiting:
        return
    timeline = IntervalIndex([annotation.item.span or (0, 0) for annotation in timed])
    while waiting:
        annotation = waiting.pop()
        for number in timeline.touching(annotation.item.span or (0, 0)):
            pair = [annotation, timed[number]]
            if pair[0] is not pair[1] and pair[0].is_kept and pair[1].is_kept:
                unsettled = [member for member in pair if not member.is_settled]
                pair.sort(key=lambda member: member.item.span or ())
                if _check(plan, _overlap, pair, "the two sides' annotations would overlap"):
                    # Back in its old place, it may be in the way of the next.
                    waiting += unsettled


def _edges(items: Sequence[OutlineAnnotation]) -> list[float]:
    return [time for item in items for time in (item.start, item.end) if time is not None]


def _is_out_of_order(*items: OutlineAnnotation) -> bool:
    return any(earlier > later for earlier, later in pairwise(_edges(items)))


def _subdivides(chain: Sequence[OutlineAnnotation], parent: OutlineAnnotation) -> bool:
    ends = [parent.start, *(item.end for item in chain)]
    return not chain or ends == [*(item.start for item in chain), parent.end]


def _check_chains(plan: MergePlan, tier: PlannedTier) -> None:
    chains: dict[Planned | None, list[Planned]] = defaultdict(list)
    for annotation in tier.annotations:
        chains[annotation.parent].append(annotation)
    sides = {s: by_parent(track.items) for s in SIDES if (track := tier.versions[s])}
    for parent, members in chains.items():
        chain = [annotation for annotation in members if annotation.is_kept]
        for pair in pairwise(
            a for a in chain if a.item.start is not None or a.item.end is not None
        ):
            _check(plan, _is_out_of_order, pair, "the two sides' annotations would overlap")
        if parent is None or tier.any_version.kind != "time_subdivision":
            continue
        if not _subdivides([a.item for a in chain if a.is_kept], parent.item) and all(
            _subdivides(sides[side].get(version, []), version)
            for side in sides
            if (version := parent.versions[side])
        ):
            plan.refuse([*members, parent], "the parts would no longer fill their parent")
