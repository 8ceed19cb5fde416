"""Where a table stands in its file: the separator, titles, the header if any, and a total."""

import re
from collections import Counter
from itertools import islice, pairwise, zip_longest
from pathlib import Path
from typing import NamedTuple

from ordcorpus.errors import SourceError, counted
from ordcorpus.formats.tables.sheet import Row, delimited_rows, split_rows
from ordcorpus.formats.tables.sheet_values import standard_column

NUMBER = re.compile(r"[-+−]?(\d+([ '’\u00a0\u2009\u202f.,]\d+)*\.?|[.,]\d+)([eE][-+]?\d+)? ?%?")
NAMING = re.compile(
    r"(document|doc|file|filename|id|name|title|text|speaker|author|label|item|word|lemma|form"
    r"|ngram|sequence|collocate|motif|слово|текст|документ|файл|автор|語)s?",
    re.IGNORECASE,
)
"""Headings of columns that name things, even by numbers."""

COUNTING = "frequency|freq|count|f|частота|頻度"
"""Headings of columns of frequencies."""

_USUAL_HEADING = re.compile(rf"{NAMING.pattern}|{COUNTING}|x|y|length|rank", re.IGNORECASE)
_TELLING_ROWS = 200
_TOTAL = re.compile(r"(grand )?(totals?|sum|n|Σ|∑|итого?|всего|сумма|合?計):?", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d]|['#(]|%$")
_LIKE_A_NUMBER = re.compile(r"[\d.,lIOoОЗ]+")
_RULE = re.compile(r"[-=_ ]{3,}")


class Grid(NamedTuple):
    headings: list[str]
    columns: list[tuple[str, ...]]
    lines: list[int]


def text_rows(text: str, path: Path) -> list[Row]:
    """Split text into rows, detecting the delimiter: tab, semicolon, bar, space or comma."""
    if re.match(r'"?sep=', text):
        return delimited_rows(text, path)
    filled = (line for line in re.finditer(r"[^\r\n]+", text) if not line[0].isspace())
    sample = islice(filled, _TELLING_ROWS)
    lines = [re.sub(r'"[^"]*"', "0", line[0]) for line in sample]
    votes = {
        separator: sum(separator in line.strip(" ") for line in lines) for separator in "\t;|,"
    }
    votes[" "] = sum(map(_is_parted_by_blanks, lines))
    # A comma comes last, because it may be a decimal one.
    separator = next(sign for sign in "\t;| ," if votes[sign] >= 0.6 * max(votes.values()))
    if separator != " ":
        return split_rows(text, separator, path)
    numbered = enumerate(re.split(r"\r\n?|\n", text), 1)
    kept = [(n, line.strip()) for n, line in numbered if line.strip() and not _RULE.fullmatch(line)]
    return _parted_by_blanks(kept, path)


def _is_parted_by_blanks(line: str) -> bool:
    words = line.split()
    if len(words) < 2 or not NUMBER.fullmatch(words[-1]) or re.match(r"0\d", words[-1]):
        return False
    return all(NUMBER.fullmatch(word) or "," not in word for word in words)


def _parted_by_blanks(lines: list[tuple[int, str]], path: Path) -> list[Row]:
    """Blanks cannot show an empty cell, so all rows of numbers must be equally long."""

    def cells(line: str) -> list[str]:
        return [quoted or plain for quoted, plain in re.findall(r'"([^"]*)"|(\S+)', line)]

    rows = [(number, cells(line)) for number, line in lines]
    with_numbers = [cells for _, cells in rows if NUMBER.fullmatch(cells[-1])]
    width = Counter(map(len, with_numbers)).most_common(1)[0][0]
    usual = next(cells for cells in reversed(with_numbers) if len(cells) == width)
    starts_with_number, has_begun = bool(NUMBER.fullmatch(usual[0])), False
    for at, (number, parts) in enumerate(rows):
        is_data = bool(NUMBER.fullmatch(parts[0] if starts_with_number else parts[-1]))
        is_data &= has_begun or len(parts) == width or all(map(NUMBER.fullmatch, parts))
        has_begun |= is_data
        if len(parts) == width:
            continue
        if is_data:
            cause = f"this row has {counted(len(parts), 'cell')}, where the others have {width}"
            raise SourceError(path, f"{cause}; part the cells by tabs or semicolons", number)
        widely = re.split(r"\s{2,}", lines[at][1])
        rows[at] = (number, widely if len(widely) == width else [lines[at][1]])
    return rows


def lay_out(rows: list[Row], path: Path, notes: list[str]) -> Grid:
    if not rows:
        raise SourceError(path, "the file has no table in it")
    telling = [cells for _, cells in rows[:_TELLING_ROWS]]
    lower = list(zip_longest(*telling[len(telling) // 2 :], fillvalue=""))
    numeric = [at for at, cells in enumerate(lower) if _holds_numbers(cells)]
    used = [at for at, cells in enumerate(lower) if 2 * sum(map(bool, cells)) >= len(cells)]
    left = min(used + numeric, default=0)
    header, first = _header_and_first_row(telling, numeric, left, len(used))
    headings = [] if header is None else telling[header]
    if header and len(used) > 1 and _filled_places(telling[header - 1]) == _filled_places(headings):
        notes.append(f"took line {rows[header][0]} for the headings, and left out what is above it")
    body = [row for row in rows[first:] if row[1] != headings]
    if headings and body and _is_row_of_units(body[0][1], numeric, left):
        notes.append(f"left out line {body[0][0]}, which has no numbers")
        body = body[1:]
    body = _without_footer(body, numeric, left, notes)
    if not body:
        raise SourceError(path, "there are no rows under the headings", rows[-1][0])
    lines = [line for line, _ in body]
    grid = Grid([], [], lines)
    columns = zip_longest(*(cells for _, cells in body), fillvalue="")
    for at, (heading, cells) in enumerate(zip_longest(headings, columns)):
        cells = cells or ("",) * len(body)
        if not heading and not any(cells):
            continue
        if not heading and at > left and (headings or at > max(used, default=0)):
            line, cell = next(pair for pair in zip(lines, cells, strict=True) if pair[1])
            cause = f'"{cell}" stands in column {at + 1}, which has no heading; '
            advice = "add one, or put quotes around a value that holds the separator"
            raise SourceError(path, cause + advice, line)
        if headings and not heading and _are_row_numbers(cells):
            continue
        grid.headings.append(heading or f"column_{len(grid.headings) + 1}")
        grid.columns.append(cells)
    for heading, count in Counter(grid.headings).most_common(1):
        if count > 1:
            raise SourceError(path, f'two columns are headed "{heading}"', rows[header or 0][0])
    return grid


def _holds_numbers(cells: tuple[str, ...]) -> bool:
    filled = [cell for cell in cells if cell]
    numbers = sum(bool(NUMBER.fullmatch(cell)) for cell in filled)
    return numbers > 0 and 2 * numbers >= len(filled)


def _filled_places(cells: list[str]) -> list[int]:
    return [at for at, cell in enumerate(cells) if cell]


def _are_row_numbers(cells: tuple[str, ...]) -> bool:
    """R and pandas write them in a first column without a heading."""
    start = int(cells[0] == "1")
    return all(cell == str(number) for number, cell in enumerate(cells, start))


def _header_and_first_row(
    rows: list[list[str]], numeric: list[int], left: int, width: int
) -> tuple[int | None, int]:
    """The header is the last row of words above the numbers. What stands above it is titles."""
    if not numeric:
        wide = (at for at, cells in enumerate(rows) if sum(map(bool, cells)) >= min(width, 2))
        return (top := next(wide, 0)), top + 1
    header = None
    for at, cells in enumerate(rows):
        over_numbers = [cells[column] for column in numeric if column < len(cells)]
        words = [cell for cell in over_numbers if _WORD.match(cell)]
        has_words = bool(words) and any(standard_column([*words, "1"])[:-1])
        if any(map(NUMBER.fullmatch, over_numbers)):
            if header is not None and 2 * len(words) <= len(over_numbers):
                break
            is_mistyped = left in numeric and _LIKE_A_NUMBER.fullmatch("".join(cells[left:][:1]))
            if is_mistyped or not has_words:
                return (at, at + 1) if _has_numbers_as_headings(cells, left) else (None, at)
        is_wide = sum(map(bool, cells[left + 1 :])) >= max(width - 2, min(width - 1, 1))
        gives_units = header is not None and not any(cells[left:][:1]) and all(rows[header][left:])
        if has_words and is_wide and not gives_units:
            if header is not None and _is_bad_row_under(rows[header], cells, numeric):
                break
            header = at
    return header, 0 if header is None else header + 1


def _is_bad_row_under(above: list[str], cells: list[str], numeric: list[int]) -> bool:
    """Data with text for a number, rather than the header under a title."""
    if _filled_places(above) != _filled_places(cells) or any(map(_USUAL_HEADING.fullmatch, cells)):
        return False
    has_digits = any(re.search(r"\d", cells[at]) for at in numeric if at < len(cells))
    is_headed = any(_USUAL_HEADING.fullmatch(above[at]) for at in numeric if at < len(above))
    return is_headed or (has_digits and not re.search(r"\d", "".join(above)))


def _has_numbers_as_headings(cells: list[str], left: int) -> bool:
    """Such as years, after an empty corner or a heading like "document"."""
    corner, *rest = cells[left:]
    if not rest or NUMBER.fullmatch(corner):
        return False
    if not corner:
        return True
    if len(rest) < 2 or not all(cell.isdecimal() for cell in rest):
        return False
    steps = {int(after) - int(before) for before, after in pairwise(rest)}
    return bool(NAMING.fullmatch(corner)) or (len(rest) > 2 and len(steps) == 1 and min(steps) > 0)


def _is_row_of_units(cells: list[str], numeric: list[int], left: int) -> bool:
    has_label = left not in numeric and any(cells[left:][:1])
    return bool(numeric) and not has_label and not re.search(r"\d", "".join(cells))


def _without_footer(body: list[Row], numeric: list[int], left: int, notes: list[str]) -> list[Row]:
    while len(body) > 2 and numeric:
        line, cells = body[-1]
        label, *rest = cells[left:] or [""]
        is_prose = label[:1].isalpha() if left in numeric else bool(re.search(r": |^\W{3}", label))
        is_remark = is_prose and not any(rest) and numeric[-1] > left
        is_total = bool(_TOTAL.fullmatch(label)) and (left in numeric or _adds_up(body, numeric[0]))
        # Excel's AutoSum writes no label, and people write "Total words".
        if not label or _TOTAL.fullmatch(label.partition(" ")[0]):
            whole = [at for at in numeric if re.fullmatch(r"[\d\s]+", "".join(cells[at:][:1]))]
            is_total |= bool(whole) and all(_adds_up(body, at) for at in whole)
        if not (is_total or is_remark):
            break
        notes.append(f"left out line {line}, " + (f'"{label}"' if label else "a sum"))
        body = body[:-1]
    return body


def _adds_up(body: list[Row], column: int) -> bool:
    """In a list of words, "total" may be one of them."""
    *parts, total = (re.sub(r"\D", "", "".join(cells[column:][:1])) for _, cells in body)
    return str(sum(int(part or 0) for part in parts)) == total
