"""ELAN and Praat files: as they were imported, converted, or with hits as a tier."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ordcorpus.export.destination import Destination
from ordcorpus.export.speech.stored import Transcript, is_eaf
from ordcorpus.formats.speech.tier_writing import Changes
from ordcorpus.model.document import Tier
from ordcorpus.model.sources import SourceFile

_SUFFIXES = {"eaf": ".eaf", "textgrid": ".TextGrid"}


def write_transcript(
    transcript: Transcript,
    stem: str,
    destination: Destination,
    to: str,
    added: list[Tier],
    messages: Sequence[str] = (),
) -> None:
    """Write one document. `messages` go into the report beside the file with the `added` tiers."""

    def convert(files: list[SourceFile], format: str) -> None:
        changes, name = Changes(), stem + _SUFFIXES[format]
        data = _CONVERTERS[format](transcript, files, added, changes)
        said = [*messages, *changes.messages()]
        if len(files) > 1:
            said.append(f"holds the tiers of {' and '.join(file.path.name for file in files)}")
        elif _is_partner(destination.folder / name, files[0].path):
            said.append(f"the next import of this folder will pair it with {files[0].path.name}")
        destination.deliver(name, data, transcript.name, said)

    if to != "original":
        convert(transcript.files, to)
        return
    for number, file in enumerate(transcript.files):
        format = "eaf" if is_eaf(file) else "textgrid"
        if added and number == 0:
            convert([file], format)
        else:
            original = file.path.suffix
            suffix = original if original.lower() in (".eaf", ".textgrid") else _SUFFIXES[format]
            destination.deliver(stem + suffix, file.content, transcript.name)


def _is_partner(path: Path, source: Path) -> bool:
    return path.resolve().with_suffix("") == source.with_suffix("")


def _as_eaf(
    transcript: Transcript, files: list[SourceFile], added: list[Tier], changes: Changes
) -> bytes:
    from ordcorpus.formats.speech.eaf_writing import eaf_with_tiers, write_eaf

    # By this type an import knows that the hits, whatever their tier's name, are no more speech.
    added = [replace(tier, type="notes on hits") for tier in added]
    base, *others = files
    if is_eaf(base):
        tiers = [*transcript.read(others).tiers, *added]
        return eaf_with_tiers(base.content, tiers, changes)
    document = transcript.read(files)
    document.tiers += added
    return write_eaf(document, changes)


def _as_textgrid(
    transcript: Transcript, files: list[SourceFile], added: list[Tier], changes: Changes
) -> bytes:
    from ordcorpus.formats.speech.praatio_objects import write_textgrid

    document = transcript.read(files, with_gaps=True)
    document.tiers += added
    return write_textgrid(document, changes)


_CONVERTERS = {"eaf": _as_eaf, "textgrid": _as_textgrid}
