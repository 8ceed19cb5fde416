"""What was decided about a tier, and what its labels look like."""

from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean

import regex

from ordcorpus.formats.speech.tier_writing import SPEECH
from ordcorpus.ingest.speech.tiers.comparison import TierIndex
from ordcorpus.language.words import JAPANESE_LETTERS, UNSPACED_LETTERS
from ordcorpus.model.document import Annotation, Tier, TierRole

MOSTLY = 0.6
NEARLY_ALL = 0.9

_ENOUGH_LABELS = 20
_BRACKETED = regex.compile(r"\[[^\[\]]*\]|\{[^{}]*\}|<[^<>]*>|\([^()]*\)")
_LETTER_OR_DIGIT = regex.compile(r"[\p{L}\p{N}]")
_JAPANESE = regex.compile(f"[{JAPANESE_LETTERS}]")
_UNSPACED_CLAUSE = regex.compile(
    f"[{JAPANESE_LETTERS}]{{7}}|[{UNSPACED_LETTERS}]{{14}}|[{UNSPACED_LETTERS}][、，。？！។။]"
)
_SCRIPTS = [regex.compile(r"\p{Latin}"), regex.compile(r"\p{Cyrillic}"), _JAPANESE]


class LabelProfile:
    """What a sample of a tier's labels looks like."""

    def __init__(self, timeline: TierIndex) -> None:
        self.sample = [annotation.value.strip() for annotation in timeline.sample]
        self.are_many = len(self.sample) >= _ENOUGH_LABELS

    @cached_property
    def _lengths(self) -> list[int]:
        """Each label's words outside brackets. An unspaced clause stands for three."""
        return [
            sum(bool(_LETTER_OR_DIGIT.search(piece)) for piece in spoken.split())
            + (2 if _UNSPACED_CLAUSE.search(spoken) else 0)
            for spoken in (_BRACKETED.sub("", label) for label in self.sample)
        ]

    @cached_property
    def are_single_words(self) -> bool:
        return bool(self.sample) and fmean(n <= 1 for n in self._lengths) >= NEARLY_ALL

    @cached_property
    def are_running_text(self) -> bool:
        """Whether a good part of them are phrases. "Mary Ann Smith" is none."""
        lengths = zip(self.sample, self._lengths, strict=True)
        phrases = sum(length >= 3 and not label.istitle() for label, length in lengths)
        return 4 * phrases > len(self.sample)

    @cached_property
    def are_numbers(self) -> bool:
        return all(regex.fullmatch(r"[^\s\d]*\d\S*(?: ?(?:Hz|dB|ms))?", s) for s in self.sample)

    @cached_property
    def are_serial_numbers(self) -> bool:
        return len(self.sample) == len(set(self.sample)) > 2 and "".join(self.sample).isdecimal()

    @cached_property
    def are_letters(self) -> bool:
        return all(regex.fullmatch(r"[\p{Latin}\p{Cyrillic}]", label) for label in self.sample)

    @cached_property
    def are_phones(self) -> bool:
        short = (len(label) <= 3 and not _JAPANESE.search(label) for label in self.sample)
        return fmean(short) >= NEARLY_ALL

    @cached_property
    def are_tags(self) -> bool:
        """Whether they recur as tags do, or are written in capitals."""
        return 3 * len(set(self.sample)) <= len(self.sample) or "".join(self.sample).isupper()

    @cached_property
    def script(self) -> int:
        """A number that is equal for labels in the same script."""
        text = " ".join(self.sample)
        counts = [len(letter.findall(text)) for letter in _SCRIPTS]
        return counts.index(max(counts)) if 4 * max(counts) > len(text) else -1


@dataclass(eq=False)
class TierChoice:
    """A tier's role, and the reason for it in words that a user can check."""

    tier: Tier
    file: int
    content: str | None = None
    """What the tier's name says that it holds."""
    role: TierRole = "other"
    reason: str = ""
    """Empty until the role is settled."""
    speaker: str | None = None
    speaker_in_name: str | None = None
    """Whom a tool's convention puts in the name: the Ann of "tx@Ann"."""
    only_responds: bool = False
    """Whether the labels are a listener's "mhm" and "yeah", which look like codes."""
    parent: "TierChoice | None" = None
    children: list["TierChoice"] = field(default_factory=list)
    words: list["TierChoice"] = field(default_factory=list)
    """The tiers that give this speech tier's words their times."""
    taggers: list["TierChoice"] = field(default_factory=list)
    """The lemma and part-of-speech tiers that have a label for each of this tier's words."""
    original: "TierChoice | None" = None
    """The speech tier that this one repeats."""
    extra: list[Annotation] = field(default_factory=list)
    """The annotations that the original lacks, and that are therefore counted here."""

    @cached_property
    def timeline(self) -> TierIndex:
        return TierIndex(self.tier)

    @cached_property
    def labels(self) -> LabelProfile:
        return LabelProfile(self.timeline)

    @cached_property
    def holds_single_words(self) -> bool:
        # A small child's utterances are single words, and still no word tier.
        if self.tier.role == "speech":
            return False
        if self.content == "words":
            return True
        # A few short phrases do not make a word tier of one that is named for phrases.
        too_few = self.content == "speech" and not self.labels.are_many
        subdivides = self.tier.kind in ("symbolic_subdivision", "time_subdivision")
        return self.labels.are_single_words and (subdivides or not too_few)

    @property
    def is_marked_as_speech(self) -> bool:
        return SPEECH in self.tier.name

    def name_tells_of(self, other: "TierChoice") -> bool:
        """Whether both names have one speaker, whatever the participants: tx@Ann and not@Ann."""
        return self.speaker_in_name is not None and self.speaker_in_name == other.speaker_in_name

    def ancestors(self) -> list["TierChoice"]:
        return [self.parent, *self.parent.ancestors()] if self.parent else []

    def settle(self, role: TierRole, reason: str) -> None:
        self.role, self.reason = role, reason

    def follow(
        self, originals: list["TierChoice"], relation: str, *, as_words: bool = False
    ) -> None:
        """Settle as a tier that goes over the speech of others."""
        names = ", ".join(f'"{original.tier.name}"' for original in originals)
        self.settle("words" if as_words else "other", f"{relation} {names}")
        speakers = {original.speaker for original in originals}
        self.speaker = speakers.pop() if len(speakers) == 1 else None
        if as_words:
            for original in originals:
                original.words.append(self)
