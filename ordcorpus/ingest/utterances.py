"""From speech tiers to utterances: runs of timed tokens with one speaker each."""

from dataclasses import dataclass, field
from difflib import SequenceMatcher

from ordcorpus.ingest.tier_roles import Choice
from ordcorpus.language.transcripts import Token, Transcriber
from ordcorpus.model.document import Annotation
from ordcorpus.model.kinds import COUNTED_KINDS, PUNCTUATION
from ordcorpus.model.values import composed

Attributes = tuple[tuple[str, str | None], ...]


@dataclass(slots=True, eq=False)
class Spoken:
    """A token, the annotation that gives its time, and whether it lies at that one's edges."""

    token: Token
    timed_by: Annotation
    is_first: bool
    is_last: bool
    tags: Attributes = ()


@dataclass(slots=True, eq=False)
class Utterance:
    """An annotation, or one speaker's stretch of it."""

    annotation: Annotation
    choice: Choice
    speaker: str | None
    spoken: list[Spoken]
    has_words: bool = field(init=False)

    def __post_init__(self) -> None:
        self.has_words = any(item.token.kind in COUNTED_KINDS for item in self.spoken)


class UtteranceReader:
    def __init__(self, choices: list[Choice], transcriber: Transcriber, *, japanese: bool) -> None:
        self._transcriber, self._japanese = transcriber, japanese
        self._speech = [choice for choice in choices if choice.role == "speech"]
        self._speakers = [choice for choice in choices if choice.role == "speaker"]
        tagged = sorted({tagger.role for choice in choices for tagger in choice.taggers})
        # An empty tag keeps the lemmatiser from mixing its own tags with the annotator's.
        self._untagged = tuple((role, "") for role in tagged)
        self.speaker_labels: dict[Annotation, str] = {}
        """Who speaks in each annotation of a tier that speakers share, as it is written."""
        self.unattributed = 0
        """How many overlaps have speaker codes that do not fit their stretches."""

    def utterances(self) -> list[Utterance]:
        """All the speech, in order of time."""
        found = [
            utterance
            for choice in self._speech
            for annotation in choice.timeline.annotations
            for utterance in self._read(annotation, choice)
        ]
        if len(self._speech) > 1:
            found.sort(key=lambda utterance: utterance.annotation.start or 0)
        return found

    def _read(self, annotation: Annotation, choice: Choice) -> list[Utterance]:
        # An annotator's own division into words is not MeCab's to correct.
        segment = choice.content != "words" and not (self._japanese and choice.holds_single_words)
        tokens = self._transcriber.tokens(annotation.value, segment=segment)
        spoken = [Spoken(token, annotation, False, False, self._untagged) for token in tokens]
        _mark_edges(spoken)
        self._tag(spoken, annotation, choice)
        for word_tier in reversed(choice.words):
            self._align(spoken, annotation, choice, word_tier)
        if choice.speaker:
            return [Utterance(annotation, choice, choice.speaker, spoken)] if spoken else []
        stretches = self._stretches(spoken, self._speaker_label(annotation, choice))
        return [Utterance(annotation, choice, who, part) for who, part in stretches if part]

    def _speaker_label(self, annotation: Annotation, choice: Choice) -> str:
        for tier in self._speakers:
            if found := tier.timeline.best_for(annotation, choice.tier):
                label = self.speaker_labels[annotation] = composed(found.value).strip()
                return label
        return ""

    def _stretches(self, spoken: list[Spoken], label: str) -> list[tuple[str | None, list[Spoken]]]:
        """Cut at the marks that change the speaker, and give each stretch its code."""
        stretches: list[list[Spoken]] = [[]]
        signs = []
        for item in spoken:
            stretches[-1].append(item)
            if item.token.mark and item.token.mark.changes_speaker:
                stretches.append([])
                signs.append(item.token)
        codes, label_signs = self._transcriber.speaker_codes(label)
        if not codes[-1] and label_signs:
            codes.pop(), label_signs.pop()
        words = [sign.word for sign in signs]
        # After an inserted remark the interrupted speaker goes on, and need not be named again.
        if (
            label_signs
            and words == [*label_signs, label_signs[-1]]
            and signs[-1].mark
            and signs[-1].mark.encloses_remark
        ):
            codes, label_signs = [*codes, codes[-2]], words
        if words != label_signs:
            self.unattributed += 1
            codes = [""] * len(stretches)
        return [(code or None, stretch) for code, stretch in zip(codes, stretches, strict=True)]

    def _align(
        self, spoken: list[Spoken], phrase: Annotation, choice: Choice, word_tier: Choice
    ) -> None:
        """Give a phrase's tokens the times and tags of the same words on a word tier."""
        listed: list[Spoken] = []
        for word in word_tier.timeline.belonging_to(phrase, choice.tier):
            tokens = self._transcriber.tokens(word.value, segment=True)
            own = [Spoken(token, word, False, False) for token in tokens]
            _mark_edges(own)
            self._tag(own, word, word_tier)
            listed += own
        ours, theirs = [item.token.lc for item in spoken], [item.token.lc for item in listed]
        blocks = [(0, 0, len(ours))] if ours == theirs else _common_runs(ours, theirs)
        for first, first_listed, length in blocks:
            for item, word_item in zip(
                spoken[first : first + length], listed[first_listed:], strict=False
            ):
                item.tags += word_item.tags
                if word_item.timed_by.timing != "inherited":
                    item.timed_by = word_item.timed_by
                    item.is_first, item.is_last = word_item.is_first, word_item.is_last

    def _tag(self, spoken: list[Spoken], annotation: Annotation, choice: Choice) -> None:
        """Copy lemma and part of speech from their tiers, if the annotation is one token."""
        if not choice.taggers:
            return
        words = [item for item in spoken if item.token.kind in COUNTED_KINDS] or spoken
        if len(words) != 1:
            return
        for tagger in choice.taggers:
            if found := tagger.timeline.best_for(annotation, choice.tier):
                words[0].tags += ((tagger.role, found.value.strip()),)


def _mark_edges(spoken: list[Spoken]) -> None:
    """Punctuation and closing marks take no time, so the words beside them are at the edge too."""
    for items, edge in ((spoken, "is_first"), (spoken[::-1], "is_last")):
        for item in items:
            setattr(item, edge, True)
            mark = item.token.mark
            if item.token.kind != PUNCTUATION and not (mark and mark.ends_sentence):
                break


def _common_runs(first: list[str], second: list[str]) -> list[tuple[int, int, int]]:
    if not second:
        return []
    return list(SequenceMatcher(None, first, second, autojunk=False).get_matching_blocks())
