"""Checking and importing uploaded ELAN and Praat files, in a worker, by their corpus's rules."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from ordcorpus.checks.checking import check
from ordcorpus.checks.report import Report
from ordcorpus.corpus import Corpus
from ordcorpus.errors import SourceError, UsageError
from ordcorpus.ingest.importer import Importer, load_importer
from ordcorpus.ingest.importing import Request, import_files
from ordcorpus.ingest.matching import Answers
from ordcorpus.results.result import Result
from ordcorpus.service import media
from ordcorpus.service.origins import Origins, origins, stored_files
from ordcorpus.service.refusals import without_places
from ordcorpus.service.settings import Served


def rules_for(known: Origins, upload: Path) -> Importer:
    """The importer of the document that it corrects, or else of most transcripts."""
    importers = [known[name].importer for name in media.namesakes(known, upload) or known]
    usual = Counter(map(id, importers))
    return max(importers, key=lambda own: usual[id(own)]) if known else load_importer("speech")


def with_stored_partner(known: Origins, served: Served, uploads: Sequence[Path]) -> list[Path]:
    """Half of a pair goes with the corpus's other half, which is put beside it."""
    upload, namesakes = uploads[0], media.namesakes(known, uploads[0])
    if len(uploads) > 1 or len(namesakes) != 1 or len(known[namesakes[0]].paths) == 1:
        return list(uploads)
    partners = {
        upload.with_suffix(file.path.suffix): file.content
        for file in stored_files(served, namesakes[0])
        if file.path.suffix.lower() != upload.suffix.lower()
    }
    for path, content in partners.items():
        path.write_bytes(content)
    return sorted([upload, *partners], key=lambda path: path.suffix.lower())


def checked(
    corpus: Corpus, served: Served, uploads: Sequence[Path], annotate: Path | None = None
) -> Report:
    """`uploads` is a file or a pair. The folder `annotate` gets copies with the findings."""
    _refuse_unfit(uploads)
    known = origins(corpus, served)
    paths = with_stored_partner(known, served, uploads)
    with media.within_reach(served, media.home_for_upload(known, uploads[0]), is_upload=True):
        report = check(paths, importer=rules_for(known, uploads[0]), annotate=annotate)
    provenance = {**report.provenance, "paths": [path.name for path in uploads]}
    partners = [
        f"It was checked with the corpus's {own.name}." for own in paths if own not in uploads
    ]
    return replace(
        report, provenance=provenance, notes=(report.notes[0], *partners), inputs=tuple(paths)
    )


def imported(
    corpus: Corpus, served: Served, uploads: Sequence[Path], user: str, answers: Answers
) -> Result:
    """Add a file or a pair to the corpus, or merge it into the document that it corrects."""
    _refuse_unfit(uploads)
    report = import_files(served.location, Request(uploads, answers=answers, uploader=user))
    rows = [
        {**row, "file": Path(row["file"]).name, "message": without_places(row["message"], served)}
        for row in report
    ]
    return Result(
        pa.Table.from_pylist(rows),
        {name: table for name, table in report.tables.items() if name == "clashes"},
        provenance={"analysis": "import", "corpus": served.name},
        notes=report.notes,
        ok=report.ok,
    )


def _refuse_unfit(uploads: Sequence[Path]) -> None:
    for path in uploads:
        if path.suffix.lower() not in (".eaf", ".textgrid"):
            raise SourceError(path, "only ELAN files (.eaf) and TextGrids can be uploaded here")
    if len({path.stem for path in uploads}) != 1:
        raise UsageError("upload one file, or an ELAN file and the TextGrid of the same name")
