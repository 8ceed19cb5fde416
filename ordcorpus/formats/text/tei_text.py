"""The reading text of a TEI document, as turns."""

import re
from collections.abc import Iterator
from functools import lru_cache

from ordcorpus.formats.io.xml_files import Element
from ordcorpus.formats.text.element_text import (
    JOINT,
    PARAGRAPH,
    TextCollector,
    local_name,
    standing_for,
    tidy,
)
from ordcorpus.formats.text.records import Token, Turn

_TOKEN_EDGE = "\3"
_PARAGRAPHS = """
    p ab head s item label cell row lg div div0 div1 div2 div3 div4 div5 div6 div7 text body
    opener closer salute signed dateline byline trailer epigraph argument postscript addrLine
    figure table list entry sense docAuthor titlePart
"""
# What is said about the text, in it or beside it. None of these parts a word.
_COMMENTARY = """
    note noteGrp fw del surplus metamark am rt rp index desc figDesc witDetail wit certainty
    interp interpGrp spanGrp linkGrp fs teiHeader binaryObject listPerson listPlace
"""
_NOT_SPOKEN = """
    stage speaker castList set gap space formula incident kinesic vocal pause sound view camera tech
"""
_LEFT_OUT_TYPES = {
    "ref": ("note", "noteAnchor", "footnote"),
    "div": ("notes", "footnotes", "contents", "apparatus", "commentary"),
    "span": ("rt", "rp"),
}
_SPEECHES = ("sp", "u")
_PREFERRED = ("corr", "reg", "expan", "lem")
_P4_READINGS = {"sic": "corr", "orig": "reg", "abbr": "expan"}
_BREAKS = ("lb", "pb", "cb")
_TOKENS = ("w", "pc", "c")
_NO_ATTRIBUTES = "id n join part next prev facs corresp synch rend rendition style resp cert"
_RESERVED = ("word", "lc", "space", "kind")
_UNIVERSAL_POS = re.compile(r"UPosTag=(\w+)")
_BETWEEN = f" \t\r\n\xa0\u3000{PARAGRAPH}{JOINT}"
_UNBROKEN = re.compile(r"[^\s\0-\x1f]+")
_BROKEN = re.compile(f"(?:[-¬\\u00ad]|(?<![ \\t]))[ \\t]*[\\n{JOINT}][{_BETWEEN}]*")
"""A line break inside a token, with its hyphen."""


class TeiText(TextCollector):
    around = standing_for(_PARAGRAPHS, PARAGRAPH) | standing_for("l", "\n")
    instead = standing_for(_COMMENTARY, "") | standing_for(_NOT_SPOKEN, " ")

    def __init__(self, text: Element) -> None:
        super().__init__()
        self._speeches: list[Turn] = []
        self._speaker: str | None = None
        self._tokens: list[Element] = []
        self._is_in_token = False
        self._is_scene = lru_cache(256)(_is_scene)
        self.has_outer_matter = False
        """Whether front or back matter was left out."""
        self.has_labelled_speakers = False
        self.add_content(text)
        self._end_turn(None)

    def add(self, element: Element, name: str) -> None:
        if name in _LEFT_OUT_TYPES and element.get("type") in _LEFT_OUT_TYPES[name]:
            return
        if name in ("head", "trailer") and self._is_scene(element.getparent()):
            return
        if (add_special := _SPECIAL.get(name)) is None:
            super().add(element, name)
        else:
            add_special(self, element, name)

    @property
    def has_tokens(self) -> bool:
        return any(local_name(token.tag) == "w" for token in self._tokens)

    def is_tokenised(self) -> bool:
        """Whether most of the text is in `<w>`. Some editions mark only the odd word."""
        if not self.has_tokens:
            return False
        parts = "".join(turn.text for turn in self._speeches).split(_TOKEN_EDGE)
        outside, inside = ("".join("".join(parts[first::2]).split()) for first in (0, 1))
        return len(inside) >= len(outside.replace(PARAGRAPH, ""))

    def running_turns(self) -> list[Turn]:
        return [Turn(tidy(t.text.replace(_TOKEN_EDGE, "")), t.speaker) for t in self._speeches]

    def tokenised_turns(self) -> Iterator[Turn]:
        elements = iter(self._tokens)
        # Where a file says which tokens touch, its own white space is only layout.
        says_joins = any(token.get("join") for token in self._tokens)
        for speech in self._speeches:
            tokens: list[Token] = []
            join: str | None = None
            for number, part in enumerate(speech.text.split(_TOKEN_EDGE)):
                if number % 2:
                    element = next(elements)
                    before, join = join, element.get("join")
                    if says_joins and tokens and tokens[-1].space != "\n\n":
                        touches = before in ("right", "both") or join in ("left", "both")
                        _set_last_space(tokens, "" if touches else " ")
                    _extend(tokens, part, _attributes(element))
                elif part:
                    _extend(tokens, part, None)
            if tokens:
                _set_last_space(tokens, "\n\n")
            yield Turn("".join(word + space for word, space, _ in tokens), speech.speaker, tokens)

    def _end_turn(self, next_speaker: str | None) -> None:
        self._speeches.append(Turn(self.take(), self._speaker))
        self._speaker = next_speaker

    def _add_speech(self, element: Element, _name: str) -> None:
        if self._is_in_token:
            self.add_content(element)
            return
        outer = self._speaker
        self._end_turn(_speaker_of(element))
        self.has_labelled_speakers |= bool(self._speaker) and not element.get("who")
        self.add_content(element)
        self._end_turn(outer)

    def _add_outer_matter(self, element: Element, _name: str) -> None:
        """Of front and back matter, only what is spoken on the stage."""
        for child in element:
            if (name := local_name(child.tag)) in (*_SPEECHES, "prologue", "epilogue"):
                self.add(child, name)
            else:
                self.has_outer_matter = True
                self._add_outer_matter(child, name)

    def _add_one_reading(self, element: Element, _name: str) -> None:
        readings = list(_readings(element))
        preferred = [child for child in readings if local_name(child.tag) in _PREFERRED]
        if reading := (preferred or readings)[:1]:
            self.add(reading[0], local_name(reading[0].tag))
        else:
            self.add_content(element)

    def _add_children(self, element: Element, _name: str) -> None:
        """Without the white space between them, which may stand inside a word."""
        self.pieces.append((element.text or "").strip())
        for child in element:
            self.add(child, local_name(child.tag))
            self.pieces.append((child.tail or "").strip())

    def _add_edited(self, element: Element, name: str) -> None:
        if (reading := element.get(_P4_READINGS[name])) is None:
            self.add_content(element)
        else:
            self.pieces.append(reading)

    def _add_break(self, element: Element, _name: str) -> None:
        is_in_word = element.get("break") == "no" or element.get("type") in ("inWord", "worddiv")
        self.pieces.append(JOINT if is_in_word or element.get("rend") == "hyphen" else "\n")

    def _add_glyph(self, element: Element, _name: str) -> None:
        if (element.get("ref") or "").startswith("char:EOL"):
            self.pieces.append(JOINT)
        else:
            self.add_content(element)

    def _add_segment(self, element: Element, _name: str) -> None:
        """The paragraphs of a speech in parliament are segments."""
        parent = element.getparent()
        edge = PARAGRAPH if parent is not None and local_name(parent.tag) == "u" else ""
        self.pieces.append(edge)
        self.add_content(element)
        self.pieces.append(edge)

    def _add_token(self, element: Element, _name: str) -> None:
        if self._is_in_token:
            self.add_content(element)
            return
        self._tokens.append(element)
        self._is_in_token = True
        self.pieces.append(_TOKEN_EDGE)
        self.add_content(element)
        self.pieces.append(_TOKEN_EDGE)
        self._is_in_token = False


_SPECIAL = {
    **dict.fromkeys(_SPEECHES, TeiText._add_speech),
    **dict.fromkeys(("front", "back"), TeiText._add_outer_matter),
    **dict.fromkeys(("choice", "app"), TeiText._add_one_reading),
    **dict.fromkeys(_P4_READINGS, TeiText._add_edited),
    **dict.fromkeys(_BREAKS, TeiText._add_break),
    **dict.fromkeys(_TOKENS, TeiText._add_token),
    **dict.fromkeys(("subst", "ruby"), TeiText._add_children),
    "g": TeiText._add_glyph,
    "seg": TeiText._add_segment,
}


def _is_scene(division: Element | None) -> bool:
    """Whether it has speeches, and no prose of its own."""
    if division is None or next(division.iterchildren("{*}p"), None) is not None:
        return False
    return next(division.iter("{*}sp", "{*}u"), None) is not None


def _readings(alternatives: Element) -> Iterator[Element]:
    for child in alternatives:
        if (name := local_name(child.tag)) == "rdgGrp":
            yield from _readings(child)
        elif name not in TeiText.instead:
            yield child


def _speaker_of(speech: Element) -> str | None:
    """The ids in `who`, or else the label that is printed before the speech."""
    if who := (speech.get("who") or "").split():
        return "+".join(reference.rpartition("#")[2] for reference in who)
    if (label := speech.find("{*}speaker")) is None:
        return None
    text = "".join(turn.text for turn in TeiText(label).running_turns())
    return " ".join(text.split()).strip(".:,()[] ") or None


def _extend(tokens: list[Token], part: str, attributes: dict[str, str] | None) -> None:
    """Add a token, or the text between two. White space at its start ends the token before."""
    if _UNBROKEN.fullmatch(part):
        tokens.append(Token(part, "", attributes))
        return
    text = part.lstrip(_BETWEEN)
    if tokens and len(text) < len(part) and tokens[-1].space != "\n\n":
        _set_last_space(tokens, _space(part[: len(part) - len(text)]))
    if word := text.rstrip(_BETWEEN):
        space = _space(text[len(word) :])
        if attributes is not None:
            word = _BROKEN.sub("", word)
        if word := " ".join(tidy(word).split()):
            tokens.append(Token(word, space, attributes))


def _set_last_space(tokens: list[Token], space: str) -> None:
    word, present, attributes = tokens[-1]
    if space != present:
        tokens[-1] = Token(word, space, attributes)


def _space(between: str) -> str:
    if PARAGRAPH in between:
        return "\n\n"
    return " " if between and JOINT not in between else ""


def _attributes(token: Element) -> dict[str, str]:
    """A word that holds several, such as French du, has their values with + between."""
    values: dict[str, str] = {}
    for part in token.iterdescendants("{*}w") if len(token) else ():
        for name, value in _own_attributes(part).items():
            values[name] = f"{values[name]}+{value}" if name in values else value
    return values | _own_attributes(token)


def _own_attributes(token: Element) -> dict[str, str]:
    values = {name: str(value) for key, value in token.items() if (name := _attribute_name(key))}
    if "pos" not in values and (pos := _UNIVERSAL_POS.match(values.get("msd", ""))):
        values["pos"] = pos[1]
    return values


@lru_cache(1024)
def _attribute_name(key: str) -> str | None:
    name = re.sub(r"\W", "_", local_name(key)).lower()
    if name in _NO_ATTRIBUTES.split():
        return None
    return f"tei_{name}" if name in _RESERVED else name
