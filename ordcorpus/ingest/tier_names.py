"""What a tier's name and type say about its content and its speaker."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

import regex

from ordcorpus.ingest.importer import Hints
from ordcorpus.model.document import Tier
from ordcorpus.model.values import composed

_WORD_START = r"(?:(?<![\p{L}\p{M}])|(?<=\p{Ll})(?=\p{Lu}))"
_WORD_END = r"(?:(?![\p{L}\p{M}])|(?<=\p{Ll})(?=\p{Lu}))"
_JOINERS = " \t-–_@:.,()[]\"'/"


def named(tier: Tier, patterns: Sequence[str]) -> bool:
    """Whether a tier has one of these names, in any case, or fits one with * and ? in it."""
    name = composed(tier.name).strip().casefold()
    folded = [composed(pattern).casefold() for pattern in patterns]
    return any(name == pattern or fnmatchcase(name, pattern) for pattern in folded)


def participant(tier: Tier) -> str | None:
    """Whom ELAN names for a tier or its ancestors. "[none]" and "unknown" are nobody."""
    for relative in (tier, *tier.ancestors()):
        if relative.participant and not regex.fullmatch(
            r"\[.*\]|(?i:unknown)", relative.participant
        ):
            return composed(relative.participant)
    return None


def _finder(patterns: Sequence[str]) -> "regex.Pattern[str]":
    return regex.compile(f"{_WORD_START}(?i:{'|'.join(patterns) or '(?!)'}){_WORD_END}")


class TierNames:
    def __init__(self, hints: Hints) -> None:
        # In order of precedence: "words-pos" holds parts of speech, and "phone text" phones.
        self._contents = {
            "lemma": _finder(hints.lemma),
            "pos": _finder(hints.pos),
            **{content: _finder(patterns) for content, patterns in hints.other.items()},
            "ids": _finder(hints.ids),
            "words": _finder(hints.words),
            "speech": _finder(hints.speech),
        }
        self._speaker = _finder(hints.speaker)
        self._language = _finder(hints.languages)
        self._not_a_name = _finder((*hints.speech, *hints.words, *hints.filler, *hints.languages))

    def content(self, tier: Tier) -> str | None:
        """ "speech", "words", "speaker", another content, or None if nothing tells."""
        name = self._without_participant(tier)
        if self._speaker.fullmatch(name.strip(_JOINERS)):
            return "speaker"
        found = [
            next((content for content, word in self._contents.items() if word.search(text)), None)
            for text in (name, tier.type or "")
        ]
        # A type such as "phrase" is shared by the phrase's number and its translations.
        return found[0] or (None if found[1] == "speech" else found[1])

    def is_language(self, tier: Tier) -> bool:
        """Whether the name holds a language's, as a translation's often does."""
        return bool(self._language.search(self._without_participant(tier)))

    def speaker(self, tier: Tier) -> str | None:
        """ELAN's participant, or else what the name says besides its content: "word - Ann"."""
        if declared := participant(tier):
            return declared
        name = composed(tier.name)
        if "@" in name:
            name = name.rpartition("@")[2]
        elif tier.parent:
            return self.speaker(tier.parent) if self.content(tier.parent) != "ids" else None
        name = self._not_a_name.sub("", name)
        if "(" in name.strip(_JOINERS) and ")" in name:
            return name.strip(" -_@") or None
        return name.strip(_JOINERS) or None

    def _without_participant(self, tier: Tier) -> str:
        """A speaker called POS or Head must not be mistaken for a hint."""
        name = composed(tier.name)
        if "@" in name:
            return name.rpartition("@")[0]
        if tier.participant:
            participant = regex.escape(composed(tier.participant))
            return regex.sub(f"{_WORD_START}{participant}{_WORD_END}", " ", name)
        return name
