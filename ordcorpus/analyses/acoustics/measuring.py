"""Measuring hits, one speaker in one recording at a time."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from ordcorpus.analyses.acoustics import praat
from ordcorpus.analyses.acoustics.channels import Channel
from ordcorpus.analyses.acoustics.frames import Contour
from ordcorpus.analyses.acoustics.measures import FORMANTS, INTENSITY, PITCH, Measure
from ordcorpus.analyses.acoustics.microphones import Microphones
from ordcorpus.analyses.acoustics.voices import Appearance, Voice, Voices
from ordcorpus.analyses.counting.columns import field_column, measured_seconds
from ordcorpus.formats.speech.sound import DAMAGE
from ordcorpus.formats.speech.wav_writing import lies_outside
from ordcorpus.index.index import Index
from ordcorpus.search.fields import document_rows, find_field
from ordcorpus.search.spans.stretches import Stretches
from ordcorpus.util.arrays import NO_INTS, Floats, Ints
from ordcorpus.util.progress import stage


class Obstacle(StrEnum):
    """Why nothing of a hit was measured."""

    NO_TIMES = "no measured times"
    NO_RECORDING = "no recording"
    NO_CHANNEL = "no such channel"
    OUTSIDE = "outside the recording"
    DAMAGED = "damaged recording"


class TimedHits(NamedTuple):
    documents: Ints
    """Rows of the catalogue."""
    speakers: list[str | None]
    starts: Floats
    ends: Floats
    """NaN unless both edges were measured."""

    @classmethod
    def of(cls, index: Index, by_segment: Sequence[Stretches]) -> "TimedHits":
        documents = [document_rows(index, hits.segment)[hits.documents] for hits in by_segment]
        times = [
            np.where(np.isnan(measured_seconds(hits)), np.nan, [hits.start_times, hits.end_times])
            for hits in by_segment
        ]
        speakers = field_column(index, by_segment, find_field(index, "speaker"))
        starts, ends = np.hstack([np.empty((2, 0)), *times])
        return cls(np.concatenate([NO_INTS, *documents]), speakers.to_pylist(), starts, ends)

    def by_appearance(self) -> dict[Appearance, Ints]:
        """The rows of those that have times."""
        rows: dict[tuple[int, str | None], list[int]] = defaultdict(list)
        documents = self.documents.tolist()
        for row in np.flatnonzero(~np.isnan(self.starts)).tolist():
            rows[documents[row], self.speakers[row]].append(row)
        return {Appearance(*key): np.array(rows[key]) for key in sorted(rows, key=lambda k: k[0])}


class Take(NamedTuple):
    """Some hits that were measured with the same sound and settings."""

    rows: Ints
    channel: Channel
    voice: Voice


@dataclass
class Measurements:
    values: dict[Measure, Floats]
    obstacles: dict[Obstacle, list[Ints]]
    takes: list[Take]

    def rows_with(self, *obstacles: Obstacle) -> Ints:
        return np.concatenate([NO_INTS, *(r for o in obstacles for r in self.obstacles[o])])


class Meter:
    def __init__(self, microphones: Microphones, voices: Voices) -> None:
        self._microphones, self._voices = microphones, voices
        self._peak = cache(_peak)

    def measure(
        self,
        hits: TimedHits,
        measures: Sequence[Measure],
        is_wanted: Callable[[Appearance], bool] = lambda _: True,
    ) -> Measurements:
        values = {measure: np.full(len(hits.starts), np.nan) for measure in measures}
        done = Measurements(values, {obstacle: [] for obstacle in Obstacle}, [])
        done.obstacles[Obstacle.NO_TIMES].append(np.flatnonzero(np.isnan(hits.starts)))
        groups = {key: rows for key, rows in hits.by_appearance().items() if is_wanted(key)}
        advance = stage("Measuring", sum(map(len, groups.values())))
        # The filter's matrices are too small for threads to pay.
        with threadpool_limits(1, "blas"):
            for appearance, rows in groups.items():
                self._measure_speaker(appearance, hits, rows, done)
                advance(len(rows))
        return done

    def _measure_speaker(
        self, appearance: Appearance, hits: TimedHits, rows: Ints, done: Measurements
    ) -> None:
        if not (channel := self._voices.channel(appearance)):
            has_sound = bool(self._microphones.channels(appearance.document))
            done.obstacles[Obstacle.NO_CHANNEL if has_sound else Obstacle.NO_RECORDING].append(rows)
            return
        edges = np.array([hits.starts[rows], hits.ends[rows]]) + channel.time_origin
        outside = lies_outside(edges[0], edges[1], channel.seconds) | (not channel.length)
        done.obstacles[Obstacle.OUTSIDE].append(rows[outside])
        if outside.all():
            return
        take = Take(rows[~outside], channel, self._voices.of(appearance))
        try:
            values = self._values(take, praat.Wanted(*edges[:, ~outside]), list(done.values))
        except DAMAGE:
            done.obstacles[Obstacle.DAMAGED].append(take.rows)
            return
        done.takes.append(take)
        for measure, cells in values.items():
            done.values[measure][take.rows] = cells

    def _values(
        self, take: Take, hits: praat.Wanted, measures: list[Measure]
    ) -> dict[Measure, Floats]:
        features = {measure.feature for measure in measures}
        points = {
            percent: hits.starts + (hits.ends - hits.starts) * (percent / 100)
            for _, percent in measures
            if percent is not None
        }
        wanted = hits
        if all(measure.percent is not None for measure in measures):
            times = np.concatenate(list(points.values()))
            wanted = praat.Wanted(times, times)
        contours: dict[str, Contour] = {}
        signal = take.channel.signal()
        if PITCH in features:
            analysis = praat.PitchAnalysis(signal, *take.voice.pitch_range())
            contours[PITCH] = analysis.contour(wanted, self._peak(take.channel))
        if formants := {name: n for name, n in FORMANTS.items() if name in features}:
            ceiling, count = take.voice.formant_range(signal.rate)
            found = praat.formant_contours(signal, wanted, ceiling, count, [*formants.values()])
            contours |= zip(formants, found, strict=True)
        if INTENSITY in features:
            contours[INTENSITY] = praat.intensity_contour(signal, wanted)

        def read(contour: Contour, percent: float | None) -> Floats:
            return contour.means(*hits) if percent is None else contour.at(points[percent])

        return {measure: read(contours[measure.feature], measure.percent) for measure in measures}


def _peak(channel: Channel) -> float:
    return channel.signal().peak()
