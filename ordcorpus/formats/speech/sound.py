"""Any stretch of a recording's samples."""

import re
import tempfile
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import IO, Literal, Self

import av
import numpy as np

from ordcorpus.errors import SourceError
from ordcorpus.formats.speech.sound_decoding import (
    Block,
    Samples,
    Track,
    blocks_of,
    measured_length,
    track_of,
)
from ordcorpus.util.arrays import Floats

DAMAGE = (av.FFmpegError, EOFError)
"""What is raised where a recording cannot be read."""

_PLAIN_CODEC = re.compile(r"pcm_(?:u8|(?:s16|s24|s32|s64|f32|f64)(?P<order>le|be))")
_READ_ON_SECONDS = 1
"""Decoding this much to reach a stretch is quicker than a seek."""


def open_sound(path: Path, *, exact: bool = True) -> "Sound":
    """The sound of an audio or video file.

    After a seek, a lossy decoder gives other noise than on its way from the start. So for `exact`
    samples, such a file is decoded once, into a temporary file.
    """
    if (track := track_of(path)) is None:
        raise SourceError(path, "it has no sound that can be read")
    if track.offset is not None and (plain := _PLAIN_CODEC.fullmatch(track.codec)):
        return _PlainSound(track, track.offset, ">" if plain["order"] == "be" else "<")
    return _DecodedSound(track) if exact and not track.is_lossless else _SoughtSound(track)


def full_scale(samples: Samples) -> float:
    return 1.0 if samples.dtype.kind == "f" else 2.0 ** (8 * samples.itemsize - 1)


def as_floats(samples: Samples, out: Floats | None = None) -> Floats:
    """With full scale at 1."""
    floats = np.multiply(samples, 1 / full_scale(samples), out, dtype=np.float64)
    if samples.dtype.kind == "u":
        floats -= 1
    return floats


class Sound:
    length: int
    """In samples."""

    def __init__(self, track: Track) -> None:
        self.rate, self.channels, self._track = track.rate, track.channels, track
        self._type = np.dtype(track.sample_type)
        self.sample_bytes = 3 if track.has_24_bits else self._type.itemsize
        """24-bit samples are read as the upper three bytes of four."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def seconds(self) -> float:
        return self.length / self.rate

    def read(self, first: int, end: int) -> Samples:
        """The samples from `first` up to `end`, or up to the recording's end if that is earlier."""
        raise NotImplementedError

    def close(self) -> None:
        raise NotImplementedError

    def _silence(self, length: int) -> Samples:
        return np.full((length, self.channels), 128 if self._type.kind == "u" else 0, self._type)


class _PlainSound(Sound):
    """Uncompressed samples are read where they lie, which is many times faster than decoding."""

    def __init__(self, track: Track, offset: int, byte_order: Literal["<", ">"]) -> None:
        super().__init__(track)
        self._file, self._offset, self._order = track.path.open("rb"), offset, byte_order
        # A recorder that lost power leaves a header with the wrong length.
        stored = (self._file.seek(0, 2) - offset) // (self.sample_bytes * self.channels)
        self.length = min(track.declared_length or stored, stored)

    def read(self, first: int, end: int) -> Samples:
        count = max(min(end, self.length) - first, 0) * self.channels
        # A 24-bit sample is read with a byte of its neighbour's, so the edges need a spare one.
        data = np.empty(count * self.sample_bytes + 16, np.uint8)
        self._file.seek(self._offset + min(first, self.length) * self.channels * self.sample_bytes)
        if self._file.readinto(data[8:-8].data) < len(data) - 16:
            raise EOFError
        start = 7 if (self.sample_bytes, self._order) == (3, "<") else 8
        kind = self._type.newbyteorder(self._order)
        stored: Samples = np.ndarray(count, kind, data, start, self.sample_bytes)
        samples = stored & -256 if self.sample_bytes == 3 else stored
        return samples.astype(self._type, copy=False).reshape(-1, self.channels)

    def close(self) -> None:
        self._file.close()


class _SoughtSound(Sound):
    """Decodes only what is asked for."""

    def __init__(self, track: Track) -> None:
        super().__init__(track)
        self._blocks = blocks_of(track)
        self._block = Block(0, self._silence(0))
        self._start = 0
        """The earliest sample that can be had without going back."""

    @cached_property
    def length(self) -> int:  # type: ignore[override]
        return measured_length(self._track)

    def read(self, first: int, end: int) -> Samples:
        if not self._start <= first <= self._block.end + _READ_ON_SECONDS * self.rate:
            self._blocks.close()
            self._blocks, self._start = blocks_of(self._track, first), first
            self._block = Block(first, self._silence(0))
        samples = self._silence(max(end - first, 0))
        while True:
            block = self._block
            if block.follows_damage and first < block.first and self._start < end:
                raise EOFError
            if (low := max(first, block.first)) < (high := min(end, block.end)):
                part = block.samples[low - block.first : high - block.first]
                samples[low - first : high - first] = part
            if block.end >= end or (following := next(self._blocks, None)) is None:
                return samples[: max(block.end - first, 0)]
            self._block, self._start = following, min(block.end, following.first)

    def close(self) -> None:
        self._blocks.close()


class _DecodedSound(Sound):
    def __init__(self, track: Track) -> None:
        super().__init__(track)
        self._copy: IO[bytes] = tempfile.TemporaryFile()  # noqa: SIM115
        self._damaged: list[tuple[int, int]] = []
        self._row_bytes, self.length = self._type.itemsize * self.channels, 0
        try:
            self._decode()
        except BaseException:
            self.close()
            raise

    def _decode(self) -> None:
        with closing(blocks_of(self._track)) as blocks:
            for block in blocks:
                if block.first > self.length and block.follows_damage:
                    self._damaged.append((self.length, block.first))
                try:
                    if block.first > self.length:
                        self._copy.seek(block.first * self._row_bytes)
                    self._copy.write(block.samples.tobytes())
                except OSError as error:
                    cause = f"cannot decode it into {tempfile.gettempdir()}: {error.strerror}"
                    raise SourceError(self._track.path, cause) from None
                self.length = block.end

    def read(self, first: int, end: int) -> Samples:
        if any(low < end and first < high for low, high in self._damaged):
            raise EOFError
        samples = np.empty((max(min(end, self.length) - first, 0), self.channels), self._type)
        self._copy.seek(min(first, self.length) * self._row_bytes)
        self._copy.readinto(samples.data)  # type: ignore[attr-defined]
        return samples

    def close(self) -> None:
        self._copy.close()
