"""Frequency lists, as other corpus tools and their users save them."""

import re
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise
from pathlib import Path
from typing import TypeVar

import numpy as np

from ordcorpus.errors import SourceError, listing
from ordcorpus.formats.io.decoding import TextFile, encoding_note
from ordcorpus.formats.tables.sheet import (
    SPREADSHEETS,
    Row,
    delimited_rows,
    spreadsheet_rows,
    unquoted,
)
from ordcorpus.formats.tables.sheet_values import AmbiguousValueError, standard_column
from ordcorpus.messages import advise
from ordcorpus.model.values import as_number, composed, field_name
from ordcorpus.util.arrays import Floats

_WORDS = (
    *("word", "item", "type", "token", "form", "wordform", "word_form", "term"),
    *("слово", "словоформа", "語", "単語", "書字形"),
)
_FORMS = ("form", "wordform", "word_form", "словоформа", "書字形")
_LEMMAS = ("lemma", "headword", "lemme", "лемма", "語彙素", "見出し語")
_COUNTS = (
    *("frequency", "freq", "count", "freqcount", "raw_frequency", "absolute_frequency", "hits"),
    *("occurrences", "частота", "частотность", "абсолютная_частота", "вхождения", "頻度", "度数"),
)
_PER_MILLION = re.compile(r"(^|_)(ipm|pmw|wpm|fpm|fpmw|pm)(_|$)|mill?ion|per_?mil$|млн|миллион|万")
# Sketch Engine and AntConc mean "per million" by these, and others a share or a percentage.
_RELATIVE = ("relative_frequency", "normfreq", "относительная_частота")
_PERCENT = ("%", "percent", "percentage")

_Line = TypeVar("_Line")

_LOOKED_AT = 60
_NUMBERING = re.compile(r"(?m)^ *(\d{1,9})[.)](?:[ \t,;]+|(?=[^\W\d]))")
_NUMBER = re.compile(r"\d[\d.,'’\s]*(e[-+]?\d+)?", re.IGNORECASE)
_MEANT_AS_NUMBER = re.compile(r"\d\.?$|^(nan|inf|n/?a|#.+[!?a])$", re.IGNORECASE)
_GROUPED = r"[1-9]\d{0,2}(?:[\s,.'’]\d{3})+"
_WHOLE = re.compile(rf"({_GROUPED})|(\d+)(?:[.,]0+)?")
# R writes 100000 as 1e+05.
_WITH_EXPONENT = re.compile(r"\d(?:[.,]\d{1,15})?[eE]\+\d\d")
_SIZE_LABEL = (
    r"total|tokens|corpus size|running words|sum|всего|итого|объ[её]м|словоупотреблени\w"
    r"|総語数|延べ語数|合計"
)
_SIZE_NUMBER = rf"(?<![\d.,])({_GROUPED}|\d+)(?![.,]?\d| ?(?:m|bn|bill|млн|млрд|мил|тыс|万|億))"
_STATED_SIZE = re.compile(
    rf"(?:{_SIZE_LABEL})[^\d,;()]{{0,25}}{_SIZE_NUMBER}"
    rf"|{_SIZE_NUMBER} (?:tokens|running words|словоупотреблений)",
    re.IGNORECASE,
)
_TOTAL_ROW = re.compile(rf"\W*(?:grand |word )?(?:{_SIZE_LABEL})(\W+\w+){{0,3}}\W*", re.IGNORECASE)
_ESCAPED_FORMULA = re.compile("'[-=+@].")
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
    table = _Table(path, _rows(path, encoding, notes))
    if table.skipped:
        notes.append(f"line {table.skipped[0]} is taken as a heading")
    item_column = table.item_column(lemmas)
    count_column, rate_column, scale = table.number_columns(item_column)
    if count_column is not None:
        table.take_out_total(count_column)
    rates = None if rate_column is None else table.decimals(rate_column) / scale
    if count_column is not None:
        counts = table.whole_numbers(count_column)
        size, source = _size_of_counts(table, counts, rates, size)
    else:
        size, source = (size, "") if size else (table.stated_size(len(table.body) + 1), "stated")
        counts = _from_rates(path, rates, size)
    if source:
        notes.append(f"the size of its corpus is taken as {size:,} ({source})")
    items = [c[1:] if _ESCAPED_FORMULA.match(c) else c for c in table.cells(item_column)]
    heading = table.headings[item_column]
    holds_lemmas = heading in _LEMMAS if heading in (*_LEMMAS, *_FORMS) else None
    return FrequencyList(items, counts, size or 0, holds_lemmas, notes)


def _size_of_counts(
    table: "_Table", counts: Floats, rates: Floats | None, given: int | None
) -> tuple[int, str]:
    listed = int(counts.sum())
    if not listed:
        raise SourceError(table.path, "every frequency is 0")
    if given and given < listed:
        cause = f"its frequencies add up to {listed:,}, more than the reference size of {given:,}"
        raise SourceError(table.path, cause)
    if given:
        return given, ""
    if stated := table.stated_size(listed):
        return stated, "stated"
    if rates is not None and (implied := _implied_size(counts, rates)):
        return implied, "from its relative frequencies"
    # Half the words of any text occur once.
    if (least := int(counts[counts > 0].min())) > 1:
        raise SourceError(
            table.path,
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


def _rows(path: Path, encoding: str | None, notes: list[str]) -> list[Row]:
    if path.suffix.lower() in SPREADSHEETS:
        return spreadsheet_rows(path, _COUNTS, notes)
    file = TextFile(path, encoding)
    text = composed(file.read())
    notes += encoding_note(file.encoding)
    text = _without_numbering(re.sub("\r\n?", "\n", text))
    lines = [(n, line) for n, line in enumerate(text.split("\n"), 1) if line.strip()]

    def most_have(pattern: str) -> bool:
        sample = _spread(lines)
        return 2 * sum(bool(re.search(pattern, line)) for _, line in sample) > len(sample)

    # Without commas, " is a word like any other, and opens no quotation.
    if most_have("\t"):
        rows = [(n, [unquoted(cell.strip()) for cell in line.split("\t")]) for n, line in lines]
        return [row for row in rows if any(row[1])]
    if most_have(r"\D[,;|]|[,;|]\D"):
        return delimited_rows(text, path)
    return [(n, line.split()) for n, line in lines]


def _without_numbering(text: str) -> str:
    """Of lines that are numbered 1. 2. 3. or 1) 2) 3). In a list of tokens, 1. may be a word."""
    numbers = [int(number) for number in _NUMBERING.findall(text)]
    is_numbered = 2 * len(numbers) > len(re.findall(r"(?m)^.*\w", text))
    return _NUMBERING.sub("", text) if is_numbered and numbers == sorted(numbers) else text


def _spread(rows: list[_Line]) -> list[_Line]:
    """Rows from all over a list. An alphabetical one starts with signs and numbers."""
    return rows[:: max(len(rows) // _LOOKED_AT, 1)]


def _whole(cell: str) -> int | None:
    if _WITH_EXPONENT.fullmatch(cell):
        number = Decimal(cell.replace(",", "."))
        return int(number) if number == int(number) and number < 10**18 else None
    match = _WHOLE.fullmatch(cell) if len(cell) < 20 else None
    return int(re.sub(r"\D", "", match[1] or match[2])) if match else None


def _numbers_in(cells: list[str]) -> frozenset[int]:
    return frozenset(n for n, cell in enumerate(cells) if _NUMBER.fullmatch(cell))


class _Table:
    """A list's rows, parted into remarks, headings and body. Only the body is sure to be there."""

    def __init__(self, path: Path, rows: list[Row]) -> None:
        self.path = path
        shapes = Counter((len(c), _numbers_in(c)) for _, c in _spread(rows) if len(c) > 1)
        shapes = Counter({shape: n for shape, n in shapes.items() if 0 < len(shape[1]) < shape[0]})
        if not shapes:
            raise SourceError(path, "not a frequency list: no row has a word and a number")
        # A title with a number in it stands before the rows that it ties with.
        width, self._numeric = max(reversed(shapes), key=shapes.__getitem__)
        first = next((n for n, (_, c) in enumerate(rows) if self._is_data(c, width)), None)
        if first is None:
            raise SourceError(path, "not a frequency list: no row has a word and a count")
        self.skipped = rows[first - 1] if first else None
        """The row above the body, if it was not known for a header."""
        headed = [n for n, (_, cells) in enumerate(rows[:_LOOKED_AT]) if self._is_header(cells)]
        header = rows[headed[0]][1] if headed else []
        if headed:
            first, self.skipped = headed[0] + 1, None
        last = len(rows)
        while last > first and self._is_remark(rows[last - 1][1]):
            last -= 1
        self.body = [row for row in rows[first:last] if row[1] != header]
        self._remarks = [" ".join(cells) for _, cells in rows[:first] + rows[last:]]
        self.headings = [field_name(cell).strip("._") for cell in header] + [""] * width
        self._width = max(width, len(header))
        if not self.body:
            raise SourceError(path, "the list has no rows")
        for line, cells in self.body:
            if any(cells[self._width :]):
                cause = f"this row has more than the {self._width} columns of the others"
                raise SourceError(path, f"{cause}; quote a word that holds the separator", line)

    def _is_data(self, cells: list[str], width: int) -> bool:
        """A damaged first row must be refused, and not pass for a heading or a title."""
        if len(cells) < width:
            return False
        if not any(cells[width:]):
            return all(_MEANT_AS_NUMBER.search(cells[column]) for column in self._numeric)
        is_total = _STATED_SIZE.search(" ".join(cells))
        return width - 1 in self._numeric and bool(_NUMBER.fullmatch(cells[-1])) and not is_total

    @staticmethod
    def _is_header(cells: list[str]) -> bool:
        names = [field_name(cell).strip("._") for cell in cells if cell]
        known = (*_COUNTS, *_RELATIVE, *_PERCENT)
        has_numbers = any(name in known or _PER_MILLION.search(name) for name in names)
        return has_numbers and len(names) > 1 and not _numbers_in(cells)

    @staticmethod
    def _is_remark(cells: list[str]) -> bool:
        """A note under the table has no cell where the numbers stand."""
        return not any(cells[1:])

    def cells(self, column: int) -> list[str]:
        return [cells[column] if column < len(cells) else "" for _, cells in self.body]

    def _headed(self, names: tuple[str, ...]) -> int | None:
        return next((self.headings.index(n) for n in names if n in self.headings), None)

    def item_column(self, lemmas: bool) -> int:
        column = self._headed((*_LEMMAS, *_WORDS) if lemmas else (*_WORDS, *_LEMMAS))
        if column is not None and column not in self._numeric:
            return column
        return min(set(range(self._width)) - self._numeric, key=self._text_first)

    def _text_first(self, column: int) -> tuple[bool, int]:
        return not any(cells[column : column + 1] != [""] for _, cells in self.body[:5]), column

    def number_columns(self, item_column: int) -> tuple[int | None, int | None, float]:
        """The columns of counts and of relative frequencies, and what the latter are out of."""
        count, scale = self._headed(_COUNTS), 1e6
        rate = next((n for n, name in enumerate(self.headings) if _PER_MILLION.search(name)), None)
        if rate is None and (rate := self._headed(_RELATIVE)) is not None:
            rate = rate if self.decimals(rate).sum() > 100 * _ROUNDING else None
        if rate is None:
            rate, scale = self._headed(_PERCENT), 100
        if count is None and rate is None:
            others = [n for n in sorted(self._numeric - {item_column}) if not self._is_rank(n)]
            if len(others) != 1:
                columns = listing(str(n + 1) for n in others) or "none"
                cause = f"cannot tell which column holds the frequencies ({columns})"
                raise SourceError(self.path, f'{cause}; head it "frequency"', self.body[0][0])
            [count] = others
        return count, rate, scale

    def _is_rank(self, column: int) -> bool:
        """Ranks rise from the start, and tied words may share one."""
        numbers = [_whole(c.removesuffix(".")) for c in self.cells(column)[:_LOOKED_AT] if c]
        rising = all(a is not None and b is not None and a <= b for a, b in pairwise(numbers))
        in_step = all(n is not None and n <= row for row, n in enumerate(numbers, 1))
        return len(self._numeric) > 1 and rising and in_step

    def take_out_total(self, count_column: int) -> None:
        """The word "total" is told from a total by outweighing all the rest."""
        for place in (-1, 0):
            cells = self.body[place][1]
            label = " ".join(c for c in cells if c and not _NUMBER.fullmatch(c))
            if len(self.body) > 2 and _TOTAL_ROW.fullmatch(label):
                row = place % len(self.body)
                counts = [_whole(cell) or 0 for cell in self.cells(count_column)]
                if 2 * counts[row] >= sum(counts):
                    del self.body[row]
                    # A spreadsheet's sum of the rows above says nothing of the corpus.
                    if place == 0 or 2 * counts[row] > sum(counts):
                        self._remarks.append(f"total {counts[row]}")

    def stated_size(self, least: int) -> int | None:
        """A smaller total than `least` counts something else, such as the list's rows."""
        matches = (match for remark in self._remarks for match in _STATED_SIZE.finditer(remark))
        sizes = {size for m in matches if (size := _whole(m[1] or m[2]) or 0) >= least}
        if len(sizes) > 1:
            stated = " and ".join(f"{size:,}" for size in sorted(sizes))
            cause = f"it states the totals {stated}; "
            cause += advise("give the right one with {reference_size}")
            raise SourceError(self.path, cause)
        return sizes.pop() if sizes else None

    def whole_numbers(self, column: int) -> Floats:
        cells = self.cells(column)
        numbers = {cell: _whole(cell) for cell in set(cells)}
        self._refuse(
            cells,
            {cell for cell, number in numbers.items() if number is None},
            'is not a count. If the column is per million words, head it "per_million"',
        )
        return np.array([numbers[cell] for cell in cells], np.float64)

    def decimals(self, column: int) -> Floats:
        cells = self.cells(column)
        distinct = list(dict.fromkeys(cells))
        plain = [cell.removesuffix("%").strip().upper() for cell in distinct]
        try:
            spelled = standard_column(plain)
        except AmbiguousValueError as error:
            line = self.body[cells.index(distinct[error.row])][0]
            raise SourceError(self.path, str(error), line) from None
        # WordSmith leaves a share empty once it rounds to nothing.
        numbers = {c: as_number(s or "0") for c, s in zip(distinct, spelled, strict=True)}
        wrong = {cell for cell, number in numbers.items() if number is None or number < 0}
        odd = {cell for cell in wrong if not _NUMBER.fullmatch(cell)}
        self._refuse(cells, odd or wrong, "is not a frequency like the others")
        return np.array([numbers[cell] for cell in cells], np.float64)

    def _refuse(self, cells: list[str], wrong: set[str], cause: str) -> None:
        for (line, _), cell in zip(self.body, cells, strict=True) if wrong else ():
            if cell in wrong:
                raise SourceError(self.path, f'"{cell}" {cause}' if cell else "no frequency", line)
