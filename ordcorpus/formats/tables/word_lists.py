"""A list of headwords: one a line, or a column of a sheet."""

from pathlib import Path

from ordcorpus.errors import SourceError
from ordcorpus.formats.io.decoding import TextFile, encoding_note, refuse_large
from ordcorpus.formats.tables.sheet import SPREADSHEETS, Row, delimited_rows, spreadsheet_rows
from ordcorpus.model.values import field_name

LARGEST_LIST = 16 << 20

_HEADINGS = (
    *("headword", "headwords", "expression", "lemma", "item", "word"),
    *("лемма", "слово", "見出し語", "語彙素", "単語"),
)
_HEADING_WITHIN = 10


def read_word_list(path: Path, encoding: str | None = None) -> tuple[list[str], list[str]]:
    """The words, and what to say about the reading. Only a sheet can have a heading."""
    refuse_large(path, path.stat().st_size, LARGEST_LIST)
    notes: list[str] = []
    if path.suffix.lower() in SPREADSHEETS:
        words = _column(spreadsheet_rows(path, _HEADINGS, notes), path, notes)
    else:
        file = TextFile(path, encoding)
        text = file.read(LARGEST_LIST)
        notes += encoding_note(file.encoding)
        lines = [line.strip() for line in text.splitlines()]
        # Excel's Unicode Text is a sheet that ends in .txt.
        if path.suffix.lower() in (".csv", ".tsv") or any("\t" in line for line in lines):
            words = _column(delimited_rows(text, path), path, notes)
        else:
            words = list(filter(None, lines))
    if not words:
        raise SourceError(path, "there are no headwords in it")
    return words, notes


def _column(rows: list[Row], path: Path, notes: list[str]) -> list[str]:
    width = max((sum(map(bool, cells)) for _, cells in rows), default=0)
    for number, (line, cells) in enumerate(rows[:_HEADING_WITHIN]):
        names = [field_name(cell) for cell in cells]
        heading = next((name for name in _HEADINGS if name in names), None)
        # Further down a single column, "word" is as likely to be a headword.
        if heading and (sum(map(bool, cells)) > 1 or number == 0 or heading == _HEADINGS[0]):
            column = names.index(heading)
            notes.append(f'took "{cells[column]}" on line {line} as the heading')
            body = (row[column : column + 1] for _, row in rows[number + 1 :] if row != cells)
            return [cell for row in body for cell in row if cell]
    if width > 1:
        raise SourceError(path, 'it has several columns; head the one to use "headword"')
    return [cell for _, cells in rows for cell in cells if cell]
