"""`export`: a subcorpus or its hits, into a folder."""

from collections.abc import Collection
from pathlib import Path

from ordcorpus.analyses.contents.overview import documents
from ordcorpus.analyses.framework.parameters import options_by_keyword
from ordcorpus.errors import UsageError, counted
from ordcorpus.export.destination import Destination
from ordcorpus.export.file_names import file_stems, stems_in_folders
from ordcorpus.export.options import DATASETS, TABLES, ExportOptions
from ordcorpus.export.speech.stored import Archive, archive_of
from ordcorpus.export.speech.timed_hits import TimedHits, hit_tiers
from ordcorpus.export.speech.transcripts import write_transcript
from ordcorpus.messages import advise, join_messages, option
from ordcorpus.results.result import Result
from ordcorpus.search.matches import Matches
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.util.arguments import StrPath
from ordcorpus.util.interruption import interruptible
from ordcorpus.util.paths import output_path
from ordcorpus.util.progress import showing_progress, stage
from ordcorpus.version import VERSION


@options_by_keyword
@interruptible()
@showing_progress()
def export(subject: Subcorpus | Matches, folder: StrPath, options: ExportOptions) -> Result:
    """Write a dataset, transcripts, or WAV clips of hits, and report on each file.

    A transcript or recording that fails is refused while the others go on; the result is then
    not `ok`.

    Args:
        folder: Where to write. It is made if it is not there.

    Example:
        >>> report = corpus.where(language="en").export("dataset", to="csv")
        >>> report.ok
        True
    """
    options = options.checked(has_hits=isinstance(subject, Matches))
    path = output_path(folder)
    if (suffix := path.suffix.lower()[1:]) in (*TABLES, "conllu", "vrt") and not path.is_dir():
        raise UsageError(
            f"an export fills a folder: write {path.with_suffix('')} " + option("to", suffix)
        )
    if options.to in DATASETS:
        from ordcorpus.export.datasets.writing import export_dataset

        return export_dataset(subject, path, options)
    return _export_files(subject, path, options)


def _export_files(subject: Subcorpus | Matches, folder: Path, options: ExportOptions) -> Result:
    subcorpus = subject.subcorpus if isinstance(subject, Matches) else subject
    to, enclosing, padding = options.to, options.enclosing, options.padding
    notes = list(subject.notes)
    if to != "wav" and not subcorpus.takes_whole_documents:
        if not options.whole_documents:
            raise UsageError(
                f"{' and '.join(map(str, subcorpus.filters))} picks parts of documents, but "
                "transcripts are written whole, with everyone's speech; "
                + advise("add {whole_documents} if you want that", whole_documents=True)
            )
        notes.append("The files hold whole documents, with the speech of every speaker in them.")
    hits = TimedHits(subject, enclosing=enclosing) if isinstance(subject, Matches) else None
    provenance = {"analysis": "export", **subject.provenance(), "to": to, "ordcorpus": VERSION}
    provenance |= {"enclosing": enclosing} if hits else {}
    provenance |= {"padding": float(padding)} if to == "wav" else {}
    names = hits.documents if hits else _document_names(subcorpus)
    morphemes = None
    if options.morphemes:
        from ordcorpus.export.speech.morpheme_tiers import MorphemeTiers

        morphemes = MorphemeTiers(subcorpus, options.morpheme_tier, options.class_tier)
        provenance |= morphemes.proposer.provenance()
        notes += morphemes.notes()
        names = morphemes.documents
    with archive_of(subcorpus, whole_files=not (hits or morphemes)) as archive:
        if archive.revision != provenance["revision"]:
            # The sizes were counted in the revision before.
            provenance |= {"revision": archive.revision, "tokens": None, "words": None}
        sources = (file.path for source in archive.sources for file in source.files)
        destination = Destination(folder, subcorpus.location, sources, replace=options.replace)
        clips = None
        if to == "wav":
            from ordcorpus.export.speech.clips import Clips

            clips = Clips(archive, destination, provenance, padding, options.media_folder)
        # From all documents, so that one has the same file name under every filter.
        needs_bytes = to == "original" and not (hits or morphemes)
        stems = file_stems(archive.transcripts if needs_bytes else archive.recording_places)
        if not clips:
            stems |= stems_in_folders(archive.in_speaker_folders())
        transcripts = _without_texts(names, stems, archive, destination)
        advance = stage("Exporting", len(transcripts))
        for name in transcripts:
            lines, messages = hits.take(name) if hits else ([], [])
            if hits and not lines:
                source = archive.source_of[name].files[0].path
                destination.report(source, "skipped", join_messages("; ", messages), name)
            elif morphemes:
                morphemes.write(archive.transcript(name), stems[name], destination, to)
            elif clips:
                clips.cut(name, stems[name], lines, messages)
            else:
                added = hit_tiers(lines, options.tier_name or "hits")
                said = (
                    [f"{counted(len(lines), 'hit')} added", *messages] if lines else list(messages)
                )
                write_transcript(
                    archive.transcript(name), stems[name], destination, to, added, said
                )
            advance(1)
    tables = {"clips": clips.finish()} if clips else {}
    tables |= {"accuracy": morphemes.proposer.accuracy()} if morphemes else {}
    return destination.result(provenance, [*notes, *(hits.notes() if hits else ())], tables)


def _document_names(subcorpus: Subcorpus) -> list[str]:
    return documents(subcorpus).table["document"].to_pylist()


def _without_texts(
    names: list[str], exportable: Collection[str], archive: Archive, destination: Destination
) -> list[str]:
    """The exportable names. Each file that has others gets one row in the report instead."""
    texts: dict[Path, list[str]] = {}
    for name in names:
        if name not in archive.source_of:
            destination.report(Path(name), "refused", "it has just been renamed or removed", name)
        elif name not in exportable:
            texts.setdefault(archive.source_of[name].files[0].path, []).append(name)
    for path, of_file in texts.items():
        if of_file[0] in archive.recording_places:
            cause = "a table's rows cannot be exported this way; "
            cause += advise("choose {to}, textgrid or csv", to="eaf")
        else:
            cause = "text cannot be exported this way; "
            cause += advise("choose {to}, conllu, text or csv", to="vertical")
        if len(of_file) == 1:
            destination.report(path, "refused", cause, of_file[0])
        else:
            destination.report(
                path, "refused", f"{counted(len(of_file), 'document')} of " + cause, None
            )
    return [name for name in names if name in exportable]
