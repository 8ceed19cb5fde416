"""The running text of a marked-up document: what TEI, FB2, EPUB and DOCX have in common."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import ClassVar

from ordcorpus.formats.io.xml_files import Element

# No XML text can hold these two, so they may stand in it until it is tidied.
PARAGRAPH = "\1"
JOINT = "\2"
"""A line break inside a word. It takes away the white space around it."""

_SPACES = re.compile("  +")
_LINE_BREAKS = re.compile("\n[ \n]+")
_NOTE_MARKER = re.compile(r"[\[{]\w{1,4}[\]}]|[\[{(]?[*†‡]+[\]})]?")
_NOTE_NUMBER = re.compile(r"\(?(?:\d{1,4}|[a-z]|[ivx]+)\)?")
_HYPHENS = ("-", "‐", "¬", "\u00ad")


class TextCollector:
    """Walks elements, and collects their text. One that no table names adds only its content."""

    around: ClassVar[Mapping[str, str]] = {}
    """What stands before and after the content of these elements."""
    instead: ClassVar[Mapping[str, str]] = {}
    """What stands for these elements, whose content is left out."""

    def __init__(self) -> None:
        self.pieces: list[str] = []

    def add(self, element: Element, name: str) -> None:
        if name in self.instead:
            self.pieces.append(self.instead[name])
        elif edge := self.around.get(name):
            self.pieces.append(edge)
            self.add_content(element)
            self.pieces.append(edge)
        else:
            self.add_content(element)

    def add_content(self, element: Element) -> None:
        if text := element.text:
            self.pieces.append(text)
        for child in element:
            self.add(child, local_name(child.tag))
            if tail := child.tail:
                self.pieces.append(tail)

    def take(self) -> str:
        """What was collected since the last call, not yet tidied."""
        text, self.pieces = "".join(self.pieces), []
        return text


def standing_for(names: str, text: str) -> dict[str, str]:
    """A table for a collector, in which all these elements have the same text."""
    return dict.fromkeys(names.split(), text)


@lru_cache(4096)
def local_name(tag: str) -> str:
    return tag.rpartition("}")[2]


def tidy(text: str) -> str:
    r"""With an empty line after each paragraph, and other white space as one space or line break.

    >>> tidy(f" One{PARAGRAPH}{PARAGRAPH}an  ex \n{JOINT}ample, a \n\n line")
    'One\n\nan example, a\nline\n\n'
    """
    text = _LINE_BREAKS.sub("\n", text.replace("\t", " ").replace("\r", "\n"))
    text = _SPACES.sub(" ", text).replace(" \n", "\n")
    if JOINT in text:
        *heads, last = filter(None, [*(part.strip(" \n") for part in text.split(JOINT)), PARAGRAPH])
        # After a hyphen the break stays, and the tokeniser decides whether that is a true one.
        text = "".join(head + "\n" if head.endswith(_HYPHENS) else head for head in heads) + last
    paragraphs = (paragraph.strip(" \n") for paragraph in text.split(PARAGRAPH))
    return "".join(f"{paragraph}\n\n" for paragraph in paragraphs if paragraph.strip())


def plain_text(element: Element | None) -> str:
    """All of an element's text, on one line."""
    return "" if element is None else " ".join("".join(map(str, element.itertext())).split())


def is_note_marker(link: Element) -> bool:
    """Whether a link within a book reads [1] or *, or is a raised number."""
    label, nearby = plain_text(link), (link.getparent(), next(iter(link), None))
    is_raised = any(e is not None and local_name(e.tag) == "sup" for e in nearby)
    return bool(_NOTE_MARKER.fullmatch(label) or (is_raised and _NOTE_NUMBER.fullmatch(label)))
