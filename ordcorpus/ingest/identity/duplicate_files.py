"""New files that repeat each other, or a stored file of another name."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import chain, takewhile
from pathlib import Path

from ordcorpus.formats.speech.recordings import is_other_recording
from ordcorpus.ingest.identity.arrivals import Arrival, file_name, in_pairs, place, unpacked_hash
from ordcorpus.ingest.identity.minhash import overlap
from ordcorpus.ingest.identity.moves import ALIKE
from ordcorpus.ingest.identity.naming import stems_within
from ordcorpus.ingest.identity.similarity import Similarity, is_other_session, other_marks
from ordcorpus.messages import advise
from ordcorpus.model.sources import StoredSource

_SHORT_BYTES = 1000
"""Two people may well write the same file, if it is no longer than this."""
_MOST_DRAFTS = 20
"""A name that more folders have, such as interview.eaf, says nothing of the recording."""


class Namesakes:
    """Tells a copy from the same short answer of somebody else."""

    def __init__(self, arrivals: Iterable[Arrival], stored: Iterable[StoredSource]) -> None:
        self._arrivals, self._stored = arrivals, stored
        self._agreement = cache(self._agreement_of)

    def is_copy(self, arrival: Arrival, original: Path) -> bool:
        """It has the name and the bytes of the original."""
        path = arrival.path
        if arrival.file.size > _SHORT_BYTES or path.parent.name == original.parent.name:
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


def hold_back_drafts(
    new: Sequence[Arrival], similarity: Similarity, *, takes_named: bool
) -> list[Arrival]:
    """Of new transcripts that are alike in name and content, nothing tells which is the later.

    The one with the plainer name goes in. This gives the others, which wait with their partners.
    With `takes_named`, a user who names both files is taken to mean two documents.
    """
    groups = in_pairs(arrival for arrival in new if arrival.is_transcript)
    by_stem: dict[tuple[str, str], dict[Path, Arrival]] = defaultdict(dict)
    for arrival in chain(*groups):
        key = stems_within(arrival.path)[0], arrival.file.extension
        by_stem[key].setdefault(arrival.path.parent, arrival)
    suspects = [
        (group, arrival, original)
        for group in groups
        for arrival in group
        for original in _possible_originals(arrival, by_stem)
    ]
    similarity.read(dict.fromkeys(arrival for _, *pair in suspects for arrival in pair))
    held_back = []
    for group, arrival, original in suspects:
        if arrival.status or not _is_same_session(arrival, original, similarity):
            continue
        if takes_named and arrival.is_named and original.is_named:
            arrival.notes.append(f"much like {original.path.name}, which counts too")
        else:
            for member in group:
                member.settle(
                    "held back",
                    f"it is much like {original.path}, and either may be the later; "
                    + advise(
                        "if this one is, import it with {into} that document, and if it is "
                        "another, with {new}",
                        new=True,
                    ),
                )
            held_back += group
    return held_back


def _possible_originals(
    arrival: Arrival, by_stem: Mapping[tuple[str, str], Mapping[Path, Arrival]]
) -> Iterator[Arrival]:
    """Earlier namesakes in other folders, and the files that its name may have been made from."""
    by_folder = arrival.settings.importer.tiers.speaker_from_folder
    for stem in stems_within(arrival.path):
        namesakes = by_stem.get((stem, arrival.file.extension), {})
        if (beside := namesakes.get(arrival.path.parent, arrival)) is not arrival:
            yield beside
        elif not by_folder and arrival.file.size > _SHORT_BYTES and len(namesakes) <= _MOST_DRAFTS:
            earlier = takewhile(lambda other: other is not arrival, namesakes.values())
            # Those with the same bytes have been found to be two people's already.
            yield from (other for other in earlier if other.file.sha256 != arrival.file.sha256)


def _is_same_session(arrival: Arrival, original: Arrival, similarity: Similarity) -> bool:
    first, second = similarity.profile(original), similarity.profile(arrival)
    dice = overlap(first.sketch, second.sketch).dice
    return (
        dice >= ALIKE
        and not is_other_session(dice, other_marks(first, second))
        and not is_other_recording(original.path, arrival.path)
    )


def note_same_bytes(new: Sequence[Arrival], stored: Iterable[StoredSource]) -> None:
    """Files of other names count apart even if they are the same, but not without a word."""
    firsts = {file.sha256: file.path for source in stored if new for file in source.files}
    for arrival in new:
        first = firsts.setdefault(arrival.file.sha256, arrival.path)
        is_dropped = arrival.settings.importer.duplicates.drop
        if first is not arrival.path and arrival.file.size and not is_dropped:
            arrival.notes.append(f"the same bytes as {first}, which counts too")
