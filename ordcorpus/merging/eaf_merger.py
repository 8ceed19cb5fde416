"""What is particular to merging ELAN files: ids, vocabularies and all else outside the tiers."""

from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path

from ordcorpus.merging.clashes import STORED
from ordcorpus.merging.declarations import DELETED, drop_broken_links, keep_declared
from ordcorpus.merging.eaf_content import eaf_content, highest_id
from ordcorpus.merging.eaf_outline import eaf_outline
from ordcorpus.merging.outline import Outline, OutlineAnnotation
from ordcorpus.merging.plan import MergePlan, Planned
from ordcorpus.merging.settings import SettingElement, merged_settings, settings_of
from ordcorpus.merging.snapshot import Merger
from ordcorpus.merging.vocabularies import with_stored_entry_ids


class EafMerger(Merger):
    def outline(self, data: bytes, path: Path, encoding: str | None) -> Outline:
        return eaf_outline(data, path)

    def comparable_incoming(self, versions: Sequence[Outline]) -> Outline:
        return with_stored_entry_ids(*versions)

    def content(
        self,
        merged: Outline,
        plan: MergePlan,
        items: Mapping[Planned, OutlineAnnotation],
        versions: Sequence[Outline],
    ) -> bytes:
        assert merged.xml is not None
        _give_ids(items, versions)
        sides = [_settings(plan, version, items) for version in versions]
        united = merged_settings(sides, plan.winner, plan.clashes) or sides[STORED]
        settings = SettingElement(united.values, dict(united.parts))
        drop_broken_links(settings)
        keep_declared(merged, settings, sides, plan.clashes)
        return eaf_content(merged, settings, merged.xml)


def _give_ids(items: Mapping[Planned, OutlineAnnotation], outlines: Sequence[Outline]) -> None:
    """Stored annotations keep their ids, and the others theirs if nothing has them."""
    everything = [item for outline in outlines for track in outline.tracks for item in track.items]
    unused = (f"a{number}" for number in count(highest_id(everything) + 1))
    taken = set()
    for annotation in sorted(items, key=lambda annotation: annotation.versions[STORED] is None):
        name = (annotation.versions[STORED] or annotation.item).id
        items[annotation].id = next(unused) if not name or name in taken else name
        taken.add(items[annotation].id)


def _settings(
    plan: MergePlan, version: Outline, items: Mapping[Planned, OutlineAnnotation]
) -> SettingElement:
    names = {}
    for item in (item for track in version.tracks for item in track.items if item.links):
        merged = items.get(plan.planned[item]) if item in plan.planned else None
        names[item.id] = merged.id if merged else DELETED
    if version.xml is None:
        return SettingElement({}, {})
    return settings_of(version.xml, lambda name: names.get(name) or name)
