"""`edit`: showing the changes, and writing them into a folder or as new versions in a corpus."""

from collections.abc import Iterable, Sequence
from dataclasses import replace as replaced
from pathlib import Path
from typing import Annotated, Any

import pyarrow as pa

from ordcorpus.analyses.framework.parameters import Help
from ordcorpus.errors import SourceError, UsageError, counted
from ordcorpus.export.destination import Destination, ExportStatus
from ordcorpus.export.editing.edits import Change, Edited, Edits, LabelMatch, Pairs, for_editing
from ordcorpus.export.transcript_files import SourceFiles, TextColumn
from ordcorpus.formats.speech.editing.splicing import EditedFile
from ordcorpus.formats.tables.editing import EditedTable
from ordcorpus.messages import advise
from ordcorpus.results.result import Result
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.util.arguments import Paths, StrPath, listed, paths_in
from ordcorpus.util.arrays import from_rows
from ordcorpus.util.paths import output_path
from ordcorpus.version import VERSION

_Names = str | Sequence[str]
Match = Annotated[
    LabelMatch, Help("Whether the old text is whole words, a whole label, or any part.")
]
Tiers = Annotated[
    _Names, Help("Replace only on this tier; * stands for anything.", metavar="PATTERN")
]
RenamedTiers = Annotated[_Names, Help("Give a tier another name.", metavar="OLD=NEW")]
CopiedTiers = Annotated[_Names, Help("Copy a tier under another name.", metavar="OLD=NEW")]
DroppedTiers = Annotated[
    _Names, Help("Leave out this tier; * stands for anything.", metavar="PATTERN")
]

_CHANGES = pa.schema(
    (name, pa.float64() if name in ("start", "end") else pa.string())
    for name in ("file", *Change._fields)
)


def edit(
    *paths: Paths,
    replace: Pairs = (),
    match: Match = "word",
    tier: Tiers = (),
    rename_tier: RenamedTiers = (),
    copy_tier: CopiedTiers = (),
    drop_tier: DroppedTiers = (),
    into: Annotated[StrPath | None, Help("Write the files here.", metavar="FOLDER")] = None,
    overwrite: Annotated[bool, Help("Overwrite different files in that folder.")] = False,
    encoding: Annotated[str | None, Help("A TextGrid's; without it, it is detected.")] = None,
    text_column: TextColumn = None,
) -> Result:
    """Replace labels, and rename, copy or drop tiers, in ELAN and Praat files and in tables.

    Without `into`, nothing is written. The side table `changes` lists each change.

    Args:
        *paths: Files, folders and patterns such as drafts/*.eaf. They are never changed.
        replace: Old and new texts, as in {"colour": "color"}.

    Example:
        >>> report = ordcorpus.edit("samples/draft", rename_tier="Frase=Phrase", into="renamed")
        >>> [row["message"] for row in report][0]
        '1 tier renamed'
    """
    if not (given := paths_in(*paths)):
        raise UsageError("name the files or folders to edit")
    edits = Edits(replace, match, *map(listed, (tier, copy_tier, drop_tier, rename_tier)))
    folder = output_path(into) if into else None
    sources = SourceFiles.find(given, folder, encoding, text_column, verb="edit", importer="speech")
    files = [*sources.paths, *sources.tables]
    if folder and any(path.parent == folder.resolve() for path in files):
        raise UsageError(f"{folder} holds the files themselves; name another folder")
    destination = Destination(folder or Path(), None, files, replace=overwrite, option="overwrite")
    sources.report_refusals(destination)
    outcomes: dict[Path, Edited] = {}
    for path in files:
        try:
            outcomes[path] = edits.applied_to(_opened(path, sources))
        except SourceError as error:
            destination.report(path, "refused", error.reason, path.stem)
    edits.refuse_unknown_tiers()
    for path, edited in outcomes.items():
        name = sources.name_of(path)
        if folder:
            message = edited.summary or "copied, with nothing to change"
            destination.deliver(name, edited.content, path.stem, [message])
        else:
            status: ExportStatus = "to change" if edited.changes else "unchanged"
            destination.report(path, status, edited.summary, path.stem)
    changes = ((sources.name_of(path), edited.changes) for path, edited in outcomes.items())
    advice = (
        [] if folder else [advise("Nothing was written; {into:FOLDER} writes the files there.")]
    )
    return _report(
        destination, changes, [*sources.notes, *advice], {"paths": list(map(str, given))}
    )


def _opened(path: Path, sources: SourceFiles) -> EditedFile:
    if path in sources.tables:
        return EditedTable(path, sources.table_importer.keys, sources.encoding)
    return for_editing(sources.opened(path))


def edit_corpus(
    subcorpus: Subcorpus,
    *,
    replace: Pairs = (),
    match: Match = "word",
    tier: Tiers = (),
    rename_tier: RenamedTiers = (),
    copy_tier: CopiedTiers = (),
    drop_tier: DroppedTiers = (),
    apply: Annotated[bool, Help("In a corpus, store the changes as new versions.")] = False,
) -> Result:
    """Replace labels, and rename, copy or drop tiers, in the ELAN and Praat transcripts.

    Without `apply`, nothing is stored. The side table `changes` lists each change. The files on
    disk are never changed, and `restore` brings an earlier version back.

    Args:
        replace: Old and new texts, as in {"colour": "color"}.

    Example:
        >>> changes = corpus.edit(replace={"ну вот": "ну и вот"}, tier="Frase").side("changes")
        >>> {row["change"] for row in changes}
        {'label changed'}
    """
    from ordcorpus.export.editing.versions import edit_stored

    if not subcorpus.takes_whole_documents:
        raise UsageError("whole documents are edited, so choose documents and not speakers")
    edits = Edits(replace, match, *map(listed, (tier, copy_tier, drop_tier, rename_tier)))
    outcomes = edit_stored(subcorpus, edits, apply=apply)
    destination = Destination(Path(), None, (), replace=False)
    for outcome in outcomes:
        destination.report(outcome.path, outcome.status, outcome.message, outcome.document)
    advice = (
        [] if apply else [advise("Nothing was stored; {apply} stores new versions.", apply=True)]
    )
    changes = ((outcome.path.name, outcome.changes) for outcome in outcomes)
    report = _report(destination, changes, advice, subcorpus.provenance())
    return replaced(report, location=subcorpus.location)


def _report(
    destination: Destination,
    changes: Iterable[tuple[str, list[Change]]],
    notes: list[str],
    provenance: dict[str, Any],
) -> Result:
    rows = [(name, *change) for name, own in changes for change in own]
    table = from_rows(rows, _CHANGES)
    provenance = {"analysis": "edit", **provenance, "version": VERSION}
    notes = [f"{counted(len(rows), 'change')}.", *notes]
    return destination.result(provenance, notes, {"changes": table}, verb="edit")
