"""Project Gutenberg's plain text: a header, the book between two marker lines, and a licence."""

import re
from collections.abc import Iterator

from ordcorpus.errors import SourceError
from ordcorpus.formats.io.decoding import (
    LONG_STRETCH,
    LONGEST_LINE,
    TextFile,
    end_of_last,
    unix_lines,
)
from ordcorpus.formats.text.records import Record
from ordcorpus.messages import advise

_BLOCK_BYTES = 4 << 20
# A licence and the next book's header take about 20,000 characters each.
_LONGEST_FRAME = 60_000
_LONGEST_HEADER = 3000

_TO_STARS = r"(?:[^*\n]*(?:\n[^*\n]+){0,3}\*{3})?.*"
_MARKER = re.compile(
    rf"""^[ \t]*(?:
        (?P<start>\*{{3}}[ ]*START[ ]OF[ ](?:THE|THIS)[ ](?:COPYRIGHTED[ ])?PROJECT[ ]GUTENBERG
            {_TO_STARS})
      | (?P<small_print>\*[ ]?END[* ]+THE[ ]SMALL[ ]PRINT!.*)
      | (?:\*{{3}}[ ]*)?E(?i:ND[ ]OF[ ](?:THE[ ]|THIS[ ])?(?:COPYRIGHTED[ ])?PROJECT[ ]GUTENBERG).*
    )""".replace("[ ]", r"[ \xa0]"),
    re.MULTILINE | re.VERBOSE,
)
_SIGNS = ("GUTENBERG", "Gutenberg", "PRINT!")
_CREDIT = re.compile(
    r"\s*((?:Produced|Transcribed|(?:This )?e-?(?:text|book) (?:was )?(?:prepared|produced)) "
    r"(?:by|from) .*(?:\n.*\S.*){0,6})\n\s*?\n",
    re.IGNORECASE,
)
_FIELDS = {
    **{name: name for name in ("title", "author", "translator", "editor", "illustrator")},
    "authors": "author",
    "language": "stated_language",
    "credits": "credits",
}
_FIELD = re.compile(
    rf"^({'|'.join(_FIELDS)}): *(.*(?:\n[ \t]+\S.*)*)", re.MULTILINE | re.IGNORECASE
)
_NUMBER = re.compile(r"\[e-?(?:book|text) #(\d+)\]", re.IGNORECASE)
_RELEASE = re.compile(r"^Release date: *([a-z]{3})[a-z.]*,? (?:(\d\d?), *)?(\d{4})", re.I | re.M)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


def is_gutenberg(start: str) -> bool:
    """Whether a text has a marker with stars. One without could be an ordinary sentence."""
    if not any(sign in start for sign in _SIGNS):
        return False
    return any("*" in marker[0] for marker in _MARKER.finditer(unix_lines(start)))


def read_gutenberg(file: TextFile) -> Iterator[Record]:
    """Each book in a file, which may be several joined end to end."""
    header, opened_by, books = "", None, 0
    for text, marker, line in _stretches(file):
        if opened_by == "small_print" and len(text.strip()) < _LONGEST_HEADER and marker != "end":
            # The small print also closes licences, and stands before some later headers.
            is_book = marker is None and not books
        else:
            is_book = opened_by != "end" and (opened_by is not None or marker in ("end", None))
        if is_book:
            books += 1
            yield _book(header, text)
        elif len(text) > _LONGEST_FRAME:
            cause = (
                f"{len(text):,} characters outside Project Gutenberg's START and END lines are "
                "too many for a licence; "
                + advise(
                    "give them a file of their own, or use {importer:import}", importer="verbatim"
                )
            )
            raise SourceError(file.path, cause, line)
        header, opened_by = "" if is_book else text, marker


def _stretches(file: TextFile) -> Iterator[tuple[str, str | None, int]]:
    """The text before each marker and after the last; the marker's kind; the text's first line."""
    pieces: list[str] = []
    line = 1
    for block in map(unix_lines, file.blocks(_BLOCK_BYTES, _after_paragraph)):
        taken = 0
        for marker in _MARKER.finditer(block):
            text = "".join([*pieces, block[taken : marker.start()]])
            yield text, marker.lastgroup or "end", line
            line += text.count("\n") + marker[0].count("\n")
            pieces, taken = [], marker.end()
        pieces.append(block[taken:])
        if sum(map(len, pieces)) > LONGEST_LINE:
            cause = f"a book of over {LONGEST_LINE:,} characters; "
            cause += advise("use {importer:import}", importer="verbatim")
            raise SourceError(file.path, cause, line)
    yield "".join(pieces), None, line


def _after_paragraph(text: str) -> int:
    """A marker may run over several lines, but never over an empty one."""
    cut = end_of_last(r"\n\r?\n|\r\r", text)
    return cut or (end_of_last(r"\n", text) if len(text) > LONG_STRETCH else 0)


def _book(header: str, text: str) -> Record:
    fields: dict[str, str] = {}
    header = header.replace("\xa0", " ")
    for label, value in _FIELD.findall(header):
        name = _FIELDS[label.lower()]
        values = [fields.get(name, ""), *map(str.strip, value.split("\n"))]
        fields[name] = (" " if name in ("title", "credits") else "; ").join(filter(None, values))
    if number := _NUMBER.search(header):
        fields["ebook"] = number[1]
    if (release := _RELEASE.search(header)) and release[1].lower() in _MONTHS:
        month, day, year = _MONTHS.index(release[1].lower()) + 1, release[2], release[3]
        fields["released"] = f"{year}-{month:02}" + (f"-{int(day):02}" if day else "")
    if credit := _CREDIT.match(text):
        fields["credits"], text = " ".join(credit[1].split()), text[credit.end() :]
    return Record(text.strip("\n") + "\n", fields)
