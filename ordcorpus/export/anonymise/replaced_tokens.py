"""Which of a corpus's tokens are replaced, and by what."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from operator import itemgetter
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.export.anonymise.finding.plain_spelling import have_signs, plain_words
from ordcorpus.export.anonymise.finding.spans import Spans
from ordcorpus.export.anonymise.finding.split_words import end_initials, rejoined
from ordcorpus.export.anonymise.known_names import NAME_ATTRIBUTE, are_marked, are_tagged
from ordcorpus.export.anonymise.name_search import NameSearch
from ordcorpus.export.anonymise.naming import NamePolicy
from ordcorpus.export.anonymise.replacements import NAME, PERSON
from ordcorpus.index.regions import Regions
from ordcorpus.index.segment import Segment
from ordcorpus.language.detokeniser import detokenise
from ordcorpus.model.kinds import PUNCTUATION, WORD
from ordcorpus.search.spans.stretches import Annotations
from ordcorpus.util.arrays import (
    NO_INTS,
    Ints,
    as_mask,
    as_numpy,
    changes,
    encode,
    sorted_unique,
    strings,
)
from ordcorpus.util.progress import stage

_TOKENS_AT_ONCE = 100_000
_NO_LETTER = r"[^\pL\pN]"
_WHOLE_PSEUDONYM = r"^(?:speaker|document)\d+$"


@dataclass(frozen=True)
class ReplacedTokens:
    """A segment's types, followed by one for each way in which only some of a type's tokens go."""

    segment: Segment
    stored_types: Ints
    """The segment's type that each stands for."""
    words: pa.Array
    """What each becomes; null if it stays."""
    positions: Ints
    """Where any token is replaced."""
    types: Ints
    """The types of those tokens."""

    def types_in(self, regions: Regions) -> Ints:
        token_types = self.segment.types_in(regions).astype(np.int64)
        if len(self.positions):
            positions = regions.positions()
            rows = np.minimum(np.searchsorted(self.positions, positions), len(self.positions) - 1)
            return np.where(self.positions[rows] == positions, self.types[rows], token_types)
        return token_types


class _Suspects(NamedTuple):
    """Some tokens; their words without contact details; and the names in those words."""

    positions: Ints
    words: pa.Array
    names: Spans


def replaced_tokens(plain: NamePolicy, search: NameSearch) -> dict[Segment, ReplacedTokens]:
    segments = plain.index.segments
    advance = stage("Finding names", sum(map(len, segments)))
    suspects: dict[Segment, list[_Suspects]] = {segment: [] for segment in segments}
    tagged: list[str] = []
    spoken = {segment: _spoken_words(plain, segment) for segment in segments}
    for segment, words in spoken.items():
        tagged += words.filter(are_tagged(plain, segment)).unique().to_pylist()
        suspects[segment].append(_contacts_in_labels(plain, search, segment))
        for start, end in _batches(segment):
            suspects[segment].append(_suspects(plain, search, segment, words, start, end))
            advance(end - start)
    search.settle(tagged)
    return {
        segment: _replaced(plain, search, segment, words, suspects[segment])
        for segment, words in spoken.items()
    }


def _every_type(plain: NamePolicy, segment: Segment, attribute: str) -> pa.Array:
    return plain.attribute(segment, attribute, np.arange(len(segment.frequencies)))


def _spoken_words(plain: NamePolicy, segment: Segment) -> pa.Array:
    """Each type's plain word. Pauses, fillers and remarks are empty, so as to interrupt nothing."""
    kinds, words, counted, loud, stressed = (
        _every_type(plain, segment, name).fill_null("")
        for name in ("kind", "word", "lc", "loud", "stressed")
    )
    is_word = as_mask(pc.equal(kinds, WORD))
    is_emphatic = as_mask(pc.equal(loud, "yes")) | as_mask(pc.equal(stressed, "yes"))
    said = plain_words(words.filter(is_word), counted.filter(is_word), is_emphatic[is_word])
    return pc.replace_with_mask(pc.if_else(pc.equal(kinds, PUNCTUATION), words, ""), is_word, said)


def _batches(segment: Segment) -> Iterator[tuple[int, int]]:
    """A document is cut where its own length says, so that other documents make no difference."""
    starts, documents = segment.sentences.starts, segment.documents
    owners = documents.last_started(starts)
    parts = (starts - documents.starts[owners]) // _TOKENS_AT_ONCE
    batches = documents.starts[owners] // _TOKENS_AT_ONCE
    return pairwise([*starts[changes(parts) | changes(batches)].tolist(), len(segment)])


def _contacts_in_labels(plain: NamePolicy, search: NameSearch, segment: Segment) -> _Suspects:
    """In a transcript, the @ of an address or the brackets of an area code are read as marks."""
    every = Annotations(segment, annotations=np.arange(len(segment.table("annotations"))))
    speech = every[every.have_own_tokens()]
    contacts, words = search.contacts(speech.labels()), _every_type(plain, segment, "word")
    search.record(contacts.words, contacts.placeholders)
    placeholders: dict[int, str] = {}
    letters = pc.replace_substring_regex(contacts.words, _NO_LETTER, "").to_pylist()
    listed = zip(contacts.texts.tolist(), letters, contacts.placeholders.to_pylist(), strict=True)
    for label, of_label in groupby(listed, itemgetter(0)):
        start, end = speech.starts[label], speech.ends[label]
        tokens = pc.replace_substring_regex(words.take(segment.stream[start:end]), _NO_LETTER, "")
        owners = np.repeat(np.arange(start, end), as_numpy(pc.utf8_length(tokens)))
        spelled, done = "".join(tokens.to_pylist()), 0
        for _, contact, placeholder in of_label:
            if (place := spelled.find(contact, done)) >= 0:
                done = place + len(contact)
                placeholders |= dict.fromkeys(owners[place:done].tolist(), placeholder)
    positions = np.array(list(placeholders), np.int64)
    return _Suspects(positions, strings(list(placeholders.values())), Spans.of([]))


def _suspects(
    plain: NamePolicy, search: NameSearch, segment: Segment, words: pa.Array, start: int, end: int
) -> _Suspects:
    token_types = segment.stream[start:end]
    tokens, spaced = rejoined(words.take(token_types), plain.are_spaced(segment, token_types))

    def edges_at(starts: Ints) -> Ints:
        inside = starts[np.searchsorted(starts, start) : np.searchsorted(starts, end)]
        return sorted_unique(inside - start, np.array([0, end - start]))

    def texts_between(edges: Ints) -> pa.Array:
        return detokenise(tokens, np.arange(len(tokens)), spaced, edges)

    sentences = edges_at(segment.sentences.starts)
    # A number is dictated over several phrases, and an address may have been cut at a full stop.
    inner = sentences[1:-1]
    is_spoken = segment.is_recording[segment.documents.last_started(inner + start)]
    breaks = inner[spaced[inner - 1] & ~is_spoken]
    passages = sorted_unique(breaks, edges_at(segment.documents.starts))
    contacts = search.contacts(texts_between(passages)).on_tokens(tokens, spaced, passages)
    search.record(contacts.words, contacts.placeholders)
    tokens = contacts.replaced_in(tokens)

    inner = inner[~end_initials(tokens, spaced)[inner - 1]]
    sentences = sorted_unique(inner, edges_at(segment.documents.starts))
    documents = np.cumsum(changes(segment.documents.last_started(sentences[:-1] + start))) - 1
    names = search.names_in_running_text(texts_between(sentences), documents)
    names = names.on_tokens(tokens, spaced, sentences)
    places = sorted_unique(contacts.texts, names.texts)
    names = replace(names, texts=np.searchsorted(places, names.texts))
    return _Suspects(places + start, tokens.take(places), names)


def _replaced(
    plain: NamePolicy,
    search: NameSearch,
    segment: Segment,
    spoken: pa.Array,
    suspects: list[_Suspects],
) -> ReplacedTokens:
    stored = _every_type(plain, segment, "word")
    by_type = _replaced_types(plain, search, segment, stored, spoken)
    positions = np.concatenate([NO_INTS, *(batch.positions for batch in suspects)])
    positions, firsts = np.unique(positions, return_index=True)
    token_types = segment.stream[positions]
    by_token = [
        search.confirmed(batch.names).replaced_in(batch.words, search.known.in_text)
        for batch in suspects
    ]
    words = pa.concat_arrays([strings([]), *by_token]).take(firsts)
    is_settled = as_mask(pc.match_substring_regex(by_type, _WHOLE_PSEUDONYM))
    is_settled |= are_marked(plain, segment) | are_tagged(plain, segment)
    differs = as_mask(pc.not_equal(words, spoken.take(token_types))) & ~is_settled[token_types]
    positions, token_types = positions[differs], token_types[differs]

    spellings, numbers = encode(words.filter(differs))
    pairs, added = np.unique(
        numbers.astype(np.int64) * len(stored) + token_types, return_inverse=True
    )
    numbers, added_types = np.divmod(pairs, max(len(stored), 1))
    stored_types = np.append(np.arange(len(stored)), added_types)
    words = pa.concat_arrays([by_type, spellings.take(numbers)])
    is_listed = as_mask(words.is_valid()) & ~as_mask(pc.match_substring(words, "PHONE"))
    originals = pc.if_else(pc.equal(spoken, ""), stored, spoken)
    search.record(originals.take(stored_types[is_listed]), words.filter(is_listed))

    every = sorted_unique(positions, segment.positions(as_mask(by_type.is_valid())))
    types = segment.stream[every].astype(np.int64)
    types[np.searchsorted(every, positions)] = len(stored) + added
    return ReplacedTokens(segment, stored_types, words, every, types)


def _replaced_types(
    plain: NamePolicy, search: NameSearch, segment: Segment, stored: pa.Array, spoken: pa.Array
) -> pa.Array:
    """What each type becomes wherever it stands, or null."""
    words = search.known.in_text(stored)
    # Of a doubtful (merry/Mary), only the first hearing is among the spoken words.
    is_remark = have_signs(stored, _every_type(plain, segment, "lc"))
    is_remark &= as_mask(pc.match_substring(stored, "/"))
    is_remark |= as_mask(pc.equal(spoken, ""))
    words = pc.replace_with_mask(words, is_remark, search.in_text(stored.filter(is_remark)))
    words = pc.if_else(pc.equal(words, stored), None, words)
    is_respelled = as_mask(pc.not_equal(spoken, stored))
    by_spoken = search.known.in_text(spoken.filter(is_respelled))
    by_spoken = pc.replace_with_mask(spoken, is_respelled, by_spoken)
    words = pc.if_else(pc.equal(by_spoken, spoken), words, by_spoken)
    words = pc.if_else(are_tagged(plain, segment), pc.coalesce(words, PERSON), words)
    is_person = pc.equal(_every_type(plain, segment, NAME_ATTRIBUTE), "person").fill_null(False)
    is_speaker = pc.match_substring_regex(words, r"^speaker\d+$").fill_null(False)
    is_marked = are_marked(plain, segment) & ~as_mask(is_speaker)
    return pc.if_else(is_marked, pc.if_else(is_person, PERSON, NAME), words)
