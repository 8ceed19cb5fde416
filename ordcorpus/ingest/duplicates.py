"""Dropping the documents and sentences whose tokens the corpus has already."""

import tempfile
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ordcorpus.index.vocabulary import composed_values
from ordcorpus.ingest.importer import DuplicateRules
from ordcorpus.model.arrays import Ints, Mask, as_mask, as_numpy, changes, edges_of, encode
from ordcorpus.model.batch import Batch, with_columns
from ordcorpus.model.kinds import COUNTED_KINDS
from ordcorpus.store.database import Database
from ordcorpus.store.parts import load_part, part_versions

Hashes = NDArray[np.uint64]

_MOST_IN_MEMORY = 8_000_000


class Dropped(NamedTuple):
    """For each document of a batch: whether it went, else how many of its sentences did."""

    documents: Mask
    sentences: Ints
    is_speech: Mask


class _Seen:
    """A set of hashes, as sorted runs. The long runs wait on disk."""

    def __init__(self) -> None:
        self._growing: list[Hashes] = []
        self._settled: list[Hashes] = []

    def repeats(self, hashes: Hashes) -> Mask:
        """Which of these came before, in earlier calls or in this one."""
        order = np.argsort(hashes, kind="stable")
        ordered = hashes[order]
        new = changes(ordered)
        for run in (*self._settled, *self._growing):
            new &= run.take(np.searchsorted(run, ordered), mode="clip") != ordered
        if new.any():
            self._add(ordered[new])
        repeated = np.empty(len(hashes), bool)
        repeated[order] = ~new
        return repeated

    def _add(self, run: Hashes) -> None:
        while self._growing and len(self._growing[-1]) <= 2 * len(run):
            run = np.sort(np.concatenate([self._growing.pop(), run]))
        if len(run) < _MOST_IN_MEMORY:
            self._growing.append(run)
            return
        with tempfile.TemporaryFile() as file:
            file.write(run.data)
            file.flush()
            self._settled.append(np.memmap(file, np.uint64, "r"))


class Duplicates:
    """Remembers what it has let through. In speech, repetition is data, so speech stays."""

    def __init__(self, rule: DuplicateRules) -> None:
        self._rule = rule
        self._documents, self._sentences = _Seen(), _Seen()

    def learn(self, database: Database, leaving: Collection[int]) -> None:
        """Take note of the stored documents, but for those with these ids."""
        for part_id, version in part_versions(database).items():
            part = load_part(database, part_id, version)
            self._judge(part.batch, ~np.isin(part.document_ids, list(leaving)))

    def thinned(self, batch: Batch) -> tuple[Batch, Dropped]:
        dropped, sentences = self._judge(batch, np.ones(len(batch.documents), bool))
        if dropped.sentences.any():
            batch = _without_sentences(batch, sentences)
        if dropped.documents.any():
            batch = _without_documents(batch, dropped.documents)
        return batch, dropped

    def _judge(self, batch: Batch, among: Mask) -> tuple[Dropped, Mask]:
        has_speaker = as_mask(batch.detail("sentences")["speaker"].is_valid())
        is_speech = batch.rows_per_document("tiers") > 0
        is_speech |= batch.rows_per_document("sentences", has_speaker) > 0
        among = among & ~is_speech & (np.diff(batch.document_edges) > 0)
        tokens = _word_hashes(batch.entries)[batch.stream]
        documents = np.zeros(len(among), bool)
        documents[among] = self._documents.repeats(_hashes(tokens, batch.document_edges)[among])

        owners = as_numpy(batch.detail("sentences")["document_id"])
        sentences = np.zeros(len(owners), bool)
        if self._rule.drop == "sentences":
            is_word = np.isin(as_numpy(batch.entries["kind"]), COUNTED_KINDS)
            words = np.diff(edges_of(is_word[batch.stream])[batch.sentence_edges])
            tried = (among & ~documents)[owners] & (words >= self._rule.fewest_words)
            sentences[tried] = self._sentences.repeats(_hashes(tokens, batch.sentence_edges)[tried])
        counts = batch.rows_per_document("sentences", sentences)
        documents |= (counts > 0) & (counts == batch.rows_per_document("sentences"))
        return Dropped(documents, np.where(documents, 0, counts), is_speech), sentences


def _word_hashes(entries: pa.Table) -> Hashes:
    """Python's own hashes, which hold within one process."""
    words, rows = encode(entries["word"])
    hashes = np.fromiter(map(hash, composed_values(words).to_pylist()), np.int64, len(words))
    return hashes.view(np.uint64)[rows]


def _hashes(tokens: Hashes, edges: Ints) -> Hashes:
    """A hash of each run of tokens: the sum of each token's, mixed with its place in the run."""
    mixed = (np.arange(len(tokens)) - np.repeat(edges[:-1], np.diff(edges))).view(np.uint64)
    # The constants are SplitMix64's.
    mixed *= np.uint64(0x9E3779B97F4A7C15)
    mixed += tokens
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        mixed ^= mixed >> np.uint64(shift)
        mixed *= np.uint64(factor)
    sums = np.zeros(len(tokens) + 1, np.uint64)
    np.cumsum(mixed, out=sums[1:])
    return np.diff(sums[edges])


def _without_documents(batch: Batch, dropped: Mask) -> Batch:
    numbers = (np.cumsum(~dropped) - 1).astype(np.int32)
    details = {}
    for name, table in batch.details.items():
        owners = as_numpy(table["document_id"])
        details[name] = with_columns(table, document_id=numbers[owners]).filter(~dropped[owners])
    return Batch(batch.documents.filter(~dropped), batch.entries, details)


def _without_sentences(batch: Batch, dropped: Mask) -> Batch:
    details = {**batch.details, "sentences": batch.detail("sentences").filter(~dropped)}
    if len(batch.detail("structures")):
        details |= _shrunk_structures(batch, np.repeat(~dropped, np.diff(batch.sentence_edges)))
    return Batch(batch.documents, batch.entries, details)


def _shrunk_structures(batch: Batch, kept_tokens: Mask) -> dict[str, Any]:
    """Regions close up around the tokens that stay, and go with the last of their own."""
    structures, attributes = batch.detail("structures"), batch.detail("structure_attributes")
    owners, sizes = as_numpy(structures["document_id"]), as_numpy(structures["tokens"])
    origins, kept_before = batch.document_edges[owners], edges_of(kept_tokens)
    starts = origins + as_numpy(structures["first_token"])
    new_sizes = kept_before[starts + sizes] - kept_before[starts]
    # A region without tokens goes with the token before it, or the first of its document.
    anchors = np.maximum(starts - 1, origins)
    kept = np.where(sizes > 0, new_sizes > 0, np.append(kept_tokens, True)[anchors])
    kept |= np.diff(batch.document_edges)[owners] == 0
    firsts = edges_of(batch.rows_per_document("structures"))
    rows_before = edges_of(kept)
    numbers = (rows_before[:-1] - rows_before[firsts[owners]]).astype(np.int32)
    described = firsts[as_numpy(attributes["document_id"])] + as_numpy(attributes["structure"])
    return {
        "structures": with_columns(
            structures,
            number=numbers,
            first_token=(kept_before[starts] - kept_before[origins]).astype(np.int32),
            tokens=new_sizes.astype(np.int32),
        ).filter(kept),
        "structure_attributes": with_columns(attributes, structure=numbers[described]).filter(
            kept[described]
        ),
    }
