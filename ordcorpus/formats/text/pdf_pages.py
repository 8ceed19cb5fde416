"""The lines of a PDF's pages, with their places, as PDFium finds them."""

import io
import threading
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from ordcorpus.errors import SourceError
from ordcorpus.formats.text.pdf_lines import DrawnText
from ordcorpus.formats.text.pdf_streams import refuse_swelling

MOST_PAGES = 20_000
MOST_CHARACTERS = 1 << 26

_NOT_ENCRYPTED = -1
_FEW_LINES = 6
# PDFium must not be used by two threads at once, even for different files.
_PDFIUM = threading.Lock()


class Line(NamedTuple):
    text: str
    depth: float
    """How far its baseline lies below the top of the page, in points."""


class PdfPage(NamedTuple):
    lines: list[Line]
    height: float
    has_pictures: bool
    """Only a page with few lines is searched for them."""


def read_pages(
    content: bytes, path: Path, notes: list[str]
) -> tuple[list[PdfPage], dict[str, str]]:
    """With them comes the file's own metadata."""
    import pypdfium2

    refuse_swelling(content, path)
    pages: list[PdfPage] = []
    characters = 0
    with _PDFIUM, closing(_opened(content, path)) as document:
        if len(document) > MOST_PAGES:
            raise SourceError(path, f"a PDF file may have {MOST_PAGES:,} pages at most")
        try:
            if pypdfium2.raw.FPDF_GetSecurityHandlerRevision(document) != _NOT_ENCRYPTED:
                document.save(plain := io.BytesIO(), flags=pypdfium2.raw.FPDF_REMOVE_SECURITY)
                refuse_swelling(plain.getvalue(), path)
            for page in document:
                with closing(page):
                    pages.append(_page(page))
                # Any number of pages may draw one and the same stream.
                characters += sum(len(line.text) for line in pages[-1].lines)
                if characters > MOST_CHARACTERS:
                    cause = f"a PDF file may have {MOST_CHARACTERS:,} characters at most; split it"
                    raise SourceError(path, cause)
        except pypdfium2.PdfiumError:
            raise SourceError(path, f"page {len(pages) + 1} is damaged") from None
        if document.get_formtype() != pypdfium2.raw.FORMTYPE_NONE:
            notes.append("what was typed into its form is left out; print it to a new PDF for that")
        return pages, _metadata(document)


def _opened(content: bytes, path: Path) -> Any:
    import pypdfium2

    try:
        return pypdfium2.PdfDocument(content)
    except pypdfium2.PdfiumError as error:
        causes = {
            pypdfium2.raw.FPDF_ERR_PASSWORD: "it has a password; save a copy without one",
            pypdfium2.raw.FPDF_ERR_SECURITY: "its text is locked by DRM or a certificate",
        }
        cause = causes.get(error.err_code, "it is cut off, damaged, or no PDF file")
        raise SourceError(path, cause) from None


def _metadata(document: Any) -> dict[str, str]:
    values = {}
    for key in ("Title", "Author", "Subject", "Keywords", "CreationDate"):
        try:
            values[key] = document.get_metadata_value(key)
        except UnicodeError:
            values[key] = ""
    return values


def _page(page: Any) -> PdfPage:
    from pypdfium2 import raw

    left, bottom, right, top = box = page.get_bbox()
    rotation, lines = page.get_rotation(), []
    with closing(page.get_textpage()) as text_page:
        for text, (x, y) in DrawnText(text_page, box).lines():
            depths = {0: top - y, 90: x - left, 180: y - bottom}
            lines.append(Line(text, depths.get(rotation, right - x)))
    pictures = page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]) if len(lines) <= _FEW_LINES else ()
    return PdfPage(lines, page.get_height(), any(True for _ in pictures))
