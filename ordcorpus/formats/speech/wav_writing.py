"""A stretch of a recording as a WAV file."""

import io
from typing import Any

import soundfile

DAMAGE = (soundfile.SoundFileError, EOFError)
"""What `wav_of` raises where a recording cannot be read."""

# An annotation that was dragged to the end of a recording may pass it by rounding.
_OVERHANG_SECONDS = 0.01
_INTEGER_SUBTYPES = {
    **{name: name for name in ("PCM_U8", "PCM_16", "PCM_24", "PCM_32")},
    **dict.fromkeys(("PCM_S8", "ULAW", "ALAW"), "PCM_16"),
}


def lies_outside(start: Any, end: Any, length: Any) -> Any:
    """Whether seconds, or arrays of them, reach beyond a recording."""
    return (start < -_OVERHANG_SECONDS) | (end > length + _OVERHANG_SECONDS)


def wav_of(sound: Any, first: int, last: int, rate: int | None = None, mono: bool = False) -> bytes:
    """These frames, exactly. If they must be mixed or resampled, they become 16-bit ones."""
    rate = rate or sound.samplerate
    is_exact = rate == sound.samplerate and not (mono and sound.channels > 1)
    subtype = _INTEGER_SUBTYPES.get(sound.subtype) if is_exact else None
    sound.seek(first)
    samples = sound.read(last - first, "int32" if subtype else "float64", always_2d=True)
    if len(samples) < last - first:
        raise EOFError
    if not is_exact:
        from scipy.signal import resample_poly

        samples = samples.mean(axis=1) if mono else samples
        samples, subtype = resample_poly(samples, rate, sound.samplerate).clip(-1, 1), "PCM_16"
    subtype = subtype or ("DOUBLE" if sound.subtype == "DOUBLE" else "FLOAT")
    soundfile.write(file := io.BytesIO(), samples, rate, subtype, format="WAV")
    data = file.getvalue()
    # Floating-point files get a time stamp, which would make each export differ from the last.
    peak = data.find(b"PEAK", 0, data.index(b"data"))
    return data if peak < 0 else data[: peak + 12] + bytes(4) + data[peak + 16 :]
