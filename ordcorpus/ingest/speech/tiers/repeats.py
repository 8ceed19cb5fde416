"""Counting speech once: which tiers go over what another holds, and which are other speakers."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from statistics import StatisticsError, correlation

from ordcorpus.ingest.speech.tiers.choice import MOSTLY, NEARLY_ALL, TierChoice
from ordcorpus.model.document import Annotation

_WORDS_BEYOND_CHANCE = _LABELS_BEYOND_CHANCE = 4
_COPY_UNDER_ANOTHER_NAME = 0.8
_FEWEST_PHRASES, _MOST_PHRASES = 6, 30
_TRANSLATION_CORRELATION = 0.8


@dataclass
class _Pair:
    """A tier that looks like speech, beside one that is already counted."""

    new: TierChoice
    counted: TierChoice

    def __post_init__(self) -> None:
        self.ours, self.theirs = self.new.timeline, self.counted.timeline
        self.are_partners = self.new.file != self.counted.file
        self.are_declared = bool(self.new.tier.participant and self.counted.tier.participant)
        self.names_another = self.new.speaker not in (None, self.counted.speaker)
        self.is_finer = self.new.holds_single_words and (
            len(self.ours.annotations) > len(self.theirs.annotations)
        )

    @cached_property
    def are_two_speakers(self) -> bool:
        """Whether ELAN says so, or the names do: "Ann - words" and "Bob - words"."""
        if self.new.tier.role == self.counted.tier.role == "speech":
            return self.new.tier.participant != self.counted.tier.participant
        named_alike = self.new.content is not None and self.new.content == self.counted.content
        differ = self.names_another and self.counted.speaker is not None
        if not differ or self.are_partners or not (self.are_declared or named_alike):
            return False
        # The participant of a translation or a second script may be whoever wrote it.
        other_script = self.new.labels.script != self.counted.labels.script
        is_suspect = self.new.name_tells_of(self.counted) or other_script
        return not (is_suspect and self.ours.keeps_edges_of(self.theirs, NEARLY_ALL))

    @cached_property
    def coincide(self) -> bool:
        """Whether most of either tier lies within the other."""
        return self.ours.lies_within(self.theirs, MOSTLY) or self.theirs.lies_within(
            self.ours, MOSTLY
        )

    def has_same_words(self) -> bool:
        ours, theirs = self.ours, self.theirs
        if not self.names_another or (self.new.content and not self.counted.speaker):
            return self.coincide and (ours.repeats(theirs, MOSTLY) or theirs.repeats(ours, MOSTLY))
        # This may be another speaker, and two people may well say "yes" at once.
        divides = self.is_finer and not self.counted.holds_single_words
        return (
            self.coincide
            and ours.repeats(theirs, _COPY_UNDER_ANOTHER_NAME)
            and theirs.repeats(ours, _COPY_UNDER_ANOTHER_NAME)
            and (divides or self._share_many_words() or self._are_twins())
        )

    def is_shifted_copy(self) -> bool:
        """A partner with the same labels at other times, as after cutting the recording."""
        if not (self.are_partners and self._share_many_words()):
            return False
        ours, theirs = (Counter(a.value for a in t.annotations) for t in (self.ours, self.theirs))
        same_labels = (ours & theirs).total() >= NEARLY_ALL * ours.total()
        return same_labels and not (self.coincide and self.ours.repeats(self.theirs, NEARLY_ALL))

    def lists_its_words(self) -> bool:
        """A tier named for words, within the phrases: it may spell them differently."""
        return (
            self.new.content == "words"
            and not (self.names_another or self.counted.holds_single_words)
            and self.ours.lies_within(self.theirs, NEARLY_ALL)
        )

    def is_other_version(self) -> bool:
        """A partner's tier for the same speaker, worded differently."""
        return self.are_partners and not self.names_another and self.coincide

    def describes(self) -> bool:
        """Whether the labels keep the other tier's boundaries, and are about its speech."""
        if self.new.only_responds or not self.ours.keeps_edges_of(self.theirs, NEARLY_ALL):
            return False
        if self._overlaps_in_brackets():
            return False
        if self.new.labels.script != self.counted.labels.script:
            return True
        if self.are_declared:
            # Nobody says two things at once, time after time.
            return len(self.ours.annotations) > 1
        if not self.names_another or self._has_no_persons_name():
            return True
        if self.new.holds_single_words:
            spans = any(len(self.theirs.during(annotation)) > 1 for annotation in self.ours.sample)
            return spans or self.new.labels.are_tags or not self.counted.holds_single_words
        return self._lengths_correlate()

    def subdivides(self) -> bool:
        """Whether these are the phones of the other tier's words."""
        return (
            self.is_finer
            and _looks_like_phones(self.new)
            and self.theirs.keeps_edges_of(self.ours, MOSTLY)
            and self.ours.lies_within(self.theirs, NEARLY_ALL)
        )

    def _overlaps_in_brackets(self) -> bool:
        """Whether these are a listener's words, which both tiers mark as said at once."""
        marked = sum(
            annotation.value.lstrip().startswith("[")
            and any("[" in other.value for other in self.theirs.during(annotation))
            for annotation in self.ours.sample
        )
        return marked >= NEARLY_ALL * len(self.ours.sample)

    def _share_many_words(self) -> bool:
        return len(self.ours.words & self.theirs.words) >= _WORDS_BEYOND_CHANCE

    def _are_twins(self) -> bool:
        """Whether they agree in every label and time, more often than two voices would."""
        ours, theirs = (
            [(a.start, a.end, a.value) for a in tier.annotations]
            for tier in (self.ours, self.theirs)
        )
        return len(ours) >= _LABELS_BEYOND_CHANCE and ours == theirs

    def _has_no_persons_name(self) -> bool:
        """Whether it is just "Tier 2", or stands beside a tier that is just "text"."""
        numbered = (self.new.speaker or "").isdecimal()
        return self.new.content is None and (numbered or self.counted.speaker is None)

    def _lengths_correlate(self) -> bool:
        """A long phrase has a long translation; two speakers' phrases are unrelated."""
        phrases = self.ours.sample[:_MOST_PHRASES]
        ours = [len(phrase.value) for phrase in phrases]
        theirs = [sum(len(a.value) for a in self.theirs.during(phrase)) for phrase in phrases]
        with suppress(StatisticsError):
            related = correlation(ours, theirs) >= _TRANSLATION_CORRELATION
            return related and len(ours) >= _FEWEST_PHRASES
        return False


_Rules = dict[str, Callable[[_Pair], bool]]
_SHIFTED: _Rules = {"repeats, at other times,": _Pair.is_shifted_copy}
_COPIES: _Rules = {
    "repeats": _Pair.has_same_words,
    "the words of": _Pair.lists_its_words,
    "another version of": _Pair.is_other_version,
}
_DESCRIPTIONS: _Rules = {"describes": _Pair.describes, "subdivides": _Pair.subdivides}


def without_repeats(candidates: list[TierChoice], *, named_by_user: bool) -> list[TierChoice]:
    """Keep one tier for each stretch of speech: the ELAN file's, and phrases before words."""
    # What a user names as speech is no description, but it is still counted only once.
    rules = _SHIFTED | _COPIES | ({} if named_by_user else _DESCRIPTIONS)
    counted: list[TierChoice] = []
    copies: list[TierChoice] = []
    for choice in sorted(candidates, key=_precedence):
        pairs = [pair for c in counted if not (pair := _Pair(choice, c)).are_two_speakers]
        if choice.is_marked_as_speech:
            pairs = [pair for pair in pairs if pair.are_partners]
        for relation, holds in rules.items():
            if related := [pair.counted for pair in pairs if holds(pair)]:
                namesakes = [c for c in related if choice.speaker and c.speaker == choice.speaker]
                originals = namesakes or related
                if relation in _COPIES:
                    _settle_copy(choice, relation, originals, [*counted, *copies])
                    copies.append(choice)
                else:
                    choice.follow(originals, relation)
                break
        else:
            counted.append(choice)
    return counted


def _precedence(choice: TierChoice) -> tuple[int, ...]:
    is_unnamed = choice.content is None and not choice.tier.participant
    doubts = _looks_like_phones(choice), choice.holds_single_words, is_unnamed
    return choice.file, not choice.is_marked_as_speech, *doubts


def _looks_like_phones(choice: TierChoice) -> bool:
    return choice.content is None and choice.labels.are_phones


def _settle_copy(
    copy: TierChoice, relation: str, originals: list[TierChoice], read: list[TierChoice]
) -> None:
    copy.original = originals[0]
    if copy.content and len(originals) == 1 and not copy.original.speaker:
        # "Ann - words" tells whose the tier "phrases" is.
        copy.original.speaker = copy.speaker
    # A tier without a speaker of its own may repeat anyone.
    rivals = [c for c in read if c in originals or copy.speaker in (None, c.speaker)]
    rivals += [c for c in read if c.original in originals]
    copy.extra = [a for a in copy.timeline.annotations if not _is_held(a, rivals)]
    copy.follow(originals, relation, as_words=copy.holds_single_words)


def _is_held(annotation: Annotation, tiers: list[TierChoice]) -> bool:
    return any(c.timeline.during(annotation) or c.timeline.says_nearby(annotation) for c in tiers)
