"""What each file is to the corpus: new, unchanged, moved, or a new version of a stored one."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Literal

from ordcorpus.errors import listing
from ordcorpus.formats.packing import open_file, unpacked
from ordcorpus.ingest.importer import Importer
from ordcorpus.model.sources import SourceFile, StoredSource
from ordcorpus.model.upload_places import home_of
from ordcorpus.model.values import composed

Status = Literal["imported", "replaced", "unchanged", "moved", "skipped", "removed", "refused"]

_MOST_TWINS = 10
_PARTNERS = (".eaf", ".textgrid")


@dataclass(eq=False)
class Source:
    """A file, or an ELAN file with its TextGrid, that is to be read as one."""

    files: list[SourceFile]
    """Those that the user named."""
    importer: Importer
    name: str = ""
    status: Status = "imported"
    notes: list[str] = field(default_factory=list)
    replaces: list[StoredSource] = field(default_factory=list)
    stored_files: list[SourceFile] = field(default_factory=list)
    """A pair's files as stored, with their bytes, for the one that is not named or is refused."""

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)

    @property
    def needs_reading(self) -> bool:
        return self.status in ("imported", "replaced")


def fingerprint(path: Path, on_read: Callable[[int], None] = lambda _: None) -> SourceFile:
    # hashlib.file_digest allocates a large buffer, which for small files is most of the time.
    digest = hashlib.sha256()
    with open_file(path) as file:
        while block := file.read(1 << 20 if file.tell() else 1 << 16):
            digest.update(block)
            on_read(len(block))
        return SourceFile(path, digest.hexdigest(), file.tell())


def file_kind(file: SourceFile) -> str:
    return file.path.suffix.lower()


def _file_name(file: SourceFile) -> str:
    return composed(file.path.stem) + file_kind(file)


def _place(path: Path) -> Path | str:
    """What a file shares with its partner and with its own earlier versions."""
    return composed(str(path.with_suffix(""))) if path.suffix.lower() in _PARTNERS else path


def free_name(candidates: Iterator[str], taken: set[str]) -> str:
    """Take the first free name, numbering the last candidate if none is."""
    name = ""
    for name in candidates:
        if name not in taken:
            break
    else:
        name = next(f"{name}~{n}" for n in count(2) if f"{name}~{n}" not in taken)
    taken.add(name)
    return name


class Planner:
    def __init__(
        self,
        stored: Sequence[StoredSource],
        with_bytes: Callable[[StoredSource, SourceFile], SourceFile],
        *,
        replace_namesakes: bool,
    ) -> None:
        self._with_bytes, self._replace_namesakes = with_bytes, replace_namesakes
        self._by_place = {_place(file.path): source for source in stored for file in source.files}
        self._by_name: dict[str, list[StoredSource]] = defaultdict(list)
        for source in stored:
            for file in source.files:
                self._by_name[_file_name(file)].append(source)
        self._by_content: dict[frozenset[str], list[StoredSource | Source]] = defaultdict(list)
        for source in stored:
            self._by_content[_content(source.files)].append(source)
        self._taken = {name for source in stored for name in (source.name, *source.documents)}
        self._claimed: set[StoredSource] = set()

    def plan(self, importers: Mapping[SourceFile, Importer]) -> list[Source]:
        sources = _sources(importers)
        # Surer claims on a stored source come first, whatever the order of the files.
        for source in sources:
            self._claim(source, [self._by_place.get(_place(source.files[0].path))])
        seen = {_identity(source): source for source in sources if source.replaces}
        for source in sources:
            original = seen.setdefault(_identity(source), source)
            if original is not source and not source.replaces:
                source.status = "unchanged"
                source.notes.append(f"a copy of {original.files[0].path}")
            else:
                self._claim(source, self._moved(source))
        # In order of path, so that names do not depend on the order of the arguments.
        for source in sorted(sources, key=lambda source: source.files[0].path):
            if source.needs_reading and not source.replaces:
                self._claim_renamed(source)
            if source.needs_reading and not source.replaces and self._replace_namesakes:
                self._claim_namesake(source)
            if source.needs_reading and not source.replaces:
                self._skip_if_corrected(source)
            if source.replaces:
                self._compare(source)
            elif source.needs_reading:
                self._name(source)
        return sources

    def _claim(self, source: Source, candidates: Sequence[StoredSource | None]) -> None:
        for stored in candidates:
            if stored and stored not in self._claimed:
                self._claimed.add(stored)
                source.replaces.append(stored)

    def _namesakes(self, source: Source) -> list[StoredSource]:
        found = (stored for file in source.files for stored in self._by_name[_file_name(file)])
        return [stored for stored in dict.fromkeys(found) if stored not in self._claimed]

    def _moved(self, source: Source) -> list[StoredSource]:
        """The stored sources that hold these very files under other paths, one for each kind."""
        digests = {_file_name(file): file.sha256 for file in source.files}
        kinds = {file_kind(file) for stored in source.replaces for file in stored.files}
        moved = []
        for stored in self._namesakes(source):
            own_kinds = {file_kind(file) for file in stored.files}
            same = all(digests.get(_file_name(f), f.sha256) == f.sha256 for f in stored.files)
            if same and not own_kinds & kinds:
                kinds |= own_kinds
                moved.append(stored)
        return moved

    def _claim_renamed(self, source: Source) -> None:
        """Take over a stored twin that has left this folder; else say that there is a twin."""
        file = source.files[0]
        twins = self._by_content[_content(source.files)]
        for stored in twins[:_MOST_TWINS]:
            old = stored.files[0].path
            if (
                isinstance(stored, StoredSource)
                and old.parent == file.path.parent
                and not old.exists()
            ):
                self._claim(source, [stored])
            if source.replaces:
                source.notes.append(f"renamed from {old.name}; the document keeps its name")
                return
        if twins and file.size and not source.importer.duplicates.drop:
            source.notes.append(f"the same bytes as {twins[0].files[0].path}, which counts too")
        twins.append(source)

    def _claim_namesake(self, source: Source) -> None:
        namesakes = self._namesakes(source)
        folder = source.files[0].path.parent.name
        alike = [stored for stored in namesakes if stored.files[0].path.parent.name == folder]
        if len(alike or namesakes) > 1:
            source.status = "refused"
            source.notes.append(
                f"it could replace {listing(stored.name for stored in namesakes)}; "
                "remove the right one, and import without --replace"
            )
        else:
            self._claim(source, alike or namesakes)

    def _skip_if_corrected(self, source: Source) -> None:
        """Beside its own correction, a file would have its speech counted twice."""
        folder = source.files[0].path.parent
        if any(home_of(stored.files[0].path) == folder for stored in self._namesakes(source)):
            source.status = "skipped"
            source.notes.append(
                "the corpus has a correction of it, which was uploaded to the service; "
                "export that, or discard it with --replace"
            )

    def _compare(self, source: Source) -> None:
        stored = source.replaces[0]
        source.name = stored.name
        old = {file_kind(file): file for file in stored.files}
        same_bytes = all(
            (file_kind(file), file.sha256) in {(kind, f.sha256) for kind, f in old.items()}
            for file in source.files
        )
        same_reading = stored.importer_id == source.importer.id
        if source.importer.tiers.speaker_from_folder:
            same_reading &= source.files[0].path.parent.name == stored.files[0].path.parent.name
        if same_bytes and same_reading and stored.whole and len(source.replaces) == 1:
            moved = [old[file_kind(f)].path for f in source.files if f not in stored.files]
            source.status = "moved" if moved else "unchanged"
            source.notes += [f"from {path.parent}" for path in moved[:1]]
            return
        source.status = "replaced"
        if not same_reading:
            source.notes.append(f"now read as {source.importer.name}, with this call's options")
        if len({*old, *map(file_kind, source.files)}) > 1 and set(old) <= set(_PARTNERS):
            source.stored_files = [
                self._with_bytes(owner, file) for owner in source.replaces for file in owner.files
            ]

    def _name(self, source: Source) -> None:
        path = unpacked(source.files[0].path)

        def candidates() -> Iterator[str]:
            yield path.stem
            yield f"{path.parent.name}/{path.stem}"
            yield f"{path.parent.name}/{path.name}"
            for depth in range(2, len(path.parts) - 1):
                yield "/".join([*path.parent.parts[-depth:], path.stem])

        source.name = free_name(map(composed, candidates()), self._taken)
        if source.name != composed(path.stem):
            advice = "; --replace would have replaced it" if self._namesakes(source) else ""
            source.notes.append(f'kept as "{source.name}", beside another "{path.stem}"{advice}')


def _content(files: Sequence[SourceFile]) -> frozenset[str]:
    return frozenset(file.sha256 for file in files)


def _identity(source: Source) -> frozenset[tuple[str, str]]:
    return frozenset((_file_name(file), file.sha256) for file in source.files)


def paired(paths: Iterable[Path]) -> list[list[Path]]:
    """Each ELAN file with the TextGrid of its name, in that order, and every other file alone."""
    groups: dict[Path | str, dict[str, Path]] = {}
    for path in paths:
        kind = path.suffix.lower()
        group = groups.setdefault(_place(path), {})
        # Where case matters, talk.eaf and talk.EAF are two files.
        (groups.setdefault(path, {}) if kind in group else group)[kind] = path
    return [[group[kind] for kind in sorted(group)] for group in groups.values()]


def _sources(importers: Mapping[SourceFile, Importer]) -> list[Source]:
    files = {file.path: file for file in importers}
    sources = []
    for paths in paired(files):
        pair = [files[path] for path in paths]
        is_one = all(importers[file].format == "tiers" for file in pair)
        for own in [pair] if is_one else [[file] for file in pair]:
            sources.append(Source(own, importers[own[0]]))
    return sources
