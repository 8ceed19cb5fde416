"""ELAN has no roles, and Praat no parents, types or participants either. So names must tell."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace

from ordcorpus.formats.speech.estimated_tiers import link_estimated_tiers
from ordcorpus.formats.speech.praatio_objects import from_praatio, to_praatio
from ordcorpus.formats.speech.proposed_tiers import leave_out_proposals
from ordcorpus.formats.speech.tier_building import ALIGNER_MARKS, TRANSCRIBED, is_transcribed
from ordcorpus.formats.speech.tier_writing import (
    AS_TRANSCRIBED,
    NOT_SPEECH,
    SPEECH,
    ConversionLosses,
    plain_name,
)
from ordcorpus.ingest.importer_files import load_importer
from ordcorpus.ingest.speech.tiers.choice import TierChoice
from ordcorpus.ingest.speech.tiers.names import TierNames
from ordcorpus.ingest.speech.tiers.roles import choose_roles
from ordcorpus.model.document import Document, Tier

_RENAMED = "tiers renamed so that an import counts the same speech"
_LAYER = re.compile(r" \(\d+\)$")


def named_for_praat(document: Document, changes: ConversionLosses) -> Document:
    if not any(t.parent or t.type or t.participant or t.role for t in document.tiers):
        return document
    document = _with_tiers(document, lambda tier: _with_sil_as_a_word(tier, changes))
    return _named(document, changes, _as_textgrid)


def _with_sil_as_a_word(tier: Tier, changes: ConversionLosses) -> Tier:
    words = (word for annotation in tier.annotations for word in annotation.value.split())
    if AS_TRANSCRIBED in tier.name or not is_transcribed(tier) or ALIGNER_MARKS.isdisjoint(words):
        return replace(tier)
    changes.add(_RENAMED, name := f"{tier.name} {AS_TRANSCRIBED}")
    return replace(tier, name=name)


def _as_textgrid(document: Document) -> Iterator[Document]:
    """A check takes the file as it stands, and an import restores its links."""
    yield (converted := from_praatio(to_praatio(document, ConversionLosses())))
    yield link_estimated_tiers(converted)


def named_for_elan(document: Document, changes: ConversionLosses) -> Document:
    if not any(tier.role for tier in document.tiers):
        return document
    document = _with_tiers(
        document,
        lambda t: replace(t) if t.type == TRANSCRIBED else _with_sil_as_a_word(t, changes),
    )
    return _named(document, changes, lambda d: [_with_tiers(d, lambda t: replace(t, role=None))])


def mistaken_copies(document: Document, originals: Mapping[str, str]) -> list[str]:
    """The copies that an import would count as speech, beside their originals or in their place.

    `originals` has each copy's name and its original's. A copy of a tier that is not speech
    may be named for speech on purpose.
    """
    rules = load_importer("speech").tiers
    names = TierNames(rules.hints)

    def choices(some: Document) -> dict[str, TierChoice]:
        linked = link_estimated_tiers(_with_tiers(leave_out_proposals(some)[0], replace))
        return {choice.tier.name: choice for choice in choose_roles([linked], rules, names)}

    others = [tier for tier in document.tiers if tier.name not in originals]
    before = choices(replace(document, tiers=others))
    after = choices(document)

    def is_mistaken(copy: TierChoice, original: str) -> bool:
        was, now = before[original], after[original]
        is_spoken = was.role in ("speech", "words") or was.original
        if copy.is_marked_as_speech or (not is_spoken and copy.content in ("speech", "words")):
            return False
        changes_original = (was.role, was.speaker) != (now.role, now.speaker)
        return copy.role == "speech" or bool(copy.extra) or changes_original

    return [
        name
        for name, original in originals.items()
        if name in after and original in before and is_mistaken(after[name], original)
    ]


def _named(
    document: Document, changes: ConversionLosses, convert: Callable[[Document], Iterable[Document]]
) -> Document:
    """The document, with a mark on each tier that an import would mistake after the conversion."""
    rules = load_importer("speech").tiers
    names = TierNames(rules.hints)
    document = _with_tiers(document, lambda tier: _unattributed(tier, names, changes))

    def counted(some: Document) -> tuple[set[str], set[str]]:
        """The speech tiers, and those together with the copies that add to them."""
        choices = choose_roles([leave_out_proposals(some)[0]], rules, names)
        named = [(plain_name(choice.tier.name), choice) for choice in choices]
        speech = {name for name, choice in named if choice.role == "speech"}
        return speech, speech | {name for name, choice in named if choice.extra}

    speech, adding = counted(document)
    known = {plain_name(tier.name) for tier in document.tiers}
    marks: dict[str, str] = {}

    def mistaken(converted: Document) -> dict[str, str]:
        now, now_adding = counted(converted)
        now_adding = {name if name in known else _LAYER.sub("", name) for name in now_adding}
        # A tier that stood in for lost speech may fall into place once that is back.
        wrong = dict.fromkeys(speech - now - marks.keys(), SPEECH)
        return wrong or dict.fromkeys(now_adding & known - adding - marks.keys(), NOT_SPEECH)

    while True:
        marked = _marked(document, marks)
        converted = convert(marked)
        if not (wrong := next(filter(None, map(mistaken, converted)), None)):
            break
        marks |= wrong
    for name, mark in sorted(marks.items()):
        changes.add(_RENAMED, f"{name} {mark}")
    return marked


def _unattributed(tier: Tier, names: TierNames, changes: ConversionLosses) -> Tier:
    """Keep the name of nobody's speech tier, such as "dipl", from passing for its speaker's."""
    is_nobodys = tier.role in ("speech", "words") and not (tier.parent or names.speaker(tier))
    if not (is_nobodys and names.speaker(replace(tier, role=None))):
        return replace(tier)
    plain = plain_name(tier.name)
    name = tier.name.replace(plain, f"{plain}@unknown", 1)
    changes.add(_RENAMED, name)
    return replace(tier, name=name)


def _marked(document: Document, marks: dict[str, str]) -> Document:
    def marked(tier: Tier) -> Tier:
        mark = marks.get(plain_name(tier.name))
        return replace(tier, name=f"{tier.name} {mark}" if mark else tier.name)

    return _with_tiers(document, marked)


def _with_tiers(document: Document, copy_of: Callable[[Tier], Tier]) -> Document:
    copies: dict[Tier | None, Tier] = {tier: copy_of(tier) for tier in document.tiers}
    for copy in copies.values():
        copy.parent = copies.get(copy.parent)
    return replace(document, tiers=list(copies.values()))
