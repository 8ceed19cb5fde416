"""Word documents, as they read with all tracked changes accepted.

python-docx is not used: its text lacks tracked insertions, text boxes and content controls.
"""

import zipfile
from pathlib import Path
from typing import IO

from ordcorpus.errors import SourceError
from ordcorpus.formats.io.packages import DAMAGE, Package, linked_part
from ordcorpus.formats.io.xml_files import Element
from ordcorpus.formats.text.document_properties import stated_fields
from ordcorpus.formats.text.element_text import (
    PARAGRAPH,
    TextCollector,
    local_name,
    standing_for,
    tidy,
)
from ordcorpus.formats.text.records import Record
from ordcorpus.model.values import as_date

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_PROPERTIES = {"title": "title", "author": "creator", "subject": "subject", "keywords": "keywords"}
# These fields repeat the document's own words, or give a number that points elsewhere.
_GENERATED = ("TOC", "INDEX", "TOA", "NOTEREF", "PAGEREF")
_OFF = ("0", "false", "off")
_REMARKS = {
    "ins": "tracked changes are taken as accepted",
    "del": "tracked changes are taken as accepted",
    "footnoteReference": "footnotes are left out",
    "endnoteReference": "endnotes are left out",
    "altChunk": "an embedded document is left out; saving it again in Word makes that text",
}


def is_own_document(file: IO[bytes]) -> bool:
    """Whether ordcorpus wrote it, as a list of examples."""
    try:
        with zipfile.ZipFile(file) as archive, archive.open("docProps/core.xml") as properties:
            return b"creator>ordcorpus<" in properties.read(10_000)
    except (*DAMAGE, KeyError):
        return False


def read_docx(content: bytes, path: Path, notes: list[str]) -> Record:
    if content.startswith(_COMPOUND_FILE):
        if _ENCRYPTED in content:
            raise SourceError(path, "it has a password; save it in Word without one")
        raise SourceError(path, "this is an old .doc file; save it in Word as .docx")
    package = Package(content, path, "Word document")
    parts = {
        (link.get("Type") or "").rpartition("/")[2]: linked_part(link.get("Target") or "")
        for link in package.xml("_rels/.rels")
    }
    document = package.xml(parts.get("officeDocument", "word/document.xml"))
    if (body := document.find("{*}body")) is None:
        raise SourceError(path, f"this is no Word document, but a {local_name(document.tag)}")
    marks = {local_name(element.tag) for element in body.iter(*(f"{{*}}{n}" for n in _REMARKS))}
    notes += dict.fromkeys(remark for name, remark in _REMARKS.items() if name in marks)
    collector = _WordText()
    collector.add_content(body)
    if collector.is_in_hidden_field():
        raise package.damaged("a field never ends")
    core = parts.get("core-properties")
    fields = _fields(package.xml(core)) if core and core in package else {}
    return Record(tidy(collector.take()), fields)


def _fields(core: Element) -> dict[str, str]:
    properties = {field: [core.findtext(f"{{*}}{name}")] for field, name in _PROPERTIES.items()}
    created = (core.findtext("{*}created") or "")[:10]
    return stated_fields({**properties, "created": [created if as_date(created) else None]})


class _WordText(TextCollector):
    instead = (
        standing_for("del moveFrom rt rPr pPr tcPr sdtPr tblPr", "")
        | standing_for("tab ptab oMath", " ")
        | standing_for("br cr", PARAGRAPH)
        | standing_for("noBreakHyphen", "-")
    )

    def __init__(self) -> None:
        super().__init__()
        self._codes: list[str] = []
        """The instructions of the fields that are open."""
        self._hiding: list[bool] = []
        self._hidden = 0
        self._text_boxes: list[Element] = []

    def is_in_hidden_field(self) -> bool:
        return self._hidden > 0

    def add_content(self, element: Element) -> None:
        """Text stands only in <t>."""
        for child in element:
            self.add(child, local_name(child.tag))

    def add(self, element: Element, name: str) -> None:
        if name == "t":
            if not self._hidden:
                self.pieces.append((element.text or "").replace("\n", " "))
        elif (add_special := _SPECIAL.get(name)) is not None:
            add_special(self, element)
        elif not (self._hidden and name in self.instead):
            super().add(element, name)

    def _add_run(self, run: Element) -> None:
        for child in run:
            if (name := local_name(child.tag)) != "rPr":
                self.add(child, name)
            elif _is_hidden(child):
                # Word hides the marks of some fields too, and each must still end.
                for mark in run.iterchildren("{*}fldChar"):
                    self._add_field_mark(mark)
                return

    def _add_paragraph(self, paragraph: Element) -> None:
        """Its text boxes follow it, so that they cut no sentence."""
        self.add_content(paragraph)
        if not _runs_on(paragraph):
            self.pieces.append(PARAGRAPH)
            boxes, self._text_boxes = self._text_boxes, []
            for box in boxes:
                self.add_content(box)

    def _add_text_box(self, box: Element) -> None:
        self._text_boxes.append(box)

    def _add_alternative(self, alternatives: Element) -> None:
        """Each holds the same content, for another version of Word."""
        for version in alternatives:
            if next(version.iter("{*}t"), None) is not None:
                self.add_content(version)
                return

    def _add_content_control(self, control: Element) -> None:
        gallery = control.find("{*}sdtPr/{*}docPartObj/{*}docPartGallery")
        is_contents = gallery is not None and _setting(gallery) == "Table of Contents"
        size = len(self.pieces)
        self.add_content(control)
        if is_contents or control.find("{*}sdtPr/{*}showingPlcHdr") is not None:
            self.pieces[size:] = [PARAGRAPH if PARAGRAPH in self.pieces[size:] else " "]

    def _add_simple_field(self, field: Element) -> None:
        if not _is_generated(_setting(field, "instr")):
            self.add_content(field)

    def _add_field_mark(self, mark: Element) -> None:
        """A field is its instruction, which may hold other fields, and then what that shows."""
        kind = _setting(mark, "fldCharType")
        if kind == "begin":
            self._codes.append("")
            self._hiding.append(True)
            self._hidden += 1
        elif kind == "end" and self._codes:
            self._codes.pop()
            self._hidden -= self._hiding.pop()
        elif self._codes and self._hiding[-1] and not _is_generated(self._codes[-1]):
            self._hiding[-1] = False
            self._hidden -= 1

    def _add_instruction(self, instruction: Element) -> None:
        if self._codes:
            self._codes[-1] = (self._codes[-1] + (instruction.text or "")).lstrip()[:20]


_SPECIAL = {
    "r": _WordText._add_run,
    "p": _WordText._add_paragraph,
    "txbxContent": _WordText._add_text_box,
    "AlternateContent": _WordText._add_alternative,
    "sdt": _WordText._add_content_control,
    "fldSimple": _WordText._add_simple_field,
    "fldChar": _WordText._add_field_mark,
    "instrText": _WordText._add_instruction,
}


def _setting(element: Element, name: str = "val") -> str:
    """An attribute, which is in its element's namespace: that of ordinary or of strict files."""
    return element.get(element.tag.removesuffix(local_name(element.tag)) + name) or ""


def _is_generated(instruction: str) -> bool:
    return "".join(instruction.upper().split()[:1]) in _GENERATED


def _is_hidden(run_properties: Element) -> bool:
    for setting in run_properties:
        if setting.tag.endswith("}vanish"):
            return _setting(setting) not in _OFF
    return False


def _runs_on(paragraph: Element) -> bool:
    """Whether its end was deleted, or it is only the large first letter of the next."""
    if not len(paragraph) or local_name(paragraph[0].tag) != "pPr":
        return False
    for setting in paragraph[0].iter("{*}del", "{*}moveFrom", "{*}framePr"):
        if local_name(setting.tag) != "framePr":
            following = paragraph.getnext()
            return following is not None and local_name(following.tag) == "p"
        if _setting(setting, "dropCap") in ("drop", "margin"):
            return True
    return False
