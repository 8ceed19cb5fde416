"""A list of headwords: one a line, or a column of a sheet."""

from pathlib import Path

from ordcorpus.errors import SourceError
from ordcorpus.formats.io.decoding import refuse_large
from ordcorpus.formats.tables.grid import read_text, under_header
from ordcorpus.formats.tables.headings import find_column
from ordcorpus.formats.tables.rows import (
    NumberedRow,
    filled_width,
    find_header,
    split_rows,
)
from ordcorpus.formats.tables.workbook import is_workbook, worksheet_of

LARGEST_LIST = 16 << 20

_HEADINGS = (
    *("headword", "headwords", "expression", "lemma", "item", "word"),
    *("лемма", "слово", "見出し語", "語彙素", "単語"),
)


def read_word_list(path: Path, encoding: str | None = None) -> tuple[list[str], list[str]]:
    """The words, and what to say about the reading. Only a sheet can have a heading."""
    refuse_large(path, path.stat().st_size, LARGEST_LIST)
    notes: list[str] = []
    if is_workbook(path):
        words = _column(worksheet_of(path, _HEADINGS, notes).rows, path, notes)
    else:
        text = read_text(path, encoding, notes, LARGEST_LIST)
        lines = [line.strip() for line in text.splitlines()]
        # Excel's Unicode Text is a sheet that ends in .txt.
        if path.suffix.lower() in (".csv", ".tsv") or any("\t" in line for line in lines):
            words = _column(split_rows(text, path), path, notes)
        else:
            words = list(filter(None, lines))
    if not words:
        raise SourceError(path, "there are no headwords in it")
    return words, notes


def _column(rows: list[NumberedRow], path: Path, notes: list[str]) -> list[str]:
    def is_header(cells: list[str]) -> bool:
        # Further down a single column, "word" is as likely to be a headword.
        may_be_any = filled_width(cells) > 1 or cells is rows[0][1]
        return find_column(cells, _HEADINGS if may_be_any else _HEADINGS[:1]) is not None

    grid = under_header(rows, find_header(rows, is_header), path)
    if grid.header and (column := find_column(grid.headings, _HEADINGS)) is not None:
        notes.append(f'took "{grid.headings[column]}" on line {grid.header[0]} as the heading')
        return list(filter(None, grid.columns[column]))
    if any(filled_width(cells) > 1 for _, cells in rows):
        raise SourceError(path, 'it has several columns; head the one to use "headword"')
    return [cell for _, cells in rows for cell in cells if cell]
