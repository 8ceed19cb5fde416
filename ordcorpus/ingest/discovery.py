"""From the files, folders and patterns that a user names, to files and their importers."""

import glob
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ordcorpus.errors import counted, listing
from ordcorpus.formats.packing import unpacked
from ordcorpus.ingest.importer import Importer
from ordcorpus.store.location import STORE_FILE

COPIES_RECORD = ".ordcorpus-copies"
"""Lies among the copies that `check --annotate` wrote. Its checksums tell the untouched ones."""

_LITTER = (".", "~$", "__MACOSX")
_EXPECTED_BESIDE = (".wav", ".mp3", ".mp4", ".flac", ".pfsx", ".pfs", ".001", ".bak")


@dataclass
class Found:
    importers: dict[Path, Importer] = field(default_factory=dict)
    refused: dict[Path, str] = field(default_factory=dict)
    passed_over: Counter[str] = field(default_factory=Counter)
    copies: list[Path] = field(default_factory=list)

    def notes(self) -> list[str]:
        notes = [f"Passed over {f}, which holds the copies that check made." for f in self.copies]
        if self.passed_over:
            files = counted(self.passed_over.total(), "file")
            kinds = listing(sorted(kind or "no extension" for kind in self.passed_over))
            notes.append(f"Passed over {files} of other kinds ({kinds}); --as names an importer.")
        return notes


def discover(
    paths: Sequence[Path], importers: Sequence[Importer], *, forced: bool, skip: Sequence[Path]
) -> Found:
    """Find the files. A `forced` importer takes any file that is named, whatever its extension."""
    found = Found()
    skipped = {path.resolve() for path in skip}
    extensions = listing(sorted({e for importer in importers for e in importer.extensions}))
    for given in paths:
        given = given.expanduser()
        named = given.is_file()
        taken = 0
        for path in _files(given, found):
            importer = _claimant(path, importers)
            # A shell expands * itself, so recordings and sheets come in as if they were named.
            companion = path.suffix.lower() in _EXPECTED_BESIDE or path.name.startswith("._")
            if path in skipped or (companion and len(paths) > 1):
                taken += named
                continue
            if importer is None and forced and (named or not given.exists()):
                importer = importers[0]
            if importer and _is_unicode(path):
                found.importers[path] = importer
            elif importer:
                found.refused[path] = "its path is not valid Unicode; rename it"
            elif named:
                found.refused[path] = f"the extension is not one of {extensions}; use --as"
            else:
                found.passed_over.update([] if companion else [path.suffix.lower()])
                continue
            taken += 1
        if not taken:
            nothing = f"there is no file to import here ({extensions})"
            found.refused[given] = nothing if given.exists() else "no such file or folder"
    return found


def _claimant(path: Path, importers: Sequence[Importer]) -> Importer | None:
    """Annotation files are stored as they are, so only text formats may be packed."""
    for importer in importers:
        if importer.claims(path if importer.format == "tiers" else unpacked(path)):
            return importer
    return None


def _is_unicode(path: Path) -> bool:
    return not any("\ud800" <= char <= "\udfff" for char in str(path))


def _files(given: Path, found: Found) -> Iterator[Path]:
    # Windows leaves patterns to the program, and Path.glob takes no absolute ones.
    folder = next(path for path in (given, *given.parents, Path()) if path.exists())
    pattern = Path(glob.escape(str(folder)), *given.parts[len(folder.parts) :])
    names = glob.glob(str(pattern), recursive=True)  # noqa: PTH207
    for match in map(Path, sorted(names)):
        if match.is_file():
            yield match.parent.resolve() / match.name
        elif match.is_dir():
            yield from _walk(match.resolve(), found)


def _walk(top: Path, found: Found) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        found.refused[Path(error.filename)] = f"cannot be read: {error.strerror}"

    visited = set()
    for folder, folders, names in os.walk(top, onerror=refuse, followlinks=True):
        real = Path(folder).resolve()
        if holds_copies := COPIES_RECORD in names and real != top:
            found.copies.append(real)
        if real in visited or STORE_FILE in names or holds_copies:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith(_LITTER))
        yield from (real / name for name in sorted(names) if not name.startswith(_LITTER))
