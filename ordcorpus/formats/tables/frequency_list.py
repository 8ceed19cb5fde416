"""Frequency lists, as other corpus tools and their users save them."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.errors import SourceError, listing
from ordcorpus.formats.tables.columns import is_missing_number, unguarded
from ordcorpus.formats.tables.grid import TOTAL_LABEL, Grid, lay_out, read_text, without_collecting
from ordcorpus.formats.tables.headings import FREQUENCY_HEADINGS, find_column, heading_key
from ordcorpus.formats.tables.numbers import (
    NUMBER,
    AmbiguousValueError,
    are_ranks,
    as_count,
    read_numbers,
)
from ordcorpus.formats.tables.rows import filled_width, split_rows
from ordcorpus.formats.tables.workbook import is_workbook, worksheet_of
from ordcorpus.messages import advise
from ordcorpus.util.arrays import Floats, as_numpy

_WORDS = (
    *("word", "item", "type", "token", "form", "wordform", "word_form", "term"),
    *("слово", "словоформа", "語", "単語", "書字形"),
)
_FORMS = ("form", "wordform", "word_form", "словоформа", "書字形")
_LEMMAS = ("lemma", "headword", "lemme", "лемма", "語彙素", "見出し語")
_PER_MILLION = re.compile(r"(^|_)(ipm|pmw|wpm|fpm|fpmw|pm)(_|$)|mill?ion|per_?mil$|млн|миллион|万")
# Sketch Engine and AntConc mean "per million" by these, and others a share or a percentage.
_RELATIVE = ("relative_frequency", "normfreq", "относительная_частота")
_PERCENT = ("%", "percent", "percentage")

_NUMBERING = re.compile(r"(?m)^ *(\d{1,9})[.)](?:[ \t,;]+|(?=[^\W\d]))")
_GROUPED = r"[1-9]\d{0,2}(?:[\s,.'’]\d{3})+"
_SIZE_NUMBER = rf"(?<![\d.,])({_GROUPED}|\d+)(?![.,]?\d| ?(?:m|bn|bill|млн|млрд|мил|тыс|万|億))"
_STATED_SIZE = re.compile(
    rf"(?:{TOTAL_LABEL})[^\d,;()]{{0,25}}{_SIZE_NUMBER}"
    rf"|{_SIZE_NUMBER} (?:tokens|running words|словоупотреблений)",
    re.IGNORECASE,
)
_ROUNDING = 1.01
"""How far rounded frequencies per million may add up to more than a million."""


@dataclass(frozen=True)
class FrequencyList:
    """`counts` add up to less than `size` if the list leaves rare words out."""

    items: list[str]
    counts: Floats
    size: int
    holds_lemmas: bool | None
    """None unless its heading tells: lists of lemmas are often headed "word" too."""
    notes: list[str]


def read_frequency_list(
    path: Path, *, lemmas: bool = False, size: int | None = None, encoding: str | None = None
) -> FrequencyList:
    """Read a list and settle the size of its corpus, if `size` does not give that.

    Of a list that has both words and lemmas, `lemmas` chooses.
    """
    notes: list[str] = []
    with without_collecting():
        grid = _read_grid(path, encoding, notes)
    item_column = _item_column(grid, lemmas)
    count_column, rates = _counts_and_rates(grid, item_column)
    if count_column is not None:
        counts = _counts(grid, count_column)
        stated = _totals(grid, count_column, counts)
        size, source = _size_of_counts(grid, stated, counts, rates, size)
    else:
        size, source = (
            (size, "") if size else (_stated_size(grid, [], len(grid.lines) + 1), "stated")
        )
        counts = _from_rates(path, rates, size)
    if source:
        notes.append(f"the size of its corpus is taken as {size:,} ({source})")
    items = unguarded(pa.array(grid.columns[item_column], pa.string())).to_pylist()
    heading = heading_key(grid.headings[item_column])
    holds_lemmas = heading in _LEMMAS if heading in (*_LEMMAS, *_FORMS) else None
    return FrequencyList(items, counts, size or 0, holds_lemmas, notes)


def _read_grid(path: Path, encoding: str | None, notes: list[str]) -> Grid:
    if is_workbook(path):
        rows = worksheet_of(path, FREQUENCY_HEADINGS, notes).rows
    else:
        rows = split_rows(_without_numbering(read_text(path, encoding, notes)), path, blanks=True)
    if not rows:
        raise SourceError(path, "not a frequency list: it is empty")
    grid = lay_out(rows, path, notes, _is_header, gaps=False)
    is_headed = grid.header is not None and _is_header(grid.header[1])
    word_column = find_column(grid.headings, _WORDS)
    has_words = grid.has_labels if word_column is None else any(grid.columns[word_column])
    if not has_words or not (is_headed or grid.numeric):
        raise SourceError(path, "not a frequency list: no row has a word and a number")
    if not is_headed and (above := [line for line, _ in grid.remarks if line < grid.lines[0]]):
        notes.append(f"line {above[-1]} is taken as a heading")
    mostly_filled = [
        at for at, cells in enumerate(grid.columns) if 2 * filled_width(cells) > len(cells)
    ]
    if stray := grid.unheaded_cell(max(mostly_filled, default=0) + 1):
        cause = f"this row has more than the {stray[1]} columns of the others"
        raise SourceError(path, f"{cause}; quote a word that holds the separator", stray[0])
    return grid


def _without_numbering(text: str) -> str:
    """Of lines that are numbered 1. 2. 3. or 1) 2) 3). In a list of tokens, 1. may be a word."""
    numbers = [int(number) for number in _NUMBERING.findall(text)]
    is_numbered = 2 * len(numbers) > len(re.findall(r"(?m)^.*\w", text))
    return _NUMBERING.sub("", text) if is_numbered and numbers == sorted(numbers) else text


def _is_header(cells: list[str]) -> bool:
    known = (*FREQUENCY_HEADINGS, *_RELATIVE, *_PERCENT)
    is_known = any(key in known or _PER_MILLION.search(key) for key in map(heading_key, cells))
    return is_known and filled_width(cells) > 1 and not any(map(NUMBER.fullmatch, cells))


def _item_column(grid: Grid, lemmas: bool) -> int:
    column = find_column(grid.headings, (*_LEMMAS, *_WORDS) if lemmas else (*_WORDS, *_LEMMAS))
    if column is not None:
        return column
    texts = [at for at in range(len(grid.columns)) if at not in grid.numeric]
    return min(texts, key=lambda at: not any(grid.columns[at][:5]))


def _counts_and_rates(grid: Grid, item_column: int) -> tuple[int | None, Floats | None]:
    """The column of counts, and the relative frequencies as shares of the corpus."""
    count_column, rates = find_column(grid.headings, FREQUENCY_HEADINGS), None
    keys = map(heading_key, grid.headings)
    if per_million := [at for at, key in enumerate(keys) if _PER_MILLION.search(key)]:
        rates = _rates(grid, per_million[0]) / 1e6
    elif (column := find_column(grid.headings, _RELATIVE)) is not None:
        relative = _rates(grid, column)
        rates = relative / 1e6 if relative.sum() > 100 * _ROUNDING else None
    if rates is None and (column := find_column(grid.headings, _PERCENT)) is not None:
        rates = _rates(grid, column) / 100
    if count_column is not None or rates is not None:
        return count_column, rates
    others = [at for at in grid.numeric if at != item_column and not _holds_ranks(grid, at)]
    if len(others) != 1:
        columns = listing(str(at + 1) for at in others) or "none"
        cause = f"cannot tell which column holds the frequencies ({columns})"
        raise SourceError(grid.path, f'{cause}; head it "frequency"', grid.lines[0])
    return others[0], None


def _holds_ranks(grid: Grid, column: int) -> bool:
    numbers = [as_count(cell.removesuffix(".")) for cell in grid.columns[column][:100] if cell]
    return len(grid.numeric) > 1 and None not in numbers and are_ranks(numbers)


def _counts(grid: Grid, column: int) -> Floats:
    counts = read_numbers(pa.array(grid.columns[column], pa.string()), "count")
    cause = 'is not a count. If the column is per million words, head it "per_million"'
    return _checked(grid, column, counts, cause)


def _rates(grid: Grid, column: int) -> Floats:
    cells = pc.utf8_rtrim(pa.array(grid.columns[column], pa.string()), "% \u00a0")
    try:
        rates = read_numbers(cells, "number")
    except AmbiguousValueError as error:
        raise SourceError(grid.path, str(error), grid.lines[error.row]) from None
    # WordSmith leaves a share empty once it rounds to nothing.
    unread = cells.filter(rates.is_null()).unique().to_pylist()
    is_nothing = pc.is_in(cells, pa.array(list(filter(is_missing_number, unread)), pa.string()))
    return _checked(
        grid, column, pc.if_else(is_nothing, 0, rates), "is not a frequency like the others"
    )


def _checked(grid: Grid, column: int, numbers: pa.Array, cause: str) -> Floats:
    values = as_numpy(numbers.cast(pa.float64(), safe=False))
    if len(wrong := np.flatnonzero(~np.isfinite(values) | (values < 0))):
        cell, line = grid.columns[column][wrong[0]], grid.lines[wrong[0]]
        raise SourceError(grid.path, f'"{cell}" {cause}' if cell else "no frequency", line)
    return values


def _totals(grid: Grid, column: int, counts: Floats) -> list[int]:
    """A spreadsheet's sum of the rows above says nothing of the corpus."""
    totals = ((line, as_count("".join(cells[column:][:1])) or 0) for line, cells in grid.totals)
    return [total for line, total in totals if line < grid.lines[0] or total > counts.sum()]


def _stated_size(grid: Grid, totals: list[int], least: int) -> int | None:
    """A smaller total than `least` counts something else, such as the list's rows."""
    matches = (m for _, cells in grid.remarks for m in _STATED_SIZE.finditer(" ".join(cells)))
    in_remarks = (as_count(re.sub(r"\s", " ", match[1] or match[2])) or 0 for match in matches)
    sizes = {size for size in (*totals, *in_remarks) if size >= least}
    if len(sizes) > 1:
        stated = " and ".join(f"{size:,}" for size in sorted(sizes))
        cause = f"it states the totals {stated}; "
        cause += advise("give the right one with {reference_size}")
        raise SourceError(grid.path, cause)
    return sizes.pop() if sizes else None


def _size_of_counts(
    grid: Grid, totals: list[int], counts: Floats, rates: Floats | None, given: int | None
) -> tuple[int, str]:
    listed = int(counts.sum())
    if not listed:
        raise SourceError(grid.path, "every frequency is 0")
    if given and given < listed:
        cause = f"its frequencies add up to {listed:,}, more than the reference size of {given:,}"
        raise SourceError(grid.path, cause)
    if given:
        return given, ""
    if stated := _stated_size(grid, totals, listed):
        return stated, "stated"
    if rates is not None and (implied := _implied_size(counts, rates)):
        return implied, "from its relative frequencies"
    # Half the words of any text occur once.
    if (least := int(counts[counts > 0].min())) > 1:
        raise SourceError(
            grid.path,
            f"no word is rarer than {least:,}, so the list seems to leave rare words out and "
            "does not tell the size of its corpus. "
            + advise("Give the number of words in that corpus with {reference_size}; ")
            + f"if the list is complete, it is {listed}",
        )
    return listed, "the sum of its frequencies"


def _implied_size(counts: Floats, rates: Floats) -> int | None:
    """The size that gives these rates, as far as they were rounded; None if no one size does."""
    known = np.flatnonzero(rates > 0)
    counts, rates, listed = counts[known], rates[known], int(counts.sum())
    units = (10.0**-places for places in range(2, 13))
    unit = next((u for u in units if np.allclose(rates / u, (rates / u).round(), 0, 1e-3)), 1e-12)
    # A little over half a unit, for rates that were rounded twice.
    slack = np.maximum(0.56 * unit, rates * 1e-9)
    least = (counts / (rates + slack)).max(initial=listed)
    most = (counts / np.maximum(rates - slack, 1e-30)).min(initial=np.inf)
    if not least <= most <= least * _ROUNDING:
        return None
    return listed if least == listed else round((least + most) / 2)


def _from_rates(path: Path, rates: Floats | None, size: int | None) -> Floats:
    if rates is None or not rates.any():
        raise SourceError(path, 'no column holds frequencies; head one "frequency"')
    if rates.sum() > _ROUNDING:
        cause = f"its relative frequencies add up to {rates.sum():.0%} of a corpus"
        raise SourceError(path, cause)
    if not size:
        raise SourceError(
            path,
            "the list has only relative frequencies, and scores need counts. "
            + advise("Give the number of words in its corpus with {reference_size}"),
        )
    return (rates * size).round()
