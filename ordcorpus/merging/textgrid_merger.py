"""What is particular to merging TextGrids: their start and end."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from ordcorpus.merging.outline import Details, Outline, OutlineAnnotation
from ordcorpus.merging.plan import MergePlan, Planned
from ordcorpus.merging.snapshot import Merger
from ordcorpus.merging.spans import merged_span
from ordcorpus.merging.textgrids import textgrid_content, textgrid_outline


class TextGridMerger(Merger):
    def outline(self, data: bytes, path: Path, encoding: str | None) -> Outline:
        return textgrid_outline(data, path, encoding)

    def merged_details(self, plan: MergePlan, versions: Sequence[Outline]) -> Details:
        return merged_span(plan, versions)

    def content(
        self,
        merged: Outline,
        plan: MergePlan,
        items: Mapping[Planned, OutlineAnnotation],
        versions: Sequence[Outline],
    ) -> bytes:
        return textgrid_content(merged)
