"""One place in a document: the text around it and, in speech, its tiers and its sound."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from ordcorpus.analyses.concordance.paragraphs import paragraph_starts
from ordcorpus.analyses.counting.items import spelled
from ordcorpus.api.corpus import Corpus
from ordcorpus.errors import UsageError
from ordcorpus.formats.speech.recordings import Recording
from ordcorpus.index.regions import Regions
from ordcorpus.index.segment import Segment
from ordcorpus.model.document import Annotation
from ordcorpus.search.fields import document_rows
from ordcorpus.search.spans.stretches import TokenRanges
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.service.media import recording_of
from ordcorpus.service.pages.address import Address
from ordcorpus.service.pages.timeline import (
    LATEST,
    LONGEST_VIEW,
    Box,
    TimelineItem,
    TimelineTiers,
    View,
    laid_out,
    waveform,
)
from ordcorpus.service.pages.trees import Tree, tree_at
from ordcorpus.service.settings import ServedCorpus
from ordcorpus.util.arrays import sorted_unique

REACH = 60
"""The tokens shown on each side, unless more are asked for."""
LONGEST_REACH = 5000
_LONGEST_CLIP = 600


class TurnView(NamedTuple):
    speaker: str | None
    position: int
    start: float | None
    end: float | None
    before: str
    match: str
    after: str


@dataclass
class Context:
    document: str
    fields: dict[str, str]
    turns: list[TurnView]
    reach: int
    has_more: bool
    stretch: TimelineItem | None = None
    view: View | None = None
    lanes: list[tuple[str, list[Box]]] | None = None
    waveform: str = ""
    tree: Tree | None = None


@dataclass(frozen=True)
class Place:
    """Where a document lies in the index. One without tokens or tiers has no segment."""

    row: int
    fields: dict[str, str]
    segment: Segment | None = None
    number: int = 0
    start: int = 0
    end: int = 0

    @property
    def is_recording(self) -> bool:
        return self.segment is not None and bool(self.segment.is_recording[self.number])

    def sentence_start(self, position: int) -> int:
        """That of the sentence which holds a token of the document, or else the document's end."""
        if self.segment is None or self.start + position >= self.end:
            return self.end
        sentences = self.segment.sentences
        [start] = sentences.starts[sentences.last_started(np.array([self.start + position]))]
        # A text without punctuation is one long sentence.
        return int(start) if start > self.start + position - REACH else self.start + position


def placed(corpus: Corpus, name: str) -> Place:
    whole = corpus._subject()
    catalogue = whole.index.catalogue
    row = pc.index(catalogue.documents["name"], name).as_py()
    if row < 0:
        raise UsageError(f'there is no document "{name}" in this corpus; it may have been removed')
    fields = {k: v for k, column in catalogue.document_fields.items() if (v := column[row].as_py())}
    fields.pop("analyser", None)
    if whole.document_scopes[row] < 0:
        return Place(row, fields)
    segment = whole.scopes[whole.document_scopes[row]].segment
    number = int(np.flatnonzero(document_rows(whole.index, segment) == row)[0])
    documents = segment.documents
    return Place(
        row, fields, segment, number, int(documents.starts[number]), int(documents.ends[number])
    )


def context(corpus: Corpus, served: ServedCorpus, address: Address, may_listen: bool) -> Context:
    whole, name = corpus._subject(), address.get("document")
    place, reach = placed(corpus, name), min(address.number("reach", REACH), LONGEST_REACH)
    if (segment := place.segment) is None:
        return Context(name, place.fields, [], reach, has_more=False)
    number, position = place.number, min(place.start + address.number("position", 0), place.end)
    low, high = max(position - reach, place.start), min(position + reach + 1, place.end)
    turns = turns_between(whole, place, low, high, position, address.get("match"))
    shown = Context(name, place.fields, turns, reach, low > place.start or high < place.end)
    if position < place.end:
        shown.tree = tree_at(whole.index, segment, position)
    if segment.is_recording[number]:
        start, end = seconds(address, "start"), seconds(address, "end")
        if start is not None and end is not None:
            shown.stretch = TimelineItem(address.get("match"), start, end, True)
        known = [time for time in (start, end) if time is not None] or [0.0]
        shown.view = asked_view(address) or View.around(known[0], known[-1])
        shown.lanes = shown.view.lanes(_tiers(segment, number, shown.view))
        if may_listen and (recording := recording_of(corpus, served, name)):
            shown.waveform = waveform(recording, shown.view)
    return shown


def seconds(address: Address, name: str) -> float | None:
    if not (text := address.get(name)):
        return None
    try:
        time = float(text)
    except ValueError:
        time = math.nan
    if not abs(time) < LATEST:
        raise UsageError(f'{name} must be a number of seconds, not "{text}"')
    return time


def asked_view(address: Address) -> View | None:
    start, end = seconds(address, "from"), seconds(address, "to")
    if start is None or end is None:
        return None
    return View(start, min(max(end, start + 0.01), start + LONGEST_VIEW))


def turns_between(
    whole: Subcorpus,
    place: Place,
    low: int,
    high: int,
    position: int = 0,
    match: str = "",
    *,
    longest: int | None = None,
) -> list[TurnView]:
    """Turns, and in a text its paragraphs. `match` is marked if it stands at the `position`.

    A recording's turn of more than the `longest` number of tokens comes sentence by sentence.
    """
    if (segment := place.segment) is None or low >= high:
        return []
    first, edges = place.start, np.array([low, high])
    if not place.is_recording:
        edges = sorted_unique(edges, paragraph_starts(whole.index, segment, low, high))
    elif longest:
        long_turns = segment.turns[segment.turns.lengths > longest] & Regions.between(edges)
        edges = sorted_unique(edges, (segment.sentences & long_turns).starts)
    regions = segment.turns & Regions.between(edges)
    turn_ranges = TokenRanges(segment, starts=regions.starts, ends=regions.ends)
    tails = Regions(np.clip(position, regions.starts, regions.ends), regions.ends)
    texts, rests = (spelled(whole, segment, part).to_pylist() for part in (regions, tails))
    turns = []
    for number, speaker in enumerate(turn_ranges.speaker_codes().to_pylist()):
        text, rest, start = texts[number], rests[number], int(regions.starts[number])
        marked = (
            match if start <= position < regions.ends[number] and rest.startswith(match) else ""
        )
        times = (float(edges[number]) for edges in (turn_ranges.start_times, turn_ranges.end_times))
        begins, ends = (None if math.isnan(time) else time for time in times)
        before, after = text[: len(text) - len(rest)], rest[len(marked) :]
        turns.append(TurnView(speaker, start - first, begins, ends, before, marked, after))
    return turns


def _tiers(segment: Segment, document: int, view: View) -> TimelineTiers:
    """Every tier of the document, with its annotations in and near the view."""
    tiers, every = segment.table("tiers"), segment.table("annotations")
    starts, ends, owners = map(
        segment.annotation_numbers, ("start_time", "end_time", "document_id")
    )
    rows = np.flatnonzero((owners == document) & (starts <= view.end) & (ends >= view.start))
    stored = dict(zip(rows.tolist(), every.take(rows).to_pylist(), strict=True))
    annotations = {
        number: Annotation(row["value"], row["start_time"], row["end_time"], row["timing"])
        for number, row in stored.items()
    }
    numbers = np.flatnonzero(tiers["document_id"].to_numpy() == document).tolist()
    by_tier: dict[int, list[Annotation]] = {number: [] for number in numbers}
    for number, row in stored.items():
        annotations[number].parent = annotations.get(row["parent"])
        by_tier[row["tier"]].append(annotations[number])
    lanes: TimelineTiers = []
    for number, items in zip(numbers, laid_out(list(by_tier.values())), strict=True):
        lane = tiers["name"][number].as_py(), [item for item in items if item.value.strip()]
        # An ELAN file and its TextGrid often share a tier.
        if lane not in lanes:
            lanes.append(lane)
    return lanes


def required_recording(corpus: Corpus, served: ServedCorpus, address: Address) -> Recording:
    name = address.get("document")
    if (recording := recording_of(corpus, served, name)) is None:
        raise UsageError(f'the service has no recording of "{name}"')
    return recording


def clip(corpus: Corpus, served: ServedCorpus, address: Address) -> bytes:
    """The WAV file of a stretch of a document's recording."""
    recording = required_recording(corpus, served, address)
    start, end = seconds(address, "start"), seconds(address, "end")
    if start is None or end is None or not 0 < end - start <= _LONGEST_CLIP:
        raise UsageError(f"a stretch to play ends after its start, within {_LONGEST_CLIP} seconds")
    return _cut(recording, start, end)


def _cut(recording: Recording, start: float, end: float) -> bytes:
    from ordcorpus.formats.speech.sound import DAMAGE, as_floats, open_sound
    from ordcorpus.formats.speech.wav_writing import playable_wav

    with open_sound(recording.path, exact=False) as sound:
        frames = (round((time + recording.time_origin) * sound.rate) for time in (start, end))
        try:
            samples = sound.read(*(max(frame, 0) for frame in frames))
        except DAMAGE:
            raise UsageError("the recording is damaged there") from None
    if not len(samples):
        raise UsageError("this stretch lies outside the recording")
    # A browser takes further microphones for surround sound, and drops some of them.
    if sound.channels > 2:
        samples = as_floats(samples).mean(axis=1, keepdims=True)
    return playable_wav(samples, sound.rate)
