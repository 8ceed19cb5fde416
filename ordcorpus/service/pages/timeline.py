"""Where the annotations of a stretch of time, and its waveform, are drawn."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ordcorpus.formats.speech.recordings import Recording
from ordcorpus.model.document import Annotation, Document

LATEST = 1e7
"""A later time is a slip, and too large to draw."""
LONGEST_VIEW = 120.0
WAVE_POINTS = 1000

_MARGIN = 1.0
_SHORTEST_VIEW = 4.0
_TICKS = 5


class TimelineItem(NamedTuple):
    value: str
    start: float
    end: float
    is_measured: bool
    within: tuple[float, float] | None = None
    """The times that it shares with others, if its own are only a place to draw it."""

    @property
    def heard(self) -> tuple[float, float]:
        return self.within or (self.start, self.end)


TimelineTiers = list[tuple[str, list[TimelineItem]]]


class Box(NamedTuple):
    item: TimelineItem
    left: float
    width: float
    """Both in percent of the view."""


@dataclass(frozen=True)
class View:
    start: float
    end: float

    @classmethod
    def around(cls, start: float, end: float) -> "View":
        start, end = sorted((start, end))
        margin = max(_MARGIN, (_SHORTEST_VIEW - (end - start)) / 2)
        first = max(start - margin, min(start, 0))
        return cls(first, min(end + margin, first + LONGEST_VIEW))

    @property
    def seconds(self) -> float:
        return self.end - self.start

    def moved(self, *, by: float = 0, zoom: float = 1) -> "View":
        """`by` is a share of its own length."""
        seconds = min(max(self.seconds / zoom, 0.1), LONGEST_VIEW)
        start = max((self.start + self.end - seconds) / 2 + by * self.seconds, min(self.start, 0))
        return View(round(start, 3), round(start + seconds, 3))

    def percent(self, time: float) -> float:
        return round(100 * min(max((time - self.start) / self.seconds, 0), 1), 3)

    def box(self, item: TimelineItem) -> Box:
        left, right = sorted((self.percent(item.start), self.percent(item.end)))
        return Box(item, left, round(right - left, 3))

    def lanes(self, tiers: TimelineTiers) -> list[tuple[str, list[Box]]]:
        return [(name, [self.box(i) for i in items if self._shows(i)]) for name, items in tiers]

    def _shows(self, item: TimelineItem) -> bool:
        return min(item.start, item.end) < self.end and max(item.start, item.end) > self.start

    def ticks(self) -> list[tuple[float, str]]:
        rough = self.seconds / _TICKS
        power = 10 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
        numbers = range(math.ceil(self.start / step), math.ceil(self.end / step))
        return [(self.percent(n * step), f"{round(n * step, 3):g} s") for n in numbers]


def side_by_side(
    items: Iterable[TimelineItem], parent: TimelineItem | None = None
) -> list[TimelineItem]:
    """Parts that only know their parent's times share its box out evenly, as in ELAN."""

    def shared(items: Iterable[TimelineItem]) -> Iterator[TimelineItem]:
        for (start, end, is_measured), siblings in groupby(items, lambda item: item[1:4]):
            parts = list(siblings)
            left, right = parent[1:3] if parent and parent.heard == (start, end) else (start, end)
            edges = np.linspace(left, right, len(parts) + 1).tolist()
            for number, part in enumerate(parts):
                times = (start, end) if is_measured else edges[number : number + 2]
                yield TimelineItem(part.value, times[0], times[1], is_measured, (start, end))

    return list(shared(items))


def laid_out(tiers: Sequence[Sequence[Annotation]]) -> list[list[TimelineItem]]:
    """Each tier's items, with a gloss under its own word along any chain of parents."""
    families: dict[Annotation | None, dict[int, dict[Annotation, TimelineItem]]] = {}
    for number, annotations in enumerate(tiers):
        for annotation in annotations:
            start, end = annotation.start, annotation.end
            if start is not None and end is not None and abs(start) + abs(end) < LATEST:
                item = TimelineItem(annotation.value, start, end, annotation.timing == "aligned")
                families.setdefault(annotation.parent, {}).setdefault(number, {})[annotation] = item
    drawn: dict[Annotation | None, TimelineItem] = {}

    def draw_under(parent: Annotation | None) -> None:
        if parent and parent.parent in families:
            draw_under(parent.parent)
        for family in families.pop(parent, {}).values():
            drawn.update(zip(family, side_by_side(family.values(), drawn.get(parent)), strict=True))

    for parent in [None, *families]:
        draw_under(parent)
    return [[drawn[a] for a in annotations if a in drawn] for annotations in tiers]


def tiers_of(document: Document) -> TimelineTiers:
    # A TextGrid fills its gaps with empty intervals.
    shown = [tier.annotations if tier.span is None else tier.labelled() for tier in document.tiers]
    return list(zip((tier.name for tier in document.tiers), laid_out(shown), strict=True))


def waveform(recording: Recording, view: View) -> str:
    """The points of an SVG polygon that is `WAVE_POINTS` wide and spans -100 to 100."""
    from ordcorpus.formats.speech.sound import DAMAGE, as_floats, open_sound

    with open_sound(recording.path, exact=False) as sound:
        first, last = (
            round((time + recording.time_origin) * sound.rate) for time in (view.start, view.end)
        )
        samples, begin = np.zeros(max(last - first, 1), np.float32), max(first, 0)
        try:
            stored = sound.read(begin, last)
        except DAMAGE:
            return ""
    heard = samples[begin - first :][: len(stored)]
    for channel in stored.T:
        heard += as_floats(channel) / sound.channels
    np.nan_to_num(heard, copy=False)
    edges = np.arange(WAVE_POINTS) * len(samples) // WAVE_POINTS
    scale = -95 / max(float(np.abs(samples).max()), 0.01)
    highs, lows = (scale * extreme.reduceat(samples, edges) for extreme in (np.maximum, np.minimum))
    outline = [*enumerate(highs - 0.6), *reversed([*enumerate(lows + 0.6)])]
    return " ".join(f"{x},{y:.0f}" for x, y in outline)
