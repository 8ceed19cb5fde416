"""One state of one file, and what a format adds to merging."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ordcorpus.merging.clashes import INCOMING, STORED
from ordcorpus.merging.outline import Details, Outline, OutlineAnnotation
from ordcorpus.merging.plan import MergePlan, Planned


class Merger:
    """Tiers and annotations are merged alike in every format. This does the rest.

    `versions` are the outlines of the base, the stored and the incoming file.
    """

    def outline(self, data: bytes, path: Path, encoding: str | None) -> Outline:
        """It must hold all that a user made: files with equal outlines count as the same."""
        raise NotImplementedError

    def content(
        self,
        merged: Outline,
        plan: MergePlan,
        items: Mapping[Planned, OutlineAnnotation],
        versions: Sequence[Outline],
    ) -> bytes:
        """The merged file. `items` has what each planned annotation became in `merged`."""
        raise NotImplementedError

    def comparable_incoming(self, versions: Sequence[Outline]) -> Outline:
        """The incoming version, without the differences that its program made by chance."""
        return versions[INCOMING]

    def merged_details(self, plan: MergePlan, versions: Sequence[Outline]) -> Details:
        """The details of the whole file. Clashes go into the plan."""
        return versions[STORED].details


@dataclass(eq=False)
class Snapshot:
    """A transcript's bytes, which are parsed when first needed, and once."""

    content: bytes
    path: Path
    encoding: str | None
    title: str
    """What messages call a file of its format."""
    parse: Callable[[bytes], Outline]
    merger: Merger | None
    """Without one, the outline may lack some of what the file holds."""

    @cached_property
    def outline(self) -> Outline:
        return self.parse(self.content)
