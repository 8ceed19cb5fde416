"""Whose each annotation is, on the tiers that are not speech themselves."""

from collections.abc import Mapping

from ordcorpus.ingest.speech.tiers.choice import MOSTLY, TierChoice
from ordcorpus.model.document import Annotation

# Boundaries that were set by hand on two tiers miss each other by this much.
_SLACK = 0.02


def annotation_speakers(
    choices: list[TierChoice], heard: Mapping[Annotation, str | None]
) -> dict[Annotation, str | None]:
    """Spread the speakers of phrases and words, by parents and else by time."""
    speakers: dict[Annotation, str | None] = {}
    spoken = [choice for choice in choices if choice.role in ("speech", "words")]
    for choice in sorted(choices, key=lambda c: (len(c.ancestors()), c not in spoken)):
        annotations = choice.tier.annotations
        if choice.speaker:
            speakers |= dict.fromkeys(annotations, choice.speaker)
        elif choice.parent or choice in spoken:
            speakers |= {
                a: heard.get(a) or (speakers.get(a.parent) if a.parent else None)
                for a in annotations
            }
        else:
            speakers |= _by_time(choice, spoken, heard)
            speakers |= {a: heard[a] for a in annotations if a in heard}
    return speakers


def _by_time(
    choice: TierChoice, spoken: list[TierChoice], heard: Mapping[Annotation, str | None]
) -> dict[Annotation, str | None]:
    """A morpheme lies in a word, and a voice label has a phrase's edges.

    A tier of which most does neither, such as one of noises, is nobody's.
    """
    # In a phrase that speakers share, a word tells more.
    ranks = [[c for c in spoken if c.holds_single_words == words] for words in (True, False)]

    def speakers_around(annotation: Annotation) -> set[str | None]:
        start, end = annotation.start or 0, annotation.end or 0
        for tiers in ranks:
            speakers = {
                tier.speaker or heard.get(holder)
                for tier in tiers
                for first, last, holder in tier.timeline.around(start + _SLACK, end - _SLACK)
                if tier.holds_single_words or max(start - first, last - end) <= _SLACK
            }
            if speakers:
                return speakers
        return set()

    placed = {
        annotation: speakers
        for annotation in choice.timeline.annotations
        if (speakers := speakers_around(annotation))
    }
    if len(placed) < MOSTLY * len(choice.timeline.annotations):
        return {}
    return {
        annotation: speakers.pop() for annotation, speakers in placed.items() if len(speakers) == 1
    }
