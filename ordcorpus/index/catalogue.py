"""The documents and speakers of the whole corpus, with their metadata.

They are kept apart from the segments, so that a corrected sheet rebuilds none.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.index.field_values import standard_values
from ordcorpus.index.files import InFile
from ordcorpus.model.values import code_resolver
from ordcorpus.util.arrays import Ints, as_arrow, as_numpy, flat, scalar, strings


class Catalogue(InFile):
    """Documents are in order of name, and a document's row is how queries know it."""

    @cached_property
    def documents(self) -> pa.Table:
        return self._file.table("documents")

    @cached_property
    def identities(self) -> pa.Table:
        """Each document's `permanent_id` and current `version`."""
        return self._file.table("identities")

    @cached_property
    def tagger_versions(self) -> pa.Array:
        """The built-in tagger's in each document, or null where it has nothing to do."""
        return self._file.array("taggers/tagger_version")

    @cached_property
    def speakers(self) -> pa.Table:
        """One row for each speaker in each document: `document` (its row) and `speaker`."""
        return self._file.table("speakers")

    @cached_property
    def document_fields(self) -> dict[str, pa.Array]:
        return self._fields("document_fields")

    @cached_property
    def speaker_fields(self) -> dict[str, pa.Array]:
        return self._fields("speaker_fields")

    def _fields(self, table: str) -> dict[str, pa.Array]:
        return {name: self._file.array(f"{table}/{name}") for name in self._file.columns(table)}

    def document_rows(self, document_ids: Ints) -> Ints:
        return self._file.numpy("rows_by_id")[document_ids].astype(np.int64)

    def speaker_rows(self, documents: Ints, speakers: pa.Array) -> Ints:
        """The row of each (document row, speaker code), or -1."""
        if speakers.null_count == len(speakers):
            return np.full(len(speakers), -1)

        def keys(rows: Any, codes: pa.Array) -> pa.Array:
            return flat(
                pc.binary_join_element_wise(as_arrow(rows).cast(pa.string()), codes, scalar(" "))
            )

        known = keys(self.speakers["document"], self.speakers["speaker"])
        return as_numpy(
            pc.index_in(keys(documents, speakers), known).fill_null(scalar(np.int32(-1)))
        )


def catalogue_contents(
    documents: pa.Table,
    document_fields: pa.Table,
    speakers: pa.Table,
    file_speaker_fields: pa.Table,
    speaker_fields: pa.Table,
    identities: pa.Table,
) -> dict[str, Any]:
    """Everything that `Catalogue` reads, from the store's tables of the same names."""
    documents = documents.sort_by("name")
    ids = as_numpy(documents["id"])
    rows_by_id = np.zeros(ids.max(initial=0) + 1, np.int32)
    rows_by_id[ids] = np.arange(len(ids))
    speakers = speakers.append_column(
        "document", as_arrow(rows_by_id[as_numpy(speakers["document_id"])])
    ).sort_by([("document", "ascending"), ("speaker", "ascending")])

    fields = {}
    if documents["language"].null_count < len(documents):
        fields["language"] = documents["language"]
    for name in sorted(document_fields["field"].unique().to_pylist()):
        of_field = document_fields.filter(pc.equal(document_fields["field"], name))
        values = of_field["value"].take(pc.index_in(documents["id"], flat(of_field["document_id"])))
        values = standard_values(values)
        fields[name] = pc.coalesce(values, fields[name]) if name in fields else values
    return {
        "documents": documents.drop_columns(["id", "language", "tagger_version"]),
        "taggers": documents.select(["tagger_version"]),
        "identities": identities.drop_columns("id").take(
            pc.index_in(documents["id"], flat(identities["id"]))
        ),
        "rows_by_id": rows_by_id,
        "document_fields": pa.table(fields),
        "speakers": speakers.select(["document", "speaker"]),
        "speaker_fields": _speaker_columns(
            documents["name"], speakers, file_speaker_fields, speaker_fields
        ),
    }


def _speaker_columns(
    names: pa.ChunkedArray, speakers: pa.Table, from_files: pa.Table, stored: pa.Table
) -> pa.Table:
    """Each speaker's fields. A sheet overrules a file, and a more exact pattern a looser one."""
    if not len(stored) and not len(from_files):
        return pa.table({})
    documents = names.take(speakers["document"]).to_pylist()
    codes = speakers["speaker"].to_pylist()
    appearances = Appearances(list(zip(documents, codes, strict=True)))
    described: dict[tuple[str, str], list[tuple[str, str]]] = defaultdict(list)
    columns = (stored[name].to_pylist() for name in ("speaker", "documents", "field", "value"))
    for speaker, pattern, field, value in zip(*columns, strict=True):
        described[speaker, pattern].append((field, value))

    def exactness(key: tuple[str, str]) -> tuple[object, ...]:
        speaker, pattern = key
        letters = len(pattern.replace("*", ""))
        return "*" not in pattern, letters, appearances.code(speaker) == speaker, key

    fields: dict[str, list[str | None]] = defaultdict(lambda: [None] * len(codes))
    pairs = zip(speakers["document_id"].to_pylist(), codes, strict=True)
    rows = {pair: row for row, pair in enumerate(pairs)}
    columns = (from_files[n].to_pylist() for n in ("document_id", "speaker", "field", "value"))
    for document_id, speaker, field, value in zip(*columns, strict=True):
        fields[field][rows[document_id, speaker]] = value
    for speaker, pattern in sorted(described, key=exactness):
        for row in appearances.rows(speaker, pattern):
            for field, value in described[speaker, pattern]:
                fields[field][row] = value
    return pa.table({field: standard_values(strings(fields[field])) for field in sorted(fields)})


class Appearances:
    """Some (document, speaker) pairs, arranged for looking up a sheet's rows."""

    def __init__(self, pairs: Sequence[tuple[str, str]]) -> None:
        self._documents: dict[str, list[tuple[str, int]]] = {}
        for row, (document, speaker) in enumerate(pairs):
            self._documents.setdefault(speaker, []).append((document.casefold(), row))
        for places in self._documents.values():
            places.sort()
        self.code = code_resolver(self._documents)

    def rows(self, speaker: str, pattern: str) -> list[int]:
        """Where among the pairs this speaker is in a document that fits the pattern."""
        places = self._documents.get(self.code(speaker), [])
        # A code like M1 may be in every document and every row, so only the likely are tried.
        start, star, _ = pattern.casefold().partition("*")
        first = bisect_left(places, (start,))
        last = bisect_left(places, (start + ("\U0010ffff" if star else "\0"),), first)
        return [row for document, row in places[first:last] if fits(document, pattern)]


def fits(name: str, pattern: str) -> bool:
    """Whether a name fits a pattern in which * stands for anything. Case does not matter.

    >>> fits("ordS01-02", "ORDs01*"), fits("a", "a*a"), fits("a[1]?", "*[1]?")
    (True, False, True)
    """
    name, (first, *pieces) = name.casefold(), pattern.casefold().split("*")
    if not pieces or not name.startswith(first):
        return name == first
    place = len(first)
    for piece in pieces[:-1]:
        if (place := name.find(piece, place)) < 0:
            return False
        place += len(piece)
    return name.endswith(pieces[-1], place)
