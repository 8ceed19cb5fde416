"""Changing some cells of a CSV, xlsx or Parquet file, and nothing else in it."""

import io
import json
import re
import zipfile
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from copy import copy
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
from lxml import etree

from ordcorpus.errors import SourceError
from ordcorpus.formats.io.decoding import TextFile
from ordcorpus.formats.io.xml_files import Element, parse_xml
from ordcorpus.formats.speech.editing.splicing import Splice, SplicedText
from ordcorpus.formats.tables.columns import needs_guard
from ordcorpus.formats.tables.records import cell_text, dialect_of
from ordcorpus.formats.tables.stray_cells import column_letters, column_number, worksheet_parts
from ordcorpus.formats.tables.workbook import is_workbook, worksheet_of

_LINE_END = re.compile(r"\r\n?|\n")
_UNFIT_FOR_XML = re.compile(r"[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


class CellChanges(NamedTuple):
    rows: dict[int, list[str]]
    """As they were read, by their lines. The first is the header."""
    cells: dict[tuple[int, int], str]
    """By line and column. A column past the header's last is added."""
    dropped: set[int]
    text_names: set[str]
    """What the header was found by."""

    def by_line(self) -> dict[int, dict[int, str]]:
        lines: dict[int, dict[int, str]] = defaultdict(dict)
        for (line, column), text in sorted(self.cells.items()):
            lines[line][column] = text
        return lines


def with_changed_cells(
    content: bytes, path: Path, encoding: str | None, changes: CellChanges
) -> bytes:
    if path.suffix.lower() == ".parquet":
        return _in_parquet(content, changes)
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        return _in_xlsx(content, path, changes)
    if is_workbook(path):
        raise SourceError(path, f"a {path.suffix} file is not edited; save it as .xlsx or CSV")
    return _in_csv(content, TextFile(path, encoding), changes)


def _in_csv(content: bytes, file: TextFile, changes: CellChanges) -> bytes:
    delimiter, has_quoting = dialect_of(file, changes.text_names)
    edited = SplicedText(content, file.path, file.encoding)
    text, changed = edited.text, changes.by_line()
    starts = [int(text.startswith("\ufeff")), *(end.end() for end in _LINE_END.finditer(text))]
    quoted = r' *"(?:[^"]++|"")*+"|' if has_quoting else ""
    cell = re.compile(rf"{quoted}[^{re.escape(delimiter)}\r\n]*")

    def written(new: str, old: str) -> str:
        new = new.replace("\n", "\r\n") if "\r\n" in old else new
        if needs_guard(new) and not needs_guard(old.strip(' "')):
            new = f"'{new}"
        needs_quotes = old.lstrip().startswith('"') or not set(new).isdisjoint(f'"\r\n{delimiter}')
        if has_quoting and needs_quotes:
            new = '"' + new.replace('"', '""') + '"'
        return old.replace(old.strip(), new, 1) if old.strip() else new

    def splices() -> Iterator[Splice]:
        for line in changes.rows if changes.dropped else list(changed):
            found = [cell.match(text, starts[line - 1])]
            while (last := found[-1]) and text.startswith(delimiter, last.end()):
                found.append(cell.match(text, last.end() + 1))
            assert last
            cells = [match[0] for match in found if match]
            for column, new in changed[line].items():
                cells += [""] * (column + 1 - len(cells))
                cells[column] = written(new, cells[column])
            kept = (old for column, old in enumerate(cells) if column not in changes.dropped)
            yield Splice(starts[line - 1], last.end(), delimiter.join(kept))

    edited.splice(splices())
    return edited.content()


def _in_parquet(content: bytes, changes: CellChanges) -> bytes:
    from pyarrow import parquet

    table = parquet.read_table(pa.BufferReader(content))
    header, headings = next(iter(changes.rows.items()))
    columns = dict(enumerate(table.columns))
    names = dict(enumerate(table.column_names))
    places = [table.column_names.index(heading) for heading in headings]
    relabelled = {column for line, column in changes.cells if line != header}
    for column in sorted({column for _, column in changes.cells}):
        place = places[column] if column < len(places) else len(names)
        names[place] = changes.cells.get((header, column)) or names[place]
        if column in relabelled:
            old = columns[place].to_pylist() if place in columns else [None] * len(table)
            # A column of numbers or lists becomes one of texts.
            kept = [v if v is None or isinstance(v, str) else cell_text(v) for v in old]
            new = [changes.cells.get((line, column), v) for line, v in enumerate(kept, 1)]
            columns[place] = pa.array(new, pa.string())
    order = [place for place in names if place not in {places[n] for n in changes.dropped}]
    changed = pa.Table.from_arrays([columns[n] for n in order], [names[n] for n in order])
    notes = table.schema.metadata or {}
    if changed.schema.names != table.schema.names:
        # Other programs' notes would describe columns that are gone.
        notes = {key: note for key, note in notes.items() if key == b"pandas"}
    if b"pandas" in notes:
        old_names = dict(enumerate(table.column_names))
        new_names = {old_names[n]: names[n] for n in order if n in old_names}
        retyped = {old_names[places[n]] for n in relabelled if n < len(places)}
        notes[b"pandas"] = _pandas_note(table.schema.pandas_metadata, new_names, retyped)
    changed = changed.replace_schema_metadata(notes)
    parquet.write_table(changed, written := io.BytesIO())
    return written.getvalue()


def _pandas_note(note: dict[str, Any], new_names: dict[str, str], retyped: set[str]) -> str:
    """It tells pandas the index and the types. `new_names` has every column that stays."""
    columns = []
    for column in note["columns"]:
        if (old := column.get("field_name")) in new_names:
            if new_names[old] != old:
                column |= dict.fromkeys(("name", "field_name"), new_names[old])
            if old in retyped:
                column |= {"pandas_type": "unicode", "numpy_type": "object", "metadata": None}
            columns.append(column)
    # A range of row numbers is described in place, and is no column.
    index = [new_names.get(n) if isinstance(n, str) else n for n in note["index_columns"]]
    return json.dumps(note | {"columns": columns, "index_columns": list(filter(None, index))})


def _in_xlsx(content: bytes, path: Path, changes: CellChanges) -> bytes:
    """A dropped column is emptied, since formulas and formats name the others by their places."""
    sheet = worksheet_of(path, changes.text_names, [])
    changed, header = changes.by_line(), next(iter(changes.rows))
    for line in changes.rows if changes.dropped else ():
        changed[line] |= dict.fromkeys(changes.dropped, "")
    with zipfile.ZipFile(io.BytesIO(content)) as old:
        part = dict(worksheet_parts(old))[sheet.name]
        root = parse_xml(old.read(part), path)
        if header in changed and root.find("{*}tableParts/*") is not None:
            cause = 'its headings belong to an Excel table; use "Convert to Range" first'
            raise SourceError(path, cause)
        for row in root.iterfind("{*}sheetData/{*}row"):
            for column, text in changed.get(int(row.get("r") or 0), {}).items():
                _set_cell(row, sheet.first_column + column + 1, text, path)
        for extent in root.findall("{*}dimension") if header in changed else ():
            root.remove(extent)
        parts = {part: root} | _shared_strings_in_use(old, {part: root}, path)
        with zipfile.ZipFile(written := io.BytesIO(), "w") as new:
            for info in old.infolist():
                tree = parts.get(info.filename)
                new.writestr(copy(info), old.read(info) if tree is None else _markup(tree))
    return written.getvalue()


def _markup(root: Element) -> bytes:
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, standalone=True)


def _shared_strings_in_use(
    workbook: zipfile.ZipFile, changed: dict[str, Element], path: Path
) -> dict[str, Element]:
    """Excel keeps texts apart from their cells, where a name that was replaced would live on."""
    names, used = workbook.namelist(), set[int]()
    for name in (name for name in names if name.endswith(".xml")):
        sheet = changed[name] if name in changed else parse_xml(workbook.read(name), path)
        numbers = (value.text or "" for value in sheet.iterfind(".//{*}c[@t='s']/{*}v"))
        used.update(int(number) for number in numbers if number.strip().isdecimal())
    parts = {
        name: parse_xml(workbook.read(name), path)
        for name in names
        if name.lower().endswith("/sharedstrings.xml")
    }
    for strings in parts.values():
        strings.attrib.pop("count", "")
        for number, string in enumerate(strings.iterfind("{*}si")):
            # Cells name a text by its place, so an empty one stays there.
            if number not in used:
                del string[:]
                etree.SubElement(string, string.tag.removesuffix("si") + "t")
    return parts


def _set_cell(row: Element, column: int, text: str, path: Path) -> None:
    namespace, address = row.tag.removesuffix("row"), f"{column_letters(column)}{row.get('r')}"
    numbers = [column_number(c.get("r", "").rstrip("0123456789").encode()) for c in row]
    if column not in numbers:
        row.attrib.pop("spans", "")
        row.insert(place := bisect(numbers, column), etree.Element(f"{namespace}c", r=address))
        numbers.insert(place, column)
    cell = row[numbers.index(column)]
    if cell.find("{*}f") is not None:
        raise SourceError(path, f"the cell {address} is a formula; paste the column as values")
    del cell[:]
    cell.attrib.pop("t", "")
    if text:
        cell.set("t", "inlineStr")
        value = etree.SubElement(etree.SubElement(cell, f"{namespace}is"), f"{namespace}t")
        value.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
        value.text = _UNFIT_FOR_XML.sub(lambda sign: f"_x{ord(sign[0]):04X}_", text)
