"""The stored transcripts that a file's name may stand for."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from ordcorpus.ingest.identity.arrivals import Arrival
from ordcorpus.ingest.identity.naming import stems_within, without_version
from ordcorpus.ingest.options import OptionMemory
from ordcorpus.model.sources import StoredSource
from ordcorpus.model.values import composed


class TranscriptNames:
    def __init__(self, stored: Sequence[StoredSource], memory: OptionMemory) -> None:
        self._stored, self._memory = stored, memory

    @cached_property
    def by_stem(self) -> dict[str, list[StoredSource]]:
        """The transcripts, by their files' stems and by their names, in lower case."""
        sources: dict[str, list[StoredSource]] = defaultdict(list)
        for source in filter(self._memory.is_transcript, self._stored):
            stems = {source.name, *(composed(file.path.stem) for file in source.files)}
            for stem in {stem.casefold().replace("/", "_") for stem in stems}:
                sources[stem].append(source)
        return dict(sources)

    @cached_property
    def _by_folder_and_stem(self) -> dict[tuple[str, str], list[StoredSource]]:
        sources: dict[tuple[str, str], list[StoredSource]] = defaultdict(list)
        for stem, namesakes in self.by_stem.items():
            for source in namesakes:
                sources[source.files[0].path.parent.name, stem].append(source)
        return dict(sources)

    def related(self, arrival: Arrival) -> list[StoredSource]:
        return next(filter(None, map(self.by_stem.get, stems_within(arrival.path))), [])

    @cached_property
    def _by_plain_stem(self) -> dict[str, list[StoredSource]]:
        sources: dict[str, list[StoredSource]] = defaultdict(list)
        for stem, namesakes in self.by_stem.items():
            sources[without_version(stem)] += namesakes
        return dict(sources)

    def other_versions(self, arrival: Arrival) -> list[StoredSource]:
        """talk_v1, for talk_v2.eaf or talk.eaf."""
        return self._by_plain_stem.get(without_version(stems_within(arrival.path)[0]), [])

    def in_speakers_folder(self, arrival: Arrival) -> list[StoredSource]:
        keys = ((arrival.path.parent.name, stem) for stem in stems_within(arrival.path))
        return next(filter(None, map(self._by_folder_and_stem.get, keys)), [])
