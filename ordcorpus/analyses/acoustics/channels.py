"""One channel of a recording, read a stretch at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ordcorpus.analyses.acoustics.sound_files import SoundFiles
from ordcorpus.formats.speech.recordings import Recording
from ordcorpus.formats.speech.sound import Sound, as_floats, full_scale
from ordcorpus.formats.speech.sound_decoding import Samples
from ordcorpus.util.arrays import Floats

_SAMPLES_AT_A_TIME = 1 << 18
_LOWEST_RATE = 4000
"""A slower signal is no speech, but such as a sensor's track."""


@dataclass(frozen=True)
class Channel:
    files: SoundFiles
    path: Path
    time_origin: float
    column: int
    """Its place in its own file, from 0."""
    number: int
    """Its place among the channels of all the transcript's recordings, from 1."""
    rate: int
    length: int
    """In samples."""

    @property
    def seconds(self) -> float:
        return self.length / self.rate

    def signal(self) -> "Signal":
        return Signal(self, self.files.sound(self.path))


def channels_of(recordings: Sequence[Recording], files: SoundFiles) -> list[Channel]:
    channels: list[Channel] = []
    for path, origin in recordings:
        sound = files.sound(path)
        count, rate, length = sound.channels, sound.rate, sound.length
        for column in range(count * (rate >= _LOWEST_RATE)):
            channels.append(Channel(files, path, origin, column, len(channels) + 1, rate, length))
    return channels


class Signal:
    """An open channel."""

    def __init__(self, channel: Channel, sound: Sound) -> None:
        self.rate, self.length = channel.rate, channel.length
        self._sound, self._column = sound, channel.column

    def samples(self, first: int, end: int) -> Floats:
        """Those from `first` up to `end`, with zeros beyond the recording."""
        samples, (low, high) = np.zeros(end - first), (max(first, 0), min(end, self.length))
        if low < high:
            as_floats(self._stored(low, high), out=samples[low - first : high - first])
        return samples

    def peak(self) -> float:
        """How far the whole channel strays from its mean."""
        lowest, highest, total = np.inf, -np.inf, 0.0
        for first in range(0, self.length, _SAMPLES_AT_A_TIME):
            block = self._stored(first, min(first + _SAMPLES_AT_A_TIME, self.length))
            lowest, highest = min(lowest, float(block.min())), max(highest, float(block.max()))
            total += float(block.sum(dtype=np.float64 if block.dtype.kind == "f" else None))
        return max(highest - total / self.length, total / self.length - lowest) / full_scale(block)

    def _stored(self, first: int, end: int) -> Samples:
        stored = self._sound.read(first, end)[:, self._column]
        if len(stored) < end - first or (
            stored.dtype.kind == "f" and not np.isfinite(stored).all()
        ):
            raise EOFError
        return stored
