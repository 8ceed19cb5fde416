"""Sentences with their types, and syntagmas, as structures to search in."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from ordcorpus.language.transcripts import Mark, Token
from ordcorpus.model.batch import DETAILS, table_of
from ordcorpus.model.kinds import COUNTED_KINDS
from ordcorpus.util.arrays import Ints, changes, run_of, strings

_Found = tuple[Ints, Ints, list[str | None]]
"""Where some structures start and end, and each one's value."""


def structures_of(
    lexicon: Sequence[Token], stream: Ints, edges: Ints, marks: Sequence[Mark]
) -> dict[str, pa.Table]:
    """The details of one document. There are only the structures that the marks can tell."""
    by_name: dict[tuple[str, str], _Found] = {}
    if any(mark.sentence_type for mark in marks):
        by_name["s", "type"] = _sentences(lexicon, stream, edges)
    if any(mark.ends_syntagma for mark in marks):
        by_name["syntagma", "complete"] = _syntagmas(lexicon, stream, edges)
    if not by_name:
        return {}
    starts, ends = (np.concatenate([spans[i] for spans in by_name.values()]) for i in (0, 1))
    order = np.argsort(starts, kind="stable")
    kinds = np.repeat(np.arange(len(by_name)), [len(spans[0]) for spans in by_name.values()])[order]
    values = strings([value for spans in by_name.values() for value in spans[2]]).take(order)
    common = {"document_id": np.zeros(len(order), np.int32)}
    structures = table_of(
        DETAILS["structures"],
        **common,
        number=np.arange(len(order)),
        name=strings([name for name, _ in by_name]).take(kinds),
        first_token=starts[order],
        tokens=(ends - starts)[order],
    )
    attributes = table_of(
        DETAILS["structure_attributes"],
        **common,
        structure=np.arange(len(order)),
        name=strings([attribute for _, attribute in by_name]).take(kinds),
        value=values,
    )
    return {"structures": structures, "structure_attributes": attributes.filter(values.is_valid())}


def _sentences(lexicon: Sequence[Token], stream: Ints, edges: Ints) -> _Found:
    types = np.array([token.mark and token.mark.sentence_type for token in lexicon], object)
    endings = np.flatnonzero(types.astype(bool)[stream])
    values = np.full(len(edges) - 1, None)
    values[run_of(edges, endings)] = types[stream[endings]]
    return edges[:-1], edges[1:], values.tolist()


def _syntagmas(lexicon: Sequence[Token], stream: Ints, edges: Ints) -> _Found:
    """Words that no mark closes are an incomplete syntagma, so that no search loses them."""
    closes = np.array([bool(t.mark and t.mark.ends_syntagma) for t in lexicon], bool)[stream]
    is_word = np.array([token.kind in COUNTED_KINDS for token in lexicon], bool)[stream]
    cuts = np.union1d(edges, np.flatnonzero(closes) + 1)
    starts, complete = cuts[:-1], closes[cuts[1:] - 1]
    has_words = np.diff(np.append(0, np.cumsum(is_word))[cuts]) > 0
    starts, complete = starts[complete | has_words], complete[complete | has_words]
    # Marks after a sentence's last syntagma belong to it.
    sentences = run_of(edges, starts)
    is_last = np.roll(changes(sentences), -1)
    ends = np.where(is_last, edges[sentences + 1], np.roll(starts, -1))
    return starts, ends, ["yes" if closed else "no" for closed in complete]
