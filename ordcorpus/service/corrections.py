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
from ordcorpus.ingest.importer import Importer, load_importer
from ordcorpus.ingest.importing import Request, import_files
from ordcorpus.model.upload_places import place_for_upload
from ordcorpus.model.values import composed
from ordcorpus.results.result import Result
from ordcorpus.service import media
from ordcorpus.service.origins import Origins, origins, stored_files, stored_origins
from ordcorpus.service.refusals import without_places
from ordcorpus.service.settings import Served

# What browsers and file managers add to the name of a second file: talk (1), talk - Copy (2).
_MARKS_OF_A_COPY = re.compile(r"( ?\(\d{1,3}\)|( [-–—])? (copy|копия|コピー)( \d+)?|のコピー)+$")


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


def imported(corpus: Corpus, served: Served, uploads: Sequence[Path]) -> Result:
    """Add a file or a pair to the corpus, in place of the document of that name if there is one."""
    _refuse_unfit(uploads)
    known = stored_origins(served)
    if len(namesakes := media.namesakes(known, uploads[0])) > 1:
        raise UsageError(
            f"{uploads[0].name} could replace {listing(namesakes)}; "
            "whoever runs the service must import it"
        )
    if not namesakes:
        _refuse_a_renamed_copy(known, uploads[0])
    rules, home = rules_for(known, uploads[0]), media.home_for_upload(known, uploads[0])
    if rules.tiers.speaker_from_folder and home is None:
        raise UsageError("this corpus names speakers by folders, and an upload has no folder")
    folder = place_for_upload(uploads[0].parent, home)
    folder.mkdir(parents=True, exist_ok=True)
    # A partner that kept its old path would let the next import of that folder undo the correction.
    paths = [Path(shutil.copy(own, folder)) for own in with_stored_partner(known, served, uploads)]
    report = import_files(served.location, Request(paths, rules, replace=True))
    rows, sent = (_without_paths(row, served) for row in report), {own.name for own in uploads}
    return Result(
        pa.Table.from_pylist([row for row in rows if row["file"] in sent]),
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


def _refuse_a_renamed_copy(known: Origins, upload: Path) -> None:
    """Beside the document that it corrects, it would have that speech counted twice."""
    own = upload.stem.casefold()
    meant = {own, _MARKS_OF_A_COPY.sub("", own)}
    for origin in known.values():
        if (stem := composed(origin.paths[0].stem)).casefold() in meant:
            raise UsageError(
                f"nothing was imported: {upload.name} looks like a copy of {stem}, which the "
                f"corpus has. To replace that, rename it to {stem}{upload.suffix}. If it is "
                "another recording, give it a name of its own"
            )


def _refuse_unfit(uploads: Sequence[Path]) -> None:
    for path in uploads:
        if path.suffix.lower() not in (".eaf", ".textgrid"):
            raise SourceError(path, "only ELAN files (.eaf) and TextGrids can be uploaded here")
    if len({path.stem for path in uploads}) != 1:
        raise UsageError("upload one file, or an ELAN file and the TextGrid of the same name")
