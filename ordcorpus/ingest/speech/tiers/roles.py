"""Which tiers are speech, whose it is, and which tiers only repeat or describe it.

Each step settles some tiers and leaves the rest to the next. `docs/speech.md` gives the rules.
"""

from itertools import takewhile

import regex

from ordcorpus.formats.speech.proposed_tiers import is_accepted
from ordcorpus.formats.speech.tier_building import NOT_SPEECH_TYPE
from ordcorpus.formats.speech.tier_writing import NOT_SPEECH, plain_name
from ordcorpus.ingest.config import TierRules
from ordcorpus.ingest.speech.tiers.choice import MOSTLY, TierChoice
from ordcorpus.ingest.speech.tiers.names import (
    TierNames,
    is_only_numbered,
    named,
    participant,
    without_counter,
)
from ordcorpus.ingest.speech.tiers.repeats import without_repeats
from ordcorpus.model.document import Document, TierRole
from ordcorpus.model.values import composed

_LABELLING_ROLES: tuple[TierRole, ...] = ("speaker", "lemma", "pos")


def choose_roles(documents: list[Document], rules: TierRules, names: TierNames) -> list[TierChoice]:
    """A choice for each tier of an ELAN file and its TextGrid, which come in that order."""
    choices = _unsettled(documents, names)
    for choice in choices:
        choice.content = _content(choice, choices, rules, names)
        _settle_by_itself(choice, rules)
    if not rules.fix_speech:
        _set_aside_translations(choices, names)
        for choice in choices:
            if choice.parent is None:
                _find_speech(choice)
        _set_aside_headers(choices)
        _take_last_resorts(choices, names)
    candidates = [choice for choice in choices if choice.role == "speech"]
    _name_speakers(candidates, names)
    for choice in candidates if rules.top_level else ():
        choice.speaker = choice.speaker or composed(choice.tier.name)
    speech = without_repeats(candidates, named_by_user=rules.fix_speech)
    _prefer_speaker_labels(choices, speech, rules)
    # Parents come first, since a tier under a word tier is not a word tier itself.
    for choice in sorted(choices, key=lambda choice: len(choice.ancestors())):
        if not choice.reason:
            _settle_as_words(choice, speech, names)
    for choice in choices:
        if choice.role in ("lemma", "pos"):
            _attach_tagger(choice, choices)
        if choice.role not in ("speech", "words") and not choice.original:
            choice.speaker = choice.speaker or _inherited_speaker(choice)
            choice.speaker = choice.speaker or _namesake(choice, speech, names)
    return choices


def _unsettled(documents: list[Document], names: TierNames) -> list[TierChoice]:
    choices = {
        tier: TierChoice(tier, file)
        for file, document in enumerate(documents)
        for tier in document.tiers
    }
    for tier, choice in choices.items():
        choice.speaker_in_name = names.speaker_by_convention(tier)
        choice.only_responds = names.are_responses(choice.labels.sample)
        if tier.parent:
            choice.parent = choices[tier.parent]
            choice.parent.children.append(choice)
    return list(choices.values())


def _content(
    choice: TierChoice, choices: list[TierChoice], rules: TierRules, names: TierNames
) -> str | None:
    """What a tier holds by its name. Where the importer names a role's tiers, hints add none."""
    tier = choice.tier
    listed = {"speaker": rules.speaker, "words": rules.words}
    listed |= {"lemma": rules.lemma, "pos": rules.pos}
    for role, patterns in listed.items():
        if named(tier, patterns):
            return role
    if tier.role and tier.role != "other":
        return None if listed.get(tier.role) else tier.role
    content = names.content(tier)
    as_a_person = names.content(tier, without_namesakes=True)
    # "MB" is Toolbox's morphemes, but also Mary Brown.
    may_be_speech = as_a_person in (None, "speech", "words", "speaker")
    if as_a_person != content and may_be_speech and _speaks_like_a_person(choice, choices):
        content = as_a_person
    if content == "speaker" and choice.labels.are_serial_numbers:
        content = "ids"
    return None if listed.get(content or "") else content


def _speaks_like_a_person(choice: TierChoice, choices: list[TierChoice]) -> bool:
    if choice.parent:
        return False
    others = (other.timeline for other in choices if other is not choice)
    takes_turns = not any(choice.timeline.lies_within(other, MOSTLY) for other in others)
    labels = choice.labels
    has_phrases = labels.are_running_text or (takes_turns and not labels.are_single_words)
    return has_phrases or choice.only_responds


def _settle_by_itself(choice: TierChoice, rules: TierRules) -> None:
    """Settle a tier whose name or labels are enough to tell its role."""
    if not choice.timeline.annotations:
        choice.settle("other", "empty")
    elif is_accepted(choice.tier.name) and choice.content != "words":
        content = "morphemes" if choice.content in (None, "speech") else choice.content
        choice.settle("other", f"{content}, by its name")
    elif named(choice.tier, rules.speech):
        choice.settle("speech", "named as speech")
    elif (role := choice.tier.role) and role != "words" and not (role == "speech" and rules.speech):
        # An interlinear example finds its lines by the content that a reason starts with.
        is_known = role == "other" and choice.content not in (None, "speech", "words")
        content = f"{choice.content}, " if is_known else ""
        choice.settle(role, content + "by the file's format")
    elif choice.tier.type == NOT_SPEECH_TYPE:
        choice.settle("other", "marked so by its type")
    elif NOT_SPEECH in choice.tier.name:
        choice.settle("other", "marked so in its name")
    elif choice.is_marked_as_speech and not rules.fix_speech:
        choice.content = "words" if choice.content == "words" else "speech"
    elif rules.top_level and not (rules.speech or choice.parent or choice.tier.kind == "point"):
        # Its name is a person's, even if it reads like a hint.
        choice.content = None
        choice.settle("speech", "has no parent")
    elif role := next((role for role in _LABELLING_ROLES if role == choice.content), None):
        choice.settle(role, "by its name")
    elif objection := _why_not_words(choice):
        choice.settle("other", objection)


def _why_not_words(choice: TierChoice) -> str | None:
    tier, labels = choice.tier, choice.labels
    if tier.kind == "point":
        return "points in time"
    if choice.content in ("speech", "words"):
        return None
    if choice.content:
        return f"{choice.content}, by its name"
    if labels.are_numbers and not tier.vocabulary:
        return "ids or numbers"
    if len(labels.sample) > 1 and set(labels.sample) < set(regex.split(r"[\W_]+", tier.name)):
        return "repeats its own name"
    two_values = labels.are_many and len(set(labels.sample)) <= 2 and not tier.participant
    if tier.vocabulary or ((labels.are_letters or two_values) and not choice.only_responds):
        return "codes from a fixed set"
    return None


def _set_aside_translations(choices: list[TierChoice], names: TierNames) -> None:
    """A tier named for a language is a translation if other speech has about the same times."""
    by_language = [c for c in choices if not c.reason and c.content is None]
    by_language = [choice for choice in by_language if names.is_language(choice.tier)]
    others = [c for c in choices if not c.reason and c not in by_language]
    for choice in by_language:
        if any(
            other not in choice.ancestors() and choice.timeline.spans(other.timeline, MOSTLY)
            for other in others
        ):
            choice.settle("other", "translation, by its name")


def _find_speech(choice: TierChoice) -> None:
    """Take a tier as speech, or else look for the speech among its children."""
    if not choice.reason and _frames_phrases(choice):
        choice.settle("other", "frames the speech under it")
    if not choice.reason:
        reason = "words, by its name" if choice.content == "words" else "running speech"
        choice.settle("speech", reason)
        return
    only_marks_out = _only_marks_out(choice)
    transcripts = _transcripts_among(choice.children) if only_marks_out else []
    for child in choice.children:
        may_lead_on = child.reason and (only_marks_out or child.tier.kind == "included_in")
        is_speech = child in transcripts or child.is_marked_as_speech or _has_own_phrases(child)
        if may_lead_on or is_speech:
            _find_speech(child)


def _frames_phrases(choice: TierChoice) -> bool:
    """Whether this is a tier such as "Scene", with the transcript inside its stretches."""
    return (
        choice.content is None
        and not choice.labels.are_running_text
        and any(c.content == "speech" and _has_own_phrases(c) for c in choice.children)
    )


def _has_own_phrases(choice: TierChoice) -> bool:
    is_phrases = choice.content == "speech" or choice.labels.are_running_text
    return is_phrases and choice.tier.kind == "included_in" and not choice.reason


def _only_marks_out(choice: TierChoice) -> bool:
    """Whether a tier only numbers or attributes stretches, and leaves their words to a child."""
    wordless = not choice.timeline.annotations or choice.labels.are_numbers
    return choice.content in ("ids", "speaker") or (wordless and choice.content in (None, "speech"))


def _transcripts_among(siblings: list[TierChoice]) -> list[TierChoice]:
    """The likeliest transcript for each participant. Its siblings translate or describe it."""

    def likelihood(choice: TierChoice) -> tuple[bool, bool, bool]:
        has_words = any(child.content == "words" for child in choice.children)
        return choice.content == "speech", has_words, choice.content == "words"

    best: dict[str | None, TierChoice] = {}
    for choice in sorted((c for c in siblings if not c.reason), key=likelihood, reverse=True):
        if not best or (
            choice.tier.participant and all(_is_another_voice(choice, c) for c in best.values())
        ):
            best.setdefault(participant(choice.tier), choice)
    return list(best.values())


def _is_another_voice(choice: TierChoice, transcript: TierChoice) -> bool:
    """The participant of a note or a second script may be whoever wrote it."""
    ours, theirs = ({a.parent for a in c.timeline.annotations} for c in (choice, transcript))
    if choice.content != transcript.content or choice.name_tells_of(transcript):
        return False
    same_script = choice.labels.script == transcript.labels.script
    is_alike = same_script and (choice.content or choice.tier.type == transcript.tier.type)
    return bool(is_alike) or len(ours & theirs) < MOSTLY * len(ours)


def _set_aside_headers(choices: list[TierChoice]) -> None:
    """A Toolbox header, or an unused speaker's notes, has nothing of the transcript's type."""
    speech = [choice for choice in choices if choice.role == "speech" and choice.parent]
    main = max(speech, key=lambda choice: len(choice.timeline.annotations), default=None)
    for choice in speech:
        if main and choice.parent and not choice.content and choice.tier.type != main.tier.type:
            alike = [c for c in choice.parent.children if c.tier.type == main.tier.type]
            is_header = len(choice.parent.tier.annotations) == 1 < len(main.tier.annotations)
            if (alike or is_header) and not any(c.timeline.annotations for c in alike):
                choice.settle("other", f'not of the type of "{main.tier.name}"')


def _take_last_resorts(choices: list[TierChoice], names: TierNames) -> None:
    """The transcript may lie under its translation. With nothing to translate, it is "trans"."""
    if any(choice.role == "speech" for choice in choices):
        return
    running = [choice for choice in choices if choice.labels.are_running_text]
    under_others = [c for c in running if c.content == "speech" and not c.reason]
    for choice in under_others or [c for c in running if names.is_last_resort(c.tier)]:
        choice.content = "speech"
        choice.settle("speech", "the only running speech")


def _name_speakers(speech: list[TierChoice], names: TierNames) -> None:
    """A TextGrid has no participants, so its tiers take those of their namesakes in ELAN."""
    in_elan: dict[str | None, str | None] = {}
    for choice in speech:
        choice.speaker = names.speaker(choice.tier)
        in_name = names.speaker_in_name(choice.tier)
        if choice.file == 0 and in_name:
            in_elan.setdefault(in_name, choice.speaker)
        elif choice.file:
            choice.speaker = in_elan.get(in_name, choice.speaker)
    _disregard_tier_numbers([choice for choice in speech if not participant(choice.tier)])


def _disregard_tier_numbers(speech: list[TierChoice]) -> None:
    """A number names a speaker only where it tells two apart: "text 1" and "text 2".

    "Ann (2)" beside "Ann" is more of Ann's speech.
    """
    numbered = [c for c in speech if not c.speaker_in_name and is_only_numbered(c.tier, c.speaker)]
    if len({choice.speaker for choice in numbered}) == 1:
        for choice in numbered:
            choice.speaker = None
    by_name = {(choice.file, plain_name(composed(choice.tier.name))): choice for choice in speech}
    for choice in speech:
        choice.speaker = by_name.get((choice.file, without_counter(choice.tier)), choice).speaker


def _prefer_speaker_labels(
    choices: list[TierChoice], speech: list[TierChoice], rules: TierRules
) -> None:
    """A lone speech tier beside a tier of speaker labels is shared, whatever its own name says."""
    labels = {label for c in choices if c.role == "speaker" for label in c.labels.sample}
    if len(speech) != 1 or not labels:
        return
    if rules.speaker or len(labels) > 1 or not participant(speech[0].tier):
        for choice in choices:
            choice.speaker = None


def _settle_as_words(choice: TierChoice, speech: list[TierChoice], names: TierNames) -> None:
    """Settle a tier that is not speech itself: it may hold the same words, one by one."""
    ancestors = choice.ancestors()
    under_words = any("words" in (above.role, above.content) for above in ancestors)
    owners = []
    if choice.holds_single_words and not under_words:
        who = names.speaker(choice.tier) if choice.content else None
        related = [owner for owner in speech if owner in ancestors] or [
            owner for owner in speech if who is None or owner.speaker in (None, who)
        ]
        owners = [owner for owner in related if _divides(choice, owner)]
    if owners:
        choice.follow(owners, "the words of", as_words=True)
    else:
        choice.settle("other", f'under "{ancestors[0].tier.name}"' if ancestors else "not named")


def _divides(words: TierChoice, phrases: TierChoice) -> bool:
    return not phrases.holds_single_words and (
        words.content == "words" or words.timeline.repeats(phrases.timeline, MOSTLY)
    )


def _attach_tagger(tagger: TierChoice, choices: list[TierChoice]) -> None:
    """Find the tier whose words a lemma or part-of-speech tier labels one to one."""
    word_tiers = [c for c in choices if c.role in ("speech", "words") and c.holds_single_words]
    if tagger.parent:
        # Only associations keep one label for each word: under morphemes, it labels morphemes.
        line = takewhile(lambda c: c.tier.kind == "symbolic_association", tagger.ancestors())
        labelled = {tagger.parent, *(choice.parent for choice in line)}
        owner = next((choice for choice in word_tiers if choice in labelled), None)
    else:
        matching = [c for c in word_tiers if tagger.timeline.keeps_edges_of(c.timeline, MOSTLY)]
        # Speakers may share a grid, and then only the name tells: "Ann - pos".
        named_too = (c for c in matching if c.speaker and c.speaker in tagger.tier.name)
        owner = next(named_too, matching[0] if matching else None)
    if owner:
        owner.taggers.append(tagger)
        tagger.reason = f'labels the words of "{owner.tier.name}"'
    else:
        tagger.settle("other", f"{tagger.role}, but not one label for each word")


def _namesake(choice: TierChoice, speech: list[TierChoice], names: TierNames) -> str | None:
    """The speaker of "Ann - words" is that of "Ann - phones" too."""
    speaker = names.speaker_by_convention(choice.tier)
    return next(
        (c.speaker for c in speech if speaker and names.speaker_in_name(c.tier) == speaker), None
    )


def _inherited_speaker(choice: TierChoice) -> str | None:
    for above in choice.ancestors():
        if above.role == "speech":
            return above.speaker
    return participant(choice.tier)
