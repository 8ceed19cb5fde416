"""Editing a table with times. Its columns are its tiers, and their cells the labels."""

from collections.abc import Collection, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from ordcorpus.errors import SourceError
from ordcorpus.formats.io.decoding import LARGEST_WHOLE, read_whole, unix_lines
from ordcorpus.formats.speech.editing.splicing import EditedFile, Relabel
from ordcorpus.formats.tables.changed_cells import CellChanges, with_changed_cells
from ordcorpus.formats.tables.records import read_text_table
from ordcorpus.formats.tables.rows import last_filled
from ordcorpus.formats.tables.timed_rows import TimedRow, seconds_in_a_unit, span_of
from ordcorpus.formats.text.json_lines import JsonKeys
from ordcorpus.model.document import Annotation, Document, Tier
from ordcorpus.model.values import composed, field_name


class EditedTable(EditedFile):
    counts_copies = False

    def __init__(self, path: Path, keys: JsonKeys, encoding: str | None) -> None:
        self.path, self._encoding = path, encoding
        self._content = read_whole(path, LARGEST_WHOLE)
        table = read_text_table(path, keys.text, [], encoding)
        self._header, headings = table.header
        width = last_filled(headings)
        self._before = {line: cells[:width] for line, cells in [table.header, *table.rows]}
        self._rows = {line: list(cells) for line, cells in self._before.items()}
        self._dropped: set[int] = set()
        self._text, start, end = (
            table.names.index(table.first_of(role)) for role in (keys.text, keys.start, keys.end)
        )
        fixed = {"", *map(table.first_of, (keys.start, keys.end, keys.recording))}
        self._columns = [n for n, name in enumerate(table.names[:width]) if name not in fixed]
        timed = [
            TimedRow(line, cells[self._text], "", cells[start], cells[end], {})
            for line, cells in self._rows.items()
            if line != self._header
        ]
        unit = seconds_in_a_unit([row for row in timed if row.text], table.names[start], path)
        self._times: dict[int, tuple[float | None, float | None]] = {}
        for row in timed:
            try:
                first, last = (round(time * unit, 6) for time in span_of(row, path))
                self._times[row.line] = first, last
            except SourceError:
                self._times[row.line] = None, None

    @property
    def _headings(self) -> list[str]:
        return self._rows[self._header]

    def _tiers(self) -> dict[int, Tier]:
        return {
            column: Tier(
                self._headings[column],
                annotations=[Annotation(self._rows[n][column], *t) for n, t in self._times.items()],
            )
            for column in self._columns
            if column not in self._dropped
        }

    def document(self) -> Document:
        return Document(list(self._tiers().values()))

    def relabel(self, new_label: Relabel) -> None:
        for column, tier in self._tiers().items():
            for line, annotation in zip(self._times, tier.annotations, strict=True):
                if annotation.value and (label := new_label(tier, annotation)) is not None:
                    self._rows[line][column] = label

    def rename(self, names: Mapping[str, str]) -> None:
        for column in self._columns:
            self._headings[column] = names.get(self._headings[column], self._headings[column])

    def copy(self, name: str, new_name: str) -> None:
        """The copy is the last column."""
        column = self._headings.index(name)
        self._columns.append(len(self._headings))
        for cells in self._rows.values():
            cells.append(cells[column])
        self._headings[-1] = new_name

    def drop(self, names: Collection[str]) -> None:
        self._dropped |= {column for column in self._columns if self._headings[column] in names}

    def content(self) -> bytes:
        width = len(self._before[self._header])
        cells = {
            (line, column): cell
            for line, row in self._rows.items()
            for column, cell in enumerate(row)
            if column not in self._dropped
            and (column >= width or cell != self._before[line][column])
        }
        dropped = {column for column in self._dropped if column < width}
        if not (cells or dropped):
            return self._content
        wanted = {field_name(self._before[self._header][self._text])}
        changes = CellChanges(self._before, cells, dropped, wanted)
        content = with_changed_cells(self._content, self.path, self._encoding, changes)
        self._read_back(content)
        return content

    def _read_back(self, content: bytes) -> None:
        kept = [n for n, name in enumerate(self._headings) if name and n not in self._dropped]
        headings = [self._headings[column] for column in kept]
        if len(set(map(field_name, headings))) < len(set(headings)):
            raise SourceError(self.path, "two of its headings would differ only in spelling")
        meant = [_plain([row[column] for column in kept]) for row in self._rows.values()]
        tiers = [self._headings[column] for column in self._columns if column in kept]
        with TemporaryDirectory() as folder:
            (copy := Path(folder, self.path.name)).write_bytes(content)
            try:
                table = read_text_table(copy, tiers[-1:] or headings, [], self._encoding)
                columns = [n for n, heading in enumerate(table.header[1]) if heading]
                read = [_plain([row[n] for n in columns]) for _, row in [table.header, *table.rows]]
            except SourceError:
                read = []
        if list(filter(any, read)) != list(filter(any, meant)):
            cause = (
                "its cells would not read back as they were changed; save it as a plain CSV file, "
                "with its header only once"
            )
            raise SourceError(self.path, cause)


def _plain(cells: list[str]) -> list[str]:
    return [composed(unix_lines(cell)).strip() for cell in cells]
