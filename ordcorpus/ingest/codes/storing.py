"""Storing a sheet's codes. Earlier codes are never deleted, only replaced by later ones."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from ordcorpus.errors import SourceError, counted, listing
from ordcorpus.ingest.codes.locating import locate
from ordcorpus.ingest.codes.sheet import CodeSheet
from ordcorpus.ingest.outcomes import Outcomes
from ordcorpus.ingest.readers.reading import reason_for
from ordcorpus.messages import advise, join_messages
from ordcorpus.model.codes import DISAGREEMENT, Code
from ordcorpus.model.hit_ids import HitId
from ordcorpus.model.values import field_name
from ordcorpus.store import codes, fields, schema
from ordcorpus.store.database import Database
from ordcorpus.store.history import login_name
from ordcorpus.store.writer import Writer


class _Cell(NamedTuple):
    hit: HitId
    column: str
    coder: str


def store_code_sheets(
    sheets: Mapping[Path, CodeSheet],
    coder: str | None,
    database: Database,
    writer: Writer | None,
    outcomes: Outcomes,
) -> list[dict[str, object]]:
    """Store each good sheet, or only preview it, and list the rows whose codes stay out."""
    unmatched: list[dict[str, object]] = []
    for path, sheet in sheets.items():
        try:
            message, causes = _store(path, sheet, coder, database, writer)
        except SourceError as error:
            outcomes.refuse({path: reason_for(error)})
            continue
        outcomes.add(path, "imported", message)
        unmatched += [
            {"file": str(path), "line": row.line, "key": row.id, "cause": causes[row.line]}
            for row in sheet.rows
            if row.line in causes
        ]
    if writer:
        writer.finish_documents()
    return unmatched


def _store(
    path: Path, sheet: CodeSheet, coder: str | None, database: Database, writer: Writer | None
) -> tuple[str, dict[int, str]]:
    """The report on a sheet and, by line, why a row's codes stay out."""
    located = locate(database, sheet.rows)
    filled = [row for row in sheet.rows if any(row.cells.values())]
    causes = {row.line: located.causes[row.line] for row in filled if row.line in located.causes}
    if 2 * located.other_words > len(sheet.rows):
        cause = (
            "its ids name other words: it is from another corpus, or one column was sorted alone"
        )
        raise SourceError(path, cause, min(located.causes))
    if filled and len(causes) == len(filled):
        raise SourceError(
            path, f"none of its codes has a place; {causes[min(causes)]}", min(causes)
        )
    usual_coder = field_name(coder or login_name() or "unknown")
    given: dict[_Cell, dict[int, str]] = defaultdict(dict)
    for row in (row for row in sheet.rows if row.line in located.hits):
        for (column, named), value in row.cells.items():
            given[_Cell(located.hits[row.line], column, named or usual_coder)][row.line] = value
    changes = _Changes(path, database, {cell.hit for cell in given})
    for cell, by_line in given.items():
        if len(values := set(by_line.values()) - {""}) > 1:
            lines = [line for line, value in by_line.items() if value]
            causes |= dict.fromkeys(lines, f"one hit has different codes under {cell.column}")
        else:
            changes.give(cell, min(values, default=None))
    if writer and changes.values:
        codes.add_codes(database, changes.as_codes(writer))
        writer.reindex(codes.coded_documents(database))
    notes = [*changes.notes(is_named=bool(coder)), *sheet.notes]
    if causes:
        first = f"line {min(causes)}: {causes[min(causes)]}"
        notes.append(
            f"left out {counted(len(causes), 'row')}, such as {first}; "
            + advise("{table} lists them", table="unmatched")
        )
    return join_messages("; ", notes), causes


class _Changes:
    def __init__(self, path: Path, database: Database, hits: set[HitId]) -> None:
        self._path, self._database = path.resolve(), database
        self._sheets = {
            s.id: s.path for s in fields.sheets(database) if s.kind == "codes" and s.path
        }
        # A sheet may have been moved, but a namesake that is still there is someone else's copy.
        self._own = {
            number
            for number, other in self._sheets.items()
            if other == self._path or (other.name == self._path.name and not other.exists())
        }
        self._standing: dict[tuple[object, ...], dict[str, Code]] = defaultdict(dict)
        for code, place, stands in codes.stored_codes(database, {hit.document for hit in hits}):
            if stands:
                self._standing[code.hit.document, place, code.column][code.coder] = code
        self.values: dict[_Cell, str | None] = {}
        self._counts: Counter[str] = Counter()
        self._columns: set[str] = set()
        self._coders: set[str] = set()
        self._overruled: set[str] = set()

    def give(self, cell: _Cell, value: str | None) -> None:
        others = self._standing[cell.hit.document, cell.hit.place, cell.column]
        old = others.get(cell.coder)
        # A blank takes back only what the same sheet gave. In another, the line was just not coded.
        if value is None and (old is None or old.sheet_id not in self._own):
            return
        shown = sorted({code.value or "" for code in others.values()})
        if shown[1:] and value == DISAGREEMENT.join(shown):
            return
        self._columns.add(cell.column)
        self._coders.add(cell.coder)
        if old and old.value == value:
            self._counts["unchanged"] += 1
            return
        self._counts["new" if old is None else "changed" if value else "taken back"] += 1
        if old and old.sheet_id not in self._own:
            source = self._sheets[old.sheet_id]
            self._overruled.add(str(source) if source.name == self._path.name else source.name)
        self.values[cell] = value

    def as_codes(self, writer: Writer) -> Iterator[Code]:
        same = (number for number, path in self._sheets.items() if path == self._path)
        sheet_id = next(same, None) or fields.add_sheet(self._database, self._path, "codes")
        first = self._database.next_id(schema.codes.c.number)
        time, author = writer.history.time, writer.history.author
        for number, (cell, value) in enumerate(self.values.items(), first):
            yield Code(number, sheet_id, *cell, value, time, author)

    def notes(self, *, is_named: bool) -> Iterator[str]:
        counts = ", ".join(f"{number:,} {what}" for what, number in self._counts.items())
        columns, coders = listing(sorted(self._columns)), listing(sorted(self._coders))
        yield f"codes under {columns}, by {coders}: {counts}" if counts else "no codes"
        if self._overruled and not is_named:
            yield f"they replace some from {listing(sorted(self._overruled))}; " + advise(
                "for two coders, remove both sheets and import each with {coder}"
            )
