"""Whole documents in columns: what importers make, the store holds and the index is built from."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.model.kinds import are_words
from ordcorpus.util.arrays import (
    Ints,
    Mask,
    as_mask,
    as_numpy,
    as_table,
    edges_of,
    encode,
    flat,
    gather,
    strings,
)

NO_HEAD = -1

_TEXT, _INT, _TIME, _FLAG = pa.string(), pa.int32(), pa.float64(), pa.bool_()


def _detail(**columns: pa.DataType) -> pa.Schema:
    return pa.schema({"document_id": _INT, **columns})


DOCUMENTS = pa.schema({"source_id": _INT, "name": _TEXT, "language": _TEXT, "leading_space": _TEXT})

DETAILS = {
    "sentences": _detail(
        turn=_INT,
        speaker=_TEXT,
        entry_ids=pa.list_(_INT),
        start_times=pa.list_(_TIME),
        end_times=pa.list_(_TIME),
        starts_measured=pa.list_(_FLAG),
        ends_measured=pa.list_(_FLAG),
        heads=pa.list_(_INT),
    ),
    "structures": _detail(number=_INT, name=_TEXT, first_token=_INT, tokens=_INT),
    "structure_attributes": _detail(structure=_INT, name=_TEXT, value=_TEXT),
    "source_values": _detail(position=_INT, attribute=_TEXT, value=_TEXT),
    "document_fields": _detail(field=_TEXT, value=_TEXT),
    "speakers": _detail(speaker=_TEXT),
    "file_speaker_fields": _detail(speaker=_TEXT, field=_TEXT, value=_TEXT),
    "tiers": _detail(
        number=_INT,
        name=_TEXT,
        kind=_TEXT,
        parent=_INT,
        participant=_TEXT,
        annotator=_TEXT,
        type=_TEXT,
        language=_TEXT,
        vocabulary=_TEXT,
        file=_TEXT,
        role=_TEXT,
        speaker=_TEXT,
        reason=_TEXT,
    ),
    "annotations": _detail(
        number=_INT,
        tier=_INT,
        parent=_INT,
        speaker=_TEXT,
        value=_TEXT,
        start_time=_TIME,
        end_time=_TIME,
        timing=_TEXT,
        start_measured=_FLAG,
        end_measured=_FLAG,
        first_token=_INT,
        tokens=_INT,
        id_in_file=_TEXT,
        vocabulary_entry=_TEXT,
    ),
    "media": _detail(url=_TEXT, relative_url=_TEXT, mime_type=_TEXT, time_origin=_TIME),
    "vocabulary_entries": _detail(
        vocabulary=_TEXT,
        entry=_TEXT,
        language=_TEXT,
        value=_TEXT,
        description=_TEXT,
        external_url=_TEXT,
    ),
}
"""The tables whose rows belong to one document each. `docs/schema.md` explains the columns."""

TAG_DETAILS = ("sentences", "source_values")
"""Those that change when the same tokens get other tags."""


@cache
def _no_rows(detail: str) -> pa.Table:
    return DETAILS[detail].empty_table()


@dataclass(frozen=True)
class Batch:
    """Documents with a lexicon of their own.

    A type is one distinct combination of a token's attributes, which are the text columns of
    `token_types`. Sentences name types, and all details name documents, by row number. Details are
    in order of document, and one that is absent has no rows.
    """

    documents: pa.Table
    token_types: pa.Table
    details: Mapping[str, pa.Table]

    def detail(self, name: str) -> pa.Table:
        return self.details[name] if name in self.details else _no_rows(name)

    @property
    def language(self) -> str | None:
        """That of a batch that was just read, in which all documents have the same."""
        return self.documents["language"][0].as_py()

    @cached_property
    def stream(self) -> Ints:
        """The type of every token."""
        return as_numpy(pc.list_flatten(self.detail("sentences")["entry_ids"]))

    @cached_property
    def sentence_edges(self) -> Ints:
        return edges_of(as_numpy(pc.list_value_length(self.detail("sentences")["entry_ids"])))

    @cached_property
    def document_edges(self) -> Ints:
        return self.sentence_edges[edges_of(self.rows_per_document("sentences"))]

    def head_numbers(self) -> Ints:
        """Each token's head as CoNLL-U numbers it, or `NO_HEAD`."""
        lists, heads = (
            self.detail("sentences")["heads"],
            np.full(len(self.stream), NO_HEAD, np.int32),
        )
        is_parsed = np.repeat(as_mask(lists.is_valid()), np.diff(self.sentence_edges))
        heads[is_parsed] = as_numpy(pc.list_flatten(lists).fill_null(NO_HEAD))
        return heads

    def rows_per_document(self, detail: str, where: Any = slice(None)) -> Ints:
        owners = as_numpy(self.detail(detail)["document_id"])[where]
        return np.bincount(owners, minlength=len(self.documents))

    def labels_per_document(self) -> Ints:
        labelled = as_mask(label_mask(self.detail("annotations")["value"]))
        return self.rows_per_document("annotations", labelled)

    def words_per_document(self) -> Ints:
        is_word = are_words(self.token_types["kind"])
        # Counting bits is many times faster than adding up flags.
        bits = np.append(np.packbits(gather(is_word, self.stream), bitorder="little"), np.uint8(0))
        blocks, places = np.divmod(self.document_edges, 8)
        in_block = np.bitwise_count(bits[blocks] & ((1 << places) - 1))
        return np.diff(edges_of(np.bitwise_count(bits))[blocks] + in_block)

    def token_values(self, attribute: str) -> pa.Array:
        """Every token's value of an attribute, in the order of the text."""
        if attribute not in self.token_types.column_names:
            return pa.nulls(len(self.stream), _TEXT)
        return flat(self.token_types[attribute]).take(self.stream)

    def with_token_values(self, **attributes: pa.Array | Sequence[str | None]) -> "Batch":
        """The same tokens with these attributes added or replaced. Each has a value per token."""
        token_types, stream = self.token_types, self.stream
        for name, values in attributes.items():
            if len(values) != len(stream):
                raise ValueError(f"{name} has {len(values):,} values for {len(stream):,} tokens")
            distinct, numbers = encode(values if isinstance(values, pa.Array) else strings(values))
            # A type is split into one for each value that its tokens have. Null is number -1.
            width = len(distinct) + 1
            pairs, stream = encode(pa.array(stream.astype(np.int64) * width + numbers + 1))
            rows, places = np.divmod(as_numpy(pairs), width)
            column = distinct.take(pa.array(places - 1, mask=places == 0))
            token_types = with_columns(token_types.take(rows), **{name: column})
        token_types, numbers = distinct_types(token_types)
        return self.with_types(token_types, gather(numbers.astype(np.int32), stream))

    def renumbered(self, token_types: pa.Table, numbers: Ints) -> "Batch":
        """The same tokens over another lexicon, in which old type `i` is `numbers[i]`."""
        return self.with_types(token_types, gather(numbers.astype(np.int32), self.stream))

    def with_types(self, token_types: pa.Table, stream: Ints) -> "Batch":
        """The same sentences over another lexicon, in which token `i` has the type `stream[i]`."""
        entry_ids = _sentence_lists(stream, self.sentence_edges)
        sentences = with_columns(self.detail("sentences"), entry_ids=entry_ids)
        return Batch(self.documents, token_types, {**self.details, "sentences": sentences})


def table_of(schema: pa.Schema, **columns: Any) -> pa.Table:
    """A table of this schema, in which the columns not given are null."""
    rows = len(next(iter(columns.values())))
    arrays = [columns.get(field.name) for field in schema]
    return pa.table(
        [
            pa.nulls(rows, field.type) if array is None else array
            for field, array in zip(schema, arrays, strict=True)
        ],
        schema=schema,
    )


def detail_rows(detail: str, rows: Sequence[Sequence[Any]]) -> pa.Table:
    """A detail table from rows that have all its columns, in order."""
    if not rows:
        return _no_rows(detail)
    return pa.table(list(map(list, zip(*rows, strict=True))), schema=DETAILS[detail])


def with_columns(table: pa.Table, **columns: Any) -> pa.Table:
    """A table with these columns replaced, or added at the end."""
    return as_table({**dict(zip(table.column_names, table.columns, strict=True)), **columns})


def _sentence_lists(stream: Ints, edges: Ints) -> pa.Array:
    return pa.ListArray.from_arrays(edges.astype(np.int32), stream.astype(np.int32, copy=False))


def sentences_of(stream: Ints, edges: Ints, **columns: Any) -> pa.Table:
    """The sentences table for a token stream cut at `edges`."""
    return table_of(DETAILS["sentences"], entry_ids=_sentence_lists(stream, edges), **columns)


def distinct_types(*tables: pa.Table) -> tuple[pa.Table, Ints]:
    """Merge lexicons: the distinct rows in order of appearance, and each old row's new number."""
    token_types = pa.concat_tables(tables, promote_options="default")
    # Readers refuse NUL, so it can part the values; a lone byte 1 stands for null.
    keys = pc.binary_join_element_wise(
        *token_types.columns, "\0", null_handling="replace", null_replacement="\1"
    )
    distinct, numbers = encode(keys.cast(pa.large_string()))
    representatives = np.empty(len(distinct), np.int64)
    representatives[numbers] = np.arange(len(numbers))
    return token_types.take(representatives), numbers


def concatenate(batches: Sequence[Batch]) -> Batch:
    """One batch that holds the documents of several."""
    if len(batches) == 1:
        return batches[0]
    token_types, numbers = distinct_types(*(batch.token_types for batch in batches))
    first_types = edges_of([len(batch.token_types) for batch in batches])
    first_documents = edges_of([len(batch.documents) for batch in batches]).astype(np.int32)
    batches = [
        batch.renumbered(token_types, numbers[first : first + len(batch.token_types)])
        for batch, first in zip(batches, first_types, strict=False)
    ]
    details = {}
    for name in {name for batch in batches for name in batch.details}:
        tables = [batch.detail(name) for batch in batches]
        table = pa.concat_tables(tables).combine_chunks()
        shift = np.repeat(first_documents[:-1], [len(table) for table in tables])
        details[name] = with_columns(table, document_id=as_numpy(table["document_id"]) + shift)
    documents = pa.concat_tables(batch.documents for batch in batches).combine_chunks()
    return Batch(documents, token_types, details)


def interleaved(groups: Sequence[tuple[Ints, Batch]], detail_names: Collection[str]) -> Batch:
    """One batch, with these details, of several that each come with their documents' rows in it."""
    joined = concatenate(
        [
            Batch(batch.documents, batch.token_types, {n: batch.detail(n) for n in detail_names})
            for _, batch in groups
        ]
    )
    rows = np.concatenate([rows for rows, _ in groups]).astype(np.int32)
    details = {}
    for name, table in joined.details.items():
        owners = rows[as_numpy(table["document_id"])]
        order = np.argsort(owners, kind="stable")
        details[name] = with_columns(table, document_id=owners).take(order)
    return Batch(joined.documents.take(np.argsort(rows)), joined.token_types, details)


def without_documents(batch: Batch, dropped: Mask) -> Batch:
    """A batch without some documents, and without the types that only they used."""
    numbers = (np.cumsum(~dropped) - 1).astype(np.int32)
    details = {}
    for name, table in batch.details.items():
        owners = as_numpy(table["document_id"])
        details[name] = with_columns(table, document_id=numbers[owners]).filter(~dropped[owners])
    rest = Batch(batch.documents.filter(~dropped), batch.token_types, details)
    is_used = np.bincount(rest.stream, minlength=len(batch.token_types)) > 0
    return rest.renumbered(batch.token_types.filter(is_used), np.cumsum(is_used) - 1)


def label_mask(values: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Which labels are more than white space."""
    return flat(pc.not_equal(pc.utf8_trim_whitespace(values), ""))
