"""One state of one file."""

from functools import cached_property
from pathlib import Path

from ordcorpus.formats.speech.annotation_files import is_eaf, without_findings
from ordcorpus.merging.eaf_outline import eaf_outline
from ordcorpus.merging.outline import Outline
from ordcorpus.merging.textgrids import textgrid_outline


class Snapshot:
    """An ELAN file's or a TextGrid's bytes, which are parsed when first needed, and once."""

    def __init__(self, content: bytes, path: Path, encoding: str | None = None) -> None:
        self.content, self.path, self.encoding = content, path, encoding

    @cached_property
    def outline(self) -> Outline:
        data = without_findings(self.content, self.path, self.encoding)
        if is_eaf(data, self.path):
            return eaf_outline(data, self.path)
        return textgrid_outline(data, self.path, self.encoding)
