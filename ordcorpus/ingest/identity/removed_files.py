"""Keeping out the arriving files that were removed from the corpus."""

from collections.abc import Sequence
from functools import partial

from ordcorpus.formats.io.archives import member_at
from ordcorpus.formats.io.compression import is_packed
from ordcorpus.ingest.identity import tombstones
from ordcorpus.ingest.identity.arrivals import Arrival, in_pairs, unpacked_hash
from ordcorpus.ingest.identity.moves import ALIKE, Moves, counterpart
from ordcorpus.ingest.identity.simhash import RemovedContent
from ordcorpus.ingest.identity.similarity import Similarity
from ordcorpus.messages import give


class RemovedFiles:
    def __init__(
        self, removed: set[str], moves: Moves, similarity: Similarity, bring_back: bool
    ) -> None:
        """`removed` has the tombstones, and is kept up to date."""
        self._removed, self._moves, self._similarity = removed, moves, similarity
        self._bring_back = bring_back

    def detach_from_sources(self, arrivals: Sequence[Arrival]) -> None:
        """A removed file is no new version of the one whose path it was given."""
        for arrival in arrivals if self._removed else ():
            source, sha256 = arrival.stored, arrival.file.sha256
            was_removed = tombstones.of_bytes(sha256) in self._removed and not arrival.is_named
            if source and was_removed and sha256 not in source.hashes():
                arrival.stored = arrival.former = None

    def skip(self, strangers: Sequence[Arrival]) -> None:
        for arrival in strangers if self._removed else ():
            digests = {tombstones.of_path(arrival.path), tombstones.of_bytes(arrival.file.sha256)}
            former = self._moves.former_path(arrival.path)
            traces = digests | ({tombstones.of_path(former)} if former else set())
            if is_packed(arrival.path):
                traces.add(tombstones.of_bytes(unpacked_hash(arrival.path)))
            if traces.isdisjoint(self._removed):
                continue
            if arrival.is_named and self._bring_back:
                self._removed -= traces | tombstones.of_absent_partner(arrival.path)
                arrival.notes.append("it had been removed")
            else:
                self._removed.add(tombstones.of_path(arrival.path))
                if arrival.file.size:
                    self._removed.add(tombstones.of_bytes(arrival.file.sha256))
                how = _how_to_name(arrival)
                arrival.settle("skipped", f"it was removed; to bring it back, {how}")

    def hold_back_edited(self, arrivals: Sequence[Arrival]) -> None:
        """A file that was both renamed and edited is only like the removed one, so it waits."""
        content = RemovedContent(self._removed)
        unknown = [
            arrival
            for arrival in arrivals
            if arrival.status is None
            and content.may_have_file(arrival.file, is_transcript=arrival.is_transcript)
            and self._is_unasked(arrival)
        ]
        self._similarity.read(unknown)
        transcripts = [arrival for arrival in unknown if arrival.is_transcript]
        collections = [a for a in unknown if a.settings.importer.has_many_documents]
        texts = list(set(unknown).difference(transcripts, collections))
        tiers = [self._similarity.profile(arrival).tiers.values() for arrival in transcripts]
        alike = {
            files[number]
            for files, numbers_alike in (
                (transcripts, partial(content.transcripts_alike, tiers=tiers)),
                (collections, content.collections_alike),
                (texts, content.texts_alike),
            )
            for number in numbers_alike([self._similarity.profile(file).sketch for file in files])
            if not self._is_like_its_last_version(files[number])
        }
        for group in in_pairs(unknown) if alike else ():
            for arrival in group if alike.intersection(group) else ():
                how = give("new") if arrival.is_upload else _how_to_name(arrival)
                arrival.stored = arrival.former = None
                arrival.settle(
                    "held back", "it is much like a file that was removed; to import it, " + how
                )

    def _is_unasked(self, arrival: Arrival) -> bool:
        """Whether it has new content, for which the user has not spoken."""
        if arrival.is_upload:
            return arrival.stored is None
        is_known = arrival.stored and arrival.file.sha256 in arrival.stored.hashes()
        return not (is_known or (arrival.is_named and self._bring_back))

    def _is_like_its_last_version(self, arrival: Arrival) -> bool:
        """Then it is no removed file, though a near duplicate of it was removed."""
        if not (arrival.stored and (file := counterpart(arrival.stored, arrival.path))):
            return False
        return self._similarity.overlap((arrival.stored, file), arrival).dice >= ALIKE


def _how_to_name(arrival: Arrival) -> str:
    return "unpack it and name it" if member_at(arrival.path) else "name it alone"
