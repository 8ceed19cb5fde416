"""A saved concordance to which someone has added columns."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ordcorpus.errors import SourceError, UsageError, counted, listing
from ordcorpus.formats.tables.sheet import Sheet, read_sheet
from ordcorpus.index.index import Index
from ordcorpus.model.codes import CODER_SIGN, CODES_SHOWN, SHOWN_CODE
from ordcorpus.model.hit_ids import HitId
from ordcorpus.model.values import as_number, composed, field_name
from ordcorpus.search.plan.names import structure_names, tiers_called, token_field

_ID, _MATCH, _CODER = "id", "match", "coder"
_OF_A_CONCORDANCE = frozenset(
    {"document", "speaker", "start", "end", "left", "right", "position", "timing"}
    | {"column_1", "unnamed:0", _ID, _MATCH, _CODER, CODES_SHOWN}
)
_OF_SOME_CONCORDANCES = ("target", "word", "value", "duration")
_TRUTH_VALUES = {
    **dict.fromkeys(
        ["true", "True", "ИСТИНА", "ІСТИНА", "WAHR", "VRAI", "VERO", "VERDADERO"], "TRUE"
    ),
    **dict.fromkeys(["false", "False", "ЛОЖЬ", "ХИБНІСТЬ", "FALSCH", "FAUX", "FALSO"], "FALSE"),
}
"""As spreadsheets and programs write them. In lower case, ложь may well be a code."""


class CodedRow(NamedTuple):
    line: int
    id: str
    match: str
    cells: dict[tuple[str, str | None], str]
    """By column and, if the sheet names one, by coder. Some are empty."""


class CodeSheet(NamedTuple):
    rows: list[CodedRow]
    notes: list[str]
    is_typed: bool = False
    """Whether it has only the cells that its coder changed, so that a blank takes back any code."""


def code_column(typed: str, index: Index) -> str:
    name = field_name(typed)
    if not re.fullmatch(r"[^\W\d]\w{0,59}", name):
        raise UsageError(f'a column of codes cannot be called "{typed}"; use letters and digits')
    if _is_the_corpuses(name, index):
        raise UsageError(f'the corpus has something called "{name}"; give the codes another name')
    return name


def read_code_sheet(path: Path, encoding: str | None, index: Index) -> CodeSheet:
    sheet = read_sheet(path, [_ID], encoding, name_of=_heading)
    if _ID not in sheet.columns:
        raise SourceError(path, "no column is headed id; keep that column of the concordance")
    _check_order(path, sheet)
    added = [n for n, cells in sheet.columns.items() if n not in _OF_A_CONCORDANCE and any(cells)]
    known = [name for name in added if _is_the_corpuses(name, index)]
    passed_over = f"passed over {listing(known)}, which the corpus has; codes need another heading"
    notes = [passed_over] if known else []
    columns = {name: _values(sheet, name) for name in added if name not in known}
    rows = list(_rows(sheet, columns))
    filled = sum(sum(map(bool, values)) for values in columns.values())
    given = sum(sum(map(bool, row.cells.values())) for row in rows)
    if given < filled:
        notes.append(f"passed over {counted(filled - given, 'code')} that the concordance showed")
    if not given:
        cause = "it has no codes: add a column under a new heading, and fill some of its cells"
        raise SourceError(path, "; ".join([cause, *notes]))
    return CodeSheet(rows, notes)


def _check_order(path: Path, sheet: Sheet) -> None:
    """Where all lines have one match, only their places show that the ids have moved."""
    blank = [""] * len(sheet.lines)
    positions, documents = (sheet.columns.get(name, blank) for name in ("position", "document"))
    names: dict[tuple[int, int], str] = {}
    astray = []
    for line, typed, position, name in zip(
        sheet.lines, sheet.columns[_ID], positions, documents, strict=True
    ):
        if (hit := HitId.parse(typed.strip())) and hit.place:
            has_position = hit.place.unit == "tokens" and position.isdecimal()
            is_elsewhere = has_position and int(position) != hit.place.start
            if is_elsewhere or (name and names.setdefault(hit[:2], name) != name):
                astray.append(line)
    if 2 * len(astray) > len(sheet.lines):
        cause = (
            "its ids do not fit the document and position beside them: one column was sorted alone"
        )
        raise SourceError(path, cause, astray[0])


def _heading(typed: str) -> str:
    """That of a form, such as lemma@o, stays as it is."""
    if set(typed) & set("@*,") and " " not in typed.strip():
        return composed(typed).strip()
    return CODER_SIGN.join(filter(None, map(field_name, typed.split(CODER_SIGN, 1))))


def _is_the_corpuses(name: str, index: Index) -> bool:
    """Whether a concordance may have had it as a column, or a query means something else by it."""
    name = name.partition(CODER_SIGN)[0]
    if name in index.code_tiers:
        return False
    name = (
        name.removeprefix("column_") if token_field(index, name.removeprefix("column_")) else name
    )
    tiers = (field_name(tier) for tier in index.tier_names)
    return (
        bool(set(name) & set("@*,"))
        or name in (*_OF_A_CONCORDANCE, *_OF_SOME_CONCORDANCES)
        or name in (*index.attributes, *structure_names(index), *tiers)
        or bool(tiers_called(index, name.removeprefix("tier_")) or token_field(index, name))
    )


def _values(sheet: Sheet, name: str) -> list[str]:
    """Numbers and truth values get one spelling, whatever the locale. Other codes stay as typed."""
    typed = [" ".join(cell.split()) for cell in sheet.columns[name]]
    typed = [_TRUTH_VALUES.get(cell, cell) for cell in typed]
    if any(set(cell) & set(",.") for cell in typed):
        with suppress(SourceError):
            pairs = zip(typed, sheet.values(name), strict=True)
            return [number if as_number(number) is not None else cell for cell, number in pairs]
    return typed


def _rows(sheet: Sheet, columns: dict[str, list[str]]) -> Iterator[CodedRow]:
    blank = [""] * len(sheet.lines)
    ids, matches, coders = (sheet.columns.get(name, blank) for name in (_ID, _MATCH, _CODER))
    before, between, after = SHOWN_CODE
    for row, line in enumerate(sheet.lines):
        cells, shown = {}, sheet.columns.get(CODES_SHOWN, blank)[row]
        as_shown = {
            _heading(heading): value
            for heading, _, value in (code.partition(between) for code in shown.split(before))
        }
        for heading, values in columns.items():
            if as_shown.get(heading) == values[row] + after:
                continue
            column, _, coder = heading.partition(CODER_SIGN)
            cells[column, coder or field_name(coders[row]) or None] = values[row]
        yield CodedRow(line, ids[row].strip(), matches[row], cells)
