"""Which tiers the merged file has, under which names and in which order."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from ordcorpus.merging.annotation_merging import is_edited
from ordcorpus.merging.clashes import (
    BASE,
    INCOMING,
    SIDES,
    STORED,
    Clash,
    changed_side,
    merged_details,
    merged_order,
    other,
)
from ordcorpus.merging.matching import Matching
from ordcorpus.merging.outline import Outline, OutlineTier
from ordcorpus.merging.plan import MergePlan, PlannedTier
from ordcorpus.merging.settings import significant


def plan_tiers(
    plan: MergePlan, outlines: Sequence[Outline], matchings: dict[int, Matching]
) -> list[PlannedTier]:
    """Fill in the plan's tiers, and return them in the order of the file."""
    tiers = _gathered(outlines, matchings)
    plan.tiers = list(dict.fromkeys(tiers.values()))
    children: dict[PlannedTier | None, list[PlannedTier]] = defaultdict(list)
    for tier in plan.tiers:
        children[tier.parent].append(tier)

    def family(tier: PlannedTier) -> list[PlannedTier]:
        return [tier, *(member for child in children[tier] for member in family(child))]

    for tier in plan.tiers:
        if tier.parent and not tier.parent.is_kept:
            tier.is_kept = False
        elif tier.versions[BASE] and None in tier.versions:
            _plan_deletion(plan, family(tier), matchings)
        if tier.is_kept:
            _plan_heading(plan, tier)
    _keep_names_apart(plan)
    order, is_disputed = merged_order(
        [[tiers[track] for track in outline.tracks] for outline in outlines], plan.winner
    )
    if is_disputed and outlines[BASE].has_tier_order:
        base, stored, incoming = (", ".join(t.name for t in o.tracks) for o in outlines)
        cause = "both sides changed the order of the tiers"
        plan.clashes.append(Clash("", None, None, base, stored, incoming, cause))
    plan.tiers = [tier for tier in plan.tiers if tier.is_kept]
    return [tier for tier in order if tier.is_kept]


def _gathered(
    outlines: Sequence[Outline], matchings: dict[int, Matching]
) -> dict[OutlineTier | None, PlannedTier]:
    """The planned tier of each version's tiers, parents first."""
    tiers: dict[OutlineTier | None, PlannedTier] = {}
    for track in outlines[BASE].parents_first():
        versions = [track, *(matchings[side].tracks.get(track) for side in SIDES)]
        tier = PlannedTier(versions, tiers.get(track.parent), track.name)
        tiers |= {version: tier for version in versions if version}
    added: dict[tuple[object, ...], PlannedTier] = {}
    for side in SIDES:
        seen: Counter[tuple[object, ...]] = Counter()
        for track in outlines[side].parents_first():
            if track not in tiers:
                parent = tiers.get(track.parent)
                seen[key := (parent, track.name, track.kind)] += 1
                new = PlannedTier([None, None, None], parent, track.name)
                tiers[track] = added.setdefault((*key, seen[key]), new)
                tiers[track].versions[side] = track
    return tiers


def _note(plan: MergePlan, tiers: Sequence[PlannedTier], cause: str) -> None:
    base, stored, incoming = (
        " | ".join(track.name for tier in tiers if (track := tier.versions[n])) or None
        for n in range(3)
    )
    plan.clashes.append(Clash(tiers[0].name, None, None, base, stored, incoming, cause))


def _plan_deletion(
    plan: MergePlan, family: list[PlannedTier], matchings: dict[int, Matching]
) -> None:
    tier = family[0]
    keeper = STORED if tier.versions[STORED] else INCOMING
    tier.is_kept = False
    if any(_is_worked_on(member, keeper, matchings[keeper]) for member in family):
        _note(plan, [tier], "one side deleted the tier and the other worked on it")
        tier.is_kept = keeper == plan.winner
    for member in family if tier.is_kept else ():
        if base := member.versions[BASE]:
            # As if the other side had left the tier alone.
            member.versions[other(keeper)] = base
            matchings[other(keeper)].items.update({item: item for item in base.items})


def _is_worked_on(tier: PlannedTier, side: int, matching: Matching) -> bool:
    base, track = tier.versions[BASE], tier.versions[side]
    if base is None or track is None:
        return track is not None
    if (base.name, significant(base.details)) != (track.name, significant(track.details)):
        return True
    pairs = [(item, matching.items[item]) for item in base.items if item in matching.items]
    return len(pairs) < len(track.items) or any(is_edited(*pair) for pair in pairs)


def _plan_heading(plan: MergePlan, tier: PlannedTier) -> None:
    names = [track.name if track else None for track in tier.versions]
    if not (side := changed_side(*names)):
        _note(plan, [tier], "both sides renamed the tier")
    tier.name = names[side or plan.winner] or ""
    versions = [track.details if track else {} for track in tier.versions]
    tier.details, disputed = merged_details(versions, plan.winner)
    for name in disputed:
        base, stored, incoming = (significant(details).get(name) for details in versions)
        if stored != incoming:
            cause = f"both sides changed the tier's {name}"
            plan.clashes.append(Clash(tier.name, None, None, base, stored, incoming, cause))


def _keep_names_apart(plan: MergePlan) -> None:
    """Praat allows two tiers of one name, but only a side that made them so meant it."""

    def is_meant(tiers: list[PlannedTier], side: int) -> bool:
        return all((track := t.versions[side]) and track.name == t.name for t in tiers)

    while True:
        namesakes = defaultdict(list)
        for tier in plan.tiers:
            tier.is_kept &= tier.parent is None or tier.parent.is_kept
            if tier.is_kept:
                namesakes[tier.name].append(tier)
        collisions = [
            tiers
            for tiers in namesakes.values()
            if len(tiers) > 1 and not any(is_meant(tiers, side) for side in SIDES)
        ]
        if not collisions:
            return
        for tiers in collisions:
            _note(plan, tiers, "the two sides gave one name to different tiers")
            for tier in tiers:
                if track := tier.versions[plan.winner]:
                    tier.name = track.name
                else:
                    tier.is_kept = False
