"""Finding terms, and counting them in each document of each period."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.analyses.counting.groups import Groups
from ordcorpus.analyses.counting.items import NOT_COUNTED, Items
from ordcorpus.analyses.counting.listed_hits import as_hits, token_ranges
from ordcorpus.analyses.framework.definition import InputSource
from ordcorpus.analyses.variation.periods import periods_of
from ordcorpus.analyses.variation.term_names import NameList
from ordcorpus.analyses.variation.term_words import term_words
from ordcorpus.errors import UsageError, counted, listing
from ordcorpus.index.regions import Regions
from ordcorpus.index.segment import Segment
from ordcorpus.language.words import JAPANESE_LETTERS
from ordcorpus.messages import advise, join_messages
from ordcorpus.search.matches import Matches
from ordcorpus.search.spans.stretches import Stretches
from ordcorpus.search.subcorpus import Scope, Subcorpus
from ordcorpus.util.arrays import Ints, Mask, as_mask, as_numpy, edges_of, encode, gather
from ordcorpus.util.tally import PAIRS, Packing, Tally, merged, tally

_TRIPLES = Packing(2**31, 3)
# With the high byte first, terms sort as their words do.
_CODE = np.dtype(">u4")


@dataclass(frozen=True)
class TermCounts:
    """A text is what one period has of one document. Terms are numbered in alphabetical order."""

    periods: pa.Array
    places: tuple[float, ...]
    """Where the periods lie on a scale of time, if they do."""
    text_periods: Ints
    text_documents: Ints
    text_sentences: Ints
    texts: Ints
    """With `terms` and `counts`: how often each text has each term."""
    terms: Ints
    counts: Ints
    notes: tuple[str, ...]
    items: Items
    packed_terms: pa.Array
    names: pa.Array | None
    """If terms come from a list, each is packed as its number among these."""
    found_in: Callable[[Scope], "_Found"]
    group_periods: Ints
    """The period of each value of `per`, or -1."""

    def occurrences(self, texts: Mask, terms: Ints | None = None) -> Matches:
        """Where some terms, or all, stand in some texts."""
        [wanted] = PAIRS.pack([self.text_periods[texts], self.text_documents[texts]])

        def find(scope: Scope) -> Stretches:
            found = self.found_in(scope)
            periods, documents = self.group_periods[found.groups], found.documents
            fits = np.isin(PAIRS.pack([periods, documents])[0], wanted)[found.held_in]
            if terms is not None:
                fits &= as_mask(pc.is_in(found.packed_terms, self.packed_terms.take(terms)))
            starts = found.sentences.positions()[found.runs.starts[fits]]
            return token_ranges(scope, starts, starts + found.runs.lengths[fits])

        return as_hits(self.items.subcorpus, "terms", find)

    def spelled(self, terms: Ints) -> pa.Array:
        packed = self.packed_terms.take(terms)
        edges = edges_of(as_numpy(pc.binary_length(packed)) // _CODE.itemsize)
        codes = np.frombuffer(packed.buffers()[2] or b"", _CODE, edges[-1]).astype(np.int64)
        if self.names is not None:
            return self.names.take(codes)
        words = pa.ListArray.from_arrays(edges.astype(np.int32), self.items.values(codes))
        spelled = pc.binary_join(words, " ")
        # One letter may stand between two spaces, and a match takes it away from the next.
        for _ in range(2):
            gap = f"([{JAPANESE_LETTERS}]) ([{JAPANESE_LETTERS}])"
            spelled = pc.replace_substring_regex(spelled, gap, r"\1\2")
        return spelled


class _Found(NamedTuple):
    """A scope's sentences with their groups and documents, and the terms in them."""

    sentences: Regions
    groups: Ints
    documents: Ints
    runs: Regions
    """Among the tokens of the sentences, laid end to end."""
    held_in: Ints
    """Each run's sentence."""
    packed_terms: pa.Array


@dataclass(frozen=True)
class _Share:
    """Segments share no document, so each numbers its own terms."""

    sentences: Tally
    """By group and document."""
    uses: Tally
    """By group, document and term."""
    packed_terms: pa.Array


def count_terms(
    subcorpus: Subcorpus,
    *,
    per: str | None,
    periods: int | None,
    by: str | None,
    pos: str | None,
    breaks: InputSource,
    names: InputSource,
    min_words: int,
) -> TermCounts:
    if not subcorpus.size[1]:
        raise UsageError(join_messages(" ", ["no words are selected.", *subcorpus.notes]))
    items = Items(subcorpus, by or ("lemma" if "lemma" in subcorpus.index.attributes else "lc"))
    groups = Groups(subcorpus, per)
    if names is not None and (pos is not None or breaks is not None):
        raise UsageError(advise("{names} lists the terms, so {pos} and {breaks} have no use"))
    listed = None if names is None else NameList(subcorpus.index, names, items.by)
    tests, notes = ([], tuple(listed.notes)) if listed else term_words(subcorpus, pos, breaks)

    def terms_in(segment: Segment, token_types: Ints, edges: Ints) -> tuple[Regions, pa.Array]:
        if listed:
            runs, numbers = listed.find(segment, token_types, edges)
            is_long = runs.lengths >= min_words
            return runs[is_long], _packed(numbers[is_long], np.ones(is_long.sum(), np.int64))
        codes = items.codes(segment)
        matching = np.logical_and.reduce([codes != NOT_COUNTED, *(test(segment) for test in tests)])
        runs = _runs(gather(matching, token_types), edges)
        runs = runs[runs.lengths >= min_words]
        return runs, _packed(gather(codes, token_types[runs.positions()]), runs.lengths)

    def found_in(scope: Scope) -> _Found:
        segment, cells = scope.segment, groups.cells(scope)
        sentences, rows, _ = cells.regions.overlaps(segment.sentences)
        spoken = segment.words_in(sentences) > 0
        sentences, rows = sentences[spoken], rows[spoken]
        edges = edges_of(sentences.lengths)
        runs, every_term = terms_in(segment, segment.types_in(sentences), edges)
        held_in = Regions.between(edges).last_started(runs.starts)
        return _Found(
            sentences, cells.groups[rows], cells.documents[rows], runs, held_in, every_term
        )

    def partial(scope: Scope) -> _Share:
        found = found_in(scope)
        packed, terms = encode(found.packed_terms)
        owners = [found.groups, found.documents]
        uses = tally(_TRIPLES.pack([*(column[found.held_in] for column in owners), terms]))
        return _Share(tally(PAIRS.pack(owners)), uses, packed)

    shares = list(subcorpus.map(partial))
    packed, numbers = encode(pa.chunked_array([share.packed_terms for share in shares]))
    order = as_numpy(pc.sort_indices(packed))
    numbers = np.argsort(order)[numbers]
    if listed:
        notes += _note_on_absent(listed.names, packed)
    firsts = edges_of([len(share.packed_terms) for share in shares])
    uses = [_TRIPLES.unpack(share.uses.keys) for share in shares]
    use_groups, use_documents = (np.concatenate([share[part] for share in uses]) for part in (0, 1))
    terms = np.concatenate(
        [numbers[first + share[2]] for first, share in zip(firsts, uses, strict=False)]
    )
    counts = np.concatenate([share.uses.counts for share in shares])

    sentences = merged(PAIRS, [share.sentences for share in shares])
    text_groups, documents = PAIRS.unpack(sentences.keys)
    period_names, period_of = periods_of(
        groups, np.bincount(text_groups, minlength=len(groups)), periods
    )
    dated = period_of[text_groups] >= 0
    if not dated.all():
        lost = counted(int(sentences.counts[~dated].sum()), "sentence")
        notes += (f"Left out: {lost} without {per}.",)
    texts = tally(PAIRS.pack([period_of[text_groups], documents]), sentences.counts)
    texts = texts[texts.keys[0] >= 0]
    dated = period_of[use_groups] >= 0
    [keys] = PAIRS.pack([period_of[use_groups[dated]], use_documents[dated]])
    pairs = tally(PAIRS.pack([np.searchsorted(texts.keys[0], keys), terms[dated]]), counts[dated])
    text_periods, text_documents = PAIRS.unpack(texts.keys)
    owners, terms = PAIRS.unpack(pairs.keys)
    return TermCounts(
        periods=period_names,
        places=() if periods else groups.axis(),
        text_periods=text_periods,
        text_documents=text_documents,
        text_sentences=texts.counts,
        texts=owners,
        terms=terms,
        counts=pairs.counts,
        notes=(*items.notes(), *notes),
        items=items,
        packed_terms=packed.take(order),
        names=listed.names if listed else None,
        found_in=found_in,
        group_periods=period_of,
    )


def _note_on_absent(names: pa.Array, packed: pa.Array) -> tuple[str, ...]:
    """A misspelled name would otherwise only lower the rate."""
    found = np.frombuffer(b"".join(packed.to_pylist()), _CODE)
    absent = names.take(np.setdiff1d(np.arange(len(names)), found)).to_pylist()
    return (f"Not found, of {counted(len(names), 'name')}: {listing(absent)}.",) if absent else ()


def _runs(matching: Mask, edges: Ints) -> Regions:
    """The stretches of fitting tokens, cut at the edges."""
    goes_on = np.zeros(len(matching) + 1, bool)
    goes_on[1:-1] = matching[1:] & matching[:-1]
    goes_on[edges] = False
    starts, lasts = (
        np.flatnonzero(matching & ~continues) for continues in (goes_on[:-1], goes_on[1:])
    )
    return Regions(starts, lasts + 1)


def _packed(codes: Ints, lengths: Ints) -> pa.Array:
    """Runs of any length as byte strings, which Arrow can tell apart exactly."""
    buffers = [edges_of(lengths) * _CODE.itemsize, codes.astype(_CODE)]
    return pa.Array.from_buffers(
        pa.large_binary(), len(lengths), [None, *map(pa.py_buffer, buffers)]
    )
