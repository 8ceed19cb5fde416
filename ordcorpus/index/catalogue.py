"""The documents and speakers of the whole corpus, with their metadata.

They are kept apart from the segments, so that a corrected sheet rebuilds none.
"""

from collections import defaultdict
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.index.files import MappedFile
from ordcorpus.model.arrays import Ints, as_numpy, flat, strings


class Catalogue:
    """Documents are in order of name, and a document's row is how queries know it."""

    def __init__(self, file: MappedFile) -> None:
        self._file = file

    @cached_property
    def documents(self) -> pa.Table:
        return self._file.table("documents")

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
            return flat(pc.binary_join_element_wise(pc.cast(rows, pa.string()), codes, " "))

        known = keys(self.speakers["document"], self.speakers["speaker"])
        return as_numpy(pc.index_in(keys(documents, speakers), known).fill_null(-1))


def catalogue_contents(
    documents: pa.Table, document_fields: pa.Table, speakers: pa.Table, speaker_fields: pa.Table
) -> dict[str, Any]:
    """Everything that `Catalogue` reads, from the store's tables of the same names."""
    documents = documents.sort_by("name")
    ids = as_numpy(documents["id"])
    rows_by_id = np.zeros(ids.max(initial=0) + 1, np.int32)
    rows_by_id[ids] = np.arange(len(ids))
    speakers = pa.table(
        {"document": rows_by_id[as_numpy(speakers["document_id"])], "speaker": speakers["speaker"]}
    ).sort_by([("document", "ascending"), ("speaker", "ascending")])

    fields = {}
    if documents["language"].null_count < len(documents):
        fields["language"] = documents["language"]
    for name in sorted(document_fields["field"].unique().to_pylist()):
        own = document_fields.filter(pc.equal(document_fields["field"], name))
        values = own["value"].take(pc.index_in(documents["id"], flat(own["document_id"])))
        fields[name] = pc.coalesce(values, fields[name]) if name in fields else values
    return {
        "documents": documents.drop_columns(["id", "language"]),
        "rows_by_id": rows_by_id,
        "document_fields": pa.table(fields),
        "speakers": speakers,
        "speaker_fields": _speaker_columns(documents["name"], speakers, speaker_fields),
    }


def _speaker_columns(names: pa.ChunkedArray, speakers: pa.Table, stored: pa.Table) -> pa.Table:
    """Each speaker's fields. Of two patterns that fit a document, the longer one wins."""
    described: dict[str, dict[str, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
    for row in sorted(stored.to_pylist(), key=lambda r: (len(r["documents"]), r["documents"])):
        described[row["speaker"]][row["documents"]][row["field"]] = row["value"]
    rows = [
        {
            field: value
            for pattern, values in described.get(speaker, {}).items()
            if fits(document, pattern)
            for field, value in values.items()
        }
        for document, speaker in zip(
            names.take(speakers["document"]).to_pylist(),
            speakers["speaker"].to_pylist(),
            strict=True,
        )
    ]
    fields = sorted({field for row in rows for field in row})
    return pa.table({field: strings([row.get(field) for row in rows]) for field in fields})


def fits(name: str, pattern: str) -> bool:
    """Whether a name fits a pattern in which * stands for anything. Case does not matter."""
    literal = pattern.replace("[", "[[]").replace("?", "[?]")
    return fnmatchcase(name.casefold(), literal.casefold())
