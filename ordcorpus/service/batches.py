"""Previewing and importing the files that a user has dropped in, in a worker."""

import filecmp
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from ordcorpus.api.corpus import Corpus
from ordcorpus.formats.speech.recordings import is_recording_name
from ordcorpus.ingest.identity.matching import Answers
from ordcorpus.ingest.options import ImportOptions
from ordcorpus.ingest.pipeline import ImportRequest, import_files
from ordcorpus.ingest.readers.reading import Sizes
from ordcorpus.service.api.errors import without_places
from ordcorpus.service.corrections import report_rows
from ordcorpus.service.settings import ServedCorpus
from ordcorpus.store import fields
from ordcorpus.store.added_files import former_place, remember_place
from ordcorpus.store.connect import transaction
from ordcorpus.store.location import Folder
from ordcorpus.util.progress import progress_to

SHEET_KINDS = {
    "metadata": "a row for each document",
    "speakers": "a row for each speaker",
    "texts": "a text in each row",
    "codes": "a coded concordance",
}
_FAILURES = ("refused", "held back")
_NAMESAKE = (
    "A file of this name was added before, and this one would take its place. Nothing is imported "
    "until you rename it and drop it in again, leave it out, or tick “Replace stored versions”."
)
# Further processes would outlast the job, and take the cores from other users.
_ONE_PROCESS = Sizes(parallel_from_bytes=1 << 62)


class Choices(NamedTuple):
    """How the files are to be read."""

    importer: str | None
    options: ImportOptions
    sheets: Mapping[str, str]
    """Each table's kind, by its name."""
    answers: Answers


class Batch(NamedTuple):
    folder: Path
    names: Sequence[str]
    """The files' paths in the folder."""
    choices: Choices
    user: str
    progress_file: Path

    def kind_of(self, name: str) -> str:
        return self.choices.sheets.get(name, "texts")


class AdditionReport(NamedTuple):
    rows: list[dict[str, str]]
    notes: Sequence[str] = ()
    tiers: pa.Table | None = None
    """A row for each tier name and role."""

    @property
    def failed(self) -> set[str]:
        return {row["file"] for row in self.rows if row["status"] in _FAILURES}


def held_back(corpus: Corpus, served: ServedCorpus, batch: Batch) -> AdditionReport | None:
    """The files that would take another's place. People give unrelated files the same name."""
    home = served.location.files_folder.resolve()
    with transaction(served.location) as database:
        sheets = {sheet.path for sheet in fields.sheets(database)}

    def has_namesake(name: str) -> bool:
        if (home / name).exists():
            return not filecmp.cmp(home / name, batch.folder / name, shallow=False)
        # A coded concordance is meant to come again, and a row that it lacks takes nothing back.
        return home / name in sheets and batch.kind_of(name) != "codes"

    names = filter(has_namesake, batch.names)
    rows = [{"file": name, "status": "held back", "message": _NAMESAKE} for name in names]
    return AdditionReport(rows) if rows else None


def previewed(corpus: Corpus, served: ServedCorpus, batch: Batch) -> AdditionReport:
    """The files are read where they wait, so a preview touches nothing of the corpus's."""
    held = held_back(corpus, served, batch)
    if held and not batch.choices.answers.replace:
        return held
    report, replacing = _read(served, batch, dry_run=True), held.failed if held else ()
    for row in report.rows:
        if row["file"] in replacing and row["status"] not in _FAILURES:
            row.update(status="replaced", message="It takes the place of the one of its name.")
    return report


def imported(corpus: Corpus, served: ServedCorpus, batch: Batch) -> AdditionReport:
    if isinstance(served.location, Folder) and not former_place(served.location):
        remember_place(served.location)
    return _read(served, batch, dry_run=False)


def _read(served: ServedCorpus, batch: Batch, *, dry_run: bool) -> AdditionReport:
    folder, choices = batch.folder.resolve(), batch.choices
    recordings = set(filter(is_recording_name, batch.names))
    if not (names := [name for name in batch.names if name not in recordings]):
        return AdditionReport(_recording_rows(sorted(recordings), set()))
    of_kind = {kind: [n for n in names if batch.kind_of(n) == kind] for kind in SHEET_KINDS}
    # A zip file's folder is named whole, so that what no importer reads is passed over. But
    # only a file that is named can be called new.
    named = {n if choices.answers.new else n.partition("/")[0] for n in of_kind["texts"]}
    request = ImportRequest(
        [folder / name for name in sorted(named)],
        choices.importer,
        choices.options,
        metadata=[folder / name for name in of_kind["metadata"]],
        speakers=[folder / name for name in of_kind["speakers"]],
        answers=replace(choices.answers, bring_back=len(of_kind["texts"]) == 1),
        dry_run=dry_run,
        sizes=_ONE_PROCESS,
        codes=[folder / name for name in of_kind["codes"]],
        author=batch.user,
    )

    def tell(stage: str, share: float | None) -> None:
        batch.progress_file.write_text(json.dumps([stage, share]))

    with progress_to(tell):
        result = import_files(served.location, request)
    rows = report_rows(result, served)
    for row, path in zip(rows, map(Path, result.table["file"].to_pylist()), strict=True):
        # A report shortens the paths under the working directory.
        if (path := path.resolve()).is_relative_to(folder):
            row["file"] = path.relative_to(folder).as_posix()
        row["message"] = without_places(row["message"], served, folder)
    rows += _recording_rows(sorted(recordings), AdditionReport(rows).failed)
    notes = [without_places(note, served, folder) for note in result._note_messages]
    tiers = result.tables.get("tiers")
    return AdditionReport(rows, notes, tiers and _by_name(tiers))


def _recording_rows(names: Sequence[str], failed: set[str]) -> list[dict[str, str]]:
    """A recording waits with its transcript, or an earlier one would get the wrong sound."""
    waiting = {Path(name).with_suffix("") for name in failed}
    return [
        {"file": name, "status": "held back", "message": "Its transcript stays out."}
        if Path(name).with_suffix("") in waiting
        else {
            "file": name,
            "status": "kept",
            "message": "a recording, for transcripts that name it",
        }
        for name in names
    ]


def _by_name(tiers: pa.Table) -> pa.Table:
    sums: list[Any] = [("reason", "first"), ("file", "count_distinct")]
    table = tiers.group_by(["tier", "role"], use_threads=False).aggregate(sums)
    return table.rename_columns(["tier", "role", "reason", "files"])
