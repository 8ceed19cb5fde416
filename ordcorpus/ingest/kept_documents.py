"""Documents that are read again for another reason than a change keep their tokens and tags.

A renamed transcript is read for what its name tells, and a file of many for its other documents.
Meanwhile a release may have brought another tokeniser or tagger, which nobody has asked for.
The others are aligned with what they were, so that codes can follow their words.
"""

import pickle
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.ingest.codes.aligning import Sequences, alignments
from ordcorpus.ingest.planning.plans import ImportPlan
from ordcorpus.ingest.tag_corrections import CORRECTIONS
from ordcorpus.model.batch import DETAILS, Batch, interleaved, with_columns, without_documents
from ordcorpus.model.codes import Alignment
from ordcorpus.model.sources import StoredDocument
from ordcorpus.model.tagging import Tagging
from ordcorpus.store.database import Database
from ordcorpus.store.partitions import Partition, load_documents
from ordcorpus.util.arrays import Ints, Mask, as_mask, as_numpy, flat, strings

_WITH_SPEAKERS = ("sentences", "speakers", "file_speaker_fields", "tiers", "annotations")


class KeptDocuments:
    """They wait in a temporary file, since the store drops them as their sources are read."""

    def __init__(self, database: Database | None, plans: Sequence[ImportPlan]) -> None:
        self._places: dict[int, int] = {}
        self._spool: IO[bytes] | None = None
        self._unchanged = {document.id for plan in plans for document in _unchanged(plan)}
        ids = {document.id for plan in plans for document in _continued(plan)}
        for partition in load_documents(database, ids) if database and ids else ():
            self._spool = self._spool or TemporaryFile()  # noqa: SIM115
            self._places |= dict.fromkeys(partition.document_ids.tolist(), self._spool.tell())
            pickle.dump(partition, self._spool, pickle.HIGHEST_PROTOCOL)
        self._partition_at = lru_cache(1)(self._unspooled)

    def close(self) -> None:
        if self._spool:
            self._spool.close()

    def tagged(
        self,
        read: Batch,
        predecessors: Iterable[tuple[ImportPlan, StoredDocument | None]],
        annotate: Callable[[Batch], Batch],
    ) -> Batch:
        """Each document as it was stored, if it has not changed, and otherwise annotated."""
        origins = list(predecessors) if self._unchanged else []
        groups: list[tuple[Ints, Batch]] = []
        is_kept = np.zeros(len(origins), bool)
        unchanged = (d if d and d.id in self._unchanged else None for _, d in origins)
        for batch, rows in self._stored(unchanged):
            stored, rows = without_documents(batch, rows < 0), rows[rows >= 0]
            is_same = _are_the_same(stored, read, rows, [origins[row][0] for row in rows])
            stored, rows = without_documents(stored, ~is_same), rows[is_same]
            groups.append((rows, _in_new_place(stored, read, rows, [origins[r][0] for r in rows])))
            is_kept[rows] = True
        if not is_kept.any():
            return annotate(read)
        if not is_kept.all():
            groups.append((np.flatnonzero(~is_kept), annotate(without_documents(read, is_kept))))
        return interleaved(groups, DETAILS)

    def aligned(
        self, batch: Batch, predecessors: Iterable[StoredDocument | None]
    ) -> dict[int, list[Alignment]]:
        """By its row, how each document that differs from its predecessor continues it."""
        new, found = Sequences(batch), {}
        for stored, rows in self._stored(predecessors) if self._places else ():
            old = Sequences(stored)
            for old_row in np.flatnonzero(rows >= 0).tolist():
                if steps := list(alignments(old, old_row, new, row := int(rows[old_row]))):
                    found[row] = steps
        return found

    def _stored(self, documents: Iterable[StoredDocument | None]) -> Iterator[tuple[Batch, Ints]]:
        """The batches that hold them, and each stored document's place among them, or -1."""
        rows_at: dict[int, dict[int, int]] = defaultdict(dict)
        for row, before in enumerate(documents):
            if before and before.id in self._places:
                rows_at[self._places[before.id]][before.id] = row
        for place, row_of in rows_at.items():
            partition = self._partition_at(place)
            ids = partition.document_ids.tolist()
            yield partition.batch, np.array([row_of.get(id_, -1) for id_ in ids])

    def _unspooled(self, place: int) -> Partition:
        assert self._spool
        self._spool.seek(place)
        return pickle.load(self._spool)


def _continued(plan: ImportPlan) -> Iterator[StoredDocument]:
    if plan.predecessors is not None:
        yield from (before for before, _ in plan.predecessors.values())
    elif plan.old:
        yield from plan.old.documents.values()


def _unchanged(plan: ImportPlan) -> Iterator[StoredDocument]:
    importer = plan.settings.importer
    # In these, a change may lie elsewhere than in the text: in a tag, a time or a tier.
    is_annotated = importer.is_tiered or importer.reader.gives_tags
    if plan.is_read_otherwise or (is_annotated and plan.has_new_content):
        return
    if plan.predecessors is not None:
        yield from (before for before, is_changed in plan.predecessors.values() if not is_changed)
    elif plan.old and plan.old.whole and not plan.has_new_content:
        yield from plan.old.documents.values()


def _are_the_same(stored: Batch, read: Batch, rows: Ints, plans: list[ImportPlan]) -> Mask:
    """A text may have got sentences back, or have come into a file that has other options."""
    has_same_text = as_mask(pc.equal(_texts(stored), _texts(read).take(rows)))
    # Where a text has speakers or tiers, a correction may have changed only those.
    is_corrected = np.array([plan.has_new_content for plan in plans], bool)
    has_same_text = has_same_text & ~(
        is_corrected & (_are_spoken(stored) | _are_spoken(read)[rows])
    )
    columns = (stored.documents[name].to_pylist() for name in ("language", "tagging"))
    return np.array(
        [
            (plan.settings.importer.is_tiered or is_same)
            and (plan.old is not None or _is_tagged_as_asked(plan, language, tagging))
            for plan, is_same, language, tagging in zip(plans, has_same_text, *columns, strict=True)
        ]
    )


def _are_spoken(batch: Batch) -> Mask:
    rows = (batch.rows_per_document(detail) for detail in ("speakers", "annotations"))
    return np.add(*rows) > 0


def _is_tagged_as_asked(plan: ImportPlan, language: str | None, tagging: str) -> bool:
    importer, runs = plan.settings.importer, Tagging.stored_as(tagging).annotators
    names = tuple(run.name for run in runs if run.name != CORRECTIONS)
    return names == importer.stages and importer.language in (None, language)


def _texts(batch: Batch) -> pa.Array:
    spaced = pc.binary_join_element_wise(*batch.token_types.select(["word", "space"]).columns, "")
    tokens = flat(spaced).take(batch.stream)
    texts = pc.binary_join(pa.ListArray.from_arrays(batch.document_edges, tokens), "")
    return pc.binary_join_element_wise(batch.documents["leading_space"].fill_null(""), texts, "")


def _in_new_place(stored: Batch, read: Batch, rows: Ints, plans: list[ImportPlan]) -> Batch:
    """With what their files' names, folders and fields tell now."""
    new = read.documents.take(rows)
    documents = with_columns(new, **{n: stored.documents[n] for n in ("language", "tagging")})
    numbers = np.full(len(read.documents), -1, np.int32)
    numbers[rows] = np.arange(len(rows))
    details = dict(stored.details)
    fields = read.detail("document_fields")
    owners = numbers[as_numpy(fields["document_id"])]
    details["document_fields"] = with_columns(fields, document_id=owners).filter(owners >= 0)
    tiers = stored.detail("tiers")
    names = [
        next(
            (f.path.name for f in plans[row].files if f.extension == Path(old).suffix.lower()), old
        )
        for row, old in zip(
            tiers["document_id"].to_pylist(), tiers["file"].to_pylist(), strict=True
        )
    ]
    details["tiers"] = with_columns(tiers, file=strings(names))
    if any(plan.settings.importer.tiers.speaker_from_folder for plan in plans):
        before, after = _sole_speakers(stored), _sole_speakers(read).take(rows)
        for name in _WITH_SPEAKERS:
            owners, speakers = details[name]["document_id"], details[name]["speaker"]
            is_theirs = as_mask(pc.equal(speakers, before.take(owners)))
            renamed = pc.coalesce(pc.if_else(is_theirs, after.take(owners), None), speakers)
            details[name] = with_columns(details[name], speaker=renamed)
    return replace(stored, documents=documents, details=details)


def _sole_speakers(batch: Batch) -> pa.Array:
    """For each document, the speaker that all its tiers have, as they have from a folder."""
    speakers: list[set[str | None]] = [set() for _ in range(len(batch.documents))]
    for tier in batch.detail("tiers").select(["document_id", "speaker"]).to_pylist():
        speakers[tier["document_id"]].add(tier["speaker"])
    return strings([names.pop() if len(names) == 1 else None for names in speakers])
