"""A broad-band spectrogram and a pitch contour, to be looked at. `acoustics` is for measuring."""

from importlib.util import find_spec

import numpy as np

from ordcorpus.util.arrays import Floats

HIGHEST_FREQUENCY, DYNAMIC_RANGE = 5000, 55
PITCH_FLOOR, PITCH_CEILING = 75, 500

# As in Praat: a Gaussian window of 5 ms is 10 ms long.
_WINDOW_SECONDS, _HERTZ_IN_A_ROW = 0.01, 40


def spectrogram(samples: Floats, rate: int, columns: int) -> Floats:
    """From 0 to 1 for the loudest, by rising frequency and time, with 6 dB more for each octave."""
    size = max(round(_WINDOW_SECONDS * rate), 4)
    padded = np.pad(np.diff(samples, prepend=samples[:1]), (size // 2, size))
    starts = ((np.arange(columns) + 0.5) * len(samples) / columns).astype(int)
    window = np.exp(-48 * np.linspace(-0.5, 0.5, size) ** 2)
    frames = padded[starts[:, None] + np.arange(size)] * window
    power = np.abs(np.fft.rfft(frames, max(round(rate / _HERTZ_IN_A_ROW), size))) ** 2
    heard = np.zeros((HIGHEST_FREQUENCY // _HERTZ_IN_A_ROW + 1, columns))
    heard[: power.shape[1]] = power.T[: len(heard)]
    if not heard.any():
        return heard
    decibels = 10 * np.log10(np.maximum(heard / heard.max(), 1e-12))
    return (1 + decibels / DYNAMIC_RANGE).clip(0, 1)


def has_pitch() -> bool:
    return find_spec("parselmouth") is not None


def pitch(samples: Floats, rate: int) -> tuple[Floats, Floats]:
    """The times and hertz of the voiced frames, by Praat's standard settings."""
    if not has_pitch() or len(samples) < 4 * rate / PITCH_FLOOR:
        return np.empty(0), np.empty(0)
    from ordcorpus.analyses.acoustics.praat import voiced_frames

    return voiced_frames(samples, rate, PITCH_FLOOR, PITCH_CEILING)
