"""Checking and importing uploaded ELAN and Praat files, in a worker, by their corpus's rules."""

import re
import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from ordcorpus.checks.checking import check
from ordcorpus.checks.report import Report
from ordcorpus.corpus import Corpus
from ordcorpus.errors import SourceError, UsageError, listing
from ordcorpus.export.stored import Archive, archive_of
from ordcorpus.ingest.importer import Importer, load_importer
from ordcorpus.ingest.importing import Request, import_files
from ordcorpus.results.result import Result
from ordcorpus.service import media
from ordcorpus.service.refusals import without_places
from ordcorpus.service.settings import Served


def rules_for(archive: Archive, upload: Path) -> Importer:
    """The importer of the document that it corrects, or else of most transcripts."""
    names = media.namesakes(archive, upload) or sorted(archive.transcripts)
    usual = Counter(archive.source_of[name].importer_id for name in names).most_common(1)
    return archive.importers[usual[0][0]] if usual else load_importer("speech")


def checked(
    corpus: Corpus, served: Served, uploads: Sequence[Path], annotate: Path | None = None
) -> Report:
    """`uploads` is a file or a pair. The folder `annotate` gets copies with the findings."""
    _refuse_unfit(uploads)
    with archive_of(corpus._subject()) as archive:
        rules, home = rules_for(archive, uploads[0]), media.home_for_upload(archive, uploads[0])
    with media.within_reach(served, home, is_upload=True):
        report = check(uploads, importer=rules, annotate=annotate)
    provenance = {**report.provenance, "paths": [path.name for path in uploads]}
    return replace(report, provenance=provenance, notes=report.notes[:1], inputs=())


def imported(corpus: Corpus, served: Served, uploads: Sequence[Path]) -> Result:
    """Add a file or a pair to the corpus, in place of the document of that name if there is one."""
    _refuse_unfit(uploads)
    with archive_of(corpus._subject()) as archive:
        if len(namesakes := media.namesakes(archive, uploads[0])) > 1:
            raise UsageError(
                f"{uploads[0].name} could replace {listing(namesakes)}; "
                "whoever runs the service must import it"
            )
        rules, home = rules_for(archive, uploads[0]), media.home_for_upload(archive, uploads[0])
    if rules.tiers.speaker_from_folder and home is None:
        raise UsageError("this corpus names speakers by folders, and an upload has no folder")
    folder = media.place_for_upload(uploads[0].parent, home)
    folder.mkdir(parents=True, exist_ok=True)
    paths = [Path(shutil.copy(path, folder)) for path in uploads]
    report = import_files(served.location, Request(paths, rules, replace=True))
    return Result(
        pa.Table.from_pylist([_without_paths(row, served) for row in report]),
        provenance={"analysis": "import", "corpus": served.name, "importer": rules.name},
        notes=report.notes,
        ok=report.ok,
    )


def _without_paths(row: dict[str, str], served: Served) -> dict[str, str]:
    file = Path(row["file"]).name
    if row["status"] == "moved":
        return {"file": file, "status": "unchanged", "message": ""}
    # A twin's path is in a folder that only the corpus knows.
    message = re.sub(r"(?<=the same bytes as ).*[\\/]", "", row["message"])
    return {"file": file, "status": row["status"], "message": without_places(message, served)}


def _refuse_unfit(uploads: Sequence[Path]) -> None:
    for path in uploads:
        if path.suffix.lower() not in (".eaf", ".textgrid"):
            raise SourceError(path, "only ELAN files (.eaf) and TextGrids can be uploaded here")
    if len({path.stem for path in uploads}) != 1:
        raise UsageError("upload one file, or an ELAN file and the TextGrid of the same name")
