"""An ELAN template, filled with a transcript's speech. Its other tiers stay empty."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path

from lxml import etree

from ordcorpus.errors import UsageError, listing
from ordcorpus.formats.io.xml_files import Element, parse_xml
from ordcorpus.formats.speech.eaf import read_eaf
from ordcorpus.formats.speech.eaf_editing import eaf_bytes, insert_section
from ordcorpus.formats.speech.eaf_writing import write_eaf
from ordcorpus.formats.speech.spoken import SpokenLine
from ordcorpus.formats.speech.tier_writing import (
    ConversionLosses,
    PlacedAnnotation,
    UniqueNames,
    layers,
)
from ordcorpus.ingest.importer_files import load_importer
from ordcorpus.ingest.readers.transcripts import read_annotation_file
from ordcorpus.ingest.speech.spoken_lines import speech_of
from ordcorpus.ingest.speech.tiers.names import TierNames, named
from ordcorpus.ingest.speech.tiers.roles import choose_roles
from ordcorpus.messages import advise
from ordcorpus.model.document import Annotation, Document, Tier

_OF_THE_OLD_RECORDING = (
    *("TIER/ANNOTATION", "TIME_ORDER", "REF_LINK_SET", "HEADER/MEDIA_DESCRIPTOR"),
    *("HEADER/LINKED_FILE_DESCRIPTOR", "HEADER/PROPERTY[@NAME='URN']"),
    "HEADER/PROPERTY[@NAME='lastUsedAnnotationId']",
)


@dataclass
class _Lane:
    """A tier that takes speech, with what goes into it."""

    tier: Tier
    lines: list[SpokenLine]
    copy_for: str | None = None
    """If the template has no tier left, the name that tells a copy of this one from it."""


class Template:
    def __init__(self, content: bytes, path: Path, patterns: Sequence[str]) -> None:
        document = read_eaf(content, path)
        self._root, self._tiers = parse_xml(content, path), document.tiers
        for wanted in _OF_THE_OLD_RECORDING:
            for element in self._root.findall(wanted):
                next(element.iterancestors()).remove(element)
        rules = load_importer("speech").tiers
        self._names = TierNames(rules.hints)
        roles = {c.tier: c.role for c in choose_roles([document], rules, self._names)}
        self._speech = [tier for tier in self._tiers if named(tier, patterns)]
        if not patterns:
            self._speech = [t for t in self._tiers if roles[t] == "speech"] or self._by_names()
        speakers = [self._names.speaker(tier) for tier in self._speech]
        if not self._speech or (not patterns and len(set(speakers)) < len(speakers)):
            choices = listing(tier.name for tier in self._speech or self._tiers)
            advice = advise("name the tiers that take the speech with {template_tier}")
            raise UsageError(f"{path.name}: " + advice + f"; it has {choices or 'none'}")

    @classmethod
    def read(cls, path: Path, patterns: Sequence[str]) -> "Template":
        return cls(read_annotation_file(path), path, patterns)

    def _by_names(self) -> list[Tier]:
        """An empty template has only names to go by. Without a hint, a tier is a person's."""
        usable = [tier for tier in self._tiers if not tier.vocabulary]
        hinted = [tier for tier in usable if self._names.content(tier) == "speech"]
        hinted = [tier for tier in hinted if set(hinted).isdisjoint(tier.ancestors())]
        top = [tier for tier in usable if not tier.parent and self._names.content(tier) is None]
        if any(tier.participant for tier in top):
            top = [tier for tier in top if tier.name == tier.participant]
        return hinted or top

    def filled(self, document: Document, changes: ConversionLosses) -> bytes:
        speech = speech_of(document)
        root = deepcopy(self._root)
        filling = _Filling(root, self._tiers, self._names, changes)
        for lane in self._lanes(speech.lines, changes):
            filling.add(lane, set(speech.word_tiers), is_alone=len(self._speech) == 1)
        for tier in speech.other_tiers + ([] if filling.has_words else speech.word_tiers):
            changes.add("tiers that the template has no place for", tier.name)
        for line in speech.lines:
            if line.annotation.timing == "unaligned":
                changes.add("times are only estimates", line.tier.name, 1)
        filling.finish(document)
        return eaf_bytes(root)

    def _lanes(self, lines: list[SpokenLine], changes: ConversionLosses) -> Iterator[_Lane]:
        """One tier beside one of speakers' names is shared. Else each speaker has their own."""
        by_speaker: dict[str | None, list[SpokenLine]] = defaultdict(list)
        for line in lines:
            by_speaker[line.speaker].append(line)
        first = self._speech[0]
        if len(self._speech) == 1 and any(self._names.content(t) == "speaker" for t in self._tiers):
            shared, *overlapping = _layers([line for own in by_speaker.values() for line in own])
            yield _Lane(first, shared)
            by_speaker = defaultdict(list)
            for line in (line for layer in overlapping for line in layer):
                by_speaker[line.speaker].append(line)
            owners = {}
        else:
            owners = self._owners(list(by_speaker), changes)
        for speaker, own in by_speaker.items():
            for depth, layer in enumerate(_layers(own)):
                is_own = speaker in owners and depth == 0
                tier = owners.get(speaker, first)
                yield _Lane(tier, layer, None if is_own else speaker or "unknown")

    def _owners(
        self, speakers: list[str | None], changes: ConversionLosses
    ) -> dict[str | None, Tier]:
        """By name where the template knows it, and else in the order in which they first speak."""
        known = {(self._names.speaker(tier) or "").casefold(): tier for tier in self._speech}
        owners: dict[str | None, Tier] = {
            who: known.pop(who.casefold()) for who in speakers if who and who.casefold() in known
        }
        free = [tier for tier in self._speech if tier not in owners.values()]
        for who, tier in zip([who for who in speakers if who not in owners], free, strict=False):
            owners[who] = tier
            if who:
                changes.add(
                    "speakers placed in the order in which they speak", f"{who} on {tier.name}"
                )
        return owners


def _times(line: SpokenLine) -> tuple[float, float]:
    start, end = sorted((line.annotation.start or 0.0, line.annotation.end or 0.0))
    return start, max(end, start + 0.001)


def _layers(lines: list[SpokenLine]) -> list[list[SpokenLine]]:
    stand_ins = {Annotation("", *_times(line)): line for line in sorted(lines, key=_times)}
    placed = (PlacedAnnotation(*_times(line), key) for key, line in stand_ins.items())
    return [[stand_ins[item.annotation] for item in layer] for layer in layers(placed)]


class _Filling:
    """The annotations for one new file, on tiers that stand for the template's."""

    def __init__(
        self, root: Element, tiers: list[Tier], names: TierNames, changes: ConversionLosses
    ) -> None:
        self._root, self._template, self._names, self._changes = root, tiers, names, changes
        self._elements = {element.get("TIER_ID"): element for element in root.iterfind("TIER")}
        self._unique = UniqueNames(tier.name for tier in tiers)
        self._own = _emptied(tiers)
        self._tiers = list(self._own.values())
        self.has_words = False

    def add(self, lane: _Lane, word_tiers: set[Tier], *, is_alone: bool) -> None:
        top = [lane.tier, *lane.tier.ancestors()][-1]
        family = [tier for tier in self._template if top in (tier, *tier.ancestors())]
        tiers = self._copies(family, lane) if lane.copy_for else self._own
        beside = [t for t in self._template if not t.parent and is_alone and not lane.copy_for]
        words = self._partner("words", [t for t in family if t.parent is lane.tier], beside)
        chain = [*reversed(lane.tier.ancestors()), lane.tier]
        speaker = self._partner(
            "speaker", [t for t in family if t in chain or t.parent in chain], beside
        )
        for line in lane.lines:
            above: dict[Tier | None, Annotation] = {}
            for tier in dict.fromkeys([*chain, *filter(None, [speaker])]):
                label = line.annotation.value if tier is lane.tier else ""
                label = (line.speaker or "") if tier is speaker else label
                above[tier] = _add(tiers[tier], label, *_times(line), above.get(tier.parent))
            if words:
                self._add_words(tiers[words], line, word_tiers, above.get(words.parent))
        voices = {line.speaker for line in lane.lines}
        if len(voices) == 1 and (voice := voices.pop()) and not (speaker and not lane.copy_for):
            for tier in family if lane.copy_for or not self._names.speaker(lane.tier) else ():
                self._elements[tiers[tier].name].set("PARTICIPANT", voice)

    def _partner(self, content: str, *candidates: list[Tier]) -> Tier | None:
        tiers = (tier for group in candidates for tier in group)
        return next((tier for tier in tiers if self._names.content(tier) == content), None)

    def _copies(self, family: list[Tier], lane: _Lane) -> dict[Tier, Tier]:
        """The tier with all above and under it, once more."""
        copies, who = _emptied(family), self._names.speaker_in_name(lane.tier)
        for tier, copy in copies.items():
            before, found, after = tier.name.rpartition(who or "\0")
            wanted = f"{before}{lane.copy_for}{after}" if found else f"{tier.name}@{lane.copy_for}"
            copy.name = self._unique.distinct(wanted)
        for tier, copy in copies.items():
            element = self._elements[copy.name] = deepcopy(self._elements[tier.name])
            element.set("TIER_ID", copy.name)
            element.attrib.pop("PARTICIPANT", "")
            if copy.parent:
                element.set("PARENT_REF", copy.parent.name)
            insert_section(self._root, element)
        self._changes.add("tiers added for further or overlapping speakers", copies[lane.tier].name)
        self._tiers += copies.values()
        return copies

    def _add_words(
        self, tier: Tier, line: SpokenLine, word_tiers: set[Tier], phrase: Annotation | None
    ) -> None:
        start, end = _times(line)
        given = (own for source, own in line.under.items() if source in word_tiers | {line.tier})
        timed = next((own for own in given if own[0].timing == "aligned"), [])
        words = [word for word in timed if start <= (word.start or 0) < end]
        if not words or tier.kind == "symbolic_association":
            return
        if tier.kind == "symbolic_subdivision":
            self._changes.add("the words' times not kept, as the tier has none", tier.name)
        self.has_words = True
        words.sort(key=lambda word: word.start or 0)
        starts = [word.start or 0.0 for word in words]
        for word, first, limit in zip(words, starts, [*starts[1:], end], strict=True):
            last = min(word.end or limit, limit)
            if tier.kind == "time_subdivision":
                # It has no gaps, so an empty part holds each silence.
                reach = tier.annotations[-1].end if word is not words[0] else start
                if (reach or 0) < first:
                    _add(tier, "", reach or 0, first, phrase)
            _add(tier, word.value, first, last, phrase)
        if tier.kind == "time_subdivision" and last < end:
            _add(tier, "", last, end, phrase)

    def finish(self, document: Document) -> None:
        """The usual writer makes the annotations and their slots, which move into the template."""
        used = [tier for tier in self._tiers if tier.annotations]
        written = etree.fromstring(write_eaf(Document(used, document.media), self._changes))
        if self._root.find("HEADER") is None:
            insert_section(self._root, etree.Element("HEADER", TIME_UNITS="milliseconds"))
        header = self._root.findall("HEADER")[0]
        header[:0] = written.findall("HEADER/MEDIA_DESCRIPTOR")
        header.extend(written.findall("HEADER/PROPERTY"))
        insert_section(self._root, written.findall("TIME_ORDER")[0])
        for tier in written.iterfind("TIER"):
            name = tier.get("TIER_ID", "")
            if name not in self._elements:
                raise UsageError(
                    f'its annotations overlap on "{name}"; convert it without a template'
                )
            self._elements[name].extend(tier.findall("ANNOTATION"))
        etree.indent(self._root, "    ")


def _emptied(tiers: list[Tier]) -> dict[Tier, Tier]:
    copies = {tier: replace(tier, annotations=[], vocabulary=None) for tier in tiers}
    for copy in copies.values():
        copy.parent = copy.parent and copies[copy.parent]
    return copies


def _add(tier: Tier, label: str, start: float, end: float, parent: Annotation | None) -> Annotation:
    annotation = Annotation(label, start, end, parent=parent)
    if parent and tier.kind.startswith("symbolic"):
        annotation.start, annotation.end, annotation.timing = parent.start, parent.end, "inherited"
    tier.annotations.append(annotation)
    return annotation
