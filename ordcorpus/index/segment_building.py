"""From a partition's batch to the arrays of its segment."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.index import bitmaps
from ordcorpus.index.annotations import Persons, placed_annotations
from ordcorpus.index.code_tiers import with_code_tiers
from ordcorpus.index.common_values import common_value_contents
from ordcorpus.index.labels import label_contents
from ordcorpus.index.parse import parse_of
from ordcorpus.index.ranks import Ranks
from ordcorpus.index.regions import Regions
from ordcorpus.index.tags import tags_of
from ordcorpus.index.timeline import TimedTokens, pauses, speaker_numbers
from ordcorpus.index.token_types import type_contents
from ordcorpus.language.divisions import whole_words
from ordcorpus.language.words import visible_spaces
from ordcorpus.model.batch import Batch, with_columns
from ordcorpus.model.kinds import SPEECH_KINDS, are_words
from ordcorpus.store.partitions import Partition
from ordcorpus.util.arrays import (
    Ints,
    Mask,
    as_mask,
    as_numpy,
    changes,
    edges_of,
    encode,
    flat,
    gather,
    strings,
)


def segment_contents(
    partition: Partition, ids_of: Callable[[str, pa.ChunkedArray], Ints]
) -> dict[str, Any]:
    """Everything that `Segment` reads. `ids_of` looks an attribute's values up."""
    batch = with_code_tiers(partition.batch, partition.codes)
    stream, token_types = partition.batch.stream, batch.token_types
    pairs = _sorted_pairs(stream)
    frequencies = np.diff(np.searchsorted(pairs, np.arange(len(token_types) + 1) << 32))
    postings = pairs.astype(np.int32)
    del pairs
    if not (used := frequencies > 0).all():
        stream = gather(np.cumsum(used, dtype=np.int32) - 1, stream)
        token_types, frequencies = token_types.filter(used), frequencies[used]
    token_types = _as_read(token_types)
    ids = {
        name: ids_of(name, token_types[name])
        for name in token_types.column_names
        if name == "space" or pc.any(pc.not_equal(token_types[name], "")).as_py()
    }
    is_word = are_words(token_types["kind"])
    tags = tags_of(token_types, stream, frequencies)

    sentences = batch.detail("sentences")
    turn_starts = np.flatnonzero(
        changes(as_numpy(sentences["document_id"])) | changes(as_numpy(sentences["turn"]))
    )
    turn_edges = batch.sentence_edges[np.append(turn_starts, len(sentences))]
    speakers = sentences["speaker"].take(turn_starts).drop_null().unique()
    timed = TimedTokens.of(batch, speakers, turn_edges)
    persons, turn_codes = Persons(batch, speakers), sentences["speaker"].take(turn_starts)
    annotations = placed_annotations(batch, timed, speakers, persons)
    return {
        "stream": stream,
        "postings": postings,
        "posting_edges": edges_of(frequencies).astype(np.int32),
        **type_contents(ids),
        "tags": tags,
        **common_value_contents(stream, frequencies, is_word, tags),
        "parse": parse_of(batch),
        "word_ranks": Ranks.of(
            bitmaps.of_mask(gather(is_word, stream), bitmaps.blocks_for(len(stream)))
        ),
        "document_ids": partition.document_ids,
        "document_edges": batch.document_edges,
        "sentence_edges": batch.sentence_edges,
        "sentence_ranks": _edge_ranks(batch.sentence_edges),
        "turn_edges": turn_edges,
        "turn_ranks": _edge_ranks(turn_edges),
        "speakers": speakers,
        "turn_speakers": speaker_numbers(turn_codes, speakers),
        "turn_persons": persons.of(as_numpy(sentences["document_id"])[turn_starts], turn_codes),
        "token_starts": timed.starts,
        "token_ends": timed.ends,
        "token_starts_measured": timed.starts_measured.view(np.uint8),
        "token_ends_measured": timed.ends_measured.view(np.uint8),
        "tiers": batch.detail("tiers"),
        "annotations": annotations,
        **_by_tier(batch.detail("tiers"), annotations),
        "pauses": pauses(batch, timed),
        "without_speech": _without_speech(batch, annotations),
        **_structures(batch),
    }


def _as_read(token_types: pa.Table) -> pa.Table:
    """The store gives back the text; queries see a divided word whole, and only true spaces."""
    return with_columns(
        token_types, word=whole_words(token_types), space=visible_spaces(token_types["space"])
    )


def _sorted_pairs(values: Ints) -> Ints:
    """Each value in the high half, and its place in the low: far faster than argsort."""
    pairs = np.left_shift(values, 32, dtype=np.int64)
    pairs |= np.arange(len(values), dtype=np.int32)
    pairs.sort()
    return pairs


def _edge_ranks(edges: Ints) -> Ranks:
    return Ranks.of(bitmaps.of_positions(edges[changes(edges)], bitmaps.blocks_for(edges[-1])))


def _without_speech(batch: Batch, annotations: pa.Table) -> pa.Table:
    """The runs of tokens in transcribed annotations that hold only pauses, noises or comments."""
    on_speech = as_mask(pc.equal(batch.detail("tiers")["role"], "speech"))
    transcribed = on_speech[as_numpy(annotations["tier"])]
    transcribed &= as_mask(annotations["first_token"].is_valid())
    table = annotations.select(["first_token", "tokens"]).filter(transcribed).sort_by("first_token")
    starts = ends = as_numpy(table["first_token"]).astype(np.int64)
    if len(starts):
        ends = starts + as_numpy(table["tokens"])
        is_speech = as_mask(pc.is_in(batch.token_types["kind"], strings(SPEECH_KINDS)))
        before = edges_of(gather(is_speech, batch.stream))
        starts, ends = (edges[before[starts] == before[ends]] for edges in (starts, ends))
    runs = Regions.covering(starts, ends)
    return pa.table({"start": runs.starts, "end": runs.ends})


def _by_tier(tiers: pa.Table, annotations: pa.Table) -> dict[str, Any]:
    """The labelled annotations, listed for each name that tiers have."""
    names, numbers = encode(tiers["name"])
    holders, labelled = as_numpy(annotations["tier"]), as_numpy(annotations["labelled"]).view(bool)
    measured = as_mask(annotations["start_measured"]) & as_mask(annotations["end_measured"])
    counted = _counted_tiers(tiers, holders[labelled], holders[labelled & ~measured])
    rows = np.flatnonzero(labelled & counted[holders])
    owners = numbers[holders[rows]]
    return label_contents("labels", names, owners, rows, annotations["value"].take(rows))


def _counted_tiers(tiers: pa.Table, labelled: Ints, unmeasured: Ints) -> Mask:
    """Where both partners have labels on a tier, ELAN's counts, unless it alone lacks times."""
    filled = np.flatnonzero(np.bincount(labelled))
    lacks_times = np.bincount(unmeasured, minlength=len(tiers)) > 0
    by_rank = filled[np.argsort(lacks_times[filled], kind="stable")]
    files: dict[tuple[int, str], str] = {}
    counted = np.zeros(len(tiers), bool)
    counted[by_rank] = [
        files.setdefault((tier["document_id"], tier["name"].casefold()), tier["file"])
        == tier["file"]
        for tier in tiers.select(["document_id", "name", "file"]).take(by_rank).to_pylist()
    ]
    return counted


def _structures(batch: Batch) -> dict[str, Any]:
    structures, attributes = batch.detail("structures"), batch.detail("structure_attributes")
    starts = batch.document_edges[as_numpy(structures["document_id"])]
    starts += as_numpy(structures["first_token"])
    rows = edges_of(batch.rows_per_document("structures"))[as_numpy(attributes["document_id"])]
    rows += as_numpy(attributes["structure"])
    fields = pc.binary_join_element_wise(structures["name"].take(rows), attributes["name"], ".")
    return {
        "structures": pa.table(
            {
                "name": flat(structures["name"]).dictionary_encode(),
                "start": starts,
                "end": starts + as_numpy(structures["tokens"]),
            }
        ),
        **label_contents("structure_attributes", *encode(fields), rows, attributes["value"]),
    }
