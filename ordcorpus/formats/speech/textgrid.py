"""Praat TextGrids: long, short, chronological and binary.

All four hold the same values in the same order. In the text forms, Praat reads only numbers,
"strings" and <flags> that stand free, and takes everything else for a comment.
"""

import codecs
import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from math import isfinite, nan
from pathlib import Path

from ordcorpus.errors import SourceError
from ordcorpus.formats.io.decoding import decode, detect_encoding, unix_lines
from ordcorpus.formats.speech.trigraphs import without_trigraphs
from ordcorpus.model.document import Annotation, Document, Tier, TierKind

_BINARY_START = b"ooBinaryFile"
_CHRONOLOGICAL = "Praat chronological TextGrid text file"
_KINDS: dict[str, TierKind] = {"IntervalTier": "interval", "TextTier": "point"}

_VALUE = re.compile(
    r"""(?: \s++ | ![^\n]*+ | [^\s"<0-9+-]\S*+ )*+
        (?: "(?P<string>(?:[^"]++|"")*+)"(?P<stray>\S)?
          | (?P<number>[0-9+-]\S*+)
          | <(?P<flag>[^>\s]*+)>?
          | (?P<unclosed>")
          | (?P<end>\Z) )""",
    re.VERBOSE | re.ASCII,
)
_DECIMAL = r"[-+]?\d+\.?\d*(?:[eE][-+]?\d+)?"
_NUMBER = re.compile(rf"({_DECIMAL})(%)?(?:/({_DECIMAL}))?")


class _EarlyEndError(SourceError):
    pass


def read_textgrid(data: bytes, path: Path, encoding: str | None = None) -> Document:
    """Read a TextGrid's labels as Praat shows them. Unlabelled intervals are gaps, and left out."""
    document = without_gaps(read_whole_textgrid(data, path, encoding))
    for tier in document.tiers if b"\\" in data else ():
        for annotation in tier.annotations:
            annotation.value = without_trigraphs(annotation.value)
    return document


def read_whole_textgrid(data: bytes, path: Path, encoding: str | None = None) -> Document:
    """Read a TextGrid as it stands: unlabelled intervals too, and all in the file's order."""
    values: _TextValues | _BinaryValues
    if data.startswith(_BINARY_START):
        values = _BinaryValues(data, path)
    else:
        text = decode(data, textgrid_encoding(data, path, encoding), path)
        values = _TextValues(unix_lines(text), path)
        file_type = values.file_type()
        if file_type == _CHRONOLOGICAL:
            return _chronological(values)
    object_class = values.class_name()
    if object_class.split()[:1] != ["TextGrid"]:
        raise values.fault(f"this Praat file holds a {object_class}, not a TextGrid")
    span = values.number(), values.number()
    tiers = []
    for _ in range(values.integer() if values.exists() else 0):
        tier = _tier_heading(values)
        declared = values.integer()
        with _naming_early_end(values, tier, declared):
            for _ in range(declared):
                tier.annotations.append(_annotation(values, tier))
        tiers.append(tier)
    if isinstance(values, _TextValues):
        values.refuse_undeclared_items()
    return Document(tiers, span=span)


def textgrid_encoding(data: bytes, path: Path, given: str | None = None) -> str:
    """As in Praat, Unicode comes before the given encoding, since Praat saves files anew in it."""
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if data.startswith((_BINARY_START, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if b"\0" in data[:4]:
        return given or detect_encoding(data, path)
    if data.startswith(codecs.BOM_UTF8) or _is_utf8(data):
        return "utf-8"
    # Corpora hold TextGrids that were accepted as Latin-1, as Praat reads them, by whole labels.
    return given or detect_encoding(data, path, customary="cp1252", separators=b'\t"')


def value_spans(text: str) -> list[tuple[int, int]]:
    """Where each number, "string" and <flag> stands in a text whose line ends are as saved."""
    spans = []
    for match in _VALUE.finditer(text.replace("\r", "\n").replace("\ufeff", " ")):
        if (kind := match.lastgroup or "end") != "end":
            spans.append((match.start(kind) - (kind != "number"), match.end()))
    return spans


def _is_utf8(data: bytes) -> bool:
    if data.isascii():
        return b"\x1b" not in data  # ISO-2022 is all ASCII too.
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True


@contextmanager
def _naming_early_end(values: "_Values", tier: Tier, declared: int) -> Iterator[None]:
    try:
        yield
    except _EarlyEndError as error:
        unit = "intervals" if tier.kind == "interval" else "points"
        cause = (
            f'{error.cause}: tier "{tier.name}" declares {declared} {unit}, '
            f"but {len(tier.annotations)} are there"
        )
        raise values.fault(cause) from None


def _chronological(values: "_TextValues") -> Document:
    span = values.number(), values.number()
    tiers = [_tier_heading(values) for _ in range(values.integer())]
    while not values.at_end():
        number = values.integer()
        if not 1 <= number <= len(tiers):
            raise values.fault(f"there is no tier {number}")
        tiers[number - 1].annotations.append(_annotation(values, tiers[number - 1]))
    return Document(tiers, span=span)


def _tier_heading(values: "_Values") -> Tier:
    class_name = values.class_name()
    kind = _KINDS.get(class_name.partition(" ")[0])
    if kind is None:
        raise values.fault(f'"{class_name}" stands where IntervalTier or TextTier should')
    return Tier(values.string(), kind, span=(values.number(), values.number()))


def _annotation(values: "_Values", tier: Tier) -> Annotation:
    start = values.number()
    end = values.number() if tier.kind == "interval" else start
    if not (isfinite(start) and isfinite(end)):
        raise values.fault(f'tier "{tier.name}" has an undefined time')
    # Adding zero turns -0 into 0.
    return Annotation(values.string(), start + 0.0, end + 0.0)


def without_gaps(whole: Document) -> Document:
    """A TextGrid's labelled intervals and its points, in order of time."""

    def annotations(tier: Tier) -> list[Annotation]:
        kept = [item for item in tier.annotations if item.value or tier.kind == "point"]
        return sorted(kept, key=lambda item: item.start or 0)

    return replace(whole, tiers=[replace(t, annotations=annotations(t)) for t in whole.tiers])


class _TextValues:
    def __init__(self, text: str, path: Path) -> None:
        self.text, self.path = text, path
        self.position = self.value_start = 0

    def fault(self, cause: str, kind: type[SourceError] = SourceError) -> SourceError:
        return kind(self.path, cause, self.text.count("\n", 0, self.value_start) + 1)

    def peek(self) -> re.Match[str]:
        match = _VALUE.match(self.text, self.position)
        if match is None:
            raise self.fault("this is not a TextGrid")
        return match

    def take(self, wanted: str) -> str:
        match = self.peek()
        kind = match.lastgroup or "end"
        self.position, self.value_start = match.end(), match.start(kind)
        if kind == wanted:
            return match[wanted]
        if kind == "stray":
            raise self.fault('a stray quote; inside a label, write each " as ""')
        if kind in ("end", "unclosed"):
            where = ", inside a label" if kind == "unclosed" else ""
            raise self.fault(f"the file ends early{where}", _EarlyEndError)
        raise self.fault(
            f"a {kind} stands where a {wanted} should; look for a wrong count of intervals, "
            "or a quote in a label that is not doubled"
        )

    def at_end(self) -> bool:
        return self.peek().lastgroup == "end"

    def file_type(self) -> str:
        file_type = self.peek()["string"] or ""
        if not file_type.startswith(("ooTextFile", _CHRONOLOGICAL)):
            raise self.fault('not a Praat file: it does not start with File type = "ooTextFile"')
        return self.string()

    def refuse_undeclared_items(self) -> None:
        """Praat drops, without a word, the labels beyond the declared counts."""
        surplus = "the last tier holds more items"
        if self.peek()["string"] in _KINDS:
            surplus = "the file holds more tiers"
        self.value_start, after_number = self.peek().end(), False
        while not self.at_end():
            match = self.peek()
            if after_number and match["string"]:
                raise self.fault(f"{surplus} than its size says; mend the size")
            self.position, after_number = match.end(), match.lastgroup == "number"

    def string(self) -> str:
        return self.take("string").replace('""', '"')

    class_name = string

    def exists(self) -> bool:
        return self.take("flag").lower() == "exists"

    def number(self) -> float:
        """Like Praat, read fractions and ignore what follows a number, such as a unit."""
        text = self.take("number")
        try:
            return float(text)
        except ValueError:
            # Praat would read 1,5 as 1, and so move the boundary.
            match = _NUMBER.match(text.replace(",", "."))
        if match is None:
            return nan
        divisor = float(match[3] or 1) * (100 if match[2] else 1)
        return float(match[1]) / divisor if divisor else nan

    def integer(self) -> int:
        number = self.number()
        if not isfinite(number):
            raise self.fault("a count is not a number")
        return int(number)


class _BinaryValues:
    def __init__(self, data: bytes, path: Path) -> None:
        self.data, self.path, self.position = data, path, len(_BINARY_START)

    def fault(self, cause: str, kind: type[SourceError] = SourceError) -> SourceError:
        return kind(
            self.path, cause if kind is _EarlyEndError else f"byte {self.position}: {cause}"
        )

    def take(self, size: int) -> bytes:
        if self.position + size > len(self.data):
            raise self.fault("the file ends early", _EarlyEndError)
        self.position += size
        return self.data[self.position - size : self.position]

    def number(self) -> float:
        return struct.unpack(">d", self.take(8))[0]

    def integer(self) -> int:
        return int.from_bytes(self.take(4), signed=True)

    def exists(self) -> bool:
        return self.take(1) != b"\0"

    def class_name(self) -> str:
        return self.take(self.take(1)[0]).decode("latin-1")

    def string(self) -> str:
        length = int.from_bytes(self.take(2))
        if length != 0xFFFF:
            text = self.take(length).decode("latin-1")
        else:
            # UTF-16 follows. Its length counts characters, and some take two units.
            units = bytearray()
            for _ in range(int.from_bytes(self.take(2))):
                units += self.take(2)
                if 0xD8 <= units[-2] <= 0xDB:
                    units += self.take(2)
            text = units.decode("utf-16-be", "replace")
        if "\0" in text:
            raise self.fault("a label holds a NUL character: the file is damaged")
        return text


_Values = _TextValues | _BinaryValues
