"""A stretch of a recording as a WAV file."""

import struct
from typing import Any

import numpy as np

from ordcorpus.formats.speech.sound import Sound, as_floats
from ordcorpus.formats.speech.sound_decoding import Samples

# An annotation that was dragged to the end of a recording may pass it by rounding.
_OVERHANG_SECONDS = 0.01
_INTEGERS, _FLOATS = 1, 3
"""WAV's format tags."""


def lies_outside(start: Any, end: Any, length: Any) -> Any:
    """Whether seconds, or arrays of them, reach beyond a recording."""
    return (start < -_OVERHANG_SECONDS) | (end > length + _OVERHANG_SECONDS)


def wav_of(
    sound: Sound, first: int, last: int, rate: int | None = None, mono: bool = False
) -> bytes:
    """These frames, exactly. If they must be mixed or resampled, they become 16-bit ones."""
    samples, rate = sound.read(first, last), rate or sound.rate
    if len(samples) < last - first:
        raise EOFError
    if rate == sound.rate and not (mono and sound.channels > 1):
        return _wav(samples, rate, sound.sample_bytes)
    from scipy.signal import resample_poly

    heard = as_floats(samples).mean(axis=1, keepdims=True) if mono else as_floats(samples)
    return playable_wav(resample_poly(heard, rate, sound.rate), rate)


def playable_wav(samples: Samples, rate: int) -> bytes:
    """With 16-bit samples, which every program plays."""
    scaled = np.rint(np.nan_to_num(as_floats(samples)).clip(-1, 32767 / 32768) * 32768)
    return _wav(scaled.astype(np.int16), rate, 2)


def _wav(samples: Samples, rate: int, sample_bytes: int) -> bytes:
    """FFmpeg would write the extensible header for most of these, which older programs refuse."""
    length, channels = samples.shape
    whole = np.ascontiguousarray(samples, samples.dtype.newbyteorder("<")).view(np.uint8)
    data = whole.reshape(-1, samples.itemsize)[:, -sample_bytes:].tobytes()
    tag, row = _FLOATS if samples.dtype.kind == "f" else _INTEGERS, channels * sample_bytes
    shape = struct.pack("<2H2I2H", tag, channels, rate, rate * row, row, 8 * sample_bytes)
    fact = _chunk(b"fact", struct.pack("<I", length)) if tag == _FLOATS else b""
    return _chunk(b"RIFF", b"WAVE" + _chunk(b"fmt ", shape) + fact + _chunk(b"data", data))


def _chunk(name: bytes, content: bytes) -> bytes:
    return b"".join((name, struct.pack("<I", len(content)), content, bytes(len(content) % 2)))
