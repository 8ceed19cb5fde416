"""Sentences with their types, and syntagmas, as structures to search in."""

from collections.abc import Iterator, Sequence

import pyarrow as pa

from ordcorpus.ingest.utterances import Spoken
from ordcorpus.language.transcripts import Mark
from ordcorpus.model.batch import detail_rows
from ordcorpus.model.kinds import COUNTED_KINDS


def structures_of(sentences: list[list[Spoken]], marks: Sequence[Mark]) -> dict[str, pa.Table]:
    """The details of one document. There are only the structures that the marks can tell."""
    has_types = any(mark.sentence_type for mark in marks)
    has_syntagmas = any(mark.ends_syntagma for mark in marks)
    structures: list[tuple[int, int, str, int, int]] = []
    attributes: list[tuple[int, int, str, str]] = []

    def add(name: str, first: int, end: int, attribute: str, value: str | None) -> None:
        if value:
            attributes.append((0, len(structures), attribute, value))
        structures.append((0, len(structures), name, first, end - first))

    position = 0
    for sentence in sentences if has_types or has_syntagmas else ():
        placed = [(n, mark) for n, item in enumerate(sentence, 1) if (mark := item.token.mark)]
        if has_types:
            kind = next((mark.sentence_type for _, mark in placed if mark.sentence_type), None)
            add("s", position, position + len(sentence), "type", kind)
        if has_syntagmas:
            ends = [end for end, mark in placed if mark.ends_syntagma]
            for first, end, complete in _syntagmas(sentence, ends):
                add("syntagma", position + first, position + end, "complete", complete)
        position += len(sentence)
    return {
        "structures": detail_rows("structures", structures),
        "structure_attributes": detail_rows("structure_attributes", attributes),
    }


def _syntagmas(sentence: list[Spoken], ends: list[int]) -> Iterator[tuple[int, int, str]]:
    """Words that no mark closes are an incomplete syntagma, so that no search loses them."""
    last = ends[-1] if ends else 0
    if any(item.token.kind in COUNTED_KINDS for item in sentence[last:]):
        rest = [(last, len(sentence), "no")]
    else:
        rest, ends = [], [*ends[:-1], len(sentence)] if ends else []
    yield from ((first, end, "yes") for first, end in zip([0, *ends], ends, strict=False))
    yield from rest
