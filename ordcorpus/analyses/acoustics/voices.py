"""Who counts as one person, and the pitch range and formant ceiling that suit each."""

import math
import zlib
from collections import defaultdict
from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ordcorpus.analyses.acoustics.channels import Channel
from ordcorpus.analyses.acoustics.microphones import Microphones
from ordcorpus.analyses.acoustics.praat import PitchAnalysis
from ordcorpus.analyses.acoustics.settings import LIMITS, Settings
from ordcorpus.errors import UsageError
from ordcorpus.formats.speech.sound import DAMAGE
from ordcorpus.index.index import Index
from ordcorpus.search.fields import find_field
from ordcorpus.util.arrays import Floats

# The first pass hears so many moments, of eight frames each, in so many of a speaker's recordings.
_RECORDINGS, _MOMENTS, _LEAST_MOMENTS, _MOMENT_FRAMES, _MOMENT_SECONDS = 8, 100, 20, 8, 0.12
_WIDE_RANGE = (50, 700)
_STANDARD_RANGE = (75, 600)
_LEAST_FRAMES = 10
_FLOOR_FACTOR, _CEILING_FACTOR = 0.75, 2.5
_LOW_VOICE = 160
_LOW_CEILING, _HIGH_CEILING, _FORMANTS = 5000, 5500, 5
# Two recordings of one code are two people's, if they are this long and this far apart.
_TELLING_SECONDS, _TELLING_FRAMES, _HALF_AN_OCTAVE = 10, 40, 2**0.5


class Appearance(NamedTuple):
    document: int
    """Its row in the catalogue."""
    speaker: str | None


@dataclass(eq=False)
class Voice:
    """One person, with the settings that the user gave and a sample of their pitch."""

    speaker: str | None
    documents: list[int]
    given: Settings
    pitches: Floats = field(default_factory=lambda: np.empty(0))

    @property
    def median_pitch(self) -> float | None:
        return float(np.median(self.pitches)) if len(self.pitches) >= _LEAST_FRAMES else None

    def pitch_range(self) -> tuple[float, float]:
        floor, ceiling = _STANDARD_RANGE
        if self.median_pitch:
            low, high = np.percentile(self.pitches, [25, 75])
            floor = 5 * math.floor(_FLOOR_FACTOR * low / 5)
            ceiling = 5 * math.ceil(_CEILING_FACTOR * high / 5)
        least, most = self.given.pitch_floor, self.given.pitch_ceiling
        # What is chosen keeps an octave from what was set.
        return (
            least or max(min(floor, (most or math.inf) / 2), LIMITS["pitch_floor"][0]),
            most or max(ceiling, 2 * (least or 0)),
        )

    def formant_range(self, rate: float = math.inf) -> tuple[int, float]:
        """The ceiling, and the number of formants under it, for sound of this sampling rate."""
        if ceiling := self.given.formant_ceiling:
            return int(ceiling), self.given.formants or _FORMANTS
        suited = _LOW_CEILING if (self.median_pitch or math.inf) < _LOW_VOICE else _HIGH_CEILING
        ceiling = math.floor(min(suited, rate / 2))
        return ceiling, self.given.formants or round(2 * _FORMANTS * ceiling / suited) / 2


class Voices:
    """A code is one person wherever their fields agree. An unnamed speaker has one document."""

    def __init__(
        self, index: Index, microphones: Microphones, options: Settings, within: str | None
    ) -> None:
        self._microphones, self._options = microphones, options
        catalogue = index.catalogue
        self._names: list[str] = catalogue.documents["name"].to_pylist()
        self._fields = {name: cells.to_pylist() for name, cells in catalogue.speaker_fields.items()}
        listed = (catalogue.speakers[name].to_pylist() for name in ("document", "speaker"))
        self._rows = {Appearance(*pair): row for row, pair in enumerate(zip(*listed, strict=True))}
        self._groups = _groups(index, within).to_pylist()
        self._documents: dict[Hashable, list[int]] = defaultdict(list)
        for appearance in self._rows:
            self._documents[self._identity(appearance)].append(appearance.document)
        self._known: dict[Appearance, Voice] = {}
        self.divided: set[str] = set()
        """The codes that were found to be different people's."""

    def given(self, appearance: Appearance) -> Settings:
        row = self._rows.get(appearance)
        fields = {} if row is None else {name: cells[row] for name, cells in self._fields.items()}
        return self._options.for_speaker(appearance.speaker, fields)

    def channel(self, appearance: Appearance) -> Channel | None:
        return self._microphones.own_channel(*appearance, self.given(appearance).channel)

    def of(self, appearance: Appearance) -> Voice:
        if appearance not in self._known:
            speaker = appearance.speaker
            documents = self._documents.get(self._identity(appearance), [appearance.document])
            samples = list(islice(self._samples(speaker, documents), _RECORDINGS))
            if len(documents) > 1 and not self._is_described(appearance) and _differ(samples):
                self.divided.add(speaker or "")
                del self._documents[self._identity(appearance)]
                return self.of(appearance)
            pitches = np.concatenate([np.empty(0), *(pitches for _, pitches in samples)])
            voice = Voice(speaker, documents, self.given(appearance), pitches)
            self._known |= {Appearance(document, speaker): voice for document in documents}
        return self._known[appearance]

    def _identity(self, appearance: Appearance) -> Hashable:
        if (row := self._rows.get(appearance)) is None:
            return appearance
        described = (cells[row] for name, cells in self._fields.items() if name != "channel")
        return appearance.speaker, self._groups[appearance.document], *described

    def _is_described(self, appearance: Appearance) -> bool:
        return any(cells[self._rows[appearance]] for cells in self._fields.values())

    def _samples(self, speaker: str | None, documents: list[int]) -> Iterator[tuple[float, Floats]]:
        """The seconds of talk in each recording, and a sample of its pitch."""
        moments = max(_MOMENTS // len(documents), _LEAST_MOMENTS)
        # Hashes spread the choice, and seldom change it when documents are added.
        for document in sorted(documents, key=lambda row: zlib.crc32(self._names[row].encode())):
            if not (channel := self.channel(Appearance(document, speaker))):
                continue
            own, others = self._microphones.talk(document, speaker)
            times = own.moments(moments, _MOMENT_SECONDS, others) + channel.time_origin
            with suppress(*DAMAGE):
                signal = channel.signal()
                pitches = PitchAnalysis(signal, *_WIDE_RANGE).sampled(times, _MOMENT_FRAMES // 2)
                yield own.seconds, pitches


def _groups(index: Index, within: str | None) -> pa.Array:
    if within is None:
        return pa.nulls(len(index.catalogue.documents))
    chosen = find_field(index, within)
    if chosen.column is None or chosen.level != "document":
        raise UsageError(f'speakers are told apart by a field of documents, and "{within}" is none')
    return chosen.column


def _differ(samples: list[tuple[float, Floats]]) -> bool:
    medians = [
        float(np.median(pitches))
        for seconds, pitches in samples
        if seconds >= _TELLING_SECONDS and len(pitches) >= _TELLING_FRAMES
    ]
    return bool(medians) and max(medians) > _HALF_AN_OCTAVE * min(medians)
