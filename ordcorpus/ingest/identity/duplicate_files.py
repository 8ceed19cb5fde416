"""New files that repeat each other, or a stored file of another name."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from pathlib import Path

from ordcorpus.formats.speech.recordings import is_other_recording
from ordcorpus.ingest.identity.arrivals import Arrival, file_name, in_pairs, place, unpacked_hash
from ordcorpus.model.sources import StoredSource

SHORT_BYTES = 1000
"""Two people may well write the same file, if it is no longer than this."""


class Namesakes:
    """Tells a copy from the same short answer of somebody else."""

    def __init__(self, arrivals: Iterable[Arrival], stored: Iterable[StoredSource]) -> None:
        self._arrivals, self._stored = arrivals, stored
        self._agreement = cache(self._agreement_of)

    def is_copy(self, arrival: Arrival, original: Path) -> bool:
        """It has the name and the bytes of the original."""
        path = arrival.path
        if arrival.file.size > SHORT_BYTES or path.parent.name == original.parent.name:
            return arrival.file.size > 0
        same, shared = self._agreement(path.parent, original.parent)
        # Where the folders have no other names in common, a third namesake tells of a common name.
        is_copy = 2 * same >= shared if shared > 1 else len(self._files[1][file_name(path)]) < 2
        return is_copy and arrival.file.size > 0

    @cached_property
    def _files(self) -> tuple[dict[Path, dict[str, str]], dict[str, set[str]]]:
        """The hashes by folder and name, and by name alone."""
        by_folder: dict[Path, dict[str, str]] = defaultdict(dict)
        by_name: dict[str, set[str]] = defaultdict(set)
        stored = (file for source in self._stored for file in source.files)
        for file in (*stored, *(arrival.file for arrival in self._arrivals if not arrival.stored)):
            by_folder[file.path.parent][file_name(file.path)] = file.sha256
            by_name[file_name(file.path)].add(file.sha256)
        return by_folder, by_name

    def _agreement_of(self, first: Path, second: Path) -> tuple[int, int]:
        ours, theirs = self._files[0][first], self._files[0][second]
        shared = ours.keys() & theirs.keys()
        return sum(ours[name] == theirs[name] for name in shared), len(shared)


def join_copies(new: Sequence[Arrival], namesakes: Namesakes) -> None:
    """Files with the same names and bytes are one, unless they are two speakers'."""
    firsts: dict[object, list[Arrival]] = {}
    by_place: dict[str, Arrival] = {}
    for group in in_pairs(new):
        first = group[0]
        by_folder = first.settings.importer.tiers.speaker_from_folder
        folder = first.path.parent.name if by_folder else None
        key = folder, *((file_name(a.path), a.file.sha256) for a in group)
        originals = firsts.setdefault(key, group)
        if originals is not group and namesakes.is_copy(first, originals[0].path):
            if not (first.is_transcript and is_other_recording(originals[0].path, first.path)):
                for arrival, original in zip(group, originals, strict=True):
                    arrival.original = original
        elif not first.is_transcript:
            other = by_place.setdefault(place(first.path), first)
            if other is not first and unpacked_hash(other.path) == unpacked_hash(first.path):
                first.settle("unchanged", f"a copy of {other.path}")


def note_same_bytes(new: Sequence[Arrival], stored: Iterable[StoredSource]) -> None:
    """Files of other names count apart even if they are the same, but not without a word."""
    firsts = {file.sha256: file.path for source in stored if new for file in source.files}
    for arrival in new:
        first = firsts.setdefault(arrival.file.sha256, arrival.path)
        is_dropped = arrival.settings.importer.duplicates.drop
        if first is not arrival.path and arrival.file.size and not is_dropped:
            arrival.notes.append(f"the same bytes as {first}, which counts too")
