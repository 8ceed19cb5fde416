"""Who changed a document and when, and what differs between its versions."""

from datetime import datetime
from typing import Annotated

import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.analyses.framework.definition import Help, Topic, analysis
from ordcorpus.errors import UsageError, counted, suggestion
from ordcorpus.model.values import composed
from ordcorpus.results.result import Result
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.util.arrays import encode, strings

_CHANGES = pa.schema(
    {
        "tier": pa.string(),
        "start": pa.float64(),
        "end": pa.float64(),
        "before": pa.string(),
        "after": pa.string(),
        "change": pa.string(),
        "file": pa.string(),
    }
)


@analysis(topic=Topic.CONTENTS, runs_unasked=True)
def history(
    subcorpus: Subcorpus,
    document: Annotated[str | None, Help("Only this document's.", is_argument=True)] = None,
) -> Result:
    """List the versions of each document: who made them, when, and how.

    Example:
        >>> [(row["version"], row["action"]) for row in corpus.history("ordS03-02")]
        [(1, 'imported')]
    """
    from ordcorpus.store.connect import transaction
    from ordcorpus.store.history import versions

    names = _names(subcorpus, document)
    with transaction(subcorpus.location) as database:
        stored = versions(database, composed(document) if document is not None else None)
    stored = stored.filter(pc.is_in(stored["name"], names))
    moments, rows = encode(stored["time"])
    local = [str(datetime.fromisoformat(moment).astimezone()) for moment in moments.to_pylist()]
    table = pa.table(
        {
            "document": stored["name"],
            "version": stored["number"],
            "time": strings(local).take(pa.array(rows, mask=rows < 0)),
            "user": stored["author"],
            "action": stored["action"],
            "words": stored["words"],
            "note": stored["note"],
        }
    )
    return Result(table)


@analysis(topic=Topic.CONTENTS, title="Differences between versions", runs_unasked=True)
def diff(
    subcorpus: Subcorpus,
    document: Annotated[str, Help("A transcript's document.")],
    *,
    version: Annotated[int | None, Help("The version to show; else the current one.", 1)] = None,
    against: Annotated[int | None, Help("The one to compare with; else the one before.", 1)] = None,
) -> Result:
    """List the annotations that differ between two versions of a transcript.

    Example:
        >>> drafts = ordcorpus.open("drafts.ordc", create=True)
        >>> _ = drafts.add("samples/draft/ordS03-02.eaf", importer="ord")
        >>> _ = drafts.add("samples/ord/ordS03-02.eaf", into="ordS03-02")
        >>> changes = drafts.diff("ordS03-02")
        >>> [(row["before"], row["after"]) for row in changes if row["tier"] == "Words"]
        [('пирок', 'пирог')]
    """
    from ordcorpus.ingest.readers.snapshots import snapshot_of
    from ordcorpus.merging import changes
    from ordcorpus.store import listings
    from ordcorpus.store.connect import transaction
    from ordcorpus.store.transcripts import TranscriptHistory

    if not subcorpus.takes_whole_documents:
        raise UsageError("a document holds everyone's speech; ask the whole corpus for its changes")
    _names(subcorpus, document)
    with transaction(subcorpus.location) as database:
        past = TranscriptHistory(database, listings.stored_sources(database), document)
        version = version or past.last
        against = against or version - 1
        encoding = listings.importer_encoding(database, past.source)
        after, before = (
            {f.extension: snapshot_of(f.content, f.path, encoding) for f in past.files(n)}
            if n
            else {}
            for n in (version, against)
        )
    rows = [
        (*change[:6], (after.get(extension) or before[extension]).path.name)
        for extension in sorted({*before, *after})
        for change in changes(before.get(extension), after.get(extension))
    ]
    table = pa.Table.from_pylist(
        [dict(zip(_CHANGES.names, row, strict=True)) for row in rows], _CHANGES
    )
    origin = f"version {against}" if against else "nothing"
    note = f"{counted(len(rows), 'change')} from {origin} to version {version}."
    return Result(table, provenance={"version": version, "against": against or None}, notes=(note,))


def _names(subcorpus: Subcorpus, document: str | None) -> pa.Array:
    """The selected documents' names, which must include the one that is asked for."""
    names = subcorpus.whole_document_names()
    if document is not None and composed(document) not in (listed := names.to_pylist()):
        raise UsageError(f'there is no document "{document}". {suggestion(document, listed)}')
    return names
