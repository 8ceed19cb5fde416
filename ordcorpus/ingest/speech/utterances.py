"""From speech tiers to utterances: runs of timed tokens with one speaker each."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from heapq import merge
from itertools import groupby, pairwise

from ordcorpus.formats.speech.tier_building import is_divided, is_transcribed
from ordcorpus.formats.speech.untimed import is_untimed, place_in_file
from ordcorpus.ingest.speech.segmenters import Segmenter
from ordcorpus.ingest.speech.signs import NOTHING_CARRIED, Carried
from ordcorpus.ingest.speech.tiers.choice import TierChoice
from ordcorpus.ingest.speech.transcriber import Transcriber
from ordcorpus.language.transcripts import UNIT_JOINER, Attributes, Token
from ordcorpus.language.words import UNSPACED_LETTER
from ordcorpus.model.document import Annotation
from ordcorpus.model.kinds import COUNTED_KINDS
from ordcorpus.model.values import composed


@dataclass(slots=True, eq=False)
class Spoken:
    """A token, the annotation that gives its time, and whether it lies at that one's edges."""

    token: Token
    timed_by: Annotation
    tags: Attributes = ()
    is_first: bool = False
    is_last: bool = False
    ended_by: Annotation | None = None
    """What gives its end, if a word tier has it in pieces."""
    held_by: tuple[Annotation, ...] = ()
    """The annotations on word tiers that spell it, whether or not they time it."""


@dataclass(slots=True, eq=False)
class Utterance:
    """An annotation, or one speaker's stretch of it."""

    annotation: Annotation
    choice: TierChoice
    speaker: str | None
    spoken: list[Spoken]
    has_words: bool = field(init=False)

    def __post_init__(self) -> None:
        self.has_words = any(item.token.kind in COUNTED_KINDS for item in self.spoken)


class UtteranceReader:
    def __init__(
        self, choices: list[TierChoice], transcriber: Transcriber, segmenter: Segmenter | None
    ) -> None:
        self._choices, self._transcriber = choices, transcriber
        self._segmenter = segmenter
        self._speakers = [choice for choice in choices if choice.role == "speaker"]
        tagged = sorted({tagger.role for choice in choices for tagger in choice.taggers})
        # An empty tag keeps the lemmatiser from mixing its own tags with the annotator's.
        self._untagged = tuple((role, "") for role in tagged)
        self.speaker_labels: dict[Annotation, str] = {}
        """Who speaks in each annotation of a tier that speakers share, as it is written."""
        self.unattributed = 0
        """How many overlaps have speaker codes that do not fit their stretches."""
        self.extra: Counter[TierChoice] = Counter()
        """How many annotations were counted on tiers that otherwise repeat another."""
        self._carried: dict[Annotation, Carried] = {}

    def utterances(self) -> list[Utterance]:
        """All the speech, in order of time or, where times do not tell, in the file's order."""
        spoken: list[Utterance] = []
        for choice in self._choices:
            if choice.role == "speech":
                self._carry_over(choice)
                for annotation in choice.timeline.annotations:
                    spoken += self._read(annotation, choice)
            for annotation in choice.extra:
                stretches = self._read(annotation, choice)
                # The silences that an aligner labels between phrases are no extra speech.
                if any(stretch.has_words for stretch in stretches):
                    spoken += stretches
                    self.extra[choice] += 1
        return _in_order(spoken)

    def _carry_over(self, choice: TierChoice) -> None:
        """Find the brackets that a speaker opens in one annotation and closes in a later one."""
        by_speaker: dict[str, list[Annotation]] = defaultdict(list)
        for annotation in choice.timeline.annotations if self._transcriber.has_signs else ():
            by_speaker[choice.speaker or self._speaker_label(annotation, choice)].append(annotation)
        for annotations in by_speaker.values():
            carried = self._transcriber.carried([annotation.value for annotation in annotations])
            self._carried |= {annotations[number]: shared for number, shared in carried.items()}

    def _read(self, annotation: Annotation, choice: TierChoice) -> list[Utterance]:
        # An annotator's own division into words is not a dictionary's to correct.
        segment = None if choice.content == "words" else self._segmenter
        spoken = self._spoken(annotation, choice, self._untagged, segment=segment)
        # The first word tier is applied last, and so prevails.
        for word_tier in reversed((choice.original or choice).words):
            if words := word_tier.timeline.belonging_to(annotation, choice.tier):
                _align(spoken, [item for word in words for item in self._spoken(word, word_tier)])
        stretches, signs = _cut_at_speaker_changes(spoken)
        if choice.speaker and not signs:
            codes = [choice.speaker]
        else:
            codes = self._codes(self._speaker_label(annotation, choice), signs)
        return [
            Utterance(annotation, choice, code or None, stretch)
            for code, stretch in zip(codes, stretches, strict=True)
            if stretch
        ]

    def _spoken(
        self,
        annotation: Annotation,
        choice: TierChoice,
        tags: Attributes = (),
        segment: Segmenter | None = None,
    ) -> list[Spoken]:
        """An annotation's tokens. If it is one word, that gets its lemma and part of speech."""
        carried = self._carried.get(annotation, NOTHING_CARRIED)
        tokens = self._as_divided(annotation, choice) or self._transcriber.tokens(
            annotation.value, segment=segment, carried=carried
        )
        if is_transcribed(choice.tier):
            tokens = self._transcriber.without_aligner_marks(tokens)
        spoken = [Spoken(token, annotation, tags) for token in tokens]
        # Up to the first token that takes time: a word before a full stop is at the edge too.
        for item in spoken:
            item.is_first = True
            if item.token.takes_time:
                break
        for item in reversed(spoken):
            item.is_last = True
            if item.token.takes_time:
                break
        for tagger in choice.taggers:
            words = [item for item in spoken if item.token.kind in COUNTED_KINDS] or spoken
            if len(words) == 1 and (tag := tagger.timeline.label_for(annotation, choice.tier)):
                words[0].tags += ((tagger.role, tag),)
        return spoken

    def _as_divided(self, annotation: Annotation, choice: TierChoice) -> list[Token] | None:
        """The tokens of a phrase or a word, if the file itself says where they end."""
        if is_divided(choice.tier):
            return self._transcriber.as_divided(annotation.value, [annotation.value])
        for word_tier in choice.words:
            if is_divided(word_tier.tier):
                words = word_tier.timeline.belonging_to(annotation, choice.tier)
                return self._transcriber.as_divided(annotation.value, [w.value for w in words])
        return None

    def _speaker_label(self, annotation: Annotation, choice: TierChoice) -> str:
        for tier in self._speakers:
            if label := tier.timeline.label_for(annotation, choice.tier):
                self.speaker_labels[annotation] = composed(label)
                return composed(label)
        return ""

    def _codes(self, label: str, signs: list[Token]) -> list[str]:
        """A speaker's code for each stretch between the signs; all empty if the label disagrees."""
        codes, label_signs = self._transcriber.speaker_codes(label)
        if label_signs and not codes[-1]:
            del codes[-1], label_signs[-1]
        written = [sign.word for sign in signs]
        if written == label_signs:
            return codes
        # After an inserted remark the interrupted speaker goes on, and need not be named again.
        if label_signs and written == [*label_signs, label_signs[-1]]:
            mark, remark_is_open = signs[-1].mark, label_signs.count(written[-1]) % 2
            if mark and mark.encloses_remark and remark_is_open:
                return [*codes, codes[-2]]
        self.unattributed += 1
        return [""] * (len(signs) + 1)


def _in_order(spoken: list[Utterance]) -> list[Utterance]:
    """Interleave the tiers' utterances, which are given tier by tier."""
    tiers = [list(own) for _, own in groupby(spoken, lambda utterance: utterance.choice)]
    if len(tiers) < 2:
        return spoken
    if any(is_untimed(utterance.annotation) for utterance in spoken):
        return list(
            merge(*tiers, key=lambda u: (u.annotation.start or 0, place_in_file(u.annotation)))
        )
    return sorted(spoken, key=lambda utterance: utterance.annotation.start or 0)


def _cut_at_speaker_changes(spoken: list[Spoken]) -> tuple[list[list[Spoken]], list[Token]]:
    cuts = [n for n, item in enumerate(spoken, 1) if (m := item.token.mark) and m.changes_speaker]
    if not cuts:
        return [spoken], []
    stretches = [spoken[first:end] for first, end in pairwise([0, *cuts, len(spoken)])]
    return stretches, [spoken[cut - 1].token for cut in cuts]


def _align(phrase: list[Spoken], words: list[Spoken]) -> None:
    """Give a phrase's tokens the times and tags of the same words on a word tier."""
    if not words:
        return
    ours, our_places = _pieces(phrase)
    theirs, their_places = _pieces(words)
    runs = [(0, 0, len(ours))]
    if ours != theirs:
        runs = list(SequenceMatcher(None, ours, theirs).get_matching_blocks())
    for our_first, their_first, length in runs:
        for step in range(length):
            item, offset, size = our_places[our_first + step]
            word, within, word_size = their_places[their_first + step]
            item.held_by += (word.timed_by,)
            if offset or step + size > length:
                continue
            last, last_within, last_size = their_places[their_first + step + size - 1]
            if last is word and size == word_size:
                item.tags += word.tags
            if "inherited" not in (word.timed_by.timing, last.timed_by.timing):
                item.timed_by = word.timed_by
                item.ended_by = None if last is word else last.timed_by
                item.is_first = word.is_first and within == 0
                item.is_last = last.is_last and last_within + 1 == last_size


def _pieces(spoken: list[Spoken]) -> tuple[list[str], list[tuple[Spoken, int, int]]]:
    """What is compared, and each piece's token, place in it, and that token's count of pieces.

    MeCab and an annotator divide Japanese differently, so it is compared by characters. A unit
    is compared by its words, since a word tier may have them apart.
    """
    pieces: list[str] = []
    places: list[tuple[Spoken, int, int]] = []
    for item in spoken:
        lc = item.token.lc
        parts = list(lc) if UNSPACED_LETTER.search(lc) else lc.split(UNIT_JOINER)
        pieces += parts
        places += [(item, offset, len(parts)) for offset in range(len(parts))]
    return pieces, places
