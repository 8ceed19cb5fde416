"""What a tier's name and type say about its content and its speaker."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

import regex

from ordcorpus.formats.speech.tier_writing import WIDE_AT, plain_name
from ordcorpus.ingest.config import Hints
from ordcorpus.model.document import Tier
from ordcorpus.model.values import composed
from ordcorpus.util.safe_regex import Expression

_SIGNS = regex.compile(r"[.,;!?/。、\[\]⌈⌉⌊⌋°:=↑↓]+")
# Words are also separated by a change of case or of script: FraseComment, A発話.
_INNER_EDGE = r"(?<=\p{Ll})(?=\p{Lu})|(?<=\p{LC})(?=\p{Lo})|(?<=\p{Lo})(?=\p{LC})"
_WORD_START = rf"(?:(?<![\p{{L}}\p{{M}}])|{_INNER_EDGE})"
_WORD_END = rf"(?:(?![\p{{L}}\p{{M}}])|{_INNER_EDGE})"
_JOINERS = " \t\u3000-–_@:.,()[]\"'/（）・"
_COUNTER = regex.compile(r"\s*[(（]\d+[)）]")
_NOBODY = regex.compile(r"\[.*\]|(?i:unknown)|[*?-]*")


def _name(tier: Tier) -> str:
    return plain_name(composed(tier.name))


def named(tier: Tier, patterns: Sequence[str]) -> bool:
    """Whether a tier has one of these names, in any case, or fits one with * and ? in it."""
    names = {name.strip().casefold() for name in (composed(tier.name), _name(tier))}
    folded = [composed(pattern).strip().casefold() for pattern in patterns]
    return any(
        name == pattern or fnmatchcase(name, pattern) for pattern in folded for name in names
    )


def without_counter(tier: Tier) -> str:
    """Its name without the (2) by which programs tell a second tier of one name from the first."""
    return regex.sub(rf"{_COUNTER.pattern}$", "", _name(tier))


def is_only_numbered(tier: Tier, speaker: str | None) -> bool:
    """Whether all that its name has for a speaker is a number beside other words: "text 2"."""
    return bool(speaker and speaker.isdecimal() and speaker != _name(tier).strip())


def participant(tier: Tier) -> str | None:
    """Whom ELAN names for a tier or its ancestors. "[none]" and "unknown" are nobody."""
    declared = (_somebody(relative.participant or "") for relative in (tier, *tier.ancestors()))
    return next(filter(None, declared), None)


def _somebody(name: str) -> str | None:
    return None if _NOBODY.fullmatch(name) else composed(name)


def _finder(patterns: Sequence[str]) -> Expression:
    return Expression(*patterns, join=_any_whole_word)


def _any_whole_word(patterns: Sequence[str]) -> str:
    return f"{_WORD_START}(?i:{'|'.join(patterns) or '(?!)'}){_WORD_END}"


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
        self._namesake = _finder(hints.namesakes)
        self._last_resort = _finder(hints.last_resorts)
        self._response = _finder(hints.responses)
        self._not_a_name = _finder(
            (*hints.words, *hints.speech, *hints.last_resorts, *hints.filler)
        )
        self._conventions = [Expression(pattern) for pattern in hints.conventions]

    def content(self, tier: Tier, *, without_namesakes: bool = False) -> str | None:
        """What the tier holds: "speech", "words", "speaker", ..., or None if nothing tells."""
        name = self._without_speaker(tier)
        if without_namesakes:
            name = self._namesake.sub(" ", name)
        if self._speaker.fullmatch(name.strip(_JOINERS)):
            return "speaker"
        by_name, by_type = self._content_of(name), self._content_of(tier.type or "")
        # A type such as "phrase" is shared by the phrase's number and its translations.
        return by_name or (None if by_type == "speech" else by_type)

    def is_language(self, tier: Tier) -> bool:
        """Whether the name holds a language's, as a translation's often does."""
        return bool(self._language.search(self._without_speaker(tier)))

    def is_last_resort(self, tier: Tier) -> bool:
        return bool(self._last_resort.search(self._without_speaker(tier)))

    def are_responses(self, labels: Sequence[str]) -> bool:
        return all(self._response.fullmatch(_SIGNS.sub("", label).strip()) for label in labels)

    def speaker(self, tier: Tier) -> str | None:
        """ELAN's participant, or else the one that the name tells."""
        return participant(tier) or self.speaker_in_name(tier)

    def speaker_in_name(self, tier: Tier) -> str | None:
        """What the name says besides the tier's content: the Ann of "words (Ann)"."""
        if self._convention(tier):
            return self.speaker_by_convention(tier)
        if tier.role:
            # A reader named it, and gave any speaker as the participant.
            return None
        if tier.parent and (tier.kind != "included_in" or self.content(tier) == "words"):
            names_a_person = self.content(tier.parent) in (None, "speech", "words")
            return self.speaker_in_name(tier.parent) if names_a_person else None
        name = self._not_a_name.sub("", _name(tier))
        if _COUNTER.fullmatch(name.strip(" -_")):
            return None
        if not (name.istitle() and self._namesake.fullmatch(name.strip(_JOINERS))):
            name = self._language.sub("", name)
        has_inner_bracket = "(" in name.strip(_JOINERS) and ")" in name
        return _somebody(name.strip(" -_@" if has_inner_bracket else _JOINERS))

    def speaker_by_convention(self, tier: Tier) -> str | None:
        convention = self._convention(tier)
        return (
            _somebody(convention["speaker"].strip().replace(WIDE_AT, "@")) if convention else None
        )

    def _content_of(self, text: str) -> str | None:
        return next((name for name, word in self._contents.items() if word.search(text)), None)

    def _convention(self, tier: Tier) -> regex.Match[str] | None:
        matches = (pattern.search(_name(tier)) for pattern in self._conventions)
        return next(filter(None, matches), None)

    def _without_speaker(self, tier: Tier) -> str:
        """A speaker called POS or Head must not be mistaken for a hint."""
        name = _name(tier)
        if convention := self._convention(tier):
            start, end = convention.span("speaker")
            return name[:start] + name[end:]
        if tier.participant:
            return _finder([f"(?-i:{regex.escape(composed(tier.participant))})"]).sub(" ", name)
        return name
