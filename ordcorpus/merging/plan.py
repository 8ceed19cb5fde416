"""The merged file in the making: each tier and annotation with its three versions."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from ordcorpus.merging.clashes import BASE, Clash, other
from ordcorpus.merging.outline import Details, OutlineAnnotation, OutlineTier, with_times


@dataclass(eq=False)
class PlannedTier:
    versions: list[OutlineTier | None]
    parent: "PlannedTier | None"
    name: str = ""
    details: Details = field(default_factory=dict)
    is_kept: bool = True
    annotations: list["Planned"] = field(default_factory=list)
    """Those that are not kept too. On a chained tier, siblings are in their order."""

    @property
    def any_version(self) -> OutlineTier:
        return next(track for track in reversed(self.versions) if track)

    @property
    def is_chained(self) -> bool:
        return any(track.is_chained for track in self.versions if track)


@dataclass(slots=True, eq=False)
class Planned:
    tier: PlannedTier
    versions: list[OutlineAnnotation | None]
    item: OutlineAnnotation
    """What is to be written. It is replaced, never changed, as it may be one of the versions."""
    parent: "Planned | None" = None
    is_kept: bool = True
    is_settled: bool = False
    """Whether it is there, and where, just as the winning side has it."""
    has_clashed: bool = False


class MergePlan:
    def __init__(self, winner: int) -> None:
        self.winner, self.loser = winner, other(winner)
        self.tiers: list[PlannedTier] = []
        """Parents first."""
        self.planned: dict[OutlineAnnotation | None, Planned] = {}
        """By any of its versions."""
        self.clashes: list[Clash] = []
        self.settled = 0
        self._children: dict[OutlineAnnotation | None, list[Planned]] = defaultdict(list)

    def clash(
        self,
        annotations: Sequence[Planned],
        cause: str,
        show: Callable[[OutlineAnnotation], str] = with_times,
    ) -> None:
        """Note one clash of these annotations, with what each version has of them."""
        base, stored, incoming = (
            " | ".join(map(show, filter(None, items))) if any(items) else None
            for items in zip(*(annotation.versions for annotation in annotations), strict=True)
        )
        first = annotations[0]
        bounds = (first.versions[BASE] or first.item).bounds
        self.clashes.append(Clash(first.tier.name, *bounds, base, stored, incoming, cause))
        for annotation in annotations:
            annotation.has_clashed = True

    def refuse(self, annotations: Sequence[Planned], cause: str) -> None:
        """These cannot all be as planned, so the winning side has its way with them."""
        if not all(annotation.has_clashed for annotation in annotations):
            self.clash(annotations, cause)
        for annotation in annotations:
            self.settle(annotation)

    def settle(self, annotation: Planned) -> None:
        if annotation.is_settled:
            return
        self.settled += 1
        was_kept, version = annotation.is_kept, annotation.versions[self.winner]
        annotation.is_settled, annotation.is_kept = True, version is not None
        if version is None:
            return
        annotation.parent = self.planned.get(version.parent)
        annotation.item = placed(annotation.item, version, version) if was_kept else version
        # What was deleted along with it comes back too.
        for child in () if was_kept else self._children_of(version):
            if child.versions[self.loser] is None:
                self.settle(child)

    def _children_of(self, version: OutlineAnnotation) -> list[Planned]:
        if not self._children:
            for tier in self.tiers:
                for annotation in tier.annotations:
                    if item := annotation.versions[self.winner]:
                        self._children[item.parent].append(annotation)
        return self._children.get(version, [])


def placed(
    item: OutlineAnnotation, start: OutlineAnnotation, end: OutlineAnnotation
) -> OutlineAnnotation:
    """A copy with the start of one version and the end of another."""
    return OutlineAnnotation(
        item.label,
        start.start,
        end.end,
        (start.bounds[0], end.bounds[1]),
        item.typed,
        item.details,
        item.id,
        None,
        item.is_reference,
        start.is_joined,
    )
