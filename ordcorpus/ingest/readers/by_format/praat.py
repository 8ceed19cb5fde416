"""Praat's TextGrids."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ordcorpus.formats.io.decoding import encoding_note
from ordcorpus.formats.speech.findings_tier import FINDINGS_TIER, leave_out_findings
from ordcorpus.formats.speech.recordings import MediaAccess
from ordcorpus.formats.speech.textgrid import (
    read_textgrid,
    read_whole_textgrid,
    textgrid_encoding,
    without_gaps,
)
from ordcorpus.formats.speech.textgrid_writing import with_gaps, write_whole_textgrid
from ordcorpus.formats.speech.tier_writing import ConversionLosses
from ordcorpus.formats.speech.timelines import for_timeline
from ordcorpus.ingest.readers.transcripts import (
    StopsBetween,
    TranscriptFile,
    TranscriptReader,
    joined,
)
from ordcorpus.model.document import Annotation, Document, Media, Tier

if TYPE_CHECKING:
    from ordcorpus.merging import Merger

# Praat takes all before the first string for a comment.
_OPENING = re.compile(r'ooBinaryFile|[^"]{0,2000}+"(?:ooTextFile|Praat chronological)')


class PraatReader(TranscriptReader):
    title = "TextGrid"
    extensions = (".TextGrid",)
    partner_extension = ".eaf"

    def recognises(self, start: str) -> bool:
        return bool(_OPENING.match(start))

    def read(self, file: TranscriptFile) -> Document:
        encoding = textgrid_encoding(file.content, file.path, file.encoding)
        file.notes += encoding_note(encoding)
        return read_textgrid(file.content, file.path, encoding)

    def read_as_it_stands(self, file: TranscriptFile) -> Document:
        return read_whole_textgrid(file.content, file.path, file.encoding)

    def tidied(self, as_it_stands: Document) -> Document:
        return without_gaps(as_it_stands)

    def media(self, file: TranscriptFile) -> list[Media]:
        """A TextGrid has no links, so it need not be read."""
        return []

    def write(self, document: Document, changes: ConversionLosses) -> bytes:
        from ordcorpus.formats.speech.praatio_objects import write_textgrid
        from ordcorpus.ingest.speech.tiers.converted import named_for_praat

        document = for_timeline(document, changes, has_types=False)
        return write_textgrid(named_for_praat(document, changes), changes)

    def convert(
        self, files: Sequence[TranscriptFile], added: Sequence[Tier], changes: ConversionLosses
    ) -> bytes:
        """Unlabelled intervals keep their boundaries, and labels their trigraphs."""
        documents = [file.document(as_it_stands=True) for file in files]
        return self.write(joined(documents, added), changes)

    def with_findings(
        self, file: TranscriptFile, stops: StopsBetween, access: MediaAccess
    ) -> bytes:
        whole = file.document(as_it_stands=True)
        span = whole.span or (0, 0)
        marks = [Annotation(label, a, b) for a, b, label in stops(*span) if a != b]
        tier = Tier(FINDINGS_TIER, "interval", with_gaps(marks, span), span=whole.span)
        return write_whole_textgrid(replace(whole, tiers=[*whole.tiers, tier]))

    def without_findings(self, file: TranscriptFile) -> bytes:
        whole = self.read_as_it_stands(file)
        rest = leave_out_findings(whole)
        return file.content if len(rest.tiers) == len(whole.tiers) else write_whole_textgrid(rest)

    def merger(self) -> "Merger":
        from ordcorpus.merging.textgrid_merger import TextGridMerger

        return TextGridMerger()


READER = PraatReader()
