"""From the blocks of one long text to documents that are not too large."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.model.batch import Batch, concatenate, detail_rows, with_columns
from ordcorpus.util.arrays import as_numpy


def stitched(blocks: Iterable[Batch], most_tokens: int, notes: list[str]) -> Iterator[Batch]:
    """Join one-document batches, and cut them at sentence ends after up to `most_tokens`."""
    waiting: list[Batch] = []
    room = most_tokens
    for block in blocks:
        while len(block.stream) > max(room, 0):
            sentences = len(block.sentence_edges) - 1
            matching = int(np.searchsorted(block.sentence_edges[1:], room, side="right"))
            if room == most_tokens:
                # A sentence that fills a document by itself stays whole.
                matching = max(matching, 1)
            if matching == sentences:
                break
            if matching:
                waiting.append(_sentences(block, 0, matching))
                block = _continued(_sentences(block, matching, sentences))
            yield _one_document(waiting)
            note_cut(notes, most_tokens)
            waiting, room = [], most_tokens
        waiting.append(block)
        room -= len(block.stream)
    yield _one_document(waiting)


def note_cut(notes: list[str], most_tokens: int) -> None:
    note = f"cut at sentence ends into numbered documents of up to {most_tokens:,} tokens"
    if note not in notes:
        notes.append(note)


def _sentences(block: Batch, first: int, end: int) -> Batch:
    """Some of a block's sentences, with only the types that they use."""
    part = replace(
        block, details={**block.details, "sentences": block.detail("sentences")[first:end]}
    )
    used = np.bincount(part.stream, minlength=len(block.token_types)) > 0
    return part.renumbered(block.token_types.filter(used), np.cumsum(used) - 1)


def _continued(block: Batch) -> Batch:
    return replace(block, documents=with_columns(block.documents, leading_space=[""]))


def _one_document(blocks: list[Batch]) -> Batch:
    whole = concatenate(blocks)
    sentences = whole.detail("sentences")
    turns = as_numpy(sentences["turn"])
    sentences = with_columns(
        sentences, document_id=pa.array(np.zeros(len(sentences), np.int32)), turn=turns - turns[:1]
    )
    details = {"sentences": sentences, "document_fields": blocks[0].detail("document_fields")}
    if speakers := sentences["speaker"].drop_null().unique().to_pylist():
        details["speakers"] = detail_rows("speakers", [(0, name) for name in sorted(speakers)])
        described = blocks[0].detail("file_speaker_fields")
        is_heard = pc.is_in(described["speaker"], pa.array(speakers))
        details["file_speaker_fields"] = described.filter(is_heard)
    return Batch(whole.documents.slice(0, 1), whole.token_types, details)
