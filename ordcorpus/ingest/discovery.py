"""From the files, folders and patterns that a user names, to files and their importers."""

import glob
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ordcorpus.errors import SourceError, counted, listing
from ordcorpus.formats.io.archives import is_archive, members
from ordcorpus.formats.io.compression import unpacked
from ordcorpus.formats.io.decoding import TextFile
from ordcorpus.formats.speech.recordings import RECORDING_EXTENSIONS
from ordcorpus.formats.tables.records import TABLE_EXTENSIONS
from ordcorpus.ingest.config import TABLE, Importer
from ordcorpus.ingest.importer_files import default_importers, load_importer, shipped_importers
from ordcorpus.ingest.readers.texts import RunningTextReader
from ordcorpus.ingest.readers.transcripts import reader_of_extension
from ordcorpus.ingest.recognition import (
    SHARED_EXTENSIONS,
    is_mistaken,
    recognised_importer,
    why_unread,
)
from ordcorpus.ingest.side_files import other_formats, papers_among_transcripts
from ordcorpus.messages import advise
from ordcorpus.store.location import STORE_FILE
from ordcorpus.util.paths import user_path

COPIES_RECORD = ".ordcorpus-copies"
"""Lies among the copies that `check --annotate` wrote. Its checksums tell the untouched ones."""

_LITTER = (".", "__MACOSX")
_SYSTEM_FILES = ("thumbs.db", "desktop.ini", ".ds_store")
_EXPECTED_BESIDE = (*RECORDING_EXTENSIONS, ".pfsx", ".pfs", ".001", ".bak")


@dataclass
class DiscoveredFiles:
    importers: dict[Path, Importer] = field(default_factory=dict)
    refused: dict[Path, str] = field(default_factory=dict)
    passed_over: Counter[str] = field(default_factory=Counter)
    recognised: dict[Path, Importer] = field(default_factory=dict)
    """Those whose content chose their importer."""
    other_formats: list[Path] = field(default_factory=list)
    papers: list[Path] = field(default_factory=list)
    copies: list[Path] = field(default_factory=list)
    backups: dict[Path, None] = field(default_factory=dict)
    by_products: int = 0
    named: set[Path] = field(default_factory=set)
    """The files that were named themselves."""
    folders: list[Path] = field(default_factory=list)
    """The folders and archives that were named."""
    depths: dict[Path, int] = field(default_factory=dict)
    """How far each file lies below the folder that it was taken with."""

    def notes(self) -> list[str]:
        notes = [f"Passed over {f}, which holds the copies that check made." for f in self.copies]
        if self.backups:
            archives = listing(archive.name for archive in self.backups)
            notes.append(f"Passed over the transcripts in {archives}; name an archive to read it.")
        for paths, reason in (
            (self.other_formats, "a namesake in another format is taken"),
            (self.papers, "documents among transcripts are seldom speech"),
        ):
            if paths:
                names = listing((path.name for path in paths), most=4)
                notes.append(f"Passed over {names}, since {reason}; name a file alone to read it.")
        if self.by_products:
            pages = counted(self.by_products, "file")
            notes.append(f"Passed over {pages}: reports of ordcorpus, or frames of saved pages.")
        if self.passed_over:
            files = counted(self.passed_over.total(), "file")
            has_tables = not self.passed_over.keys().isdisjoint(TABLE_EXTENSIONS)
            kinds = listing(sorted(kind or "no extension" for kind in self.passed_over))
            notes.append(
                f"Passed over {files} of other kinds ({kinds}); "
                + advise("{importer:import} names an importer")
                + (advise(", and {text_column:import} a table's texts") if has_tables else "")
                + "."
            )
        return notes


def discover(
    paths: Sequence[Path],
    importers: Sequence[Importer],
    *,
    forced: bool,
    skip: Sequence[Path],
    known: Callable[[Path], Importer | None] = lambda _: None,
    afresh: bool = False,
    may_be_a_pattern: bool = False,
) -> DiscoveredFiles:
    """Find the files. A `forced` importer takes any file that is named, whatever its extension,
    and a folder's files of its format that were saved as text.

    `known` gives the importer of a file that the corpus has already. Such a file keeps its format,
    whatever it seems to be now, unless it is to be read `afresh`.
    """
    discovered = DiscoveredFiles()
    skipped = {path.resolve() for path in skip}
    extensions = listing(sorted({e for importer in importers for e in importer.extensions}))
    for given in paths:
        given = user_path(given)
        named = given.is_file()
        taken, refused = 0, len(discovered.refused)
        top = _top_folder(given)
        if top and given.exists():
            discovered.folders.append(top)
        for path, chosen in _with_members(given, importers, discovered):
            importer = claimant(path, importers)
            # A shell expands * itself, so recordings and sheets come in as if they were named.
            companion = path.suffix.lower() in _EXPECTED_BESIDE or _is_left_beside(path.name)
            is_swept_up = companion if len(paths) > 1 else _is_left_beside(path.name) and not named
            if path in skipped or is_swept_up:
                taken += named
                continue
            if importer and not chosen and not known(path) and is_mistaken(importer, path):
                importer = None
            if not forced and _needs_a_look(path):
                stored = None if afresh else known(path)
                if recognised := _by_content(path, stored, importers, is_named=named and chosen):
                    importer = discovered.recognised[path] = recognised
            if importer is None and forced and (chosen or _is_saved_as_text(path, importers[0])):
                importer = importers[0]
            elif importer is None and not forced:
                importer = known(path)
            if importer and not chosen and importer.reader.is_by_product(path):
                discovered.by_products += 1
                continue
            if importer and _is_unicode(path):
                discovered.importers[path] = importer
                if top:
                    is_below = path.parts[: len(top.parts)] == top.parts
                    discovered.depths[path] = len(path.parts) - len(top.parts) if is_below else 1
                elif named:
                    discovered.named.add(path)
            elif importer:
                discovered.refused[path] = "its path is not valid Unicode; rename it"
            elif named and chosen:
                discovered.refused[path] = why_unread(path)
            else:
                discovered.passed_over.update([] if companion else [path.suffix.lower()])
                continue
            taken += 1
        if not taken and len(discovered.refused) == refused:
            nothing = f"there is no file to import here ({extensions})"
            discovered.refused[given] = nothing if given.exists() else "no such file or folder"
    if not forced:
        named_alone = () if may_be_a_pattern else discovered.named
        _pass_over_side_files(discovered, lambda path: path in named_alone or bool(known(path)))
    return discovered


def _needs_a_look(path: Path) -> bool:
    extension = unpacked(path).suffix.lower()
    return extension in SHARED_EXTENSIONS or claimant(path, default_importers()) is None


def _by_content(
    path: Path, stored: Importer | None, importers: Sequence[Importer], *, is_named: bool
) -> Importer | None:
    if stored:
        is_recognised = stored.name in shipped_importers() and stored.name not in ("text", TABLE)
        return load_importer(stored.name) if is_recognised else None
    if unpacked(path).suffix.lower() in TABLE_EXTENSIONS:
        return None
    importer = recognised_importer(path, is_named=is_named)
    wants_texts = not all(other.is_tiered for other in importers)
    return importer if importer and (importer.is_tiered or wants_texts) else None


def _pass_over_side_files(discovered: DiscoveredFiles, is_kept: Callable[[Path], bool]) -> None:
    discovered.other_formats = other_formats(discovered.importers, is_kept)
    for path in discovered.other_formats:
        del discovered.importers[path]
    discovered.papers = papers_among_transcripts(discovered.importers, is_kept)
    for path in discovered.papers:
        del discovered.importers[path]


def _is_saved_as_text(path: Path, importer: Importer) -> bool:
    """Whether this file is refused as text, with the advice to name such an importer."""
    if importer.is_tiered:
        readers = [reader_of_extension(extension) for extension in importer.extensions]
        signs = [reader.recognises for reader in readers if reader]
    else:
        signs = [importer.reader.recognises] if importer.reader.has_token_lines else []
    usual = claimant(path, default_importers())
    if not signs or usual is None or not isinstance(usual.reader, RunningTextReader):
        return False
    try:
        start = TextFile(path, importer.encoding, language=importer.language).start
    except (SourceError, OSError):
        return False
    return any(recognises(start) for recognises in signs)


def _top_folder(given: Path) -> Path | None:
    """The folder or archive of which a path or a pattern takes all files of some kind."""
    if given.is_file():
        return given.parent.resolve() / given.name if is_archive(given) else None
    if given.is_dir():
        return given.resolve()
    folder = _last_existing(given)
    rest = given.parts[len(folder.parts) :]
    return folder.resolve() if all(re.fullmatch(r"\*+(\.[\w.*]+)?", p) for p in rest) else None


def _last_existing(given: Path) -> Path:
    return next(path for path in (given, *given.parents, Path()) if path.exists())


def _with_members(
    given: Path, importers: Sequence[Importer], discovered: DiscoveredFiles
) -> Iterator[tuple[Path, bool]]:
    """The files, then those in the archives among them; and whether each was chosen by name."""
    chosen, archives = not given.is_dir(), []
    for path in _files(given, discovered):
        if is_archive(path):
            archives.append(path)
        else:
            yield path, chosen
    for archive in archives:
        try:
            inside = sorted(members(archive))
        except SourceError as error:
            discovered.refused[archive] = error.reason
            continue
        except OSError as error:
            discovered.refused[archive] = f"cannot be read: {error.strerror}"
            continue
        depth = len(archive.parts)
        inside = [path for path in inside if not any(map(_is_litter, path.parts[depth:]))]
        claimants = [claimant(path, importers) for path in inside]
        for path, importer in zip(inside, claimants, strict=True):
            # An archive of transcripts that lies among them is a backup, and no more speech.
            if importer and importer.is_tiered and not given.is_file():
                discovered.backups[archive] = None
            else:
                yield path, chosen and len(inside) == 1 and not is_archive(path)


def _is_left_beside(name: str) -> bool:
    """Whether a system or an office program made this file, beside the user's own."""
    return name.startswith(("._", "~$", ".~lock.")) or name.lower() in _SYSTEM_FILES


def _is_litter(name: str) -> bool:
    return name.startswith(_LITTER) or _is_left_beside(name)


def claimant(path: Path, importers: Sequence[Importer]) -> Importer | None:
    """Annotation files are stored as they are, so only text formats may be packed."""
    for importer in importers:
        if importer.claims(path if importer.is_tiered else unpacked(path)):
            return importer
    return None


def _is_unicode(path: Path) -> bool:
    return not re.search("[\ud800-\udfff]", str(path))


def _files(given: Path, discovered: DiscoveredFiles) -> Iterator[Path]:
    # Windows leaves patterns to the program, and Path.glob takes no absolute ones.
    folder = _last_existing(given)
    pattern = Path(glob.escape(str(folder)), *given.parts[len(folder.parts) :])
    names = glob.glob(str(pattern), recursive=True)  # noqa: PTH207
    for match in map(Path, sorted(names)):
        if match.is_file():
            yield match.parent.resolve() / match.name
        elif match.is_dir():
            yield from _walk(match.resolve(), discovered)


def _walk(top: Path, discovered: DiscoveredFiles) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        discovered.refused[Path(error.filename)] = f"cannot be read: {error.strerror}"

    visited = set()
    reals = {os.fspath(top.parent): top.parent}
    for folder, folders, names in os.walk(top, onerror=refuse, followlinks=True):
        # Resolving asks about every part of a path, so it is kept for the links.
        parent, folder_name = os.path.split(folder)
        real = reals[parent] / folder_name
        if os.name == "nt" or real.is_symlink():
            real = real.resolve()
        reals[folder] = real
        if holds_copies := COPIES_RECORD in names and real != top:
            discovered.copies.append(real)
        if real in visited or STORE_FILE in names or holds_copies:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not _is_litter(name))
        yield from (real / name for name in sorted(names) if not _is_litter(name))
