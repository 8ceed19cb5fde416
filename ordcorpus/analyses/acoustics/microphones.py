"""Which channel of a transcript's recordings is each speaker's own."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from ordcorpus.analyses.acoustics.channels import Channel, channels_of
from ordcorpus.analyses.acoustics.sound_files import SoundFiles
from ordcorpus.analyses.acoustics.speech_times import SpeechTimes, Talk
from ordcorpus.analyses.counting.recording_access import RecordingFinder
from ordcorpus.formats.speech.sound import DAMAGE
from ordcorpus.index.index import Index
from ordcorpus.util.arrays import Floats

_MOMENTS, _MOMENT_SECONDS = 60, 0.1
_SILENCE = 1e-14
# In decibels.
_TOO_FAINT, _CLEAR_LEAD = 20, 3


class Microphones:
    """Documents are given by their rows in the catalogue."""

    def __init__(self, index: Index, find: RecordingFinder, files: SoundFiles) -> None:
        self._files = files
        self._names, self._find = index.catalogue.documents["name"], find
        self.talk = SpeechTimes(index).of
        self.channels, self.own_channel = cache(self._channels), cache(self._own_channel)
        self.incomplete: set[int] = set()
        """The documents of which only some linked recordings were found."""

    def _channels(self, document: int) -> list[Channel]:
        found, absent = self._find(self._names[document].as_py())
        if found and absent:
            self.incomplete.add(document)
        try:
            return channels_of(found, self._files)
        except DAMAGE:
            return []

    def _own_channel(
        self, document: int, speaker: str | None, number: int | None
    ) -> Channel | None:
        """The channel of this number, or the one on which the speaker stands out most."""
        channels = self.channels(document)
        if number is not None:
            return channels[number - 1] if number <= len(channels) else None
        if len(channels) < 2:
            return channels[0] if channels else None
        own, others = self.talk(document, speaker)
        levels = _levels(channels, own, others)
        # A microphone with more gain is louder for everyone, so the others' level is taken off.
        leads = levels - _levels(channels, others, own) if others.seconds else levels.copy()
        leads[levels < levels.max() - _TOO_FAINT] = -np.inf
        return channels[int(np.where(leads > leads.max() - _CLEAR_LEAD, levels, -np.inf).argmax())]


def _levels(channels: Sequence[Channel], talk: Talk, avoiding: Talk) -> Floats:
    """The decibels of each channel during some talk. One that cannot be read is silent."""
    times, powers = talk.moments(_MOMENTS, _MOMENT_SECONDS, avoiding), np.zeros(len(channels))
    for row, channel in enumerate(channels):
        length = round(_MOMENT_SECONDS * channel.rate)
        firsts = ((times + channel.time_origin) * channel.rate).astype(int) - length // 2
        try:
            signal = channel.signal()
            heard = [signal.samples(first, first + length).var() for first in firsts.tolist()]
        except DAMAGE:
            continue
        powers[row] = sum(heard) / max(len(heard), 1)
    return 10 * np.log10(powers + _SILENCE)
