"""Each annotation of a tier with both sides' changes, as yet without regard to the others."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator

from ordcorpus.merging.clashes import (
    BASE,
    DELETED_AND_CHANGED,
    INCOMING,
    SIDES,
    STORED,
    changed_side,
    merged_details,
    other,
)
from ordcorpus.merging.matching import Matching
from ordcorpus.merging.outline import (
    NO_DETAILS,
    VOCABULARY_LINK,
    Details,
    OutlineAnnotation,
    by_parent,
)
from ordcorpus.merging.plan import MergePlan, Planned, PlannedTier, placed

RefusedChange = tuple[list[Planned], str]
_Gap = tuple[Planned | None, Planned | None]
"""A place in a chain: the parent, and the last annotation before it that the base has too."""


def is_edited(base: OutlineAnnotation, item: OutlineAnnotation) -> bool:
    """ELAN adds links to vocabularies unasked, and scripts drop them, so that is no edit."""
    if (base.label, base.start, base.end) != (item.label, item.start, item.end):
        return True
    differing = [name for name, _ in base.details.items() ^ item.details.items()]
    return differing not in ([], [VOCABULARY_LINK]) or item.links > base.links


def _content(item: OutlineAnnotation) -> tuple[object, ...]:
    return item.label, item.start, item.end, item.details


def plan_annotations(
    plan: MergePlan, tier: PlannedTier, matchings: dict[int, Matching]
) -> list[RefusedChange]:
    """Fill in a tier, after its parent. What is returned is refused once all tiers are there."""
    base, known = tier.versions[BASE], []
    stored, incoming = (matchings[side].items for side in SIDES)
    for item in base.items if base else ():
        annotation = Planned(tier, [item, stored.get(item), incoming.get(item)], item)
        known.append(annotation)
        for version in filter(None, annotation.versions):
            plan.planned[version] = annotation
    added = _additions(plan, tier)
    refusals: list[RefusedChange] = []
    if tier.is_chained:
        tier.annotations = list(_in_chains(plan, known, added, refusals))
    else:
        new = (a for side in SIDES for gap in added[side].values() for a in gap)
        tier.annotations = [*known, *dict.fromkeys(new)]
    for annotation in tier.annotations:
        refusals += _combine(plan, annotation)
    return refusals


def _additions(plan: MergePlan, tier: PlannedTier) -> dict[int, dict[_Gap, list[Planned]]]:
    """What each side added. What both added at one place is one annotation."""
    added: dict[int, dict[_Gap, list[Planned]]] = {side: defaultdict(list) for side in SIDES}
    by_place: dict[Hashable, Planned] = {}
    is_chained, is_single = tier.is_chained, tier.any_version.kind == "symbolic_association"
    for side in SIDES:
        track, seen = tier.versions[side], Counter[Hashable]()
        for parent, items in by_parent(track.items if track else ()).items():
            gap: _Gap = (plan.planned.get(parent), None)
            for item in items:
                if item in plan.planned:
                    gap = (gap[0], plan.planned[item])
                    continue
                label = None if item.span or is_single else item.label
                place = (gap if is_chained else None, item.start, item.end, label)
                seen[place] += 1
                new = Planned(tier, [None, None, None], item)
                annotation = plan.planned[item] = by_place.setdefault((place, seen[place]), new)
                annotation.versions[side] = item
                added[side][gap].append(annotation)
    return added


def _in_chains(
    plan: MergePlan,
    known: list[Planned],
    added: dict[int, dict[_Gap, list[Planned]]],
    refusals: list[RefusedChange],
) -> Iterator[Planned]:
    def inserted(gap: _Gap) -> list[Planned]:
        first, second = (added[side].get(gap, []) for side in (plan.winner, plan.loser))
        if not (first and second):
            return first or second
        both = list(dict.fromkeys([*first, *second]))
        if all(annotation.item.span for annotation in both):
            return sorted(both, key=lambda annotation: annotation.item.span or ())
        for longer, shorter in ((first, second), (second, first)):
            rest = iter(longer)
            if all(annotation in rest for annotation in shorter):
                return longer
        refusals.append((both, "both sides added annotations at this place"))
        return both

    chains: dict[Planned | None, list[Planned]] = defaultdict(list)
    for annotation in known:
        chains[plan.planned.get(annotation.item.parent)].append(annotation)
    for parent in dict.fromkeys([*chains, *(gap[0] for side in SIDES for gap in added[side])]):
        yield from inserted((parent, None))
        anchors: dict[int, Planned | None] = dict.fromkeys(SIDES)
        for annotation in chains.get(parent, ()):
            yield annotation
            yield from inserted((parent, annotation))
            for side in SIDES:
                if annotation.versions[side]:
                    anchors[side] = annotation
                elif not (annotation.versions[other(side)] or annotation.item.span):
                    # Deleted on both sides, but on this one it may have been split or rewritten.
                    successors = added[side].get((parent, anchors[side]), [])
                    if alone := [a for a in successors if not a.versions[other(side)]]:
                        refusals.append(([annotation, *alone], DELETED_AND_CHANGED))


def _combine(plan: MergePlan, annotation: Planned) -> list[RefusedChange]:
    base, stored, incoming = annotation.versions
    if stored is None or incoming is None:
        survivor = stored or incoming
        annotation.is_kept = base is None
        annotation.item = survivor or annotation.item
        annotation.parent = plan.planned.get(annotation.item.parent)
        is_disputed = base and survivor and is_edited(base, survivor)
        return [([annotation], DELETED_AND_CHANGED)] if is_disputed else []
    sides = {STORED: stored, INCOMING: incoming}
    parents = [plan.planned.get(item.parent) if item else None for item in annotation.versions]
    annotation.parent = parents[changed_side(*parents) or plan.winner]
    if side := changed_side(base and _content(base), _content(stored), _content(incoming)):
        annotation.item = sides[side]
        return []
    label = changed_side(base and base.label, stored.label, incoming.label)
    start = changed_side(base and base.start, stored.start, incoming.start)
    end = changed_side(base and base.end, stored.end, incoming.end)
    if label is None:
        cause = "both sides changed the label" if base else "both sides added an annotation here"
        plan.clash([annotation], cause, lambda item: item.label)
    if start is None or end is None:
        plan.clash([annotation], "both sides moved the same boundary")
    labelled, start_from, end_from = (sides[side or plan.winner] for side in (label, start, end))
    annotation.item = placed(labelled, start_from, end_from)
    annotation.item.details = _details(
        plan, annotation, labelled if stored.label != incoming.label else None
    )
    return []


def _details(plan: MergePlan, annotation: Planned, relabelled: OutlineAnnotation | None) -> Details:
    versions = [item.details if item else NO_DETAILS for item in annotation.versions]
    details, disputed = merged_details(versions, plan.winner)
    if relabelled:
        # ELAN shows the entry's value, so the link to a vocabulary must go with its label.
        link = relabelled.details.get(VOCABULARY_LINK)
        details = {name: value for name, value in details.items() if name != VOCABULARY_LINK}
        details |= {VOCABULARY_LINK: link} if link else {}
        links = [version.get(VOCABULARY_LINK) for version in versions]
        is_relinked = links[BASE] and not {links[BASE], link, None}.issuperset(links)
        disputed = [name for name in disputed if name != VOCABULARY_LINK]
        disputed += [VOCABULARY_LINK] if is_relinked and not annotation.has_clashed else []
    if disputed:
        plan.clash(
            [annotation],
            f"both sides changed its {', '.join(disputed)}",
            lambda item: ", ".join(item.details.get(name, "") for name in disputed),
        )
    return details
