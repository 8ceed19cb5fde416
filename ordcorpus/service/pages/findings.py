"""An uploaded file's findings, each with its stretch of the timeline. A worker gathers them."""

import base64
import io
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ordcorpus.api.corpus import Corpus
from ordcorpus.checks.findings import Finding
from ordcorpus.checks.sources import short_names
from ordcorpus.errors import SourceError
from ordcorpus.formats.speech.time_origins import clock_leads
from ordcorpus.ingest.identity.matching import Answers
from ordcorpus.model.document import Document
from ordcorpus.service import checking, media
from ordcorpus.service.pages.results import described
from ordcorpus.service.pages.timeline import LATEST, Box, TimelineItem, View, tiers_of, waveform
from ordcorpus.service.pages.wording import UPLOAD_PAGE
from ordcorpus.service.settings import ServedCorpus

MOST_SHOWN = 200


class PlacedFinding(NamedTuple):
    finding: Finding
    stretch: TimelineItem | None = None
    view: View | None = None
    lanes: Sequence[tuple[str, list[Box]]] = ()
    waveform: str = ""


@dataclass(frozen=True)
class Findings:
    names: list[str]
    summary: str
    total: int
    has_errors: bool
    placed: list[PlacedFinding]
    whole: View
    """From the file's start to its last annotation."""
    copies: dict[str, str]
    """The files with the findings tier. They are `data:` URLs, so the server keeps nothing."""
    workbook: str
    provenance: dict[str, str]
    document: str | None
    """The one that the upload corrects."""


def findings(
    corpus: Corpus, served: ServedCorpus, uploads: list[Path], answers: Answers, may_listen: bool
) -> Findings:
    folder = uploads[0].parent.with_name("copies")
    upload = checking.placed_upload(corpus, served, uploads, answers)
    report, source = checking.checked_upload(corpus, served, upload, folder), upload.source
    report = report._worded(UPLOAD_PAGE)
    documents: dict[str, Document] = {}
    for file in source.files:
        # The report has a finding for a file that cannot be read.
        with suppress(SourceError):
            document = file.transcript(source.importer).document(as_it_stands=True)
            documents[upload.names[file.path]] = document
    tiers = {name: tiers_of(document) for name, document in documents.items()}
    leads = dict(zip(documents, clock_leads(list(documents.values())), strict=True))
    links = [link for document in documents.values() for link in document.media]
    recording = may_listen and media.recording_at(corpus, served, source.files[0].path, links)

    def placed(finding: Finding) -> PlacedFinding:
        times = [time for time in (finding.start, finding.end) if time is not None]
        if not times or not all(abs(time) < LATEST for time in times):
            return PlacedFinding(finding)
        view = View.around(times[0], times[-1])
        lanes = [lane for lane in view.lanes(tiers.get(finding.file, [])) if lane[1]]
        lead = leads.get(finding.file, 0.0)
        wave = waveform(recording, View(view.start - lead, view.end - lead)) if recording else ""
        return PlacedFinding(
            finding, TimelineItem("", min(times), max(times), True), view, lanes, wave
        )

    # Where not all can be shown, errors come first.
    gravest = sorted(enumerate(report.findings), key=lambda pair: pair[1].severity != "error")
    shown = [placed(finding) for _, finding in sorted(gravest[:MOST_SHOWN])]
    ends = [item.end for of_file in tiers.values() for _, items in of_file for item in items]
    ends += [finding.stretch.end for finding in shown if finding.stretch]
    report.write(workbook := io.BytesIO(), "xlsx")
    short = short_names(list(upload.names))
    copies = {name: folder / short[path] for path, name in upload.sent.items()}
    return Findings(
        [path.name for path in uploads],
        " ".join(report.notes),
        report.total,
        not report.ok,
        shown,
        View(0, max([1.0, *ends])),
        {name: as_url(copy.read_bytes()) for name, copy in copies.items() if copy.is_file()},
        as_url(workbook.getvalue()),
        described(report.provenance),
        upload.document,
    )


def as_url(content: bytes) -> str:
    return f"data:application/octet-stream;base64,{base64.b64encode(content).decode()}"
