"""`convert`: transcripts to ELAN, Praat, CHAT or subtitles."""

import mimetypes
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, get_args

from ordcorpus.analyses.framework.parameters import Help
from ordcorpus.errors import SourceError, UsageError, listing, suggestion
from ordcorpus.export.converting.templates import Template
from ordcorpus.export.destination import Destination
from ordcorpus.export.options import WrittenFormat
from ordcorpus.export.transcript_files import SourceFiles, TextColumn, reason_of
from ordcorpus.formats.speech.recordings import UNRESTRICTED, find_recording, recording_name
from ordcorpus.formats.speech.tier_writing import ConversionLosses
from ordcorpus.formats.speech.timelines import for_timeline
from ordcorpus.ingest.identity.arrivals import paired
from ordcorpus.ingest.readers.timed_tables import TableTranscript, table_transcripts
from ordcorpus.ingest.readers.transcripts import (
    TranscriptFile,
    TranscriptReader,
    joined,
    pair_extensions,
    reader_of_extension,
    writer_of,
)
from ordcorpus.ingest.speech.tiers.names import named
from ordcorpus.messages import advise
from ordcorpus.model.document import Document, Media
from ordcorpus.results.result import Result
from ordcorpus.util.arguments import StrPath, listed
from ordcorpus.util.paths import output_path, user_path
from ordcorpus.version import VERSION

_Patterns = str | Sequence[str]


def convert(
    source: Annotated[StrPath, Help("A transcript, a folder, or a pattern.")],
    target: Annotated[StrPath, Help("A file, whose extension says the format, or a folder.")],
    *,
    to: Annotated[WrittenFormat | None, Help("The format for a folder; without it, eaf.")] = None,
    template: Annotated[
        StrPath | None,
        Help("An .etf or .eaf file whose tiers the speech goes into.", metavar="FILE"),
    ] = None,
    template_tier: Annotated[
        _Patterns, Help("A tier of the template that takes speech.", metavar="PATTERN")
    ] = (),
    speech_tier: Annotated[
        _Patterns, Help("A tier of the source that holds speech.", metavar="PATTERN")
    ] = (),
    encoding: Annotated[str | None, Help("The source's; without it, it is detected.")] = None,
    replace: Annotated[bool, Help("Overwrite different files, but never a source.")] = False,
    text_column: TextColumn = None,
) -> Result:
    """Turn transcripts into ELAN, Praat, CHAT or subtitle files.

    The report has a row for each file, and names whatever the new format could not hold.

    Example:
        >>> report = ordcorpus.convert("samples/ord/ordS03-02.eaf", "tea.vtt")
        >>> [row["status"] for row in report]
        ['written']
    """
    if to and str(to).lower() not in get_args(WrittenFormat):
        raise UsageError(f'unknown format "{to}". {suggestion(str(to), get_args(WrittenFormat))}')
    source, target = user_path(source), output_path(target)
    is_one_file = not target.is_dir() and bool(
        reader_of_extension(target.suffix) or (target.suffix and source.is_file() and not to)
    )
    writer = writer_of(target.suffix if is_one_file else f".{to or 'eaf'}")
    if to and not writer.has_extension(f".{to}"):
        raise UsageError(f"{target.name} is no name for a .{to} file")
    if template_tier and not template:
        raise UsageError(advise("{template_tier} needs {template}"))
    if template and not writer.has_extension(".eaf"):
        raise UsageError("a template gives an ELAN file; end the new file's name in .eaf")
    models = [user_path(template).resolve()] if template else []
    job = _Conversion(
        writer,
        Template.read(models[0], listed(template_tier)) if models else None,
        listed(speech_tier),
    )
    folder = target.parent if is_one_file else target
    sources = SourceFiles.find([source], folder, encoding, text_column, verb="convert", skip=models)
    destination = Destination(
        folder, None, [*sources.paths, *sources.tables, *models], replace=replace
    )
    sources.report_refusals(destination)
    groups = paired(sources.paths)
    rows = {t.path: t for t in _in_tables(sources, destination)}
    groups += ([path] for path in rows)
    if is_one_file and len(groups) > 1:
        raise UsageError(f"{source} holds {len(groups):,} transcripts; name a folder for them")
    makers: dict[str, Path] = {}
    for paths in groups:
        # A table's recording is called as its sound file is.
        own = paths[0].with_stem(rows[paths[0]].name) if paths[0] in rows else paths[0]
        name = target.name if is_one_file else sources.name_of(own, writer.extensions[0])
        path, document = folder / name, own.stem
        if not is_one_file and len(paths) == 1 and path.resolve() == paths[0]:
            continue
        if (maker := makers.setdefault(name.casefold(), paths[0])) != paths[0]:
            cause = f"{path.name} is made from {maker.name}, which has the same name"
            destination.report(paths[0], "skipped", cause, document)
            continue
        try:
            data, messages = job.run([rows.get(p) or sources.opened(p) for p in paths], path)
        except (SourceError, UsageError) as error:
            destination.report(paths[0], "refused", reason_of(error), document)
        else:
            destination.deliver(name, data, document, messages)
    provenance = {"analysis": "convert", "source": str(source), "version": VERSION}
    return destination.result(provenance, sources.notes, {}, verb="convert")


def _in_tables(sources: SourceFiles, destination: Destination) -> Iterator[TableTranscript]:
    for path in sources.tables:
        try:
            yield from table_transcripts(path, sources.table_importer)
        except SourceError as error:
            destination.report(path, "refused", error.reason, path.stem)


@dataclass(frozen=True)
class _Conversion:
    writer: TranscriptReader
    template: Template | None
    speech_tiers: Sequence[str]

    def run(self, files: list[TranscriptFile], path: Path) -> tuple[bytes, list[str]]:
        """The new file, and what the report says of it."""
        changes, writer = ConversionLosses(), self.writer
        document = joined([file.document() for file in files])
        readers = {file.reader for file in files}
        has_timeline = bool(pair_extensions(writer.extensions[0]))
        is_as_it_is = readers == {writer} and not (self.template or self.speech_tiers)
        if is_as_it_is:
            data = files[0].content
        elif has_timeline and len(files) > 1 and not self.template:
            data = writer.convert(files, [], changes)
        else:
            self._choose_speech(document)
            document.media = self._links(document, files[0].path, path)
            if self.template:
                data = self.template.filled(
                    for_timeline(document, changes, has_types=True), changes
                )
            else:
                data = writer.write(document, changes)
            recording = next(filter(None, map(recording_name, document.media)), path.name)
            if writer.has_extension(".cha") and Path(recording).stem.lower() != path.stem.lower():
                changes.add("CLAN's CHECK wants the file named like its recording", recording)
        messages = [*(note for file in files for note in file.notes), *changes.messages()]
        if len(files) > 1:
            messages.append(f"made from {' and '.join(file.path.name for file in files)}")
        elif path.resolve().with_suffix("") == files[0].path.with_suffix(""):
            messages.append(f"it lies beside {files[0].path.name}; import only one of the two")
        return data, list(dict.fromkeys(messages))

    def _choose_speech(self, document: Document) -> None:
        if not self.speech_tiers:
            return
        if not any(named(tier, self.speech_tiers) for tier in document.tiers):
            has = listing(tier.name for tier in document.tiers)
            raise UsageError(f"no tier is named {listing(self.speech_tiers)}; it has {has}")
        for tier in document.tiers:
            if named(tier, self.speech_tiers):
                tier.role = "speech"
            elif tier.parent is None or tier.role == "speech":
                tier.role = "other"

    def _links(self, document: Document, source: Path, path: Path) -> list[Media]:
        """Links that lead to the recording from the new file's folder."""
        if self.writer.has_extension(".TextGrid"):
            return document.media
        try:
            recording = find_recording(source, document.media, access=UNRESTRICTED)
        except SourceError:
            # CLAN plays no bullet without @Media, and wants it to be the file's own name.
            named_alike = [Media(None, f"./{path.stem}.wav", None, 0.0)]
            is_unlinked = not any(map(recording_name, document.media))
            return (
                named_alike if is_unlinked and self.writer.has_extension(".cha") else document.media
            )
        if len(document.media) > 1:
            return document.media
        sound = recording.path.resolve()
        link = Media(
            "file:///" + sound.as_posix().removeprefix("/"),
            None,
            "audio/x-wav" if sound.suffix.lower() == ".wav" else mimetypes.guess_type(sound)[0],
            recording.time_origin,
        )
        # No relative path leads to another drive.
        with suppress(ValueError):
            relative = Path(os.path.relpath(sound, path.resolve().parent)).as_posix()
            link = link._replace(
                relative_url=relative if relative[:3] == "../" else f"./{relative}"
            )
        return [link]
