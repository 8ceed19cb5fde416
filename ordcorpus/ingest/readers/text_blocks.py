"""Cutting running text into blocks that can be tokenised apart."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from ordcorpus.formats.io.decoding import LONG_STRETCH, TextFile, end_of_last
from ordcorpus.formats.text.records import Turn
from ordcorpus.ingest.config import Importer
from ordcorpus.language.counting_forms import LINE_END_HYPHENS
from ordcorpus.language.japanese import last_piece_start
from ordcorpus.language.scripts import JAPANESE, language_note, recognise_language
from ordcorpus.language.sentences import is_hard_wrapped
from ordcorpus.language.unspaced import japanese_unless_mistaken
from ordcorpus.language.unspaced_sentences import keeps_a_margin
from ordcorpus.language.words import BLANKS, SPACES

# A word may go on after a hyphen at a line's end.
_NO_DIVISION = f"(?:[^{LINE_END_HYPHENS}{BLANKS}]|[- ]-)[{BLANKS}]*?"
_LINE_END = rf"{_NO_DIVISION}[\r\n]"
_PARAGRAPH_END = rf"{_NO_DIVISION}(?:\n[ \t\r]*+\n|\r\r)"
_WEAKER_ENDS = (r"[.!?][\r\n]", r"\w{7}[.!?] ", f"{_NO_DIVISION}[{SPACES}]", f"[{SPACES}]")
_CHINESE_STOP = r"[。！？](?=\w)"


@dataclass(frozen=True)
class TextBlock:
    """A short file's text, or a stretch of a long one's."""

    text: str
    language: str | None
    wrapped: bool
    presegmented: bool = False
    name: str | None = None
    fields: Mapping[str, str] = field(default_factory=dict)
    sample: str = ""
    """The start of the file, which shows its spelling alike to all its blocks."""
    turns: Sequence[Turn] = ()
    """The same text in pieces, if it has speakers."""
    speaker_fields: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    marks_paragraphs: bool = False
    marks_sentences: bool = False

    @property
    def is_tokenised(self) -> bool:
        return bool(self.turns and self.turns[0].tokens)


def whole_block(
    text: str,
    importer: Importer,
    notes: list[str],
    *,
    may_be_wrapped: bool = True,
    marks_paragraphs: bool = False,
    language_around: str | None = None,
) -> TextBlock:
    """A text, with the language and the kind of line breaks that it shows."""
    language = importer.language
    if language is None and text and not text.isspace():
        language = recognise_language(text, language_around)
        if (note := language_note(language)) not in notes:
            notes.append(note)
    elif language == JAPANESE:
        language = japanese_unless_mistaken(text, notes)
    if marks_paragraphs:
        return TextBlock(text, language, importer.line_breaks != "end", marks_paragraphs=True)
    auto = importer.line_breaks == "auto" and may_be_wrapped
    wrapped = is_hard_wrapped(text) if auto else importer.line_breaks == "join"
    if wrapped and auto and language == JAPANESE:
        wrapped = keeps_a_margin(text)
    return TextBlock(text, language, wrapped)


def text_blocks(
    file: TextFile,
    importer: Importer,
    block_bytes: int | None,
    notes: list[str],
    presegmented: bool,
) -> Iterator[TextBlock]:
    """A file in blocks, or whole. Its start decides on language and line breaks throughout."""
    start = replace(whole_block(file.start, importer, notes), presegmented=presegmented)
    cut = partial(_place_to_cut, start.language, start.wrapped, start.presegmented)
    for text in file.blocks(block_bytes, cut) if block_bytes else [file.read()]:
        yield replace(start, text=text, sample=start.text)


def _place_to_cut(language: str | None, wrapped: bool, presegmented: bool, text: str) -> int:
    """Where a token starts, and a sentence too unless the text offers no such place."""
    text = text.rstrip(BLANKS)
    first_token = len(text) - len(text.lstrip(BLANKS))
    cut = end_of_last(_PARAGRAPH_END if wrapped else _LINE_END, text, start=first_token)
    if not cut and len(text) > LONG_STRETCH:
        if language == JAPANESE and not presegmented:
            cut = last_piece_start(text[first_token:])
            return cut and first_token + cut
        ends = _WEAKER_ENDS if presegmented else (*_WEAKER_ENDS, _CHINESE_STOP)
        cut = next(filter(None, (end_of_last(end, text, start=first_token) for end in ends)), 0)
    return cut and len(text) - len(text[cut:].lstrip(BLANKS))
