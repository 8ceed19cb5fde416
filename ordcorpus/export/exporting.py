"""`export`: a subcorpus or its hits, into a folder."""

from math import isfinite
from pathlib import Path

from ordcorpus.analyses import ANALYSES
from ordcorpus.errors import UsageError, counted, suggestion
from ordcorpus.export.destination import Destination
from ordcorpus.export.file_names import file_stems, stems_in_folders
from ordcorpus.export.stored import Archive, archive_of
from ordcorpus.export.timed_hits import TimedHits, hit_tiers
from ordcorpus.export.transcripts import write_transcript
from ordcorpus.model.arguments import StrPath
from ordcorpus.results.result import Result
from ordcorpus.search.matches import Matches
from ordcorpus.search.selection import Selection
from ordcorpus.version import VERSION

TARGETS = ("original", "eaf", "textgrid", "wav")


def export(
    subject: Selection | Matches,
    folder: StrPath,
    *,
    to: str = "original",
    tier_name: str | None = None,
    padding: float = 0.0,
    media: StrPath | None = None,
    enclosing: bool = False,
    whole_documents: bool = False,
    replace: bool = False,
) -> Result:
    """Write ELAN and Praat files, or WAV clips of hits, and report on each file.

    A file that cannot be written is refused while the others go on; the result is then not `ok`.
    """
    selection = subject.selection if isinstance(subject, Matches) else subject
    to, media_folder = to.lower(), None if media is None else Path(media).expanduser()
    _check_options(subject, to, tier_name, padding, media_folder, enclosing)
    notes = list(subject.notes)
    if to != "wav" and not selection.takes_whole_documents:
        if not whole_documents:
            raise UsageError(
                f"{' and '.join(map(str, selection.filters))} picks parts of documents, but ELAN "
                "and Praat files are written whole, with everyone's speech; "
                "add --whole-documents if you want that"
            )
        notes.append("The files hold whole documents, with the speech of every speaker in them.")
    hits = TimedHits(subject, enclosing=enclosing) if isinstance(subject, Matches) else None
    provenance = {"analysis": "export", **subject.provenance(), "to": to, "ordcorpus": VERSION}
    provenance |= {"enclosing": enclosing} if hits else {}
    provenance |= {"padding": float(padding)} if to == "wav" else {}
    names = hits.documents if hits else _document_names(selection)
    with archive_of(selection) as archive:
        sources = (file.path for source in archive.sources for file in source.files)
        destination = Destination(
            Path(folder).expanduser(), selection.location, sources, replace=replace
        )
        clips = None
        if to == "wav":
            from ordcorpus.export.clips import Clips

            clips = Clips(archive, destination, provenance, padding, media_folder)
        # From all documents, so that one has the same file name under every filter.
        stems = file_stems(archive.transcripts)
        if not clips:
            stems |= stems_in_folders(archive.in_speaker_folders())
        for name in _without_texts(names, archive, destination):
            lines, messages = hits.take(name) if hits else ([], [])
            if hits and not lines:
                source = archive.source_of[name].files[0].path
                destination.report(source, "skipped", "; ".join(messages), name)
            elif clips:
                clips.cut(name, stems[name], lines, messages)
            else:
                added = hit_tiers(lines, tier_name or "hits")
                said = [*[f"{counted(len(lines), 'hit')} added"] * bool(lines), *messages]
                write_transcript(
                    archive.transcript(name), stems[name], destination, to, added, said
                )
    tables = {"clips": clips.finish()} if clips else {}
    return destination.result(provenance, [*notes, *(hits.notes() if hits else ())], tables)


def _check_options(
    subject: Selection | Matches,
    to: str,
    tier_name: str | None,
    padding: float,
    media: Path | None,
    enclosing: bool,
) -> None:
    if to not in TARGETS:
        raise UsageError(f'cannot export to "{to}". {suggestion(to, TARGETS)}')
    about_hits = {"--to wav": to == "wav", "--tier-name": tier_name, "--enclosing": enclosing}
    for option, given in about_hits.items():
        if given and not isinstance(subject, Matches):
            raise UsageError(f"{option} is for hits; say what to look for with --query")
    if to != "wav" and (padding or media):
        raise UsageError("--padding and --media are for clips; add --to wav")
    if to == "wav" and tier_name:
        raise UsageError("clips have no tiers; leave out --tier-name")
    if not (isfinite(padding) and 0 <= padding <= 60):
        raise UsageError(f"padding is in seconds, from 0 to 60, and cannot be {padding:g}")
    if media and not media.is_dir():
        raise UsageError(f"there is no folder {media} to look for recordings in")


def _document_names(selection: Selection) -> list[str]:
    return ANALYSES["documents"].run(selection).table["document"].to_pylist()


def _without_texts(names: list[str], archive: Archive, destination: Destination) -> list[str]:
    """The names of the transcripts. Each file of text gets one row in the report instead."""
    texts: dict[Path, list[str]] = {}
    for name in names:
        if name not in archive.transcripts:
            texts.setdefault(archive.source_of[name].files[0].path, []).append(name)
    for path, own in texts.items():
        cause = "text cannot be exported this way, only ELAN and Praat files"
        if len(own) == 1:
            destination.report(path, "refused", cause, own[0])
        else:
            destination.report(path, "refused", f"{counted(len(own), 'document')} of {cause}", None)
    return [name for name in names if name in archive.transcripts]
