"""Telling which files were renamed or moved, even in a chain as when they are renumbered."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ordcorpus.errors import listing
from ordcorpus.formats.io.compression import size_on_disk
from ordcorpus.ingest.identity.arrivals import Arrival, file_name, hash_on_disk, place
from ordcorpus.ingest.identity.minhash import SketchIndex
from ordcorpus.ingest.identity.similarity import Similarity, StoredFile
from ordcorpus.ingest.options import OptionMemory
from ordcorpus.ingest.readers.transcripts import pair_extensions
from ordcorpus.messages import advise
from ordcorpus.model.sources import SourceFile, StoredSource

ALIKE = 0.5
"""The least Dice coefficient of two versions of one file."""
MARGIN = 0.1
"""By so much the most alike of two candidates must lead."""
_FEWEST_FEATURES = 16
"""Texts with fewer, which is about seven words, are alike by chance."""


@dataclass(eq=False)
class _Vacancy:
    """A path that no longer holds what was imported from it, or a file that has no path."""

    source: StoredSource
    path: Path
    sha256: str | None
    is_gone: bool = True
    is_open: bool = True

    @property
    def file(self) -> StoredFile:
        return self.source, counterpart(self.source, self.path) or self.source.files[0]


_Pairs = dict[Arrival, _Vacancy]


def counterpart(source: StoredSource, path: Path) -> SourceFile | None:
    """The stored file that one at this path would be a version of, and not the partner."""
    extension = path.suffix.lower()
    for file in source.files:
        if file.extension == extension:
            return file
    is_partner = source.files[0].extension in pair_extensions(extension)
    return None if is_partner else source.files[0]


def ask_which(arrival: Arrival, candidates: Iterable[StoredSource]) -> None:
    arrival.stored = arrival.former = None
    arrival.candidates = candidates = list(candidates)
    arrival.settle(
        "held back",
        f"it could be a version of {listing(source.name for source in candidates)}; "
        + advise("say which with {into}, or that it is another document with {new}", new=True),
    )


class Moves:
    def __init__(
        self, stored: Sequence[StoredSource], memory: OptionMemory, similarity: Similarity
    ) -> None:
        self._stored, self._memory, self._similarity = stored, memory, similarity
        self._vacancies: list[_Vacancy] = []
        self._settled: set[Arrival] = set()
        self._former_folders: dict[Path, Path] = {}
        self.renamed_folders: dict[Path, Path] = {}
        """The new path of each folder that is gone, where its files tell it."""

    def former_path(self, path: Path) -> Path | None:
        """Where a file lay before its folder was renamed."""
        return _translated(path, self._former_folders)

    def present_path(self, path: Path) -> Path:
        return _translated(path, self.renamed_folders) or path

    def follow(self, arrivals: Sequence[Arrival]) -> None:
        """Each file at a known path has that path's source. Give it the one that it really is."""
        changed = [a for a in arrivals if a.stored and not a.is_as_last_imported]
        strangers = [arrival for arrival in arrivals if not arrival.stored]
        if not (changed or strangers):
            return
        self._vacancies = self._gone({arrival.path for arrival in arrivals})
        left = {
            a: _Vacancy(a.stored, a.path, a.stored.imported[a.path].sha256, is_gone=False)
            for a in changed
            if a.stored
        }
        self._vacancies += self._overwritten(changed, {arrival.path for arrival in arrivals})
        self._by_bytes(changed, [*self._vacancies, *left.values()])
        self._by_bytes(
            strangers, [*self._vacancies, *(left[a] for a in changed if a in self._settled)]
        )
        self._vacancies += left.values()
        edited = [a for a in self._unsettled(changed) if left[a].is_open]
        if len(self._open()) + len(self._unsettled(strangers)) > 1:
            self._stay_if_alike(edited, left)
            self._by_bytes(strangers, self._vacancies)
        # In a renamed folder too, files may have been renumbered.
        self._learn_folders(arrivals)
        self._take_all(self._alike(self._at_old_places(strangers)))
        self._by_content([*changed, *strangers])
        self._learn_folders(arrivals)
        self._take_all(self._at_old_places(strangers))
        for arrival in self._unsettled(changed):
            if not left[arrival].is_open:
                arrival.stored = arrival.former = None

    def _gone(self, present: set[Path]) -> list[_Vacancy]:
        vacancies = []
        for source in self._stored:
            for path, last in source.imported.items():
                if path not in present and size_on_disk(path) is None:
                    vacancies.append(_Vacancy(source, path, last.sha256))
            if not source.imported:
                vacancies += [_Vacancy(source, file.path, file.sha256) for file in source.files]
        return sorted(vacancies, key=lambda vacancy: str(vacancy.path))

    def _overwritten(self, changed: Sequence[Arrival], present: set[Path]) -> list[_Vacancy]:
        """The paths outside this import that have lost their bytes to a changed file."""
        hashes = {arrival.file.sha256 for arrival in changed}
        return [
            _Vacancy(source, path, last.sha256, is_gone=False)
            for source in self._stored
            for path, last in source.imported.items()
            if last.sha256 in hashes
            and path not in present
            and hash_on_disk(path) not in (None, last.sha256)
        ]

    def _open(self) -> list[_Vacancy]:
        return [vacancy for vacancy in self._vacancies if vacancy.is_open]

    def _unsettled(self, arrivals: Iterable[Arrival]) -> list[Arrival]:
        return [a for a in arrivals if a not in self._settled and a.status is None]

    def _take(self, arrival: Arrival, vacancy: _Vacancy) -> None:
        arrival.stored, arrival.former, vacancy.is_open = vacancy.source, vacancy.path, False
        self._settled.add(arrival)

    def _join(
        self,
        arrivals: Iterable[Arrival],
        vacancies: Iterable[_Vacancy],
        of_arrival: Callable[[Arrival], Hashable],
        of_vacancy: Callable[[_Vacancy], Hashable],
        *,
        only_unique: bool = False,
    ) -> None:
        """Give each file an open vacancy that has its key."""
        if not (unsettled := self._unsettled(arrivals)):
            return
        by_key: dict[Hashable, list[_Vacancy]] = defaultdict(list)
        for vacancy in reversed([vacancy for vacancy in vacancies if vacancy.is_open]):
            by_key[of_vacancy(vacancy)].append(vacancy)
        wanting: dict[Hashable, list[Arrival]] = defaultdict(list)
        for arrival in unsettled if by_key else ():
            wanting[of_arrival(arrival)].append(arrival)
        for key, rivals in wanting.items():
            offers = by_key.get(key, [])
            if not only_unique or len(offers) == len(rivals) == 1:
                for arrival in rivals:
                    if offers and offers[-1].source is not arrival.stored:
                        self._take(arrival, offers.pop())

    def _by_bytes(self, arrivals: Sequence[Arrival], vacancies: Sequence[_Vacancy]) -> None:
        """Among files with the same bytes, those go together whose paths end most alike."""
        filled = [arrival for arrival in arrivals if arrival.file.size]

        def join(depth: int, *, only_unique: bool) -> None:
            self._join(
                filled,
                vacancies,
                lambda a: (a.file.sha256, a.path.parts[-depth:] if depth else ()),
                lambda v: (v.sha256, v.path.parts[-depth:] if depth else ()),
                only_unique=only_unique,
            )

        for depth in (0, 1, 2, 3, 4):
            join(depth, only_unique=True)
        self._learn_folders(arrivals)
        in_place = self._at_old_places(a for a in filled if not a.stored)
        self._take_all({a: v for a, v in in_place.items() if a.file.sha256 == v.sha256})
        for depth in (2, 1, 0):
            join(depth, only_unique=False)

    def _stay_if_alike(self, edited: Sequence[Arrival], left: _Pairs) -> None:
        self._take_all(self._alike({arrival: left[arrival] for arrival in edited}))

    def _take_all(self, pairs: _Pairs) -> None:
        for arrival, vacancy in pairs.items():
            if vacancy.is_open:
                self._take(arrival, vacancy)

    def _alike(self, pairs: _Pairs) -> _Pairs:
        """A file that cannot be read gets the benefit of the doubt."""
        self._similarity.read(pairs)
        self._similarity.of_stored([vacancy.file for vacancy in pairs.values()])
        return {
            arrival: vacancy
            for arrival, vacancy in pairs.items()
            if self._similarity.overlap(vacancy.file, arrival).dice >= ALIKE
            or self._similarity.profile(arrival).fault
        }

    def _learn_folders(self, arrivals: Iterable[Arrival]) -> None:
        """A folder that is gone was renamed to the one where its files are."""
        exists = cache(Path.exists)
        moved = {
            (a.former.parent, a.path.parent) for a in arrivals if a.former and a in self._settled
        }
        for old, new in sorted(moved):
            while old != new and len(old.parts) > 1 and not exists(old):
                self._former_folders.setdefault(new, old)
                self.renamed_folders.setdefault(old, new)
                if old.name != new.name:
                    break
                old, new = old.parent, new.parent

    def _at_old_places(self, strangers: Iterable[Arrival]) -> _Pairs:
        """A file whose folder was renamed, or that was packed, is still at its path."""
        unsettled = self._unsettled(strangers)
        gone = (vacancy for vacancy in self._open() if vacancy.is_gone) if unsettled else ()
        by_place = {(place(v.path), file_name(v.path)): v for v in gone}
        return {
            a: vacancy
            for a in unsettled
            for path in (self.former_path(a.path) or a.path, a.path)
            if (vacancy := by_place.get((place(path), file_name(path))))
        }

    def _by_content(self, arrivals: Sequence[Arrival]) -> None:
        for is_transcript in (True, False):
            offers = [
                v for v in self._open() if self._memory.is_transcript(v.source) == is_transcript
            ]
            sources = {vacancy.source for vacancy in offers}
            seekers = [
                arrival
                for arrival in self._unsettled(arrivals)
                if arrival.is_transcript == is_transcript
                and len(sources) > (arrival.stored in sources)
            ]
            if seekers:
                self._take_most_alike(seekers, offers)

    def _take_most_alike(self, seekers: list[Arrival], offers: list[_Vacancy]) -> None:
        self._similarity.read(seekers)
        sketches = self._similarity.of_stored([vacancy.file for vacancy in offers])
        index = SketchIndex({vacancy: sketches[vacancy.file] for vacancy in offers})
        ranked = {}
        for arrival in seekers:
            scored = [
                (dice + _bonus(arrival.path, vacancy.path), vacancy)
                for dice, vacancy in index.most_like(self._similarity.profile(arrival).sketch)
                if dice >= ALIKE
                and counterpart(vacancy.source, arrival.path) is vacancy.file[1]
                and (
                    len(sketches[vacancy.file]) >= _FEWEST_FEATURES
                    or arrival.is_transcript
                    or _are_near(self.former_path(arrival.path) or arrival.path, vacancy.path)
                )
            ]
            if scored:
                ranked[arrival] = sorted(scored, key=lambda pair: -pair[0])
        for arrival in sorted(ranked, key=lambda arrival: -ranked[arrival][0][0]):
            still_open = [pair for pair in ranked[arrival] if pair[1].is_open]
            best = [vacancy for score, vacancy in still_open if score > still_open[0][0] - MARGIN]
            # Of equal copies it is rather the one whose path now holds something else.
            best.sort(key=lambda vacancy: vacancy.is_gone)
            # Of two copies that differ, it matters which one the file was edited from.
            if len({(vacancy.source, vacancy.sha256) for vacancy in best}) > 1:
                ask_which(arrival, dict.fromkeys(vacancy.source for vacancy in best))
            elif best:
                self._take(arrival, best[0])


def _are_near(new: Path, old: Path) -> bool:
    return new.parent == old.parent or file_name(new) == file_name(old)


def _bonus(new: Path, old: Path) -> float:
    """The same name, and then the same folder's name, decide between files that are as alike."""
    if file_name(new) != file_name(old):
        return 0
    return 2 * MARGIN * (2 if new.parent.name == old.parent.name else 1)


def _translated(path: Path, folders: dict[Path, Path]) -> Path | None:
    for folder in path.parents if folders else ():
        if folder in folders:
            return folders[folder] / path.relative_to(folder)
    return None
