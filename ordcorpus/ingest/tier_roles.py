"""Which tiers are speech, whose it is, and which tiers only repeat or describe it."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from statistics import mean
from typing import Literal

import regex

from ordcorpus.ingest.importer import TierRules
from ordcorpus.ingest.tier_comparison import Timeline
from ordcorpus.ingest.tier_names import TierNames, named, participant
from ordcorpus.model.document import Document, Tier

Role = Literal["speech", "words", "speaker", "lemma", "pos", "other"]

_MOSTLY = 0.6
_NEARLY_ALL = 0.9
_ENOUGH_TO_JUDGE = 20
_BRACKETED = regex.compile(r"\[[^\]]*\]|\{[^}]*\}|<[^>]*>|\([^)]*\)")
_SPACED_WORD = regex.compile(r"\S*[\p{L}\p{N}]\S*")
_CLAUSE = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}ー、。]{7}")


@dataclass(eq=False)
class Choice:
    """A tier's role, and the reason for it in words that a user can check."""

    tier: Tier
    file: int
    content: str | None
    role: Role = "other"
    reason: str = ""
    speaker: str | None = None
    words: list["Choice"] = field(default_factory=list)
    """The tiers that give this speech tier's words their times."""
    taggers: list["Choice"] = field(default_factory=list)
    """The lemma and part-of-speech tiers that have a label for each of this tier's words."""

    @cached_property
    def timeline(self) -> Timeline:
        return Timeline(self.tier)

    @cached_property
    def labels(self) -> list[str]:
        return [annotation.value.strip() for annotation in self.timeline.sample]

    @cached_property
    def holds_single_words(self) -> bool:
        if self.content == "words":
            return True
        single = [
            len(_SPACED_WORD.findall(_BRACKETED.sub("", label))) <= 1 and not _CLAUSE.search(label)
            for label in self.labels
        ]
        # A few short phrases do not make a word tier of one that is named for phrases.
        enough = _ENOUGH_TO_JUDGE if self.content == "speech" else 1
        return len(single) >= enough and mean(single) >= _NEARLY_ALL

    def settle(self, role: Role, reason: str) -> None:
        self.role, self.reason = role, reason


def choose_roles(documents: list[Document], rules: TierRules, names: TierNames) -> list[Choice]:
    """A choice for each tier of an ELAN file and its TextGrid, which come in that order."""
    choices = [
        Choice(tier, file, _content(tier, rules, names))
        for file, document in enumerate(documents)
        for tier in document.tiers
    ]
    by_tier = {choice.tier: choice for choice in choices}
    for choice in choices:
        if not choice.timeline.annotations:
            choice.settle("other", "empty")
        elif named(choice.tier, rules.speech):
            choice.settle("speech", "named as speech")
        elif choice.content in ("speaker", "lemma", "pos"):
            choice.settle(choice.content, "by its name")  # type: ignore[arg-type]
        elif objection := _objection(choice, names, choices):
            choice.settle("other", objection)
    if not rules.speech:
        for choice in choices:
            if choice.tier.parent is None:
                _descend(choice, by_tier)
    speech = [choice for choice in choices if choice.role == "speech"]
    for choice in speech:
        choice.speaker = names.speaker(choice.tier)
    speech = _without_repeats(speech, named_by_user=bool(rules.speech))
    for choice in choices:
        if not choice.reason:
            _attach(choice, speech, by_tier, names)
    for choice in choices:
        if choice.role in ("lemma", "pos"):
            _attach_tagger(choice, choices)
    _settle_speakers(choices, speech)
    return choices


def _content(tier: Tier, rules: TierRules, names: TierNames) -> str | None:
    explicit = {role: getattr(rules, role) for role in ("speaker", "words", "lemma", "pos")}
    for role, patterns in explicit.items():
        if named(tier, patterns):
            return role
    content = names.content(tier)
    return None if explicit.get(content or "") else content


def _objection(choice: Choice, names: TierNames, choices: list[Choice]) -> str | None:
    """Why a tier's labels are not words, if they are not."""
    labels = choice.labels
    if choice.tier.kind == "point":
        return "points in time"
    if choice.content in ("speech", "words"):
        return None
    if choice.content:
        return f"{choice.content}, by its name"
    if all(regex.fullmatch(r"\S*\d\S*", label) for label in labels) and not choice.tier.vocabulary:
        return "ids or numbers"
    one_letter = all(regex.fullmatch(r"[\p{Latin}\p{Cyrillic}]", label) for label in labels)
    few_values = (
        len(labels) >= _ENOUGH_TO_JUDGE and len(set(labels)) <= 2 and not choice.tier.participant
    )
    if choice.tier.vocabulary or one_letter or few_values:
        return "codes from a fixed set"
    if names.is_language(choice.tier) and any(
        other.timeline.annotations
        and not names.is_language(other.tier)
        and other.content in ("speech", "words", None)
        and choice.timeline.share_during(other.timeline) >= _MOSTLY
        and other.tier.kind != "point"
        and other.tier not in choice.tier.ancestors()
        for other in choices
    ):
        return "translation, by its name"
    return None


def _is_frame(choice: Choice) -> bool:
    """Whether a tier only marks out stretches, and leaves their words to a child."""
    return (
        choice.content == "ids"
        or choice.role == "speaker"
        or (choice.reason in ("empty", "ids or numbers") and choice.content in (None, "speech"))
    )


def _descend(choice: Choice, by_tier: dict[Tier, Choice]) -> None:
    """Find the speech at or under a tier. Of a frame's children, one at most is speech."""
    if not choice.reason:
        reason = "words, by its name" if choice.content == "words" else "running speech"
        choice.settle("speech", reason)
    elif _is_frame(choice):
        children = [child for child in by_tier.values() if child.tier.parent is choice.tier]
        subdivided = {child.tier.parent for child in by_tier.values() if child.content == "words"}
        best = max(
            (child for child in children if not child.reason),
            key=lambda c: (c.content == "speech", c.tier in subdivided, c.content == "words"),
            default=None,
        )
        for child in children:
            own_speaker = best and child.tier.participant not in (None, best.tier.participant)
            if child is best or child.reason or own_speaker:
                _descend(child, by_tier)


def _without_repeats(speech: list[Choice], *, named_by_user: bool) -> list[Choice]:
    """Keep one tier for each stretch of speech: the ELAN file's, and phrases before words."""

    def precedence(choice: Choice) -> tuple[int, bool, bool]:
        return choice.file, _looks_like_phones(choice), choice.holds_single_words

    kept: list[Choice] = []
    for choice in sorted(speech, key=precedence):
        for number, earlier in enumerate(kept):
            if not (reason := _repetition(choice, earlier, named_by_user)):
                continue
            if reason == "repeats" and _covers_more(choice, earlier):
                kept[number], choice.words, earlier.words = choice, earlier.words, []
                choice.speaker = choice.speaker or earlier.speaker
                choice, earlier = earlier, choice
            choice.settle("other", f'{reason} "{earlier.tier.name}"')
            if reason == "repeats" and choice.holds_single_words:
                choice.role = "words"
                earlier.words.append(choice)
            if reason == "repeats":
                earlier.speaker = earlier.speaker or (choice.content and choice.speaker)
            choice.speaker = earlier.speaker
            break
        else:
            kept.append(choice)
    return kept


def _looks_like_phones(choice: Choice) -> bool:
    short = mean(len(label) <= 3 and not _CLAUSE.match(label * 7) for label in choice.labels)
    return choice.content is None and short >= _NEARLY_ALL


def _covers_more(choice: Choice, earlier: Choice) -> bool:
    """Whether the earlier tier transcribes only part of what this one does."""
    own, theirs = choice.timeline, earlier.timeline
    return own.share_during(theirs) < min(0.75, theirs.share_during(own))


def _repetition(choice: Choice, earlier: Choice, named_by_user: bool) -> str | None:
    """How a tier goes over the speech that an earlier one holds, if it does."""
    own, theirs = choice.timeline, earlier.timeline
    declared = choice.tier.participant and earlier.tier.participant
    # A name is surely a speaker's if ELAN says so, or if it stands beside "words" or the like.
    surely_named = declared or (choice.content and earlier.content)
    differ = choice.speaker and earlier.speaker and choice.speaker != earlier.speaker
    if differ and surely_named and choice.file == earlier.file:
        return None
    alike = max(own.share_repeating(theirs), theirs.share_repeating(own)) >= _MOSTLY
    # Two speakers may both say "yes" at once; a copy is finer, or keeps the same edges.
    same_edges = own.share_on_edges(theirs) >= _NEARLY_ALL
    finer = len(own.annotations) > len(theirs.annotations) and choice.holds_single_words
    if alike and (
        not differ or same_edges or finer or choice.content or choice.file != earlier.file
    ):
        return "repeats"
    coincides = own.share_during(theirs) >= _NEARLY_ALL
    if choice.file != earlier.file and coincides and not differ:
        return "another version of"
    if named_by_user or declared:
        return None
    if same_edges and (not differ or choice.content is None):
        parallel_speakers = differ and choice.holds_single_words and len(own.annotations) > 2
        return None if parallel_speakers and not _is_tagging(choice) else "describes"
    if coincides and _looks_like_phones(choice) and theirs.share_on_edges(own) >= _MOSTLY:
        return "subdivides" if finer else None
    return None


def _is_tagging(choice: Choice) -> bool:
    """Whether labels repeat as tags do, and words do not."""
    labels = choice.labels
    return 3 * len(set(labels)) <= len(labels) or all(label.isupper() for label in labels)


def _attach(
    choice: Choice, speech: list[Choice], by_tier: dict[Tier, Choice], names: TierNames
) -> None:
    """Settle a tier that is not speech itself: it may hold the same words, one by one."""
    ancestors = [by_tier[tier] for tier in choice.tier.ancestors()]
    owners = [owner for owner in speech if owner in ancestors] or [
        owner
        for owner in speech
        if choice.content is None or names.speaker(choice.tier) in (None, owner.speaker)
    ]
    directly_under = not any(a.role == "words" or a.content == "words" for a in ancestors)
    for owner in owners:
        if (
            choice.holds_single_words
            and not owner.holds_single_words
            and directly_under
            and (
                choice.content == "words"
                or choice.timeline.share_repeating(owner.timeline) >= _MOSTLY
            )
        ):
            owner.words.append(choice)
            choice.settle("words", f'the words of "{owner.tier.name}"')
            choice.speaker = owner.speaker
    if not choice.reason:
        choice.settle("other", f'under "{ancestors[0].tier.name}"' if ancestors else "not named")


def _attach_tagger(tagger: Choice, choices: list[Choice]) -> None:
    """Find the tier whose words a lemma or part-of-speech tier labels one to one."""
    candidates = [c for c in choices if c.role in ("speech", "words") and c.holds_single_words]
    if tagger.tier.parent:
        line = [tagger.tier, *tagger.tier.ancestors()]
        # Under morphemes, such a tier labels morphemes.
        parents = [t.parent for t in takewhile(lambda t: t.kind == "symbolic_association", line)]
        owners = [c for c in candidates if c.tier in (*parents, tagger.tier.parent)]
    else:
        shares = {c: tagger.timeline.share_on_edges(c.timeline) for c in candidates}
        owners = [c for c in sorted(shares, key=lambda c: -shares[c]) if shares[c] >= _MOSTLY]
    if owners:
        owners[0].taggers.append(tagger)
        tagger.reason = f'labels the words of "{owners[0].tier.name}"'
    else:
        tagger.settle("other", f"{tagger.role}, but not one label for each word")


def _settle_speakers(choices: list[Choice], speech: list[Choice]) -> None:
    """Prefer a tier of speaker labels to a guess from a lone speech tier's name."""
    labelled = any(choice.role == "speaker" for choice in choices)
    if labelled and len(speech) == 1 and not speech[0].tier.participant:
        for choice in (speech[0], *speech[0].words):
            choice.speaker = None
    by_tier = {choice.tier: choice for choice in choices}
    for choice in choices:
        if choice.role not in ("speech", "words") and choice.speaker is None:
            relatives = [by_tier[tier] for tier in choice.tier.ancestors()]
            inherited = next((r.speaker for r in relatives if r.role == "speech"), None)
            choice.speaker = inherited or participant(choice.tier)
