"""Which notation a transcript follows, as far as its labels tell."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache, partial

import regex

from ordcorpus.formats.speech.chat import MAIN_LINE, is_main_line
from ordcorpus.formats.speech.tier_writing import NOTATION
from ordcorpus.ingest.config import Importer
from ordcorpus.ingest.importer_files import load_importer, stored_importer
from ordcorpus.ingest.speech.tiers.choice import TierChoice
from ordcorpus.language.transcripts import Evidence, non_speech_pattern
from ordcorpus.model.document import Annotation
from ordcorpus.util.safe_regex import Expression

_LABELS_FOR_A_MATCH = 100
"""A pattern that matches less often than once in so many labels may be a slip."""
_NEARBY = 1.5
_FEWEST_CONVINCING_OVERLAPS = 3

_WORD = regex.compile(r"\p{L}+")
_SIGN = regex.compile(r"[^\p{L}\p{M}\p{N}\s.,?!'’、。-]|\bh[aeih]?h|\.\.|-\B|\B['’]|['’]\B")
_compiled = cache(Expression)


def declared_notation(choices: Sequence[TierChoice], importer: Importer) -> Importer | None:
    """A format that names the notation in its header puts it in the tiers' type."""
    speech = [choice.tier for choice in choices if choice.role == "speech"]
    types = {MAIN_LINE if is_main_line(tier) else tier.type for tier in speech}
    types.update(kind for tier in speech for kind in NOTATION.findall(tier.name))
    names = (name for name in importer.notations if f"{name} transcription" in types)
    return next(map(load_importer, names), None)


def notation_of(choices: Sequence[TierChoice], importer: Importer) -> Importer | None:
    """The declared one, or else the importer's first for which the labels are evidence enough."""
    if (declared := declared_notation(choices, importer)) or not importer.notations:
        return declared
    speech, text, least = _sample(choices, importer)
    for notation in map(load_importer, importer.notations):
        overlaps = _overlaps(speech, notation.evidence.overlap, importer, text)
        if _is_enough(notation.evidence, text, least, *overlaps):
            return notation
    return None


def shows_signs(choices: Sequence[TierChoice], importer: Importer) -> bool:
    """Whether the speech has anything that the importer's notations might count differently."""
    return bool(importer.notations and _SIGN.search(_sample(choices, importer)[1]))


def may_follow(choices: Sequence[TierChoice], importer: Importer, notation: Importer) -> bool:
    """Whether no more speaks against a notation than for it, however little that is."""
    speech, text, least = _sample(choices, importer)
    evidence = notation.evidence
    answered, unanswered = _overlaps(speech, evidence.overlap, importer, text)
    support = sum(_counts([*evidence.sure, *evidence.likely], text, least)) + answered
    return support >= sum(_counts(evidence.against, text, least)) + unanswered


def _sample(choices: Sequence[TierChoice], importer: Importer) -> tuple[list[TierChoice], str, int]:
    """The speech tiers, some of their labels as lines, and how many matches are no slip."""
    speech = [choice for choice in choices if choice.role == "speech"]
    labels = [label for choice in speech for label in choice.labels.sample]
    text = _speech_in("\n".join(" ".join(label.split()) for label in labels), importer)
    return speech, text, max(len(labels) // _LABELS_FOR_A_MATCH, 1)


def as_recognised(importer: Importer, notation: Importer | None) -> Importer:
    """The importer with the notation's way of cutting and checking labels."""
    return _following(importer.definition, notation.name) if notation else importer


@lru_cache(8)
def _following(definition: str, notation: str) -> Importer:
    return stored_importer(definition).following(load_importer(notation))


def _speech_in(text: str, importer: Importer) -> str:
    return _compiled(non_speech_pattern(importer.non_speech)).sub(" ", text)


def _counts(patterns: Sequence[str], text: str, least: int) -> list[int]:
    matches = (_compiled(pattern, flags=regex.M).matches(text) for pattern in patterns)
    return [count for count in map(len, matches) if count >= least]


def _is_enough(evidence: Evidence, text: str, least: int, answered: int, unanswered: int) -> bool:
    counts = partial(_counts, text=text, least=least)
    sure = counts(evidence.sure)
    if answered >= max(unanswered, least):
        sure.append(answered)
    if not sure or sum(sure) <= sum(counts(evidence.against)) + unanswered:
        return False
    if answered >= _FEWEST_CONVINCING_OVERLAPS * max(unanswered, 1):
        return True
    return 2 * len(sure) + len(counts(evidence.likely)) >= evidence.needed


def _overlaps(
    speech: Sequence[TierChoice], pattern: str, importer: Importer, text: str
) -> tuple[int, int]:
    """How many labels have brackets that another speaker's answer, and how many seem comments.

    That tells two speakers' `[yeah]` and `[right]` from a transcriber's `[door slams]`. The two lie
    at one time or, since times may be rough, follow each other and hold the transcript's words.
    """
    if not (pattern and _compiled(pattern).search(text)):
        return 0, 0
    vocabulary = set(_WORD.findall(_compiled(pattern).sub(" ", text).casefold()))

    @cache
    def bracketed(label: str) -> list[str]:
        stretches = _compiled(pattern).matches(_speech_in(label, importer))
        return _WORD.findall(" ".join(stretch[0] for stretch in stretches).casefold())

    def is_answered(words: list[str], others: Iterable[Annotation]) -> bool:
        return any(bracketed(other.value) not in ([], words) for other in others)

    answered = unanswered = in_doubt = 0
    for choice in speech:
        others = [other for other in speech if other is not choice] or speech
        for annotation in choice.timeline.sample:
            if not (words := bracketed(annotation.value)):
                continue
            start, end = annotation.start or 0, annotation.end or 0
            if is_answered(words, _touching(others, start, end)):
                answered += 1
            elif 2 * sum(word in vocabulary for word in words) < len(words):
                unanswered += 1
            elif is_answered(words, _touching(others, start - _NEARBY, end + _NEARBY)):
                answered += 1
            else:
                in_doubt += 1
    # An editor's insertions hold the transcript's words too, but meet each other only by chance.
    return answered, unanswered if 2 * answered >= in_doubt else unanswered + in_doubt


def _touching(tiers: Sequence[TierChoice], start: float, end: float) -> Iterator[Annotation]:
    return (a for choice in tiers for _, _, a in choice.timeline.touching(start, end))
