"""Transcripts that are states of one another, where nothing tells which is the later."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain, takewhile
from pathlib import Path

from ordcorpus.formats.io.archives import member_at
from ordcorpus.formats.speech.recordings import is_other_recording
from ordcorpus.ingest.identity import tombstones
from ordcorpus.ingest.identity.arrivals import Arrival, in_pairs
from ordcorpus.ingest.identity.duplicate_files import SHORT_BYTES
from ordcorpus.ingest.identity.minhash import overlap
from ordcorpus.ingest.identity.moves import ALIKE, Moves
from ordcorpus.ingest.identity.naming import stems_within, without_version
from ordcorpus.ingest.identity.similarity import (
    Similarity,
    has_other_answers,
    is_other_session,
    other_marks,
)
from ordcorpus.messages import advise

_MOST_DRAFTS = 20
"""A name that more folders have, such as interview.eaf, says nothing of the recording."""

_ByStem = Mapping[tuple[str, str], Mapping[Path, Arrival]]
"""By stem and extension, and then by folder."""


class Drafts:
    def __init__(
        self, marks: set[str], moves: Moves, similarity: Similarity, stored_hashes: Collection[str]
    ) -> None:
        """`marks` are the tombstones, which remember the files that wait."""
        self._marks, self._moves, self._similarity = marks, moves, similarity
        self._stored_hashes = stored_hashes
        self._waiting: set[Arrival] = set()

    def compare(self, new: Sequence[Arrival], *, takes_named: bool) -> None:
        """Of new transcripts that are alike in name and content, only the plainest name goes in.

        With `takes_named`, a user who names both files is taken to mean two documents.
        """
        groups = in_pairs(a for a in new if a.is_transcript and not a.original)
        by_stem = _by_stem(list(chain(*groups)))
        suspects = [
            (group, arrival, original)
            for group in groups
            for arrival in group
            for original in _possible_originals(arrival, by_stem)
        ]
        self._similarity.read(dict.fromkeys(arrival for _, *pair in suspects for arrival in pair))
        causes: dict[Arrival, str] = {}
        for group, arrival, original in suspects:
            if arrival in causes or not self._is_same_session(arrival, original):
                continue
            if takes_named and arrival.is_named and original.is_named:
                arrival.notes.append(f"much like {original.path.name}, which counts too")
            else:
                causes |= dict.fromkeys(group, f"it is much like {original.path}")
        causes |= {a: causes[a.original] for a in new if a.original and a.original in causes}
        taken = {arrival.file.sha256 for arrival in new if causes and arrival not in causes}
        for arrival, cause in causes.items():
            self.hold_back(arrival, cause, taken)

    def keep_waiting(self, strangers: Sequence[Arrival], *, sets_aside: bool) -> None:
        """No later import takes a waiting file for a correction, wherever it has been moved.

        With `sets_aside`, one that is named is the older, and is skipped from now on.
        """
        for group in in_pairs(a for a in strangers if a.is_transcript) if self._marks else ():
            if self._marks.isdisjoint(chain(*map(self._marks_of, group))):
                continue
            for arrival in group:
                if sets_aside and any(member.is_named for member in group):
                    self._set_aside(arrival)
                else:
                    self.hold_back(arrival, "it is much like a file that was imported")

    def hold_back(self, arrival: Arrival, cause: str, taken: Collection[str] = ()) -> None:
        """`taken` are the hashes of the files that this import takes."""
        self._marks.update(self._marks_of(arrival, taken))
        self._waiting.add(arrival)
        naming = "Unpack it and name it" if member_at(arrival.path) else "Name it"
        answers = advise(
            " with {into} that document if it is the later, with {prefer} if it is the older, "
            "or with {new} if it is another",
            prefer="corpus",
            new=True,
        )
        arrival.settle("held back", f"{cause}, and either may be the later. {naming}" + answers)

    def hold_back_partners(self, new: Sequence[Arrival]) -> None:
        for group in in_pairs(a for a in new if a.is_transcript) if self._waiting else ():
            if self._waiting.isdisjoint(group):
                continue
            for arrival in (arrival for arrival in group if arrival.status is None):
                arrival.stored = None
                self.hold_back(arrival, "its partner is much like a document that the corpus has")

    def release(self, answered: Sequence[Arrival]) -> None:
        self._marks.difference_update(chain(*map(self._marks_of, answered)))

    def _set_aside(self, arrival: Arrival) -> None:
        self.release([arrival])
        self._marks.add(tombstones.of_path(arrival.path))
        if arrival.file.sha256 not in self._stored_hashes:
            self._marks.add(tombstones.of_bytes(arrival.file.sha256))
        arrival.settle("skipped", "from now on it is left out, as a removed file is")

    def _marks_of(self, arrival: Arrival, taken: Collection[str] = ()) -> Iterator[str]:
        """Its bytes tell it only if no file in the corpus has them."""
        for path in filter(None, (arrival.path, self._moves.former_path(arrival.path))):
            yield tombstones.of_undecided(tombstones.of_path(path))
        sha256 = arrival.file.sha256
        if sha256 not in self._stored_hashes and sha256 not in taken:
            yield tombstones.of_undecided(tombstones.of_bytes(sha256))

    def _is_same_session(self, arrival: Arrival, original: Arrival) -> bool:
        first, second = map(self._similarity.profile, (original, arrival))
        dice = overlap(first.sketch, second.sketch).dice
        return dice >= ALIKE and not (
            is_other_session(dice, other_marks(first, second))
            or is_other_recording(original.path, arrival.path)
            or (arrival.path.stem == original.path.stem and has_other_answers(first, second))
        )


def _by_stem(arrivals: Sequence[Arrival]) -> _ByStem:
    """Where there is no talk.eaf, talk_v1.eaf stands for it."""
    by_stem: dict[tuple[str, str], dict[Path, Arrival]] = defaultdict(dict)
    stems = [(stems_within(arrival.path)[0], arrival) for arrival in arrivals]
    for stem, arrival in (*stems, *((without_version(stem), a) for stem, a in stems)):
        by_stem[stem, arrival.file.extension].setdefault(arrival.path.parent, arrival)
    return by_stem


def _possible_originals(arrival: Arrival, by_stem: _ByStem) -> Iterator[Arrival]:
    """Earlier namesakes in other folders, and the files that its name may have been made from."""
    by_folder = arrival.settings.importer.tiers.speaker_from_folder
    for stem in stems_within(arrival.path):
        namesakes = by_stem.get((stem, arrival.file.extension), {})
        if (beside := namesakes.get(arrival.path.parent, arrival)) is not arrival:
            yield beside
        elif not by_folder and arrival.file.size > SHORT_BYTES and len(namesakes) <= _MOST_DRAFTS:
            earlier = takewhile(lambda other: other is not arrival, namesakes.values())
            # Those with the same bytes have been found to be two people's already.
            yield from (other for other in earlier if other.file.sha256 != arrival.file.sha256)
