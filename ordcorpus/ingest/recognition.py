"""What a file is where its extension does not tell, and what to say of one that nothing reads."""

from contextlib import suppress
from pathlib import Path

from ordcorpus.errors import SourceError, listing
from ordcorpus.formats.io.compression import is_packed, open_content, unpacked
from ordcorpus.formats.tables.records import TABLE_EXTENSIONS, headings_of
from ordcorpus.formats.text.markup import unread_markup
from ordcorpus.ingest.config import Importer
from ordcorpus.ingest.importer_files import default_importers, load_importer
from ordcorpus.ingest.readers.registry import RECOGNISED_BYTES, Reader, all_readers, rough_text
from ordcorpus.messages import advise, passage

SHARED_EXTENSIONS = (".txt", ".text", ".xml", ".json", ".tei", ".tbt", ".sht", ".db")
"""Many formats have these, so only a file's content tells which it is."""

_BINARY_DOCUMENTS = ("%PDF-", "PK\x03\x04")
_SURE_SIGNATURE = 0.4
_ADVICE = {
    **dict.fromkeys((".doc", ".rtf", ".odt", ".pages", ".wpd"), "save it as .docx"),
    **dict.fromkeys((".mobi", ".azw", ".azw3", ".djvu"), "convert it to EPUB or plain text"),
    **dict.fromkeys((".rar", ".7z", ".tar"), "unpack it, or pack it as .zip"),
    "audio": "import its transcript, and keep the recording beside that",
    "video": "import its transcript, and keep the recording beside that",
    "image": "its text must be recognised first, by an OCR program",
}


def recognised_importer(path: Path, *, is_named: bool) -> Importer | None:
    """The shipped importer for a file's content, if that is not plain text's.

    In a folder, only files that might be such by their extensions are opened. Texts in a .txt file
    are left to its own importer, which recognises them as it reads.
    """
    extension = unpacked(path).suffix.lower()
    if not is_named and extension not in SHARED_EXTENSIONS:
        return None
    start = rough_text(_head(path))

    def is_meant(reader: Reader) -> bool:
        if reader.is_tiered:
            return not is_packed(path)
        if extension in (".txt", ".text"):
            return start.startswith(_BINARY_DOCUMENTS)
        return is_named or (not reader.is_last_resort and _claims(reader, extension))

    readers = (reader for reader in all_readers() if is_meant(reader) and reader.recognises(start))
    return next((load_importer(reader.name) for reader in readers), None)


def is_mistaken(importer: Importer, path: Path) -> bool:
    """Whether an importer of transcripts claims a file, such as a readme, only by its extension."""
    if not importer.is_tiered or path.suffix.lower() not in SHARED_EXTENSIONS:
        return False
    recognised = recognised_importer(path, is_named=False)
    return not (recognised and recognised.is_tiered)


def _claims(reader: Reader, extension: str) -> bool:
    return extension in load_importer(reader.name).extensions


def _head(path: Path) -> bytes:
    with suppress(SourceError, OSError), open_content(path) as content:
        return content.read(RECOGNISED_BYTES)
    return b""


def why_unread(path: Path) -> str:
    """What a file that no importer takes seems to be, and what its user can do."""
    if unpacked(path).suffix.lower() in TABLE_EXTENSIONS:
        return "it seems to be a table" + passage("import options", _table_advice(path))
    import puremagic

    head, guesses = _head(path), []
    if cause := unread_markup(rough_text(head)):
        return cause
    with suppress(puremagic.PureError, ValueError):
        guesses = puremagic.magic_string(head, path.name)
    if guess := next((guess for guess in guesses if guess.confidence >= _SURE_SIGNATURE), None):
        advice = _ADVICE.get(guess.extension) or _ADVICE.get(guess.mime_type.partition("/")[0])
        cause = f"it seems to be of the kind {guess.name} ({guess.extension}), which is not read"
        return f"{cause}; {advice}" if advice else cause
    extensions = listing(sorted({e for i in default_importers() for e in i.extensions}), most=60)
    cause = f"the extension is not one of {extensions}"
    if not head or b"\0\0" in head:
        return cause
    advice = advise("; if it is plain text, use {importer:import}", importer="text")
    return cause + passage("import options", advice)


def _table_advice(path: Path) -> str:
    columns = ""
    with suppress(SourceError, OSError):
        columns = f" with the columns {listing(headings_of(path))}"
    return columns + advise(
        "; name the one that holds the texts with {text_column:import}, "
        "or give a sheet about documents as {metadata:import}"
    )
