"""Documents that go from one file of many into another, as when files are split or joined."""

from collections import defaultdict, deque
from collections.abc import Collection, Hashable, Iterator, Sequence
from functools import reduce

from ordcorpus.errors import counted, listing
from ordcorpus.formats.io.compression import size_on_disk
from ordcorpus.ingest.identity import tombstones
from ordcorpus.ingest.identity.arrivals import Arrival
from ordcorpus.ingest.identity.minhash import FILE_SKETCH, Sketch, TextDocument, overlap, united
from ordcorpus.ingest.identity.naming import local_name
from ordcorpus.ingest.identity.simhash import RemovedContent
from ordcorpus.ingest.identity.similarity import Similarity
from ordcorpus.ingest.options import OptionMemory
from ordcorpus.ingest.planning.plans import ImportPlan
from ordcorpus.model.sources import StoredDocument, StoredSource

_GOOD_PART = 0.25


def transfer_documents(
    plans: list[ImportPlan],
    stored: Collection[StoredSource],
    memory: OptionMemory,
    similarity: Similarity,
    removed: Collection[str],
) -> None:
    """A document that has left its file, and is unchanged in another, stays who it is.

    One that was removed stays out of the other file too.
    """
    receivers = [
        plan
        for plan in plans
        if plan.must_read
        and plan.settings.importer.has_many_documents
        and (plan.old is None or plan.predecessors is not None)
    ]
    if not receivers:
        return
    donors = [plan for plan in receivers if plan.deleted_documents]
    vanished = list(_vanished(plans, stored, memory))
    # A file that lacks a document is the only sign that one was ever removed from a file.
    has_removals = removed and not all(source.whole for source in stored)
    removed_content = RemovedContent(removed)
    if not (donors or vanished or has_removals or removed_content.has_documents):
        return
    arrivals = {
        plan: next(a for a in plan.arrivals if a.file.sha256 == plan.files[0].sha256)
        for plan in receivers
    }
    similarity.read(arrivals.values())
    arriving = reduce(united, (similarity.profile(arrival).sketch for arrival in arrivals.values()))
    # Where each batch is deleted after its import, loading them all would cost ever more.
    files = {(plan.old, plan.files[0]): plan for plan in vanished if plan.old}
    sketches = similarity.of_stored(files)
    donors += [plan for file, plan in files.items() if _may_share(sketches[file], arriving)]
    similarity.load_texts(plan.old for plan in donors if plan.old)
    homeless: dict[Hashable, deque[tuple[ImportPlan, StoredDocument]]] = defaultdict(deque)
    for donor in donors:
        for key, stored_document in _leavers(donor, similarity):
            homeless[key].append((donor, stored_document))
    for plan, arrival in arrivals.items():
        known, came, withheld = plan.predecessors or {}, 0, len(plan.withheld)
        unknown = [
            document
            for document in similarity.profile(arrival).documents
            if document.name not in known and document.name not in plan.withheld
        ]
        # A file that lacks documents has been compared already, and may have got them back.
        is_whole = plan.old is None or plan.old.whole
        edited = removed_content.documents_alike(unknown) if is_whole else set()
        suspected = []
        for document in unknown:
            if leavers := homeless.get(_key(document)):
                donor, before = leavers.popleft()
                donor.given_away.add(before)
                known[document.name], came = (before, False), came + 1
            elif has_removals and tombstones.of_tokens(document) in removed:
                plan.withheld.add(document.name)
            elif document.name in edited:
                suspected.append(document.name)
        if came:
            plan.predecessors = known
            arrival.notes.append(f"{counted(came, 'document')} came from other files")
        if withheld := len(plan.withheld) - withheld:
            arrival.notes.append(f"left out {counted(withheld, 'removed document')}")
        withhold_suspected(plan, arrival, suspected)
    plans += [donor for donor in donors if donor.given_away and not donor.arrivals]


def withhold_suspected(plan: ImportPlan, arrival: Arrival, names: Sequence[str]) -> None:
    """Leave out the documents that are only like removed ones, and say which."""
    if names:
        plan.withheld.update(names)
        arrival.notes.append(
            f"left out {listing(names)}, for being much like what was removed; "
            "if that is wrong, give each a new id in the file"
        )


def _vanished(
    plans: Sequence[ImportPlan], stored: Collection[StoredSource], memory: OptionMemory
) -> Iterator[ImportPlan]:
    planned = {plan.old for plan in plans}
    for source in stored:
        is_candidate = source not in planned and memory.importer_of(source).has_many_documents
        if is_candidate and all(size_on_disk(path) is None for path in source.imported):
            yield ImportPlan.leaving_as_it_is(source, memory.as_stored(source))


def _may_share(first: Sketch, second: Sketch) -> bool:
    """Whether a good part of one is in the other, or one is too small beside it to tell."""
    return any(
        overlap(part, whole).kept >= _GOOD_PART
        or (len(whole) == FILE_SKETCH and part[0] > whole[-1])
        for part, whole in ((first, second), (second, first))
        if part
    )


def _leavers(plan: ImportPlan, similarity: Similarity) -> Iterator[tuple[Hashable, StoredDocument]]:
    assert plan.old
    unclaimed = plan.deleted_documents if plan.arrivals else set(plan.old.documents.values())
    stored = {local_name(name, plan.old.name): d for name, d in plan.old.documents.items()}
    for document in similarity.documents_of(plan.old):
        if stored[document.name] in unclaimed:
            yield _key(document), stored[document.name]


def _key(document: TextDocument) -> Hashable:
    return document.id, document.digest, document.field_digest
