"""A transcript of another format, made ready for the timeline of ELAN or Praat."""

from dataclasses import replace
from itertools import groupby

from ordcorpus.formats.speech.chat import IN_CHAT, MAIN_LINE
from ordcorpus.formats.speech.tier_building import DIVIDED, TRANSCRIBED
from ordcorpus.formats.speech.tier_writing import (
    AS_DIVIDED,
    ESTIMATED,
    NOTATION,
    ConversionLosses,
    parents_first,
)
from ordcorpus.formats.speech.untimed import place_in_file
from ordcorpus.model.document import Annotation, Document, Tier

_Times = dict[Annotation, tuple[float, float]]

_SECONDS_WITHOUT_BOUND = 2.0
"""What an utterance is given where no later time limits it."""


def for_timeline(document: Document, changes: ConversionLosses, *, has_types: bool) -> Document:
    """Without its metadata, and with each speaker's utterances one after another in time.

    Side by side on their speakers' tiers, utterances without times would lose even their order.
    """
    for name in [*document.fields, *(n for own in document.speaker_fields.values() for n in own)]:
        changes.add("metadata not kept", name)
    document = replace(document, fields={}, speaker_fields={})
    speech = [
        tier
        for tier in document.tiers
        if tier.role == "speech" and not tier.parent and ESTIMATED not in tier.name
    ]
    if not speech:
        return document
    estimates = _spread([annotation for tier in speech for annotation in tier.annotations])
    times = estimates | _shortened(document, speech, estimates, changes)
    tiers: dict[Tier | None, Tier] = {}
    copies: dict[Annotation | None, Annotation] = {}
    for tier in parents_first(document):
        for annotation in tier.annotations:
            copy = copies[annotation] = replace(annotation, parent=copies.get(annotation.parent))
            if copy.timing != "aligned" and annotation.parent in times:
                times[annotation] = times[annotation.parent]
            if annotation in times:
                copy.start, copy.end = times[annotation]
        name = tier.name
        if tier.type == MAIN_LINE and not has_types and IN_CHAT not in name:
            name = name.replace("@", f" {IN_CHAT}@", 1) if "@" in name else f"{name} {IN_CHAT}"
        if tier.type == DIVIDED and not has_types:
            name += f" {AS_DIVIDED}"
        if not has_types and NOTATION.fullmatch(remark := f" ({tier.type})"):
            name += remark
        if tier in speech and (spread := sum(a in estimates for a in tier.annotations)):
            name += f" {ESTIMATED}"
            changes.add("utterances without times spread evenly", name, spread)
        annotations = [copies[annotation] for annotation in tier.annotations]
        kind = tier.type or (TRANSCRIBED if has_types and tier in speech else None)
        tiers[tier] = replace(
            tier, name=name, type=kind, annotations=annotations, parent=tiers.get(tier.parent)
        )
    return replace(document, tiers=[tiers[tier] for tier in document.tiers])


def _shortened(
    document: Document, speech: list[Tier], estimates: _Times, changes: ConversionLosses
) -> _Times:
    """A subtitle may stay under the next one. It ends there, unless a word of it is timed later."""
    reach = {
        word.parent: word.end or 0.0
        for tier in document.tiers
        for word in tier.annotations
        if word.parent and word.timing == "aligned"
    }
    times = {}
    for tier in speech:
        spans = [estimates.get(a) or (a.start or 0.0, a.end or 0.0) for a in tier.annotations]
        for annotation, (start, end), (limit, _) in zip(
            tier.annotations, spans, spans[1:], strict=False
        ):
            if start < limit < end and reach.get(annotation, 0.0) <= limit:
                times[annotation] = start, limit
                changes.add("ends moved back to the speaker's next start", tier.name, 1)
    return times


def _spread(utterances: list[Annotation]) -> _Times:
    """Equal shares of the stretch between the known times, in the order of the file."""
    untimed = [utterance for utterance in utterances if utterance.timing == "unaligned"]
    untimed.sort(key=lambda utterance: (utterance.start or 0, place_in_file(utterance)))
    times = {}
    for (start, end), group in groupby(untimed, lambda a: (a.start or 0.0, a.end)):
        run = list(group)
        share = (end - start) / len(run) if end and end > start else _SECONDS_WITHOUT_BOUND
        for place, utterance in enumerate(run):
            times[utterance] = (
                round(start + place * share, 3),
                round(start + (place + 1) * share, 3),
            )
    return times
