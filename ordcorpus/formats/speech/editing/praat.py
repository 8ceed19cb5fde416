"""Editing a TextGrid's text."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from ordcorpus.errors import SourceError
from ordcorpus.formats.speech.editing.splicing import EditedFile, Relabel, Splice, SplicedText
from ordcorpus.formats.speech.textgrid import (
    read_whole_textgrid,
    textgrid_encoding,
    value_spans,
    without_gaps,
)
from ordcorpus.formats.speech.trigraphs import without_trigraphs
from ordcorpus.model.document import Annotation, Document, Tier

_Span = tuple[int, int]
_TIER_NUMBER = re.compile(r"(?<=item \[)\d+(?=\])")
_TIER_LIST = re.compile(r"[\r\n]+[ \t]*item \[\]: *")
"""The long form has this line before its first tier."""


class _PlacedTier(NamedTuple):
    tier: Tier
    name: _Span
    labels: list[_Span]
    whole: _Span
    """From its first value to its last."""
    lead: str
    """What stands between the value before it and its first, such as "item [2]: class = "."""


class EditedTextGrid(SplicedText, EditedFile):
    def __init__(self, content: bytes, path: Path, encoding: str | None) -> None:
        if content.startswith(b"ooBinaryFile"):
            raise SourceError(path, 'it is binary; in Praat, use "Save as text file" first')
        super().__init__(content, path, textgrid_encoding(content, path, encoding))
        self._is_chronological = '"Praat chronological' in self.text[:2000]

    def _whole(self) -> Document:
        return read_whole_textgrid(self.text.encode(), self.path, "utf-8")

    def document(self) -> Document:
        return without_gaps(self._whole())

    def _layout(self) -> tuple[_Span, list[_PlacedTier]]:
        """Where the number of tiers stands, and where each tier's parts do."""
        tiers, spans = self._whole().tiers, value_spans(self.text)
        # The file's type and class, its start and end, and a flag come before the number.
        place = 4 if self._is_chronological else 6
        if not tiers:
            return (0, 0), []
        size, placed = spans[place - 1], []
        for tier in tiers:
            first, step = place, 2 if tier.kind == "point" else 3
            place += 4 if self._is_chronological else 5 + step * len(tier.annotations)
            labels = spans[first + 4 + step : place : step]
            whole = spans[first][0], spans[place - 1][1]
            lead = self.text[spans[first - 1][1] : whole[0]]
            placed.append(_PlacedTier(tier, spans[first + 1], labels, whole, lead))
        while self._is_chronological and place < len(spans):
            owner = placed[int(float(self.text[slice(*spans[place])])) - 1]
            place += 3 if owner.tier.kind == "point" else 4
            owner.labels.append(spans[place - 1])
        return size, placed

    def _quoted(self, span: _Span, value: str) -> Splice:
        line_end = "\r\n" if "\r\n" in self.text[slice(*span)] else "\n"
        return Splice(*span, '"' + value.replace('"', '""').replace("\n", line_end) + '"')

    def relabel(self, new_label: Relabel) -> None:
        splices = []
        for tier, _, labels, _, _ in self._layout()[1]:
            for typed, span in zip(tier.annotations, labels, strict=True):
                shown = Annotation(without_trigraphs(typed.value), typed.start, typed.end)
                if typed.value and (label := new_label(tier, shown)) is not None:
                    splices.append(self._quoted(span, label))
        self.splice(splices)

    def rename(self, names: Mapping[str, str]) -> None:
        renamed = (placed for placed in self._layout()[1] if placed.tier.name in names)
        self.splice([self._quoted(placed.name, names[placed.tier.name]) for placed in renamed])

    def copy(self, name: str, new_name: str) -> None:
        size, tiers = self._layout()
        blocks = [self.text[slice(*placed.whole)] for placed in tiers]
        place = next(n for n, placed in enumerate(tiers) if placed.tier.name == name)
        (start, end), (first, last) = tiers[place].whole, tiers[place].name
        quoted = self._quoted((0, 0), new_name).text
        blocks.insert(place + 1, self.text[start:first] + quoted + self.text[last:end])
        leads = [placed.lead for placed in tiers]
        leads.insert(place + 1, _TIER_LIST.sub("", leads[place]))
        self._set_tiers(size, tiers, leads, blocks)

    def drop(self, names: Collection[str]) -> None:
        size, tiers = self._layout()
        kept = [placed for placed in tiers if placed.tier.name not in names]
        if not kept:
            raise SourceError(self.path, "no tier would be left, and Praat needs one")
        leads = [tiers[0].lead, *(placed.lead for placed in kept[1:])]
        self._set_tiers(size, tiers, leads, [self.text[slice(*placed.whole)] for placed in kept])

    def _set_tiers(
        self, size: _Span, old: list[_PlacedTier], leads: list[str], blocks: list[str]
    ) -> None:
        if self._is_chronological:
            cause = 'its tiers are interleaved; in Praat, use "Save as text file" first'
            raise SourceError(self.path, cause)
        numbered = (_TIER_NUMBER.sub(str(number), lead) for number, lead in enumerate(leads, 1))
        tiers = "".join(lead + block for lead, block in zip(numbered, blocks, strict=True))
        self.splice([Splice(size[0], old[-1].whole[1], f"{len(blocks)}{tiers}")])
