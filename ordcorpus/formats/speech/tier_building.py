"""Tiers for the formats that are written utterance by utterance, and not tier by tier."""

import re
from collections.abc import Collection, Sequence
from itertools import accumulate, groupby
from pathlib import Path
from unicodedata import category

from ordcorpus.errors import SourceError
from ordcorpus.formats.speech.tier_writing import AS_DIVIDED, AS_TRANSCRIBED, UniqueNames, tier_name
from ordcorpus.model.document import Annotation, Document, Tier, TierKind, TierRole

MOST_TIERS, MOST_ANNOTATIONS = 3000, 2_000_000
DIVIDED = "words as divided"
"""The type of a word tier whose every label is one token, because the file says so."""
TRANSCRIBED = "phrases as transcribed"
"""The type of a speech tier whose format names no notation."""
ALIGNER_MARKS = frozenset(("sil", "sp", "spn"))
NOT_SPEECH_TYPE = "not speech"
"""What keeps a tier uncounted once it is in an ELAN file, which has no roles."""

_TIME = re.compile(r"(?:(?:(\d{1,4}):)?(\d{1,4}):)?(\d{0,12}[.,]?\d+(?:[eE]-?\d)?)", re.ASCII)
_SECONDS = re.compile(r"\d{1,12}(?:\.\d{1,20})?", re.ASCII)
_LONGEST_TIME = 40


def seconds_of(text: str, path: Path, line: int | None) -> float:
    """A number, or a time on a clock.

    >>> [seconds_of(text, Path(), 1) for text in ("1.5", "1,5", "01:00:02.5")]
    [1.5, 1.5, 3602.5]
    """
    if _SECONDS.fullmatch(text):
        return float(text)
    if len(text) > _LONGEST_TIME or not (time := _TIME.fullmatch(text.strip())):
        raise SourceError(path, f'"{text[:_LONGEST_TIME]}" is not a time', line)
    hours, minutes, seconds = time.groups("0")
    return 3600 * int(hours) + 60 * int(minutes) + float(seconds.replace(",", "."))


def tidy(text: str | None) -> str:
    return " ".join(text.split()) if text else ""


def event_label(kind: str, description: str) -> str:
    """What every notation takes for one token that is not speech; see `non_speech`.

    >>> event_label("noise", "door [slams]")
    '[noise: door (slams)]'
    """
    return f"[{kind}: {tidy(description).replace('[', '(').replace(']', ')')}]"


def notation_type(convention: str) -> str:
    """The type by which a speech tier names its notation, also once it is in an ELAN file."""
    known = re.search(r"(?i)hiat|(?<![a-z])c?(gat)(?![a-z])|jefferson|^field$", convention)
    return f"{(known[1] or known[0]).lower()} transcription" if known else TRANSCRIBED


def is_transcribed(tier: Tier) -> bool:
    """Whether no aligner wrote it, so that what looks like an aligner's mark is a word."""
    return tier.role == "speech" or tier.type == TRANSCRIBED or AS_TRANSCRIBED in tier.name


def is_divided(tier: Tier) -> bool:
    return tier.type == DIVIDED or AS_DIVIDED in tier.name


def phrase_of(words: Sequence[str], unspaced: Collection[int] = ()) -> str:
    """Words as running text. `unspaced` has the numbers of those that no space follows.

    >>> phrase_of(["so", ",", "«", "l'", "eau", "»", "(.)", "."], [3])
    "so, «l'eau» (.)."
    """
    pieces, space = [], ""
    for number, word in enumerate(words):
        opens = len(word) == 1 and (category(word) in ("Ps", "Pi") or word in "¿¡")
        closes = word[0] in ".,;:!?…)]»”。、" and not any(map(str.isalnum, word))
        pieces.append(word if closes else space + word)
        space = "" if opens or number in unspaced else " "
    return "".join(pieces)


def stretch(label: str, start: float | None = None, end: float | None = None) -> Annotation:
    """An annotation with whichever of its times are known."""
    has_start, has_end = start is not None, end is not None
    timing = "aligned" if has_start and has_end else "unaligned"
    return Annotation(label, start, end, timing, has_start, has_end)  # type: ignore[arg-type]


class Timeline:
    """Points in order, of which only some have a time."""

    def __init__(self, times: Sequence[float | None]) -> None:
        def nearest(known: float | None, time: float | None) -> float | None:
            return known if time is None else time

        self.times = times
        self._earlier = list(accumulate(times, nearest))
        self._later = list(accumulate(reversed(times), nearest))[::-1]

    def bound(self, annotation: Annotation, first: int, last: int) -> Annotation:
        """Give the edges that have no time the nearest known ones outside these points."""
        start, end = self._earlier[first], self._later[last]
        if annotation.timing == "unaligned" and start is not None and end is not None:
            # What comes before it in the file may still be going on.
            start, end = (
                (start, max(start, end)) if annotation.start_measured else (min(start, end), end)
            )
        annotation.start, annotation.end = start, end
        return annotation


def _bound_by_neighbours(
    annotations: Sequence[Annotation], start: float | None = None, end: float | None = None
) -> None:
    edges = (time for annotation in annotations for time in (annotation.start, annotation.end))
    timeline = Timeline([start, *edges, end])
    for number, annotation in enumerate(annotations):
        timeline.bound(annotation, 2 * number + 1, 2 * number + 2)


class TierBuilder:
    """Takes a file's annotations in its own order. Each speaker gets tiers such as `ge@Ann`."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._tiers: dict[tuple[str, str | None, Tier | None], Tier] = {}
        self._names = UniqueNames()
        self._tier_of: dict[Annotation, Tier] = {}
        self._further: dict[Annotation, list[str]] = {}
        self._texts: list[tuple[dict[str, str], list[Annotation]]] = [({}, [])]

    def start_text(self, fields: dict[str, str]) -> None:
        """For a file that may hold several texts. `fields` may still be filled later."""
        if not self._texts[-1][1]:
            self._texts.pop()
        self._texts.append((fields, []))

    def add(
        self,
        annotation: Annotation,
        name: str,
        speaker: str | None = None,
        role: TierRole | None = "other",
        type: str | None = None,
    ) -> Annotation:
        """Put an annotation on a tier without a parent."""
        tier = self._tiers.get((name, speaker, None))
        if tier is None:
            type = NOT_SPEECH_TYPE if role == "other" else type
            tier = self._new_tier(name, speaker, None, "interval", role, type)
        self._place(annotation, tier)
        self._texts[-1][1].append(annotation)
        annotation.id = f"a{len(self._tier_of)}"
        return annotation

    def add_part(
        self,
        parent: Annotation,
        name: str,
        label: str,
        role: TierRole = "other",
        type: str | None = None,
    ) -> Annotation:
        """The next word of a phrase, or morpheme of a word. It may be given times afterwards."""
        tier = self._under(parent, name, "symbolic_subdivision", role, type)
        return self._add_child(tier, parent, label)

    def add_label(
        self,
        parent: Annotation,
        name: str,
        label: str,
        role: TierRole = "other",
        type: str | None = None,
    ) -> Annotation:
        """A gloss, a translation or the like. Two in a row for one parent become one."""
        tier = self._under(parent, name, "symbolic_association", role, type)
        if tier.annotations and (last := tier.annotations[-1]).parent is parent:
            self._further.setdefault(last, []).append(label)
            return last
        return self._add_child(tier, parent, label)

    def document(self, notes: list[str], *, is_bounded: bool = False) -> Document:
        """The finished tiers. Unless `is_bounded`, missing times are bounded by the neighbours'."""
        for annotation, labels in self._further.items():
            annotation.value = "; ".join([annotation.value, *labels])
        texts = [text for text in self._texts if text[1]] or self._texts
        if len(texts) > 1:
            self._tell_texts_apart(texts, notes)
        for _, annotations in () if is_bounded else texts:
            _bound_by_neighbours(annotations)
        places: dict[Annotation | None, int] = {}
        for tier in self._tiers.values():
            if tier.parent:
                tier.annotations.sort(key=lambda annotation: places[annotation.parent])
                _inherit_times(tier)
            else:
                tier.annotations.sort(key=lambda annotation: annotation.start or 0)
            places.update(zip(tier.annotations, range(len(tier.annotations)), strict=True))
        fields = {
            name: value
            for name, value in texts[0][0].items()
            if all(other.get(name) == value for other, _ in texts)
        }
        return Document(list(self._tiers.values()), fields=fields)

    def _tell_texts_apart(
        self, texts: list[tuple[dict[str, str], list[Annotation]]], notes: list[str]
    ) -> None:
        note = f'{len(texts):,} texts in one document, which the tier "title" tells apart'
        for number, (fields, annotations) in enumerate(texts, 1):
            for annotation in annotations:
                if self._tier_of[annotation].role == "speech":
                    self.add_label(annotation, "title", fields.get("title") or f"text {number}")
        if any(annotation.start_measured for annotation in self._tier_of):
            # They would interleave the texts, and clips would come from the wrong recording.
            note += "; for their times, save each text as a file of its own"
            for annotation in self._tier_of:
                annotation.start = annotation.end = None
                annotation.start_measured = annotation.end_measured = False
                annotation.timing = "unaligned"
        notes.append(note)

    def _add_child(self, tier: Tier, parent: Annotation, label: str) -> Annotation:
        child = Annotation(label, None, None, "unaligned", False, False, None, parent)
        self._place(child, tier)
        return child

    def _place(self, annotation: Annotation, tier: Tier) -> None:
        if len(self._tier_of) == MOST_ANNOTATIONS:
            raise SourceError(
                self._path, f"it has over {MOST_ANNOTATIONS:,} annotations; divide it"
            )
        tier.annotations.append(annotation)
        self._tier_of[annotation] = tier

    def _under(
        self, parent: Annotation, name: str, kind: TierKind, role: TierRole, type: str | None
    ) -> Tier:
        above = self._tier_of[parent]
        tier = self._tiers.get((name, above.participant, above))
        return tier or self._new_tier(name, above.participant, above, kind, role, type)

    def _new_tier(
        self,
        name: str,
        speaker: str | None,
        parent: Tier | None,
        kind: TierKind,
        role: TierRole | None,
        type: str | None,
    ) -> Tier:
        if len(self._tiers) == MOST_TIERS:
            raise SourceError(self._path, f"it would have over {MOST_TIERS:,} tiers; divide it")
        given = self._names.distinct(tier_name(name, speaker))
        tier = Tier(given, kind, parent=parent, participant=speaker, type=type, role=role)
        self._tiers[name, speaker, parent] = tier
        return tier


def _inherit_times(tier: Tier) -> None:
    has_own_times = any(
        child.start is not None or child.end is not None for child in tier.annotations
    )
    if has_own_times:
        tier.kind = "included_in"
    for parent, group in groupby(tier.annotations, lambda annotation: annotation.parent):
        assert parent
        children = list(group)
        if has_own_times:
            _time_within(parent, children)
            continue
        timing = "unaligned" if parent.timing == "unaligned" else "inherited"
        for child in children:
            child.start, child.end, child.timing = parent.start, parent.end, timing  # type: ignore[assignment]
        children[0].start_measured = parent.start_measured
        children[-1].end_measured = parent.end_measured
        if len(children) > 1:
            tier.kind = "symbolic_subdivision"


def _time_within(parent: Annotation, children: list[Annotation]) -> None:
    if parent.start_measured and children[0].start is None:
        children[0].start = parent.start
    if parent.end_measured and children[-1].end is None:
        children[-1].end = parent.end
    for child in children:
        child.start_measured, child.end_measured = child.start is not None, child.end is not None
        child.timing = "aligned" if child.start_measured and child.end_measured else "unaligned"
    _bound_by_neighbours(children, parent.start, parent.end)
