"""Editing an ELAN file's text. A library would write much of the XML otherwise than it stood."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from html import escape, unescape
from itertools import count
from pathlib import Path

from ordcorpus.errors import SourceError, listing
from ordcorpus.formats.io.xml_files import parse_xml
from ordcorpus.formats.speech.eaf import read_eaf
from ordcorpus.formats.speech.editing.splicing import (
    EditedFile,
    Relabel,
    Splice,
    SplicedText,
    spliced,
)
from ordcorpus.model.document import Document

# Enough for XML that is known to be well formed.
_MARKUP = re.compile(
    r"""<!--.*?--> | <!\[CDATA\[.*?\]\]> | <\?.*?\?> | <![^>]*+>
      | <(?P<closing>/)? (?P<name>[^\s/>]++) (?:[^>"'/]++|"[^"]*+"|'[^']*+')*+ (?P<empty>/)?>""",
    re.VERBOSE | re.DOTALL,
)
_ATTRIBUTE = re.compile(
    r"""\s+(?P<name>[^\s=]+)\s*=\s*(?P<quote>["'])(?P<value>.*?)(?P=quote)""", re.DOTALL
)
_ANNOTATIONS = ("ALIGNABLE_ANNOTATION", "REF_ANNOTATION")
_EDGES = ("TIME_SLOT_REF1", "TIME_SLOT_REF2")


@dataclass(slots=True)
class _Element:
    name: str
    start: int
    content_start: int
    content_end: int
    end: int
    children: list["_Element"] = field(default_factory=list)

    def named(self, *names: str) -> Iterator["_Element"]:
        for child in self.children:
            yield from (child,) if child.name in names else child.named(*names)


class EditedEaf(SplicedText, EditedFile):
    def __init__(self, content: bytes, path: Path) -> None:
        declared = parse_xml(content, path).getroottree().docinfo.encoding or "utf-8"
        is_wide = content.startswith((b"\xff\xfe", b"\xfe\xff"))
        super().__init__(content, path, "utf-16" if is_wide else declared.lower())
        if "<!ENTITY" in self.text:
            raise SourceError(
                path, "it defines entities of its own; open and save it in ELAN first"
            )

    def content(self) -> bytes:
        return self.text.encode(self.encoding, "xmlcharrefreplace")

    def document(self) -> Document:
        return read_eaf(self.content(), self.path)

    def _root(self) -> _Element:
        stack = [_Element("", 0, 0, 0, 0)]
        for tag in _MARKUP.finditer(self.text):
            closing, name, is_empty = tag.groups()
            if closing:
                element = stack.pop()
                element.content_end, element.end = tag.span()
            elif name:
                element = _Element(name, tag.start(), tag.end(), tag.end(), tag.end())
                stack[-1].children.append(element)
                if not is_empty:
                    stack.append(element)
        return stack[0].children[0]

    def _attribute(self, element: _Element, name: str) -> re.Match[str] | None:
        attributes = _ATTRIBUTE.finditer(self.text, element.start, element.content_start)
        return next((attribute for attribute in attributes if attribute["name"] == name), None)

    def _get(self, element: _Element, name: str) -> str:
        attribute = self._attribute(element, name)
        return unescape(attribute["value"]) if attribute else ""

    def _mapped(self, element: _Element, name: str, values: Mapping[str, str]) -> list[Splice]:
        attribute = self._attribute(element, name)
        if not attribute or (value := values.get(unescape(attribute["value"]))) is None:
            return []
        written = escape(value) if attribute["quote"] in value else escape(value, quote=False)
        return [Splice(*attribute.span("value"), written)]

    def _line_start(self, element: _Element) -> int:
        """Where the white space before an element starts."""
        start = element.start
        while self.text[start - 1] in " \t\r\n":
            start -= 1
        return start

    def _copy_of(self, element: _Element, splices: list[Splice]) -> Splice:
        """The element once more, after itself, with these changes."""
        copy = spliced(self.text, splices, self._line_start(element), element.end)
        return Splice(element.end, element.end, copy)

    def relabel(self, new_label: Relabel) -> None:
        document = self.document()
        labels = {
            annotation.id: (tier, label)
            for tier in document.tiers
            for annotation in tier.annotations
            if annotation.value and (label := new_label(tier, annotation)) is not None
        }
        entries = {(entry.vocabulary, entry.value): entry.entry for entry in document.vocabularies}
        splices = []
        for element in self._root().named(*_ANNOTATIONS) if labels else ():
            if (identifier := self._get(element, "ANNOTATION_ID")) not in labels:
                continue
            tier, label = labels[identifier]
            value = next(element.named("ANNOTATION_VALUE"))
            line_end = "\r\n" if "\r\n" in self.text[value.start : value.end] else "\n"
            written = escape(label, quote=False).replace("\r", "&#13;").replace("\n", line_end)
            splices.append(Splice(value.content_start, value.content_end, written))
            # ELAN would show the value of the entry that the annotation is linked to.
            if link := self._attribute(element, "CVE_REF"):
                entry = entries.get((tier.vocabulary or "", label))
                span = link.span("value") if entry else link.span()
                splices.append(Splice(*span, escape(entry or "")))
        self.splice(splices)

    def rename(self, names: Mapping[str, str]) -> None:
        tiers = self._root().named("TIER")
        references = [(tier, name) for tier in tiers for name in ("TIER_ID", "PARENT_REF")]
        self.splice([s for tier, name in references for s in self._mapped(tier, name, names)])

    def copy(self, name: str, new_name: str) -> None:
        """The copy gets its own time slots, or moving a boundary would move it on both tiers."""
        root = self._root()
        tiers = {self._get(tier, "TIER_ID"): tier for tier in root.named("TIER")}
        tier, annotations = tiers[name], list(tiers[name].named(*_ANNOTATIONS))
        slots = {self._get(slot, "TIME_SLOT_ID"): slot for slot in root.named("TIME_SLOT")}
        counters = [
            p for p in root.named("PROPERTY") if self._get(p, "NAME") == "lastUsedAnnotationId"
        ]
        used = [self._get(annotation, "ANNOTATION_ID") for annotation in root.named(*_ANNOTATIONS)]
        used += (self.text[counter.content_start : counter.content_end] for counter in counters)
        last = _highest(used)
        ids = {self._get(a, "ANNOTATION_ID"): f"a{n}" for n, a in enumerate(annotations, last + 1)}
        parent = tiers.get(self._get(tier, "PARENT_REF"))
        own = self._slots_of(tier) - (self._slots_of(parent) if parent else set())
        numbers = count(_highest(slots) + 1)
        new_slots = {slot: f"ts{next(numbers)}" for slot in slots if slot in own}
        within = self._mapped(tier, "TIER_ID", {name: new_name})
        for annotation in annotations:
            for attribute in ("ANNOTATION_ID", "PREVIOUS_ANNOTATION"):
                within += self._mapped(annotation, attribute, ids)
            for attribute in _EDGES:
                within += self._mapped(annotation, attribute, new_slots)
        splices = [self._copy_of(tier, within)]
        for slot in map(slots.__getitem__, new_slots):
            splices.append(self._copy_of(slot, self._mapped(slot, "TIME_SLOT_ID", new_slots)))
        splices += (
            Splice(counter.content_start, counter.content_end, str(last + len(ids)))
            for counter in counters
            if counter.content_end < counter.end
        )
        self.splice(splices)

    def _slots_of(self, tier: _Element) -> set[str]:
        return {self._get(a, edge) for a in tier.named("ALIGNABLE_ANNOTATION") for edge in _EDGES}

    def drop(self, names: Collection[str]) -> None:
        root = self._root()
        tiers = {self._get(tier, "TIER_ID"): tier for tier in root.named("TIER")}
        dropped = [tier for name, tier in tiers.items() if name in names]
        kept = {name: tier for name, tier in tiers.items() if name not in names}
        if orphans := [
            name for name, tier in kept.items() if self._get(tier, "PARENT_REF") in names
        ]:
            cause = f"these tiers lie under a dropped one, so drop them too: {listing(orphans)}"
            raise SourceError(self.path, cause)
        ids = {self._get(a, "ANNOTATION_ID") for tier in dropped for a in tier.named(*_ANNOTATIONS)}
        for link in root.named("CROSS_REF_LINK", "GROUP_REF_LINK"):
            ends = " ".join(self._get(link, name) for name in ("REF1", "REF2", "REFS"))
            if not ids.isdisjoint(ends.split()):
                raise SourceError(
                    self.path, "reference links lead to a dropped tier; drop it in ELAN"
                )
        unused = {slot for tier in dropped for slot in self._slots_of(tier)}
        unused.difference_update(*map(self._slots_of, kept.values()))
        slots = [s for s in root.named("TIME_SLOT") if self._get(s, "TIME_SLOT_ID") in unused]
        self.splice([Splice(self._line_start(gone), gone.end, "") for gone in (*dropped, *slots)])


def _highest(ids: Collection[str]) -> int:
    return max(map(int, re.findall(r"[0-9]{1,18}", " ".join(ids))), default=0)
