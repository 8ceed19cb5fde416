"""A subcorpus or its hits as a dataset: one file for each split, and a manifest."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from ordcorpus.analyses.counting.columns import hit_column
from ordcorpus.errors import UsageError, counted
from ordcorpus.export.anonymise.naming import NamePolicy
from ordcorpus.export.datasets.card import CARD, card
from ordcorpus.export.datasets.folder import DatasetFolder
from ordcorpus.export.datasets.rows import (
    RowBuilder,
    document_texts,
    documents_among,
    spelled_tokens,
    text_of,
)
from ordcorpus.export.datasets.units import DatasetUnits, Piece, PieceBuilder, find_units
from ordcorpus.export.destination import Destination
from ordcorpus.export.options import TABLES, ExportOptions
from ordcorpus.export.speech.stored import Archive, archive_of
from ordcorpus.formats.tagged.conllu_writing import on_one_line
from ordcorpus.messages import advise, capitalised, join_messages
from ordcorpus.results.column_text import SHEET_ROWS, Rows, joined, utf8, write_lines
from ordcorpus.results.result import Result
from ordcorpus.results.saving import write_rows
from ordcorpus.search.matches import Matches
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.util.arrays import Ints, Mask, flat
from ordcorpus.util.interruption import uninterrupted
from ordcorpus.version import VERSION

if TYPE_CHECKING:
    from ordcorpus.export.datasets.audio import Audio

Sets = dict[str | None, Mask]
"""The catalogue's documents in each split, or all of them under None."""


def export_dataset(subject: Subcorpus | Matches, path: Path, options: ExportOptions) -> Result:
    subcorpus = subject.subcorpus if isinstance(subject, Matches) else subject
    shares = None
    if options.split:
        from ordcorpus.export.datasets.splits import shares_in, split

        shares = shares_in(options.split)
    with archive_of(subcorpus) as archive:
        sources = (file.path for source in archive.sources for file in source.files)
        destination = Destination(path, subcorpus.location, sources, replace=options.replace)
        naming = NamePolicy(subcorpus.index)
        if options.anonymise:
            from ordcorpus.export.anonymise.anonymiser import Anonymiser

            importers, decisions = archive.importers.values(), options.decisions_file
            naming = Anonymiser(subcorpus.index, importers, options.keep_field, decisions)
        elif options.to in ("conllu", "vertical"):
            naming.order_by_files(source.documents for source in archive.sources)
        facts = {"analysis": "export", **subject.provenance(), **options.recorded()}
        facts = naming.provenance(facts | {"ordcorpus": VERSION})
        alone = options.anonymise or options.to == "audio"
        folder = DatasetFolder(destination, facts, replace=options.replace, alone=alone)
        dataset = _Dataset(subject, naming, archive, folder, options, facts)
        with folder.drafting():
            sets: Sets = {None: dataset.weights > 0}
            if shares:
                dealt = split(subcorpus, dataset.weights, shares, options, _records(archive))
                sets = dict(dealt.sets.items())
                dataset.notes += dealt.notes
            findings = dataset.write(sets)
            with uninterrupted():
                folder.publish(findings | {"sets": dataset.sizes(sets), "notes": dataset.notes})
        for file, cause, document in dataset.audio.refusals if dataset.audio else ():
            destination.report(file, "refused", cause, document)
    notes = [*subject.notes, *dataset.notes, *naming.notes()]
    return destination.result(facts, notes, naming.side_tables())


def _records(archive: Archive) -> set[str]:
    """The names of the sources whose documents may be numbered rows, and no parts of one text."""
    return {s.name for s in archive.sources if archive.importers[s.importer_id].has_many_documents}


class _Dataset:
    def __init__(
        self,
        subject: Subcorpus | Matches,
        naming: NamePolicy,
        archive: Archive,
        folder: DatasetFolder,
        options: ExportOptions,
        facts: dict[str, Any],
    ) -> None:
        self._naming, self._archive, self._folder = naming, archive, folder
        self._options, self._facts, self._of_hits = options, facts, isinstance(subject, Matches)
        self._unit = options.unit or "sentences"
        subcorpus = subject.subcorpus if isinstance(subject, Matches) else subject
        self._added_columns = {n: partial(hit_column, subcorpus, name=n) for n in options.column}
        self.notes: list[str] = []
        self.audio: Audio | None = None
        by_segment = find_units(
            subject, "trees" if options.to == "conllu" else self._unit, options.tier
        )
        if options.to == "audio":
            from ordcorpus.export.datasets import audio

            self.audio = audio.Audio(naming, archive, folder, options)
            by_segment = list(map(self.audio.cuttable, by_segment))
            self.notes += [
                f"Left out: {self._counted(number)} that {cause}."
                for cause, number in self.audio.left_out.items()
                if number
            ]
        self._units = units = DatasetUnits(naming, by_segment)
        self._rows = units.tokens if self._unit == "tokens" else units.rows
        self._is_whole = self._unit == "documents"
        if self._is_whole:
            self._rows = np.minimum(units.rows, 1)
        self.weights = units.rows if self._unit in ("hits", "annotations") else units.tokens
        if not self.weights.any():
            causes = [cause for _, cause, _ in self.audio.refusals[:1]] if self.audio else []
            said = [*subject.notes, *self.notes, *(capitalised(cause) + "." for cause in causes)]
            raise UsageError(join_messages(" ", [f"there are no {self._unit} to export.", *said]))
        if isinstance(subject, Subcorpus) and subject.takes_whole_documents and not self.audio:
            empty = int((subject.documents & (units.rows == 0)).sum())
            if empty:
                self.notes.append(f"No {self._unit} in {counted(empty, 'document')}.")
        if self._of_hits and options.to not in TABLES and not options.unit:
            self.notes.append("These are the whole sentences that hold the hits.")

    def _counted(self, number: int) -> str:
        return counted(number, self._unit.removesuffix("s"))

    def sizes(self, sets: Sets) -> dict[str, Any]:
        return {
            name or "all": {
                "documents": int(members.sum()),
                self._unit: int(self._rows[members].sum()),
            }
            for name, members in sets.items()
        }

    def write(self, sets: Sets) -> dict[str, Any]:
        """Write the files, and give what the manifest should say of them."""
        to = self._options.to
        if to in (*TABLES, "audio"):
            self._write_tables(sets)
        elif to == "matrix":
            self._write_matrix(sets)
        elif to == "text":
            files = self._write_lines(sets, "txt", self._text_lines)
            self._write_card(files, pa.schema({"text": pa.string()}))
        elif to == "conllu":
            from ordcorpus.export.datasets.treebank import ConlluWriter

            names = self._naming.index.catalogue.documents["name"].to_pylist()
            same_format = np.array(
                [self._archive.importer_of(name).format == to for name in names], bool
            )
            self._write_lines(sets, to, ConlluWriter(self._naming, same_format))
        else:
            from ordcorpus.export.datasets.vertical import VerticalWriter

            vertical = VerticalWriter(self._naming, self._units, self._archive.database)
            self._write_lines(sets, "vrt", vertical, vertical.header)
            return {"cwb_encode": vertical.declarations}
        return {}

    def _write_tables(self, sets: Sets) -> None:
        to = self._options.to
        longest = max(int(self._rows[members].sum()) for members in sets.values())
        if to == "xlsx" and longest > SHEET_ROWS:
            raise UsageError(
                f"{longest:,} rows do not fit on a sheet, which holds {SHEET_ROWS:,}; "
                + advise("choose fewer with {where}, or export to csv or parquet")
            )
        build = RowBuilder(self._naming, self._unit, self._added_columns, of_hits=self._of_hits)
        files: dict[str | None, str] = {}
        for name, members in sets.items():
            tables: Iterator[pa.Table] = self._units.tables(members, build, whole=self._is_whole)
            file_name = files[name] = f"{name or self._unit}.{to}"
            if audio := self.audio:
                # Hugging Face takes words such as test in a clip's name for a split, unless its
                # folder names one.
                directory = name or "train"
                tables = map(partial(audio.with_clips, directory=directory), tables)
                file_name, files[name] = f"{directory}/metadata.parquet", f"{directory}/*"
            first, size = next(tables), int(self._rows[members].sum())
            rows = Rows(first.schema, size, chain([first], tables))
            with self._folder.writing(file_name, size, "clip" if self.audio else "row") as file:
                self._write_rows(rows, file, "parquet" if self.audio else to)
        if to != "xlsx":
            self._write_card(files, rows.schema)

    def _write_rows(self, rows: Rows, file: IO[bytes], format: str) -> None:
        write_rows(rows, file, format, self._facts, {}, for_excel=True)

    def _write_card(self, files: dict[str | None, str], schema: pa.Schema) -> None:
        with self._folder.writing(CARD) as file:
            file.write(card(self._options.to, self._unit, files, schema))

    def _write_lines(
        self, sets: Sets, suffix: str, build: PieceBuilder, header: str = ""
    ) -> dict[str | None, str]:
        files = {name: f"{name or 'corpus'}.{suffix}" for name in sets}
        for name, members in sets.items():
            size = int(self._rows[members].sum())
            with self._folder.writing(files[name], size, self._unit.removesuffix("s")) as file:
                file.write(header.encode())
                tables = self._units.tables(members, build, whole=self._is_whole)
                file.writelines(utf8(flat(table["text"])) for table in tables)
        return files

    def _text_lines(self, piece: Piece) -> tuple[pa.Table, Ints]:
        naming, units = self._naming, piece.stretches
        spell = document_texts if self._is_whole else text_of
        text = spell(naming, units, spelled_tokens(naming, units), raw=self._options.raw)
        owners = documents_among(units) if self._is_whole else units.documents
        return pa.table({"text": joined(on_one_line(text), "\n")}), owners

    def _write_matrix(self, sets: Sets) -> None:
        from ordcorpus.export.datasets.matrix import Matrix

        matrix = Matrix(self._naming, self._units, self._options)
        for name, members in sets.items():
            with self._folder.writing(
                f"{name or 'matrix'}.mtx", int(members.sum()), "document"
            ) as file:
                matrix.write(members, file)
            file_name = f"{name}.documents.csv" if name else "documents.csv"
            with self._folder.writing(file_name, int(members.sum())) as file:
                self._write_rows(Rows.of(matrix.documents(members)), file, "csv")
        with self._folder.writing("terms.txt", len(matrix.terms), "term") as file:
            write_lines(on_one_line(matrix.terms), file)
