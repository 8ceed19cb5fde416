"""All in an ELAN file that is not a tier: header, types, vocabularies, licences and links."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import unquote

from lxml import etree

from ordcorpus.formats.io.xml_files import Element
from ordcorpus.formats.speech.findings_tier import FINDINGS_TIER
from ordcorpus.merging.clashes import (
    DELETED_AND_CHANGED,
    INCOMING,
    STORED,
    Clash,
    changed_side,
    merged_details,
    merged_order,
)
from ordcorpus.merging.eaf_outline import FORMER_ID, LINK_ENDS
from ordcorpus.merging.outline import Details

TEXT, TAIL = "(text)", "(text after)"
COMMENT, BEFORE_ROOT, AFTER_ROOT = "comment", "opening comment", "closing comment"
"""The tags of parts whose text is XML as it stands: a comment or a processing instruction."""

_NAMED_BY = {
    "PROPERTY": "NAME",
    "LICENSE": "LICENSE_URL",
    "LINGUISTIC_TYPE": "LINGUISTIC_TYPE_ID",
    "LOCALE": "LANGUAGE_CODE",
    "LANGUAGE": "LANG_ID",
    "CONSTRAINT": "STEREOTYPE",
    "CONTROLLED_VOCABULARY": "CV_ID",
    "CV_ENTRY_ML": "CVE_ID",
    "CV_ENTRY": TEXT,
    "CVE_VALUE": "LANG_REF",
    "DESCRIPTION": "LANG_REF",
    "LEXICON_REF": "LEX_REF_ID",
    "EXTERNAL_REF": "EXT_REF_ID",
    "REF_LINK_SET": "LINK_SET_ID",
    "CROSS_REF_LINK": "REF_LINK_ID",
    "GROUP_REF_LINK": "REF_LINK_ID",
}
_FILE_LINKS = {"MEDIA_DESCRIPTOR": "MEDIA_URL", "LINKED_FILE_DESCRIPTOR": "LINK_URL"}

# What programs write of their own accord. It is merged, but is no difference and never a clash.
_INCIDENTAL_TAGS = {"CONSTRAINT", "LOCALE", "EXTERNAL_REF", "LEXICON_REF"}
_INCIDENTAL_PARTS = {
    *(("PROPERTY", name) for name in ("URN", "lastUsedAnnotationId", "lastUnusedAnnotationId")),
    ("LANGUAGE", "und"),
    ("LINGUISTIC_TYPE", FINDINGS_TIER),
}
_INCIDENTAL_VALUES = {
    *("DATE", "FORMAT", "VERSION", "MEDIA_FILE", "TIME_UNITS", "MIME_TYPE", "DEFAULT_LOCALE"),
    *("MEDIA_URL", "RELATIVE_MEDIA_URL", "EXTRACTED_FROM", "GRAPHIC_REFERENCES", "TIME_ALIGNABLE"),
    *("LINK_URL", "RELATIVE_LINK_URL", "ASSOCIATED_WITH", FORMER_ID),
    "{http://www.w3.org/2001/XMLSchema-instance}noNamespaceSchemaLocation",
}


class SettingKey(NamedTuple):
    tag: str
    name: str = ""
    repeat: int = 0

    def __str__(self) -> str:
        return self.tag if self.tag.islower() else f"{self.tag} {self.name}".strip()

    @property
    def is_incidental(self) -> bool:
        return self.tag in _INCIDENTAL_TAGS or (self.tag, self.name) in _INCIDENTAL_PARTS


@dataclass
class SettingElement:
    """An XML element, whose children are known by what they declare and not by their place."""

    values: Details
    parts: dict[SettingKey, "SettingElement"]


def significant(details: Details) -> Details:
    return {
        name: value
        for name, value in details.items()
        if value and name not in _INCIDENTAL_VALUES and (name, value) != ("TIME_ORIGIN", "0")
    }


def settings_of(root: Element, annotation_name: Callable[[str], str]) -> SettingElement:
    """`annotation_name` gives, for an id, a name that holds in all the versions at hand."""

    def part(element: Element) -> SettingElement:
        if not isinstance(element.tag, str):
            return SettingElement(
                {TEXT: etree.tostring(element, encoding="unicode", with_tail=False)}, {}
            )
        values = {str(name): str(value) for name, value in element.items()}
        for name, text in ((TEXT, element.text), (TAIL, element.tail)):
            if text and text.strip():
                values[name] = text
        if element.tag in ("CROSS_REF_LINK", "GROUP_REF_LINK"):
            for end in values.keys() & LINK_ENDS:
                values[end] = " ".join(map(annotation_name, values[end].split()))
        children = [(c.tag if isinstance(c.tag, str) else COMMENT, c) for c in element]
        if element is root:
            children += [(BEFORE_ROOT, c) for c in root.itersiblings(preceding=True)]
            children += [(AFTER_ROOT, c) for c in root.itersiblings()]
        parts, seen = {}, Counter[tuple[str, str]]()
        for tag, child in children:
            child_part = part(child)
            name = _name(tag, child_part.values)
            parts[SettingKey(tag, name, seen[tag, name])] = child_part
            seen[tag, name] += 1
        return SettingElement(values, parts)

    return part(root)


def _name(tag: str, values: Details) -> str:
    if tag in _FILE_LINKS:
        return re.split(r"[/\\]", unquote(values.get(_FILE_LINKS[tag], "")))[-1]
    if tag in (COMMENT, BEFORE_ROOT, AFTER_ROOT):
        return values[TEXT]
    return values.get(_NAMED_BY.get(tag, ""), "")


def _facts(
    part: SettingElement | None, path: tuple[SettingKey, ...] = ()
) -> Iterator[tuple[tuple[SettingKey, ...], str]]:
    if part is None:
        return
    values = sorted(significant(part.values).items())
    if values or (path and path[-1].name and path[-1].tag != "DESCRIPTION"):
        yield path, ", ".join(v if name == TEXT else f"{name}={v}" for name, v in values)
    for key, child in part.parts.items():
        if not key.is_incidental:
            yield from _facts(child, (*path, key))


def differing_settings(
    before: SettingElement | None, after: SettingElement | None
) -> Iterator[tuple[str | None, str | None]]:
    old, new = dict(_facts(before)), dict(_facts(after))
    for path in old | new:
        if old.get(path) != new.get(path):
            place = " / ".join(map(str, path)) or "file"
            first, second = (
                f"{place}: {facts[path]}".removesuffix(": ") if path in facts else None
                for facts in (old, new)
            )
            yield first, second


def merged_settings(
    versions: Sequence[SettingElement | None],
    winner: int,
    clashes: list[Clash],
    path: tuple[SettingKey, ...] = (),
) -> SettingElement | None:
    base, stored, incoming = versions
    if side := changed_side(base, stored, incoming):
        return versions[side]

    def clash(shown: Sequence[str | None], cause: str) -> None:
        if not any(key.is_incidental for key in path):
            place = " / ".join(map(str, path)) or "the file"
            clashes.append(Clash("", None, None, shown[0], shown[1], shown[2], f"{place}: {cause}"))

    if stored is None or incoming is None or _mixes_formats(versions):
        facts = [dict(_facts(version, path)) if version else None for version in versions]
        if not (side := changed_side(*facts)):
            shown = [None if f is None else "; ".join(f.values()) for f in facts]
            clash(shown, "both sides changed it" if stored and incoming else DELETED_AND_CHANGED)
        return versions[side or winner]
    parts = [base or SettingElement({}, {}), stored, incoming]
    values, disputed = merged_details([part.values for part in parts], winner)
    values = dict(values)
    for name in disputed:
        meant = [significant(part.values).get(name) for part in parts]
        if not (side := changed_side(*meant)):
            clash(meant, f"both sides changed {name}")
        elif name in parts[side].values:
            values[name] = parts[side].values[name]
        elif any(meant):
            values.pop(name, None)
    if "VERSION" in disputed:
        newest = max(parts[STORED], parts[INCOMING], key=lambda p: p.values.get("VERSION", ""))
        values |= {n: v for n, v in newest.values.items() if n in disputed and n != "AUTHOR"}
    children = {
        key: merged_settings([part.parts.get(key) for part in parts], winner, clashes, (*path, key))
        for key in merged_order([part.parts for part in parts], winner)[0]
    }
    return SettingElement(values, {key: child for key, child in children.items() if child})


def _mixes_formats(versions: Sequence[SettingElement | None]) -> bool:
    """A vocabulary's entries from before EAF 2.8 have no ids, so it is merged only whole."""
    tags = {key.tag for part in versions if part for key in part.parts}
    return "CV_ENTRY" in tags and bool(tags & {"CV_ENTRY_ML", "DESCRIPTION"})
