"""A TextGrid has no parent links, but the times that a conversion made up still show them."""

from bisect import bisect_right
from collections import defaultdict

from ordcorpus.formats.speech.tier_writing import SPEECH, has_estimated_times
from ordcorpus.model.document import Annotation, Document, Tier

_ROUNDING = 0.001
"""In seconds. ELAN keeps only milliseconds."""

_Families = dict[Annotation, list[Annotation]]


def link_estimated_tiers(document: Document) -> Document:
    """Put each tier with estimated times under the tier that it divides most closely."""
    tiers = document.tiers
    # Speech that shares its made-up times with another speaker's is no part of that.
    estimated = [tier for tier in tiers if has_estimated_times(tier) and SPEECH not in tier.name]
    divided = {
        (tier, above): families
        for tier in estimated
        for above in tiers
        if above is not tier and (families := _families(tier, above))
    }
    links: dict[Tier, Tier] = {}
    for tier in estimated:
        # Of two tiers with the same intervals, the earlier is the parent.
        candidates = [
            above
            for above in tiers
            if (tier, above) in divided
            and ((above, tier) not in divided or tiers.index(above) < tiers.index(tier))
        ]
        if candidates:
            links[tier] = min(candidates, key=lambda above: _seconds(divided[tier, above]))
    for tier, above in links.items():
        if tier not in (above, *above.ancestors()):
            tier.parent = above
    written = {a: _span(a) for tier in (*links, *links.values()) for a in tier.annotations}
    for tier in sorted(links, key=lambda tier: len(tier.ancestors())):
        if tier.parent:
            _adopt(tier, divided[tier, tier.parent], written)
    return document


def _span(annotation: Annotation) -> tuple[float, float]:
    return annotation.start or 0.0, annotation.end or 0.0


def _families(tier: Tier, above: Tier) -> _Families:
    """Empty unless every label lies in one above, and most of those begin with their first."""
    parents = sorted(above.labelled(), key=_span)
    starts = [_span(parent)[0] for parent in parents]
    families: _Families = defaultdict(list)
    for annotation in tier.labelled():
        start, end = _span(annotation)
        place = bisect_right(starts, start + _ROUNDING) - 1
        if place < 0 or end > _span(parents[place])[1] + _ROUNDING:
            return {}
        families[parents[place]].append(annotation)
    flush = sum(_span(own[0])[0] - _span(parent)[0] < _ROUNDING for parent, own in families.items())
    return families if 2 * flush >= len(families) else {}


def _seconds(families: _Families) -> float:
    """The parents' durations, each once for every child."""
    return round(sum(_duration(parent) * len(own) for parent, own in families.items()), 3)


def _duration(annotation: Annotation) -> float:
    start, end = _span(annotation)
    return end - start


def _are_even(children: list[Annotation]) -> bool:
    durations = list(map(_duration, children))
    return max(durations) - min(durations) <= 2 * _ROUNDING


def _adopt(tier: Tier, families: _Families, written: dict[Annotation, tuple[float, float]]) -> None:
    """Uneven shares were mostly measured, so they keep their times."""
    is_divided = any(children[1:] for children in families.values())
    tier.kind = "symbolic_subdivision" if is_divided else "symbolic_association"
    tier.annotations = tier.labelled()
    for parent, children in families.items():
        if not _are_even(children):
            tier.kind = "time_subdivision"
            for child in children:
                child.parent = parent
            continue
        for child in children:
            child.parent, child.start, child.end = parent, parent.start, parent.end
            child.timing = "unaligned" if parent.timing == "unaligned" else "inherited"
            # The first or last part may have had no label.
            opens, closes = (
                abs(own - outer) < _ROUNDING
                for own, outer in zip(written[child], written[parent], strict=True)
            )
            child.start_measured = parent.start_measured and opens
            child.end_measured = parent.end_measured and closes
