"""The transcripts on disk that `convert` and `edit` are given."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from ordcorpus.analyses.framework.parameters import Help
from ordcorpus.errors import OrdcorpusError, SourceError, message_of
from ordcorpus.export.destination import Destination
from ordcorpus.formats.io.decoding import checked_encoding
from ordcorpus.ingest.config import Importer
from ordcorpus.ingest.discovery import discover
from ordcorpus.ingest.importer_files import load_importer, transcript_importers
from ordcorpus.ingest.readers.transcripts import TranscriptFile, read_annotation_file
from ordcorpus.ingest.speech.table_discovery import table_importer, take_timed_tables
from ordcorpus.messages import edited, without_topic

TextColumn = Annotated[
    str | None, Help("The column with the speech, in a table with times.", metavar="NAME")
]


@dataclass(frozen=True)
class SourceFiles:
    paths: list[Path]
    refused: dict[Path, str]
    notes: list[str]
    top: Path | None
    """The folder that holds them all, whose subfolders are made again for the new files."""
    encoding: str | None
    tables: list[Path]
    """Those with times. They are not among the `paths`."""
    table_importer: Importer

    @classmethod
    def find(
        cls,
        given: Sequence[Path],
        output: Path | None,
        encoding: str | None,
        text_column: str | None,
        *,
        verb: str,
        importer: str | None = None,
        skip: Sequence[Path] = (),
    ) -> "SourceFiles":
        """What an earlier run left in an `output` folder among them is no source."""
        importers = [load_importer(importer)] if importer else transcript_importers()
        found = discover(given, importers, forced=False, skip=skip)
        of_tables = table_importer(encoding, text_column)
        tables = take_timed_tables(found.refused, of_tables, skip)
        for path in given:
            # A file that is named is read whatever its extension, or its reader says why not.
            named = path.parent.resolve() / path.name
            is_alone = len(given) == 1 and path.is_file() and not of_tables.claims(path)
            if is_alone and found.refused.pop(named, ""):
                found.importers[named] = importers[0]
                found.named.add(named)
        # Another format's file that lies in a folder is not asked for by that importer.
        paths = [
            path
            for path in found.importers
            if not importer or path in found.named or importers[0].claims(path)
        ]
        if output and any(top in output.resolve().parents for top in found.folders):
            paths = [path for path in paths if output.resolve() not in path.parents]
            tables = [path for path in tables if output.resolve() not in path.parents]
        refused = {
            path: edited(
                without_topic("import options", cause),
                lambda text: text.replace("to import", f"to {verb}"),
            )
            for path, cause in found.refused.items()
        }
        try:
            top = Path(
                os.path.commonpath([*found.folders, *(path.parent for path in paths + tables)])
            )
        except ValueError:  # There are none, or they are on several drives.
            top = None
        found.passed_over -= Counter(path.suffix.lower() for path in tables)
        notes = [note.partition(";")[0].removesuffix(".") + "." for note in found.notes()]
        encoding = encoding and checked_encoding(encoding)
        return cls(paths, refused, notes, top, encoding, tables, of_tables)

    def opened(self, path: Path) -> TranscriptFile:
        return TranscriptFile(read_annotation_file(path), path, self.encoding)

    def name_of(self, path: Path, suffix: str | None = None) -> str:
        """Its place in the new folder."""
        path = path.with_suffix(suffix) if suffix else path
        if self.top is None:
            return path.as_posix().replace(":", "").lstrip("/")
        return path.relative_to(self.top).as_posix()

    def report_refusals(self, destination: Destination) -> None:
        for path, cause in self.refused.items():
            destination.report(path, "refused", cause, None)


def reason_of(error: OrdcorpusError) -> str:
    """For a row of a report, which names the file itself."""
    return error.reason if isinstance(error, SourceError) else message_of(error)
