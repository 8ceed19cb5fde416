"""Praat's analyses, for only some of the frames that it would give for a whole recording.

Praat centres its frames in whatever sound it gets, so an excerpt would have other frames than the
recording. Instead, the windows of the wanted frames are laid end to end, each in the middle of a
cell, and Praat steps from cell to cell.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import parselmouth
from numpy.lib.stride_tricks import sliding_window_view

from ordcorpus.analyses.acoustics.channels import Signal
from ordcorpus.analyses.acoustics.frames import REACH, Contour, Grid, IntensityContour
from ordcorpus.analyses.acoustics.resampling import Resampler
from ordcorpus.util.arrays import Floats, Ints

VERSION = f"{parselmouth.PRAAT_VERSION} (parselmouth {parselmouth.VERSION})"
_NO_SOUND = -300.0
"""Praat's decibels for a window of zeros."""

# Praat's standard settings.
_PERIODS_IN_A_WINDOW, _SILENCE, _OCTAVE_JUMP_COST, _VOICING_COST = 3.0, 0.03, 0.35, 0.14
_FORMANT_WINDOW = 0.025
_INTENSITY_FLOOR = 100.0

# The path through the pitch candidates is found in fixed blocks, whatever the hits are.
_PATH_SECONDS, _PATH_MARGIN = 3.0, 0.2
_SECONDS_AT_A_TIME = 4


class Wanted(NamedTuple):
    """The stretches and points of a recording, in seconds, in which values will be read."""

    starts: Floats
    ends: Floats


def voiced_frames(
    samples: Floats, rate: int, floor: float, ceiling: float
) -> tuple[Floats, Floats]:
    """The times and hertz that To Pitch gives for a short sound on its own."""
    contour = parselmouth.Sound(samples.astype(float), rate).to_pitch(None, floor, ceiling)
    hertz = contour.selected_array["frequency"]
    return contour.xs()[hertz > 0], hertz[hertz > 0]


class PitchAnalysis:
    """Sound: To Pitch (ac), with the automatic time step."""

    def __init__(self, signal: Signal, floor: float, ceiling: float) -> None:
        self._signal, self._floor, self._ceiling = signal, floor, ceiling
        self._samples = Grid.of_samples(signal.rate, signal.length)
        window = _PERIODS_IN_A_WINDOW / floor
        self.grid = self._samples.frames(window, window / 4)
        self._half = math.floor(window * signal.rate) // 2 + 2

    def contour(self, wanted: Wanted, peak: float) -> Contour:
        """`peak` is that of the whole recording, by which Praat tells what is silence."""
        grid, numbers = self.grid, self.grid.around(*wanted)
        size, margin = (math.ceil(seconds / grid.step) for seconds in (_PATH_SECONDS, _PATH_MARGIN))
        values = np.empty(len(numbers))
        for block, rows in _runs(numbers // size):
            path = np.arange(
                max(block * size - margin, 0), min((block + 1) * size + margin, grid.size)
            )
            values[rows] = self._path(self._cells(path), peak)[numbers[rows] - path[0]]
        return Contour(grid, numbers, values)

    def sampled(self, times: Floats, reach: int) -> Floats:
        """The pitch of the voiced frames around some times, which are taken for all the sound."""
        numbers = self.grid.around(times, times, reach)
        if not len(numbers):
            return np.empty(0)
        runs = _runs(numbers - np.arange(len(numbers)))
        values = self._path(np.vstack([self._cells(numbers[rows]) for _, rows in runs]), None)
        return values[~np.isnan(values)]

    def _cells(self, numbers: Ints) -> Floats:
        lefts = np.floor(self._samples.places(self.grid.times(numbers))).astype(int)
        return _windows(self._signal, lefts + 1 - self._half, 2 * self._half)

    def _path(self, cells: Floats, peak: float | None) -> Floats:
        mean = cells.mean()
        own_peak = max(cells.max() - mean, mean - cells.min())
        if not own_peak:
            return np.full(len(cells), np.nan)
        step = cells.shape[1] / self._signal.rate
        # Praat scales the costs by its time step, and the threshold by the sound's peak.
        pitch = _sound(cells, self._signal.rate).to_pitch_ac(
            time_step=step,
            pitch_floor=self._floor,
            pitch_ceiling=self._ceiling,
            silence_threshold=_SILENCE * (peak or own_peak) / own_peak,
            octave_jump_cost=_OCTAVE_JUMP_COST * step / self.grid.step,
            voiced_unvoiced_cost=_VOICING_COST * step / self.grid.step,
        )
        hertz = pitch.selected_array["frequency"]
        return np.where((hertz > 0) & (hertz < pitch.ceiling), hertz, np.nan)


def formant_contours(
    signal: Signal, wanted: Wanted, ceiling: int, count: float, formants: Sequence[int]
) -> list[Contour]:
    """Sound: To Formant (burg), for `count` formants under the ceiling."""
    rate = 2 * ceiling
    resampler = Resampler(signal, rate)
    grid = resampler.grid.formant_frames(2 * _FORMANT_WINDOW, _FORMANT_WINDOW / 4)
    numbers = grid.around(*wanted)
    # Pre-emphasis needs the sample before the window too.
    half = math.floor(2 * _FORMANT_WINDOW * rate) // 2 + 2
    lefts = np.floor(resampler.grid.places(grid.times(numbers))).astype(int)
    values = np.empty((len(formants), len(numbers)))
    for block, rows in _runs(resampler.blocks(lefts)):
        found = _sound(resampler.windows(block, lefts[rows] + 1 - half, 2 * half), rate)
        found = found.to_formant_burg(2 * half / rate, count, ceiling, _FORMANT_WINDOW)
        for row, formant in enumerate(formants):
            values[row, rows] = parselmouth.praat.call(found, "To Matrix", formant).values[0]
        # Where a name was wiped out, Praat finds formants in the ringing of its own filter.
        firsts = ((grid.times(numbers[rows]) - _FORMANT_WINDOW) * signal.rate).astype(int)
        heard = _windows(signal, firsts, round(2 * _FORMANT_WINDOW * signal.rate))
        values[:, rows] *= heard.any(axis=1)
    return [Contour(grid, numbers, np.where(hertz > 0, hertz, np.nan)) for hertz in values]


def intensity_contour(signal: Signal, wanted: Wanted) -> Contour:
    """Sound: To Intensity."""
    samples, window = Grid.of_samples(signal.rate, signal.length), 6.4 / _INTENSITY_FLOOR
    grid = samples.frames(window, 0.8 / _INTENSITY_FLOOR)
    numbers, half = grid.around(*wanted, REACH), math.floor(window * signal.rate) // 2 + 1
    centres = np.floor(samples.places(grid.times(numbers)) + 0.5).astype(int)
    values = np.empty(len(numbers))
    for _, rows in _runs(centres // (_SECONDS_AT_A_TIME * signal.rate)):
        sound = _sound(_windows(signal, centres[rows] - half, 2 * half + 1), signal.rate)
        values[rows] = sound.to_intensity(_INTENSITY_FLOOR, (2 * half + 1) / signal.rate).values[0]
    return IntensityContour(grid, numbers, np.where(values > _NO_SOUND, values, np.nan))


def _sound(cells: Floats, rate: int) -> Any:
    return parselmouth.Sound(cells.ravel(), rate)


def _windows(signal: Signal, firsts: Ints, length: int) -> Floats:
    samples = signal.samples(firsts[0], firsts[-1] + length)
    return sliding_window_view(samples, length)[firsts - firsts[0]]


def _runs(keys: Ints) -> Iterator[tuple[int, slice]]:
    """Each of some sorted keys, with its rows."""
    distinct, firsts = np.unique(keys, return_index=True)
    return zip(distinct.tolist(), map(slice, firsts, [*firsts[1:], len(keys)]), strict=False)
