"""Dropping the documents and sentences whose tokens the corpus has already."""

import tempfile
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from ordcorpus.index.vocabulary import composed_values
from ordcorpus.ingest.config import DuplicateRules
from ordcorpus.ingest.identity.minhash import Hashes, run_hashes
from ordcorpus.model.batch import Batch, with_columns, without_documents
from ordcorpus.model.kinds import are_words
from ordcorpus.store.database import Database
from ordcorpus.store.partitions import load_partition, partition_versions
from ordcorpus.util.arrays import Ints, Mask, as_mask, as_numpy, changes, edges_of, encode

_MOST_IN_MEMORY = 8_000_000


class Dropped(NamedTuple):
    """For each document of a batch: whether it went, else how many of its sentences did."""

    documents: Mask
    sentences: Ints
    is_speech: Mask


class _Seen:
    """A set of hashes, as sorted runs. The long runs spill to disk."""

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

    def __init__(self, rules: Collection[DuplicateRules]) -> None:
        """`rules` are those of all the files that are to be read."""
        self._fewest_words = min(
            (r.fewest_words for r in rules if r.drop == "sentences"), default=None
        )
        self._documents, self._sentences = _Seen(), _Seen()

    def learn(self, database: Database, leaving: Collection[int]) -> None:
        """Take note of the stored documents, but for those with these ids."""
        for part_id, version in partition_versions(database).items():
            partition = load_partition(database, part_id, version)
            rules = [DuplicateRules()] * len(partition.document_ids)
            self._judge(partition.batch, ~np.isin(partition.document_ids, list(leaving)), rules)

    def thinned(self, batch: Batch, rules: Sequence[DuplicateRules]) -> tuple[Batch, Dropped]:
        """`rules` has one for each document."""
        dropped, sentences = self._judge(batch, np.ones(len(batch.documents), bool), rules)
        if dropped.sentences.any():
            batch = _without_sentences(batch, sentences)
        if dropped.documents.any():
            batch = without_documents(batch, dropped.documents)
        return batch, dropped

    def _judge(
        self, batch: Batch, among: Mask, rules: Sequence[DuplicateRules]
    ) -> tuple[Dropped, Mask]:
        has_speaker = as_mask(batch.detail("sentences")["speaker"].is_valid())
        is_speech = batch.rows_per_document("tiers") > 0
        is_speech |= batch.rows_per_document("sentences", has_speaker) > 0
        among = among & ~is_speech & (np.diff(batch.document_edges) > 0)
        tokens = _word_hashes(batch.token_types)[batch.stream]
        documents = np.zeros(len(among), bool)
        documents[among] = self._documents.repeats(run_hashes(tokens, batch.document_edges)[among])
        documents &= np.array([rule.drop is not None for rule in rules], bool)

        owners = as_numpy(batch.detail("sentences")["document_id"])
        sentences = np.zeros(len(owners), bool)
        if self._fewest_words is not None:
            is_word = are_words(batch.token_types["kind"])
            words = np.diff(edges_of(is_word[batch.stream])[batch.sentence_edges])
            tried = (among & ~documents)[owners] & (words >= self._fewest_words)
            sentences[tried] = self._sentences.repeats(
                run_hashes(tokens, batch.sentence_edges)[tried]
            )
            fewest = [r.fewest_words if r.drop == "sentences" else np.inf for r in rules]
            sentences &= words >= np.array(fewest)[owners]
        counts = batch.rows_per_document("sentences", sentences)
        documents |= (counts > 0) & (counts == batch.rows_per_document("sentences"))
        return Dropped(documents, np.where(documents, 0, counts), is_speech), sentences


def _word_hashes(token_types: pa.Table) -> Hashes:
    """Python's own hashes, which hold within one process."""
    words, rows = encode(token_types["word"])
    hashes = np.fromiter(map(hash, composed_values(words).to_pylist()), np.int64, len(words))
    return hashes.view(np.uint64)[rows]


def _without_sentences(batch: Batch, dropped: Mask) -> Batch:
    details = {**batch.details, "sentences": batch.detail("sentences").filter(~dropped)}
    if len(batch.detail("structures")):
        details |= _shrunk_structures(batch, np.repeat(~dropped, np.diff(batch.sentence_edges)))
    return Batch(batch.documents, batch.token_types, details)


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
