"""A transcript of any format, ready to be compared and merged."""

from pathlib import Path

from ordcorpus.ingest.readers.transcripts import TranscriptFile, read_annotations, without_findings
from ordcorpus.merging import Snapshot
from ordcorpus.merging.document_outline import document_outline
from ordcorpus.merging.outline import Outline


def snapshot_of(content: bytes, path: Path, encoding: str | None = None) -> Snapshot:
    reader = TranscriptFile(content, path, encoding).reader
    merger = reader.merger()

    def parse(data: bytes) -> Outline:
        if merger is None:
            return document_outline(read_annotations(data, path, encoding))
        return merger.outline(without_findings(data, path, encoding), path, encoding)

    return Snapshot(content, path, encoding, reader.title, parse, merger)
